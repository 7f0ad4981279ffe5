#!/usr/bin/env bats
# shellcheck disable=SC2154
# The conformance suite on a submit host and three workers.
# Back ends: slurm sge
# Tests at a time: 2

load ../lib/common
load ../lib/hosts

setup_file() {
    start_unshared_hosts || return
    [[ -z ${HOSTS:-} ]] || cp -r "$ROOT"/{tests,tools} "$HOSTS"
}

teardown_file() {
    stop_hosts
}

setup() {
    unshared_hosts_setup
}

# conforms LINE...: with these lines in [site].
conforms() {
    local down=SGE_QMASTER_PORT=1
    if [[ $BACKEND == slurm ]]; then
        down=SLURM_CONF=$PWD/down.conf
        { cat "$HOSTS/srv/slurm/slurm.conf" && printf '%s\n' SlurmctldPort=1 MessageTimeout=1; } >down.conf
    fi
    sed -i '/^state_dir\|^poll_seconds/d' site.conf
    site "$@"
    run -0 as alice env TMPDIR="$PWD" TEST_BUILD="$HOSTS/build" CONFORMANCE_SITE="$PWD/site.conf" CONFORMANCE_HOSTS=3 \
        CONFORMANCE_DOWN="$down" CONFORMANCE_SPOOLS="${SPOOLS:-}" bats --tap --jobs 3 --no-parallelize-across-files \
        --no-tempdir-cleanup "$HOSTS/tests/live/conformance.bats"
    lacks "$output" '# skip'
}

@test "the back end conforms with a shared disk" {
    conforms
}

@test "the back end conforms with no shared disk" {
    SPOOLS=/home/alice conforms 'shared_filesystem = no' 'staging = scp'
}
