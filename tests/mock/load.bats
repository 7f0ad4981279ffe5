#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154,SC2030,SC2031
# How often the scheduler is asked, what a shared list may answer, and what an ended job leaves.

load ../lib/common
load ../lib/gateway

# A Slurm whose queue is the directory ./queue, with a row in each file.
setup() {
    gateway_setup
    mkdir queue scripts
    site '[site]' 'backend = slurm' 'settle_seconds = 1' '[slurm]' "bin_dir = $PWD/bin" '[gateway]' 'shared_dirs = /' \
        "sudo = $PWD/bin/sudo"
    stand_in sbatch "cd $PWD; n=\$((\$(ls scripts | wc -l) + 1)); cat >scripts/\$n; echo \$n
        reason=Priority; ! grep -q '^#SBATCH --hold' scripts/\$n || reason=JobHeldUser
        echo \"\$n|N/A|PENDING|0|n/a|\$reason|||0|main|\$(grep -om 1 'cebatch:.*' scripts/\$n)|true\" >queue/\$n"
    stand_in squeue "cat $PWD/queue/* 2>/dev/null; true"
    stand_in scancel "cd $PWD/queue; for n; do if [ -e ../guarded.\$n ]; then echo Access denied >&2; bad=1; else rm \$n; fi; done; exit \${bad:-0}"
    stand_in scontrol "cd $PWD/queue; to=Priority; [ \$1 = release ] || to=JobHeldUser; shift; sed -i -E \"s/Priority|JobHeldUser/\$to/\" \"\$@\""
    stand_in sacct true
    job
}

# submit_jobs COUNT [OPTION]...: adds to $ids.
submit_jobs() {
    for ((n = 0; n < $1; n++)); do
        ids+=("$(cebatch submit "${@:2}" job.jdl)")
    done
}

# polled ID...: BLAH's status numbers.
polled() {
    exiting 0 "$LIBEXEC/slurm_status.sh" "$@" | grep -oP 'JobStatus=\K.|^1Error' | xargs
}

run_job() {
    SLURM_JOB_ID=$1 SLURM_CEBATCH_SUBMITTER=cebatch bash "scripts/$1"
}

# results COUNT: collects that many in ./results.
results() {
    : >results
    while (($(wc -l <results) < $1)); do
        eventually 60 has_result
        for ((n = ${reply#S }; n > 0; n--)); do hear && echo "$reply" >>results; done
    done
}

@test "processes and daemons share one list, which also serves jobs that came after it" {
    submit_jobs 2
    equals "$(polled "${ids[0]}") $(polled "${ids[1]}")" '1 1'
    submit_jobs 1
    submit_jobs 1 --set 'rule held.directive=--hold'
    equals "$(polled "${ids[@]}")" '1 1 1 5'
    start_daemon
    id=${ids[3]} has_status 5
    equals "$(count_calls squeue)" 1
    contains "$(grep squeue calls)" "--user $EUID"
}

@test "the plain commands, status_seconds = 0 and an old list ask the scheduler" {
    submit_jobs 1
    equals "$(polled "${ids[0]}")" 1
    sed -i s/Priority/JobHeldAdmin/ queue/1
    equals "$(polled "${ids[0]}") $(field "${ids[0]}" state)" '1 held'
    sed -i -E '1s/[0-9]+$/1000/' "state/$EUID/.listing-slurm"
    equals "$(polled "${ids[0]}")" 5
    sed -i s/JobHeldAdmin/Priority/ queue/1
    site '[gateway]' 'status_seconds = 0'
    equals "$(polled "${ids[0]}")" 1
}

@test "a shared list hides no hold, release or cancel of cebatch's own" {
    submit_jobs 1
    for step in 'hold 5' 'release 1' 'cancel 3'; do
        polled "${ids[0]}"
        [[ $step != release* ]] || rm "state/$EUID/.listing-slurm+busy"
        cebatch "${step% *}" "${ids[0]}"
        equals "$(polled "${ids[0]}")" "${step#* }"
    done
    equals "$(count_calls sacct)" 0
    equals "$(ls "state/$EUID/spool"/*)" ''
}

@test "a shared list ends no job, and a start or a result needs no new one" {
    script_job "until [ -e $PWD/go ]; do sleep 0.1; done"
    submit_jobs 2
    sed -i s/PENDING/FAILED/ queue/2
    equals "$(polled "${ids[0]}")" 1
    sed -i s/FAILED/PENDING/ queue/2
    equals "$(polled "${ids[1]}")" 1
    : >calls
    run_job 1 3>&- &
    eventually 60 eval '[[ $(polled "${ids[0]}") == 2 ]]'
    touch go
    eventually 60 eval '[[ $(polled "${ids[0]}") == 4 ]]'
    equals "$(count_calls squeue)" 0
}

@test "a cancel never rests on a shared list" {
    submit_jobs 1
    polled "${ids[0]}"
    sed -i 's/cebatch:[^|]*/cebatch:stranger/' queue/1
    "$LIBEXEC/slurm_cancel.sh" "${ids[0]}"
    equals "$(count_calls scancel)" 0
}

@test "a damaged list is replaced" {
    submit_jobs 1
    polled "${ids[0]}"
    sed -i s/Priority/JobHeldAdmin/ queue/1
    truncate -s 5 "state/$EUID/.listing-slurm"
    equals "$(polled "${ids[0]}")" 5
}

@test "cancels, holds and releases share one command, and each job gets its own answer" {
    submit_jobs 4
    cebatch hold "${ids[@]}"
    cebatch release --state held
    equals "$(grep scontrol calls | xargs)" 'scontrol uhold 1 2 3 4 scontrol release 1 2 3 4'
    touch guarded.2
    start_daemon
    printf 'BLAH_JOB_CANCEL %s\n' "1 ${ids[0]}" "2 ${ids[1]}" "3 ${ids[2]}" '4 nonsense' >orders
    cat orders >&"$to_daemon"
    for _ in {1..4}; do hear; done
    results 4
    equals "$(cut -d ' ' -f 1,2 results | xargs)" '1 0 2 1 3 0 4 2'
    equals "$(grep scancel calls | xargs)" 'scancel 1 2 3 scancel 2'
    equals "$(polled "${ids[@]}")" '3 1 3 1'
    run_job 2
    equals "$(field "${ids[1]}" state)" "done"
}

@test "jobs that are dying from a partly refused cancel count as cancelled, and share the second command" {
    submit_jobs 3
    sed -i 's/PENDING|0|n.a/RUNNING|0|n1/' queue/*
    stand_in scancel "cd $PWD/queue; [ -e 1 ] || exec rm 2 3; rm 1; echo Invalid job id >&2; exit 1"
    cebatch cancel "${ids[@]}"
    equals "$(grep scancel calls | xargs)" 'scancel 1 2 3 scancel 2 3'
    equals "$(cebatch status --json | jq -r .reason | uniq)" 'cancelled on request'
}

@test "polls that waited for a list that failed take its failure, and a later one asks again" {
    submit_jobs 1
    mv bin/squeue working
    stand_in squeue "until [ -e $PWD/go ]; do sleep 0.1; done; echo Unable to contact slurm controller >&2; exit 1"
    polled "${ids[0]}" >first 3>&- &
    first=$!
    eventually 60 grep -q squeue calls
    "$LIBEXEC/slurm_status.sh" "${ids[0]}" >second 3>&- &
    eventually 60 eval "ls -l /proc/$!/fd 2>&1 | grep -q +busy || grep -q nanosleep /proc/$!/wchan"
    touch go
    wait "$first" $!
    equals "$(<first) $(count_calls squeue)" '1Error 1'
    contains "$(<second)" 'Unable to contact'
    mv working bin/squeue
    equals "$(polled "${ids[0]}")" 1
}

@test "a slow account holds up no other, whatever it asks" {
    stand_in sudo "while [ \$3 = slow ] && [ ! -e $PWD/go ]; do sleep 0.1; done; shift 3; exec \"\$@\""
    site '[gateway]' 'max_requests = 1'
    submit_jobs 1
    start_daemon
    for account in slow slow quick; do
        say "BLAH_SET_SUDO_ID $account"
        for request in "STATUS $account ${ids[0]}" "HOLD $account ${ids[0]}" "SUBMIT $account [Cmd=\"/bin/true\";GridType=\"slurm\"]"; do
            say "BLAH_JOB_$request"
        done
        [[ $account == quick ]] || eventually 60 eval '[[ $(count_calls sudo) -ge 3 ]]'
    done
    results 3
    equals "$(cut -d ' ' -f 1,2 results | xargs)" 'quick 0 quick 0 quick 0'
    touch go
    results 6
}

@test "submissions that broke off share one search" {
    for key in a b c; do
        cebatch submit --id $key job.jdl
        rm "state/$EUID/$key.json"
    done
    rm queue/2
    equals "$(cebatch status --json | jq -r '"\(.key) \(.state)"' | sort | xargs)" 'a pending b unknown c pending'
    equals "$(count_calls squeue)" 2
}

@test "an ended job leaves four files, keeps its story, and cannot run again" {
    script_job "echo ran >>$PWD/ledger; echo out; exit 3"
    id=$(cebatch submit --id k --output-dir out job.jdl)
    run_job 1 || true
    equals "$(field "$id" exit_code)" 3
    equals "$(cd "state/$EUID" && find . -mindepth 1 ! -name spool ! -name k | sed 's/slurm.*id$/id/' | sort | xargs)" \
        './id ./k.json ./k.lock ./spool/k/run'
    equals "$(cebatch output --output-dir again "$id" | sort | xargs)" 'again/stderr again/stdout'
    equals "$(cebatch output --follow "$id")" out
    run -1 env SLURM_JOB_ID=2 bash scripts/1
    equals "$(<ledger)" ran

    story=$(cebatch status --json "$id" | jq -c 'del(.ended_epoch)')
    : >"state/$EUID/k.json"
    cebatch repair
    equals "$(cebatch status --json "$id" | jq -c 'del(.ended_epoch)')" "$story"
    # As after a kill between the two renames.
    mv "state/$EUID/spool/k/run"{,.new}
    equals "$(cebatch output --output-dir between "$id" | wc -l)" 2
    mv "state/$EUID/spool/k/run"{.new,}
    rm queue/1
    truncate -s 0 "state/$EUID"/k.{json,lock}
    cebatch repair
    equals "$(cebatch output --output-dir rebuilt "$id" | wc -l)" 2
    cebatch purge --days 0
    [[ ! -e state/$EUID/spool/k ]]
}

@test "a wrapper's log stays if it has words in it" {
    job 'Executable = "/no/such";'
    id=$(cebatch submit --id k job.jdl)
    run_job 1 || true
    equals "$(field "$id" state)" failed
    contains "$(<"state/$EUID/spool/k/run/0/log")" '/no/such is missing'
}

@test "a live job's partition is on record, and a node goes by Slurm's name for it" {
    submit_jobs 1
    equals "$(cebatch status --json --in-queue main | jq -r .id)" "${ids[0]}"
    SLURMD_NODENAME=wn17 run_job 1
    equals "$(cebatch status --json --host wn17 | jq -r .id)" "${ids[0]}"
}

@test "a gateway's job that states only an FQAN claims its VO" {
    start_daemon
    submit slurm 'x509UserProxySubject="/O=Lab/CN=A";x509UserProxyFQAN="/O=Lab/CN=A,/alice/Role=pilot"'
    equals "$(field "$id" vo) $(field "$id" vo_source)" 'alice claimed'
}
