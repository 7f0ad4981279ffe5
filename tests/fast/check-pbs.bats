#!/usr/bin/env bats
# shellcheck disable=SC2154
# probe, check and init on saved output of Torque 2.5.13, Torque 6.1.3 and OpenPBS 23.06.
# Each has wn01 and wn02 (4 cores, nonGPU), and gpu01 and gpu02 (8 cores, GPU); gpu02 is down.

load ../lib/common

CASE=$ROOT/examples/oversized-defaults
RECORDED=$ROOT/tests/recorded

# server NAME [OPTION]...: writes cluster.json.
server() {
    cebatch probe --quiet --qmgr "$RECORDED/$1/qmgr_-c_p_s.out" --pbsnodes "$RECORDED/$1/pbsnodes_-a.out" "${@:2}" >cluster.json
}

# judged FILTER OPTION...: one job.jdl on cluster.json, through jq.
judged() {
    exiting '0 1' cebatch check --json --cluster cluster.json "${@:2}" job.jdl 2>/dev/null | jq -r "$1"
}

minutes() {
    echo "CERequirements = \"other.GlueCEPolicyMaxWallClockTime > $1\";"
}

@test "oversized defaults under Maui are told as three causes, each with its source, nearest node and fix" {
    job
    run -1 --separate-stderr cebatch check --json --queue batch \
        --qmgr "$CASE/qmgr-print-server.txt" --pbsnodes "$CASE/pbsnodes-x.xml" job.jdl
    equals "$(jq -r '.causes[] | "\(.verdict) | \(.from) | \(.nearest)"' <<<"$output")" \
        'never | resources_default.neednodes = 1:ppn=1 of queue batch | null
never | resources_default.mem = 2000mb of queue batch | wn01, which has 984 MiB of RAM
never | resources_default.pvmem = 16000mb of queue batch | wn01, which has 1996 MiB of RAM and swap'
    contains "$output" "qmgr -c 'unset queue batch resources_default.pvmem'"
}

@test "oversized defaults: each is enough alone, pbs_sched ignores them, and a missing queue hides none" {
    job
    for kept in mem pvmem neednodes none; do
        grep -vP "resources_default\.(?!$kept )(mem|pvmem|neednodes) " "$CASE/qmgr-print-server.txt" >qmgr.txt
        cebatch probe --qmgr qmgr.txt --pbsnodes "$CASE/pbsnodes-x.xml" >cluster.json
        equals "$(judged '.causes | length' --queue batch)" "$([[ $kept == none ]] && echo 0 || echo 1)"
    done
    cebatch probe --qmgr "$CASE/qmgr-print-server.txt" --pbsnodes "$CASE/pbsnodes-x.xml" >cluster.json
    equals "$(judged .verdict --queue batch --set pbs.scheduler=pbs_sched)" now
    equals "$(judged '.causes | length')" 4
    run -1 cebatch check --cluster cluster.json --all-queues
    contains "$output" 'queue batch: never starts'
}

@test "an absurdly large default is quoted at its true size" {
    job
    sed 's/resources_default.mem = .*/resources_default.mem = 100000tb/' "$CASE/qmgr-print-server.txt" >qmgr.txt
    cebatch probe --qmgr qmgr.txt --pbsnodes "$CASE/pbsnodes-x.xml" >cluster.json
    contains "$(judged '.causes | tostring' --queue batch)" 'has 104857600000 MiB of RAM'
}

@test "a dump as a mail quotes it, and each format of pbsnodes, give the same snapshot" {
    same() { equals "$(jq -S '.queues, (.nodes[] | {hosts, state, total, properties})' "$1")" "$(jq -S '.queues, (.nodes[] | {hosts, state, total, properties})' cluster.json)"; }
    server torque-6
    for file in qmgr_-c_p_s pbsnodes_-a; do
        { printf '\xef\xbb\xbfHere it is:\n'; sed 's/^ */> /; s/$/\r/' "$RECORDED/torque-6/$file.out"; printf '\nThanks\n'; } >"$file"
    done
    cebatch probe --qmgr qmgr_-c_p_s --pbsnodes pbsnodes_-a >mailed.json
    same mailed.json
    cebatch probe --qmgr qmgr_-c_p_s --pbsnodes "$RECORDED/torque-6/pbsnodes_-x.out" >xml.json
    same xml.json
    server openpbs
    cebatch probe --qmgr "$RECORDED/openpbs/qmgr_-c_p_s.out" --pbsnodes "$RECORDED/openpbs/pbsnodes_-av_-F_json.out" >json.json
    equals "$(jq -cS '[.dialect, .nodes[].total]' json.json)" "$(jq -cS '[.dialect, .nodes[].total]' cluster.json)"
}

@test "a dump that a mail program wrapped or encoded gives the same snapshot" {
    nodes() { jq -S '.queues, (.nodes[] | {hosts, state, total, properties})' "$@"; }
    server torque-6
    for mangling in "fold -s -w 60" "fold -w 53" "python3 -m quopri" "sed s/\x20/\xc2\xa0/g" "sed /properties/s/=\x20/=\n/;G"; do
        $mangling <"$RECORDED/torque-6/pbsnodes_-a.out" >nodes.txt
        sed 's/neednodes = /neednodes =\n/' "$RECORDED/torque-6/qmgr_-c_p_s.out" >qmgr.txt
        equals "$mangling $(cebatch probe --quiet --qmgr qmgr.txt --pbsnodes nodes.txt | nodes)" "$mangling $(nodes cluster.json)"
    done
}

@test "memory that a dump has lost refuses no job, and lost cores refuse the dump" {
    job 'CERequirements = "other.GlueHostMainMemoryRAMSize > 500 && other.GlueHostMainMemoryVirtualSize > 500";'
    for status in physmem=1000000kb totmem=1000000kb,physmem=10; do
        printf 'n1\n state = free\n np = 2\n status = %s\n' "$status" >nodes.txt
        cebatch probe --qmgr "$RECORDED/torque-6/qmgr_-c_p_s.out" --pbsnodes nodes.txt >cluster.json
        equals "$(judged .verdict --queue plain)" now
    done
    printf 'n2\n state = free\n' >>nodes.txt
    run -66 cebatch probe --qmgr "$RECORDED/torque-6/qmgr_-c_p_s.out" --pbsnodes nodes.txt
    contains "$output" 'how many cores n2 has'
}

@test "on Torque a host may be named twice, and a route passes a queue that may turn the job away" {
    server torque-6
    job
    equals "$(judged .verdict --queue plain --set 'rule a.directive=-l nodes=gpu02+gpu02')" down
    jq '.queues.short["resources_default.pmem"] = "999gb"' cluster.json >oversized.json
    cp oversized.json cluster.json
    equals "$(judged .verdict --queue route)" down
    jq '.queues.short.disallowed_types = "job_array"' oversized.json >cluster.json
    equals "$(judged '.verdict + " " + .place' --queue route)" 'now queue long'
}

@test "on OpenPBS, booleans, floats, unset amounts, repeated requests and reservations refuse no job" {
    printf '%s\n' 'resources: "ncpus, mem, ghz, scratch"' 'resource_unset_infinite: "scratch"' >sched_config
    server openpbs --sched-config sched_config
    jq '.resources += {ghz: {type: "float"}, scratch: {type: "size"}}' cluster.json >more.json && mv more.json cluster.json
    job
    for property in GPU=1 GPU=y ghz=2.5 scratch=1gb; do
        run -0 cebatch check --cluster cluster.json --queue plain --set "rule a.node_property=$property" job.jdl
    done
    equals "$(judged .verdict --queue plain --set 'rule a.directive=-l select=1:ncpus=99')" now
    equals "$(judged '.doubts[]' --queue R337)" 'qmgr does not print queue R337, so the job is not judged'
}

@test "files that are swapped or cut short are refused" {
    run -66 cebatch probe --qmgr "$CASE/pbsnodes-x.xml" --pbsnodes "$CASE/qmgr-print-server.txt"
    contains "$output" 'has no queue'
    head -c -200 "$RECORDED/torque-6/pbsnodes_-x.out" >short.xml
    run -66 cebatch probe --qmgr "$CASE/qmgr-print-server.txt" --pbsnodes short.xml
    contains "$output" 'cut short'
    run -64 cebatch probe --qmgr "$CASE/qmgr-print-server.txt"
}

@test "routing takes the first destination that fits, and maxima name the limit" {
    for name in torque-2 torque-6 openpbs; do
        server $name
        job "$(minutes 30)"
        equals "$(judged .place --queue route)" 'queue short'
        job "$(minutes 31)"
        equals "$(judged .place --queue route)" 'queue long'
        job "$(minutes 6000)"
        equals "$(judged '[.verdict, .place, .elsewhere[].place] | join(",")' --queue route)" 'never,queue short,queue long'
        job 'CERequirements = "other.GlueCEPolicyMaxWallClockTime > 6000 && other.GlueHostMainMemoryRAMSize > 17000";'
        causes=$(judged '.causes[].cause')
        contains "$causes" '100:00:00 of walltime is above resources_max.walltime = 48:00:00 of queue batch'
        contains "$causes" '17000 MiB of mem is above resources_max.mem = 16gb'
    done
}

@test "resources_max.ncpus limits the cores on OpenPBS, and only procct does on Torque" {
    job 'CpuNumber = 3;'
    server openpbs
    equals "$(judged .verdict --queue cpus)" never
    server torque-6
    equals "$(judged .verdict --queue cpus)" down
    equals "$(judged .verdict --queue procct)" never
}

@test "never, down and not now are told apart" {
    for name in torque-2 torque-6 openpbs; do
        server $name
        job 'CpuNumber = 9;'
        equals "$(judged .verdict --queue plain)" never
        job 'CpuNumber = 16; SMPGranularity = 8;'
        equals "$(judged '.verdict + ": " + .causes[0].fix' --queue plain)" 'down: bring back gpu02, or ask for at most 1 node'
        job 'CpuNumber = 8;'
        equals "$(judged .verdict --queue plain)" later
        job
        equals "$(judged .verdict --queue plain) $(judged .verdict --queue stopped) $(judged .verdict --queue closed)" 'now down down'
        contains "$(judged '.causes[0].fix' --queue plian)" 'did you mean plain?'
    done
}

@test "Maui joins a job's property with the queue's neednodes, and pbs_sched does not" {
    server torque-2
    site '[rule gpu]' 'node_property = GPU'
    job
    contains "$(judged '.causes[0].cause')" 'no node of queue batch has all of 1 core, the property GPU, the property nonGPU'
    equals "$(judged .verdict --set pbs.scheduler=pbs_sched)" later
}

@test "OpenPBS matches ngpus only if sched_config lists it, and --config says so" {
    job 'GPUNumber = 3;'
    echo 'resources: "ncpus, mem, arch, host, vnode"' >sched_config
    server openpbs --sched-config sched_config
    equals "$(judged .verdict --queue plain)" unknown
    contains "$(judged '.doubts[]' --queue plain)" 'ngpus=3 is not judged, although no node has that much'
    run -0 cebatch check --config --cluster cluster.json
    contains "$output" 'OpenPBS does not schedule ngpus'
    contains "$output" '[not-scheduled]'
    run -78 cebatch check --config --strict --cluster cluster.json

    echo 'resources: "ncpus, mem, ngpus, vmem"' >sched_config
    server openpbs --sched-config sched_config
    equals "$(judged '.causes[0].cause' --queue plain)" 'no node of queue plain has 3 of ngpus'
    run -0 cebatch check --config --strict --cluster cluster.json
    site 'backend = pbs'
    run -78 cebatch check --config --cluster cluster.json
    contains "$output" 'pbs.dialect is torque, but the server is openpbs [site-mismatch]'
}

@test "--job traces a queued job's figures to the queue's defaults" {
    server torque-2
    run -1 cebatch check --cluster cluster.json --job 354.ce01 --qstat "$RECORDED/torque-2/qstat_-f.oversized-defaults.out"
    for default in mem pvmem neednodes; do
        contains "$output" "from:    resources_default.$default"
    done
}

@test "on OpenPBS a job's own select keeps an oversized default out of its chunk" {
    server openpbs
    job
    equals "$(judged .verdict --queue oversized-defaults)" now
}

@test "init finds the dialect, the host size and the way to the GPUs" {
    server torque-6
    cebatch init --cluster cluster.json >torque.conf
    has_line "$(cat torque.conf)" 'backend = pbs' 'dialect = torque' 'cores_per_host = 8' 'node_property = GPU' 'queue = GPU'
    job 'GPUNumber = 1;'
    equals "$(judged .verdict --site torque.conf)" later
    server openpbs
    cebatch init --cluster cluster.json >openpbs.conf
    has_line "$(cat openpbs.conf)" 'dialect = openpbs' 'gpu_resource = ngpus'
    run -0 cebatch check --config --cluster cluster.json --site openpbs.conf
}

@test "identical nodes are grouped, whatever their load" {
    printf 'create queue q\nset queue q enabled = True\n' >qmgr.txt
    for number in $(seq 1000); do
        printf 'n%04d\n state = free\n np = 16\n jobs = 0-%d/1.ce\n status = physmem=%dkb\n\n' \
            "$number" $((number % 15)) $((4000000 + number % 7))
    done >nodes.txt
    run -0 --separate-stderr cebatch probe --qmgr qmgr.txt --pbsnodes nodes.txt
    equals "$(jq -c '.nodes[] | [.hosts, .count, .used_cores, .most_free.cores]' <<<"$output")" '["n[0001-1000]",1000,7985,15]'
}
