#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Diagnostic codes are stable, so each is provoked by a test: here, if no other file does it.

load ../lib/common
load ../lib/translate

# all_codes: those in the manual's tables, and those that the source gives to diag_error and its kin.
all_codes() {
    {
        awk -F '|' '/^\| Code /, !/^\|/ { print $2 }' "$ROOT"/docs/*.md | grep -oP '`\K[a-z-]+(?=`)'
        (cd "$ROOT" && find [a-z]*/ -name '*.[cly]' ! -path 'tests/*' ! -path 'build/*' -exec cat {} +) | tr -d '\n\t' |
            grep -oP 'diag_(error|warning|note|refusal)\([^";]*\K"[a-z-]+"(\s*:\s*"[a-z-]+")?' | grep -oP '[a-z-]+'
    } | sort -u
}

# expected_codes: those that a line of a test demands in the program's output.
expected_codes() {
    grep -hvE '^ *#|\blacks\b' "$ROOT"/tests/*/*.bats |
        grep -oP '\b(refused|says \d+ \w+|every_command \d+) \K[a-z-]+|\b(contains|rejects|site_error) .*\[\K[a-z-]+(?=\])' | sort -u
}

# says STATUS SEVERITY CODE ARGUMENT...
says() {
    run "-$1" --separate-stderr cebatch "${@:4}"
    contains "$(grep -F "$2: " <<<"$stderr")" "[$3]"
}

DRY_RUN=(submit --dry-run job.jdl)

@test "every diagnostic code is expected by a test" {
    all_codes >all
    (($(wc -l <all) > 130))
    equals "$(expected_codes | comm -23 all - | xargs)" ''
}

@test "mistakes in a job's text have their codes" {
    job 'CpuNumber = 4x;' && refused bad-number
    job 'CpuNumber = 4' && refused missing-semicolon
    echo 'CpuNumber = 4;' >job.jdl && refused missing-attribute
    job 'JobName = "a"; JobName = "b"; Parameters = 3; RetryCount = 1; OutputSandbox = {"a" "b"};'
    says 0 warning repeated-attribute "${DRY_RUN[@]}"
    says 0 warning unused-attribute "${DRY_RUN[@]}"
    says 0 warning missing-comma "${DRY_RUN[@]}"
    says 0 note broker-attributes "${DRY_RUN[@]}"
    job 'JobType = "Parametric"; Parameters = {007, 8}; Executable = "absent.sh"; StdOutput = "o";'
    says 0 warning leading-zeros "${DRY_RUN[@]}"
    says 0 warning not-in-sandbox "${DRY_RUN[@]}"
    says 0 note stream-not-saved "${DRY_RUN[@]}"
}

@test "a request that is changed, or not kept to, has its code" {
    site '[sge]' 'pe = smp'
    requires "($W > 600 || $W > 10) && $RAM > 8000 && $VMEM > 4000" 'QueueName = "short";'
    says 0 note alternative-unused "${DRY_RUN[@]}" --set rule.r.max_wall_seconds=1h
    says 0 note vmem-below-ram "${DRY_RUN[@]}"
    says 0 note raised-to-minimum "${DRY_RUN[@]}" --set rule.r.min_ram_mib=9000
    says 0 note replaced "${DRY_RUN[@]}" --set rule.r.queue=long
    says 0 note explain "${DRY_RUN[@]}" --explain
    says 0 warning not-enforced "${DRY_RUN[@]}" --backend slurm
    job 'CpuNumber = 2; SMPGranularity = 4; GPUNumber = 1;'
    says 0 warning layout-reduced "${DRY_RUN[@]}"
    says 0 warning gpus-rounded "${DRY_RUN[@]}"
    says 0 note gpus-not-counted "${DRY_RUN[@]}" --backend pbs --set rule.r.node_property=gpu
    job 'CpuNumber = 10; SMPGranularity = 4;'
    says 0 note layout-rounded "${DRY_RUN[@]}" --backend pbs
    says 0 note layout-rounded "${DRY_RUN[@]}" --backend pbs --set pbs.scheduler=pbs_sched
}

@test "mistakes in the site file have their codes" {
    job
    says 78 error unknown-section "${DRY_RUN[@]}" --set sgee.pe=smp
    says 78 error unknown-key "${DRY_RUN[@]}" --set sge.pee=smp
    says 78 error bad-rule "${DRY_RUN[@]}" --set 'rule.r.when=gpu > 0'
    site '[sge]' 'pe = a' 'pe = b'
    says 0 warning repeated-key "${DRY_RUN[@]}"
    site '[rule r]' 'queue = a' '[rule r]' 'project = b'
    says 78 error repeated-section "${DRY_RUN[@]}"
}

@test "mistakes in a command, an id or the store have their codes" {
    job
    says 64 error usage submit
    says 64 error bad-id status 4711
    says 66 error unreadable describe absent.jdl
    says 65 error no-record output local/20260101000000/1
    mkdir -p "state/$UID" && echo '{' >"state/$UID/cut.json"
    says 66 error bad-record status
    says 75 error store submit --backend local --set "site.state_dir=$PWD/job.jdl" job.jdl
}

@test "each turn of a job's life has its code" {
    site 'backend = local'
    mkdir -p in/directory && touch in/file
    job 'InputSandbox = "in/*"; OutputSandbox = "never";'
    says 0 note input-left-out submit --hold job.jdl
    id=$output
    says 75 error not-ended output "$id"
    cebatch release "$id"
    await_state "$id" "done"
    says 0 note missing-output output "$id"
    says 0 note already-ended cancel "$id"
    says 65 error not-in-queue hold "$id"
    job 'Executable = "/bin/false";'
    says 1 error job-failed submit --wait job.jdl
}

@test "running out of memory is exit 71, and no crash" {
    { printf 'Executable = "x"; X = {' && yes 1, | head -n 400000 && echo '};'; } >job.jdl
    if is_sanitized; then
        run -71 env ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=1 cebatch describe job.jdl
    else
        run -71 prlimit --data=$((8 << 20)) cebatch describe job.jdl
    fi
    contains "$output" '[out-of-memory]'
}
