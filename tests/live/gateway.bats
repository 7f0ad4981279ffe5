#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2034,SC2154,SC2030,SC2031
# The lives of gateways' jobs on live schedulers, some as they were recorded with BLAH 1.19.0.
load ../lib/common
load ../lib/gateway
load ../lib/replay

# The recorded jobs ask for a queue that the cell lacks, and wait until they are let go.
jobs_wait_on_gridengine() {
    need_gridengine
    stand_in sudo 'shift 3; exec "$@"'
    printf '#!/bin/sh\nsleep 300\n' >show.sh
    make_credential proxy Ann 1
    site '[gateway]' "sudo = $PWD/bin/sudo" '[rule waits]' 'queue = all.q' 'directive = -a 203701010000'
}

@test "HTCondor's recorded job gets BLAH's replies, asynchronously, on a live Grid Engine" {
    jobs_wait_on_gridengine
    # shellcheck disable=SC2317
    at_comment() {
        case $1 in
        *'job starts') qalter -a 200101010000 "${id##*/}" && await_state "$id" running ;;
        *'accounting now'*) await_state "$id" cancelled ;;
        esac
    }
    start_daemon
    # Holding or cancelling twice is no error, and a job that was cancelled is reported as removed.
    differences=([7]='7 0 3 No_error' [11]='11 0 3 No_error' [12]='12 0 5 No_Error 3')
    replay 02
}

@test "CREAM's recorded job gets BLAH's replies, by polling, on a live Grid Engine" {
    jobs_wait_on_gridengine
    at_comment() {
        [[ $1 == *' -m n' ]] || return 0
        run -0 qstat -j "${id##*/}"
        [[ $output =~ job_name:\ +cream_123456789 && $output =~ reserve:\ +y && $output =~ smp\ range:\ 4 ]] &&
            contains "$output" h_rt=1860 && contains "$output" h_rss=500M
    }
    start_daemon
    replay 03
    contains "$(<calls)" 'sudo -H -u user001'
    await_state "$id" cancelled
}

@test "the notifier's port is told and the job is registered, on a live Grid Engine" {
    jobs_wait_on_gridengine
    stand_in blah_job_registry_add :
    printf '%s\n' "job_registry=$PWD/db" "blah_sbin_directory=$PWD/bin" supported_lrms=sge \
        async_notification_host=127.0.0.1 async_notification_port=56554 >blah.config
    start_daemon
    replay 06 '/^> QUIT/,$d'
    contains "$reply" "BlahJobId\\ =\\ \"$id\""
    contains "$reply" 'UserPrefix\ =\ "cream_123456789"'
    grep "^blah_job_registry_add $id ${id##*/} 1 [0-9]* cream_123456789" calls
    ask 'BLAH_JOB_STATUS_SELECT 4 JobStatus==1'
    contains "$reply" "$id"
    ask 'BLAH_JOB_STATUS_SELECT 4 JobStatus==2'
    equals "$reply" '4 0 No\ error []'
    qdel "${id##*/}"
}

# script_of VERB ARGUMENT...
script_of() {
    "$LIBEXEC/${lrms}_$1.sh" "${@:2}"
}

submit_by_script() {
    id=$(script_of submit "$@")
    id=${id#BLAHP_JOBID_PREFIX}
}

script_reports() {
    equals "$(script_of status "$id" | sed 's/;RemoteUserCpu=[^]]*//')" "0[BatchJobId=\"${id##*/}\";$1]"
}

scripts_run_a_job_once() {
    echo blah_shared_directories=/nowhere >blah.config
    make_show 'cp in made; cp in kept; cat >&2; echo " $CEBATCH_CORES"; exit 3'
    mkdir iwd && echo data >in && echo typed >iwd/keys
    echo "$PWD/in" >inputs && printf 'made\nkept\n' >outputs && printf 'renamed\nkept\n' >remaps
    flags=(-c "$PWD/show" -j cream_1 -w "$PWD/iwd" -i keys -o out -e err -n 2 -t 600 -m 200 -I inputs -O outputs -R remaps
        -V '"V=x y"' -- '"a\&b" "c \"d"')
    submit_by_script "${flags[@]}"
    [[ $id =~ ^$lrms/[0-9]{$1}/[0-9]+$ ]]
    equals "$(script_of submit "${flags[@]}")" "BLAHP_JOBID_PREFIX$id"
    eventually 150 script_reports 'JobStatus=4;ExitCode=3'
    equals "$(cat iwd/{out,err,renamed,kept})" $'[a&b][c "d][x y][] 2\ntyped\ndata\ndata'
    equals "$(script_of cancel "${id#*/}")" ' 0 No\ error'
    run -1 script_of hold "${id#*/}" 4
    equals "$(script_of ping)" '0 No error'
    run -1 script_of submit -c /bin/true -q nosuch
    contains "$output" nosuch
}

scripts_control_jobs() {
    submit_by_script -c /bin/sleep -s no -n 16 -- 300
    local wide=$id
    eventually 150 script_reports JobStatus=2
    [[ $(script_of status -w "$id") == *';JobStatus=2;'*'WorkerNode="'* ]]
    run -1 script_of hold "${id#*/}" 2

    submit_by_script -c /bin/true
    script_reports JobStatus=1
    run -1 script_of resume "${id#*/}"
    script_of hold "${id#*/}" 1
    contains "$(script_of status "$id")" ';JobStatus=5;HoldReason="'
    script_of resume "${id#*/}"
    script_reports JobStatus=1
    equals "$(script_of cancel "${id#*/}" "${wide#*/}")" $'.0 0 No\\ error\n.1 0 No\\ error'
    eventually 150 script_reports JobStatus=3
    id=$wide
    eventually 150 script_reports JobStatus=3
    run -0 script_of status "$id" "$lrms/20260101/999999"
    [[ ${lines[0]} == 0* && ${lines[1]} == 1* ]]
}

@test "the scripts submit once, stage files and report the end, on a live Grid Engine" {
    need_gridengine
    lrms=sge scripts_run_a_job_once 14
}

@test "the scripts submit once, stage files and report the end, on a live Slurm" {
    need_slurm
    lrms=slurm scripts_run_a_job_once 8
}

@test "the scripts hold, resume and cancel, on a live Grid Engine" {
    need_gridengine
    lrms=sge scripts_control_jobs
}

@test "the scripts hold, resume and cancel, on a live Slurm" {
    need_slurm
    lrms=slurm scripts_control_jobs
}

@test "the daemon's job gets HTCondor-CE's Walltime and stages its files, on a live Slurm" {
    need_slurm
    make_show 'cp in made'
    echo data >in
    start_daemon
    submit slurm 'Cmd="show";Out="out";TransferInput="in";TransferOutput="made";TransferOutputRemaps="made=new";
        NodeNumber=2;RequestMemory=300;CERequirements=Walltime == 3600 && CondorCE == 1;Arguments="a"'
    run -0 scontrol show job "${id##*/}"
    [[ $output == *TimeLimit=01:00:00* && $output == *NumCPUs=2* && $output == *MinMemoryNode=300M* ]]
    eventually 150 has_status 4
    contains "$reply" 'ExitCode\ =\ 0'
    equals "$(cat out new)" '[a][][]data'
}

@test "a job that BLAH submitted is followed and cancelled, on a live Grid Engine" {
    need_gridengine
    id=sge/$(date +%Y%m%d%H%M%S)/$(qsub -terse -h -b y -o /dev/null -e /dev/null /bin/true)
    start_daemon
    has_status 5
    ask "BLAH_JOB_CANCEL 3 $id"
    equals "$reply" '3 0 No\ error'
    run -1 qstat -j "${id##*/}"
}

@test "a hold and its end are written to the registry, so that CREAM can resume, on a live Slurm" {
    need_slurm
    stand_in blah_job_registry_add :
    printf '%s\n' "job_registry=$PWD/db" "blah_sbin_directory=$PWD/bin" >blah.config
    site '[rule waits]' 'directive = --begin=2037-01-01'
    start_daemon
    submit slurm "$(cream_attributes 1)"
    ask "BLAH_JOB_HOLD 2 $id"
    has_status 5
    contains "$reply" 'HoldReason\ =\ "'
    ask "BLAH_JOB_RESUME 3 $id"
    equals "$(awk '$2 == "-u" { print $3, $5, $7, $NF }' calls)" "$id 5 cream_1 User"$'\n'"$id 1 cream_1 User"
    stand_in blah_job_registry_add 'exit 2'
    ask "BLAH_JOB_HOLD 4 $id"
    equals "$(shape "$reply")" '4 1 3'
    has_status 1
    scancel "${id##*/}"
}
