#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# submit --id on a real Grid Engine, while submitters, qsub and the disk fail.

load lib/common

setup() {
    common_setup
    need_gridengine
    NAME=once$RANDOM$RANDOM
    job "JobName = \"$NAME\"; Executable = \"/bin/sh\"; Arguments = \"-c 'echo run >>$PWD/runs'\";"
    mkdir bin
    ln -s "$SGE_BIN"/{qstat,qacct,qdel} bin
}

teardown() {
    qdel "$NAME" >/dev/null || true
    [[ ! -d full ]] || umount full
}

queued() {
    qstat -xml -u '*' | grep -c "<JB_name>$NAME<" || true
}

with_stand_in() {
    cebatch "$@" --set "sge.bin_dir=$PWD/bin"
}

@test "200 submitters killed at random moments and retried leave exactly 200 jobs" {
    python3 "$ROOT/tests/lib/kill_submitters.py" 200 cebatch submit --hold job.jdl >ids 2>log
    equals "$(sort -u ids | wc -l) $(queued)" '200 200'
    equals "$(cebatch status --json | jq -r .id | sort)" "$(sort ids)"
    # The kills must have landed in the middle of submissions, or nothing was shown.
    (($(awk '$1 == "intents" { print $2 }' log) >= 10)) || fail "$(cat log)"
}

@test "a qsub that hangs after accepting gives the job's id" {
    stand_in qsub "$SGE_BIN/qsub \"\$@\" >/dev/null; sleep 600"
    run -0 --separate-stderr with_stand_in submit --hold --id k --set site.timeout_seconds=3 job.jdl
    contains "$stderr" 'did not finish within 3 s'
    equals "$(cebatch submit --id k job.jdl) $(queued)" "$output 1"
}

@test "qsub keeps the key locked after its submitter is killed" {
    stand_in qsub "touch started; until [ -e go ]; do sleep 0.1; done; exec $SGE_BIN/qsub \"\$@\" >/dev/null"
    cebatch submit --hold --id k --set "sge.bin_dir=$PWD/bin" job.jdl 3>&- &
    first=$!
    eventually 60 test -e started
    kill -KILL "$first"
    run -76 cebatch submit --hold --id k --set site.timeout_seconds=1 job.jdl
    contains "$output" 'another submission still holds its key'
    touch go
    cebatch submit --hold --id k job.jdl
    equals "$(queued)" 1
}

@test "where nothing proves the outcome, it is 76 until something does" {
    stand_in qsub 'echo "error: failed receiving gdi request response" >&2; exit 1'
    run -76 with_stand_in submit --id k job.jdl
    contains "$output" 'repeating the command with --id k is safe'
    run -76 env "SGE_QMASTER_PORT=$("$ROOT/tools/free-port")" cebatch submit --id k job.jdl
    cebatch submit --wait --id k job.jdl
    equals "$(cat runs)" run
}

@test "without a shared file system, a job that may have run is not submitted again" {
    site '[site]' 'shared_filesystem = no'
    stand_in qsub 'exit 0'
    run -76 with_stand_in submit --id k job.jdl
    run -76 cebatch submit --id k job.jdl
    equals "$(queued)" 0
}

@test "a script that reaches the scheduler twice runs once" {
    cebatch submit --dry-run --id k job.jdl >script
    for number in "$(qsub -terse <script)" "$(qsub -terse <script)"; do
        eventually 60 qacct -j "$number"
    done
    equals "$(cat runs)" run
}

@test "a full disk submits nothing before qsub, and loses nothing after it" {
    mkdir full
    mount -t tmpfs -o size=64k tmpfs full 2>/dev/null || { rmdir full && skip 'mounting a small file system needs root'; }
    site '[site]' "state_dir = $PWD/full/state"
    cat /dev/zero >full/filler || true
    run -75 cebatch submit --hold --id k job.jdl
    contains "$output" 'No space left'
    equals "$(queued)" 0

    rm full/filler
    stand_in qsub "cat /dev/zero >full/filler 2>/dev/null; exec $SGE_BIN/qsub \"\$@\""
    run -0 --separate-stderr with_stand_in submit --hold --id k job.jdl
    contains "$stderr" 'its id cannot be recorded'
    equals "$(cebatch submit --id k job.jdl)" "$output"
    rm full/filler
    equals "$(cebatch submit --id k job.jdl) $(queued)" "$output 1"
}

@test "of several jobs, a repeat submits only those that did not go in" {
    stand_in qsub "[ \$(wc -l <calls) != 2 ] || { echo 'unable to contact qmaster' >&2; exit 1; }; exec $SGE_BIN/qsub \"\$@\""
    run -76 --separate-stderr with_stand_in submit --hold --id k job.jdl job.jdl job.jdl
    equals "${#lines[@]}" 1
    first=$output
    run -0 --separate-stderr with_stand_in submit --hold --id k job.jdl job.jdl job.jdl
    equals "${lines[0]} ${#lines[@]} $(queued)" "$first 3 3"
    run -65 cebatch submit --id k job.jdl
    run -65 cebatch submit --id k job.jdl job.jdl
}

@test "a repeat needs neither the inputs nor the scheduler" {
    script_job true "JobName = \"$NAME\";"
    id=$(cebatch submit --hold --id k job.jdl)
    rm payload.sh
    equals "$(cebatch submit --id k --set sge.bin_dir=/nonexistent job.jdl)" "$id"
}

@test "each submission writes one syslog line" {
    unshare --mount true 2>/dev/null || skip 'a private /dev/log needs root'
    echo 'VirtualOrganisation = "dteam"; CpuNumber = 2; CERequirements = "Walltime > 60";' >>job.jdl
    run -0 unshare --mount python3 "$ROOT/tests/lib/capture_syslog.py" \
        bash -c 'cebatch submit --hold --id k job.jdl >id && cebatch submit --id k job.jdl >/dev/null'
    equals "${#lines[@]}" 1
    contains "$output" "submitted key=k user=$(id -un) vo=dteam id=$(cat id) cores=2 gpus=0 wall_s=60 "
}
