#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# unblock on stand-ins for a PBS server. A file in held/ is a hold, named JOB.TYPE.
# Tests at a time: 3
load ../lib/common

REPLIES=$ROOT/tests/recorded/accounting-cron/replies
MAUI=$ROOT/tests/recorded/maui

# queued ID REQUEST [QUEUE [STATE]]
queued() {
    printf '%s\n' "Job Id: $1.ce" "    job_state = ${4:-Q}" "    queue = ${3:-plain}" \
        "    Resource_List.${request_name:-nodes} = $2" >>listing
}

# The recorded cluster: gpu01 is full, gpu02 is down, and wn01 and wn02 have cores to spare.
use_recorded() {
    cp "$REPLIES/$1/pbsnodes_-a.out" nodes
    cp "$REPLIES/$1/qstat_-Qf.out" queues
}

# A stand-in kills its caller if kill-at says "before N" or "after N", and it is the Nth command.
server_command() {
    local trip='[[ $(cat kill-at 2>/dev/null) != "WHEN $(wc -l <calls)" ]] || { kill -KILL $PPID; exit; }'
    stand_in "$1" "${trip/WHEN/before}; $2; ${trip/WHEN/after}"
}

# Jobs 1 and 2 want the full node, 3 too but an operator holds it, and 4 would fit.
setup() {
    common_setup
    site '[pbs]' "bin_dir = $PWD/bin" 'scheduler = pbs_sched' '[cron]' 'hold_seconds = 1'
    use_recorded torque6
    queued 1 1:ppn=8:GPU GPU
    queued 2 1:gpus=1
    queued 3 1:GPU GPU H
    queued 4 1
    mkdir held
    touch held/3.ce.o
    server_command pbsnodes 'cat nodes'
    server_command qstat 'if [[ $1 == -Qf ]]; then cat queues; else cat listing; fi'
    server_command qhold 'touch "held/$3.$2"'
    server_command qrls 'rm -f "held/$3.$2"'
}

# use_maui 'Idle ID...' ['Blocked ID...']: alice's jobs of 8 cores as showq lists them. checkjob says that they can run.
use_maui() {
    local list id
    site '[pbs]' 'scheduler = maui'
    for list; do
        echo "${list%% *} JOBS" | tr '[:lower:]' '[:upper:]'
        for id in ${list#* }; do
            echo "$id  alice  Idle  8  1:00:00  Tue Dec 29 04:30:02"
        done
    done >queue
    echo 'Total Jobs: 3' >>queue
    echo Reservations >reservations
    printf '%s\n' 'checking job 4' 'job can run in partition DEFAULT (8 procs available.  8 procs required)' >account
    stand_in showq 'if [[ $1 == --about ]]; then echo "defaults:  server=ce:42559  homedir=$PWD"; else cat queue; fi'
    stand_in showres 'cat reservations'
    stand_in checkjob 'cat account'
}

holds() { find held -type f -printf '%f\n' | sort | xargs; }
would_hold() { exiting 0 cebatch unblock --dry-run "$@" 2>/dev/null | sed 's/^would hold //; s/\.ce$//' | xargs; }

# Starts a run and returns once it waits with its jobs held.
start_waiting_run() {
    cebatch unblock --set cron.hold_seconds=300 >log 3>&- &
    waiting_pid=$!
    eventually 30 grep 'held 2' log
}

# A command that outlives a killed run keeps the lock until it has ended.
await_lock() { flock state/*/cron/unblock.lock true; }

@test "unblock holds the jobs that wait for full nodes, then releases them" {
    equals "$(cebatch unblock | xargs)" 'held 1.ce held 2.ce released 1.ce released 2.ce'
    has_line "$(cat calls)" 'qhold -h o 1.ce' 'qrls -h o 1.ce'
    lacks "$(cat calls)" 3.ce
    equals "$(holds)" 3.ce.o
}

@test "unblock has --dry-run, --json and --quiet" {
    equals "$(would_hold)" '1 2'
    lacks "$(cat calls)" qhold
    has_line "$(cebatch unblock --json)" '{"id":"1.ce","result":"held"}' '{"id":"2.ce","result":"released"}'
    run -0 cebatch unblock --quiet
    equals "$output" ''
}

@test "unblock does nothing unless another job would fit" {
    : >listing
    queued 1 1:ppn=8:GPU GPU
    queued 2 1:ppn=4
    queued 3 1 stopped
    queued 4 1 route
    queued 5 1 plain H
    queued 6 1:no_such_property
    equals "$(would_hold)" ''
    queued 7 1:ppn=2:nonGPU
    equals "$(would_hold)" 1
}

@test "unblock does nothing while the class has room" {
    sed -i 's/state = down/state = free/' nodes
    equals "$(would_hold)" ''
}

@test "unblock leaves arrays alone, and other queues than those of --queue" {
    queued '5[]' 1:GPU GPU
    equals "$(would_hold --queue GPU)" 1
    run -64 cebatch unblock --queue gpu
    contains "$output" 'the server has no queue gpu'
}

@test "unblock adds a queue's neednodes to the request, as Maui does" {
    sed -i '/^Queue: GPU/a\    resources_default.neednodes = GPU' queues
    queued 5 1 GPU
    equals "$(would_hold)" '1 2'
    use_maui 'Idle 1 2 5' 'Blocked 4'
    equals "$(would_hold)" '1 2 5'
}

@test "unblock does not hold a job that waits for the ordinary nodes, or for a large one" {
    sed -i '/^gpu01/,/^$/ { /jobs = /d; s/state = .*/state = free/ }' nodes
    : >listing
    queued 1 1:ppn=4:nonGPU
    queued 2 2:ppn=4:nonGPU
    queued 4 1
    equals "$(would_hold)" ''
}

@test "unblock spares a job with a reservation, and names the limit that stalls Maui" {
    use_maui 'Idle 1 2' 'Blocked 4'
    echo 'USERCFG[alice] MAXIPROC=16' >maui.cfg
    echo '1                    Job I    00:58:58     1:58:58     1:00:00    1/8    Tue Dec 29 05:29:58' >>reservations
    run -0 --separate-stderr cebatch unblock
    equals "$(xargs <<<"$output")" 'held 2.ce released 2.ce'
    contains "$stderr" 'MAXIPROC=16 of USERCFG[alice]'
    contains "$stderr" '[idle-limit]'
    contains "$stderr" 'CLASSCFG'

    echo 'USERCFG[alice] MAXIPROC=8' >maui.cfg # which the job with the reservation uses up alone
    equals "$(would_hold)" ''
}

@test "unblock holds nothing for a job that waits for its own limit, or for another user's idle jobs" {
    use_maui 'Idle 1 2' 'Blocked 4'
    cp "$MAUI/checkjob.maxjob.out" account
    equals "$(would_hold)" ''
    use_maui 'Idle 1 2' 'Blocked 4'
    sed -i '/^4 /s/alice/bob/' queue
    equals "$(would_hold)" ''
}

@test "unblock holds only the jobs that stand before an idle one that can run" {
    use_maui 'Idle 1 4 2'
    equals "$(would_hold)" 1
}

@test "unblock holds nothing while Maui does not say who has a reservation" {
    use_maui 'Idle 1 2' 'Blocked 4'
    stand_in showres 'echo "ERROR:    lost connection to server" >&2; exit 1'
    run -75 cebatch unblock
    contains "$output" 'no job is held'
    lacks "$(cat calls)" qhold
}

@test "unblock reads the nodes of Torque 2 and OpenPBS" {
    use_recorded torque2
    equals "$(would_hold)" '1 2'

    use_recorded openpbs
    site '[pbs]' 'dialect = openpbs'
    : >listing
    request_name=select
    queued 1 1:ncpus=8:ngpus=1 GPU
    queued 2 1:ncpus=1:GPU=True
    queued 3 1:ncpus=1:mem=1gb
    queued 4 1:ncpus=1
    echo '    schedselect = 1:ncpus=1:feature=GPU' >>listing
    equals "$(would_hold)" '1 2 4'
}

@test "unblock killed before or after each command leaves no job held after the next run" {
    cp listing backlog
    for step in {before,after}\ {1..7}; do
        cp backlog listing
        : >calls
        echo "$step" >kill-at
        run -137 cebatch unblock
        await_lock
        case $step in
            'after '[456] | 'before '[567]) contains "$(holds)" '.ce.o 3.ce.o' ;;
            *) equals "$(holds)" 3.ce.o ;;
        esac
        rm kill-at
        : >listing
        cebatch unblock
        equals "$(holds)" 3.ce.o
    done
}

@test "unblock killed in its wait, and again while it clears up, still frees its holds and no others" {
    start_waiting_run
    touch held/1.ce.u
    kill -KILL "$waiting_pid"
    await_lock
    : >listing
    equals "$(cebatch unblock --dry-run | xargs)" 'would release 1.ce would release 2.ce'

    : >calls
    echo 'after 1' >kill-at
    run -137 cebatch unblock
    await_lock
    rm kill-at
    equals "$(holds)" '1.ce.u 2.ce.o 3.ce.o'
    cebatch unblock --set cron.hold_type=user
    equals "$(holds)" '1.ce.u 3.ce.o'
    equals "$(cebatch unblock)" ''
}

@test "unblock does not overlap, and releases when it is told to stop" {
    start_waiting_run
    run -75 cebatch unblock
    contains "$output" '[already-running]'
    run -75 cebatch unblock --quiet
    equals "$output" ''
    equals "$(holds)" '1.ce.o 2.ce.o 3.ce.o'
    kill "$waiting_pid"
    wait "$waiting_pid"
    equals "$(holds)" 3.ce.o
}

@test "unblock sets no further hold once it is told to stop" {
    stand_in qhold 'touch "held/$3.$2"; kill $PPID'
    run -75 cebatch unblock
    equals "$(xargs <<<"$output")" 'held 1.ce released 1.ce'
}

@test "unblock sets no hold that it cannot record" {
    stand_in pbsnodes 'cat nodes; cd state/*/cron && mkdir holds'
    run ! cebatch unblock
    contains "$output" 'cannot use the record of holds'
    lacks "$(cat calls)" qhold
}

@test "unblock keeps its record while the server is down" {
    cp bin/qrls working-qrls
    stand_in qrls 'echo "qrls: cannot connect to server ce01 (errno=111) Connection refused" >&2; exit 111'
    run -75 cebatch unblock --quiet
    contains "$output" 'cannot connect to server'
    equals "$(grep -c ^qrls calls)" 1
    mv working-qrls bin/qrls
    : >listing
    equals "$(cebatch unblock | xargs)" 'released 1.ce released 2.ce'
}

@test "unblock takes a vanished job calmly" {
    for server in torque2 torque6 openpbs; do
        stand_in qhold '[[ $3 == 2.ce ]] || exit 153'
        stand_in qrls "[[ \$3 == 2.ce ]] || exit 153; cat '$REPLIES/$server/qrls.finished.err' >&2; exit 1"
        run -0 cebatch unblock
        equals "$(xargs <<<"$output")" 'held 2.ce vanished 1.ce vanished 2.ce'
    done
}

@test "unblock says who may run it, and keeps no record of refused holds" {
    stand_in qhold 'echo "qhold: Unauthorized Request  $3" >&2; exit 159'
    run -65 cebatch unblock --quiet
    contains "$output" "server's operators list"
    equals "$(would_hold)" '1 2'
}

@test "unblock stops at a damaged record, and leaves it" {
    : >listing
    cebatch unblock
    record=$(echo state/*/cron)/holds
    echo '{"format": 1, "jobs": ["1.c' >"$record"
    run ! cebatch unblock
    contains "$output" 'release the jobs that it names'
    [[ -s $record ]]
}

@test "unblock gives up on a server that hangs" {
    stand_in qstat 'exec sleep 300'
    run -75 cebatch unblock --set cron.deadline_seconds=1
    contains "$output" '[overdue]'
}
