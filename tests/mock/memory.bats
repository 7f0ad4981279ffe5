#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What the wrapper counts as a job's memory, with and without a cgroup of its own.
# Tests at a time: 2

load ../lib/common

setup() {
    common_setup
    site 'backend = local' 'enforce_ram = yes' '[slurm]' "bin_dir = $PWD/bin"
    SHM_FILE=/dev/shm/cebatch-test.$BASHPID
}

teardown() {
    rm -f "$SHM_FILE"
    [[ -z ${CGROUP:-} ]] || eventually 30 rmdir "$CGROUP"
}

# python_job CODE: a job that may hold 60 MiB.
python_job() {
    printf '%s\n' 'import ctypes, mmap, time' "$1" >program.py
    script_job "/usr/bin/python3 $PWD/program.py" 'CERequirements = "other.GlueHostMainMemoryRAMSize >= 60";'
}

# Sets $CGROUP to a new child of our own memory cgroup.
need_cgroup() {
    local own
    own=/sys/fs/cgroup/memory$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
    if [[ ! -w $own/memory.limit_in_bytes ]] || ! mkdir "$own/cebatch-test.$BASHPID" 2>/dev/null; then
        skip 'no memory cgroup of version 1 can be made here'
    fi
    CGROUP=$own/cebatch-test.$BASHPID
}

# Runs the job as a scheduler with cgroups would. Sets $id.
run_in_cgroup() {
    stand_in sbatch 'cat >script; echo 7'
    id=$(cebatch submit --backend slurm job.jdl)
    SLURM_JOB_ID=7 setsid -w sh -c 'echo $$ >"$0/cgroup.procs" && exec sh script' "$CGROUP" || true
}

READS_A_FILE='f = open("big", "w+b"); f.truncate(150 << 20); m = mmap.mmap(f.fileno(), 0, prot=mmap.PROT_READ)
sum(m[i] for i in range(0, len(m), 4096)); time.sleep(2.5)'

@test "a file that a job only reads through mmap is not its memory" {
    python_job "$READS_A_FILE"
    cebatch submit --wait job.jdl
}

@test "files in /dev/shm, and a process that cannot be dumped, are its memory" {
    for code in "open('$SHM_FILE', 'wb').writelines(b'x' * (1 << 20) for _ in range(100))" \
        'ctypes.CDLL(None).prctl(4, 0); held = b"x" * (100 << 20)'; do
        python_job "$code; time.sleep(600)"
        run -1 cebatch submit --wait job.jdl
        contains "$output" 'killed at the memory limit of 60 MiB'
    done
}

@test "a cgroup of the job's own counts what has left its processes, but not the files that it reads" {
    need_cgroup
    python_job "$READS_A_FILE"
    run_in_cgroup
    is_in_state "$id" "done"
    script_job "head -c 100M /dev/zero >$SHM_FILE; sleep 600" 'CERequirements = "other.GlueHostMainMemoryRAMSize >= 60";'
    run_in_cgroup
    contains "$(field "$id" reason)" 'killed at the memory limit of 60 MiB'
}

@test "a job has failed if the kernel killed a child of it for memory, though it exits 0" {
    need_cgroup
    echo 50M >"$CGROUP/memory.limit_in_bytes"
    echo 0 >"$CGROUP/memory.swappiness"
    script_job '/usr/bin/python3 -c "held = b\"x\" * (200 << 20)"; exit 0'
    run_in_cgroup
    is_in_state "$id" failed
    contains "$(field "$id" reason)" 'the kernel killed one of its processes'
}
