#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# probe and check with stand-ins for the commands of PBS, which give recorded replies.

load ../lib/common

RECORDED=$ROOT/tests/recorded

@test "a live probe asks qmgr and pbsnodes, says that neednodes may be hidden, and reports a server that is down" {
    site 'backend = pbs' '[pbs]' "bin_dir = $PWD/bin"
    stand_in pbsnodes "cat '$RECORDED/torque-6/pbsnodes_-a.out'"
    stand_in qmgr "cat '$RECORDED/torque-6/qmgr_-c_p_s.as-user.out'"
    run -0 --separate-stderr cebatch probe
    contains "$stderr" 'hides from all but managers'
    contains "$stderr" '[not-seen]'
    contains "$(jq -r '.unseen[]' <<<"$output")" neednodes
    equals "$(cebatch info --json | jq -r '"\(.state) \(.hosts) \(.cpus_used)"' | tail -n 2 | xargs)" 'busy gpu01,wn0[1-2] 13 down gpu02 0'
    stand_in qmgr "cat '$RECORDED/torque-6/qmgr.server-down.err' >&2; exit 111"
    run -75 cebatch probe
}

@test "--job asks qstat, and traces the job's figures to the queue's defaults" {
    cebatch probe --quiet --qmgr "$RECORDED/openpbs/qmgr_-c_p_s.out" --pbsnodes "$RECORDED/openpbs/pbsnodes_-a.out" >cluster.json
    site '[pbs]' "bin_dir = $PWD/bin"
    stand_in qstat "cat '$RECORDED/openpbs/qstat_-f.oversized-defaults.out'"
    run cebatch check --cluster cluster.json --job pbs/20261225/181
    contains "$output" 'from:    resources_default.mem = 64000mb of queue oversized-defaults'
    contains "$output" 'Insufficient amount of resource: mem'
    lacks "$output" pvmem
}
