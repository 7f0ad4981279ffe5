#!/usr/bin/env bats
# check and init on a Grid Engine of three workers with access lists, quotas and reservations.
# shellcheck disable=SC2016,SC2030,SC2031

load ../lib/common
load ../lib/hosts

setup_file() {
    start_hosts gridengine
}

teardown_file() {
    stop_hosts
}

setup() {
    hosts_setup sge
    site '[sge]' "bin_dir = $SGE_BIN" 'pe = smp' 'pe_multi_host = mpi'
}

teardown() {
    [[ -n ${HOSTS:-} ]] || return 0
    as root sh -c 'qdel -f -u "*"; qrdel -u "*"; qconf -drqs "$(qconf -srqsl | paste -sd,)"; qconf -dq atlas.q; qconf -rattr exechost xuser_lists NONE wn3' >/dev/null 2>&1 || true
}

# quota NAME RULE...
quota() {
    { printf '%s\n' '{' "name $1" 'enabled true' && printf 'limit %s\n' "${@:2}" && echo '}'; } >object
    as root qconf -Arqs object
}

add_atlas_queue() {
    as root qconf -au alice atlas || true
    as root qconf -sq all.q | sed 's/^qname.*/qname atlas.q/; s/^user_lists.*/user_lists atlas/' >object
    as root qconf -Aq object
}

# occupy USER OPTION...: starts a job that runs for long.
occupy() {
    as "$1" qsub -b y -o /dev/null -j y -now y -l h_rt=3000 "${@:2}" sleep 3000
}

@test "under access lists, quotas and a reservation, the verdict on random jobs is what Grid Engine then does" {
    add_atlas_queue
    as root qconf -au @bob banned
    as root qconf -rattr exechost xuser_lists banned wn3
    quota users 'users bob to slots=12' 'users {*} queues all.q to slots=14'
    quota hosts 'users {@atlas} hosts {wn1,wn2} to slots=6'
    as root qrsub -a "$(date -d '+90 min' +%Y%m%d%H%M)" -d 3600 -pe mpi 16 -q all.q@wn1,all.q@wn3
    occupy alice -pe smp 3 -q all.q@wn1
    occupy bob -pe smp 4 -q all.q@wn2
    compare_random_jobs 'qdel -f 1,2; qrdel -u "*"' all.q all.q atlas.q
}

@test "a quota is never, or until the user's other jobs end, and only for that user" {
    quota each 'name slots users {*} to slots=6'
    occupy alice -pe smp 4
    job 'CpuNumber = 3;'
    equals "$(verdict_for alice job.jdl)" 'later until other jobs of alice end'
    equals "$(verdict_for root --user alice job.jdl)" 'later until other jobs of alice end'
    equals "$(verdict_for bob job.jdl)" now
    run -64 as root cebatch check --user nobody-at-all job.jdl
    job 'CpuNumber = 7;'
    add_atlas_queue
    run -1 as alice cebatch check job.jdl
    equals "$(grep -c 'slots=6 of quota each/slots' <<<"$output")" 1
}

@test "--config finds a default wall time that a quota forbids" {
    quota time 'users {*} to h_rt=1:00:00'
    site '[rule wall]' 'default_wall_seconds = 2h'
    run -78 as alice cebatch check --config
    contains "$output" 'a job of alice can never start'
}

@test "a reservation stops only a job that would run into it, until it ends" {
    start_s=$(date -d "$(date -d '+2 hours' '+%F %R')" +%s)
    as root qrsub -a "$(date -d "@$start_s" +%Y%m%d%H%M)" -d 3600 -pe mpi 24 -N repair
    job "$(minutes 60)"
    equals "$(verdict_for alice job.jdl)" now
    job "$(minutes 180)"
    as alice cebatch probe >cluster.json
    run -0 as alice cebatch check --json --cluster cluster.json job.jdl
    equals "$(jq -r '"\(.verdict) \(.until_epoch_seconds)"' <<<"$output")" "later $((start_s + 3600))"
}

@test "--job quotes the scheduling info that concerns the job's queue" {
    add_atlas_queue
    as root qmod -d all.q@wn1
    id=$(as bob qsub -terse -b y -q atlas.q true)
    eventually 60 as bob sh -c "qstat -j $id | grep permission"
    run as root cebatch check --job "$id"
    as root qmod -e all.q@wn1
    has_line "$output" "$id: never starts" '  The scheduler says: has no permission for cluster queue "atlas.q"' \
        '  1. bob has no access to queue atlas.q' '     from:    user_lists atlas'
}

@test "what is not judged is named, and the verdict is cannot tell" {
    site '[rule a]' 'directive = -ar 77'
    job
    run -0 as alice cebatch check job.jdl
    contains "$output" 'job.jdl: cannot tell'
    contains "$output" '-ar 77 is not judged'
    equals "$(verdict_for alice job.jdl)" unknown
}

@test "patterns, other relations and -masterq are cannot tell, and num_proc is judged, also in a quota" {
    job
    for directive in '-l h=nosuch*' '-l arch=!lx*' '-q all.q@nosuch*' '-l mem_used=1' '-masterq all.q@wn1'; do
        equals "$(verdict_for alice --set "rule a.directive=$directive" job.jdl)" unknown
    done
    processors=$(as root qconf -se wn1 | grep -oP 'num_proc=\K[0-9]+')
    equals "$(verdict_for alice --set "rule a.directive=-l num_proc=$processors" job.jdl)" now
    equals "$(verdict_for alice --set 'rule a.directive=-l num_proc=7777' job.jdl)" never
    quota each 'hosts {*} to slots=$num_proc'
    equals "$(verdict_for alice job.jdl)" now
    quota zero 'hosts {*} to slots=$num_proc*0'
    equals "$(verdict_for alice job.jdl)" never
}

@test "a job without a project has its owner's default one, which a queue may demand or shut out" {
    printf '%s\n' 'name lhc' 'oticket 0' 'fshare 0' 'acl NONE' 'xacl NONE' >object && as root qconf -Aprj object
    printf '%s\n' 'name alice' 'oticket 0' 'fshare 0' 'delete_time 0' 'default_project lhc' >user
    as root sh -c 'qconf -Muser user || qconf -Auser user'
    add_atlas_queue
    as root qconf -rattr queue user_lists NONE atlas.q
    as root qconf -rattr queue projects lhc atlas.q
    job 'QueueName = "atlas.q";'
    demanded="$(verdict_for alice job.jdl) $(verdict_for bob job.jdl)"
    as root qconf -rattr queue projects NONE atlas.q
    as root qconf -rattr queue xprojects lhc atlas.q
    shut_out="$(verdict_for alice job.jdl) $(verdict_for bob job.jdl)"
    as bob cebatch probe | jq '.settings.enforce_project = "true"' >cluster.json
    sed -i 's/lhc/NONE/' user && as root qconf -Muser user
    equals "$demanded, $shut_out" 'now never, never now'
    equals "$(verdict_for bob --cluster cluster.json job.jdl)" never
}

@test "with the file that init drafts, a wide job overtakes a stream of small ones" {
    as root qmod -d all.q@wn2,all.q@wn3
    CEBATCH_SITE=/dev/null as alice cebatch init >draft.conf
    export CEBATCH_SITE=$PWD/draft.conf
    script_job 'sleep $((2 + $1 % 3)).$(($1 % 7))' 'Arguments = "_PARAM_";' \
        'JobType = "Parametric"; Parameters = 500; ParameterStart = 0; ParameterStep = 1;'
    as alice cebatch submit job.jdl
    eventually 60 as alice sh -c 'qstat -s r | grep all.q'
    job 'CpuNumber = 8;'
    run as alice timeout 120 cebatch submit --wait job.jdl
    waiting=$(as alice qstat -s p)
    as root qdel -f -u alice >/dev/null
    as root qmod -e all.q
    equals "$status" 0
    contains "$waiting" '-500:1'
}

@test "--config --live tells what a job saw in each queue, and that the nodes do not see the spool" {
    add_atlas_queue
    site '[rule wall]' 'default_wall_seconds = 1h' '[site]' 'settle_seconds = 1'
    run -0 as alice cebatch check --config --live
    for queue in all.q atlas.q; do
        grep -E "job for queue $queue ran on wn., sees the spool, .* MiB free.* CPU seconds .* \[trial-ran\]" <<<"$output"
    done
    contains "$output" '[trial-ran]'
    contains "$output" 'the site file fits'

    as root mkdir -m 1777 /tmp/only-on-ce
    run -78 as bob cebatch check --config --live --set site.spool_dir=/tmp/only-on-ce
    contains "$output" 'was not sent: bob has no access to queue atlas.q [trial-not-run]'
    contains "$output" '[trial-failed]'
    contains "$output" 'the nodes must see and write the spool /tmp/only-on-ce/'
}
