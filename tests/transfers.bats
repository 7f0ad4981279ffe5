#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Sandboxes over a real nginx (WebDAV, TLS) and a real GridFTP server, in jobs on a real Grid Engine.

load lib/common
load lib/translate
load lib/grid

setup_file() {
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
    cebatch output --output-dir got "$id"
    equals "$(cat got/stdout)" precious
}

@test "output written before a limit killed the job is still sent" {
    script_job 'echo before; sleep 600' "OutputSandboxBaseDestURI = \"$HTTP/killed\";" 'CERequirements = "Walltime > 3";'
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
    site "output_uri = $HTTP/results"
    cebatch submit --wait --output-dir out job.jdl
    equals "$(cat out/*/out.* | xargs)" '1 2 3'
    head -c 600000 /dev/zero >big
    job 'InputSandbox = "big";' && refused input-too-large
}
