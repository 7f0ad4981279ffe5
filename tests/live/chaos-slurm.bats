#!/usr/bin/env bats
# One short round of `make chaos`, which starts a Slurm of its own.

load ../lib/common

@test "Slurm: no answer is wrong while masters, wrappers and files break" {
    need_root 'the daemons run as root'
    need_programs /usr/sbin/slurmctld
    "$ROOT/tests/chaos/run" "$BUILD" slurm
}
