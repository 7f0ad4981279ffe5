#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What submit gives to qsub and sbatch, and what it makes of their replies.

load ../lib/common
load ../lib/translate

setup() {
    common_setup
    site '[sge]' 'pe = smp'
}

@test "a dry run is the submission, byte for byte, and changes nothing" {
    script_job true 'CpuNumber = 2;'
    stand_in qsub 'cat >submitted; echo 77'
    stand_in sbatch 'cat >submitted; echo 77'
    for backend in sge pbs slurm; do
        cebatch submit --dry-run --backend "$backend" --id "$backend" job.jdl >"dry.$backend"
    done
    [[ ! -e state ]]
    for backend in sge pbs slurm; do
        cebatch submit --backend "$backend" --set "$backend.bin_dir=$PWD/bin" --id "$backend" job.jdl
        cmp "dry.$backend" submitted
    done
}

@test "notices before the id, and array or cluster suffixes, are still one submission" {
    stand_in qsub 'printf "warning: 2 options\n77.1-3:1\n"'
    stand_in sbatch 'printf "sbatch: 1 notice\n77;cluster\n"'
    for backend in sge slurm; do
        run -0 --separate-stderr cebatch submit --backend "$backend" --set "$backend.bin_dir=$PWD/bin" "$CASES/parametric.jdl"
        [[ $output =~ ^(sge/[0-9]+/77|slurm/[0-9]+/77@cluster)$ ]]
        contains "$stderr" '[scheduler-notice]'
    done
    equals "$(wc -l <calls)" 2
}

@test "the submission's line reaches /dev/log" {
    unshare --mount true 2>/dev/null || skip 'a private /dev/log needs privilege'
    job
    site '[site]' 'backend = local'
    run -0 unshare --mount python3 "$ROOT/tests/lib/capture_syslog.py" bash -c 'cebatch submit --wait --id k job.jdl >id'
    [[ $output == '<14>'*' cebatch['*"]: submitted key=k user=$(id -un) vo=- id=$(cat id) "* ]]
}
