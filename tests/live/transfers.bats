#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Sandboxes over a real nginx (WebDAV, TLS) and a real GridFTP server, in jobs on a real Grid Engine.

load ../lib/common
load ../lib/translate
load ../lib/grid

GRID_PROGRAMS=(voms-proxy-fake globus-url-copy /usr/sbin/globus-gridftp-server /usr/sbin/nginx)

setup_file() {
    [[ -z $(missing_programs "${GRID_PROGRAMS[@]}") ]] || return 0
    make_trust
    make_proxy "$GRID/proxy" 12 voms
    start_nginx
    start_gridftp
}

teardown_file() {
    stop_servers
}

setup() {
    common_setup
    need_programs "${GRID_PROGRAMS[@]}"
    need_gridengine
    trust_test_ca
    site 'transfer_attempts = 2'
}

@test "https: inputs under a base URI, and outputs by pattern, with the job's proxy" {
    mkdir -p "$WEB/in"
    echo one >"$WEB/in/a b#.txt"
    printf '#!/bin/sh\ncat a*.txt local.txt >"r 1%%.dat"; echo two >r2.dat\n' >"$WEB/in/run.sh"
    echo here >local.txt
    job 'Executable = "run.sh";' "InputSandboxBaseURI = \"$HTTPS/in\";" \
        "InputSandbox = {\"run.sh\", \"a b#.txt\", \"file://$PWD/local.txt\"};" \
        "OutputSandbox = \"*.dat\"; OutputSandboxBaseDestURI = \"$HTTPS/out\";"
    cebatch submit --strict --wait --proxy "$GRID/proxy" job.jdl
    equals "$(cat "$WEB/out/r 1%.dat" "$WEB/out/r2.dat" | xargs)" 'one here two'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'transfer failed: cannot fetch'
}

@test "gsiftp: inputs and renamed outputs, beside one that is kept" {
    echo grid >"$FTP_DIR/in put.txt"
    job 'Executable = "/bin/sh"; Arguments = "-c '\''cat in*.txt | tee a b c\\ d'\''";' \
        "InputSandbox = \"$GSIFTP/in put.txt?DN=/O=Test/CN=localhost\";" 'OutputSandbox = {"a", "b", "c d"};' \
        "OutputSandboxDestURI = {\"$GSIFTP/new/renamed\", \"gsiftp://localhost/kept\", \"file://$PWD/copied/c\"};"
    cebatch submit --strict --wait --proxy "$GRID/proxy" --output-dir out job.jdl
    equals "$(cat "$FTP_DIR/new/renamed" out/kept copied/c | xargs)" 'grid grid grid'
}

@test "a transfer is retried" {
    mkdir -p "$WEB/flaky"
    echo late >"$WEB/flaky/x"
    job 'Executable = "/bin/cat"; StdInput = "x"; StdOutput = "o"; OutputSandbox = "o";' "InputSandbox = \"$HTTP/flaky/x\";"
    id=$(cebatch submit --set site.transfer_attempts=6 --output-dir out job.jdl)
    eventually 60 grep -q 'flaky/x 503' "$GRID/nginx/access.log"
    touch "$WEB/ready"
    await_state "$id" "done"
    equals "$(cat out/o)" late
}

@test "a failed upload fails the job after bounded retries, with its reason, and keeps the output" {
    script_job 'echo precious' "OutputSandboxBaseDestURI = \"$HTTP/closed/$BATS_TEST_NUMBER\";"
    run -1 --separate-stderr cebatch submit --wait job.jdl
    id=$output
    equals "$(field "$id" state) $(field "$id" exit_code)" 'failed 0'
    contains "$(field "$id" reason)" "transfer failed: cannot send stdout to $HTTP/closed"
    contains "$(field "$id" reason)" 403
    equals "$(grep -c "PUT /closed/$BATS_TEST_NUMBER/stdout" "$GRID/nginx/access.log")" 2
    equals "$(grep -c "PUT /closed/$BATS_TEST_NUMBER/stderr" "$GRID/nginx/access.log")" 1
    cebatch output --output-dir got "$id"
    equals "$(cat got/stdout)" precious
}

@test "output written before a limit killed the job is still sent" {
    script_job 'echo before; sleep 600' "OutputSandboxBaseDestURI = \"$HTTP/killed\";" 'CERequirements = "Walltime > 10";'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'wall time'
    equals "$(cat "$WEB/killed/stdout")" before
}

@test "no shared file system: inputs travel in the script, and results come back from output_uri" {
    mkdir node
    site 'shared_filesystem = no' "output_uri = $HTTP/results" "scratch_dir = $PWD/node"
    head -c 5000 /dev/urandom >blob
    script_job 'cksum <blob; echo x >"odd name"; exit 99'
    sed -i 's/InputSandbox = "payload.sh"/InputSandbox = {"payload.sh", "blob"}/; s/"stderr"}/"odd*"}/' job.jdl
    lacks "$(cebatch submit --dry-run job.jdl)" "$PWD/state"
    id=$(cebatch submit --hold job.jdl)
    expected=$(cksum <blob)
    rm blob payload.sh
    cebatch release "$id"
    await_state "$id" failed
    equals "$(field "$id" exit_code)" 99
    cebatch output --output-dir got "$id"
    equals "$(cat got/stdout 'got/odd name')" "$expected"$'\nx'
    equals "$(ls node)" ''
}

@test "no shared file system: arrays and --wait fetch too; what cannot work is refused" {
    site 'shared_filesystem = no'
    cp "$CASES/parametric.jdl" job.jdl
    refused no-output-place
    refused bad-setting --set site.output_uri=/results
    site "output_uri = $HTTP/results"
    cebatch submit --wait --output-dir out job.jdl
    equals "$(cat out/*/out.* | xargs)" '1 2 3'
    head -c 600000 /dev/zero >big
    job 'InputSandbox = "big";' && refused input-too-large
}

@test "after a CPU time or memory kill, output in scratch_dir is still sent" {
    need_gridengine_usage
    site 'scratch_dir = $TMPDIR'
    script_job 'echo cpu; for _ in 1 2; do (while :; do :; done) & done; wait' \
        "OutputSandboxBaseDestURI = \"$HTTPS/cpu\"; CERequirements = \"other.GLUE2ComputingShareMaxTotalCPUTime > 2\";"
    cpu=$(cebatch submit --proxy "$GRID/proxy" job.jdl)
    script_job 'echo memory; for _ in 1 2 3; do python3 -c "import time; x = b\"x\" * (120 << 20); time.sleep(120)" & done; wait' \
        "OutputSandboxBaseDestURI = \"$HTTPS/memory\"; CERequirements = \"$VMEM > 200\";"
    run -1 cebatch submit --wait --proxy "$GRID/proxy" job.jdl
    contains "$output" 'memory limit of 200 MiB'
    await_state "$cpu" failed
    contains "$(field "$cpu" reason)" 'CPU time limit of 2 s'
    equals "$(cat "$WEB/cpu/stdout" "$WEB/memory/stdout" | xargs)" 'cpu memory'
}

@test "directories and outputs of one name arrive whole, at a server and through output_uri" {
    printf '%s\n' '#!/bin/sh' 'mkdir -p a b "d/e,f"; for f in a/r b/r d/.x "d/e,f/y"; do echo "$f" >"$f"; done' >make.sh
    outputs='Executable = "make.sh"; InputSandbox = "make.sh"; OutputSandbox = {"*/r", "d"};'
    echo "$outputs OutputSandboxBaseDestURI = \"$HTTP/tree\";" >web.jdl
    echo "$outputs OutputSandboxBaseDestURI = \"$GSIFTP/tree\";" >ftp.jdl
    job "$outputs"
    id=$(cebatch submit --set site.shared_filesystem=no --set "site.output_uri=$HTTP/results" job.jdl)
    cebatch submit --wait --proxy "$GRID/proxy" web.jdl ftp.jdl
    await_state "$id" "done"
    cebatch output --output-dir got "$id"
    for tree in "$WEB/tree" "$FTP_DIR/tree" got; do
        equals "$(cd "$tree" && grep -r . | LC_ALL=C sort | xargs)" 'b_r:b/r d/.x:d/.x d/e,f/y:d/e,f/y r:a/r'
    done
}

@test "a job that is cancelled while it fetches is cancelled, and stops trying" {
    job "InputSandbox = \"$HTTP/closed/cancelled\"; OutputSandbox = \"o\"; OutputSandboxBaseDestURI = \"$HTTP/unused\";"
    id=$(cebatch submit --set site.transfer_attempts=100 job.jdl)
    eventually 60 grep -q 'closed/cancelled 403' "$GRID/nginx/access.log"
    cebatch cancel "$id"
    await_state "$id" cancelled
    grep -q '^cause stopped' state/*/spool/*/run/0/result
}

@test "each task of an array fetches and sends its own files, with the one proxy" {
    mkdir -p "$WEB/sets/x" "$WEB/sets/y"
    echo one >"$WEB/sets/x/in" && echo two >"$WEB/sets/y/in"
    job 'JobType = "Parametric"; Parameters = {"x/in", "y/in"}; Executable = "/bin/cat"; Arguments = "in"; StdOutput = "o";' \
        "InputSandbox = \"$HTTPS/sets/_PARAM_\"; OutputSandbox = \"o\"; OutputSandboxDestURI = \"$HTTPS/sets/_PARAM_.out\";"
    cebatch submit --strict --wait --proxy "$GRID/proxy" job.jdl
    equals "$(cat "$WEB"/sets/?/in.out | xargs) $(find state -name proxy)" 'one two '
}

@test "no shared file system: a failed transfer keeps its file at output_uri, and a lost result is no success" {
    site 'shared_filesystem = no' "output_uri = $HTTP/results"
    script_job 'echo precious'
    lost=$(cebatch submit --set "site.output_uri=$HTTP/no-results" job.jdl)
    echo "OutputSandboxBaseDestURI = \"$HTTP/closed/unshared\";" >>job.jdl
    run -1 cebatch submit --wait --output-dir out job.jdl
    contains "$output" 'transfer failed: cannot send stdout'
    equals "$(cat out/stdout)" precious
    await_state "$lost" failed
    contains "$(field "$lost" reason)" 'no result at output_uri'
}

@test "GridFTP without a proxy is noted at once, and fails the job with the tool's words" {
    job "InputSandbox = {\"$GSIFTP/x\", \"file:$PWD/job.jdl\"};"
    run -1 cebatch submit --wait --set site.transfer_attempts=1 job.jdl
    contains "$output" '[no-proxy]'
    contains "$output" "transfer failed: cannot fetch $GSIFTP/x: "
    contains "$output" credential
}
