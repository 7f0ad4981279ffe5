#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What only a real Slurm can show.

load ../lib/common
load ../lib/translate

setup() {
    common_setup
    need_slurm
}

teardown() {
    cebatch status --json | jq -r 'select(.state | test("pending|held|running")) | .id' | xargs -r cebatch cancel
}

@test "Slurm books the time, memory and CPUs that were asked for" {
    requires "$W > 30.5 && $RAM > 8000" 'CpuNumber = 4; QueueName = "main";'
    id=$(cebatch submit --strict --hold job.jdl)
    has_line "$(scontrol show job "${id##*/}" | tr -s ' ' '\n')" TimeLimit=00:31:00 MinMemoryNode=8000M NumTasks=1 CPUs/Task=4 Partition=main
}

@test "the submitter's variables and ulimits, and other schedulers' directives in job text, change nothing" {
    script_job 'echo "$SLURM_JOB_NAME $SLURM_CPUS_ON_NODE ${LEAK-none} $(ulimit -t)"; echo "$1"' 'JobName = "mine";' \
        "Arguments = \"'a\\n#PBS -l nodes=1:ppn=3\\n#BSUB -n 3'\";"
    (ulimit -t 77 && LEAK=yes SBATCH_JOB_NAME=other SBATCH_PARTITION=nope SQUEUE_PARTITION=nope cebatch submit --wait --output-dir out job.jdl)
    equals "$(cat out/stdout)" $'mine 1 none unlimited\na\n#PBS -l nodes=1:ppn=3\n#BSUB -n 3'
}

@test "sbatch's words reach the user, and the job it refused is not taken for a later attempt" {
    requires "$RAM > 900000"
    run -65 cebatch submit --id k job.jdl
    contains "$output" 'Memory specification can not be satisfied'
    stand_in sbatch 'cat >/dev/null; echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1'
    ln -s "$(command -v squeue)" bin/squeue
    run -76 cebatch submit --id k --set "slurm.bin_dir=$PWD/bin" job.jdl
}

@test "a job that can never start says why, and one that someone else cancels is cancelled" {
    job 'CpuNumber = 32;'
    waiting=$(cebatch submit job.jdl)
    job 'Executable = "/bin/sleep"; Arguments = "600";'
    running=$(cebatch submit job.jdl)
    await_state "$running" running
    equals "$(field "$waiting" state) $(field "$waiting" reason)" 'pending PartitionConfig'
    scancel "${waiting##*/}" "${running##*/}"
    await_state "$waiting" cancelled
    await_state "$running" cancelled
}

@test "srun works in a job that was submitted from a job" {
    script_job 'srun printenv SLURM_NTASKS; echo "${SLURM_MEM_PER_CPU-none} ${SLURM_ARRAY_JOB_ID-none}"'
    requires "$RAM > 200" "$(<job.jdl)"
    SLURM_MEM_PER_CPU=900 SLURM_ARRAY_JOB_ID=99999 SLURM_NTASKS_PER_NODE=9 SLURM_CPU_BIND=quiet,mask_cpu:0x8000 \
        cebatch submit --wait --output-dir out job.jdl
    equals "$(xargs <out/stdout)" '1 none none'
}

@test "with memory_as = mem-per-cpu the host gets the same memory" {
    requires "$RAM > 8000" 'CpuNumber = 4;'
    id=$(cebatch submit --strict --hold --set slurm.memory_as=mem-per-cpu job.jdl)
    contains "$(scontrol show job "${id##*/}")" 'MinMemoryCPU=2000M'
    contains "$(scontrol show job "${id##*/}")" 'TRES=cpu=4,mem=8000M'
}
