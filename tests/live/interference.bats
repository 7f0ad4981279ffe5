#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What admins and schedulers do to running jobs, on a real Grid Engine and Slurm.
# Tests at a time: 4

load ../lib/common

# on sge|slurm
on() {
    BACKEND=$1
    sed -i '/^\[sge\]/,/^pe_multi_host/d' site.conf
    case $1 in
    sge) need_gridengine ;;
    slurm) need_slurm ;;
    esac
    sed -i '/^backend =/d' site.conf
    site '[site]' "backend = $1"
}

teardown() {
    cebatch status --json | jq -r 'select(.state | test("pending|held|running")) | .id' | xargs -r cebatch cancel
}

# Submits job.jdl, whose program creates `started`. Sets $id and $number.
start_job() {
    rm -f started
    id=$(cebatch submit "$@" job.jdl)
    number=${id##*/}
    eventually 120 test -s started
}

# requeue [-f]
requeue() {
    if [[ $BACKEND == sge ]]; then
        qmod "$@" -rj "$number"
    else
        scontrol update "JobId=$number" Requeue=1
        scontrol requeue "$number"
        # Only once the run has ended does Slurm put the next off by two minutes. Its node refuses one in the same second.
        eventually 60 sh -c "squeue -h -t PD -j $number | grep -q ."
        scontrol update "JobId=$number" StartTime=now+2seconds
    fi
}

# A busy Grid Engine may kill the second run in place of the first, unless that has gone by then.
requeue_and_rerun() {
    sleep 4 # a requeue renews the time of submission, and that must show
    [[ $BACKEND != sge ]] || qhold "$number"
    requeue
    [[ $BACKEND == sge ]] || return 0
    eventually 120 test ! -e "$SGE_ROOT/spool/execd/localhost/active_jobs/$number.1"
    "$@"
    qrls "$number"
}

@test "with rerun = yes, a requeued job starts afresh and its last run counts" {
    site '[rule preemptible]' 'rerun = yes'
    for backend in sge slurm; do
        on $backend
        script_job "ls; echo run >>$PWD/started; [ \$(wc -l <$PWD/started) = 2 ] || { touch litter; sleep 600; }"
        start_job --output-dir "out-$backend"
        requeue_and_rerun
        await_state "$id" "done"
        equals "$(field "$id" runs) $(xargs <"out-$backend/stdout")" '2 payload.sh stderr stdout'
    done
}

@test "Grid Engine: a rerun that is killed before it begins has failed, and one that is deleted is cancelled" {
    on sge
    site 'rerun = yes'
    script_job "echo run >>$PWD/started; sleep 600"
    printf '%s\n' '#!/bin/sh' '[ -z "${DOOMED:-}" ] || kill -USR2 $$' \
        '[ -z "${BOUNCED:-}" ] || ! mkdir "$BOUNCED" || exit 99' 'exec "$@"' >"$SGE_ROOT/starter"
    chmod +x "$SGE_ROOT/starter"
    qconf -mattr queue starter_method "$SGE_ROOT/starter" all.q
    start_job
    requeue_and_rerun qalter -v DOOMED=yes "$number"
    await_state "$id" failed
    contains "$(field "$id" reason)" 'requeued it, and then killed it before it ran again'

    start_job
    requeue_and_rerun rm started
    eventually 120 test -s started
    qdel "$number"
    await_state "$id" cancelled

    # The node hands this one back before its wrapper starts.
    site '[rule bounce]' "directive = -v BOUNCED=$PWD/bounced"
    start_job
    qdel "$number"
    await_state "$id" cancelled
    [[ -d bounced ]]
}

@test "with rerun = no, a job that is requeued all the same fails, says why and runs once" {
    for backend in sge slurm; do
        on $backend
        script_job "echo run >>$PWD/started; sleep 600"
        start_job
        requeue -f
        await_state "$id" failed
        contains "$(field "$id" reason)" 'the scheduler requeued it'
        equals "$(field "$id" runs) $(cat started)" '1 run'
    done
}

@test "cancel leaves no process, however it has detached itself" {
    for backend in sge slurm; do
        on $backend
        script_job "setsid sleep 600 & a=\$!; nohup sleep 600 & b=\$!; timeout 600 sleep 600 & c=\$!
            (trap '' TERM; exec setsid sleep 600) & echo \$a \$b \$c \$! >$PWD/started; wait"
        start_job
        cebatch cancel "$id"
        await_state "$id" cancelled
        read -ra pids <started
        for pid in "${pids[@]}"; do
            eventually 30 is_gone "$pid"
        done
    done
}

@test "a wrapper that is killed has failed, is not cancelled, and leaves no process" {
    for row in sge:KILL sge:TERM slurm:KILL slurm:TERM; do
        on "${row%:*}"
        script_job "echo \$\$ >$PWD/started; sleep 1; kill -${row#*:} \$PPID; exec sleep 600"
        start_job
        await_state "$id" failed
        eventually 30 is_gone "$(cat started)"
    done
}

@test "Grid Engine: a suspended job stops, and resumes, also with soft limits" {
    on sge
    script_job "echo \$\$ >$PWD/started; until [ -e $PWD/go ]; do sleep 0.2; done" 'CERequirements = "Walltime > 600";'
    start_job --set sge.limits=both
    qmod -sj "$number"
    eventually 60 grep -q '^State:.T' "/proc/$(cat started)/status"
    equals "$(field "$id" reason)" suspended
    touch go
    qmod -usj "$number"
    await_state "$id" "done"
}

@test "Grid Engine: qstat's default options hide no job" {
    on sge
    script_job "echo run >$PWD/started; sleep 600"
    start_job
    held=$(cebatch submit --hold --queue all.q job.jdl)
    # qstat finds the account's own file through passwd, so the cell gets a second name instead.
    qconf -sq all.q | sed 's/^qname.*/qname other.q/; s/^slots.*/slots 0/' >queue
    qconf -Aq queue
    mkdir -p root/default/common
    ln -s "$SGE_ROOT"/default/common/* root/default/common
    for options in '-q other.q' '-l arch=none' '-u nobody' '-s z'; do
        echo "$options" >root/default/common/sge_qstat
        states=$(SGE_ROOT=$PWD/root cebatch status --json "$id" "$held" | jq -r .state | xargs)
        [[ $states =~ ^running\ (held|pending)$ ]] || fail "$options: $states"
    done
}
