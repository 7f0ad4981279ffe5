#!/usr/bin/env bats
# probe, check and init on a real Slurm with three unequal nodes, all on this machine.

load ../lib/common

setup_file() {
    CLUSTER=$(mktemp -d /tmp/cebatch-slurm.XXXXXX)
    export CLUSTER
    local node='NodeHostname=localhost NodeAddr=127.0.0.1'
    SLURM_UP_PORT=$("$ROOT/tools/free-port") SLURM_UP_EXTRA="GresTypes=card
NodeName=node2 $node Port=$("$ROOT/tools/free-port") CPUs=8 RealMemory=8192 Gres=card:k80:2 Features=fast
NodeName=node3 $node Port=$("$ROOT/tools/free-port") CPUs=4 RealMemory=4000 Gres=card:k80:1
PartitionName=all Nodes=node[1-3] MaxTime=2:00:00
PartitionName=small Nodes=node[2-3] MaxTime=30 MaxNodes=1 DefMemPerCPU=1200
PartitionName=thin Nodes=node[2-3] MaxMemPerCPU=1000
PartitionName=capped Nodes=node[1-3] MaxMemPerNode=3000 DefMemPerCPU=1000 MaxCPUsPerNode=6
PartitionName=wide Nodes=node[1-3] MinNodes=2
PartitionName=whole Nodes=node3 OverSubscribe=EXCLUSIVE DefMemPerCPU=900
PartitionName=greedy Nodes=node3 DefMemPerNode=5000" \
        "$ROOT/tools/slurm-up" start "$CLUSTER" 3>&- && export TEST_SLURM=$CLUSTER
    true
}

teardown_file() {
    [[ -z ${TEST_SLURM:-} ]] || "$ROOT/tools/slurm-up" stop "$CLUSTER"
    rm -rf "$CLUSTER"
}

setup() {
    common_setup
    need_slurm
    site '[slurm]' 'gpu_resource = card' '[rule fast]' 'when = name == "fast"' 'node_property = fast'
}

teardown() {
    [[ -n ${TEST_SLURM:-} ]] || return 0
    scancel --user "$(id -un)"
    scontrol update NodeName=node2 State=RESUME 2>/dev/null || true
    eventually 60 is_idle
}

is_idle() {
    [[ -z $(squeue -h) && $(sinfo -h -o %t | sort -u) == idle ]]
}

verdict() {
    exiting '0 1' cebatch check --json "$@" | jq -r .verdict
}

@test "over 120 random jobs, the verdict is what Slurm then does" {
    run -0 python3 "$ROOT/tests/lib/random_verdicts.py" "${CHECK_SEED:-1}" 120 all all all small small greedy nowhere
    jq -e '.wrong == 0 and .started >= 25 and .waiting >= 10 and .refused >= 10' <<<"${lines[-1]}"
}

@test "for options as other submitters write them, too, the verdict is what Slurm then does" {
    run -0 python3 "$ROOT/tests/lib/listed_verdicts.py" slurm <<'END'
-pall --gres=card:k80:2
--part=all --gres=card:1
-p all -c32
-p all,nowhere
-p greedy,all
-p small,all -t 60
-p small -n 20 -O
-p thin --mem-per-cpu=2000 --exclusive
-p thin --mem-per-cpu=1100 -c 7
-p thin --mem=8000 -c 2
-p capped -c 4
-p capped -c 7 --mem=100
-p wide -N 1
-p wide -N 2 -n 2
-p whole --mem-per-cpu=1001
-p all --mem-per-cpu=3000 --exclusive=user
-p all -N 4-5 -n 4
-p all -t 3:00:00 --time-min=10
-p all -t 0
-p all -N 2 -n 24
-p all -N 2 -n 25
-p all -N 1-2 -n 25
-p all -N 1 -n 8 --ntasks-per-node=2
-p all -N 1-3 -n 6 --ntasks-per-node=2
END
    jq -e '.wrong == 0 and .started >= 20 and .waiting >= 10' <<<"${lines[-1]}"
}

@test "a reservation's job may go to any partition" {
    scontrol create reservation ReservationName=r StartTime=now Duration=600 Users=root Nodes=node3 PartitionName=small
    site '[rule r]' 'directive = --reservation=r'
    job 'GPUNumber = 1;'
    said=$(verdict job.jdl)
    run sbatch --test-only --reservation=r --gres=card:1 --wrap true
    scontrol delete ReservationName=r
    contains "$output" 'in partition small'
    equals "$said" now
}

@test "a time above the partition's limit, which --test-only passes, is one of several causes" {
    job 'QueueName = "small"; CpuNumber = 9;' 'CERequirements = "other.GlueCEPolicyMaxWallClockTime > 45";'
    run -1 --separate-stderr cebatch check job.jdl
    contains "$output" '00:45:00 is above MaxTime=00:30:00 of partition small'
    contains "$output" 'no node of partition small has 9 cores'
    has_line "$output" '     from:    DefMemPerCPU=1200 of partition small, for each of 9 CPUs' \
        '     nearest: node2, which has 8 cores'
}

@test "a drained node is down, a full one is not now, and info tells them apart" {
    job 'Executable = "/bin/sleep"; Arguments = "300"; CpuNumber = 16;'
    await_state "$(cebatch submit job.jdl)" running
    scontrol update NodeName=node2 State=DRAIN Reason=repair
    equals "$(verdict job.jdl)" later
    job 'QueueName = "all"; GPUNumber = 2;'
    run -0 cebatch check job.jdl
    contains "$output" 'only on nodes or queues that are down'
    contains "$output" 'bring back node2'
    equals "$(cebatch info --json | jq -r '"\(.state) \(.hosts) \(.cpus_used)"' | xargs)" 'idle node3 0 busy node1 16 down node2 0'
}

@test "a job that takes all of a node's memory waits for an idle node, and an option that is not judged is cannot tell" {
    job 'Executable = "/bin/sleep"; Arguments = "300";'
    await_state "$(cebatch submit job.jdl)" running
    equals "$(verdict job.jdl)" now
    equals "$(verdict --set 'rule a.directive=--mem=0' job.jdl)" later
    cebatch probe | jq 'del(.settings.DefMemPerCPU)' >no-default.json
    equals "$(verdict --cluster no-default.json job.jdl)" later
    equals "$(verdict --set 'rule a.directive=--prefer=nosuch' job.jdl)" unknown
}

@test "--job judges a job that cebatch did not submit" {
    slow=$(sbatch --parsable -o /dev/null -t 3-0 -c 32 --wrap true)
    held=$(sbatch --parsable -o /dev/null --hold -p all -n 20 --wrap true)
    run -1 cebatch check --job "$slow"
    contains "$output" '72:00:00 is above MaxTime=2-00:00:00'
    contains "$output" 'has 32 cores'
    equals "$(verdict --job "$held")" later
    run -66 cebatch check --job 999999
}

@test "--all-queues finds the partition whose default memory fits no node" {
    run -1 cebatch check --all-queues
    has_line "$output" 'queue main: can start now' 'queue greedy: never starts' \
        '     from:    DefMemPerNode=5000 of partition greedy'
}

@test "init drafts a working site file, and --config finds what the cluster lacks" {
    CEBATCH_SITE=/dev/null cebatch init --backend slurm >draft.conf
    run -0 cebatch check --config --strict --site draft.conf
    job 'CpuNumber = 2;'
    run -0 cebatch submit --wait --site draft.conf --set "site.state_dir=$PWD/state" job.jdl
    site '[slurm]' 'gpu_resource = gpu' '[rule b]' 'queue = smal' 'node_property = slow' 'cores_per_host = 64'
    run -78 cebatch check --config
    for expected in 'generic resource gpu' 'did you mean small?' 'property slow' 'largest node has 16 cores'; do
        contains "$output" "$expected"
    done
}
