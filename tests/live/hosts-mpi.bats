#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Jobs that span hosts, with a real Open MPI.
# Back ends: slurm sge

load ../lib/common
load ../lib/gateway
load ../lib/hosts

setup_file() {
    start_unshared_hosts || return
    [[ -z ${HOSTS:-} ]] || mpicc -o "$HOSTS/ranks" "$ROOT/tests/lib/mpi_ranks.c"
}

teardown_file() {
    stop_hosts
}

setup() {
    unshared_hosts_setup
    cp "$HOSTS/ranks" .
    echo text >data
}

# All hosts share the machine's cores, so ranks must neither spin nor be bound.
MPI_SETTINGS='Environment = {"OMPI_MCA_hwloc_base_binding_policy=none", "OMPI_MCA_mpi_yield_when_idle=1",
    "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=tcp,self", "OMPI_MCA_mtl=^ofi,psm,psm2", "OMPI_MCA_osc=pt2pt"};'

# mpi_job SCRIPT LINE...
mpi_job() {
    script_job "$1" "$MPI_SETTINGS" "${@:2}"
    sed -i 's/InputSandbox = "payload.sh"/InputSandbox = {"payload.sh", "ranks", "data"}/' job.jdl
}

is_idle() {
    if [[ $BACKEND == sge ]]; then [[ -z $(as alice qstat) ]]; else [[ -z $(as alice squeue -h) ]]; fi
}

# finishes OPTION...: runs job.jdl on empty hosts, and sets $id.
finishes() {
    eventually 60 is_idle
    rm -rf out
    id=$(cebatch submit --wait --output-dir out "$@" job.jdl) || fail "$(field "$id" reason; cat out/*)"
}

# How many lines each host has, and what else they say.
spread() {
    sort "$1" | uniq -c | awk '{ $2 = ""; print }' | sort -r | xargs
}

has_no_copies() {
    [[ -z $(find "$HOSTS"/wn?/tmp -name 'cebatch.*') ]]
}

runs_on_three_hosts() {
    make_credential proxy user 2
    chown 21701 proxy
    mpi_job 'cat "$CEBATCH_HOSTFILE" >&2; mpirun ./ranks' 'CpuNumber = 6; HostNumber = 3;'
    finishes --proxy proxy
    equals "$(spread out/stdout)" '2 data proxy 2 data proxy 2 data proxy'
    equals "$(cut -d ' ' -f 1 out/stdout)" "$(<out/stderr)"
    eventually 60 has_no_copies
}

@test "with a shared disk, every rank has its core, the sandbox and the proxy" {
    runs_on_three_hosts
}

@test "with scratch_dir, every rank has its core, the sandbox and the proxy" {
    site '[rule scratch]' 'scratch_dir = $TMPDIR'
    runs_on_three_hosts
}

@test "with no shared disk, every rank has its core, the sandbox and the proxy" {
    site "spool_dir = $SPOOL" 'staging = scp'
    runs_on_three_hosts
}

@test "mpirun starts the ranks that --explain promises, also with one slot on a host" {
    site 'scratch_dir = /tmp'
    mpi_job 'mpirun ./ranks' 'CpuNumber = 7; SMPGranularity = 3;'
    run -0 cebatch submit --dry-run --explain job.jdl
    contains "$output" 'instead of 7, as '
    finishes
    equals "$(spread out/stdout)" '3 data - 3 data - 3 data -'
    mpi_job 'mpirun ./ranks' 'CpuNumber = 3; HostNumber = 3;'
    finishes
    equals "$(spread out/stdout)" '1 data - 1 data - 1 data -'
    mpi_job 'mpirun ./ranks' 'CpuNumber = 4;'
    finishes --set slurm.cores_as=tasks
    equals "$(spread out/stdout)" '4 data -'
}

@test "mpi_launcher starts an MPI program, and not a script that starts its own ranks" {
    site 'scratch_dir = /tmp' '[sge]' 'pe_multi_host = mpi{n}'
    sed -i '/^pe_multi_host = mpi mpi/d' site.conf
    job 'JobType = "MPICH"; CpuNumber = 10; Executable = "ranks"; InputSandbox = {"ranks", "data"};' \
        'StdOutput = "stdout"; OutputSandbox = "stdout";' "$MPI_SETTINGS"
    run -0 cebatch submit --dry-run job.jdl
    contains "$output" '[mpi-not-launched]'
    finishes --set site.mpi_launcher=mpirun
    equals "$(grep -c data out/stdout)" 10
    mpi_job 'mpirun ./ranks' 'JobType = "MPICH"; CpuNumber = 2;'
    finishes --set site.mpi_launcher=mpirun
    equals "$(grep -c data out/stdout)" 2
}

# hog MIB: shell text that holds so much for a while.
hog() {
    echo "/usr/bin/python3 -c 'import time; x = b\"x\" * ($1 << 20); time.sleep(${2:-3})'"
}

@test "enforce_ram allows each host what its cores are due, and no more" {
    site 'enforce_ram = yes' 'memory = core' '[sge]' 'pe_multi_host = mpi'
    sed -i '/^pe_multi_host = mpi mpi/d' site.conf
    local request='JobType = "MPICH"; CpuNumber = 10; CERequirements = "other.GlueHostMainMemoryRAMSize >= 30";'
    [[ $BACKEND == slurm ]] || request=${request#*;}
    script_job "[ \$(grep -cx \$(hostname) \$CEBATCH_HOSTFILE) = 8 ] && $(hog 180)" "$request"
    finishes
    script_job "$(hog 260 120)" "$request"
    eventually 60 is_idle
    run -1 --separate-stderr cebatch submit --wait job.jdl
    contains "$(field "$output" reason)" 'memory limit of 240 MiB'

    run -0 cebatch submit --dry-run --explain job.jdl
    if [[ $BACKEND == sge ]]; then
        contains "$output" 'the other hosts are not watched'
        return
    fi
    script_job "srun -N1 -n1 -w \$(tail -n 1 \$CEBATCH_HOSTFILE) $(hog 100 120)" "$request"
    eventually 60 is_idle
    run -1 --separate-stderr cebatch submit --wait job.jdl
    [[ $(field "$output" reason) == *'memory limit of 60 MiB: it held '*' MiB on wn'? ]] || fail "$(field "$output" reason)"
}

@test "a cancelled job leaves no copy on any host" {
    site "spool_dir = $SPOOL" 'staging = scp'
    script_job "touch $PWD/started; sleep 600" 'CpuNumber = 3; HostNumber = 3;'
    id=$(cebatch submit job.jdl)
    eventually 120 test -e started
    equals "$(find "$HOSTS"/wn?/tmp -name payload.sh | wc -l)" 3
    cebatch cancel "$id"
    await_state "$id" cancelled
    eventually 120 has_no_copies
}

@test "a job whose worker dies is never done, and its state names the cause" {
    script_job "hostname >$PWD/started; sleep 600" 'CpuNumber = 2; HostNumber = 2;'
    id=$(cebatch submit job.jdl)
    eventually 120 test -s started
    "$ROOT/tools/hosts-up" kill "$HOSTS" "$(<started)"
    if [[ $BACKEND == sge ]]; then
        has_reason() { [[ $(field "$id" reason) == *"its node does not answer: $(<started)" ]]; }
        eventually 120 has_reason
    else
        await_state "$id" failed
        contains "$(field "$id" reason)" NODE_FAIL
    fi
}
