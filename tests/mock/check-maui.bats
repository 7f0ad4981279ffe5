#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# check under Maui, whose commands give recorded replies. wn1 has the property GPU, and bob has 2 cores and 20 GiB of wn3.

load ../lib/common

MAUI=$ROOT/tests/recorded/maui

setup() {
    common_setup
    site 'backend = pbs' 'cores_per_host = 8' '[pbs]' "bin_dir = $PWD/bin"
    : >maui.cfg
    stand_in qmgr "cat '$MAUI/qmgr_-c_p_s.out'"
    stand_in pbsnodes "cat '$MAUI/pbsnodes_-a.out'"
    stand_in qstat "[[ \$1 == -t ]] || cat '$MAUI/qstat_-f.out'"
    stand_in showq "if [[ \$1 == --about ]]; then echo \"homedir=\$PWD\"; else cat '$MAUI/showq.out'; fi"
    stand_in showres "if [[ \$1 == -n ]]; then cat '$MAUI/showres_-n.maintenance.out'; else cat '$MAUI/showres.out'; fi"
    stand_in diagnose "cat '$MAUI/diagnose_-r.maintenance.out'"
    stand_in checkjob "kinds=([0]=deferred [1]=batchhold [6]=maxjob [7]=reserved [8]=maxiproc); cat '$MAUI'/checkjob.\${kinds[\$1]}.out"
}

# judged FILTER ARGUMENT...
judged() {
    exiting '0 1' cebatch check --json "${@:2}" 2>/dev/null | jq -r "$1"
}

# server LINE...: the recorded one without its neednodes, and with these lines of qmgr.
server() {
    { grep -v neednodes "$MAUI/qmgr_-c_p_s.out" && printf '%s\n' "$@"; } >qmgr.txt
    stand_in qmgr "cat '$PWD/qmgr.txt'"
}

# ordinary ARGUMENT...: check, by an account that is no manager of Torque.
ordinary() {
    local as_nobody=()
    ((EUID != 0)) || as_nobody=(unshare --map-user 65534)
    "${as_nobody[@]}" cebatch check "$@" 2>/dev/null
}

short_job() {
    job "$@" 'CERequirements = "other.GlueCEPolicyMaxWallClockTime > 30";'
}

@test "--job starts from Maui's word on a deferred, held, blocked or reserved job" {
    equals "$(judged '.verdict, .scheduler_says, .causes[].cause' --job 0)" 'never
Maui has deferred the job: NoResources
the job needs 3 nodes with 2 cores, the property nonGPU, and queue small has room for 2'
    equals "$(judged '.verdict, .scheduler_says, .causes[].cause' --job 1)" 'never
Maui has put a batch hold on the job: PolicyViolation (multi-req PBS jobs not allowed)
Maui holds a request of several parts'
    equals "$(judged '"\(.verdict) until \(.until)"' --job 6)" 'later until other jobs of bob end'
    equals "$(judged '"\(.verdict) \(.until_epoch_seconds > now + 3000)"' --job 7)" 'later true'
    contains "$(judged '.verdict, .scheduler_says' --job 8)" $'later\nMaui blocks the job'
}

@test "--job does not say now of a job that checkjob will not tell of, or when Maui is away" {
    stand_in checkjob "echo \"user alice is not authorized to check status of job '6'\" >&2; exit 1"
    equals "$(judged .verdict --job 6)" later
    stand_in showq 'echo "ERROR:    lost connection to server" >&2; exit 1'
    equals "$(judged .verdict --job 6)" unknown
    short_job
    contains "$(judged '.verdict, .doubts[]' job.jdl)" $'unknown\nMaui\'s limits and reservations are not judged'
}

@test "ncpus, file, arch, opsys and software are judged as Maui does" {
    short_job
    for asked in ncpus=12:never ncpus=4:now file=100tb:never arch=sparc:never opsys=aix:never opsys=linux:now software=matlab:never; do
        equals "${asked%:*}:$(judged .verdict --set "rule a.directive=-l ${asked%:*}" job.jdl)" "$asked"
    done
    echo 'NODECFG[GLOBAL] GRES=matlab:2' >maui.cfg
    equals "$(judged .verdict --set 'rule a.directive=-l software=matlab' job.jdl)" unknown
}

@test "Maui packs single cores only, and runs several parts only where maui.cfg says so" {
    site 'exact_layout = yes'
    short_job 'QueueName = "small"; HostNumber = 3;'
    equals "$(judged .verdict job.jdl)" now
    cp job.jdl single.jdl
    short_job 'QueueName = "small"; HostNumber = 3; CpuNumber = 6;'
    equals "$(judged .verdict job.jdl)" never
    short_job 'CpuNumber = 9;'
    equals "$(judged .verdict job.jdl)" never
    printf '%s\n' 'ENABLEMULTIREQJOBS TRUE' 'JOBNODEMATCHPOLICY EXACTNODE' >maui.cfg
    equals "$(judged .verdict job.jdl single.jdl | xargs)" 'now never'
}

@test "the limits of maui.cfg are judged or named" {
    short_job 'CpuNumber = 4;'
    echo 'USERCFG[DEFAULT] MAXPROC=2,3 # soft and hard' >maui.cfg
    equals "$(judged .verdict job.jdl)" never
    echo 'CLASSCFG[batch] MAXNODE=2' >maui.cfg
    equals "$(judged '.verdict, .doubts[]' job.jdl)" $'unknown\nMAXNODE=2 of CLASSCFG[batch] is not judged'
}

@test "maui.cfg's limits on wall time are judged, and init's defaults keep within them" {
    printf '%s\n' 'SYSTEMMAXJOBWALLTIME 10:00:00' 'CLASSCFG[small] MAX.WCLIMIT=2:00:00' 'USERCFG[daemon] MAX.WCLIMIT=00:20:00' >maui.cfg
    short_job
    equals "$(judged .verdict --user nobody job.jdl)" now
    equals "$(judged '.causes[].cause' --user daemon job.jdl)" '00:30:00 of walltime is above MAX.WCLIMIT=00:20:00 of USERCFG[daemon]'
    job
    equals "$(judged .verdict job.jdl)" unknown

    mkdir -m 1777 state
    site '[rule wall]' 'default_wall_seconds = 1h'
    run -78 cebatch check --config
    contains "$output" 'a job of daemon can never start'
    run -78 cebatch check --config --set 'rule wall.default_wall_seconds=11h' --set 'rule wide.when=cores > 4'
    contains "$output" 'error: a job that asks for nothing can never start'
    cebatch init >draft.conf
    run -0 cebatch check --config --site draft.conf --set "site.state_dir=$PWD/state"
    equals "$(sed -n 's/^default_wall_seconds = //p' draft.conf | xargs)" '10:00:00 02:00:00 00:20:00'
}

@test "a reservation stops a job that would run into it, and is in doubt where its access list is hidden" {
    site '[rule a]' 'node_property = GPU'
    short_job
    equals "$(judged .verdict job.jdl)" now
    job 'CERequirements = "other.GlueCEPolicyMaxWallClockTime > 200";'
    contains "$(judged '.verdict, .causes[].cause' job.jdl)" $'later\nthe job would run into reservation maint.0'
    stand_in diagnose 'exit 1'
    equals "$(judged .verdict job.jdl)" unknown
}

@test "a queue's access list is judged for the account that is named" {
    server 'set queue batch acl_user_enable = True' 'set queue batch acl_users = daemon@ce'
    short_job
    equals "$(judged .verdict --user daemon job.jdl)" now
    equals "$(judged '.causes[].cause' --user nobody job.jdl)" 'nobody has no access to queue batch'
}

@test "acl_hosts and DEFAULT.FEATURES keep a queue to some nodes, and a neednodes that is a count does not" {
    short_job 'HostNumber = 2;'
    server 'set queue batch resources_default.neednodes = 1'
    equals "$(judged .verdict job.jdl)" now
    server 'set queue batch acl_hosts = wn1'
    equals "$(judged .verdict job.jdl)" never
    server "set server managers += $(id -nu)@ce" 'set queue batch acl_hosts = wn1' 'set queue batch acl_hosts += wn2'
    equals "$(judged .verdict job.jdl)" now
    server "set server managers += $(id -nu)@ce" 'set queue batch acl_hosts = wn1' 'set queue batch acl_host_enable = True'
    equals "$(judged .verdict job.jdl)" now
    server 'set queue batch acl_hosts = wn1.example.org'
    equals "$(judged .verdict job.jdl)" unknown
    server
    echo 'CLASSCFG[batch] DEFAULT.FEATURES=GPU' >maui.cfg
    equals "$(judged .verdict job.jdl)" never
}

@test "a hidden neednodes makes cannot tell of the jobs that it could stop, and checkjob shows it for a queued one" {
    ((EUID != 0)) || unshare --map-user 65534 true || skip 'root cannot pose as another account here'
    server
    short_job 'QueueName = "small";'
    equals "$(ordinary job.jdl)" 'job.jdl: can start now, in queue small'
    short_job 'QueueName = "small"; HostNumber = 3;'
    contains "$(ordinary --json job.jdl | jq -r '.verdict, .doubts[]')" $'unknown\nthe neednodes of queue small may'
    short_job 'HostNumber = 2;'
    equals "$(ordinary --json job.jdl | jq -r .verdict)" now
    equals "$(exiting 1 ordinary --json --job 0 | jq -r '.causes[].cause')" \
        'the job needs 3 nodes with 2 cores, the property nonGPU, and queue small has room for 2'

    mkdir -m 1777 state
    site '[rule wall]' 'default_wall_seconds = 1h'
    equals "$(ordinary --config)" 'the site file may not fit this pbs cluster'
    server "set server managers += $(id -nu "$((EUID == 0 ? 65534 : EUID))")@ce"
    equals "$(ordinary --config)" 'the site file fits this pbs cluster'
}

@test "status says why Maui keeps a job waiting, and does without where Maui is away" {
    local id jobs=''
    for id in 0 1 6 7; do
        jobs+="<Job><Job_Id>$id.ce</Job_Id><job_state>Q</job_state></Job>"
    done
    stand_in qstat "echo '<Data>$jobs</Data>'"
    run -0 cebatch status --json pbs/20261229/{0,1,6,7}
    equals "$(jq -r '"\(.state): \(.reason)"' <<<"$output")" 'pending: Maui has deferred the job: NoResources
pending: Maui has put a batch hold on the job: PolicyViolation (multi-req PBS jobs not allowed)
pending: the job violates active HARD MAXJOB limit of 1 for user bob (R: 1, U: 1)
pending: null'
    equals "$(grep -c ^showq calls)" 1
    stand_in showq 'exit 1'
    equals "$(field pbs/20261229/0 reason)" null
}
