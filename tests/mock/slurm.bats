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

# submitted ID_AS_SBATCH_PRINTS_IT: sets $id, $now and $tag.
submitted() {
    site '[slurm]' "bin_dir = $PWD/bin"
    [[ -e job.jdl ]] || job
    stand_in sbatch "cat >script; echo '$1'"
    stand_in squeue true
    now=$(date +%s)
    id=$(cebatch submit job.jdl)
    tag=$(grep -o 'cebatch:.*' script | head -n 1)
}

@test "the accounting is believed only about this very job, and about its last run" {
    site 'shared_filesystem = no' 'settle_seconds = 3600'
    me=$(id -un)
    while IFS='=' read -r rows expected; do
        rm -rf state
        submitted 7
        rows=${rows//NOW/$now} rows=${rows//SOON/$((now + 900))} rows=${rows//ME/$me}
        stand_in sacct "printf '${rows//TAG/$tag}\n'"
        equals "$rows: $(field "$id" state)" "$rows: $expected"
    done <<'END'
7|7|COMPLETED|0:0|ME|NOW|SOON||true=done
7|7|COMPLETED|0:0|ME|1700000000|1700000009||true=unknown
7|7|COMPLETED|0:0|other|NOW|SOON||true=unknown
7|7|COMPLETED|0:0|ME|NOW|SOON||other=unknown
7|7|COMPLETED|0:0|ME|NOW|SOON|cebatch:another|true=unknown
7|7|COMPLETED|0:0|ME|SOON|SOON||true=failed
7|7|COMPLETED|0:0|ME|SOON|SOON|TAG|renamed=done
7|7|PENDING|0:0|ME|NOW|Unknown||true=unknown
7|7|PREEMPTED|0:0|ME|NOW|SOON||true\n7|7|COMPLETED|0:0|ME|SOON|SOON||true=done
7|7|FAILED|3:0|ME|NOW|NOW||true\n7|7|COMPLETED|0:0|ME|SOON|SOON||true=failed
END
}

@test "a job on another cluster keeps its cluster in its id, and every command names it" {
    job 'QueueName = "long@west";'
    submitted '7;west'
    equals "${id##*/}" 7@west
    stand_in squeue "[[ \$1 != --clusters=west ]] || printf 'CLUSTER: west\n7|N/A|PENDING|0|n/a|None|||0|main|$tag|true\n'"
    stand_in scancel 'echo "[$SLURM_CLUSTERS]" >>calls'
    stand_in scontrol true
    stand_in sacct true
    for job_id in "$id" slurm/20261225/7@west; do
        is_in_state "$job_id" pending
        cebatch hold "$job_id"
        equals "$(tail -n 1 calls)" 'scontrol --clusters=west uhold 7'
        SLURM_CLUSTERS=east cebatch cancel "$job_id"
        equals "$(tail -n 2 calls | xargs)" 'scancel --clusters=west 7 []'
    done
    is_in_state slurm/20261225/7 unknown
}

@test "a full limit of any kind is 75, in Slurm 25.11's words" {
    site '[slurm]' "bin_dir = $PWD/bin"
    job
    stand_in sbatch "cat >/dev/null; cat $PWD/refusal >&2; exit 1"
    for limit in AssocGrpSubmitJobsLimit QOSGrpSubmitJobsLimit QOSMaxSubmitJobPerUserLimit AssocMaxSubmitJobLimit; do
        grep -m 1 -A 1 "$limit" "$ROOT/tests/recorded/slurm25/sbatch-limits.txt" | sed 's/^  err: //' >refusal
        run -75 cebatch submit job.jdl
        contains "$output" "$limit"
    done
    sed -i 's/AssocMaxSubmitJobLimit/QOSMaxWallDurationPerJobLimit/' refusal
    run -65 cebatch submit job.jdl
}

@test "Slurm 25.11's reasons reach status whole" {
    stand_in squeue "sed -n 's/^  out: \([0-9]*|N.A|PENDING\)/\1/p' $ROOT/tests/recorded/slurm25/{maintenance,nologin}.txt"
    run -0 cebatch status --json --set "slurm.bin_dir=$PWD/bin" slurm/20261229/{11,9}
    has_line "$(jq -r '"\(.state): \(.reason)"' <<<"$output")" 'pending: ReqNodeNotAvail, Reserved for maintenance' \
        'held: user env retrieval failed requeued held'
}

@test "sbatch gets only those SLURM_ variables that lead to the controller" {
    site '[slurm]' "bin_dir = $PWD/bin"
    job
    stand_in sbatch "cat >/dev/null; env | grep ^SLURM_ | sort >$PWD/variables; echo 7"
    SLURM_CONF=/x SLURM_JWT=t SLURM_NTASKS=9 SLURM_MEM_PER_CPU=1 cebatch submit job.jdl
    equals "$(xargs <variables)" 'SLURM_CEBATCH_SUBMITTER=cebatch SLURM_CONF=/x SLURM_JWT=t'
}

@test "BLAH's id does not stand for a job that got its number on a later day" {
    site '[slurm]' "bin_dir = $PWD/bin"
    stand_in squeue "echo '7|N/A|PENDING|0|n/a|None|$(id -un)|$(date -ud '2026-03-05 12:00' +%s)|0|main|(null)|pilot'"
    stand_in sacct true
    stand_in scancel true
    is_in_state slurm/20260305/7 pending
    is_in_state slurm/20260301/7 failed
    cebatch cancel slurm/20260301/7
    lacks "$(cat calls)" scancel
}
