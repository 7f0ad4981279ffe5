#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154,SC2030,SC2031
# cebatch blahpd: the protocol, concurrency, sudo mode and BLAH's helpers. The schedulers are stand-ins.
load ../lib/common
load ../lib/gateway

SUBMISSION='[Cmd="/bin/true";GridType="sge"]'

setup() {
    gateway_setup
    stand_in_schedulers
}

# qsub waits until ./go exists.
slow_qsub() {
    stand_in qsub "for _ in {1..600}; do [ -e $PWD/go ] && break; sleep 0.1; done; echo \$\$"
}

has_calls() {
    equals "$(count_calls "$1")" "$2"
}

# collect COUNT: that many results, in ./results.
collect() {
    local count
    : >results
    while (($(wc -l <results) < $1)); do
        eventually 60 has_result
        for ((count = ${reply#S }; count > 0; count--)); do
            hear
            echo "$reply" >>results
        done
    done
}

@test "the end of the input is exit 1, and QUIT is exit 0" {
    run -1 cebatch blahpd </dev/null
    run -0 cebatch blahpd <<<$'quit\r\nVERSION'
    equals "${lines[*]:1}" $'S Server\\ exiting\r'
}

@test "a bad line gets an error, and the daemon lives on" {
    start_daemon
    say "$(head -c 1100000 /dev/zero | tr '\0' x)"
    contains "$reply" 'E The\ line\ is\ longer'
    printf 'VER\0' >&"$to_daemon"
    say SION
    contains "$reply" 'E The\ line\ holds\ a\ NUL'
    say ''
    equals "$reply" 'E Unknown\ command'
    say 'RESULTS now'
    equals "$reply" 'E expected\ 0\ parameters,\ 1\ found'
    say 'BLAH_SET_GLEXEC_DN a b 0'
    [[ $reply == 'F '* ]]
    renders sge '' '#!/bin/bash'
}

@test "a backslash escapes blanks, line ends and itself, and is kept before anything else" {
    make_show
    start_daemon
    ask 'blah_job_submit 1 [Cmd="show";GridType="sge";\
Out="out";Arguments="a\"b\ c\\\\d"]'$'\r'
    run_script
    equals "$(<out)" '[a"b][c\d][][]'
}

@test "every failure has its command's number of fields" {
    stand_in qstat 'printf "two words\\\\\nand a line \\\\" >&2; exit 1'
    start_daemon
    while read -r fields request; do
        ask "$request"
        equals "$(shape "$reply" | cut -d' ' -f1,3)" "7 $fields"
        [[ $reply != '7 0 '* ]]
    done <<'END'
4 BLAH_JOB_SUBMIT 7 [Cmd="/bin/true";GridType="local"]
5 BLAH_JOB_STATUS 7 sge/20260101/1
5 BLAH_JOB_STATUS 7 local/20260101/1
3 BLAH_JOB_CANCEL 7 sge/20260101/x
3 BLAH_JOB_HOLD 7 sge/20260101/1
3 BLAH_JOB_RESUME 7 sge/20260101/1
3 BLAH_JOB_REFRESH_PROXY 7 nonsense absent
3 BLAH_JOB_SEND_PROXY_TO_WORKER_NODE 7 nonsense absent node
3 BLAH_PING 7 sge
3 BLAH_PING 7 lsf
3 BLAH_GET_HOSTPORT 7
END
}

@test "ping and BLAH_GET_HOSTPORT answer from the scheduler and the configuration" {
    stand_in qstat 'echo "<job_info/>"'
    stand_in qacct 'echo "error: job id 1 not found" >&2; exit 1'
    printf '%s\n' supported_lrms=sge,pbs async_notification_host=ce async_notification_port=4000 >blah.config
    start_daemon
    ask 'BLAH_PING 1 sge'
    equals "$reply" '1 0 No\ error'
    ask 'BLAH_GET_HOSTPORT 0'
    equals "$reply" '0 0 sge/ce:4000 pbs/ce:4000'
}

@test "R comes once until the next RESULTS, and only in async mode" {
    start_daemon
    say ASYNC_MODE_ON
    say "BLAH_JOB_SUBMIT 1 $SUBMISSION"
    hear
    equals "$reply" R
    say "BLAH_JOB_SUBMIT 2 $SUBMISSION"
    equals "$reply" S
    eventually 60 has_calls qsub 2
    say ASYNC_MODE_OFF
    equals "$reply" 'S Async\ mode\ off'
    collect 2
    equals "$(cut -d' ' -f1,2 results | xargs)" '1 0 2 0'
}

@test "submissions run side by side up to the limit, and the rest wait" {
    slow_qsub
    echo blah_max_threaded_cmds=3 >blah.config
    start_daemon
    for number in {1..7}; do say "BLAH_JOB_SUBMIT $number $SUBMISSION"; done
    eventually 60 has_calls qsub 3
    ask 'BLAH_PING 8 sge'
    has_calls qsub 3
    touch go
    collect 7
    equals "$(awk '$2 == 0 { print $NF }' results | sort -u | wc -l)" 7
}

@test "a slow qsub blocks nobody, and polls share a query" {
    slow_qsub
    site '[gateway]' 'max_requests = 1'
    start_daemon
    say "BLAH_JOB_SUBMIT 1 $SUBMISSION"
    printf 'BLAH_JOB_STATUS 2 sge/20260101/%s\n' {1..50} >polls
    cat polls >&"$to_daemon"
    for _ in {1..50}; do hear; done
    collect 50
    has_calls qstat 1
    touch go
    await_result
    contains "$reply" '1 0 No\ error'
}

@test "a worker that dies costs one request" {
    stand_in sbatch 'kill -KILL $PPID'
    start_daemon
    submit slurm ''
    equals "$(shape "$reply")" '1 1 4'
    contains "$reply" 'outcome\ is\ unknown'
    renders sge '' '#!/bin/bash'
}

@test "one ClientJobId is one job, also when its requests run at once" {
    start_daemon
    for number in {1..5}; do say "BLAH_JOB_SUBMIT $number [Cmd=\"/bin/true\";GridType=\"sge\";ClientJobId=\"cream_1\"]"; done
    collect 5
    equals "$(cut -d' ' -f2- results | sort -u | grep -c '^0 No') $(grep -c ' 0 No' results)" '1 5'
    has_calls qsub 1
}

@test "HTCondor-CE's Walltime works, and what cannot be used is logged" {
    echo pbs_set_pvmem=yes >blah.config
    start_daemon
    renders sge 'CERequirements=Walltime == 3600 && CondorCE == 1;Queue=undefined;BatchProject=""' '#$ -l h_rt=3600'
    renders sge 'Walltime=600;CERequirements=Walltime == 600' '#$ -l h_rt=600'
    renders sge 'CERequirements=Other == 1'
    contains "$(<log)" 'Other == 1 [requirement-unknown]'
    lacks "$(<log)" CondorCE
    contains "$(<log)" 'start: pbs_set_pvmem is not used'
    refuses 'BatchExtraSubmitArgs="#$ -p 1"' 'no raw directives'
}

@test "a site's old hook gets the variables that BLAH would have written" {
    echo 'echo "#$ -ac $VirtualOrganisation,$ceid,$X_Min,$X_Max,$Y,${Z[*]},$N_Min,$Cmd"' >hook
    site '[gateway]' "site_hook = $PWD/hook"
    echo 'blah_pass_submit_attributes[0]=ceid' >blah.config
    start_daemon
    renders sge 'VirtualOrganisation="dteam";ceid="ce";CERequirements=other.X > 5 && 9 >= other.X && other.Y == "a"
        && Member("A", other.Z) && Member("B", other.Z) && !(other.N > 1)' '#$ -ac dteam,ce,5,9,"a","A" "B",,'
    echo 'local_submit_attributes_setup_args[0]=More' >blah.config
    start_daemon
    renders sge 'More="other.X > 7"' '#$ -ac ,,7,,,,,'
}

@test "on a kernel as old as 3.10, jobs get their scripts, their proxies and keys of their own" {
    cc -o old_kernel "$ROOT/tests/lib/old_kernel.c"
    make_credential proxy alice 1
    start_daemon ./old_kernel
    say "BLAH_SET_SUDO_ID $(id -un)"
    for _ in 1 2; do
        renders sge 'x509UserProxy="proxy";SMPGranularity=2;NodeNumber=2' '#$ -pe smp 2'
    done
    copies=(state/*/spool/*/proxy)
    equals "${#copies[@]}" 2
    cmp proxy "${copies[0]}"
}

@test "a proxy is renewed in the job's copy, also in sudo mode" {
    make_credential old Ann 1 && make_credential new Ann 2 && make_credential foreign Bob 2
    start_daemon
    for mode in OFF 'ID ann'; do
        say "BLAH_SET_SUDO_$mode"
        submit sge "x509UserProxy=\"old\";ClientJobId=\"a_${#mode}\""
        cmp old state/*/spool/a_${#mode}/proxy
        ask "BLAH_JOB_REFRESH_PROXY 2 $id $PWD/new"
        equals "$reply" '2 0 Proxy\ renewed'
        for unfit in key foreign; do
            ask "BLAH_JOB_REFRESH_PROXY 3 $id $PWD/$unfit"
            equals "$(shape "$reply")" '3 1 3'
        done
        contains "$(<log)" '[proxy-not-renewed]'
        cmp new state/*/spool/a_${#mode}/proxy
        stand_in qsub 'echo 4712'
    done
}

@test "sudo mode runs each request as the account of its moment, and passes on sudo's refusal" {
    start_daemon
    say 'BLAH_SET_SUDO_ID ann'
    renders sge NodeNumber=2 '#$ -pe smp 2'
    grep -x "sudo -H -u ann $LIBEXEC/cebatch-full blahpd --worker .*" calls
    say BLAH_SET_SUDO_OFF
    renders sge '' '#!/bin/bash'
    say 'BLAH_SET_SUDO_ID -s'
    refuses '' 'did not name an account'
    has_calls sudo 1
    stand_in sudo 'echo not allowed >&2; exit 1'
    say 'BLAH_SET_SUDO_ID bob'
    refuses '' 'not allowed'
}

@test "a missing module is exit 72 or a failed request, wherever else a copy lies, and no job changes" {
    cp -a "$BUILD/bin/cebatch" bin
    cp -a "$BUILD/libexec" .
    LIBEXEC=$PWD/libexec/cebatch
    mkdir elsewhere
    ln -s "$PWD/bin/cebatch" elsewhere
    start_daemon
    submit sge ''
    cp -a state before
    mv "$LIBEXEC"/*.so elsewhere
    say 'BLAH_SET_SUDO_ID ann'
    ask "BLAH_JOB_STATUS 2 $id"
    equals "$(shape "$reply")" '2 1 5'
    contains "$reply" "$LIBEXEC/xml.so"

    job 'Arguments = ifThenElse(regexp("a", "a"), "yes", "no");'
    mv job.jdl pattern.jdl
    job
    export LD_LIBRARY_PATH=$PWD/elsewhere
    for command in "./cebatch status $id" "./cebatch cancel $id" "../libexec/cebatch/sge_status.sh $id" \
        ../libexec/cebatch/blahpd './cebatch describe --proxy ../job.jdl ../job.jdl' './cebatch submit ../pattern.jdl' \
        './cebatch submit --backend mesos --set mesos.masters=http://127.0.0.1:1 ../job.jdl'; do
        run -72 --separate-stderr env -C elsewhere sh -c "$command" </dev/null
        equals "$output" ''
        contains "$stderr" "module: $LIBEXEC/"
        contains "$stderr" '[installation]'
    done
    diff -r --no-dereference -x "*lock*" -x "*+busy" -x refusals before state
    run -0 bin/cebatch submit --dry-run job.jdl
}

@test "the updater and the notifier are started, and started again once they are gone" {
    # BUpdaterSGE needs the cell in its environment, and must not lead a session.
    stand_in updater "echo \$\$ >$PWD/updater.pid; read -ra stat </proc/\$\$/stat
        echo \$SGE_ROOT \$((stat[5] == \$\$)) >$PWD/seen.\$\$; mv $PWD/seen.\$\$ $PWD/seen"
    stand_in notifier :
    echo $$ >notifier.pid
    printf '%s\n' "bupdater_path=$PWD/bin/updater" "bupdater_pidfile=$PWD/updater.pid" sge_rootpath=/cell \
        "bnotifier_path=$PWD/bin/notifier" "bnotifier_pidfile=$PWD/notifier.pid" blah_children_restart_interval=1 >blah.config
    start_daemon
    is_restarted() { (($(count_calls updater) > 1)); }
    eventually 60 is_restarted
    equals "$(<seen)" '/cell 0'
    has_calls notifier 0
    rm notifier.pid
    eventually 60 grep ^notifier calls
}
