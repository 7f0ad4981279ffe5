#!/usr/bin/env bats
# probe, check and init on a real Grid Engine with unequal queues and several kinds of consumable.

load ../lib/common

set_keys() {
    while (($#)); do
        sed -i "s|^$1[[:space:]].*|$1 $2|" object
        shift 2
    done
}

setup_file() {
    [[ -n ${TEST_GRIDENGINE:-} ]] || return 0
    cd "$BATS_FILE_TMPDIR" || return
    CEBATCH_SITE=/dev/null use_gridengine "$TEST_GRIDENGINE"
    {
        qconf -sc | sed -E '/^h_vmem /s/YES +NO +0/YES YES 400M/'
        printf '%s\n' 'ram ram MEMORY <= YES YES 100M 0' 'fast fast BOOL == YES NO 0 0' 'card card INT <= YES JOB 0 0'
    } >object
    qconf -Mc object
    qconf -rattr exechost complex_values slots=16,gpu=2,card=2,exclusive=true,ram=8G,h_vmem=20G localhost
    qconf -sp mpi >object && set_keys slots 14 && qconf -Mp object
    for width in 2 4 8; do
        set_keys pe_name mpi$width allocation_rule $width && qconf -Ap object
    done
    qconf -sq all.q >object
    set_keys slots '1,[localhost=12]' h_rt 2:0:0 h_cpu 4:0:0 pe_list 'smp mpi mpi2 mpi4 mpi8' && qconf -Mq object
    set_keys qname short.q slots 6 h_rt 0:20:0 h_vmem 4G pe_list smp complex_values fast=true && qconf -Aq object
}

setup() {
    common_setup
    need_gridengine
    site 'ram_resource = ram' '[rule fast]' 'when = name == "fast"' 'node_property = fast'
}

teardown() {
    [[ -n ${TEST_GRIDENGINE:-} ]] || return 0
    qmod -e '*' >/dev/null
    qdel -u '*' >/dev/null || true
    eventually 60 is_empty
}

is_empty() {
    [[ -z $(qstat -u '*') ]]
}

verdict() {
    exiting '0 1' cebatch check --json "$@" | jq -r .verdict
}

@test "over 120 random jobs, the verdict is what Grid Engine then does" {
    site '[sge]' 'gpu_resource = card' 'gpu_per = job'
    run -0 python3 "$ROOT/tests/lib/random_verdicts.py" "${CHECK_SEED:-1}" 120 all.q short.q short.q nowhere.q
    jq -e '.wrong == 0 and .started >= 25 and .waiting >= 25 and .refused >= 3' <<<"${lines[-1]}"
}

@test "for options as other submitters write them, too, the verdict is what Grid Engine then does" {
    qconf -sc >complexes.before
    {
        sed -E '/^mem_free /s/YES +NO +0/YES YES 900000G/' complexes.before
        printf '%s\n' 'lic l INT <= YES JOB 0 0' 'tok tk INT <= YES YES 0 0' 'notos nos STRING != YES NO NONE 0' 'vip v BOOL == FORCED NO 0 0'
    } >object
    qconf -Mc object
    printf '%s\n' 'group_name @big' 'hostlist localhost' >object && qconf -Ahgrp object
    qconf -mattr exechost complex_values lic=2,notos=el9 global
    qconf -sq short.q >object
    set_keys qname vip.q hostlist @big slots '1,[@big=4]' h_rt '1,[@big=9:0:0]' h_vmem 200M complex_values vip=true,tok=4 && qconf -Aq object
    most_of_ram=$(awk '/^MemTotal/ { print int($2 * 0.6) "K" }' /proc/meminfo)
    run python3 "$ROOT/tests/lib/listed_verdicts.py" sge <<END
-q all.q -q short.q -l h_rt=1:0:0
-q short.q -l h_rt=02000
CpuNumber = 1; | -l h_rt=20:0:0 -clear -q all.q
-q all.q -soft -l h_rt=20:0:0
-q *@@big -l v,h_rt=8:0:0
-l h_rt=8:0:0
-l v,tk=2 -pe smp 3
-l l=2,h=localhost -pe mpi 12
-l l=3
-pe smp 32-2
-pe smp 32,4
-pe mpi4 3-9
-pe mpi4 5-7
-pe mpi? 6
-pe smp 2 -l mf=1M
END
    job 'CpuNumber = 2;'
    measured=$(verdict --set "rule a.directive=-l mf=$most_of_ram" job.jdl) # only measured, so not booked twice
    negated=$(verdict --set 'rule a.directive=-l nos=el7' job.jdl)
    qconf -dq vip.q && qconf -rattr exechost complex_values NONE global && qconf -Mc complexes.before
    jq -e '.wrong == 0 and .started >= 18 and .waiting >= 8' <<<"${lines[-1]}"
    [[ $measured == now || $measured == later ]]
    equals "$negated" unknown
}

@test "a FORCED limit that the job lacks is named" {
    cebatch probe | jq '.resources.h_rt.requestable = "FORCED"' >cluster.json
    job
    run -1 cebatch check --cluster cluster.json job.jdl
    contains "$output" 'without the FORCED resource h_rt'
    contains "$output" 'or request h_rt'
}

@test "every cause is listed, with its line, the nearest node and the fix" {
    job 'QueueName = "all.q"; CpuNumber = 4;' 'GPUNumber = 1;' \
        'CERequirements = "other.GlueCEPolicyMaxWallClockTime > 180' ' && other.GlueHostMainMemoryRAMSize > 10000";'
    run -1 --separate-stderr cebatch check job.jdl
    has_line "$output" 'job.jdl: never starts' \
        '     from:    -l gpu=1, for each of 4 slots (job.jdl:2)' '     nearest: localhost, which has 2 of gpu' \
        '     from:    -l ram=2500M, for each of 4 slots (job.jdl:4)' '     fix:     ask for at most 8192 MiB of ram' \
        '     from:    -l h_rt=10800 (job.jdl:3)' \
        "     fix:     ask for at most 02:00:00 of h_rt, or raise the queue's h_rt with qconf -mq all.q"
}

@test "mem_free, which qsub -w v refuses, is judged by the host's memory" {
    site '[sge]' 'ram_resource = mem_free'
    job 'CERequirements = "other.GlueHostMainMemoryRAMSize > 50";'
    equals "$(verdict job.jdl)" now
    job 'CERequirements = "other.GlueHostMainMemoryRAMSize > 900000000";'
    equals "$(verdict job.jdl)" never
}

@test "slots of two queues on one host count together, and a fixed allocation rule is obeyed" {
    job 'CpuNumber = 16; CERequirements = "other.GlueCEPolicyMaxWallClockTime > 10";'
    equals "$(verdict job.jdl)" now
    run -0 cebatch submit --wait job.jdl
    job 'CpuNumber = 8; SMPGranularity = 4;'
    run -1 cebatch check --set 'sge.pe_multi_host=mpi{n}' job.jdl
    contains "$output" 'the job needs 2 nodes with 4 slots'
}

@test "a disabled queue is down, a full one is not now, and neither is never" {
    qmod -d short.q
    job 'JobName = "fast";'
    equals "$(verdict job.jdl)" down
    run -0 cebatch check job.jdl
    run -1 cebatch check --strict job.jdl

    job 'Executable = "/bin/sleep"; Arguments = "300"; CpuNumber = 2; GPUNumber = 1;'
    await_state "$(cebatch submit job.jdl)" running
    job 'GPUNumber = 1;'
    run -0 cebatch check --queue all.q job.jdl
    contains "$output" 'not now'
    contains "$output" 'no node of queue all.q has 1 of gpu free'
    equals "$(cebatch info --json | jq -c 'select(.state == "busy") | [.nodes, .cpus, .cpus_used, .hosts]')" '[1,16,2,"localhost"]'
}

@test "--job judges a job that cebatch did not submit" {
    wide=$(qsub -terse -b y -o /dev/null -j y -pe smp 32 -q all.q -l h_rt=9:0:0 -soft -l fast true)
    held=$(qsub -terse -b y -o /dev/null -j y -h true)
    run -1 cebatch check --job "$wide"
    contains "$output" 'no node of queue all.q has 32 slots'
    contains "$output" 'no node of queue all.q has 09:00:00 of h_rt'
    lacks "$output" fast
    equals "$(verdict --job "$held")" later
    run -66 cebatch check --job 999999
    contains "$output" '[no-such-job]'
}

@test "--all-queues finds a default of sge_request that fits no node" {
    run -0 cebatch check --all-queues
    echo '-l h_rt=1:0:0' >"$SGE_ROOT/default/common/sge_request"
    run cebatch check --all-queues
    rm "$SGE_ROOT/default/common/sge_request"
    equals "$status" 1
    has_line "$output" 'queue all.q: can start now' 'queue short.q: never starts' '     from:    -l h_rt=1:0:0 in sge_request'
}

@test "--config finds unknown names, the wrong way of counting, and max_reservation 0" {
    run -0 cebatch check --config
    qconf -ssconf >object && set_keys max_reservation 0 && qconf -Msconf object
    site '[sge]' 'pe = smpp' 'pe_multi_host = smp' 'gpu_resource = card' '[rule a]' 'queue = shortq'
    cebatch probe | jq '.resources.h_vmem.default = "0"' >cluster.json
    set_keys max_reservation 32 && qconf -Msconf object
    run -78 cebatch check --config --cluster cluster.json
    for expected in 'no parallel environment smpp' 'did you mean smp?' 'cannot span hosts' 'did you mean short.q?' \
        'card is counted for each job, but sge.gpu_per = slot' 'max_reservation is 0' 'consumable with no default'; do
        contains "$output" "$expected"
    done
}

@test "init drafts a site file that fits the cell and runs a multicore job" {
    CEBATCH_SITE=/dev/null cebatch init >draft.conf
    has_line "$(cat draft.conf)" 'backend = sge' 'cores_per_host = 16' 'pe = smp' 'pe_multi_host = mpi mpi{n}' \
        'gpu_resource = gpu' 'gpu_per = slot'
    run -0 cebatch check --config --strict --site draft.conf
    job 'CpuNumber = 2;'
    run -0 cebatch submit --wait --site draft.conf --set "site.state_dir=$PWD/state" job.jdl
}

@test "init finds both kinds of parallel environment, and the family that has the most widths" {
    export CEBATCH_SITE=/dev/null
    has_line "$(cebatch init)" 'pe_multi_host = mpi mpi{n}' 'pe_widths = 2 4 8'
    cebatch probe | sed 's/mpi2/gpu2/g; s/mpi\([48]\)/ompi4_\1/g' >cluster.json
    has_line "$(cebatch init --cluster cluster.json)" 'pe_multi_host = mpi ompi4_{n}' 'pe_widths = 4 8'
}

@test "a probe that fails leaves the last snapshot as it was" {
    cebatch probe --output cluster.json
    cp cluster.json before.json
    SGE_QMASTER_PORT=$("$ROOT/tools/free-port") run -75 cebatch probe --output cluster.json
    cmp before.json cluster.json
}
