#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# The HTTP client: leaders, TLS, credentials, and replies that are late, large or not JSON.

load ../lib/common
load ../lib/mesos

setup() {
    common_setup
    site 'backend = mesos'
    job
}

teardown() {
    stop_servers
}

certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj "/CN=$1" \
        -addext "subjectAltName=$2" -keyout "$1.key" -out "$1.pem" 2>/dev/null
}

use_password() {
    printf '\xef\xbb\xbfgrid:open sesame\r\n' >password
    site '[mesos]' "credentials_file = $PWD/password"
    server set "{\"guarded\": [\"master\", \"standby\"], \"authorization\": \"Basic $(printf 'grid:open sesame' | base64)\"}"
}

@test "no server is assumed, and a URL must be one" {
    for command in 'submit job.jdl' info sweep probe info 'flex list' 'cancel /app' 'submit --backend marathon job.jdl'; do
        read -ra words <<<"$command"
        run -78 cebatch "${words[@]}"
        contains "$output" '[no-server]'
    done
    for url in master:5050 "file://$PWD/job.jdl" 'http://user:secret@127.0.0.1:1' 'http://127.0.0.1:1/?x'; do
        run -78 cebatch info --set "mesos.masters=$url"
        contains "$output" '[bad-url]'
    done
}

@test "a job goes past a dead master, one with no leader and a standby, over TLS with a password" {
    certificate server IP:127.0.0.1
    start_servers "$PWD/server.pem" "$PWD/server.key"
    use_password
    site "masters = https://127.0.0.1:$("$ROOT/tools/free-port") $LEADERLESS, $STANDBY $MASTER/" '[http]' "ca_file = $PWD/server.pem"
    https_proxy=$CONTROL cebatch submit --wait job.jdl
    equals "$(requests .server | uniq | head -n 3 | xargs)" 'leaderless standby master'
    equals "$(calls ACCEPT .server)" master
    cebatch run --backend marathon true
    cebatch flex up --profile small
    equals "$(requests 'select(.server == "marathon" or .server == "myriad") | "\(.server):\(.authorization)"' | sort -u | xargs)" \
        'marathon:null myriad:null'
}

@test "TLS is verified: the issuer, and the name" {
    certificate server DNS:elsewhere.invalid
    certificate other IP:127.0.0.1
    start_servers "$PWD/server.pem" "$PWD/server.key"
    run -75 cebatch submit job.jdl
    contains "$output" certificate
    for authority in other server; do
        run -75 cebatch submit --set "http.ca_file=$PWD/$authority.pem" job.jdl
        contains "$output" certificate
    done
    [[ ! -e servers/requests ]]
}

@test "credentials reach neither a leader that the site does not name nor an agent" {
    start_servers
    use_password
    run -78 cebatch submit --set "mesos.masters=$STANDBY" job.jdl
    contains "$output" 'the site file does not name it, so it got no credentials'
    equals "$(requests '"\(.server):\(.authorization != null)"' | xargs)" 'standby:true master:false'
    cebatch submit --wait --set site.shared_filesystem=no job.jdl
    equals "$(requests 'select(.server == "agent") | .authorization' | uniq)" null
}

@test "a token comes from a file, and a bad file is reported without its contents" {
    start_servers
    server set '{"guarded": ["marathon"], "authorization": "token=abc.def"}'
    run -78 cebatch submit --backend marathon job.jdl
    site '[marathon]' "token_file = $PWD/token"
    run -78 cebatch submit --backend marathon job.jdl
    contains "$output" "cannot read $PWD/token"
    printf 'abc.def\nX-Other: hidden\n' >token
    run -78 cebatch submit --backend marathon job.jdl
    lacks "$output" hidden
    echo abc.def >token
    cebatch submit --backend marathon --wait job.jdl
}

@test "an agent that wants a password gets its own" {
    start_servers
    server set "{\"guarded\": [\"agent\"], \"authorization\": \"Basic $(printf reader:word | base64)\"}"
    script_job 'echo hello'
    id=$(cebatch submit --wait --set site.shared_filesystem=no job.jdl)
    run -75 cebatch output --output-dir out "$id"
    contains "$output" 'answered 401'
    echo reader:word >password
    cebatch output --output-dir out --set "mesos.agent_credentials_file=$PWD/password" "$id"
    equals "$(cat out/stdout)" hello
}

# every_command STATUS CODE ARGUMENT...
every_command() {
    for command in 'submit job.jdl' 'submit --backend marathon job.jdl' sweep probe info 'flex list' 'flex up --profile large'; do
        read -ra words <<<"$command"
        run "-$1" cebatch "${words[@]}" "${@:3}"
        contains "$output" "[$2]"
    done
}

# answer_all REPLY: from the first path that each of those commands asks for.
answer_all() {
    server set "$(jq '. as $reply | {canned: (["/api/v1/scheduler", "/state", "/v2/apps", "/api/config"] | map({(.): $reply}) | add)}' <<<"$1")"
}

@test "a wrong URL, password or CA file is the site's fault, not the job's or the moment's" {
    start_servers
    answer_all '"404-path"'
    every_command 78 bad-url
    answer_all '{"status": 301, "headers": {"Location": "https://elsewhere.invalid/"}}'
    every_command 78 bad-url
    contains "$output" 'it points to https://elsewhere.invalid/'
    answer_all '"401-state"'
    every_command 78 bad-credentials
    answer_all '{"status": 429}'
    every_command 75 scheduler-unavailable
    site '[mesos]' "masters = ${MASTER/http/https}" '[marathon]' "urls = ${MARATHON/http/https}" '[myriad]' "url = ${MYRIAD/http/https}"
    every_command 78 bad-ca-file --set "http.ca_file=$PWD/absent"
    every_command 78 bad-ca-file --set "http.ca_file=$PWD/job.jdl"
}

@test "redirects that go round are given up" {
    start_servers
    server set "{\"leader\": \"${STANDBY#*//}\"}"
    run -75 cebatch submit --set "mesos.masters=$STANDBY" job.jdl
    contains "$output" 'its redirects lead to no leader'
}

@test "a master that does not answer is a time-out, and the job is unknown, not done" {
    start_servers
    waiting_job
    id=$(cebatch submit job.jdl)
    kill -STOP "$SERVERS_PID"
    run --separate-stderr cebatch status --json --set site.timeout_seconds=1 "$id"
    status_result="$status $(jq -r .state <<<"$output")"
    run cebatch submit --set site.timeout_seconds=1 job.jdl
    kill -CONT "$SERVERS_PID"
    equals "$status_result $status" '75 unknown 75'
}

@test "replies that are not JSON, or not a master's, are quoted safely" {
    start_servers
    for reply in '200, "body": "<html>\u001b[2Jlogin"' '502, "body": "<h1>Bad\r\nGateway</h1>\u001b"' '200, "body": "{\"slaves\": ["' '200, "body": "{}"' 200; do
        server set "{\"canned\": {\"/state\": {\"status\": $reply}}}"
        run -75 cebatch info
        contains "$output" '[scheduler-unavailable]'
        lacks "$output" $'\e'
    done
}

@test "a reply or an event beyond http.reply_mib is not read" {
    start_servers
    site '[http]' 'reply_mib = 1'
    server set '{"canned": {"/state": {"status": 200, "body": " ", "times": 1048577}}, "stream": "1048577\n{"}'
    run -75 cebatch info
    contains "$output" 'the reply is larger than 1 MiB (http.reply_mib)'
    run -75 cebatch submit job.jdl
    contains "$output" 'an event that is larger than http.reply_mib'
    server set '{"canned": {"/state": {"status": 200, "body": " ", "times": 1048576}}, "stream": "<html>"}'
    run -75 cebatch info
    contains "$output" 'not with a JSON object'
    run -75 cebatch submit job.jdl
    contains "$output" 'no stream of events'
}
