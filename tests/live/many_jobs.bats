#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Arrays and collections on a real Grid Engine.

load ../lib/common
load ../lib/translate

setup() {
    common_setup
    need_gridengine
}

teardown() {
    cebatch status --json | jq -r 'select(.state | test("pending|held|running")) | .id' | xargs -r cebatch cancel
}

# echo_array LINE...: an array whose tasks each write their value.
echo_array() {
    job 'JobType = "Parametric"; Executable = "/bin/echo"; Arguments = "_PARAM_"; StdOutput = "o"; OutputSandbox = "o";' "$@"
}

@test "ranges from 0, steps and lists are each one native array job" {
    echo_array 'Parameters = 3;' && mv job.jdl zero.jdl
    echo_array 'Parameters = 11; ParameterStart = 2; ParameterStep = 4;' && mv job.jdl step.jdl
    echo_array 'Parameters = {a, "b", 3, d}; ParameterStart = 1; ParameterStep = 2;' && mv job.jdl list.jdl
    run -0 --separate-stderr cebatch submit --hold --id k --output-dir out zero.jdl step.jdl list.jdl
    equals "$(for id in "${lines[@]}"; do qstat -j "${id##*/}"; done | awk '/^job-array tasks/ { print $3 }' | xargs)" '1-3:1 1-3:1 1-2:1'
    cebatch release "${lines[@]}"
    cebatch submit --wait --id k --output-dir out zero.jdl step.jdl list.jdl
    equals "$(cat out/0/*/o | xargs) / $(cat out/1/*/o | xargs) / $(cat out/2/*/o | xargs)" '0 1 2 / 2 6 10 / b d'
}

@test "status shows the whole and each task, and cancelling rewrites no task's end" {
    printf '%s\n' '#!/bin/sh' 'echo "$1" >"$1.out"; echo no >other.out' \
        'case $1 in crash) kill -SEGV $$ ;; slow) exec sleep 600 ;; esac' >task.sh
    job 'JobType = "Parametric"; Parameters = {"fine", "crash", "slow"}; Executable = "task.sh"; Arguments = "_PARAM_";' \
        'InputSandbox = "task.sh"; OutputSandbox = "_PARAM_.out"; OutputSandboxDestURI = "gsiftp://localhost/of-_PARAM_";'
    id=$(cebatch submit job.jdl)
    eventually 60 bash -c "cebatch status $id | grep '1 running, 1 failed, 1 done' && ls state/*/spool/*/run/2/work/other.out"
    run -75 cebatch output --output-dir early "$id"
    equals "$(echo early/*/*)" 'early/0/of-fine early/1/of-crash'
    cebatch cancel "$id"
    await_state "$id" failed
    equals "$(cebatch status "$id" | tail -n +2 | tr -s ' ' | sed -E 's/( -){5}//; s/ [^ ]+ - [^ ]+ 1 [0-9][^ ]*//')" "$id failed 139 1 failed, 1 cancelled, 1 done; killed by signal 11 (SIGSEGV)
 task 0 done 0
 task 1 failed 139 killed by signal 11 (SIGSEGV)
 task 2 cancelled - cancelled on request"
    equals "$(cebatch output --output-dir got "$id" | xargs)" 'got/0/of-fine got/1/of-crash got/2/of-slow'
}

@test "a collection whose last node the site refuses submits nothing" {
    site '[rule narrow]' 'when = cores > 1' 'refuse = one core only'
    job 'Type = "Collection"; Nodes = { [Executable = "/bin/true"], [Executable = "/bin/true"; CpuNumber = 2] };'
    run -65 cebatch submit job.jdl
    contains "$output" 'one core only'
    equals "$(cebatch status)" ''
}

@test "a reader that leaves does not stop a collection half way" {
    job 'Type = "Collection"; Nodes = { [Executable = "/bin/true"], [Executable = "/bin/true"], [Executable = "/bin/true"] };'
    run -74 python3 -c 'import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
sys.exit(subprocess.call(sys.argv[1:], stdout=writer))' cebatch submit --hold job.jdl
    equals "$(cebatch status --json | jq -r .state | xargs)" 'held held held'
}

@test "a DAG is refused by name; Perusal and OutputData are reported, and the job runs" {
    job 'Type = "DAG"; Nodes = [ a = [ description = [ Executable = "/bin/true" ] ] ]; Dependencies = {};'
    run -65 cebatch submit job.jdl
    contains "$output" DAG
    job 'PerusalFileEnable = true; OutputData = { [OutputFile = "x"] };'
    run -0 cebatch submit --wait job.jdl
    equals "$(grep -cE 'warning: .*(PerusalFileEnable|OutputData)' <<<"$output")" 2
}
