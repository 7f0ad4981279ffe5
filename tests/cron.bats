#!/usr/bin/env bats
# shellcheck disable=SC2016
# report on files, and unblock and reserve on stand-ins.
load lib/common

RECORDED=$BATS_TEST_DIRNAME/recorded/accounting-cron

# A full GPU node and an idle one; jobs 1 and 2 want the first, 3 is held by somebody, 4 fits.
# The command whose number is in kill-at kills its caller after doing its work.
backlog() {
    site '[pbs]' "bin_dir = $PWD/bin" '[cron]' 'hold_seconds = 1'
    mkdir held
    local trip='[[ $(wc -l <calls) != $(cat kill-at 2>/dev/null) ]] || kill -KILL $PPID'
    printf '%s\n' gpu ' state = job-exclusive' ' np = 8' ' properties = GPU' cpu ' state = free' ' np = 8' >nodes
    printf 'Job Id: %s.ce\n job_state = %s\n Resource_List.nodes = %s\n' 1 Q 1:ppn=8:GPU 2 Q 1:GPU 3 H 1:GPU 4 Q 1 >listing
    stand_in pbsnodes "cat nodes; $trip"
    stand_in qstat "cat listing; $trip"
    stand_in qhold "touch held/\$3; $trip"
    stand_in qrls "rm -f held/\$3; $trip"
}

@test "unblock holds and releases only the blocked jobs, and only if others would start" {
    backlog
    equals "$(cebatch unblock --dry-run | xargs)" 'would hold 1.ce would hold 2.ce'
    lacks "$(cat calls)" qhold
    equals "$(cebatch unblock | xargs)" 'held 1.ce held 2.ce released 1.ce released 2.ce'
    sed -i '10,$d' listing
    equals "$(cebatch unblock)" ''
}

@test "unblock killed at each step leaves no job held after the next run" {
    backlog
    cp listing whole
    for step in 1 2 3 4 5 6; do
        cp whole listing
        : >calls
        echo "$step" >kill-at
        run -137 cebatch unblock
        ((step < 3 || step > 5)) || [[ -n $(ls held) ]]
        rm kill-at
        : >listing
        eventually 30 cebatch unblock
        equals "$(ls held)" ''
    done
}

@test "unblock does not overlap, and releases when it is told to stop" {
    backlog
    cebatch unblock --set cron.hold_seconds=100 >log 3>&- &
    pid=$!
    eventually 30 grep 'held 2' log
    run cebatch unblock --quiet
    kill "$pid"
    wait "$pid"
    equals "$status:$output:$(ls held)" '75::'
}

@test "reserve does not believe a qstat that exits 0 with the master down" {
    site '[sge]' "bin_dir = $PWD/bin"
    stand_in qstat 'echo "<comunication_error/>"'
    run -75 cebatch reserve --quiet
    contains "$output" '[scheduler-unavailable]'
}

@test "report reads every scheduler's recorded accounting" {
    for expected in gridengine:14 openpbs:6 torque2:6 torque6:6 slurm:6; do
        equals "$(cebatch report --json "$RECORDED/${expected%:*}" | jq -c '[.jobs, .bad_lines]')" "[${expected#*:},0]"
    done
}

@test "report weights by core time, counts bad lines and keeps names text" {
    printf '%s\r\n' 'JobID|User|AllocCPUS|Start|End|TotalCPU|JobName' \
        '1|=cmd|1|2026-03-01T00:00:00|2026-03-01T01:00:00|01:00:00|a' \
        '2|bob|9|2026-03-05T00:00:00|2026-03-05T01:00:00|01:00:00|<script>|x' \
        '2.batch||9|2026-03-05T00:00:00|2026-03-05T01:00:00|01:00:00|batch' junk >acct
    equals "$(cebatch report --json --accounting - <acct | jq -c '[.efficiency, .jobs, .bad_lines]')" '[0.2,2,1]'
    equals "$(cebatch report --json acct --since 2026-03-02 | jq .jobs)" 1
    contains "$(cebatch report --csv acct)" "user,'=cmd,1,1,"
    has_line "$(cebatch report --prometheus acct)" 'cebatch_report_efficiency 0.2'
    run -0 cebatch report acct --html page.html
    contains "$output" 'acct:5:'
    contains "$(cat page.html)" '&lt;script&gt;|x'
    lacks "$(cat page.html)" '<script'
}
