#!/usr/bin/env bats
# A Grid Engine that has forgotten its jobs, and gives their numbers out again.

load ../lib/common

@test "a poll does not take a running job of the same name and number for a lost one" {
    need_gridengine
    job 'Executable = "/bin/sleep"; Arguments = "600";'
    "$ROOT/tools/gridengine-up" wipe "$TEST_GRIDENGINE" 3>&-
    lost=$(cebatch submit --hold job.jdl)
    "$ROOT/tools/gridengine-up" wipe "$TEST_GRIDENGINE" 3>&-
    id=$(cebatch submit job.jdl)
    equals "${id##*/}" "${lost##*/}"
    await_state "$id" running
    polled=$(BLAHPD_CONFIG_LOCATION=/dev/null "$BUILD/libexec/cebatch/sge_status.sh" "$lost" "$id")
    equals "$(grep -o 'JobStatus=.' <<<"$polled" | xargs)" 'JobStatus=4 JobStatus=2'
    contains "$polled" 'the scheduler lost it'
    cebatch cancel "$id"
}
