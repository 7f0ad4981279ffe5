#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The marathon back end and flex, against stand-ins.
# Tests at a time: 3

load ../lib/common
load ../lib/mesos

setup() {
    mesos_setup marathon
}

teardown() {
    stop_servers
}

@test "a dry run prints the app that is sent" {
    job "$THREE_HOSTS" 'CERequirements = "other.GlueHostMainMemoryRAMSize > 900";'
    cebatch submit --dry-run --id My_Job.1 job.jdl >app.json
    equals "$(jq -c '[.instances, .cpus, .mem, .constraints, .portDefinitions]' app.json)" '[3,2,900,[["hostname","UNIQUE"]],[]]'
    [[ $(jq -r .id app.json) =~ ^/cebatch/my-job-1-[0-9a-f]{12}$ ]]
    cebatch submit --wait --id My_Job.1 job.jdl
    equals "$(requests 'select(.method == "POST") | .body')" "$(jq -c . app.json)"
}

@test "apps pass Marathon's published schema" {
    need_public
    /usr/bin/python3 -c 'import jsonschema' || unavailable 'python3-jsonschema is not installed'
    site '[site]' 'cores_per_host = 8' '[rule all]' 'node_property = rack:r1 fast' 'project = atlas'
    for shape in '' "$THREE_HOSTS" 'JobType = "MPICH"; CpuNumber = 9;' 'WholeNodes = true; GPUNumber = 2; QueueName = "batch";'; do
        job "$shape"
        cebatch submit --dry-run --id "_$(printf 'X%.0s' {1..120})" job.jdl >>apps.json
    done
    # The schema was last revised before apps had a role.
    /usr/bin/python3 -c '
import json, sys, jsonschema
for line in open("apps.json"):
    app = json.loads(line)
    app.pop("role", None)
    jsonschema.Draft4Validator(json.load(open(sys.argv[1]))).validate(app)' "$SHARED/public/mesos/marathon/AppDefinition.schema.json"
    equals "$(wc -l <apps.json)" 4
}

@test "what cannot be an app is refused or reported" {
    job 'JobType = "Parametric"; Parameters = 3;'
    run -65 cebatch submit job.jdl
    job 'CpuNumber = 5; SMPGranularity = 3;'
    run -65 cebatch submit --set site.shared_filesystem=no job.jdl
    run -65 cebatch submit --set marathon.group=/Bad_Group job.jdl
    run -0 cebatch submit --dry-run job.jdl
    contains "$output" 'each host holds 3 cores'
}

@test "the job runs once with a host file, keeps its result through restarts, and status deletes the app" {
    script_job "echo run >>$PWD/runs; sort \$CEBATCH_HOSTFILE | uniq -c; exit 3" "$THREE_HOSTS"
    id=$(cebatch submit job.jdl)
    eventually 60 bash -c 'ls state/*/spool/*/run/0/result'
    server kill_instances
    eventually 30 bash -c 'test "$(ls servers/sandboxes | wc -l)" = 6'
    equals "$(apps) $(field "$id" state) $(field "$id" exit_code) $(apps)" '1 failed 3 0'
    cebatch output --output-dir out "$id"
    equals "$(cat runs out/stdout | xargs)" 'run 2 node1 2 node2 2 node3'
}

@test "a job whose instance is killed fails, is not run again, and is swept" {
    waiting_job
    id=$(cebatch submit job.jdl)
    eventually 60 test -s runs
    equals "$(field "$id" state) $(cebatch sweep)" 'running '
    server kill_instances
    eventually 30 bash -c 'test "$(ls servers/sandboxes | wc -l)" = 2'
    contains "$(cebatch sweep)" "removed the app /cebatch/${id##*/}"
    contains "$(field "$id" state): $(field "$id" reason)" 'failed: its instance on node1 ended'
    equals "$(cat runs) $(apps)" 'run 0'
}

@test "the sweep for all accounts deletes an app that has lost an instance, and no other" {
    waiting_job
    lost=$(cebatch submit job.jdl)
    eventually 60 test -s runs
    server kill_instances
    live=$(cebatch submit job.jdl)
    eventually 30 bash -c 'cebatch sweep --all-users --set "site.state_dir=$PWD/admin" | grep "has lost an instance"'
    equals "$(apps '.[].id') $(field "$lost" state)" "/cebatch/${live##*/} failed"
}

@test "a job whose wrapper alone is killed does not run for ever" {
    script_job 'kill -KILL $PPID'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'the job is not run again'
    equals "$(apps)" 0
}

@test "what a job starts on its other hosts ends with it, before the app is deleted" {
    echo "echo \$\$ >$PWD/pid.\$CEBATCH_NODE_RANK; exec sleep 600" >spawn
    script_job "cp $PWD/spawn .; mv spawn \$CEBATCH_SPAWN_FILE; until [ -s $PWD/pid.1 -a -s $PWD/pid.2 ]; do sleep 0.1; done" "$THREE_HOSTS"
    cebatch submit job.jdl
    eventually 60 bash -c 'ls state/*/spool/*/run/0/result'
    eventually 30 bash -c "! grep -qs sleep /proc/$(cat pid.1)/cmdline /proc/$(cat pid.2)/cmdline"
    equals "$(apps '.[].tasksRunning')" 3
}

@test "a node that does not see the spool runs nothing, and status says so" {
    waiting_job
    cebatch submit --dry-run --set "site.spool_dir=$PWD/absent" job.jdl >app.json
    curl -fsS --noproxy '*' -H 'Content-Type: application/json' "$MARATHON/v2/apps" -d @app.json
    id=marathon/20261225/$(jq -r '.id | split("/")[-1]' app.json)
    eventually 30 bash -c "cebatch status $id | grep 'cannot write to spool_dir'"
    [[ ! -e runs && ! -e absent ]]
}

@test "a job ends at its wall time, or by a signal, although its instance lives on" {
    script_job 'kill -SEGV $$'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'killed by signal 11'
    waiting_job 'CERequirements = "other.GLUE2ComputingShareMaxWallTime > 1";'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'wall time limit of 1 s'
}

@test "a job waits for all its instances, says why, and is cancelled by its app's id" {
    waiting_job 'CpuNumber = 4; SMPGranularity = 1;'
    id=$(cebatch submit job.jdl)
    equals "$(field "$id" state): $(field "$id" reason)" 'pending: 3 of 4 instances run; 3 offers declined for UnfulfilledConstraint'
    cebatch cancel "/cebatch/${id##*/}"
    equals "$(field "$id" state) $(apps)" 'cancelled 0'
    [[ ! -e runs ]]
}

@test "info lists any app, cancel takes its id, and sweep leaves it alone" {
    curl -fsS --noproxy '*' -H 'Content-Type: application/json' "$MARATHON/v2/apps" -d '{"id": "/mrun/2026-12-25", "cmd": "sleep 600",
        "instances": 1, "cpus": 2, "portDefinitions": [], "unreachableStrategy": "disabled"}'
    waiting_job 'WholeNodes = true; HostNumber = 2; CpuNumber = 32;'
    cebatch submit --set site.cores_per_host=24 job.jdl
    equals "$(cebatch info --json | jq -r 'select(.kind == "app") | "\(.cpus_used)/\(.cpus_held) \(.hosts)"' | xargs)" '2/2 node1 32/48 node[1-2]'
    contains "$(cebatch info)" ' 32/48 '
    equals "$(cebatch sweep --all-users)" ''
    equals "$(cebatch cancel --dry-run /mrun/2026-12-25) $(apps)" 'would delete the app /mrun/2026-12-25 2'
    cebatch cancel /mrun/2026-12-25
    equals "$(apps)" 1
    run -65 cebatch cancel /mrun/2026-12-25
    contains "$output" 'does not exist'
    for id in / /mrun/../x /mrun/tasks '/a?force=true'; do
        run -64 cebatch cancel "$id"
    done
}

@test "a queue is the app's role: Marathon's own, or that of the app's group" {
    job 'QueueName = "atlas";'
    run -65 cebatch submit job.jdl
    contains "$output" 'or the first part of marathon.group'
    cebatch submit --wait --set marathon.group=/atlas/cebatch job.jdl
    server set '{"marathon_role": "atlas"}'
    cebatch submit --wait job.jdl
    equals "$(requests 'select(.method == "POST") | .body | [.role, .acceptedResourceRoles]' | uniq)" '["atlas",["atlas","*"]]'
}

@test "Myriad's stand-in answers 406 to a flex call that accepts only JSON, as Myriad does" {
    equals "$(curl -s -o /dev/null -w '%{http_code}' --noproxy '*' -X PUT -H 'Accept: application/json' \
        -H 'Content-Type: application/json' -d '{"profile": "small", "instances": 1}' "$MYRIAD/api/cluster/flexup")" 406
}

@test "a POST whose answer is lost makes one app" {
    server set '{"unanswered": "POST /v2/apps"}'
    waiting_job
    id=$(cebatch submit --id once job.jdl)
    rm state/*/once.json
    server set '{"unanswered": null}'
    equals "$(cebatch submit --id once job.jdl | cut -d / -f 3) $(apps)" "${id##*/} 1"
}

@test "Marathon's published errors become exit statuses, in its own words" {
    need_public
    job
    for row in 400:65:400 401:78:401 403:65:403 409:75:409-locked 422:65:422; do
        IFS=: read -r code expected name <<<"$row"
        sample=$SHARED/public/mesos/marathon/error-$name.json
        server set "$(jq "{canned: {\"/v2/apps\": {status: $code, body: tojson}}}" "$sample")"
        run "-$expected" cebatch submit job.jdl
        contains "$output" "$(jq -r '.message[:30]' "$sample")"
    done
}

@test "flex adds, lists and removes node managers" {
    equals "$(cebatch flex up --profile large --instances 10 --dry-run)" '{"profile":"large","instances":10}'
    [[ ! -e servers/requests ]]
    run -0 cebatch flex up --profile large --instances 10 --constraint 'hostname LIKE node[0-9]+'
    contains "$output" 'only 3 can hold this profile'
    equals "$(requests 'select(.method == "PUT") | .body.constraints[]')" 'hostname LIKE node[0-9]+'
    cebatch flex down --profile large --instances 4
    equals "$(cebatch flex list --json | jq -r 'select(.profile == "large") | "\(.cpus) \(.ram_mib) \(.active) \(.pending)"')" '10 12288 3 3'
    run -0 cebatch flex down --profile small
    contains "$output" 'Myriad says: fewer NodeManagers'
}

@test "flex checks first, and never repeats a call" {
    server set '{"profiles": {"huge": {"cpu": "16", "mem": "32768"}}, "unanswered": "PUT /api/cluster/flexup"}'
    run -65 cebatch flex up --profile larg
    contains "$output" 'it has small, large, huge'
    run -65 cebatch flex up --profile huge
    contains "$output" '[profile-too-large]'
    run -64 cebatch flex up --profile large --instances 0
    run -64 cebatch flex down
    run -64 cebatch flex list --instances 2
    run -76 cebatch flex up --profile large --set "myriad.url=$MYRIAD $MYRIAD/"
    equals "$(requests 'select(.method == "PUT") | .path')" /api/cluster/flexup
}

@test "Marathon's and Myriad's published listings are read" {
    need_public
    samples=$SHARED/public/mesos
    server set "$(jq -s '{canned: {"/v2/apps": {status: 200, body: (.[0] | tojson)}, "/api/state": {status: 200, body: (.[1] | tojson)}}}' \
        "$samples/marathon/app_list.json" "$samples/myriad/state.reply.json")"
    equals "$(cebatch info --json | jq -r 'select(.kind == "app") | .id')" "$(jq -r '.apps[].id' "$samples/marathon/app_list.json")"
    equals "$(cebatch flex list --json | jq -r 'select(.pending > 0) | "\(.profile) \(.pending)"')" 'medium 1'
}
