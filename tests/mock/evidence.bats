#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What a verdict rests on, and what a power cut or an outage leaves.

load ../lib/common

setup() {
    common_setup
    site 'backend = slurm' "spool_dir = $PWD/spool" 'settle_seconds = 1' '[slurm]' "bin_dir = $PWD/bin"
    stand_in sbatch 'cat >script; echo 7'
    stand_in squeue 'cat queue 2>/dev/null; true'
    stand_in sacct true
    stand_in scancel true
    script_job 'echo made'
    RECORDS=state/$EUID SPOOL=spool/$EUID/spool
}

# listed STATE: squeue shows the job that was submitted last.
listed() {
    echo "7|N/A|$1|0|n1|None|||0|main|$(grep -o 'cebatch:.*' script | head -n 1)|payload.sh" >queue
}

run_script() {
    SLURM_JOB_ID=7 SLURM_CEBATCH_SUBMITTER=cebatch sh script
}

verdict() {
    exiting '0 75' cebatch status --json "$1" | jq -r '"\(.state): \(.reason)"'
}

@test "the scheduler's word alone is not done, and a result that comes late corrects the verdict" {
    id=$(cebatch submit job.jdl)
    listed COMPLETED
    equals "$(verdict "$id")" 'unknown: it has ended; waiting for its result'
    await_state "$id" failed
    run_script
    is_in_state "$id" "done"
    rm -r "${SPOOL:?}"/*/run
    is_in_state "$id" "done"
}

@test "a spool that cannot be read gives no verdict, however long it lasts" {
    id=$(cebatch submit --id k job.jdl)
    run_script
    listed COMPLETED
    for outage in 'true' 'mkdir spool' "mkdir -p $SPOOL" "mkdir -p $SPOOL/k/run/0/result"; do
        mv spool hidden
        $outage
        run -75 cebatch status "$id"
        sleep 1
        contains "$output" '[store]'
        is_in_state "$id" unknown
        equals "$(cebatch purge --days 0)" ''
        rm -rf spool
        mv hidden spool
    done
    is_in_state "$id" "done"
}

@test "a damaged result leaves the scheduler's word, or no verdict" {
    id=$(cebatch submit --id k job.jdl)
    run_script
    truncate -s 20 "$SPOOL/k/run/0/result"
    run -76 cebatch submit --id k --wait job.jdl
    contains "$output" 'its result is damaged'
    listed COMPLETED
    is_in_state "$id" "done"
}

@test "an input that has shrunk fails the job before it runs" {
    id=$(cebatch submit --id k job.jdl)
    truncate -s 0 "$SPOOL/k/in/0"
    run -1 run_script
    equals "$(verdict "$id")" 'failed: transfer failed: the input payload.sh has only 0 of its 22 bytes'
}

@test "a job that was cancelled before it started needs no accounting" {
    id=$(cebatch submit job.jdl)
    listed PENDING
    cebatch cancel "$id"
    rm queue
    stand_in sacct 'exit 1'
    equals "$(verdict "$id")" 'cancelled: cancelled on request'
    lacks "$(cat calls)" sacct
}

@test "jobs that get one number get different ids, and the lost ones never start" {
    first=$(cebatch submit job.jdl)
    mv script first_script
    second=$(cebatch submit job.jdl)
    third=$(cebatch submit job.jdl)
    listed PENDING
    [[ "$first $second $third" =~ ^slurm/[0-9]{8}/7\ slurm/[0-9]{14}/7\ slurm/[0-9]{14,15}/7$ && $second != "$third" ]]
    equals "$(cebatch status --json "$first" "$second" "$third" | jq -r .state | xargs)" 'failed failed pending'
    mv first_script script
    run -1 run_script
    contains "$(verdict "$first")" 'failed: the scheduler lost it'
}

@test "a submission flushes once before the scheduler is called, and not with sync = no" {
    cc -shared -fPIC -o flushes.so "$ROOT/tests/lib/log_flushes.c"
    for row in 'yes:flush sbatch' 'no:sbatch'; do
        rm -f calls
        ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$PWD/flushes.so cebatch submit --set "site.sync=${row%:*}" job.jdl
        equals "$(cut -d ' ' -f 1 calls | xargs)" "${row#*:}"
    done
}

@test "what was flushed is enough to find the job after a power cut" {
    id=$(cebatch submit --id k job.jdl)
    listed PENDING
    rm "$RECORDS/k.json" "$RECORDS"/*.id
    equals "$(cebatch submit --id k job.jdl) $(grep -c sbatch calls)" "$id 1"
}

@test "a damaged record harms only its own job, and repair rebuilds it" {
    healthy=$(cebatch submit --backend local --wait job.jdl)
    id=$(cebatch submit --id k --output-dir out job.jdl)
    listed PENDING
    truncate -s 0 "$RECORDS/k.json"
    run -66 --separate-stderr cebatch status --json "$id" "$healthy"
    equals "$(jq -r .state <<<"$output" | xargs)" 'unknown done'
    run -66 cebatch cancel "$id"
    run -76 cebatch submit --id k job.jdl
    run -0 cebatch purge --days 0
    contains "$output" "purged $healthy"
    equals "$(cebatch repair --dry-run)" "would rebuild the record of $id (key k)"
    equals "$(cebatch repair)" "rebuilt the record of $id (key k)"
    equals "$(cebatch repair)" ''
    is_in_state "$id" pending
    equals "$(cebatch submit --id k job.jdl 2>/dev/null) $(grep -c sbatch calls)" "$id 1"
}

@test "without its intent, a record is rebuilt from the scheduler or the spool, or else set aside" {
    id=$(cebatch submit --id k job.jdl)
    damage() { truncate -s 9 "$RECORDS"/k.{json,lock}; }
    listed PENDING
    damage
    equals "$(cebatch repair --json | jq -r .action) $(cebatch submit --id k job.jdl)" "rebuilt $id"
    run -65 cebatch submit --id k --queue other job.jdl
    rm queue
    run_script
    damage
    cebatch repair
    cebatch output --output-dir out "$id"
    equals "$(field "$id" state) $(cat out/stdout)" 'done made'
    rm -r "$SPOOL/k/run"
    damage
    stand_in squeue 'exit 1'
    run -75 cebatch repair
    stand_in squeue true
    contains "$(cebatch repair)" "set aside the damaged record of $id (key k) as $PWD/$RECORDS/k.damaged"
    equals "$(cebatch status)" ''
}

@test "repair parts two records that share an id, and ends the wait for a directory that is gone" {
    id=$(cebatch submit --id first job.jdl)
    rm "$RECORDS"/*.id
    equals "$(cebatch submit --id second job.jdl)" "$id"
    rm -r "$SPOOL/second"
    equals "$(cebatch repair --json | jq -r .action | xargs)" 'new_id new_directory'
    equals "$(cebatch status --json | jq -r .id | sort -u | wc -l)" 2
    await_state "$id" failed
}

@test "a key whose record was set aside does not submit its job again" {
    site '[site]' 'shared_filesystem = no'
    job
    cebatch submit --id k job.jdl
    truncate -s 9 "$RECORDS"/k.{json,lock}
    contains "$(cebatch repair)" 'set aside'
    run -76 cebatch submit --id k job.jdl
    contains "$output" "$RECORDS/k.damaged"
    equals "$(grep -c sbatch calls)" 1
    rm "$RECORDS/k.damaged"
    cebatch submit --id k job.jdl
}

@test "a record that was rebuilt without its intent does not cost a job its rerun" {
    id=$(cebatch submit --id k --set site.rerun=yes job.jdl)
    run_script
    rm "$SPOOL/k/run/0/result"
    listed PENDING
    truncate -s 9 "$RECORDS"/k.{json,lock}
    cebatch repair
    is_in_state "$id" pending
    lacks "$(cat calls)" scancel
}

@test "output and purge do not take a spool that is away for an empty one" {
    id=$(cebatch submit --id k job.jdl)
    run_script
    is_in_state "$id" "done"
    mv spool hidden
    run -75 cebatch output --output-dir out "$id"
    run -74 cebatch purge --days 0
    mv hidden spool
    cebatch output --output-dir out "$id"
    equals "$(cat out/stdout)" made
    rm -r "$SPOOL/k"
    contains "$(cebatch purge --days 0)" "purged $id"
}

@test "cancelling an array leaves the verdict of a task that had already failed" {
    script_job 'kill -9 $$' 'JobType = "Parametric"; Parameters = 2; Arguments = "_PARAM_";'
    id=$(cebatch submit job.jdl)
    SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=1 run -137 run_script
    listed PENDING
    sed -i 's,N/A,2,' queue
    tasks() { cebatch status --json "$id" | jq -r '.tasks[].state' | xargs; }
    equals "$(tasks)" 'failed pending'
    cebatch cancel "$id"
    cebatch cancel "$id"
    rm queue
    equals "$(tasks)" 'failed cancelled'
}

# So it is when slurmctld crashes just after the start.
@test "a job that waits again while its first run goes on keeps its files, and is done if that run succeeds" {
    script_job "echo early >>data; touch $PWD/started; until [ -e $PWD/go ]; do sleep 0.1; done; echo late >>data"
    sed -i 's/"stderr"}/"data"}/' job.jdl
    id=$(cebatch submit --output-dir out job.jdl)
    run_script 3>&- &
    eventually 60 test -e started
    listed PENDING
    meanwhile=$(verdict "$id")
    touch go
    wait $!
    contains "$meanwhile" 'failed: the scheduler requeued it'
    is_in_state "$id" "done"
    equals "$(xargs <out/data)" 'early late'
}

@test "a job whose output was taken while it ran, since it seemed dead, is never done" {
    script_job "echo early >>data; touch $PWD/started; until [ -e $PWD/go ]; do sleep 0.1; done; echo late >>data"
    sed -i 's/"stderr"}/"data"}/' job.jdl
    id=$(cebatch submit --output-dir out job.jdl)
    run_script 3>&- &
    eventually 60 test -e started
    await_state "$id" failed || true
    touch go
    wait $! || true
    equals "$(verdict "$id")" 'failed: transfer failed: it was taken for dead while it ran, so its output is only a part'
}

@test "an array's task that was seen requeued stays failed after it has left the queue" {
    script_job true 'JobType = "Parametric"; Parameters = 2; Arguments = "_PARAM_";'
    id=$(cebatch submit --id k job.jdl)
    SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=1 run_script
    rm "$SPOOL/k/run/0/result"
    listed PENDING
    sed -i 's,N/A,1-2,' queue
    cebatch cancel "$id"
    sed -i s,PENDING,CANCELLED, queue
    contains "$(verdict "$id")" 'failed: 1 failed, 1 cancelled; the scheduler requeued it'
}
