#!/usr/bin/env bats
# shellcheck disable=SC2154
# Which submissions count as the same job, and that dry runs leave the store as it is.

load ../lib/common
load ../lib/gateway

setup() {
    gateway_setup
    stand_in_schedulers
}

fingerprint_of_store() {
    find state out -printf '%p %s %T@ %l\n' 2>/dev/null | sort
}

@test "a repeat waits for the first job, although the site has changed its back end" {
    script_job 'echo once'
    site '[site]' 'backend = local'
    id=$(cebatch submit --id k job.jdl)
    site '[site]' 'backend = slurm'
    run -0 --separate-stderr cebatch submit --id k --wait --output-dir out job.jdl
    equals "$output $(<out/stdout)" "$id once"
    [[ ! -e calls ]]
}

@test "no change to the site file makes a repeat another job" {
    job 'CpuNumber = 12;' "CERequirements = \"$RAM > 100 && other.GlueCEPolicyMaxCPUTime > 5\";"
    first=$(cebatch submit --id k --set site.cores_per_host=16 job.jdl)
    for setting in site.cores_per_host=8 site.memory=core site.cpu_time=core site.backend=pbs rule.r.queue=long; do
        equals "$(cebatch submit --id k --set "$setting" job.jdl)" "$first"
    done
    equals "$(count_calls qsub)" 1
}

@test "a repeat may differ in order, case, spacing and comments" {
    job 'CpuNumber = 2;' "CERequirements = \"$W > 5\";"
    first=$(cebatch submit --id k job.jdl)
    job '# again' "cerequirements=\"$W>5\";" 'CPUNUMBER=2;'
    equals "$(cebatch submit --id k job.jdl)" "$first"
}

@test "whatever the job or the submitter adds makes another job" {
    job 'CpuNumber = 2;'
    cebatch submit --id k job.jdl
    for option in --queue=long --backend=slurm; do
        run -65 cebatch submit --id k "$option" job.jdl
    done
    for attribute in 'JobType = "MPICH";' 'SMPGranularity = 2;' 'RetryCount = 1;'; do
        job 'CpuNumber = 2;' "$attribute"
        run -65 cebatch submit --id k job.jdl
        contains "$output" '[key-in-use]'
    done
    equals "$(count_calls qsub)" 1
}

@test "a gateway's repeat survives a change to the site file, and its other job is refused" {
    run -0 --separate-stderr "$LIBEXEC/sge_submit.sh" -c /bin/true -j cream_1 -S 12
    first=$output
    site '[site]' 'cores_per_host = 16' 'memory = core'
    equals "$("$LIBEXEC/sge_submit.sh" -c /bin/true -j cream_1 -S 12)" "$first"
    run ! "$LIBEXEC/sge_submit.sh" -c /bin/true -j cream_1 -S 12 -z yes
    contains "$output" 'already stands for a different job'
    equals "$(count_calls qsub)" 1
}

@test "dry runs change nothing, even of a job whose end no command has seen" {
    script_job "echo made; kill -KILL \$PPID"
    killed=$(cebatch submit --id killed --output-dir out job.jdl)
    run -137 run_script
    stand_in qsub "cat >$PWD/script; echo 4712"
    script_job 'echo made'
    ended=$(cebatch submit --id ended job.jdl)
    JOB_ID=4712 sh script
    stand_in qstat 'echo "<job_info/>"'
    stand_in qacct 'echo "error: job id not found" >&2; exit 1'
    before=$(fingerprint_of_store)
    run -0 cebatch purge --dry-run --days 0
    contains "$output" "would purge $ended"
    run -0 cebatch output --dry-run "$ended"
    cebatch cancel --dry-run "$ended" "$killed"
    run -65 cebatch hold --dry-run "$ended" "$killed"
    cebatch submit --dry-run --id ended job.jdl
    equals "$(fingerprint_of_store)" "$before"
    cebatch status
    [[ $(fingerprint_of_store) != "$before" ]]
}
