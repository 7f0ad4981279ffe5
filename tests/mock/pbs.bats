#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The PBS back end against recorded replies of Torque 2.5.13, Torque 6.1.3 and OpenPBS 23.06.

load ../lib/common

setup() {
    common_setup
    site 'backend = pbs' 'settle_seconds = 1' '[pbs]' "bin_dir = $PWD/bin"
    job
}

# server NAME: chooses whose replies `replies` gives.
server() {
    REPLIES=$ROOT/tests/recorded/$1
    [[ $1 == openpbs ]] && DIALECT=openpbs || DIALECT=torque
    rm -rf state calls
}

pbs() {
    cebatch "$@" --set "pbs.dialect=$DIALECT"
}

# replies COMMAND EXIT_CODE FILE...
replies() {
    local file script='cat >/dev/null;'
    for file in "${@:3}"; do
        script+="cat '$REPLIES/$file'$([[ $file == *.out ]] || echo ' >&2');"
    done
    stand_in "$1" "$script exit $2"
}

# as_ours FILE: the recorded reply, with the tag of the script that qsub was given last.
as_ours() {
    sed "s/<Variable_List>/&$(grep -o 'CEBATCH_TAG=.*' script),/g" "$REPLIES/$1"
}

# states NUMBER...
states() {
    exiting 0 pbs status --json "${@/#/pbs/20261225/}" | jq -r '"\(.state):\(.exit_code)"' | xargs
}

@test "qsub's id loses its server, and an array's its brackets" {
    for row in torque-2:295:303 torque-6:299:307 openpbs:309:317; do
        IFS=: read -r name plain array <<<"$row"
        server "$name"
        replies qsub 0 qsub.ok.out
        equals "$(pbs submit job.jdl)" "pbs/$(date -u +%Y%m%d)/$plain"
        replies qsub 0 qsub.array.out
        equals "$(pbs submit "$ROOT/tests/cases/parametric.jdl" | cut -d / -f 3)" "$array"
    done
    equals "$(head -n 1 calls)" 'qsub -f'
}

@test "refusals for good are 65 and those for now 75, in the server's words" {
    for row in torque-2:190:172:175:200:111 torque-6:190:172:175:200:111 openpbs:188:170:173:198:162; do
        IFS=: read -r name over unknown disabled full down <<<"$row"
        server "$name"
        for reply in "65 $over over-walltime" "65 $unknown unknown-queue" "75 $disabled queue-disabled" "75 $full queue-full" "75 $down server-down"; do
            read -r expected code file <<<"$reply"
            replies qsub "$code" "qsub.$file.err"
            run "-$expected" pbs submit job.jdl
            contains "$output" "$(tail -n 1 "$REPLIES/qsub.$file.err" | cut -c 1-40 | xargs -d '\n')"
        done
        equals "$(pbs status)" ''
    done
}

@test "every state and exit status of each version is understood" {
    server torque-2
    replies qstat 0 qstat_-x.out
    equals "$(states 295 296 297 298 299 300 301 302)" 'done:0 failed:3 failed:null running:null cancelled:null pending:null held:null pending:null'
    server torque-6
    replies qstat 0 qstat_-x.out
    equals "$(states 299 300 301 302 303 304 305 306)" 'done:0 failed:3 failed:null running:null cancelled:null pending:null held:null pending:null'
    contains "$(pbs status pbs/20261225/301)" 'wall time'
    server openpbs
    stand_in qstat "if [ \$1 = -x ]; then cat '$REPLIES/qstat_-x_-f.out'; else cat '$REPLIES/qstat_-f.out' && cat '$REPLIES/qstat.finished.err' >&2; exit 35; fi"
    equals "$(states 309 311 312 314 315 316)" 'done:0 failed:null running:null pending:null held:null pending:null'
    contains "$(pbs status pbs/20261225/311)" 'wall time'
}

@test "an exit status of 256 + a signal is the shell's 128 + that signal" {
    for name in torque-2:296 torque-6:300; do
        server "${name%:*}"
        for status in 267:139 258:130 139:139 255:255; do
            stand_in qstat "sed 's/<exit_status>3</<exit_status>${status%:*}</' '$REPLIES/qstat_-x.out'"
            equals "$(states "${name#*:}")" "failed:${status#*:}"
        done
    done
    server openpbs
    stand_in qstat "sed 's/Exit_status = 0/Exit_status = 267/' '$REPLIES/qstat_-x_-f.out'"
    equals "$(states 309)" failed:139
}

@test "one query serves several ids, though Torque answers with a document for each and fails for one" {
    for row in torque-2:300:301 torque-6:304:305; do
        server "${row%%:*}"
        replies qstat 153 qstat_-x.two-ids.out qstat.unknown.err
        IFS=: read -r _ queued held <<<"$row"
        equals "$(states "$queued" "$held" 99999)" 'pending:null held:null unknown:null'
        equals "$(wc -l <calls)" 1
    done
}

@test "an array's tasks are told apart, and commands get its brackets" {
    for row in torque-2:303 torque-6:307; do
        server "${row%:*}"
        stand_in qsub "cat >script; cat '$REPLIES/qsub.array.out'"
        id=$(pbs submit "$ROOT/tests/cases/parametric.jdl")
        as_ours qstat_-t_-x.array.out >listing
        stand_in qstat 'cat listing'
        equals "$(pbs status --json "$id" | jq -r '.state, .tasks[].state' | xargs)" 'running running held held'
        replies qdel 0
        pbs cancel "$id"
        equals "$(tail -n 1 calls)" "qdel $(cat "$REPLIES/qsub.array.out")"
    done
}

@test "a server that is down never means done" {
    for row in torque-2:255 torque-6:111 openpbs:255; do
        server "${row%:*}"
        replies qstat "${row#*:}" qstat.server-down.err
        run -75 --separate-stderr pbs status --json pbs/20261225/295
        equals "$(jq -r .state <<<"$output")" unknown
        contains "$stderr" 'cannot connect to server'
    done
}

@test "a server that forgets a job at once: the wrapper's result still tells" {
    job 'Executable = "/bin/sh"; Arguments = "-c '\''exit 3'\''";'
    for name in torque-2 openpbs; do
        server $name
        stand_in qsub "cat >script; cat '$REPLIES/qsub.ok.out'"
        id=$(pbs submit job.jdl)
        run -3 env "PBS_JOBID=$(cat "$REPLIES/qsub.ok.out")" sh script
        stand_in qstat "if [ \$1 = -x ]; then cat '$ROOT/tests/recorded/openpbs/qstat_-x.history-off.err' >&2; else cat '$REPLIES/qstat.unknown.err' >&2; exit 153; fi"
        equals "$(pbs status --json "$id" | jq -c '[.state, .exit_code]')" '["failed",3]'

        # And one that vanishes without having started is not done either.
        id=$(pbs submit job.jdl)
        equals "$(pbs status --json "$id" | jq -r .state)" unknown
        eventually 30 bash -c "cebatch status --set pbs.dialect=$DIALECT $id | grep 'failed.*lost it before it started'"
    done
}

@test "control commands tell a refusal from a server that is down, and from Torque 6's needless complaint" {
    server torque-6
    replies qstat 0 qstat_-x.out
    replies qdel 159 qdel.other-user.err
    run -65 pbs cancel pbs/20261225/304
    contains "$output" 'Unauthorized Request'
    replies qdel 111 qdel.server-down.err
    run -75 pbs cancel pbs/20261225/304
    replies qrls 70 qrls.not-held.err
    pbs release pbs/20261225/304
    replies qhold 0
    pbs hold pbs/20261225/304
    equals "$(tail -n 1 calls)" 'qhold 304'
    run -65 pbs hold pbs/20261225/299
}

@test "the wrong dialect is noticed" {
    server openpbs
    replies qstat 0 qstat_-f.out
    run -75 cebatch status --set pbs.dialect=torque pbs/20261225/312
    contains "$output" 'is pbs.dialect right?'
}

# verdict_after SED_SCRIPT: the end of job 303, which qdel ended after 16 s, in an edited reply.
verdict_after() {
    rm -rf state
    stand_in qsub 'cat >script; echo 303.ce01'
    id=$(pbs submit job.jdl)
    as_ours qstat_-x.out | sed "$1" >listing
    stand_in qstat 'cat listing'
    pbs status --json "$id" | jq -r '"\(.state): \(.reason)"'
}

@test "a kill at a limit that looks like qdel is told by the usage" {
    server torque-6
    job 'CERequirements = "Walltime > 15";'
    equals "$(verdict_after '')" 'failed: killed at the wall time limit of 15 s'
    job 'CERequirements = "Walltime > 60 && other.GlueHostMainMemoryRAMSize > 50";'
    limit='s,</exec_host>,&<Resource_List><mem>100mb</mem></Resource_List>,g'
    contains "$(verdict_after "$limit; s,wn01/3,&+wn02/0,")" 'failed: killed at the memory limit of 100 MiB'
    contains "$(verdict_after "$limit; s,wn01/3,&+wn01/2,")" 'cancelled: killed from outside'
}

@test "a number that PBS has given to another job is never believed or touched" {
    server torque-2
    stand_in qsub 'cat >/dev/null; echo 295.ce01'
    id=$(pbs submit job.jdl)
    replies qstat 0 qstat_-x.out
    replies qdel 0
    equals "$(field "$id" state): $(field "$id" reason)" 'failed: the scheduler lost it, and gave its number to another job'
    stand_in qsub 'cat >/dev/null; echo 298.ce01'
    pbs cancel "$(pbs submit job.jdl)"
    lacks "$(cat calls)" qdel
}

@test "commands get a job's server, and a cut-off submission is sought there" {
    server torque-2
    job 'QueueName = "long@ce02";'
    stand_in qsub 'cat >script; echo "End of File" >&2; exit 1'
    stand_in qstat 'printf "Job Id: 7.ce02\n    job_state = Q\n    Variable_List = %s\n" "$(grep -o "CEBATCH_TAG=.*" script)"'
    id=$(pbs submit job.jdl)
    equals "${id##*/} $(tail -n 1 calls)" '7 qstat -f @ce02'
    stand_in qstat "echo '<Data><Job><Job_Id>7.ce02</Job_Id><job_state>Q</job_state></Job></Data>'"
    replies qdel 0
    pbs cancel "$id"
    equals "$(tail -n 2 calls | xargs)" 'qstat -t -x 7.ce02 qdel 7.ce02'
    pbs cancel pbs/20261225/7.ce03
    equals "$(tail -n 1 calls)" 'qdel 7.ce03'
}

# A Torque 2 that creates one of three tasks at every second qstat -t, and passes over the others.
young_array() {
    server torque-2
    stand_in qsub 'cat >/dev/null; echo 0 >looks; echo 9[].ce'
    stand_in qstat 'row() { echo "<Job><Job_Id>9[$1].ce</Job_Id><job_state>$2</job_state></Job>"; }
        [[ $1 == -t ]] || { echo "<Data>$(row "" Q)</Data>"; exit; }
        echo $(($(<looks) + 1)) >looks
        for task in $(seq 3 | head -n $(($(<looks) / 2))); do echo "<Data>$(row "$task" Q)</Data>"; done'
    stand_in "$1" 'echo $(($(<looks) / 2)) >reached'
    id=$(pbs submit "$ROOT/tests/cases/parametric.jdl")
}

@test "Torque 2: tasks that do not exist yet are pending, and cancel and hold reach them" {
    for row in cancel:qdel hold:qhold; do
        young_array "${row#*:}"
        equals "$(field "$id" 'tasks[].state' | xargs)" 'pending pending pending'
        equals "$(field "$id" 'tasks[].state' | xargs)" 'pending pending pending'
        pbs "${row%:*}" "$id"
        equals "$(<reached)" 3
    done
}

@test "Torque: a job on a dead node says so, and only --force removes it" {
    server torque-2
    replies qstat 0 qstat_-x.out
    stand_in pbsnodes 'echo "wn01   offline"; echo "wn02   down"'
    stand_in qdel '[[ $1 == -p ]] || { echo "qdel: Server could not connect to MOM" >&2; exit 224; }'
    equals "$(field pbs/20261225/298 reason)" 'its node does not answer: wn02'
    run -65 pbs cancel pbs/20261225/298
    contains "$output" '[dead-node]'
    pbs cancel --force pbs/20261225/298
    equals "$(tail -n 1 calls)" 'qdel -p 298'
}

@test "a wrapper that SIGKILL ends has failed, unless it was first told to stop" {
    server torque-6
    job
    equals "$(verdict_after 's/<exit_status>271/<exit_status>265/' | cut -d ';' -f 1)" 'failed: killed by signal 9 (SIGKILL)'
}
