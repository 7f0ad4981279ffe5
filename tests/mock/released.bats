#!/usr/bin/env bats
# What release 48262a8 stored still opens, and the jobs that it queued still run and are followed.

load ../lib/common

RELEASED=$ROOT/tests/fixtures/48262a8
QUEUED=sge/20261229075247/4

setup() {
    common_setup
    mkdir state
    cp -a "$RELEASED/state" "state/$EUID"
    cp "$RELEASED"/{hello.jdl,queued.script,qstat.xml} .
    chmod 700 state "state/$EUID"
    sed -i "s|/srv/release-1/state/0|$PWD/state/$EUID|" "state/$EUID"/*.json queued.script
    sed -i "s|>root<|>$(id -un)<|" qstat.xml
    stand_in qstat "cat $PWD/qstat.xml"
    site '[sge]' "bin_dir = $PWD/bin" 'pe = smp'
    export TZ=UTC
}

@test "released records and results give their jobs' states and outputs" {
    equals "$(cebatch status --json | jq -r '"\(.key) \(.id) \(.state) \(.exit_code)"' | sort)" \
        "array slurm/20261229/1 failed 1
cancelled sge/20261229075247/2 cancelled null
done sge/20261229075243/1 done 0
queued $QUEUED held null
unseen sge/20261229075247/3 done 0"
    equals "$(field slurm/20261229/1 'tasks[].state' | xargs)" 'done failed'
    cebatch output --output-dir out sge/20261229075243/1 sge/20261229075247/3
    equals "$(cat out/{0,1}/out.txt | xargs)" 'hello hello'
}

@test "a job that the release queued runs, and is followed to its end" {
    is_in_state "$QUEUED" held
    JOB_ID=4 sh queued.script
    is_in_state "$QUEUED" 'done'
    cebatch output "$QUEUED"
    equals "$(<out.txt)" hello
}

@test "a released key still stands for its job, and for no other" {
    equals "$(cebatch submit --id queued --set site.cores_per_host=16 hello.jdl)" "$QUEUED"
    echo 'GPUNumber = 1;' >>hello.jdl
    run -65 cebatch submit --id queued --set site.cores_per_host=16 hello.jdl
    contains "$output" '[key-in-use]'
}

@test "released site files and snapshots open" {
    run -0 cebatch submit --dry-run --site "$RELEASED/site.conf" hello.jdl
    has_line "$output" '#$ -pe smp 2' '#$ -l h_rt=300'
    job 'GPUNumber = 1;'
    run -0 cebatch submit --dry-run --site "$RELEASED/site-torque.conf" job.jdl
    has_line "$output" '#PBS -q GPU'
    job 'CpuNumber = 17; HostNumber = 1;'
    for backend in sge slurm; do
        cebatch check --backend "$backend" --cluster "$RELEASED/snapshot-$backend.json" hello.jdl
        run -1 cebatch check --backend "$backend" --cluster "$RELEASED/snapshot-$backend.json" job.jdl
    done
}
