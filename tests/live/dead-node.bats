#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# It ends the only node of its Grid Engine, so it has a file of its own.

load ../lib/common

@test "Grid Engine: a job on a dead node says so, and cancel --force removes it" {
    need_gridengine
    script_job "echo \$PPID >$PWD/wrapper; sleep 600"
    id=$(cebatch submit job.jdl)
    eventually 120 test -s wrapper
    kill -KILL "$(cat "$TEST_GRIDENGINE/execd.pid")" "$(cat wrapper)"
    qconf -sconf | sed '1d; s/^max_unheard.*/max_unheard 00:00:05/' >global
    qconf -Mconf global
    eventually 120 bash -c "cebatch status $id | grep 'running.*its node does not answer: localhost'"
    run -0 cebatch cancel "$id"
    contains "$output" '[dead-node]'
    is_in_state "$id" running
    cebatch cancel --force "$id"
    is_in_state "$id" cancelled
}
