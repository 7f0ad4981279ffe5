# shellcheck shell=bash disable=SC2034,SC2154
# A conversation with blahpd, and schedulers that keep what they are given.

LIBEXEC=$BUILD/libexec/cebatch
W=other.GlueCEPolicyMaxWallClockTime
RAM=other.GlueHostMainMemoryRAMSize

gateway_setup() {
    common_setup
    : >blah.config
    export BLAHPD_CONFIG_LOCATION=$PWD/blah.config HOME=$PWD
    # Or the hook of a BLAH that is installed here would be found.
    mkdir -p blah/libexec && export BLAHPD_LOCATION=$PWD/blah
    site '[gateway]' "log_file = $PWD/log"
}

setup() {
    gateway_setup
}

teardown() {
    [[ -z ${daemon:-} ]] || kill "$daemon" 2>/dev/null || true
}

stand_in_schedulers() {
    local submit="cat >$PWD/script; ! grep -q nosuch $PWD/script || { echo unknown queue nosuch >&2; exit 1; }; echo 4711"
    stand_in qsub "$submit"
    stand_in sbatch "$submit"
    stand_in qstat 'echo unable to contact qmaster >&2; exit 1'
    # shellcheck disable=SC2016
    stand_in sudo 'shift 3; exec env -i PATH="$PATH" "$@"'
    site '[sge]' "bin_dir = $PWD/bin" 'pe = smp' 'pe_multi_host = mpi' '[pbs]' "bin_dir = $PWD/bin" \
        '[slurm]' "bin_dir = $PWD/bin" '[gateway]' "sudo = $PWD/bin/sudo"
}

# ./show prints its arguments, $V and $U, each in brackets.
make_show() {
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'printf "[%s]" "$@" "$V" "$U"' "$@" >show
    chmod +x show
}

# Runs what the stand-in scheduler was given last.
run_script() {
    JOB_ID=4711 sh script
}

# make_credential FILE NAME DAYS
make_credential() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$2" -days "$3" \
        -keyout key -out cert 2>/dev/null
    cat cert key >"$1"
    chmod 600 "$1"
}

count_calls() {
    grep -c "^$1" calls
}

# start_daemon [COMMAND...], where the command runs its arguments, such as under another account.
# shellcheck disable=SC2120
start_daemon() {
    rm -f requests replies
    mkfifo requests replies
    "$@" "$LIBEXEC/blahpd" <requests >replies 3>&- &
    daemon=$!
    exec {to_daemon}>requests {from_daemon}<replies
    hear
}

# These set $reply.
hear() {
    IFS= read -r -t 60 -u "$from_daemon" reply
    [[ $reply == *$'\r' ]] || fail "no CRLF after: $reply"
    reply=${reply%$'\r'}
}

say() {
    printf '%s\n' "$1" >&"$to_daemon"
    hear
}

has_result() {
    say RESULTS
    [[ $reply != 'S 0' ]]
}

await_result() {
    eventually 60 has_result && equals "$reply" 'S 1' && hear
}

ask() {
    say "$1"
    equals "$reply" S && await_result
}

# submit GRID_TYPE ATTRIBUTES
submit() {
    local ad="[Cmd=\"/bin/true\";GridType=\"$1\";$2]"
    rm -f script
    ask "BLAH_JOB_SUBMIT 1 ${ad//[[:space:]]/\\ }"
    id=${reply##* }
}

# renders GRID_TYPE ATTRIBUTES DIRECTIVE...
renders() {
    submit "$1" "$2"
    contains "$reply" "1 0 No\\ error $1/"
    has_line "$(<script)" "${@:3}"
}

# refuses ATTRIBUTES WORDS
refuses() {
    submit sge "$1"
    equals "$(shape "$reply")" '1 1 4'
    contains "${reply//\\/}" "$2"
}

# A result's request id, code and number of fields.
shape() {
    awk '{ print $1, $2, NF }' <<<"${1//\\ /_}"
}

has_status() {
    ask "BLAH_JOB_STATUS 2 $id" && contains "$reply" "2 0 No\\ Error $1 "
}

# stock_config LRMS: the settings that CREAM's installer makes, with the test's directory for /var.
stock_config() {
    printf '%s\n' "supported_lrms=$1" "BLAHPD_ACCOUNTING_INFO_LOG=$PWD/accounting/blahp.log" \
        'blah_disable_wn_proxy_renewal=yes ' blah_disable_proxy_user_copy=yes blah_children_restart_interval=0 \
        blah_max_threaded_cmds=500 blah_child_poll_timeout=200 'blah_id_mapping_command_sudo="/usr/bin/sudo -H"' \
        blah_set_default_workdir_to_home=yes async_notification_host= async_notification_port=56554 \
        job_registry_add_remote= "$1_nologaccess=" >blah.config
    mkdir -p accounting
}

# cream_attributes NUMBER [SUBJECT]: what CREAM says of a job and its owner.
cream_attributes() {
    printf '%s;' "uniquejobid=\"CREAM$1\"" "ClientJobId=\"cream_$1\"" 'ceid="ce:8443/cream-batch"' \
        "x509UserProxySubject=\"${2:-/O=Lab/CN=Test User}\"" \
        'x509UserProxyFQAN="\"userFQAN=/dteam/Role=NULL\" \"userFQAN=/dteam/lab\""'
}
