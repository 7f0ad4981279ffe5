#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Accounts' start-up files, on a Grid Engine that starts login shells, as it does when installed.

load ../lib/common
load ../lib/hosts
load ../lib/login

setup_file() {
    start_hosts gridengine
    [[ -n ${HOSTS:-} ]] || return 0
    "$ROOT/tools/hosts-up" on "$HOSTS" ce bash -e 3>&- <<'END'
qconf -sconf | sed -e 1d -e 's/^login_shells.*/login_shells sh,bash/' >/tmp/global
qconf -Mconf /tmp/global
qconf -mattr queue shell_start_mode posix_compliant all.q
echo -cwd >>"$SGE_ROOT/$SGE_CELL/common/sge_request"
END
}

teardown_file() {
    stop_hosts
}

setup() {
    hosts_setup sge
}

@test "module works in a job and in setup files, and a profile may be written for bash" {
    # The hosts take up the new configuration at their next report.
    profile 'touch ~/logged-in'
    job
    eventually 60 eval 'submit_as alice && [[ -e $HOSTS/home/alice/logged-in ]]'
    check_that_module_loads
}

@test "a profile's options, aliases and functions do not derail the wrapper" {
    check_that_profile_cannot_derail
}

@test "what ends a job before its wrapper starts is its reason, even with status 0" {
    job
    site 'settle_seconds = 1'
    for code in 3 0; do
        profile 'echo "no licence for alice" >&2' "exit $code"
        submit_as alice || true
        contains "$(verdict_as alice)" 'failed: '
        contains "$(verdict_as alice)" 'before the wrapper started; the node printed: no licence for alice'
    done
}

@test "a job needs no directory that it was submitted from, even under -cwd" {
    check_that_submit_directory_is_not_needed
}

@test "a job whose node does not see the spool does not run, and says so" {
    check_that_unseen_spool_is_named
}
