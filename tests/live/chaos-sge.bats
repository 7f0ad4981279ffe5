#!/usr/bin/env bats
# One short round of `make chaos`, which starts a Grid Engine of its own.

load ../lib/common

@test "Grid Engine: no answer is wrong while masters, wrappers and files break" {
    need_root 'the daemons run as root'
    need_programs "$SGE_BIN/sge_qmaster"
    "$ROOT/tests/chaos/run" "$BUILD" sge
}
