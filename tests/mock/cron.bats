#!/usr/bin/env bats
# shellcheck disable=SC2016
# The crontab and timers, the verifier's protocol, and reserve where a real cell cannot be made to go.
load ../lib/common

SCHEDULE=$ROOT/cron/schedule

# Stand-ins for a cell with COUNT waiting jobs of 8 slots.
cell_with() {
    site '[sge]' "bin_dir = $PWD/bin"
    {
        echo '<job_info>'
        seq -f '<job_list><JB_job_number>%g</JB_job_number><state>qw</state><slots>8</slots></job_list>' "$1"
        echo '</job_info>'
    } >list.xml
    stand_in qstat '[[ $2 == -j ]] || exec cat list.xml
        echo "<detailed_job_info>"
        printf "<element><JB_job_number>%s</JB_job_number></element>" ${3//,/ }
        echo "</detailed_job_info>"'
    stand_in qalter true
    stand_in qconf true
}

# verdict 'NAME VALUE'...: what the verifier answers to one job.
verdict() {
    { echo START; printf 'PARAM %s\n' "$@"; echo BEGIN; } | cebatch jsv | sed 1d | xargs
}

RESERVED='PARAM R y RESULT STATE CORRECT reservation added'
UNCHANGED='RESULT STATE ACCEPT'

@test "the crontab and the services run the same commands, which cebatch accepts" {
    commands=$(sed -n 's/^#\?[0-9*].* root //p' "$SCHEDULE/crontab" | sort)
    equals "$(sed -n 's/^ExecStart=//p' "$SCHEDULE"/*.service | sort)" "$commands"
    equals "$(cut -d' ' -f2 <<<"$commands" | xargs)" 'health probe purge report reserve sweep unblock'
    while read -ra words; do
        contains "${words[*]}" --quiet
        contains "$("${words[@]}" --help)" "cebatch ${words[1]}"
        grep -q '^OnCalendar=' "$SCHEDULE/cebatch-${words[1]}.timer"
    done <<<"$commands"
}

@test "systemd accepts the timers and services" {
    command -v systemd-analyze || skip 'systemd is not installed'
    mkdir units
    cp "$SCHEDULE"/*.{service,timer} units
    sed -i "s,^ExecStart=,&$BUILD/bin/," units/*.service
    run -0 systemd-analyze verify --man=no units/*
    lacks "$output" cebatch-
}

@test "reserve alters jobs in batches" {
    cell_with 4500
    equals "$(cebatch reserve | grep -c '^reserved')" 4500
    equals "$(grep -c '^qalter -R y ' calls)" 3
    equals "$(sed -n 's/^qalter -R y //p' calls | tr , '\n')" "$(seq 4500)"
}

@test "reserve believes no answer that is cut short, or that comes with the master down" {
    cell_with 3
    stand_in qstat '[[ $2 == -j ]] || exec cat list.xml; echo "<comunication_error/>"'
    run -75 cebatch reserve --quiet
    contains "$output" '[scheduler-unavailable]'
    stand_in qstat 'head -n 3 list.xml'
    run -75 cebatch reserve --quiet
    contains "$output" '[scheduler-unavailable]'
    lacks "$(cat calls)" qalter
}

@test "reserve reads a character that comes in two pieces" {
    cell_with 1
    sed -i 's/exec cat list.xml/exec bash pieces/' bin/qstat
    cat >pieces <<'END'
printf '<job_info><job_list><JB_job_number>1</JB_job_number><JB_owner>caf\xc3'
sleep 0.3
printf '\xa9\xe9</JB_owner><state>qw</state><slots>8</slots></job_list></job_info>'
END
    equals "$(cebatch reserve --json | jq -r .user)" 'café?'
}

@test "reserve does not overlap, and runs again after it was killed" {
    cell_with 1
    stand_in qalter 'echo $$ >qalter.pid; exec sleep 300'
    cebatch reserve 3>&- &
    pid=$!
    eventually 30 test -s qalter.pid
    run cebatch reserve
    kill -KILL "$pid" "$(cat qalter.pid)"
    wait "$pid" || true
    equals "$status" 75
    contains "$output" '[already-running]'
    stand_in qalter true
    contains "$(cebatch reserve)" 'reserved 1 '
}

@test "reserve stops at either deadline" {
    cell_with 1
    stand_in qstat 'exec sleep 300'
    run -75 cebatch reserve --set cron.deadline_seconds=1
    contains "$output" '[overdue]'
    run -75 cebatch reserve --set site.timeout_seconds=1
    contains "$output" 'higher site.timeout_seconds'
}

@test "jsv judges each job of a session afresh" {
    run -0 cebatch jsv < <(printf '%s\n' START 'PARAM pe_min 4' BEGIN START 'PARAM N' nonsense BEGIN QUIT START)
    equals "$(xargs <<<"$output")" "STARTED $RESERVED STARTED $UNCHANGED"
    equals "$(verdict 'pe_min 4' 'R y')" "$UNCHANGED"
    run -0 cebatch jsv --dry-run < <(printf '%s\n' START 'PARAM pe_min 4' BEGIN)
    equals "$(xargs <<<"$output")" "STARTED LOG INFO cebatch would add -R y $UNCHANGED"
}

@test "reserve and jsv choose jobs by the rule that submit uses" {
    site '[sge]' 'pe = smp' 'reserve_from_cores = 4' \
        '[rule short]' 'when = wall_seconds <= 600' 'reservation = no' \
        '[rule large]' 'when = ram_mib >= 8000' 'reservation = yes' \
        '[rule gpu]' 'when = gpus > 0 || queue == "slow"' 'reservation = yes'
    while IFS='|' read -r expected jdl request; do
        job "$jdl"
        equals "$jdl $(cebatch submit --dry-run job.jdl 2>/dev/null | grep -c '^#\$ -R y')" "$jdl $expected"
        IFS=';' read -ra parameters <<<"$request"
        equals "$request $(verdict "${parameters[@]}" | grep -c 'R y')" "$request $expected"
    done <<'END'
0|CpuNumber = 3; SMPGranularity = 3;|pe_min 3;pe_max 8
1|CpuNumber = 4; SMPGranularity = 4;|pe_min 4
1|WholeNodes = true; HostNumber = 1;|l_hard exclusive=true
1|GPUNumber = 1;|l_hard gpu=1
1|QueueName = "slow";|q_hard slow
0|CpuNumber = 4; SMPGranularity = 4; CERequirements = "other.GlueCEPolicyMaxWallClockTime >= 10";|pe_min 4;l_hard h_rt=0:10:0
1|CERequirements = "other.GlueHostMainMemoryRAMSize >= 8192";|l_hard h_rt=900,h_rss=8G
END
}

@test "rules for grid jobs neither bar nor widen a job that is queued already" {
    site '[rule grid]' 'when = cores > 1 && vo is undefined' 'refuse = no VO' \
        '[rule whole]' 'when = cores == 1' 'whole_nodes = yes'
    equals "$(verdict 'pe_min 8')" "$RESERVED"
    equals "$(verdict 'N single')" "$UNCHANGED"
}
