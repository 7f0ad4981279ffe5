# shellcheck shell=bash disable=SC2154
# A private stand-in for Mesos, Marathon and Myriad: see mesos_stand_in/.

# start_servers [CERTIFICATE KEY]: sets MASTER, STANDBY, LEADERLESS, MARATHON and MYRIAD.
start_servers() {
    mkdir servers
    (cd servers && exec python3 -B "$ROOT/tests/lib/mesos_stand_in" "$@") >servers/log 2>&1 3>&- &
    SERVERS_PID=$!
    eventually 60 test -e servers/urls
    # shellcheck disable=SC1091
    . servers/urls
    site '[mesos]' "masters = $MASTER" '[marathon]' "urls = $MARATHON" '[myriad]' "url = $MYRIAD"
}

stop_servers() {
    [[ -n ${SERVERS_PID:-} ]] || return 0
    kill "$SERVERS_PID"
    wait "$SERVERS_PID"
    SERVERS_PID=
    [[ ! -e servers/faults ]] || fail "$(cat servers/faults)"
}

# mesos_setup BACKEND [CERTIFICATE KEY]
mesos_setup() {
    common_setup
    site "backend = $1"
    start_servers "${@:2}"
}

# server ACTION [JSON]: `set` changes the stand-in's settings; __main__.py lists the other actions.
server() {
    curl -fsS --noproxy '*' -H 'Content-Type: application/json' -d "${2:-{\}}" "$CONTROL/$1"
}

# requests FILTER: what the servers were sent, through jq.
requests() {
    jq -rc "select(.server != \"control\") | $1" servers/requests
}

calls() {
    requests "select(.body.type == \"$1\") | ${2:-.body.type}"
}

has_calls() {
    (($(calls "$1" | wc -l) >= ${2:-1}))
}

frameworks() {
    curl -fsS --noproxy '*' "$MASTER/state" | jq -r "[.frameworks[]] | ${1:-length}"
}

is_detached() {
    equals "$(frameworks 'map(select(.connected)) | length')" 0
}

apps() {
    curl -fsS --noproxy '*' "$MARATHON/v2/apps?embed=apps.tasks" | jq -r ".apps | ${1:-length}"
}

# A job that notes each run, and then waits for the file `go`.
waiting_job() {
    script_job "echo run >>$PWD/runs; echo before; until [ -e $PWD/go ]; do sleep 0.1; done; exit \${CODE:-0}" "$@"
}

# shellcheck disable=SC2034
THREE_HOSTS='CpuNumber = 6; SMPGranularity = 2;'
