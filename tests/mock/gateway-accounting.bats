#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The log from which APEL learns whose job a batch record is.
load ../lib/common
load ../lib/gateway
load ../lib/grid

setup() {
    gateway_setup
    stand_in_schedulers
    stock_config sge
}

# The log's lines, each without its timestamp.
logged() {
    sed -E 's/^"timestamp=[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-9]{2}" //' accounting/blahp.log-[0-9]*
}

@test "a job gets one line in BLAH's form, and a repeat or a refused job gets none" {
    start_daemon
    say 'BLAH_SET_SUDO_ID pool'
    renders sge "$(cream_attributes 1)queue=\"long\""
    submit sge "$(cream_attributes 1)queue=\"long\""
    contains "$reply" '1 0 No\ error sge/'
    refuses "$(cream_attributes 2)queue=\"nosuch\"" nosuch
    renders sge ''
    equals "$(logged)" '"userDN=/O=Lab/CN=Test User" "userFQAN=/dteam/Role=NULL" "userFQAN=/dteam/lab"'`
        `" \"ceID=ce:8443/cream-batch-long\" \"jobID=CREAM1\" \"lrmsID=4711\" \"localUser=$EUID\" \"clientID=cream_1\""
    equals "$(stat -c %a accounting/*)" 660
}

@test "PBS's id is logged with its server, and the site file can name the log" {
    stand_in qsub 'echo 4711.head.example.org'
    site '[gateway]' "accounting_log = $PWD/own" 'accounting_umask = 027'
    start_daemon
    submit pbs "$(cream_attributes 1)edg_jobid=\"https://lb/x\";queue=\"batch\""
    contains "$(cat own-*)" '"ceID=ce:8443/cream-batch" "jobID=https://lb/x" "lrmsID=4711.head.example.org"'
    equals "$(stat -c %a own-*)" 640
    run -78 cebatch blahpd --set gateway.accounting_umask=rw </dev/null
}

@test "without sudo the proxy says whose job it is, whatever the ad claims" {
    need_programs voms-proxy-fake
    make_trust
    make_proxy proxy 2 voms
    make_credential plain Ann 1
    start_daemon
    renders sge 'x509UserProxy="'"$PWD"'/proxy";x509UserProxySubject="/CN=Other";x509UserProxyFQAN="/other"'
    lacks "$(logged)" ther
    [[ $(logged) == '"userDN=/'*'" "userFQAN=/'* ]]
    renders sge 'x509UserProxy="'"$PWD"'/plain";queue="q"'
    has_line "$(logged)" "\"userDN=/CN=Ann\" \"userFQAN=\" \"ceID=$(uname -n):2119/blah-sge-q\" \"jobID=\" \"lrmsID=4711\" \"localUser=$EUID\""
}

@test "no subject or FQAN adds a field or a line" {
    start_daemon
    renders sge 'x509UserProxySubject="/CN=a\" \"lrmsID=1\nb";x509UserProxyFQAN="\"userFQAN=/vo\" \"localUser=9\""'
    equals "$(logged | wc -l) $(logged | tr -cd '"' | wc -c)" '1 12'
    contains "$(logged)" '"userDN=/CN=a\x22 \x22lrmsID=1\x0Ab" "userFQAN=/vo" "ceID='
}

@test "a subject with a comma, as HTCondor lists it, does not become the first FQAN" {
    start_daemon
    renders sge 'x509UserProxySubject="/O=A & B, Inc./CN=x";x509UserProxyFQAN="/O=A &amp; B&comma; Inc./CN=x,/vo,/vo/lab"'
    contains "$(logged)" '"userDN=/O=A & B, Inc./CN=x" "userFQAN=/vo" "userFQAN=/vo/lab" "ceID='
}

@test "fifty daemons write whole lines to one file, one for each job" {
    local daemons=()
    mkfifo idle
    exec {idle}<>idle
    for i in {1..50}; do
        ad="[Cmd=\"/bin/true\";GridType=\"sge\";$(cream_attributes $((i % 25)))]"
        { echo "BLAH_JOB_SUBMIT 1 ${ad// /\\ }" && echo ASYNC_MODE_ON && cat idle; } {idle}>&- |
            "$LIBEXEC/blahpd" >"replies.$i" 3>&- {idle}>&- &
        daemons+=($!)
    done
    all_have_results() { [[ $(grep -l '^R' replies.* | wc -l) == 50 ]]; }
    eventually 120 all_have_results
    exec {idle}>&-
    wait "${daemons[@]}" || true
    equals "$(logged | wc -l) $(logged | sort -u | grep -c '^"userDN=.*"clientID=cream_[0-9]*"$')" '25 25'
}

@test "a log that cannot be written fails no job, and the warning has the line" {
    rmdir accounting
    start_daemon
    renders sge "$(cream_attributes 1)"
    contains "$(grep lrmsID=4711 log)" '[not-accounted]'
}

@test "the scripts leave the log to BLAH's daemon, and say nothing of it" {
    make_credential proxy Ann 1
    run -0 --separate-stderr "$LIBEXEC/sge_submit.sh" -c /bin/true -x "$PWD/proxy" -u /CN=Ann
    equals "$(ls accounting)" ''
    lacks "${stderr,,}" accounting
}

@test "a job on another Slurm cluster is logged with the number that sacct shows" {
    stand_in sbatch "echo '4711;west'"
    start_daemon
    submit slurm "$(cream_attributes 1)queue=\"long@west\""
    equals "${id##*/}" 4711@west
    contains "$(logged)" '"lrmsID=4711"'
}
