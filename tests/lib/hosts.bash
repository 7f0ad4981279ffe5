# shellcheck shell=bash disable=SC2154
# For tests on the four hosts of tools/hosts-up. All hosts see the test's directory.

# start_hosts gridengine|slurm: for setup_file.
start_hosts() {
    ((EUID == 0)) || return 0
    HOSTS=$(mktemp -d /tmp/cebatch-hosts.XXXXXX)
    export HOSTS
    chmod 755 "$HOSTS"
    "$ROOT/tools/hosts-up" start "$HOSTS" "$1" 3>&- || return
    # The build and the tests may lie where the accounts cannot reach them.
    mkdir "$HOSTS/build"
    cp -a "$BUILD"/{bin,lib*} "$HOSTS/build"
    cp "$ROOT"/tests/lib/random_*.py "$HOSTS/build"
}

stop_hosts() {
    [[ -n ${HOSTS:-} ]] || return 0
    "$ROOT/tools/hosts-up" stop "$HOSTS"
    rm -rf "$HOSTS"
}

# hosts_setup BACKEND
hosts_setup() {
    trace_only_failures
    need_root 'only root can make the hosts'
    mkdir -m 1777 "$HOSTS/test$BATS_TEST_NUMBER" "$HOSTS/test$BATS_TEST_NUMBER/state"
    cd "$HOSTS/test$BATS_TEST_NUMBER" || return
    export PATH=$ROOT/tests/lib/bin:$PATH CEBATCH_SITE=$PWD/site.conf
    site '[site]' "backend = $1" "state_dir = $PWD/state" 'poll_seconds = 1'
}

# as USER COMMAND...: on ce, in the test's directory.
as() {
    "$ROOT/tools/hosts-up" on "$HOSTS" ce --user "$1" env -C "$PWD" CEBATCH_SITE="$CEBATCH_SITE" \
        PATH="$HOSTS/build/bin:$SGE_BIN:/usr/sbin:/usr/bin" ASAN_OPTIONS="${ASAN_OPTIONS:-}" "${@:2}" 3>&-
}

# verdict_for USER ARGUMENT...: the verdict, and until when.
verdict_for() {
    exiting '0 1' as "$1" cebatch check --json "${@:2}" | jq -r '[.verdict, .until // empty] | join(" until ")'
}

minutes() {
    echo "CERequirements = \"other.GlueCEPolicyMaxWallClockTime > $1\";"
}
