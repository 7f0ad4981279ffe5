#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# run and info.

load ../lib/common
load ../lib/mesos

setup() {
    mesos_setup mesos
}

teardown() {
    stop_servers
}

@test "run starts each rank once, here, on Mesos and on Marathon" {
    for backend in mesos marathon; do
        run -0 --separate-stderr cebatch run --backend $backend -N 3 --ntasks-per-node 2 --env 'WORD=a $b' \
            sh -c 'echo "$CEBATCH_RANK/$CEBATCH_RANKS $CEBATCH_NODE_RANK.$CEBATCH_LOCAL_RANK $WORD $0 $PWD"; echo "e$CEBATCH_RANK" >&2' "it's *"
        equals "$(sort <<<"$output")" "$(for rank in {0..5}; do echo "$rank/6 $((rank / 2)).$((rank % 2)) a \$b it's * $PWD"; done)"
        has_line "$stderr" e0 e5
    done
    equals "$(frameworks) $(apps)" '0 0'
}

@test "run says when 320 CPUs asked for will hold 480" {
    run -0 --separate-stderr cebatch run --dry-run --set site.cores_per_host=24 -N 20 --ntasks-per-node 16 hostname
    contains "$stderr" '320 CPUs asked for will hold 480: 20 exclusive nodes with 24 each [whole-nodes]'
    equals "$(jq '.accept.operations[0].launch.task_infos[0].resources[0].scalar.value' <<<"$output" | uniq -c | xargs)" '20 24'
}

@test "run gives standard input to all ranks, one or none" {
    printf 'no line break' >'in put'
    equals "$(cebatch run -N 2 -l -i 'in put' cat | sort)" $'0: no line break\n1: no line break'
    equals "$(cebatch run -N 2 -l -i 'in put' --input-to 1 cat)" '1: no line break'
    equals "$(cebatch run -N 2 -i 'in put' --input-to none cat)" ''
    run -64 cebatch run -N 2 -i 'in put' --input-to 2 cat
    run -66 cebatch run -i absent cat
}

@test "run keeps long and binary output whole, and names the ranks that fail" {
    head -c 300000 /dev/urandom >bytes
    cebatch run --backend local cat bytes >copy
    cmp bytes copy
    run -1 cebatch run -N 2 --ntasks-per-node 2 sh -c 'exit $((CEBATCH_RANK == 2 ? 7 : 0))'
    contains "$output" '1 of 4 ranks failed: rank 2: exit code 7'
    run -65 cebatch run --backend local -N 2 true
}

@test "a rank that leaves no exit code fails the run" {
    run -1 cebatch run -N 2 sh -c '[ $CEBATCH_RANK = 0 ] || kill -KILL $PPID'
    contains "$output" '1 of 2 ranks left no exit code'
}

@test "every rank has the host file, and run says what it does not pass on" {
    echo text >input
    run -0 --separate-stderr cebatch run -N 2 --shared --env NOT_SET sh -c 'cat - "$CEBATCH_HOSTFILE" | xargs' <input
    equals "$output" $'node1 node2\nnode1 node2'
    contains "$stderr" 'the tasks do not get this standard input; give them a file with --input [not-passed-on]'
    contains "$stderr" '--env names NOT_SET, which is not set here'
}

@test "run says why its job waits" {
    cebatch run --backend marathon -N 4 true 2>notes &
    eventually 30 grep 'the job is pending: 3 of 4 instances run' notes
    kill -INT $!
    wait $! || equals $? 1
    equals "$(apps)" 0
}

@test "run shows output as it comes, and Ctrl-C cancels" {
    cebatch run -N 2 sh -c 'echo $$; exec sleep 600' >pids &
    eventually 60 bash -c 'test "$(wc -l <pids)" = 2'
    kill -INT $!
    wait $! || equals $? 1
    equals "$(cebatch status --json | jq -r .state) $(frameworks)" 'cancelled 0'
    eventually 30 bash -c "! grep -qs sleep $(sed 's|.*|/proc/&/cmdline|' pids | xargs)"
}

@test "Ctrl-C while run waits for nodes leaves nothing" {
    cebatch run -N 4 true &
    eventually 30 has_calls SUBSCRIBE
    kill -INT $!
    wait $! || equals $? 75
    equals "$(frameworks) $(cebatch status --json | wc -l)" '0 0'
}

node_classes() {
    cebatch info --json "$@" | jq -r 'select(.kind == "nodes" and .nodes > 0) | "\(.state):\(.nodes):\(.cpus):\(.hosts)"' | xargs
}

@test "info shows frameworks, and compresses host lists" {
    server set "$(jq -n '{agents: ([range(14; 30), range(32; 46) | {key: "nid000\(.)", value: {cpus: 24, mem: 9000}}] | from_entries)}')"
    equals "$(node_classes --set 'mesos.nodes=nid000[14-45],login')" 'idle:30:720:nid000[14-29,32-45] down:3:null:login,nid000[30-31]'
    waiting_job "$THREE_HOSTS"
    cebatch submit --id mine job.jdl
    run -0 cebatch info
    [[ $output =~ cebatch:mine-[0-9a-f]+\ +3\ +6\ +$(id -un)\ +nid000\[14-16\] ]]
    [[ $output =~ busy\ +3\ +72\ +nid000\[14-16\] ]]
    for list in 'n[3-1]' 'n[1-' 'n[0-999999999999]' 'n[]'; do
        run -78 cebatch info --set "mesos.nodes=$list"
    done
}

@test "info refuses a list of the site's nodes that it cannot read" {
    run -78 cebatch info --set 'mesos.nodes=nid[9-1'
    contains "$output" '[bad-host-list]'
}

@test "info reads a real master's busy, disconnected, lost and drained agents" {
    for state in busy agent-disconnected agent-lost; do
        server set "{\"canned\": {\"/state\": \"state-$state\"}}"
        node_classes
    done >seen
    server set '{"canned": {"/state": "state-deactivated-drained-down", "/maintenance/status": "maintenance-status"}}'
    node_classes >>seen
    equals "$(cat seen)" 'idle:1:4:node3 busy:2:8:node[1-2]
idle:2:8:node[1-2] down:1:4:node3
idle:2:8:node[1-2] down:1:null:
unavailable:2:8:node[1-2] down:1:null:node3'
}
