#!/usr/bin/env bats
# report on a real Slurm, which keeps no CPU times here; report.bats has recorded ones.
load ../lib/common

setup() {
    common_setup
    need_slurm
}

teardown() {
    [[ -z ${TEST_SLURM:-} ]] || scancel --user "$(id -un)"
}

has_running() { equals "$(squeue -h -t R | wc -l)" "$1"; }

@test "report shows running jobs, and then finds them in the completion log" {
    sbatch -o /dev/null -c 4 -J 'a|b' --wrap 'sleep 300'
    sbatch -o /dev/null -a 1-2 --wrap 'sleep 300'
    waiting=$(sbatch --parsable -o /dev/null --hold --wrap true)
    eventually 90 has_running 3
    figures='[.jobs_without_cpu_time, .bad_lines, (.by_cores[] | .cores, .jobs), .by_user[].user, .by_queue[].queue]'
    expected="[3,0,1,2,4,1,\"$(id -un)\",\"main\"]"
    equals "$(cebatch report --running --json | jq -c "$figures")" "$expected"

    scancel --user "$(id -un)" --state RUNNING
    eventually 90 awk 'END { exit NR < 3 }' "$TEST_SLURM/jobcomp.log"
    equals "$(cebatch report --json --set "cron.accounting=$TEST_SLURM/jobcomp.log" | jq -c "$figures")" "$expected"
    scancel "$waiting"
}

@test "report says what to read where Slurm has no database" {
    run -75 cebatch report
    contains "$output" 'set cron.accounting to the JobCompLoc'
}
