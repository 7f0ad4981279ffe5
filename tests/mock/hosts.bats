#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Jobs on several hosts, as far as scripts and stand-ins show them. tests/live/hosts-* run them.

load ../lib/common
load ../lib/translate

# slots 'KEY=VALUE'...: the -pe directive for job.jdl.
slots() {
    exiting 0 cebatch submit --dry-run --set site.cores_per_host=8 "${@/#/--set=sge.}" job.jdl 2>/dev/null | sed -n 's/^#\$ -pe //p'
}

@test "Grid Engine: each job gets the kind of parallel environment that can lay it out" {
    both='pe_multi_host=mpi mpi{n}' widths='pe_widths=1 2 4 8'
    job 'JobType = "MPICH"; CpuNumber = 11;'
    equals "$(slots "$both"), $(slots 'pe_multi_host=mpi{n}')" 'mpi 11, mpi* 12'
    job 'CpuNumber = 3; HostNumber = 3;'
    equals "$(slots "$both")" 'mpi1 3'
    job 'CpuNumber = 6; SMPGranularity = 3;'
    equals "$(slots "$both"), $(slots "$both" "$widths")" 'mpi3 6, mpi4 8'
    job 'CpuNumber = 10;'
    equals "$(slots "$both"), $(slots "$both" "$widths")" 'mpi5 10, mpi 10'
    refused no-multi-host --set site.cores_per_host=8 --set 'sge.pe_multi_host=mpi{n}' --set sge.pe_widths=4
}

@test "Slurm: a bare core count is tasks for CREAM, and as the site says for all" {
    site '[slurm]' "bin_dir = $PWD/bin"
    stand_in sbatch "cat >$PWD/script; echo 7"
    export BLAHPD_CONFIG_LOCATION=/dev/null BLAHPD_LOCATION=$PWD
    tasks() { rm -rf state && "$BUILD/libexec/cebatch/slurm_submit.sh" -c /bin/true -n 4 "$@" >/dev/null && grep -o 'ntasks=.' script; }
    equals "$(tasks) $(tasks -j cream_1)" 'ntasks=1 ntasks=4'
    site 'cores_as = cpus'
    equals "$(tasks -j cream_1)" ntasks=1
}

@test "PBS: the other hosts get the working directory through the spool, and lose it at the end" {
    need_root 'another host is a mount namespace'
    mkdir scratch elsewhere
    site 'backend = pbs' "scratch_dir = $PWD/scratch" '[pbs]' "bin_dir = $PWD/bin"
    stand_in qsub "cat >$PWD/script; echo 7.server"
    stand_in pbsdsh "exec unshare --mount sh -c 'mount --bind $PWD/elsewhere $PWD/scratch && exec \"\$@\"' sh \"\${@:4}\""
    printf '%s\n' wn1 wn1 wn2 wn2 >nodes
    script_job "cat \$CEBATCH_HOSTFILE; ls $PWD/elsewhere/*" 'CpuNumber = 4; HostNumber = 2;'
    cebatch submit --output-dir out job.jdl
    PATH=$PWD/bin:$PATH PBS_JOBID=7.server PBS_NODEFILE=$PWD/nodes sh script
    equals "$(xargs <out/stdout)" 'wn1 wn1 wn2 wn2 payload.sh'
    equals "$(grep -c '^pbsdsh -n 2 -- ' calls)$(ls elsewhere)" 2
}

@test "a job that fails after its other hosts got no copy says so" {
    site "scratch_dir = $PWD" '[sge]' "bin_dir = $PWD/bin" 'pe_multi_host = mpi{n}'
    stand_in qsub "cat >$PWD/script; echo 7"
    stand_in qrsh 'echo "execution daemon on wn2 did not accept the task" >&2; exit 1'
    printf '%s\n' 'wn1 1 q' 'wn2 1 q' >nodes
    job 'Executable = "/bin/false"; HostNumber = 2;'
    id=$(cebatch submit job.jdl)
    run -1 env SGE_BINARY_PATH="$PWD/bin" JOB_ID=7 PE_HOSTFILE="$PWD/nodes" sh script
    contains "$(field "$id" reason)" 'exited with 1, and its other hosts did not get the working directory: execution daemon on wn2'
}

# record SECONDS_FROM_NOW EXIT_STATUS: a paragraph of qacct for something that started as it was submitted.
record() {
    local when
    when=$(date -d "@$((submitted_s + $1))" '+%a %b %e %T %Y')
    printf '%s\n' ==== "owner $(id -un)" 'jobname job' 'taskid undefined' "qsub_time $when" "start_time $when" 'slots 2' \
        'failed 0' "exit_status $2" 'ru_maxrss 5000'
}

@test "Grid Engine: the accounting record of a task on another host is not the job's" {
    site 'shared_filesystem = no' 'settle_seconds = 600' '[sge]' "bin_dir = $PWD/bin" 'pe_multi_host = mpi{n}'
    stand_in qsub 'cat >/dev/null; echo 7'
    stand_in qstat 'echo "<job_info/>"'
    stand_in qacct "cat $PWD/accounting"
    job 'JobName = "job"; HostNumber = 2;'
    id=$(cebatch submit job.jdl)
    submitted_s=$(jq .submitted_epoch_s state/*/*.json)
    { record 1 0 && record 60 0; } >accounting
    is_in_state "$id" unknown
    { record 0 3 && record 1 0; } >>accounting
    equals "$(field "$id" state) $(field "$id" exit_code)" 'failed 3'
}

@test "mpi_launcher is left out for a script that calls a launcher, and not for one whose comment names it" {
    site 'backend = local' "mpi_launcher = $PWD/bin/launch"
    stand_in launch 'echo launched'
    launches() {
        script_job "$1" 'JobType = "MPICH"; CpuNumber = 2;'
        rm -rf out && cebatch submit --wait --output-dir out job.jdl >/dev/null && cat out/stdout
    }
    equals "$(launches 'echo alone # once for each rank of mpirun')" launched
    equals "$(launches 'echo "step #1"; true mpirun')" 'step #1'
}

@test "Grid Engine: a copy on another host goes when the job has gone, also with the setsid of EL7" {
    mkdir -p spool/7.1/task files
    stand_in setsid '[ "${1#-}" = "$1" ] && exec /usr/bin/setsid "$@"'
    { printf '%s\n' enter "$PWD/copy" hosts mark && tar -C files -cf - .; } >orders
    run -0 env PATH="$PWD/bin:$PATH" SGE_JOB_SPOOL_DIR="$PWD/spool/7.1/task" \
        sh "$ROOT/backends/wrapper/other_host.sh" <orders 3>&-
    equals "$output $(ls -d copy)" 'ready copy'
    rm -r spool
    eventually 60 test ! -e copy
}
