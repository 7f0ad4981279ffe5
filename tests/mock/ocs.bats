#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Open Cluster Scheduler 9.1.4, on its recorded replies; edited, they stand for its kin.
# Tests at a time: 3

load ../lib/common
load ../lib/translate

OCS=$ROOT/tests/recorded/ocs

# The stand-ins serve ./replies.
setup() {
    common_setup
    export TZ=UTC
    site 'settle_seconds = 1' '[sge]' "bin_dir = $PWD/bin" 'pe = smp' 'pe_multi_host = mpi'
    cp -R "$OCS" replies
    stand_in qstat "cd $PWD/replies"'
        case $* in
        "-f -F"*) cat qstat-xml-f-F.xml ;;
        "-j 8") cat qstat-j-error.txt ;;
        "-xml -j"*) cat qstat-xml-j-pe-pending.xml ;;
        "-j 9") cat qstat-j-pe-running.txt ;;
        "-j 11") cat qstat-j-pe-pending.txt ;;
        -j*) cat qstat-j-ended.err >&2; exit 1 ;;
        *) cat qstat-xml-all.xml ;;
        esac'
    stand_in qacct "cd $PWD/replies"'
        grep -lE "^jobnumber +$2 *$" qacct-j-*.txt | xargs cat | grep . || { cat qacct-j-never-started.err >&2; exit 1; }'
    stand_in qconf "cd $PWD/replies"'
        case $* in
        -sc) cat qconf-sc.txt ;;
        -sel) echo localhost ;;
        "-se localhost") cat qconf-se.txt ;;
        -spl) echo smp ;;
        "-sp smp") printf "%s\n" "pe_name smp" "slots 999" "allocation_rule \$pe_slots" ;;
        -sq*) printf "%s\n" "qname all.q" "hostname localhost" "slots 16" "qtype BATCH" "pe_list smp" "projects NONE" ;;
        -ssconf) printf "%s\n" "max_reservation 8" "default_duration 1:00:00" ;;
        esac'
    stand_in qrstat true
}

# submitted NUMBER NAME [EXPRESSION]: sets $id, and makes the replies speak of this account and this moment.
submitted() {
    stand_in qsub "cat >$PWD/script; date +@%s >$PWD/now; echo $1"
    if [[ -n ${3:-} ]]; then requires "$3" "JobName = \"$2\";"; else job "JobName = \"$2\";"; fi
    id=$(cebatch submit job.jdl)
    sed -i -E "s/alice/$(id -un)/g; s/cebatch=[0-9a-f-]+/$(grep -o 'cebatch=.*' script | head -n 1)/
        /(submission|qsub)_time/s/[0-9-]{10}([T ])[0-9:]{8}/$(date -f now +'%F\1%T')/" replies/*
}

verdict() {
    exiting 0 cebatch status --json "$id" | jq -r '"\(.state): \(.reason)"'
}

# As 9.2 is: it refuses -s z.
drop_zombies() {
    sed -i '/state="zombie"/,/<\/job_list>/d' replies/qstat-xml-all.xml
    sed -i '2a [[ $* != *prsz* ]] || { echo "ERROR! -s option: wrong argument" >&2; exit 1; }' bin/qstat
}

@test "jobs in the queue have their states, and Eqw its reason in either spelling" {
    submitted 9 running && is_in_state "$id" running
    submitted 12 held && is_in_state "$id" held
    submitted 11 pending && is_in_state "$id" pending
    submitted 8 error
    contains "$(verdict)" "held: in error state (Eqw): 2026-12-29 04:31:02.202509 [21701:418]: error: can't chdir"
    sed -i 's/^error reason/error_reason/' replies/qstat-j-error.txt
    contains "$(verdict)" "can't chdir"
}

@test "a zombie has ended although its letters are qw, and --wait returns" {
    submitted 13 removed
    run -1 cebatch submit --wait --id "$(field "$id" key)" job.jdl
    equals "$(verdict)" 'cancelled: removed from the queue before it started'
}

@test "a qdel and a kill at each limit are told apart, with -s z and without" {
    for release in true drop_zombies; do
        $release
        rm -rf state
        submitted 3 qdel "$W > 1"
        contains "$(verdict)" 'cancelled: killed from outside, as qdel does'
        submitted 4 h_rt "$W > 0.08"
        equals "$(verdict)" 'failed: killed at the wall time limit of 5 s'
        submitted 5 h_rss "$RAM > 100"
        equals "$(verdict)" 'failed: killed at the memory limit of 100 MiB'
        submitted 9 running && is_in_state "$id" running
    done
}

@test "a limit that the queue set is a limit too" {
    submitted 5 h_rss
    equals "$(verdict)" 'failed: killed at a limit on wall time, CPU time or memory'
}

@test "where qacct does not say who killed a job, its usage tells" {
    sed -i '/^deleted_by/d; s/^\(exit_status *\)137/\1140/' replies/qacct-j-*.txt
    submitted 3 qdel "$W > 2 && $RAM > 100" && is_in_state "$id" cancelled
    submitted 5 h_rss "$W > 2 && $RAM > 100"
    equals "$(verdict)" 'failed: killed at the memory limit of 100 MiB'
}

@test "a finished job that 9.2 retains in qstat -j is not taken for a waiting one" {
    drop_zombies
    sed 's/^\(job_number: *\)11/\113/; s/^\(job_name: *\).*/\1removed/; s/^\(pending_tasks: *\)1/\10/; $a job_state   1:   f' \
        "$OCS/qstat-j-pe-pending.txt" >replies/qstat-j-ended.err
    sed -i 's/-j\*) .*/-j*) cat qstat-j-ended.err ;;/' bin/qstat
    submitted 13 removed
    await_state "$id" cancelled
}

@test "a record of another year is not this job's, in ISO and in Univa's dates" {
    sed -i 's/^settle_seconds = 1/settle_seconds = 3600\nshared_filesystem = no/' site.conf
    drop_zombies
    while IFS='|' read -r format expected; do
        rm -rf state
        submitted 2 exit3
        date=$(date -f now "+$format")
        sed -i -E "s|^(qsub_time +).*|\1$date|" replies/qacct-j-exit3.txt
        equals "$date: $(field "$id" state)" "$date: $expected"
    done <<'END'
2024-%m-%d %T.979839|unknown
%m/%d/2024 %T.979|unknown
%F %T.979839|failed
%m/%d/%Y %T.979|failed
END
}

@test "Univa's words name the limit" {
    sed -i 's/^\(failed *\).*/\144  : execd enforced h_rt limit/; /^deleted_by/d' replies/qacct-j-h_rt.txt
    submitted 4 h_rt "$W > 1"
    equals "$(verdict)" 'failed: killed at the wall time limit of 60 s'
}

@test "--explain says who enforces h_rss" {
    requires "$RAM > 100"
    contains "$(remarks --explain job.jdl)" 'Open Cluster Scheduler multiplies it by the slots and enforces it'
}

@test "report reads accounting.jsonl as qacct does, and a cell's two files after an upgrade" {
    mkdir -p root/default/common
    cp "$OCS/accounting.jsonl" root/default/common
    run -0 --separate-stderr cebatch report --json --set "sge.root=$PWD/root"
    equals "$stderr" ''
    equals "$(jq -c '[.jobs, .core_seconds, (.cpu_seconds * 100 | round)]' <<<"$output")" \
        "$(jq -sc 'map(select(.start_time > 0)) | [length, (map(.slots * .usage.rusage.ru_wallclock) | add),
            (map(.usage.eusage.cpu) | add * 100 | round)]' "$OCS/accounting.jsonl")"
    jobs=$(jq .jobs <<<"$output")
    cp "$ROOT/tests/recorded/accounting-cron/gridengine" root/default/common/accounting
    equals "$(cebatch report --json --set "sge.root=$PWD/root" | jq .jobs)" \
        $((jobs + $(cebatch report --json root/default/common/accounting | jq .jobs)))
}

@test "report leaves out a damaged line of accounting.jsonl, and says which" {
    sed '2s/.\{50\}$//; 3s/"slots":1/"slots":"x"/; 4s/"cpu":[0-9.]*/"cpu":-1/' "$OCS/accounting.jsonl" >damaged
    run -0 cebatch report damaged
    contains "$output" 'damaged:2: this is no accounting record; 3 lines of 10'
}

@test "check --job knows the job's resources and parallel environment" {
    sed -i 's/GPU=1,/GPU=3,/' replies/qstat-j-pe-pending.txt
    run -1 cebatch check --job 11
    contains "$output" 'GPU=3'
    sed -i 's/GPU=3,/GPU=2,/; s/range: 8/range: 17/' replies/qstat-j-pe-pending.txt
    run -1 cebatch check --job 11
    contains "$output" '-pe smp 17'
    sed -i 's/range: 17/range: 8/' replies/qstat-j-pe-pending.txt
    run -0 cebatch check --job 11
    lacks "$output" 'can start now'
}

@test "a resource map is counted for each host: init says so, and a job gets all its GPUs or is refused" {
    job 'CpuNumber = 4; GPUNumber = 2;'
    stand_in qsub "cat >$PWD/script; echo 14"
    run -78 cebatch submit --set sge.gpu_resource=GPU job.jdl
    contains "$output" 'set sge.gpu_per = host'
    lacks "$(cat calls)" qsub
    run -78 cebatch check --config --set sge.gpu_resource=GPU
    contains "$output" 'GPU is counted for each host'

    cebatch init >drafted.conf
    cebatch submit --strict --site drafted.conf --set "site.state_dir=$PWD/state" job.jdl
    has_line "$(<script)" '#$ -l GPU=2'
    run -0 cebatch check --site drafted.conf job.jdl
    job 'CpuNumber = 4; GPUNumber = 3;'
    run -1 cebatch check --site drafted.conf job.jdl
}

@test "what is counted for each host is not divided, on any number of hosts" {
    requires "$RAM > 8000" 'CpuNumber = 8; SMPGranularity = 4; GPUNumber = 2;'
    site 'pe_multi_host = mpi{n}' 'gpu_per = host' 'ram_resource = m_mem_free' 'ram_per = host'
    equals "$(directives --strict job.jdl)" '-pe mpi4 8 -R y -l m_mem_free=8000M -l gpu=2'
}
