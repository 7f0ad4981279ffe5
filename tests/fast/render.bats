#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The directives for each scheduler.

load ../lib/common
load ../lib/translate

TORQUE=(--backend pbs --set pbs.scheduler=moab)
OPENPBS=(--backend pbs --set pbs.dialect=openpbs)
SLURM=(--backend slurm)

setup() {
    common_setup
    site '[sge]' 'pe = smp' 'pe_multi_host = mpi'
}

@test "cores, times and memory become the directives of all four schedulers" {
    requires "$W > 31 && $CPU > 120 && $RAM > 8000 && $VMEM > 12000" 'CpuNumber = 4;'
    equals "$(directives job.jdl)" '-pe smp 4 -R y -l h_rt=1860 -l h_cpu=1800 -l h_rss=2000M -l h_vmem=3000M'
    equals "$(directives "${TORQUE[@]}" job.jdl)" '-l nodes=1:ppn=4 -l mem=8000mb -l vmem=12000mb -l walltime=00:31:00 -l cput=02:00:00'
    equals "$(directives "${OPENPBS[@]}" job.jdl)" '-l select=1:ncpus=4:mem=8000mb:vmem=12000mb -l walltime=00:31:00 -l cput=02:00:00'
    equals "$(directives "${SLURM[@]}" job.jdl)" '--nodes=1 --ntasks=1 --cpus-per-task=4 --time=31 --mem=8000M'
    equals "$(remarks "${SLURM[@]}" job.jdl | grep -c 'warning.*not-enforced')" 2
}

@test "four limits are divided among the slots, and settings give the WLCG wiki's result" {
    equals "$(directives "$CASES/four-limits.jdl")" '-pe smp 3 -R y -l h_rt=1500 -l h_cpu=780 -l h_rss=1681M -l h_vmem=1679M'
    wiki=(--set sge.limits=soft --set site.cpu_time=core --set site.memory=core --set sge.pe= "$CASES/four-limits.jdl")
    equals "$(directives "${wiki[@]}")" '-pe * 3 -R y -l s_rt=1500 -l s_cpu=2340 -l s_rss=5041M -l s_vmem=5037M'
    contains "$(remarks "${wiki[@]}")" '[wildcard-pe]'
}

@test "a pilot's equalities are requests" {
    equals "$(directives "$CASES/pilot-equality.jdl")" '-pe smp 8 -R y -l h_rt=86400 -l h_cpu=86400 -l h_rss=2000M -l h_vmem=6000M'
    equals "$(directives --backend pbs "$CASES/pilot-equality.jdl")" '-l nodes=1:ppn=8 -l mem=16000mb -l vmem=48000mb -l walltime=24:00:00 -l cput=192:00:00'
}

@test "times round up and do not wrap" {
    contains "$(directives --backend pbs "$CASES/fractional-minutes.jdl")" 'walltime=30:00:30'
    contains "$(directives "${SLURM[@]}" "$CASES/fractional-minutes.jdl")" '--time=1801'
    requires 'Walltime == 59'
    contains "$(directives "${SLURM[@]}" job.jdl)" '--time=1'
}

@test "a job on two hosts gets its cores and memory on each" {
    file=$CASES/two-hosts.jdl
    equals "$(directives --backend pbs "$file")" '-l nodes=2:ppn=4 -l mem=12000mb'
    equals "$(directives "${OPENPBS[@]}" "$file")" '-l select=2:ncpus=4:mpiprocs=4:mem=6000mb -l place=scatter'
    equals "$(directives "${SLURM[@]}" "$file")" '--nodes=2 --ntasks=8 --ntasks-per-node=4 --mem=6000M'
    equals "$(directives "$file")" '-pe mpi 8 -R y -l h_rss=6000M'
    contains "$(remarks "$file")" '[layout-not-expressed]'
    contains "$(remarks "$file")" '[charged-per-core]'
    equals "$(directives --strict --set 'sge.pe_multi_host=mpi{n}' "$file")" '-pe mpi4 8 -R y -l h_rss=1500M'
    cp "$file" job.jdl
    refused no-multi-host --set sge.pe_multi_host=
}

@test "uneven layouts have no empty part" {
    job 'CpuNumber = 10; SMPGranularity = 4;'
    equals "$(directives --backend pbs --set pbs.exact_layout=yes job.jdl)" '-l nodes=2:ppn=4+1:ppn=2'
    equals "$(directives --backend pbs --set pbs.scheduler=pbs_sched job.jdl)" '-l nodes=3:ppn=4'
    job 'NodeNumber = 2; SMPGranularity = 4;'
    equals "$(directives --backend pbs job.jdl)" '-l nodes=1:ppn=2'
    job 'NodeNumber = 2; HostNumber = 4;'
    equals "$(directives --backend pbs --set pbs.exact_layout=yes job.jdl)" '-l nodes=2:ppn=1'
}

@test "Maui gets equal hosts of several cores, unless the site says that it runs the exact layout" {
    site '[site]' 'backend = pbs' 'cores_per_host = 8'
    while IFS='|' read -r asked usual exact; do
        job "$asked"
        equals "$(directives job.jdl)" "-l nodes=$usual"
        equals "$(directives --set pbs.exact_layout=yes job.jdl)" "-l nodes=$exact"
    done <<'END'
CpuNumber = 9;|2:ppn=5|1:ppn=5+1:ppn=4
CpuNumber = 10; SMPGranularity = 4;|3:ppn=4|2:ppn=4+1:ppn=2
JobType = "MPICH"; CpuNumber = 10;|2:ppn=5|2:ppn=5
JobType = "MPICH"; CpuNumber = 17;|3:ppn=6|2:ppn=6+1:ppn=5
JobType = "MPICH"; CpuNumber = 3;|1:ppn=3|1:ppn=3
HostNumber = 3;|3:ppn=2|3:ppn=1
END
    contains "$(remarks job.jdl)" 'the job takes 6 cores instead of 3'
}

@test "an MPI job's cores may land on any hosts" {
    requires "$RAM > 1000" 'JobType = "MPICH"; CpuNumber = 6;'
    equals "$(directives --backend pbs job.jdl)" '-l nodes=6 -l mem=6000mb'
    equals "$(directives "${OPENPBS[@]}" job.jdl)" '-l select=6:ncpus=1:mpiprocs=1:mem=1000mb -l place=free'
    contains "$(remarks "${OPENPBS[@]}" job.jdl)" '[charged-per-core]'
    equals "$(directives --strict "${SLURM[@]}" job.jdl)" '--ntasks=6 --mem=1000M'
    equals "$(directives --strict "${SLURM[@]}" --set site.memory=core job.jdl)" '--ntasks=6 --mem-per-cpu=1000M'
}

@test "whole nodes are exclusive on every scheduler" {
    job 'WholeNodes = true; HostNumber = 2; SMPGranularity = 8;'
    equals "$(directives job.jdl)" '-pe mpi 16 -R y -l exclusive=true'
    equals "$(directives --backend pbs --set site.cores_per_host=12 job.jdl)" '-l nodes=2:ppn=12 -W x=NACCESSPOLICY:SINGLEJOB'
    equals "$(directives "${OPENPBS[@]}" job.jdl)" '-l select=2:ncpus=8:mpiprocs=8 -l place=scatter:excl'
    equals "$(directives "${SLURM[@]}" job.jdl)" '--nodes=2 --ntasks=16 --ntasks-per-node=8 --exclusive'
    job 'WholeNodes = true;'
    contains "$(remarks --backend pbs --set pbs.scheduler=pbs_sched job.jdl)" 'other jobs may share these hosts'
    equals "$(directives --backend pbs --set pbs.scheduler=pbs_sched --set pbs.node_exclusive=yes job.jdl)" '-l nodes=1:ppn=1 -n'
}

@test "GPUs are requested as each scheduler counts them" {
    job 'CpuNumber = 2; GPUNumber = "2";'
    contains "$(directives job.jdl)" '-l gpu=1'
    contains "$(directives --set sge.gpu_per=job job.jdl)" '-l gpu=2'
    equals "$(directives "${TORQUE[@]}" job.jdl)" '-l nodes=1:ppn=2:gpus=2'
    equals "$(directives --backend pbs job.jdl)" '-l nodes=1:ppn=2'
    contains "$(remarks --backend pbs job.jdl)" 'warning: GPUs are not requested'
    equals "$(directives "${OPENPBS[@]}" job.jdl)" '-l select=1:ncpus=2:ngpus=2'
    contains "$(directives "${SLURM[@]}" job.jdl)" '--gres=gpu:2'
    job 'CpuNumber = 4; GPUNumber = 1;'
    contains "$(remarks job.jdl)" 'takes 4 on a host instead of 1'
}

@test "queue, project and cores survive an output name with a space" {
    job 'StdOutput = "my out.txt"; QueueName = "long"; BatchProject = "p1"; NodeNumber = 4;'
    equals "$(directives job.jdl)" '-pe smp 4 -R y -q long -P p1'
    equals "$(directives --backend pbs --queue short job.jdl)" '-l nodes=1:ppn=4 -q short -A p1'
    contains "$(directives "${SLURM[@]}" job.jdl)" '--partition=long --account=p1'
}

@test "Grid Engine: the site chooses the kind of limit, the RAM resource and when to reserve" {
    requires "$W > 1 && $RAM > 1000" 'CpuNumber = 4;'
    equals "$(directives --set sge.limits=both --set sge.grace_seconds=30 --set sge.reserve_from_cores=0 job.jdl)" \
        '-pe smp 4 -l h_rt=90 -l s_rt=60 -l h_rss=250M -l s_rss=250M'
    equals "$(directives --set sge.ram_resource=mem_free --set sge.ram_per=job --set sge.reserve_from_cores=8 job.jdl)" \
        '-pe smp 4 -l h_rt=60 -l mem_free=1000M'
}

@test "Maui: wide jobs get the site's QOS" {
    site '[pbs]' 'qos = wide'
    job 'CpuNumber = 4;'
    equals "$(directives --backend pbs job.jdl)" '-l nodes=1:ppn=4 -W x=QOS:wide'
    job 'WholeNodes = true;'
    contains "$(directives --backend pbs job.jdl)" '-W x="NACCESSPOLICY:SINGLEJOB;QOS:wide"'
    job
    equals "$(directives --backend pbs job.jdl)" '-l nodes=1:ppn=1'
}

@test "job names are made legal" {
    for pair in '2024 run 1/12: a@b|job_2024_run_1_12__a_b' 'ALL|job_ALL' '-q|job_-q' 'a\n#$ -q x|a____-q_x'; do
        job "JobName = \"${pair%|*}\";"
        has_line "$(cebatch submit --dry-run job.jdl)" "#\$ -N ${pair#*|}"
    done
}

@test "arrays are native, but one task is a plain job" {
    job 'JobType = "Parametric"; Parameters = 10; ParameterStep = 4;'
    equals "$(directives job.jdl)" '-t 1-3'
    contains "$(directives --backend pbs job.jdl)" '-t 1-3'
    contains "$(directives "${OPENPBS[@]}" job.jdl)" '-J 1-3'
    contains "$(directives "${SLURM[@]}" job.jdl)" '--array=1-3'
    job 'JobType = "Parametric"; Parameters = 1;'
    lacks "$(directives "${OPENPBS[@]}" job.jdl)" -J
    job 'JobType = "Parametric"; Parameters = 3; ParameterStep = 0;' && refused out-of-range
    job 'JobType = "Parametric"; Parameters = 3; ParameterStart = 3;' && refused out-of-range
}

@test "--explain gives every directive its line, its arithmetic and who enforces RAM" {
    requires "$W > 31 && $RAM > 8000" 'CpuNumber = 4;'
    for backend in sge pbs slurm; do
        run -0 --separate-stderr cebatch submit --dry-run --explain --backend "$backend" job.jdl
        equals "$(sed -n 's/.*note: \(#.*\) \[explain\]$/\1/p' <<<"$stderr")" "$(sed -n '/^$/q; 2,$p' <<<"$output")"
        contains "$stderr" '31 min x 60 = 1860 s'
        contains "$stderr" 'the wrapper does not enforce it (site.enforce_ram = no)'
    done
    contains "$(remarks --explain job.jdl)" 'job.jdl:2:1: note: #$ -pe smp 4'
    contains "$(remarks --explain job.jdl)" "sge.pe = smp ($CEBATCH_SITE:5)"
    contains "$(remarks --explain job.jdl)" '8000 MiB on each host; / 4 slots = 2000 MiB for each'
}

@test "a missing input is a warning in a dry run and an error in a submission" {
    job 'InputSandbox = "absent.txt";'
    run -0 cebatch submit --dry-run job.jdl
    contains "$output" 'warning: cannot read the input absent.txt'
    run -66 cebatch submit --backend local job.jdl
}

@test "Grid Engine: RAM and virtual memory in one resource give the larger, once" {
    site 'ram_resource = h_vmem'
    for expression in "$RAM > 8000 && $VMEM > 4000" "$RAM > 4000 && $VMEM > 8000"; do
        requires "$expression" 'CpuNumber = 4;'
        equals "$(directives job.jdl)" '-pe smp 4 -R y -l h_vmem=2000M'
        equals "$(directives --set sge.limits=soft job.jdl)" '-pe smp 4 -R y -l h_vmem=2000M -l s_vmem=2000M'
        contains "$(remarks job.jdl)" '[resource-shared]'
    done
}

@test "Grid Engine: a per-job RAM resource gets what one host needs" {
    site 'ram_resource = mem_free' 'ram_per = job'
    equals "$(directives "$CASES/two-hosts.jdl")" '-pe mpi 8 -R y -l mem_free=6000M'
    contains "$(remarks "$CASES/two-hosts.jdl")" 'on the first host only'
    requires "$RAM > 1000" 'JobType = "MPICH"; CpuNumber = 6;'
    equals "$(directives --set site.memory=core job.jdl)" '-pe mpi 6 -R y -l mem_free=6000M'
}

@test "cores that are added to make hosts equal are mentioned" {
    job 'CpuNumber = 10; SMPGranularity = 4;'
    contains "$(remarks --set 'sge.pe_multi_host=mpi{n}' job.jdl)" 'takes 12 slots instead of 10'
    contains "$(remarks --backend pbs --set pbs.scheduler=pbs_sched job.jdl)" 'takes 12 cores instead of 10'
}

@test "PBS: a queue may be on another server, and a QOS that nothing reads is mentioned" {
    job 'QueueName = "long@ce02";'
    contains "$(directives --backend pbs job.jdl)" '-q long@ce02'
    contains "$(directives --backend slurm job.jdl)" '--partition=long --clusters=ce02'
    equals "$(directives job.jdl)" '-q long@ce02'
    job 'CpuNumber = 4;'
    contains "$(remarks "${OPENPBS[@]}" --set pbs.qos=wide job.jdl)" 'only Maui and Moab read a QOS'
    equals "$(remarks "${TORQUE[@]}" --set pbs.qos=wide job.jdl)" ''
}

@test "a raw directive that competes with the job's request gets a warning" {
    requires "$W > 31" 'WholeNodes = true;'
    for row in 'sge|#$ -l scratch=1,h_rt=60' 'pbs|-l walltime=60' 'pbs|-W x=FLAGS:ADVRES:r' 'slurm|--qos=a --time=1' \
        'slurm|-t 5' 'slurm|#SBATCH -Ht5' 'slurm|--time 5' 'slurm|--job-n=other' 'slurm|-N 2' 'pbs|-lwalltime=60' \
        'pbs|-Vl file=1gb,walltime=60' 'pbs|-Wgroup_list=g,x=FLAGS:ADVRES:r' 'sge|-soft -l a=x -hard -l "h_rt=60"'; do
        contains "$(remarks --backend "${row%|*}" --set "rule.r.directive=${row#*|}" job.jdl)" '[directive-clash]'
    done
    for row in 'sge|-l scratch=1 -p -5' 'sge|-R y' 'pbs|-W group_list=g' 'slurm|--export=ALL' \
        'slurm|-t 31' 'slurm|--time-min=5' 'slurm|--comment="a -t 5"' 'slurm|--qos=a # -t 5' 'sge|-soft -l h_rt=60'; do
        equals "$(remarks --backend "${row%|*}" --set "rule.r.directive=${row#*|}" job.jdl)" ''
    done
}

@test "tasks or nodes that would overwrite each other's output are warned" {
    job 'JobType = "Parametric"; OutputSandbox = "o"; Parameters = 2; OutputSandboxBaseDestURI = "file:///results";'
    refused output-overwritten --strict
    sed -i 's|/results|&/_PARAM_|' job.jdl
    cebatch submit --dry-run --strict job.jdl >/dev/null
    job 'Type = "Collection"; OutputSandboxBaseDestURI = "file:///results";' \
        'Nodes = { [Executable = "/bin/true"; OutputSandbox = "a"], [Executable = "/bin/true"; OutputSandbox = "sub/a"] };'
    refused output-overwritten --strict
    sed -i 's|sub/a|b|' job.jdl
    cebatch submit --dry-run --strict job.jdl >/dev/null
}
