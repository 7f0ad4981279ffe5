#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The states that a private Slurm cannot be brought into.

load ../lib/common

setup() {
    common_setup
    site 'backend = slurm'
}

@test "every state that squeue can print is understood" {
    rows='1|N/A|CONFIGURING|0|n1|None|running:null
2|N/A|COMPLETING|0|n1|None|running:null
3|N/A|SUSPENDED|0|n1|None|running:null
4|N/A|REQUEUED|0|n/a|None|pending:null
5|N/A|PENDING|0|n/a|launch failed requeued held|held:null
6|N/A|RESV_DEL_HOLD|0|n/a|None|held:null
7|N/A|NODE_FAIL|0|n1|None|failed:null
8|N/A|OUT_OF_MEMORY|0:125|n1|OutOfMemory|failed:null
9|N/A|FAILED|0:53|n1|JobLaunchFailure|failed:null
10|N/A|FAILED|768|n1|NonZeroExitCode|failed:3
11|N/A|FAILED|0:9|n1|RaisedSignal|failed:137
12|N/A|COMPLETED|0|n1|None|done:0'
    stand_in squeue "cut -d '|' -f 1-6 <<<'$rows'"
    run -0 cebatch status --json --set "slurm.bin_dir=$PWD/bin" slurm/20261225/{1..12}
    equals "$(jq -r '"\(.state):\(.exit_code)"' <<<"$output")" "$(cut -d '|' -f 7 <<<"$rows")"
}

@test "sacct tells of a job that Slurm has forgotten, and its failure never means done" {
    stand_in squeue 'echo "slurm_load_jobs error: Invalid job id specified" >&2; exit 1'
    query=(cebatch status --json --set "slurm.bin_dir=$PWD/bin" slurm/20261225/7)
    stand_in sacct 'echo "7|7|FAILED|3:0"'
    equals "$("${query[@]}" | jq -c '[.state, .exit_code]')" '["failed",3]'
    stand_in sacct 'echo "7|7|CANCELLED by 0|0:0"'
    equals "$("${query[@]}" | jq -r .state)" cancelled
    stand_in sacct 'echo "sacct: error: Problem talking to the database: Connection refused" >&2; exit 1'
    run -75 --separate-stderr "${query[@]}"
    equals "$(jq -r .state <<<"$output")" unknown
}
