#!/usr/bin/env bats
# shellcheck disable=SC2154
# check --config and init on a recorded Torque, whose queue small allows 24 hours.

load ../lib/common

MAUI=$ROOT/tests/recorded/maui

setup() {
    common_setup
    mkdir -m 1777 state
    site 'backend = pbs' '[rule wall]' 'default_wall_seconds = 1h'
    server
}

# server LINE...: the recorded one, with these lines of qmgr.
server() {
    { cat "$MAUI/qmgr_-c_p_s.out" && printf '%s\n' "$@"; } >qmgr.txt
    cebatch probe --quiet --qmgr qmgr.txt --pbsnodes "$MAUI/pbsnodes_-a.out" >cluster.json 2>/dev/null
}

# config STATUS VERDICT OPTION...
config() {
    run "-$1" --separate-stderr cebatch check --config --cluster cluster.json "${@:3}"
    equals "$output" "the site file $2 this pbs cluster"
}

@test "no site file, or an empty one, does not fit" {
    config 0 fits
    : >empty.conf
    config 78 'does not fit' --site empty.conf
    contains "$stderr" 'there is no site file, or it is empty [site-files]'
}

@test "a directory that is missing, or that pool accounts cannot write or could tamper with, does not fit" {
    config 78 'does not fit' --set site.state_dir=/nowhere/state
    config 78 'does not fit' --set site.cert_dir=/nowhere
    config 0 'may not fit' --set "site.state_dir=$PWD/new"
    config 0 'may not fit' --set site.cluster_file=/nowhere.json
    mkdir -m 755 spool
    config "$((EUID == 0 ? 78 : 0))" "$( ((EUID == 0)) && echo does || echo may) not fit" --set "site.spool_dir=$PWD/spool"
    contains "$stderr" "write in $PWD/spool"
    chmod 1777 spool
    config 0 fits --set "site.spool_dir=$PWD/spool"
}

@test "a rule that depends on verified proxies needs the trust directories, even the default ones" {
    site '[rule vo]' 'when = vo_verified' 'max_cores = 1'
    X509_CERT_DIR=/nowhere config 78 'does not fit'
    mkdir trust
    X509_CERT_DIR=$PWD/trust X509_VOMS_DIR=$PWD/trust config 0 'may not fit'
    contains "$stderr" 'is empty, so no proxy counts as verified'
}

@test "a rule's wall time must fit the queue that the rule is for" {
    for key in default min max; do
        config 78 'does not fit' --set 'rule a.when=cores > 4' --set 'rule a.queue=small' --set "rule a.${key}_wall_seconds=72h"
        contains "$stderr" '72:00:00 of walltime is above resources_max.walltime = 24:00:00 of queue small'
        config 78 'does not fit' --set 'rule a.when=queue == "small"' --set "rule a.${key}_wall_seconds=72h"
    done
    config 78 'does not fit' --set 'rule wall.default_wall_seconds=72h'
    config 0 fits --set 'rule wall.max_wall_seconds=72h'
    config 0 fits --set 'rule a.when=queue == "batch"' --set 'rule a.default_wall_seconds=72h'
}

@test "queue defaults under which no job starts are an error where jobs go by default, and else are named" {
    server 'set queue batch resources_default.mem = 900gb'
    config 78 'does not fit'
    contains "$stderr" 'resources_default.mem = 900gb of queue batch'
    config 0 'may not fit' --set site.queue=small
}

@test "reservations that cannot work do not fit" {
    config 78 'does not fit' --set pbs.scheduler=pbs_sched --set pbs.qos=wide
    sed -i '/default_wall/d' site.conf
    config 0 'may not fit'
    contains "$stderr" '[no-run-time]'
}

@test "init drafts each queue's wall time, gives a GPU job its whole node, and says that it did not try the spool" {
    server 'set queue small resources_max.walltime = 02:00:00'
    cebatch init --cluster cluster.json >draft.conf
    config 0 fits --site draft.conf
    contains "$(cat draft.conf)" 'did not find out whether the nodes see the spool'
    job 'GPUNumber = 1;'
    has_line "$(cebatch submit --dry-run --site draft.conf job.jdl)" '#PBS -l nodes=1:ppn=8:GPU' '#PBS -l walltime=24:00:00'
    has_line "$(cebatch submit --dry-run --site draft.conf --queue small job.jdl)" '#PBS -l walltime=02:00:00'
    job 'GPUNumber = 2;'
    run -65 cebatch submit --dry-run --site draft.conf job.jdl
}

@test "--live needs --config and the cluster itself" {
    run -64 cebatch check --live --all-queues
    run -64 cebatch check --live --config --cluster cluster.json
}
