#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The stand-in for the Mesos master must refuse what the real one refused, in the same words.

load ../lib/common
load ../lib/mesos

setup() {
    mesos_setup mesos
    RECORDED=$ROOT/tests/recorded/mesos-master
}

teardown() {
    stop_servers
}

# replay NAME [FRAMEWORK_ID]: sends a recorded request to the stand-in. Prints the body and the status.
replay() {
    local request=$RECORDED/refusals/$1.request.http method path body headers=(-H Content-Type:)
    read -r method path _ <"$request"
    grep -q ^Content-Type "$request" && headers=()
    body=$(sed '1,/^\r$/d' "$request")
    [[ -z ${2:-} ]] || body=$(jq -c --arg id "$2" '.framework_id.value = $id' <<<"$body")
    curl -sS --noproxy '*' -w ' %{http_code}' -X "$method" "$MASTER$path" ${body:+--data-binary "$body"} "${headers[@]}" \
        -H @<(grep -E '^(Content-Type|Accept|Mesos-Stream-Id):' "$request" | tr -d '\r')
}

is_refused_as_recorded() {
    equals "$(replay "$@")" "$(sed '1,/^\r$/d' "$RECORDED/$1.reply.http") ${1%%-*}"
}

@test "malformed calls get the recorded refusals" {
    for name in 400-{broken-json,missing-user,no-content-type,stream-id-on-subscribe,task-without-name} \
        400-{unknown-call,unknown-framework,wrong-type} 404-path 405-get 406-accept 415-charset; do
        is_refused_as_recorded "$name"
    done
    for name in stream-bad-role stream-roles-without-multi-role; do
        equals "$(replay $name | sed '1d; s/ 200$//' | jq -c .)" "$(sed 1d "$RECORDED/$name.recordio" | jq -c .)"
    done
}

@test "a call needs its framework's open subscription" {
    job 'CpuNumber = 64;'
    cebatch submit job.jdl 3>&- &
    eventually 30 has_calls DECLINE
    framework=$(frameworks '.[0].id')
    is_refused_as_recorded 400-missing-stream-id "$framework"
    is_refused_as_recorded 400-stale-stream-id "$framework"
    kill -KILL $!
    eventually 30 is_detached
    is_refused_as_recorded 403-not-subscribed "$framework"
}

@test "a key or value that the master would drop silently fails the test that sends it" {
    curl -sS --noproxy '*' -H 'Content-Type: application/json' "$MASTER/api/v1/scheduler" -d '{"type": "ACCEPT",
        "framework_id": {"value": "x"}, "accept": {"offerIds": [], "refuse_seconds": 1, "operations": [{"type": "launch"}]}}'
    equals "$(jq -r . servers/faults)" 'the master would drop the key accept.offerIds
the master would drop the key accept.refuse_seconds
the master would drop the value launch of accept.operations[0].type'
    rm servers/faults
}
