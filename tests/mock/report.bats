#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# report on the recorded replies of schedulers.

load ../lib/common

RECORDED=$ROOT/tests/recorded/accounting-cron
export TZ=UTC

# figures FILTER ARGUMENT...
figures() { exiting 0 cebatch report --json "${@:2}" | jq -c "$1"; }

@test "report asks sacct for the period that it was given" {
    stand_in sacct "cat '$RECORDED/sacct'"
    equals "$(figures .jobs --backend slurm --set "slurm.bin_dir=$PWD/bin" --since 2026-03-01)" 4
    contains "$(cat calls)" '--starttime 2026-03-01T00:00:00'
}

@test "--running reads the recorded lists of Torque and OpenPBS" {
    site '[site]' 'backend = pbs' '[pbs]' "bin_dir = $PWD/bin"
    stand_in qstat 'cat listing'
    while read -r server expected; do
        sed 's/used.cput = 00:00:00/used.cput = 00:00:18/' "$RECORDED/replies/$server/qstat_-f.out" >listing
        equals "$server $(figures '[.jobs, .bad_lines, .jobs_without_cpu_time, .by_user[].user,
            (.by_cores[] | .cores, (.efficiency // -1 | . * 100 | round))]' --running)" "$server $expected"
    done <<'END'
torque2 [2,0,1,"user01",4,75,8,-100]
torque6 [2,0,0,"user01",4,50,8,17]
openpbs [2,0,0,"user01",4,25,8,9]
END
    has_line "$(cebatch report --running --prometheus)" 'cebatch_running_jobs 2'
    cebatch report --running --html page.html
    contains "$(cat page.html)" '<dt>Cores in use</dt><dd>12<'
    contains "$(cat page.html)" "<dt>Waiting jobs</dt><dd>$(grep -c 'job_state = [QHW]' listing)<"
    stand_in qstat 'echo "cannot connect to server" >&2; exit 111'
    run -75 cebatch report --running
}

@test "--running counts each of Slurm's steps once" {
    stand_in squeue "cat '$RECORDED/replies/slurm/squeue.out'"
    stand_in sstat "sed '/^5/s/00$/07/' '$RECORDED/replies/slurm/sstat.out'"
    equals "$(figures '[.by_cores[] | .cores, .jobs, .cpu_seconds]' --running --backend slurm --set "slurm.bin_dir=$PWD/bin")" \
        '[1,2,7,2,1,8,4,1,10]'
}

@test "a PBS job that was requeued counts with each of its runs" {
    head='03/01/2026 12:00:00' pairs='user=ann queue=q exec_host=wn01/0 start=1772360000'
    printf '%s\n' "$head;R;7.ce;" "$head;R;7.ce;$pairs resources_used.cput=00:30:00 resources_used.walltime=01:00:00" \
        "$head;E;7.ce;$pairs end=1772363600 resources_used.cput=01:00:00 resources_used.walltime=01:00:00" >accounting
    equals "$(figures '[.jobs, .bad_lines, .efficiency]' --accounting accounting)" '[2,0,0.75]'
}
