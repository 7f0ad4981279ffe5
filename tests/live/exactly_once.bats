#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# submit --id on a real Grid Engine, while submitters, qsub and the disk fail.

load ../lib/common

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
    run -0 --separate-stderr with_stand_in submit --hold --id k --set site.timeout_seconds=8 job.jdl
    contains "$stderr" 'did not finish within 8 s'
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
    contains "$output" '[outcome-unknown]'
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

@test "where a second copy of the job has the start marker, status and cancel follow that one" {
    job "JobName = \"$NAME\"; Executable = \"/bin/sh\"; Arguments = \"-c 'echo run | tee -a o $PWD/runs; sleep 600'\"; OutputSandbox = \"o\";"
    late=$(cebatch submit --dry-run --id k job.jdl | qsub -terse -h)
    id=$(cebatch submit --hold --id k job.jdl)
    qrls "$late"
    eventually 60 test -s runs
    qrls "${id##*/}"
    eventually 60 bash -c "! qstat -j ${id##*/} && qacct -j ${id##*/}"
    is_in_state "$id" running
    cebatch cancel "$id"
    await_state "$id" cancelled
    cebatch output "$id"
    equals "$(cat runs o | xargs) $(queued)" 'run run 0'
}

# survives_full_disk KEY FILL FREE WORDS: FILL is shell text after which the process $VICTIM can write nothing.
survives_full_disk() {
    local id before full=(bash -c "VICTIM=\$\$; $2; exec \"\$@\"" -)
    before=$(queued)
    run -75 "${full[@]}" cebatch submit --hold --id "$1" job.jdl
    contains "$output" "$4"
    equals "$(queued)" "$before"

    $3
    stand_in qsub "VICTIM=\$PPID; $2; exec $SGE_BIN/qsub \"\$@\""
    run -0 with_stand_in submit --hold --id "$1" job.jdl
    contains "$output" 'its id cannot be recorded'
    id=$(grep ^sge/ <<<"$output")
    equals "$("${full[@]}" cebatch submit --id "$1" job.jdl 2>/dev/null)" "$id"
    $3
    equals "$(cebatch submit --id "$1" job.jdl) $(queued)" "$id $((before + 1))"
}

@test "a full disk submits nothing before qsub, and loses nothing after it" {
    survives_full_disk limited 'prlimit --pid $VICTIM --fsize=0' true 'File too large'
    # Mounting needs privilege; the limit above takes the same path through the program.
    mkdir full
    mount -t tmpfs -o size=64k tmpfs full 2>/dev/null || { rmdir full && return; }
    sed -i "s|^state_dir = .*|state_dir = $PWD/full/state|" "$CEBATCH_SITE"
    survives_full_disk filled 'cat /dev/zero >full/filler 2>/dev/null' 'rm full/filler' 'No space left'
}

@test "cancelling a job between qstat and qacct succeeds" {
    job "JobName = \"$NAME\"; Executable = \"/bin/sh\"; Arguments = \"-c 'kill -KILL \$PPID'\";"
    id=$(cebatch submit job.jdl)
    eventually 60 bash -c "! qstat -j ${id##*/} && qacct -j ${id##*/}"
    rm bin/qacct
    stand_in qacct 'echo "error: job id $2 not found" >&2; exit 1'
    run -0 with_stand_in cancel "$id"
    contains "$output" 'has already left the queue'
}

@test "of several jobs, a repeat submits only those that did not go in" {
    stand_in qsub "[ \$(wc -l <calls) != 2 ] || { echo 'unable to contact qmaster' >&2; exit 1; }; exec $SGE_BIN/qsub \"\$@\""
    run -76 --separate-stderr with_stand_in submit --hold --id k job.jdl job.jdl job.jdl
    equals "${#lines[@]}" 1
    contains "$stderr" 'only 1 of the 3 jobs went in [partly-submitted]'
    first=$output
    run -0 --separate-stderr with_stand_in submit --hold --id k job.jdl job.jdl job.jdl
    equals "${lines[0]} ${#lines[@]} $(queued)" "$first 3 3"
    run -65 cebatch submit --id k job.jdl
    run -65 cebatch submit --id k job.jdl job.jdl
}

@test "a repeat needs neither the inputs, the proxy nor the scheduler" {
    script_job true "JobName = \"$NAME\";"
    id=$(cebatch submit --hold --id k job.jdl)
    rm payload.sh
    run -0 --separate-stderr cebatch submit --id k --proxy gone --output-dir new --set sge.bin_dir=/nonexistent job.jdl
    equals "$output" "$id"
    contains "$stderr" '[already-submitted]'
}

@test "the same key with other arguments, variables, sizes, files or values is an error" {
    base="JobName = \"$NAME\"; Executable = \"/bin/true\"; JobType = \"Parametric\"; Parameters = {1, 2};"
    job "$base"
    id=$(cebatch submit --hold --id k job.jdl)
    for change in 'Arguments = "a"' 'Environment = "A=1"' 'CERequirements = "Walltime > 9"' 'InputSandbox = "job.jdl"' \
        'OutputSandbox = "o"' 'Parameters = {1, 3}' 'Epilogue = "/bin/true"' 'VirtualOrganisation = "cms"' 'GPUModel = "a100"' \
        'CERequirements = "Member(\"X\", other.GlueHostApplicationSoftwareRunTimeEnvironment)"'; do
        job "$base" "$change;"
        run -65 cebatch submit --id k job.jdl
        contains "$output" '[key-in-use]'
    done
    job '// a comment, and other spacing' "${base// /}"
    equals "$(cebatch submit --id k job.jdl) $(queued)" "$id 1"
}

@test "each submission writes one syslog line, and a repeat none" {
    cc -shared -fPIC -o syslog.so "$ROOT/tests/lib/syslog_to_file.c"
    echo 'VirtualOrganisation = "dteam"; CpuNumber = 2; CERequirements = "Walltime > 60";' >>job.jdl
    for _ in 1 2; do
        id=$(ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$PWD/syslog.so SYSLOG_FILE=$PWD/log cebatch submit --hold --id k job.jdl)
    done
    equals "$(cat log)" "submitted key=k user=$(id -un) vo=dteam id=$id cores=2 gpus=0 wall_s=60 cpu_s=0 ram_mib=0 vmem_mib=0 tasks=1 vo_source=claimed actor=$(id -un)"
}
