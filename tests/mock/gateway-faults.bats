#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Requests that BLAH 1.19.0 gets wrong, one test for each, with the right result.
load ../lib/common
load ../lib/gateway

setup() {
    gateway_setup
    stand_in_schedulers
    start_daemon
}

# wall_time EXPRESSION SECONDS: as CREAM sends it, in a string, and as HTCondor does.
wall_time() {
    renders sge "CERequirements=\"$1\"" "#\$ -l h_rt=$2"
    renders sge "CERequirements=$1" "#\$ -l h_rt=$2"
}

no_wall_time() {
    renders sge "CERequirements=\"$1\"" '#!/bin/bash'
    lacks "$(<script)" _rt=
    contains "$(<log)" '[no-request]'
}

never_submits() {
    refuses "$@"
    [[ ! -e script ]]
}

# job_prints ATTRIBUTES OUTPUT
job_prints() {
    make_show
    submit sge "Cmd=\"show\";Out=\"out\";$1"
    run_script
    equals "$(<out)" "$2"
}

@test "RAM is resident memory, with a unit" {
    renders sge "CERequirements=\"$RAM > 2000\"" '#$ -l h_rss=2000M'
    lacks "$(<script)" _vmem=
}

@test "virtual memory and RequestMemory are requested" {
    renders sge 'CERequirements="other.GlueHostMainMemoryVirtualSize > 4000"' '#$ -l h_vmem=4000M'
    renders sge RequestMemory=2000 '#$ -l h_rss=2000M'
}

@test "the hook works where sh is dash" {
    run -0 dash -c "GlueCEPolicyMaxWallClockTime_Min='31'; . $LIBEXEC/sge_local_submit_attributes.sh"
    equals "$output" '#$ -l h_rt=1860'
}

@test "several cores get a reservation" {
    renders sge NodeNumber=4 '#$ -pe smp 4' '#$ -R y'
}

@test "&& takes the largest request" {
    wall_time "$W > 600 && $W > 30" 36000
}

@test "|| takes the first alternative" {
    wall_time "$W > 600 || $W > 10" 36000
    wall_time "$W > 10 || $W > 600" 600
}

@test "what is negated is no wish" {
    no_wall_time "!($W > 600)"
    kill "$daemon"
    site '[glue]' 'Software = {"C"}'
    start_daemon
    never_submits 'CERequirements=!Member("C", other.Software)' Member
    renders sge 'CERequirements=!Member("D", other.Software)' '#!/bin/bash'
}

@test "arithmetic, fractions, brackets and lower case count, and an upper bound is reported" {
    wall_time "$W > 2*60" 7200
    wall_time "$W > 90.5" 5430
    wall_time "$W > (60)" 3600
    wall_time "${W,,} > 60" 3600
    no_wall_time "$W < 60"
}

@test "a syntax error refuses the job" {
    never_submits "CERequirements=\"$W = 60\"" 'cannot stand inside'
    never_submits "CERequirements=\"$W > 60 &&\"" 'expected a value'
}

@test "a forgotten operator refuses the job" {
    never_submits "CERequirements=\"$W > 60 $RAM > 5\"" 'missing operator'
}

@test "GLUE 2 and the obtainable time are known" {
    wall_time 'other.GLUE2ComputingShareMaxWallTime > 3600' 3600
    wall_time 'other.GLUE2.ComputingShare.MaxWallTime > 3600' 3600
    wall_time 'other.GlueCEPolicyMaxObtainableWallClockTime > 60' 3600
}

@test "a number that overflows refuses the job" {
    never_submits "CERequirements=\"$W > 99999999999999999999\"" 'must be between'
}

@test "PBS and Slurm get time and memory" {
    renders pbs "CERequirements=$W > 31 && $RAM > 2000" '#PBS -l walltime=00:31:00' '#PBS -l mem=2000mb'
    renders slurm "CERequirements=$W > 31 && $RAM > 2000" '#SBATCH --time=31' '#SBATCH --mem=2000M'
}

@test "whole nodes are requested" {
    renders sge 'WholeNodes=true;HostNumber=2;SMPGranularity=8' '#$ -pe mpi 16' '#$ -l exclusive=true'
    renders slurm WholeNodes=true '#SBATCH --exclusive'
    renders pbs WholeNodes=true '#PBS -W x=NACCESSPOLICY:SINGLEJOB'
}

@test "PBS gets no empty chunks" {
    renders pbs 'NodeNumber=2;SMPGranularity=4' '#PBS -l nodes=1:ppn=2'
    renders pbs 'NodeNumber=2;HostNumber=4' '#PBS -l nodes=2:ppn=2'
}

@test "Slurm's minutes are rounded up" {
    renders slurm BatchRuntime=59 '#SBATCH --time=1'
    renders slurm BatchRuntime=119 '#SBATCH --time=2'
}

@test "GPUs are requested, by a number or a string" {
    renders sge GPUNumber=2 '#$ -l gpu=2'
    renders sge 'GPUNumber="2"' '#$ -l gpu=2'
}

@test "new-style arguments stay text" {
    job_prints "Arguments=\"'cost \$5' 'a&b' '(x)' a  b 'it''s' ''\"" "[cost \$5][a&b][(x)][a][b][it's][][][]"
}

@test "old-style arguments are grouped by quotes, and an open one is a whole error" {
    job_prints "Args=\"a 'b c' d\"" '[a][b c][d][][]'
    never_submits "Args=\"it's\"" 'never close'
}

@test "environment values stay text" {
    job_prints 'Environment="V=a\"b U=$HOME"' '[a"b][$HOME]'
    job_prints 'Env="V=a\"b c;U=$HOME"' '[a"b c][$HOME]'
}

@test "a blank in a file name loses nothing" {
    make_show
    renders sge 'Cmd="show";Out="my out.txt";Queue="long";NodeNumber=4' '#$ -q long' '#$ -pe smp 4'
    run_script
    equals "$(<'my out.txt')" '[][]'
}

@test "qsub's reason is passed on" {
    refuses 'Queue="nosuch"' 'unknown queue nosuch'
}

@test "a failed query is no status" {
    submit sge ''
    ask "BLAH_JOB_STATUS 2 $id"
    equals "$(shape "$reply")" '2 1 5'
    contains "$reply" 'unable\ to\ contact\ qmaster'
    run -0 "$LIBEXEC/sge_status.sh" "$id"
    [[ $output == 1*'unable to contact qmaster'* ]]
}

@test "Member with one argument is an error, and the daemon lives on" {
    never_submits 'CERequirements="Member(\"SW1\")"' 'cannot take 1 argument'
    renders sge '' '#!/bin/bash'
}

@test "arguments and environments of any length are safe" {
    long=$(printf '%020000d' 0)
    job_prints 'Arguments="a";Environment="V="' '[a][][]'
    job_prints "Arguments=\"$long\";Environment=\"V=$long\"" "[$long][$long][]"
}
