#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# reserve, jsv and report on a real Grid Engine.
load ../lib/common

setup() {
    common_setup
    need_gridengine
}

teardown() {
    [[ -n ${TEST_GRIDENGINE:-} ]] || return 0
    qdel -u '*' >/dev/null 2>&1 || true
    [[ ! -f scheduler.conf ]] || qconf -Msconf scheduler.conf
    eventually 60 is_idle
}

put() { qsub -terse -N cron -b y -o /dev/null -j y -l h_rt=600 "$@"; }
waits() { qstat -s p | grep -q "^ *$1 "; }
runs() { qstat -s r | grep -q "^ *$1 "; }
has_flag() { qstat -j "$1" | grep -q '^reserve: *y'; }
is_idle() { [[ -z $(qstat -u '*') ]]; }
results() { exiting 0 cebatch reserve --json "$@" | jq -r '.id + ":" + .result' | xargs; }

# scheduler_has KEY VALUE, until the test ends.
scheduler_has() {
    [[ -f scheduler.conf ]] || qconf -ssconf >scheduler.conf
    qconf -ssconf | sed "s/^$1 .*/$1 $2/" >changed.conf
    qconf -Msconf changed.conf
}

put_as_nobody() (
    cd / && setpriv --reuid nobody --regid nogroup --clear-groups \
        qsub -terse -N cron -b y -o /dev/null -j y -l h_rt=600 "$@"
)

# before COMMAND 'PATTERN' 'SHELL TEXT': the real commands, but that text runs first when the arguments match.
before() {
    for program in qstat qalter qconf; do
        stand_in "$program" "[[ '$program' != $1 || \$* != $2 ]] || { $3; }; exec $SGE_BIN/$program \"\$@\""
    done
}

@test "a 16-slot job waits behind one-slot jobs, and overtakes them after reserve" {
    first=$(put sleep 300)
    eventually 60 runs "$first"
    wide=$(put -pe smp 16 sleep 300)
    second=$(put sleep 300)
    eventually 60 runs "$second"
    qdel "$first"
    third=$(put sleep 300)
    eventually 60 runs "$third"
    waits "$wide"

    contains "$(cebatch reserve --dry-run)" "would reserve $wide "
    run ! has_flag "$wide"
    contains "$(cebatch reserve)" "reserved $wide "
    lacks "$(cebatch reserve)" " $wide "
    eventually 60 grep -q "^$wide:1:RESERVING" "$SGE_ROOT/default/common/schedule"
    late=$(put sleep 300)
    # A short job may backfill; once it has, the scheduler has passed over the late one.
    short=$(qsub -terse -N cron -b y -o /dev/null -j y -l h_rt=100 sleep 90)
    eventually 60 runs "$short"
    qdel "$second" "$third" "$short"
    eventually 60 runs "$wide"
    waits "$late"
}

@test "reserve skips jobs that are narrow, reserved, held, in error or ruled out" {
    site '[rule narrow]' 'when = cores == 21' 'reservation = no'
    broken=$(put -pe smp 2 -o /no/such/directory/out true)
    eventually 60 sh -c "qstat | grep ' $broken .* Eqw '"
    skipped=("$broken" "$(put -h -pe smp 20 true)" "$(put -pe smp 21 true)" "$(put -l gpu=9 true)")
    skipped+=("$(put -hold_jid "$broken" -pe smp 20 true)")
    put -R y -pe smp 20 true
    range=$(put -pe smp 20-30 true)
    array=$(put -t 1-5 -pe smp 20 true)
    qhold "${array%.*}.3"
    equals "$(results | tr ' ' '\n' | sort -n | xargs)" "$range:reserved ${array%.*}:reserved"
    for id in "${skipped[@]}"; do
        run ! has_flag "$id"
    done
}

@test "reserve takes anyone's jobs, the highest priority first, up to its caps" {
    need_root 'only root can act as a second user'
    scheduler_has weight_priority 1
    scheduler_has weight_urgency 0 # or a second more of waiting outweighs -p
    low=$(put -p -900 -pe smp 20 true)
    other=$(put_as_nobody -p -600 -pe smp 20 true)
    high=$(put -p 0 -pe smp 20 true)
    middle=$(put -p -300 -pe smp 20 true)
    eventually 60 sh -c "! qstat -u '*' | grep ' 0.00000 '"
    equals "$(results --dry-run --set cron.max_reservations=2)" \
        "$high:would reserve $middle:would reserve $other:capped $low:capped"
    equals "$(results --set cron.max_reservations_per_user=1)" "$high:reserved $middle:capped $other:reserved $low:capped"
    has_flag "$other"
    equals "$(results --set cron.max_reservations=3)" "$middle:reserved $low:capped"
    run ! has_flag "$low"
}

@test "reserve is not stopped by what a job has in its environment" {
    id=$(COLOUR=$'\e[1m' LATIN=$'caf\xe9' NO_CHARACTER=$'\xef\xbf\xbe' MARKUP='<a>]]>&' \
        put -v COLOUR,LATIN,NO_CHARACTER,MARKUP -pe smp 20 true)
    run -0 cebatch reserve --quiet
    equals "$output" ''
    has_flag "$id"
}

@test "reserve takes a vanished job calmly, whenever it goes" {
    for moment in 'qstat *-j*' 'qalter *'; do
        gone=$(put -pe smp 20 true)
        kept=$(put -pe smp 20 true)
        before "${moment% *}" "${moment#* }" "qdel $gone >/dev/null"
        run -0 cebatch reserve --set "sge.bin_dir=$PWD/bin"
        equals "$(cut -d' ' -f1,2 <<<"$output" | sort | xargs)" "reserved $kept vanished $gone"
    done
}

@test "reserve says that the master is down, whenever it goes" {
    id=$(put -pe smp 20 true)
    for moment in 'qstat *-s*' 'qstat *-j*' 'qalter *'; do
        before "${moment% *}" "${moment#* }" "export SGE_QMASTER_PORT=$("$ROOT/tools/free-port")"
        run -75 cebatch reserve --quiet --set "sge.bin_dir=$PWD/bin"
        contains "$output" '[scheduler-unavailable]'
    done
    run ! has_flag "$id"
}

@test "reserve says that it needs an operator" {
    id=$(put -pe smp 20 true)
    need_root 'only root can act as a second user'
    before qalter '*' "exec setpriv --reuid nobody --regid nogroup --clear-groups $SGE_BIN/qalter \"\$@\""
    run -65 cebatch reserve --set "sge.bin_dir=$PWD/bin"
    contains "$output" "failed $id "
    contains "$output" 'qconf -ao USER'
}

@test "reserve says when reservations cannot work" {
    put -pe smp 20 true
    run -0 cebatch reserve --quiet
    equals "$output" ''

    qsub -N cron -b y -l gpu=9 true
    contains "$(cebatch reserve --quiet 2>&1)" '[no-run-time]'
    scheduler_has default_duration 1:0:0
    equals "$(cebatch reserve --quiet 2>&1)" ''

    scheduler_has max_reservation 0
    contains "$(cebatch reserve --quiet 2>&1)" '[reservation-off]'
    pattern=$(put -pe 'sm*' 20 true)
    contains "$(cebatch reserve --quiet 2>&1)" "job $pattern names its parallel environment by a pattern"
}

@test "jsv adds the reservation at submission" {
    wide=$(put -h -jsv "$ROOT/cron/schedule/cebatch-jsv" -pe smp 4 true)
    whole=$(put -h -jsv "$ROOT/cron/schedule/cebatch-jsv" -l exclusive true)
    single=$(put -h -jsv "$ROOT/cron/schedule/cebatch-jsv" true)
    has_flag "$wide"
    has_flag "$whole"
    run ! has_flag "$single"
}

@test "jsv lets jobs through when the site file is wrong" {
    site 'this is no setting'
    id=$(put -h -jsv "$ROOT/cron/schedule/cebatch-jsv" -pe smp 4 true)
    waits "$id"
}

@test "report agrees with qacct" {
    put -pe smp 2 -l 'arch=*|a:b' timeout 2 sha1sum /dev/zero
    put -t 1-2 -N cron-last sleep 1
    eventually 60 is_idle
    eventually 60 qacct -j cron-last -t 2
    cp "$SGE_ROOT/default/common/accounting" accounting
    read -r jobs core_s cpu_s < <(qacct -f accounting -j | awk '$1 == "slots" { slots = $2 }
        $1 == "start_time" { has_started = $2 != "-/-" } $1 == "ru_wallclock" { jobs += has_started; taken += slots * $2 }
        $1 == "cpu" { cpu += $2 } END { printf "%d %d %.3f\n", jobs, taken, cpu }')
    cebatch report --json --accounting accounting >report.json
    equals "$(jq -c '[.jobs, .core_seconds, .bad_lines]' report.json)" "[$jobs,$core_s,0]"
    jq -e ".efficiency > 0 and (.efficiency - $cpu_s / $core_s | fabs) < 0.001" report.json
    equals "$(cebatch report --json | jq .jobs)" "$jobs"
}

has_cpu_times() { cebatch report --running --json | jq -e '.jobs == 3 and .jobs_without_cpu_time == 0 and .cpu_seconds > 0'; }

@test "report shows what running jobs have used so far" {
    need_gridengine_usage
    put -pe smp 4 sha1sum /dev/zero
    array=$(put -t 1-2 sleep 300)
    put -h true
    eventually 90 has_cpu_times
    cebatch report --running --json >report.json
    equals "$(jq -c '[.bad_lines, (.by_cores[] | .cores, .jobs), .by_queue[].queue]' report.json)" '[0,1,2,4,1,"all.q"]'
    jq -e '.efficiency > 0 and .efficiency < 1' report.json
    has_line "$(jq -r '.worst_jobs[].id' report.json)" "${array%.*}.2"

    SGE_QMASTER_PORT=$("$ROOT/tools/free-port") run -75 cebatch report --running
    contains "$output" '[scheduler-unavailable]'
}
