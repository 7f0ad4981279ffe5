# shellcheck shell=bash disable=SC2034,SC2154
# What every .bats file loads. Each test runs in an empty directory with a site file of its own.

bats_require_minimum_version 1.5.0
ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BUILD=${TEST_BUILD:-$ROOT/build}
SHARED=$ROOT/../shared
# Debian's qsub on PATH is a slow shell wrapper around these.
SGE_BIN=/usr/lib/gridengine

# Bats notes where each command stands, in case it fails. That took most of the suite's CPU time.
trace_only_failures() {
    trap - DEBUG
    trap note_failure ERR
}

note_failure() {
    bats_capture_stack_trace
    BATS_DEBUG_LAST_STACK_TRACE_IS_VALID=1
}

common_setup() {
    trace_only_failures
    cd "$BATS_TEST_TMPDIR" || return
    unset X509_USER_PROXY BEARER_TOKEN BEARER_TOKEN_FILE XDG_RUNTIME_DIR
    # lib/bin makes jq mean gojq, and python3 the system's own: both start ten times as fast.
    export PATH=$BUILD/bin:$ROOT/tests/lib/bin:$PATH CEBATCH_SITE=$PWD/site.conf
    site '[site]' "state_dir = $PWD/state" 'poll_seconds = 1'
}

setup() {
    common_setup
}

# site LINE...: adds to the test's site file.
site() {
    printf '%s\n' "$@" >>"$CEBATCH_SITE"
}

# job LINE...: writes job.jdl, running /bin/true unless a line says otherwise.
job() {
    printf '%s\n' "$@" >job.jdl
    grep -qi 'Executable *=' job.jdl || echo 'Executable = "/bin/true";' >>job.jdl
}

# script_job SCRIPT LINE...: a job that runs this shell text, with its streams in the sandbox.
script_job() {
    printf '#!/bin/bash\n%s\n' "$1" >payload.sh
    job 'Executable = "payload.sh"; InputSandbox = "payload.sh";' \
        'StdOutput = "stdout"; StdError = "stderr"; OutputSandbox = {"stdout", "stderr"};' "${@:2}"
}

# unavailable REASON: skips the test, except in CI, where everything must be there.
unavailable() {
    [[ -n ${CI:-} ]] || skip "$1"
    fail "$1"
}

# need_root REASON
need_root() {
    ((EUID == 0)) || unavailable "$1"
}

# missing_programs NAME...: prints those that are not installed.
missing_programs() {
    local name
    for name; do
        command -v "$name" >/dev/null || echo "$name"
    done | xargs
}

# need_programs NAME...: for setup, because bats 1.8 cannot skip from setup_file.
need_programs() {
    [[ -z $(missing_programs "$@") ]] || unavailable "not installed: $(missing_programs "$@")"
}

use_gridengine() {
    # shellcheck disable=SC1091
    . "$1/env"
    export PATH=$SGE_BIN:$PATH
    site '[sge]' "bin_dir = $SGE_BIN" 'pe = smp' 'pe_multi_host = mpi'
}

# The cell that tests/run started: one host, 16 slots, 2 GPUs. Leave it as you found it.
need_gridengine() {
    [[ -n ${TEST_GRIDENGINE:-} ]] || unavailable 'Grid Engine is not running; use make test'
    use_gridengine "$TEST_GRIDENGINE"
}

# For tests that Grid Engine must measure a running job for, as it does to enforce a limit on the sum.
need_gridengine_usage() {
    need_root 'Grid Engine measures running jobs by a group that only root can give them'
}

# The cluster that tests/run started: one node, 16 CPUs, 32000 MB.
need_slurm() {
    [[ -n ${TEST_SLURM:-} ]] || unavailable 'Slurm is not running; make test starts it, as root only'
    # shellcheck disable=SC1091
    . "$TEST_SLURM/env"
    site '[site]' 'backend = slurm'
}

need_public() {
    [[ -d $SHARED/public ]] || skip "other people's files are not part of the project, and are absent"
}

fail() {
    echo "$*" >&2
    return 1
}

is_sanitized() {
    grep -qa __asan_init "$BUILD/bin/cebatch"
}

# exiting 'STATUS...' COMMAND...: for helpers, whose status a pipe or "$(...)" would lose.
# Any other status fails the next assertion.
exiting() {
    local exit_status=0
    "${@:2}" || exit_status=$?
    [[ " $1 " == *" $exit_status "* ]] || echo "exit status $exit_status from: ${*:2}" >>"$BATS_TEST_TMPDIR.faults"
    return "$exit_status"
}

has_no_faults() {
    [[ ! -e $BATS_TEST_TMPDIR.faults ]] || fail "$(<"$BATS_TEST_TMPDIR.faults")"
}

equals() {
    has_no_faults || return
    [[ $1 == "$2" ]] || fail "expected: $2"$'\n'"     got: $1"
}

contains() {
    has_no_faults || return
    [[ $1 == *"$2"* ]] || fail "expected to find: $2"$'\n'"in: $1"
}

lacks() {
    has_no_faults || return
    [[ $1 != *"$2"* ]] || fail "did not expect: $2"$'\n'"in: $1"
}

# has_line TEXT LINE...
has_line() {
    local line
    has_no_faults || return
    for line in "${@:2}"; do
        grep -qxF -- "$line" <<<"$1" || fail "no line: $line"$'\n'"in: $(head -n 30 <<<"$1")" || return
    done
}

# eventually SECONDS COMMAND...: the deadline only ends a test that has gone wrong.
eventually() {
    local deadline=$((SECONDS + $1)) tenths=0
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { "${@:2}"; return; }
        sleep "0.$((tenths < 5 ? ++tenths : tenths))"
    done
}

# is_gone PID
is_gone() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# field ID NAME: one field of the job's status.
field() {
    exiting '0 75' cebatch status --json "$1" | jq -r ".$2"
}

is_in_state() {
    equals "$(field "$1" state)" "$2"
}

await_state() {
    eventually 150 is_in_state "$1" "$2" || fail "its reason: $(field "$1" reason)"
}

# Sets LOGGED to the words that make a command append its syslog lines to ./syslog.
prepare_syslog() {
    cc -shared -fPIC -o syslog.so "$ROOT/tests/lib/syslog_to_file.c"
    install -m 666 /dev/null syslog
    LOGGED=(env "ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0" "LD_PRELOAD=$PWD/syslog.so" "SYSLOG_FILE=$PWD/syslog")
}

# stand_in NAME SCRIPT: a command in ./bin that runs this shell text and logs its arguments.
stand_in() {
    mkdir -p bin
    printf '#!/bin/bash\necho "%s $*" >>%q\n%s\n' "$1" "$PWD/calls" "$2" >"bin/$1"
    chmod +x "bin/$1"
}
