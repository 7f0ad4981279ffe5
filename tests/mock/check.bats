#!/usr/bin/env bats
# shellcheck disable=SC2154
# Snapshots, site.cluster_file, and check on Mesos.

load ../lib/common
load ../lib/mesos

teardown() {
    stop_servers
}

# A Slurm of 8-core and 32-core nodes, as format 1 stores it.
stored_cluster() {
    jq ".taken_epoch_seconds = $(date +%s) | ${1:-.}" "$ROOT/tests/cases/snapshot-format-1.json" >cluster.json
    site '[site]' 'backend = slurm' "cluster_file = $PWD/cluster.json" '[slurm]' "bin_dir = $PWD/bin"
    stand_in sbatch 'cat >/dev/null; echo 7'
}

@test "a snapshot of format 1 opens, and others are refused by name" {
    stored_cluster
    equals "$(cebatch info --json --cluster cluster.json | jq -r '"\(.nodes) \(.cpus_used) \(.hosts)"' | xargs)" \
        '98 0 wn[003-100] 2 11 wn00[1-2] 2 0 big[1-2]'
    jq '.format = 2' cluster.json >later.json
    run -66 cebatch info --cluster later.json
    contains "$output" 'from a later cebatch'
    head -c 100 cluster.json >short.json
    run -66 cebatch info --cluster short.json
    contains "$output" '[bad-snapshot]'
}

@test "check does not say that a drained or banned job can start" {
    need_root "the drains are root's"
    stored_cluster
    site '[site]' "admin_dir = $PWD/admin"
    job 'VirtualOrganisation = "cms";'
    cebatch drain --reason 'new disks'
    run -0 cebatch check --cluster cluster.json job.jdl
    contains "$output" 'not now: it must wait until the drain ends'
    contains "$output" 'new disks'
    cebatch ban --vo cms --reason test
    run -65 cebatch check --cluster cluster.json job.jdl
    contains "$output" '[banned]'
}

@test "with cluster_file, submit refuses a job that can never start, and asks no scheduler" {
    stored_cluster
    job 'CpuNumber = 33;' 'CERequirements = "other.GlueCEPolicyMaxWallClockTime > 3000";'
    run -65 cebatch submit job.jdl
    contains "$output" 'job.jdl:1:1: error: the job can never start: no node of partition main has 33 cores [never-starts]'
    contains "$output" 'job.jdl:2:19: error: the job can never start: 50:00:00 is above MaxTime'
    run -65 cebatch submit --dry-run job.jdl
    run -1 "$BUILD/libexec/cebatch/slurm_submit.sh" -c /bin/true -n 33
    contains "$output" '[never-starts]'
    [[ ! -e calls ]]

    job 'CpuNumber = 8;'
    run -0 --separate-stderr cebatch submit job.jdl
    equals "$stderr$(cut -d ' ' -f 1,2 calls)" 'sbatch --parsable'
}

@test "a job for down nodes, and any job on a stale, missing or uncertain snapshot, only gets a warning" {
    stored_cluster
    job 'CpuNumber = 32;'
    run -0 cebatch submit job.jdl
    contains "$output" 'bring back big[1-2]'
    contains "$output" '[only-on-down-nodes]'
    job 'CpuNumber = 33;'
    for change in '.taken_epoch_seconds -= 90000' '.rewriter = "lua"'; do
        jq "$change" cluster.json >changed.json
        run -0 cebatch submit --set "site.cluster_file=$PWD/changed.json" job.jdl
        contains "$output" 'warning: the job may never start'
    done
    rm cluster.json
    run -0 cebatch submit job.jdl
    contains "$output" '[stale-snapshot]'
}

@test "a site's raw directives count, and an array above the scheduler's limit is refused" {
    stored_cluster
    job 'CpuNumber = 9;'
    run -65 cebatch submit --dry-run --set 'rule a.directive=--constraint=small' job.jdl
    job 'JobType = "Parametric"; Parameters = 1001;'
    run -65 cebatch submit --dry-run job.jdl
    contains "$output" 'MaxArraySize = 1001 allows 1000'
}

@test "on Slurm, hidden nodes, a QOS, another cluster and select/linear refuse no job" {
    job 'CpuNumber = 33;'
    stored_cluster '.queues.main.TotalNodes = "103"'
    run -0 cebatch check --cluster cluster.json job.jdl
    contains "$output" 'partition main has hidden nodes'
    stored_cluster '.queues.main.TotalNodes = "102"'
    run -65 cebatch submit --dry-run job.jdl
    run -0 cebatch submit --dry-run --set 'rule a.directive=-M other' job.jdl

    job 'CERequirements = "other.GlueCEPolicyMaxWallClockTime > 3000";'
    run -0 cebatch submit --dry-run --set 'rule a.directive=--qos=long' job.jdl

    job 'CpuNumber = 8;'
    stored_cluster '.queues.main.MaxCPUsPerNode = "6"'
    run -65 cebatch submit --dry-run job.jdl
    stored_cluster '.queues.main.MaxCPUsPerNode = "6" | .settings.SelectType = "select/linear"'
    run -0 cebatch submit --dry-run job.jdl
}

@test "a snapshot that an edit has damaged is named, and refuses no job" {
    job
    for field in 'nodes[1].count' 'nodes[0].total' 'nodes[0].queues' queues.main settings; do
        stored_cluster ".$field = \"8\""
        run -66 cebatch info --cluster cluster.json
        contains "$output" "cluster.json: $field is missing, or"
        run -0 cebatch submit --dry-run job.jdl
        contains "$output" 'the job is not checked'
    done
}

@test "on Mesos and Marathon, a job is fitted to the agents of a real master's state" {
    start_servers
    site '[site]' 'backend = mesos' '[rule r]' 'when = name == "far"' 'node_property = rack:r9'
    server set '{"canned": {"/state": "state-busy"}}'
    cebatch probe --output cluster.json
    equals "$(jq -c '[.backend, ([.nodes[].count] | add)]' cluster.json)" '["mesos",3]'
    for backend in mesos marathon; do
        while read -r expected text; do
            job "$text"
            equals "$text $(cebatch check --json --backend $backend --cluster cluster.json job.jdl | jq -r .verdict)" "$text $expected"
        done <<'END'
now CpuNumber = 4;
later CpuNumber = 8; SMPGranularity = 4;
never CpuNumber = 4; SMPGranularity = 1;
never CpuNumber = 5;
never GPUNumber = 1;
never JobName = "far";
never CERequirements = "other.GlueHostMainMemoryRAMSize > 2049";
END
    done
    run -1 cebatch check job.jdl
    has_line "$(cebatch init)" 'backend = mesos' 'cores_per_host = 4' "masters = $MASTER"
    run -64 cebatch check --job 5
}
