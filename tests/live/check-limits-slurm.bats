#!/usr/bin/env bats
# check on a Slurm of three workers with accounts, limits and reservations.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/hosts

setup_file() {
    [[ -z $(missing_programs /usr/sbin/slurmdbd /usr/sbin/mariadbd) ]] && ((EUID == 0)) || return 0
    start_hosts slurm
    start_slurm_accounting
    "$ROOT/tools/hosts-up" on "$HOSTS" ce bash -e 3>&- <<'END'
sacctmgr -i add qos short MaxWall=30 MaxTRESPerUser=cpu=6 MaxTRESPerJob=cpu=4
sacctmgr -i add qos long Flags=PartitionTimeLimit
sacctmgr -i modify account atlas set GrpTRES=cpu=12 MaxWall=300 qos+=long
sacctmgr -i modify user bob set MaxTRES=cpu=13 MaxSubmitJobs=60
scontrol create PartitionName=quick Nodes=wn[1-2] QOS=short
scontrol create PartitionName=cms Nodes=wn[2-3] AllowAccounts=cms
scontrol create PartitionName=own Nodes=wn[1-3] AllowGroups=alice MaxTime=60
END
}

teardown_file() {
    stop_hosts
}

setup() {
    need_programs /usr/sbin/slurmdbd /usr/sbin/mariadbd
    hosts_setup slurm
}

teardown() {
    [[ -n ${HOSTS:-} ]] || return 0
    as root sh -c 'scancel -u alice; scancel -u bob; scontrol delete ReservationName=r; scontrol delete ReservationName=own' 2>/dev/null || true
    eventually 60 is_empty
}

is_empty() {
    [[ -z $(as root squeue -h) ]]
}

# occupy USER OPTION...: starts a job that runs for long.
occupy() {
    local id
    id=$(as "$1" sbatch --parsable -o /dev/null -J occupier -t 25 "${@:2}" --wrap 'sleep 1500')
    eventually 60 as root sh -c "squeue -h -t R -j $id | grep ."
}

# reserve START OPTION...
reserve() {
    as root scontrol create reservation ReservationName=r StartTime="$1" Duration=60 Users=root "${@:2}"
}

@test "under limits and a reservation, the verdict on random jobs is what Slurm then does" {
    occupy alice -p quick -c 4 -w wn1
    occupy alice -c 3 -w wn2
    reserve now+90minutes Flags=maint Nodes=wn[1,3]
    compare_random_jobs 'scancel -n occupier; scontrol delete ReservationName=r' main quick cms own
}

@test "a limit is never, or until other jobs end, and a QOS may lift the partition's time" {
    occupy alice -p quick -c 4
    job "QueueName = \"quick\"; CpuNumber = 3; $(minutes 10)"
    equals "$(verdict_for alice job.jdl)" 'later until other jobs of alice end'
    equals "$(verdict_for bob job.jdl)" now
    job "QueueName = \"own\"; $(minutes 100)"
    run -1 as bob cebatch check job.jdl
    contains "$output" 'user bob has no access to partition own'
    equals "$(verdict_for alice job.jdl)" never
    equals "$(verdict_for alice --set 'rule a.directive=--qos=long' job.jdl)" now
    equals "$(verdict_for alice --set 'rule a.directive=--account=cms' job.jdl)" never
}

@test "maintenance is until its end, for a job that runs into it and for a queued one" {
    start_s=$(date +%s)
    reserve "$(date -d "@$start_s" +%FT%T)" Flags=maint Nodes=ALL
    job "$(minutes 10)"
    id=$(as alice cebatch submit job.jdl)
    eventually 60 as alice sh -c "cebatch status $id | grep 'pending.*ReqNodeNotAvail'"
    run -0 as alice cebatch check --json job.jdl --job "$id"
    equals "$(jq -r '"\(.verdict) \(.until_epoch_seconds)"' <<<"$output" | uniq)" "later $((start_s + 3600))"
}

@test "a job inside its own reservation still waits for maintenance" {
    as root scontrol create reservation ReservationName=own StartTime=now Duration=30 Users=alice Nodes=wn3
    reserve now+40minutes Flags=maint Nodes=ALL
    site '[rule a]' 'directive = --reservation=own'
    job "$(minutes 20)"
    equals "$(verdict_for alice job.jdl)" now
    job "$(minutes 120)"
    contains "$(verdict_for alice job.jdl)" 'later until'
    id=$(as alice cebatch submit job.jdl)
    eventually 60 as alice sh -c "cebatch status $id | grep 'pending.*ReqNodeNotAvail'"
}

@test "a magnetic reservation takes a job whole or not at all" {
    as root scontrol create reservation ReservationName=own StartTime=now Duration=30 Users=alice Nodes=wn[2,3] Flags=magnetic
    job "HostNumber = 2; CpuNumber = 2; $(minutes 10)"
    equals "$(verdict_for alice job.jdl)" now
    contains "$(verdict_for bob job.jdl)" 'later until'
    job "HostNumber = 3; CpuNumber = 3; $(minutes 10)"
    contains "$(verdict_for alice job.jdl)" 'later until'
}

@test "free CPUs are not now if another user keeps their node, or the partition may have had its share" {
    as root scontrol create PartitionName=capped Nodes=wn1 MaxCPUsPerNode=4
    job 'QueueName = "capped"; CpuNumber = 3;'
    equals "$(verdict_for alice job.jdl)" now
    occupy bob -p capped -c 3
    equals "$(verdict_for alice job.jdl)" unknown
    job 'QueueName = "capped";'
    equals "$(verdict_for alice job.jdl)" now
    equals "$(verdict_for alice --set 'rule a.directive=--exclusive=user' job.jdl)" unknown

    occupy bob -N 3 --exclusive=user
    job
    equals "$(verdict_for alice job.jdl)" later
    equals "$(verdict_for bob job.jdl)" now
}

@test "more nodes than tasks are lowered, and a job that was cancelled while it waited has not started" {
    job
    equals "$(verdict_for alice --set 'rule a.directive=--nodes=4' job.jdl)" now
    id=$(as alice sbatch --parsable --hold --wrap true)
    as alice scancel "$id"
    run -66 as alice cebatch check --job "$id"
    contains "$output" 'CANCELLED before it started'
}

@test "an array larger than MaxSubmitJobs is refused for good, and one that only finds it full is put off" {
    job 'JobType = "Parametric"; Parameters = 61; ParameterStart = 0; ParameterStep = 1;'
    run -65 as bob cebatch submit job.jdl
    contains "$output" 'MaxSubmitJobs=60 of user bob in account cms'
    as bob sbatch --hold --array 1-30 --wrap true
    job 'JobType = "Parametric"; Parameters = 40; ParameterStart = 0; ParameterStep = 1;'
    run -75 as bob cebatch submit job.jdl
}

@test "where the limits cannot be read, a job is cannot tell, and a queued one follows Slurm's reason" {
    id=$(as alice sbatch --parsable -t 400 --wrap true)
    eventually 60 as root sh -c "squeue -h -j $id -o %r | grep AssocMaxWall"
    stand_in scontrol '[[ $* != *assoc_mgr* ]] && exec /usr/bin/scontrol "$@"'
    ln -s /usr/bin/squeue bin
    site '[slurm]' "bin_dir = $PWD/bin"
    job
    equals "$(verdict_for root --user alice job.jdl)" unknown
    equals "$(verdict_for root --job "$id")" never
}

@test "init keeps each user's default wall time within their limit, and --config finds one that is not" {
    CEBATCH_SITE=/dev/null as root cebatch init >draft.conf
    job
    for asked in alice:main:300 alice:quick:30 bob:main:2880; do
        IFS=: read -r user queue wall_minutes <<<"$asked"
        has_line "$(as "$user" cebatch submit --dry-run --site draft.conf --queue "$queue" job.jdl | head)" "#SBATCH --time=$wall_minutes"
    done
    run -0 as alice timeout 60 cebatch submit --site draft.conf --wait job.jdl
    equals "$(verdict_for root --site draft.conf --user alice job.jdl)" now
    run -0 as root cebatch check --config --site draft.conf --set "site.state_dir=$PWD/state"
    contains "$output" 'the site file fits'

    site '[rule wall]' 'default_wall_seconds = 6h'
    run -78 as root cebatch check --config
    contains "$output" 'a job of alice can never start: the job counts as 360 minutes, and MaxWall=300'
}
