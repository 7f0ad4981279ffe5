# shellcheck shell=bash disable=SC2034,SC2154
# For tests on the four hosts of tools/hosts-up. All hosts see the test's directory.

# start_hosts gridengine|slurm [--unshared]: for setup_file.
start_hosts() {
    ((EUID == 0)) || return 0
    HOSTS=$(mktemp -d /tmp/cebatch-hosts.XXXXXX)
    export HOSTS
    chmod 755 "$HOSTS"
    "$ROOT/tools/hosts-up" start "$HOSTS" "$@" 3>&- || return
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

# Gives the Slurm of start_hosts a database, with the accounts atlas (alice) and cms (bob), and enforces its limits.
start_slurm_accounting() {
    "$ROOT/tools/hosts-up" on "$HOSTS" ce bash -e 3>&- <<'END'
await() { for _ in {1..600}; do "$@" &>/dev/null && return; sleep 0.1; done; "$@"; }
mkdir -p /run/mysqld
mariadb-install-db --no-defaults --datadir=/srv/db --skip-test-db --innodb-log-file-size=8M >/srv/db.out
db=(/usr/sbin/mariadbd --no-defaults --user=root --datadir=/srv/db --skip-grant-tables --bind-address=127.0.0.1
    --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0 --innodb-flush-method=nosync)
setsid --fork "${db[@]}" </dev/null &>/srv/db.out
await test -S /run/mysqld/mysqld.sock
(umask 077 && printf '%s\n' AuthInfo=socket=/run/munge.socket DbdHost=ce SlurmUser=root PidFile=/run/slurmdbd.pid \
    StorageType=accounting_storage/mysql StorageHost=127.0.0.1 StorageUser=root >/srv/slurm/slurmdbd.conf)
setsid --fork /usr/sbin/slurmdbd -D </dev/null &>/srv/slurmdbd.out
scontrol shutdown slurmctld
printf '%s\n' AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=ce \
    AccountingStoragePass=/run/munge.socket AccountingStorageEnforce=associations,limits,qos >>/srv/slurm/slurm.conf
await sacctmgr show cluster
sacctmgr -i add cluster scratch
sacctmgr -i add account atlas,cms
sacctmgr -i add user alice account=atlas
sacctmgr -i add user bob account=cms
await sh -c '! scontrol ping'
setsid --fork /usr/sbin/slurmctld -D </dev/null &>/srv/slurmctld.out
await scontrol reconfigure
await sh -c '[ "$(sinfo -h -o "%t %D")" = "idle 3" ]'
END
}

# compare_random_jobs RELIEF QUEUE...: no verdict may be wrong, at most a tenth undecided, and each kind must occur.
compare_random_jobs() {
    local count=${CHECK_JOBS:-50}
    run -0 as root python3 "$HOSTS/build/random_limits.py" "${CHECK_SEED:-1}" "$count" "$@"
    echo "# ${lines[-1]}" >&3
    jq -e --argjson count "$count" '.wrong == 0 and .unknown * 10 <= $count and .queued_unknown * 10 <= .queued
        and ([.now, .later, .never] | min) >= 4' <<<"${lines[-1]}"
}

# For files that list back ends. The workers see the test's directory, and neither /home nor /tmp of ce.
start_unshared_hosts() {
    local scheduler=${CONFORMANCE_BACKEND:-slurm}
    start_hosts "${scheduler/sge/gridengine}" --unshared
}

unshared_hosts_setup() {
    BACKEND=${CONFORMANCE_BACKEND:-slurm}
    hosts_setup "$BACKEND"
    site '[sge]' 'pe = smp' 'pe_multi_host = mpi mpi{n}' '[site]' 'cores_per_host = 8'
    SPOOL=/home/alice/spool$BATS_TEST_NUMBER
    # shellcheck disable=SC2317
    cebatch() { as alice cebatch "$@"; }
}

# on HOST COMMAND...: as root.
on() {
    "$ROOT/tools/hosts-up" on "$HOSTS" "$@" 3>&-
}
