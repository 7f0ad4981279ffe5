#!/usr/bin/env bats
# shellcheck disable=SC2016
# The tutorial and the how-tos, typed in as they stand on a Grid Engine of four hosts.
# REWRITE_PAGES=1 writes output that differs into the pages.

load ../lib/common
load ../lib/hosts
load ../lib/manual

setup_file() {
    start_hosts gridengine --unshared || return
    [[ -z ${HOSTS:-} ]] || build_example_site
}

teardown_file() {
    stop_hosts
}

setup() {
    trace_only_failures
    need_root 'only root can make the hosts'
    PATH=$ROOT/tests/lib/bin:$PATH
    clear_example_site
}

@test "the tutorial leads from a local job to an installed site file" {
    follow tutorial.md
}

@test "howto/accounts.md works as written" {
    install_site_file
    follow howto/accounts.md
}

@test "howto/monitoring.md works as written" {
    open_to_accounts
    follow howto/monitoring.md
}

@test "howto/multicore.md works as written" {
    open_to_accounts
    follow howto/multicore.md
}

@test "howto/gpu.md works as written" {
    open_to_accounts
    follow howto/gpu.md
}

@test "howto/vo-limits.md works as written" {
    open_to_accounts
    follow howto/vo-limits.md
}

@test "howto/no-shared-disk.md works as written" {
    open_to_accounts
    follow howto/no-shared-disk.md
}

@test "howto/mpi.md works as written" {
    open_to_accounts
    need_programs mpirun
    follow howto/mpi.md
}

@test "howto/never-starts.md works as written" {
    open_to_accounts
    follow howto/never-starts.md
}

@test "howto/incident.md works as written" {
    open_to_accounts
    follow howto/incident.md
}

@test "howto/downtime.md works as written" {
    open_to_accounts
    follow howto/downtime.md
}

@test "howto/troubleshooting.md works as written" {
    open_to_accounts
    follow howto/troubleshooting.md
}

@test "howto/cream.md works as written" {
    open_to_accounts
    need_programs sudo
    install_blah_config job_registry=/var/blah/registry async_notification_port=56554
    on ce ln -sf /bin/true /usr/local/bin/blah_job_registry_add
    on ce install -d -o atlas001 /srv/cream_sandbox/atlas001
    follow howto/cream.md
}

@test "howto/htcondor-ce.md works as written" {
    open_to_accounts
    install_blah_config
    follow howto/htcondor-ce.md
}

@test "a page whose output differs, or whose command fails, does not pass" {
    unset REWRITE_PAGES
    page=$BATS_TEST_TMPDIR/page.md
    printf '%s\n' '```console' 'alice$ id -un' bob '```' >"$page"
    run -1 python3 "$ROOT/tests/lib/follow_page.py" "$HOSTS" "$page"
    has_line "$output" -bob +alice
    printf '%s\n' '```console' 'alice$ false' '```' >"$page"
    run -1 python3 "$ROOT/tests/lib/follow_page.py" "$HOSTS" "$page"
    has_line "$output" 'exit status 1'
}
