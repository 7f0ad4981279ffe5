#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The mesos back end, against a stand-in that runs the tasks.
# Tests at a time: 4

load ../lib/common
load ../lib/mesos

setup() {
    mesos_setup mesos
}

teardown() {
    stop_servers
}

TASK='.accept.operations[0].launch.task_infos[0]'

@test "a dry run is the ACCEPT that is sent, but for the ids, and asks no server" {
    script_job 'echo hello' 'CpuNumber = 4;' \
        'CERequirements = "other.GlueCEPolicyMaxWallClockTime > 31 && other.GlueHostMainMemoryRAMSize > 8000";'
    cebatch submit --dry-run --id one job.jdl >dry.json
    [[ ! -e servers/requests ]]
    equals "$(jq -r "$TASK"' | [.resources[].scalar.value, .max_completion_time.nanoseconds] | join(" ")' dry.json)" '4 8000 1860000000000'
    id=$(cebatch submit --wait --id one job.jdl)
    sent=$(calls ACCEPT '.body | .accept.offer_ids[0].value = "<offer-0>" | '"$TASK"'.agent_id.value = "<agent-0>" | del(.. | .role?, .allocation_info?)')
    sent=${sent//"${id##*/}"/<framework>}
    equals "${sent//node1:4/<host-0>:4}" "$(jq -c . dry.json)"
}

@test "any bytes in arguments, variables, names and paths reach the job unchanged" {
    python3 "$ROOT/tests/lib/random_text_jobs.py" 4
    site '[site]' 'backend = marathon'
    python3 "$ROOT/tests/lib/random_text_jobs.py" 4
}

@test "a dry run has a call for each host, the site's memory, and says why" {
    job 'CpuNumber = 5; SMPGranularity = 3;'
    run -0 --separate-stderr cebatch submit --dry-run --explain --set mesos.default_ram_mib=1G job.jdl
    equals "$(jq -r "$TASK.resources[].scalar.value" <<<"$output" | xargs)" '3 1024 2 1024'
    contains "$stderr" 'mesos.default_ram_mib = 1G'
}

@test "what Mesos cannot do is refused: a hold, a huge script, a huge array" {
    job
    run -65 cebatch submit --hold job.jdl
    contains "$output" '[not-supported]'
    job "Arguments = \"$(printf '%0120000d' 0)\";"
    run -65 cebatch submit job.jdl
    contains "$output" 'a Mesos command can hold 100'
    job 'JobType = "Parametric"; Parameters = 1001;'
    run -65 cebatch submit job.jdl
    [[ ! -e servers/requests ]]
}

@test "the submitter detaches, status has the exit code, and then the framework goes" {
    waiting_job 'Environment = {"CODE=3"};'
    id=$(cebatch submit job.jdl)
    eventually 30 is_detached
    equals "$(calls ACKNOWLEDGE | wc -l) $(calls SUPPRESS | wc -l) $(calls DECLINE '.body.decline.offer_ids | length')" '2 1 2'
    equals "$(field "$id" state) $(field "$id" host) $(frameworks)" 'running node1 1'
    run -65 cebatch hold "$id"
    touch go
    await_state "$id" failed
    equals "$(field "$id" exit_code) $(frameworks)" '3 0'
}

@test "on several hosts the job runs once, last, with a host file" {
    script_job "echo run >>$PWD/runs; uniq -c \$PBS_NODEFILE; echo \$USER" 'CpuNumber = 5; SMPGranularity = 2;'
    cebatch submit --wait --output-dir out job.jdl
    equals "$(cat runs out/stdout | xargs)" "run 2 node1 2 node2 1 node3 $(id -un)"
    equals "$(calls ACCEPT ".body$TASK.task_id.value" | xargs)" 'cebatch.0.1 cebatch.0.2 cebatch.0.0'
}

@test "cores that may land anywhere take the fewest hosts, and an array's tasks share one" {
    script_job 'uniq -c $CEBATCH_HOSTFILE' 'JobType = "MPICH"; CpuNumber = 20;'
    cebatch submit --wait --output-dir out job.jdl
    equals "$(xargs <out/stdout)" '16 node3 4 node2'
    cebatch submit --wait --output-dir out "$ROOT/tests/cases/parametric.jdl"
    equals "$(cat out/0/out.1 out/1/out.2 out/2/out.3 | xargs)" '1 2 3'
}

@test "GPUs, attributes, roles and reserved resources are matched" {
    server set '{"agents": {"plain": {"cpus": 16, "mem": 9000}, "wrong": {"cpus": 16, "mem": 9000, "gpus": 2, "attributes": {"rack": "r2"}},
        "right": {"cpus": 4, "cpus/atlas": 3, "mem": 9000, "gpus": 2, "attributes": {"rack": "r1", "fast": "true"}}}}'
    site '[rule all]' 'node_property = rack:r1 fast'
    job 'CpuNumber = 6; GPUNumber = 1; QueueName = "atlas";'
    cebatch submit --wait job.jdl
    equals "$(calls ACCEPT ".body$TASK"' | .agent_id.value, (.resources[] | "\(.name)/\(.role)=\(.scalar.value)")' | xargs)" \
        'right cpus/atlas=3 cpus/*=3 mem/*=512 gpus/*=1'
}

@test "whole nodes are idle agents, with all their CPUs" {
    waiting_job
    cebatch submit job.jdl
    job 'WholeNodes = true; HostNumber = 2;'
    run -0 cebatch submit --wait job.jdl
    contains "$output" '2 CPUs asked for will hold 32'
    equals "$(calls ACCEPT ".body$TASK | .agent_id.value, .resources[0].scalar.value" | xargs)" 'node1 1 node3 16 node2 16'
}

@test "a job that is not placed leaves nothing, and says what the best offer lacked" {
    server set '{"agents": {"small": {"cpus": 2, "mem": 400}, "nearly": {"cpus": 6, "mem": 9000}}}'
    job 'CpuNumber = 8;'
    run -75 cebatch submit --id again --set mesos.placement_seconds=3 job.jdl
    contains "$output" 'the best offer, from nearly, lacked 2 of the 8 cores [not-placed]'
    equals "$(frameworks) $(cebatch status --json | wc -l) $(calls ACCEPT | wc -l)" '0 0 0'
    server set '{"agents": {"new": {"cpus": 8, "mem": 9000}}}'
    cebatch submit --wait --id again job.jdl
}

@test "a wide job that waits does not keep offers from a small one" {
    job 'CpuNumber = 4; SMPGranularity = 1;'
    cebatch submit --set mesos.offer_hold_seconds=1 job.jdl 2>wide.err &
    eventually 30 has_calls SUBSCRIBE
    echo 'Executable = "/bin/true";' | cebatch submit --wait -
    kill -TERM $!
    wait $! || equals $? 143
    equals "$(frameworks)" 0
    run -75 cebatch submit --set mesos.placement_seconds=2 job.jdl
    contains "$output" 'only 3 of its 4 hosts were offered at once'
}

@test "a profile sizes the job, and one that no agent can hold is refused" {
    site '[profile large]' 'cores = 16' 'ram_mib = 8G' '[profile huge]' 'cores = 16' 'ram_mib = 32768'
    job
    cebatch submit --wait --profile large job.jdl
    equals "$(calls ACCEPT ".body$TASK.resources[].scalar.value" | xargs)" '16 8192'
    run -65 cebatch submit --profile huge job.jdl
    contains "$output" 'lacks 16768 of the 32768 MiB of RAM [profile-too-large]'
}

@test "a partial launch is undone before the job has run" {
    server set '{"refuse": {"cebatch.0.2": {"state": "TASK_FAILED", "reason": "REASON_CONTAINER_LAUNCH_FAILED", "message": "no space"}}}'
    waiting_job "$THREE_HOSTS"
    run -75 cebatch submit job.jdl
    contains "$output" 'TASK_FAILED on node3: no space'
    equals "$(frameworks) $(calls ACCEPT | wc -l)" '0 2'
    [[ ! -e runs ]]
}

@test "an array of which one task is refused goes on, and says which" {
    server set '{"refuse": {"cebatch.1.0": {"state": "TASK_DROPPED", "message": "no room"}}}'
    job 'JobType = "Parametric"; Parameters = {"a", "b"};'
    run -1 --separate-stderr cebatch submit --wait job.jdl
    equals "$(field "$output" 'tasks | map(.state) | join(" ")')" 'done failed'
    contains "$(field "$output" reason)" 'it did not start: TASK_DROPPED on node1: no room'
}

@test "the master's refusals are passed on, and a withdrawn offer is not one" {
    waiting_job
    touch go
    run -65 cebatch submit --queue .. job.jdl
    contains "$output" "$(tail -n 1 "$ROOT/tests/recorded/mesos-master/stream-bad-role.recordio" | jq -r .error.message)"
    server set '{"refuse": {"cebatch.0.0": {"state": "TASK_ERROR", "message": "Not authorized to launch as user"}}}'
    run -65 cebatch submit job.jdl
    contains "$output" 'Not authorized'
    server set '{"refuse": {}, "rescind_once": true}'
    cebatch submit --wait job.jdl
    equals "$(cat runs) $(frameworks)" 'run 0'
}

@test "the wall time ends a job, and cancel does; both keep its output" {
    waiting_job 'CERequirements = "other.GLUE2ComputingShareMaxWallTime > 10";'
    run -1 --separate-stderr cebatch submit --wait --output-dir late job.jdl
    contains "$stderr" 'wall time limit of 10 s'
    waiting_job "$THREE_HOSTS"
    id=$(cebatch submit job.jdl)
    eventually 30 bash -c 'test "$(cat state/*/spool/*/run/0/work/stdout)" = before'
    cebatch cancel "$id"
    await_state "$id" cancelled
    eventually 30 cebatch output --output-dir cut "$id"
    equals "$(cat late/stdout cut/stdout | xargs) $(frameworks)" 'before before 0'
}

@test "an ACCEPT whose answer is lost gives one job, however often it is repeated" {
    server set '{"unanswered": "ACCEPT"}'
    waiting_job
    id=$(cebatch submit --id once job.jdl)
    touch go
    equals "$(cebatch submit --wait --id once job.jdl) $(cat runs) $(calls ACCEPT | wc -l)" "$id run 1"
}

@test "a master restart: a job is unknown until its agent returns, and a waiting one is placed" {
    waiting_job
    id=$(cebatch submit job.jdl)
    echo 'Executable = "/bin/true"; CpuNumber = 4; SMPGranularity = 1;' | cebatch submit --wait - &
    eventually 30 has_calls DECLINE 2
    server restart
    run cebatch status --json --set site.settle_seconds=1 "$id"
    contains "$output" '"unknown"'
    contains "$output" 'its agent has not returned'
    equals "$(cebatch sweep)" ''
    server return_agents
    is_in_state "$id" running
    server set "$(jq -n '{agents: ([range(1; 5) | {key: "node\(.)", value: {cpus: 16, mem: 16000}}] | from_entries)}')"
    wait $!
    touch go
    await_state "$id" "done"
}

@test "a cancel that a restarted master cannot carry out is not reported done" {
    waiting_job
    id=$(cebatch submit job.jdl)
    server restart
    run -75 cebatch cancel "$id"
    contains "$output" 'cannot end the job until node1 returns'
    is_in_state "$id" unknown
    server 'lose_agent?name=node1'
    run -0 cebatch cancel "$id"
    contains "$output" 'if that returns, run cebatch sweep'
    server return_agents
    contains "$(cebatch sweep)" 'its record says that its job is over'
    equals "$(field "$id" state) $(frameworks)" 'cancelled 0'
}

@test "a job that the master's ACLs hide is unknown, and neither status nor sweep ends it" {
    waiting_job
    server set '{"misses_hang_ups": true}'
    id=$(cebatch submit job.jdl)
    for submitter in connected gone; do
        for hidden in tasks frameworks; do
            server set "{\"hidden\": \"$hidden\"}"
            equals "$submitter, $(field "$id" 'state + ": " + .reason')" \
                "$submitter, unknown: the master has the job, but its ACLs hide the tasks from this account"
            cebatch sweep >swept
            cebatch sweep --all-users --set "site.state_dir=$PWD/admin" >>swept
            equals "$(<swept)" ''
        done
        server set '{"hidden": null, "misses_hang_ups": false}'
        eventually 60 is_detached
    done
    touch go
    await_state "$id" "done"
}

@test "a cancel that the master forbids leaves the job running" {
    waiting_job
    id=$(cebatch submit job.jdl)
    server set '{"canned": {"/api/v1": "403-teardown"}}'
    run -65 cebatch cancel "$id"
    contains "$output" 'answered 403'
    is_in_state "$id" running
}

@test "an offer that is rescinded while it is held is not used" {
    job 'CpuNumber = 4; SMPGranularity = 1;'
    server set '{"agents": {"lost": {"cpus": 1, "mem": 900}, "a": {"cpus": 1, "mem": 900}, "useless": {"cpus": 1, "mem": 1}}}'
    cebatch submit --wait --set mesos.offer_hold_seconds=60 job.jdl &
    eventually 30 has_calls DECLINE
    server 'lose_agent?name=lost'
    server set "$(jq -n '{agents: ([("a", "b", "c", "d") | {key: ., value: {cpus: 1, mem: 900}}] | from_entries)}')"
    wait $!
    equals "$(calls SUBSCRIBE | wc -l) $(calls ACCEPT ".body$TASK.agent_id.value" | sort | xargs)" '1 a b c d'
}

@test "a job that is to run as another account is warned of the private spool" {
    job
    run -0 cebatch submit --dry-run --set mesos.user=other job.jdl
    contains "$output" '[other-user]'
    cebatch submit --dry-run --strict --set mesos.user=other --set site.shared_filesystem=no job.jdl
}

@test "a job on a lost agent is unknown until that returns, and can be cancelled" {
    waiting_job
    id=$(cebatch submit job.jdl)
    server 'lose_agent?name=node1'
    equals "$(field "$id" state): $(field "$id" reason)" 'unknown: its agent is unreachable; the job may still be running'
    server return_agents
    is_in_state "$id" running
    server 'lose_agent?name=node1'
    cebatch cancel "$id"
    await_state "$id" cancelled
}

@test "a job that loses one of its other hosts fails, and frees the rest" {
    waiting_job "$THREE_HOSTS"
    id=$(cebatch submit job.jdl)
    server 'kill_task?id=cebatch.0.2'
    await_state "$id" failed
    contains "$(field "$id" reason)" 'it has lost host 2 (TASK_FAILED: Command terminated with signal Killed)'
    equals "$(frameworks)" 0
}

@test "the sweep for all accounts frees a job that has lost a host, and its owner learns why" {
    waiting_job "$THREE_HOSTS"
    id=$(cebatch submit job.jdl)
    server 'kill_task?id=cebatch.0.1'
    eventually 30 bash -c 'cebatch sweep --all-users --set "site.state_dir=$PWD/admin" | grep "has lost a host"'
    contains "$(frameworks) $(field "$id" state): $(field "$id" reason)" '0 failed: it has lost host 1 (TASK_FAILED'
}

@test "with no shared file system, results and outputs come from the agent" {
    site '[site]' 'shared_filesystem = no'
    script_job 'printf "\xff\0x"; mkdir -p d/e d/empty; echo deep >d/e/f' 'Epilogue = "/bin/false";'
    sed -i 's/"stderr"}/"d"}/' job.jdl
    run -1 --separate-stderr cebatch submit --wait job.jdl
    contains "$stderr" 'epilogue failed'
    cebatch output --output-dir out "$output"
    equals "$(od -An -tx1 out/stdout | xargs) $(cat out/d/e/f)" 'ff 00 78 deep'
    [[ -d out/d/empty ]]
    waiting_job 'CERequirements = "other.GLUE2ComputingShareMaxWallTime > 10";'
    run -1 cebatch submit --wait --output-dir late job.jdl
    equals "$(cat late/stdout)" before
}

@test "output says so when the agent has deleted the sandbox" {
    site '[site]' 'shared_filesystem = no'
    script_job 'echo precious'
    id=$(cebatch submit job.jdl)
    await_state "$id" "done"
    rm -r servers/sandboxes/frameworks/*
    run -66 cebatch output --output-dir out "$id"
    contains "$output" "no longer has the job's sandbox [transfer]"
}

@test "an exit code that Mesos has lost is read from the sandbox" {
    site '[site]' 'shared_filesystem = no'
    waiting_job
    id=$(cebatch submit job.jdl)
    server 'lose_agent?name=node1'
    touch go
    eventually 30 bash -c 'ls servers/sandboxes/frameworks/*/executors/*/runs/latest/job/run/0/result'
    server return_agents
    await_state "$id" "done"
}

@test "a real master's endings tell an exit code, a signal and the wall time apart" {
    recorded=$(tail -n 1 "$ROOT/tests/recorded/mesos-master/get-tasks-four-endings.reply.http" | jq -c '.get_tasks.tasks[] |= (.task_id.value = "cebatch.0.0")')
    server set "$(jq '{canned: {"/api/v1": {status: 200, body: tojson}, "/tasks": {status: 200,
        body: ({tasks: [.get_tasks.tasks[] | {id: .task_id.value, framework_id: .framework_id.value, state}]} | tojson)}}}' <<<"$recorded")"
    mapfile -t ids < <(jq -r '"mesos/20261225/" + .get_tasks.tasks[].framework_id.value' <<<"$recorded")
    run -0 cebatch status --json "${ids[@]}"
    has_line "$(jq -r '"\(.state) \(.exit_code) \(.reason)"' <<<"$output")" 'done 0 null' 'failed 3 exit code 3' \
        'failed 139 killed by signal 11 (SIGSEGV)' 'failed null killed at the wall time limit'
}

@test "many jobs are read from one listing, page by page" {
    server set '{"other_tasks": 1100}'
    waiting_job
    cebatch submit job.jdl job.jdl job.jdl job.jdl job.jdl job.jdl job.jdl job.jdl job.jdl
    equals "$(cebatch status --json | jq -r .state | uniq -c | xargs)" '9 running'
    equals "$(requests '.path | select(startswith("/tasks")) | sub(".*offset="; "")' | xargs)" '0 500 1000'
}

@test "sweep removes abandoned and ended frameworks, stores the result, and spares live jobs" {
    waiting_job
    live=$(cebatch submit job.jdl)
    ended=$(echo 'Executable = "/bin/false";' | cebatch submit -)
    job 'CpuNumber = 64;'
    cebatch submit --id killed job.jdl &
    eventually 30 has_calls DECLINE 3
    eventually 30 has_calls SUBSCRIBE 3
    kill -KILL $!
    eventually 30 is_detached
    eventually 30 bash -c 'test "$(cebatch sweep --dry-run | wc -l)" = 2'
    equals "$(frameworks) $(cebatch sweep --set mesos.user=other)" '3 '
    run -0 cebatch sweep --json
    has_line "$(jq -r .reason <<<"$output")" 'its job has ended' 'its submitter went away before the job started'
    equals "$(frameworks '.[].id')" "${live##*/}"
    server restart
    equals "$(field "$ended" exit_code)" 1
}

@test "sweep keeps another account's result for result_seconds, and only --all-users reaches it" {
    job
    cebatch submit --set "site.state_dir=$PWD/theirs" --set mesos.user=other job.jdl
    eventually 30 bash -c 'cebatch sweep --all-users --dry-run --set mesos.result_seconds=1 | grep "would remove"'
    equals "$(cebatch sweep --all-users)$(cebatch sweep --set mesos.result_seconds=1)" ''
    cebatch sweep --quiet --all-users --set mesos.result_seconds=1
    equals "$(frameworks)" 0
}
