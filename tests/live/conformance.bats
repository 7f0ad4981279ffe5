#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What every live back end must do.
# Back ends: slurm sge local
#
# By hand, against any scheduler whose nodes share /tmp with this host:
#   CONFORMANCE_SITE=my.conf bats tests/live/conformance.bats
#   CONFORMANCE_HOSTS=3           if it has several hosts with 4 free cores each
#   CONFORMANCE_SPOOLS=/home/me   a directory for the spools, where jobs are to stage
#   CONFORMANCE_DOWN='NAME=value' variables under which the scheduler's commands cannot reach it,
#                                 or `cebatch --set ...` options that do the same
# Tests at a time: 3

load ../lib/common

use_backend() {
    common_setup
    case ${CONFORMANCE_SITE:+own}${CONFORMANCE_BACKEND:-} in
    own*) cat "$CONFORMANCE_SITE" >>"$CEBATCH_SITE" ;;
    sge) need_gridengine ;;
    slurm) need_slurm ;;
    *) site 'backend = local' ;;
    esac
    [[ -z ${CONFORMANCE_SPOOLS:-} ]] || site '[site]' "spool_dir = $(mktemp -d -p "$CONFORMANCE_SPOOLS")"
    job
    BACKEND=$(cebatch describe job.jdl | jq -r .backend)
}

setup() {
    use_backend
}

teardown() {
    cebatch status --json | jq -r 'select(.state | test("pending|held|running")) | .id' | xargs -r cebatch cancel
}

skip_for() {
    [[ " $1 " != *" $BACKEND "* ]] || skip "$BACKEND $2"
}

# Shell text that prints one line for each core that the scheduler granted, with its host.
GRANTED='
if [ -n "${PE_HOSTFILE:-}" ]; then granted=$(awk "{ n += \$2 } END { print n }" "$PE_HOSTFILE")
elif [ "${SLURM_JOB_NUM_NODES:-}" = 1 ]; then granted=$SLURM_CPUS_ON_NODE
fi
[ "$(wc -l <"$CEBATCH_HOSTFILE")" = "${granted:-$(wc -l <"$CEBATCH_HOSTFILE")}" ] && cat "$CEBATCH_HOSTFILE"'

@test "cores: a 4-core job gets 4 cores on one host" {
    script_job "$GRANTED" 'CpuNumber = 4;'
    cebatch submit --wait --output-dir out job.jdl
    equals "$(uniq -c out/stdout | awk '{ print $1 }' | xargs)" 4
}

@test "layout: an MPI job gets all its cores" {
    script_job "$GRANTED" 'JobType = "MPICH"; CpuNumber = 3;'
    cebatch submit --wait --output-dir out job.jdl
    equals "$(wc -l <out/stdout)" 3
}

@test "layout: 5 cores at 3 on each host are two hosts, of 3 and at least 2" {
    script_job "$GRANTED" 'CpuNumber = 5; SMPGranularity = 3;'
    if ((${CONFORMANCE_HOSTS:-1} > 1)); then
        cebatch submit --wait --output-dir out job.jdl
        [[ $(sort out/stdout | uniq -c | awk '{ print $1 }' | sort -r | xargs) == 3\ [23] ]]
    else # with one host, the same attributes for one host
        sed -i 's/CpuNumber = 5/CpuNumber = 3/' job.jdl
        cebatch submit --wait --output-dir out job.jdl
        equals "$(uniq -c out/stdout | awk '{ print $1 }' | xargs)" 3
    fi
}

@test "limits: a job within its time and memory runs" {
    script_job 'echo fits' 'CpuNumber = 2;' \
        'CERequirements = "other.GlueCEPolicyMaxWallClockTime > 5 && other.GlueCEPolicyMaxCPUTime > 10 &&
            other.GlueHostMainMemoryRAMSize > 301 && other.GlueHostMainMemoryVirtualSize > 601";'
    cebatch submit --wait --output-dir out job.jdl
    equals "$(cat out/stdout)" fits
}

@test "limits: a job over its wall time is killed, says so, and keeps its output" {
    script_job 'echo before; sleep 600 && echo after' 'CERequirements = "other.GLUE2ComputingShareMaxWallTime > 10";'
    run -1 --separate-stderr cebatch submit --wait --output-dir out job.jdl
    is_in_state "$output" failed
    contains "$(field "$output" reason)" 'wall time'
    equals "$(cat out/stdout)" before
}

@test "limits: with enforce_ram, processes that together exceed their RAM are killed" {
    script_job 'echo before; for _ in 1 2 3; do python3 -c "import time; x = b\"x\" * (60 << 20); time.sleep(120)" & done; wait' \
        'CERequirements = "other.GlueHostMainMemoryRAMSize > 130";'
    run -1 --separate-stderr cebatch submit --wait --set site.enforce_ram=yes --output-dir out job.jdl
    contains "$(field "$output" reason)" 'memory limit of 130 MiB'
    equals "$(cat out/stdout)" before

    # Without it, the two that leave RAM alone say so, and the same job lives.
    [[ $BACKEND == sge || $BACKEND == local ]] || return 0
    sed -i 's/sleep(120)/sleep(2)/' payload.sh
    run -0 cebatch submit --wait --explain job.jdl
    contains "$output" 'the wrapper does not enforce it (site.enforce_ram = no)'
}

@test "arguments and environment arrive as text" {
    script_job 'printf "[%s]" "$@" "$LIST" "$RAW" "$GROWN"' \
        "Arguments = \"'cost \$5' 'a&b' '(x)' a  b '\\n#\$ -q x\\n#PBS -q x\\n#SBATCH -p x' \$LIST '*' '' \\\"it's\\\"\";" \
        "Environment = {\"LIST=a,b c\", \"RAW='\$HOME \\\"q\\\"'\", \"GROWN=\${LIST}d\"};"
    cebatch submit --wait --output-dir out job.jdl
    equals "$(cat out/stdout)" $'[cost $5][a&b][(x)][a][b][\n#$ -q x\n#PBS -q x\n#SBATCH -p x][a,b][c][*][][it\'s][a,b c][$HOME "q"][a,b cd]'
}

@test "an awkward name is accepted, and kept in the record" {
    run -0 --separate-stderr cebatch submit --wait "$ROOT/tests/cases/awkward-name.jdl"
    equals "$(field "$output" name)" '2024 run 1/12: a@b'
}

@test "exit codes come back, 99 and 100 too, and the job runs once" {
    for code in 0 3 99 100; do
        printf 'Executable = "/bin/sh"; Arguments = "-c '\''echo %s >>%s/runs; exit %s'\''";\n' "$code" "$PWD" "$code" >"$code.jdl"
    done
    run -1 --separate-stderr cebatch submit --wait 0.jdl 3.jdl 99.jdl 100.jdl
    equals "$(cebatch status --json "${lines[@]}" | jq -r '"\(.state):\(.exit_code)"' | xargs)" 'done:0 failed:3 failed:99 failed:100'
    equals "$(sort -n runs | xargs)" '0 3 99 100'
}

@test "a signal, a missing executable and a failed prologue are told apart" {
    echo 'Executable = "/bin/sh"; Arguments = "-c '\''kill -SEGV $$'\''";' >signal.jdl
    echo 'Executable = "/no/such/program";' >missing.jdl
    echo 'Executable = "/bin/true"; Prologue = "/bin/sh"; PrologueArguments = "-c '\''echo no software; exit 4'\''";' >prologue.jdl
    printf '#!/bin/sh\r\n' >windows.sh
    echo 'Executable = "windows.sh"; InputSandbox = "windows.sh";' >windows.jdl
    run -1 --separate-stderr cebatch submit --wait signal.jdl missing.jdl prologue.jdl windows.jdl
    equals "$(field "${lines[0]}" reason)" 'killed by signal 11 (SIGSEGV)'
    contains "$(field "${lines[1]}" reason)" 'missing executable: /no/such/program'
    equals "$(field "${lines[2]}" reason)" 'prologue failed: exit code 4: no software'
    equals "$(field "${lines[3]}" reason)" 'missing executable: windows.sh has Windows line ends'
}

@test "cancel ends a running job, and keeps what it wrote" {
    script_job "echo before; echo \$\$ >$PWD/pid; exec sleep 600"
    id=$(cebatch submit job.jdl)
    eventually 60 test -s pid
    await_state "$id" running
    cebatch cancel "$id"
    await_state "$id" cancelled
    eventually 60 bash -c "! grep -qs sleep /proc/$(cat pid)/cmdline"
    cebatch output --output-dir out "$id"
    equals "$(cat out/stdout)" before
    cebatch cancel "$id"
}

@test "hold keeps a job from starting, release lets it, and a waiting job can be cancelled" {
    skip_for 'mesos marathon' 'has no queue to hold a job in'
    script_job "touch $PWD/ran"
    kept=$(cebatch submit --hold job.jdl)
    doomed=$(cebatch submit --hold job.jdl)
    cebatch hold "$kept"
    is_in_state "$kept" held
    cebatch cancel "$doomed"
    await_state "$doomed" cancelled
    equals "$(field "$doomed" exit_code)" null
    [[ ! -e ran ]]
    cebatch release "$kept"
    await_state "$kept" "done"
    run -65 cebatch hold "$kept"
}

@test "sandboxes: globs, standard input, prologue and epilogue, captured at submission" {
    mkdir data
    echo one >'data/a 1.txt'
    echo two >data/b.txt
    printf '#!/bin/sh\necho "$1" >>log.dat\n' >hook.sh
    printf '#!/bin/sh\ncat - a*.txt; mkdir sub; echo deep >sub/x.dat; echo main >>log.dat\n' >main.sh
    job 'Executable = "main.sh"; InputSandbox = {"main.sh", "hook.sh", "data/*.txt"}; StdInput = "b.txt";' \
        'Prologue = "hook.sh"; PrologueArguments = "'\''be fore'\''"; Epilogue = "hook.sh"; EpilogueArguments = "after";' \
        'StdOutput = "logs/out"; OutputSandbox = {"logs/out", "*.dat", "sub/*.dat"};'
    id=$(cebatch submit job.jdl)
    rm -r data hook.sh main.sh
    await_state "$id" "done"
    run -0 cebatch output --output-dir got "$id"
    equals "$(xargs <<<"$output")" 'got/log.dat got/out got/x.dat'
    equals "$(cat got/out got/log.dat got/x.dat | tr '\n' ,)" 'two,one,be fore,main,after,deep,'
}

@test "arrays: a range is one job whose tasks each get their value" {
    skip_for marathon 'has no arrays'
    run -0 --separate-stderr cebatch submit --wait --output-dir out "$ROOT/tests/cases/parametric.jdl"
    equals "${#lines[@]}" 1
    equals "$(cat out/0/out.1 out/1/out.2 out/2/out.3 | xargs)" '1 2 3'
    equals "$(field "$output" 'tasks | map(.state) | join(" ")')" 'done done done'
}

@test "arrays: a list with inputs of its own, where one task fails" {
    skip_for marathon 'has no arrays'
    echo 0 >in.good
    echo 7 >'in.b d'
    job 'JobType = "Parametric"; Parameters = {"good", "b d"}; InputSandbox = "in._PARAM_";' \
        'Executable = "/bin/sh"; Arguments = "-c '\''exit $(cat \"in.$ParameterValue\")'\''";'
    run -1 --separate-stderr cebatch submit --wait job.jdl
    equals "$(field "$output" 'tasks | map("\(.state):\(.exit_code)") | join(" ")')" 'done:0 failed:7'
    equals "$(field "$output" state) $(field "$output" exit_code)" 'failed 7'
}

@test "arrays: all tasks can be held, released and cancelled" {
    skip_for 'mesos marathon' 'has no queue to hold a job in'
    job 'JobType = "Parametric"; Parameters = 3; Executable = "/bin/sleep"; Arguments = "600";'
    id=$(cebatch submit --hold job.jdl)
    await_state "$id" held # Torque 2 takes a moment to create the tasks
    equals "$(field "$id" reason | cut -d ';' -f 1)" '3 held'
    cebatch release "$id"
    await_state "$id" running
    cebatch cancel "$id"
    await_state "$id" cancelled
    equals "$(field "$id" 'tasks | map(.state) | unique | join(" ")')" cancelled
}

@test "--id: repeated and concurrent submissions give one job and one run" {
    script_job "echo run >>$PWD/runs"
    for n in 1 2 3 4; do cebatch submit --id once job.jdl >"id.$n" & done
    wait
    id=$(cebatch submit --wait --id once job.jdl)
    equals "$(cat id.? | uniq -c | xargs)" "4 $id"
    equals "$(cat runs)" run
    echo 'CpuNumber = 2;' >>job.jdl
    run -65 cebatch submit --id once job.jdl
    contains "$output" '[key-in-use]'
}

# As if the submitter had been killed before it could record the id.
forget_id() {
    rm state/*/*.id
    jq '.native_id = null | .id = null | .ended = []' state/*/"$1".json >record
    cp record state/*/"$1".json
}

@test "--id: a lost id is found again, while the job lives and after it has ended" {
    script_job "echo run >>$PWD/runs; until [ -e $PWD/go ]; do sleep 0.2; done"
    hold=(--hold)
    [[ $BACKEND != m* ]] || hold=()
    id=$(cebatch submit "${hold[@]}" --id lost job.jdl)
    forget_id lost
    equals "$(cebatch submit --id lost job.jdl)" "$id"
    ((${#hold[@]} == 0)) || cebatch release "$id"
    touch go
    await_state "$id" "done"
    forget_id lost
    equals "$(cebatch submit --id lost job.jdl)" "$id"
    equals "$(cat runs)" run
}

while_down() {
    local how
    case ${CONFORMANCE_DOWN:+own}$BACKEND in
    own*) read -ra how <<<"$CONFORMANCE_DOWN" ;;
    sge) how=("SGE_QMASTER_PORT=$("$ROOT/tools/free-port")") ;;
    slurm)
        sed "s/^SlurmctldPort=.*/SlurmctldPort=$("$ROOT/tools/free-port")\nMessageTimeout=1/" "$SLURM_CONF" >down.conf
        how=("SLURM_CONF=$PWD/down.conf")
        ;;
    esac
    if [[ ${how[0]} == --* ]]; then cebatch "$@" "${how[@]}"; else env "${how[@]}" cebatch "$@"; fi
}

@test "scheduler down: nothing is submitted, and a live job is never reported done" {
    [[ -n ${CONFORMANCE_DOWN:-} || $BACKEND == sge || $BACKEND == slurm ]] || skip "$BACKEND: no scheduler that could be down is named"
    job 'Executable = "/bin/sleep"; Arguments = "600";'
    id=$(cebatch submit job.jdl)
    run -75 --separate-stderr while_down submit --id later job.jdl
    equals "$output" ''
    contains "$stderr" '[scheduler-unavailable]'
    run -75 --separate-stderr while_down status --json "$id"
    equals "$(jq -r .state <<<"$output")" unknown
    run -75 while_down cancel "$id"
    await_state "$id" running
    cebatch submit --id later job.jdl
}

@test "DIRAC: each parametric job runs with its cores, and its default streams come back" {
    printf '#!/bin/sh\necho "$1 $DIRAC_PROCESSORS"; [ "$2" = "$DIRACJOBID" ]\n' >run.sh
    job 'Executable = run.sh; Arguments = "%s %j"; Parameters = {a, b}; NumberOfProcessors = 2;' \
        'InputSandbox = run.sh; OutputSandbox = {std.out, std.err};'
    cebatch submit --wait --output-dir out job.jdl
    equals "$(cat out/*/std.out | xargs)" 'a 2 b 2'
}
