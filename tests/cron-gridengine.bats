#!/usr/bin/env bats
# reserve, jsv and report on a real Grid Engine.
load lib/common

setup() {
    common_setup
    need_gridengine
}

teardown() {
    [[ -z ${TEST_GRIDENGINE:-} ]] || qdel 'cron*' >/dev/null 2>&1 || true
}

put() { qsub -terse -N cron -b y -o /dev/null -j y -l h_rt=600 "$@"; }
waits() { qstat -s p | grep -q "^ *$1 "; }
runs() { qstat -s r | grep -q "^ *$1 "; }
has_flag() { qstat -j "$1" | grep -q '^reserve: *y'; }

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

@test "reserve skips held jobs, obeys rules and caps, and warns of a wildcard" {
    site '[rule narrow]' 'when = cores == 21' 'reservation = no'
    held=$(put -h -pe smp 20 true)
    ruled_out=$(put -pe smp 21 true)
    one=$(put -pe smp 22 true)
    put -pe 'sm*' 22 true
    run --separate-stderr cebatch reserve --json --set cron.max_reservations_per_user=1
    equals "$(jq -r .result <<<"$output" | xargs)" 'reserved capped'
    # shellcheck disable=SC2154
    contains "$stderr" '[wildcard-pe]'
    has_flag "$one"
    run ! has_flag "$held"
    run ! has_flag "$ruled_out"
}

@test "jsv adds the reservation at submission" {
    wide=$(put -h -jsv "$ROOT/cron/schedule/cebatch-jsv" -pe smp 4 true)
    single=$(put -h -jsv "$ROOT/cron/schedule/cebatch-jsv" true)
    has_flag "$wide"
    run ! has_flag "$single"
}

@test "report agrees with qacct" {
    id=$(put -pe smp 2 timeout 2 sha1sum /dev/zero)
    eventually 90 qacct -j "$id"
    cp "$SGE_ROOT/default/common/accounting" accounting
    expected=$(qacct -f accounting -j | awk '$1 == "slots" { slots = $2 } $1 == "ru_wallclock" { taken += slots * $2 }
        $1 == "cpu" { cpu += $2 } END { print cpu / taken }')
    cebatch report --json --accounting accounting | jq -e ".efficiency > 0 and (.efficiency - $expected | fabs) < 0.001"
}
