#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Accounts' shells and start-up files, on Slurm. bob may not log in.

load ../lib/common
load ../lib/hosts
load ../lib/login

setup_file() {
    start_hosts slurm
    [[ -n ${HOSTS:-} ]] || return 0
    for host in wn1 wn2 wn3; do
        "$ROOT/tools/hosts-up" on "$HOSTS" "$host" sed -i '/^bob:/s|/bin/bash|/usr/sbin/nologin|' /etc/passwd 3>&-
    done
    printf '#!/bin/sh\n[ "$SLURM_JOB_NAME" != doomed ] || { echo "print no scratch space"; exit 4; }\n' >"$HOSTS/srv/task-prolog"
    chmod 755 "$HOSTS/srv/task-prolog"
    echo TaskProlog=/srv/task-prolog >>"$HOSTS/srv/slurm/slurm.conf"
    "$ROOT/tools/hosts-up" on "$HOSTS" ce scontrol reconfigure 3>&-
}

teardown_file() {
    stop_hosts
}

setup() {
    hosts_setup slurm
}

@test "module works in a job and in setup files, and a profile may be written for bash" {
    # Slurm 22.05 logs in by itself, and passes on what is exported, as the real module is.
    check_that_module_loads 'export -f module'
}

@test "an account that may not log in runs its jobs, with module too" {
    echo "$MODULE" >"$HOSTS/home/bob/.profile"
    script_job 'module load own; echo "$LOADED $USER $HOME $(basename "$PWD")"'
    submit_as bob
    equals "$(<out/stdout)" 'own bob /home/bob work'
}

@test "a profile's options, aliases and functions do not derail the wrapper" {
    check_that_profile_cannot_derail
}

@test "where Slurm passes on nothing, as since 23.02, the wrapper logs in, and Slurm's variables prevail" {
    profile "$MODULE" 'export FROM_PROFILE=yes TMPDIR=/nowhere' 'sleep 60 &'
    script_job 'module load own; echo "$LOADED $FROM_PROFILE $TMPDIR $USER $HOME"'
    as alice cebatch submit --dry-run --id k --output-dir out job.jdl >script
    as alice env -i SLURM_JOB_ID=1 SLURM_JOB_USER=alice TMPDIR=/tmp /bin/bash script
    equals "$(<out/stdout)" 'own yes /tmp alice /home/alice'
    profile 'exit 1'
    as alice cebatch submit --dry-run --id l --output-dir out2 job.jdl >script
    as alice env -i SLURM_JOB_ID=2 SLURM_JOB_USER=alice TMPDIR=/tmp /bin/bash script
    equals "$(xargs <out2/stdout)" '/tmp alice /home/alice'
}

@test "what ends a job before its wrapper starts is its reason" {
    job 'JobName = "doomed";'
    submit_as alice || true
    contains "$(verdict_as alice)" 'failed: '
    contains "$(verdict_as alice)" 'the node printed: no scratch space'
}

@test "a job needs no directory that it was submitted from" {
    check_that_submit_directory_is_not_needed
}

@test "a job whose node does not see the spool does not run, and says so" {
    check_that_unseen_spool_is_named
}
