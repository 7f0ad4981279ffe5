#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154,SC2030,SC2031
# The hook, each flag of the submit scripts, and blah.config. The schedulers are stand-ins.
load ../lib/common
load ../lib/gateway

setup() {
    gateway_setup
    stand_in_schedulers
}

# sge_submit FLAG...: sets $id.
sge_submit() {
    rm -f script
    run -0 --separate-stderr "$LIBEXEC/sge_submit.sh" -c /bin/true "$@"
    [[ $output =~ ^BLAHP_JOBID_PREFIX(sge/[0-9]{14,}/4711)$ ]] || fail "no id in: $output"
    id=${BASH_REMATCH[1]}
}

# rejects WORDS FLAG...
rejects() {
    rm -f script
    run -1 --separate-stderr "$LIBEXEC/sge_submit.sh" "${@:2}"
    contains "$stderr" "$1"
    [[ -z $output && ! -e script ]]
}

# gives BATCH_SYSTEM FLAGS DIRECTIVE...
gives() {
    # shellcheck disable=SC2086
    run -0 --separate-stderr "$LIBEXEC/$1_submit.sh" -d -c /bin/true $2
    has_line "$output" "${@:3}"
}

wishes() {
    printf '%s\n' "$@" >wishes
}

config() {
    printf '%s\n' "$@" >>blah.config
}

# hook_prints BATCH_SYSTEM ASSIGNMENTS DIRECTIVE...
hook_prints() {
    local shell IFS=$'\n'
    for shell in dash bash; do
        run -0 --separate-stderr "$shell" -c "$2; . $LIBEXEC/$1_local_submit_attributes.sh; true"
        equals "$output" "${*:3}"
    done
}

@test "every script is a link to the program" {
    for name in {sge,pbs,slurm}_{submit,status,cancel,hold,resume,ping}.sh pbs_status.py blahpd; do
        [[ -L $LIBEXEC/$name && $LIBEXEC/$name -ef $BUILD/bin/cebatch ]]
    done
}

@test "the hooks print time, memory and reservation, under dash and bash" {
    asked="GlueCEPolicyMaxWallClockTime_Min='31'; GlueHostMainMemoryRAMSize_Min='8000'"
    hook_prints sge "$asked" '#$ -l h_rt=1860' '#$ -l h_rss=8000M'
    hook_prints sge "$asked; blah_opt_mpinodes=4" '#$ -R y' '#$ -l h_rt=1860' '#$ -l h_rss=2000M'
    hook_prints sge "$asked; blah_opt_mpinodes=" '#$ -l h_rt=1860' '#$ -l h_rss=8000M'
    hook_prints pbs "$asked; blah_opt_mpinodes=4" '#PBS -l mem=8000mb' '#PBS -l walltime=00:31:00'
    hook_prints slurm "$asked; blah_opt_mpinodes=4" '#SBATCH --time=31' '#SBATCH --mem=8000M'
    hook_prints slurm "Walltime='59'; CondorCE='1'" '#SBATCH --time=1'
    hook_prints sge "GlueCEPolicyMaxWallClockTime_Max='31'"
}

@test "the hook applies the site's rules, and prints nothing for a job that they refuse" {
    site '[rule strangers]' 'when = vo == "other"' 'refuse = Not here.'
    hook_prints sge "Walltime='60'; VirtualOrganisation='dteam'" '#$ -l h_rt=60'
    hook_prints sge "Walltime='60'; VirtualOrganisation='other'"
}

@test "-n, -S, -h, -z and -N give the cores and hosts" {
    gives sge '-n 4' '#$ -pe smp 4' '#$ -R y'
    gives pbs '-n 8 -S 4' '#PBS -l nodes=2:ppn=4'
    gives pbs '-n 6 -h 3' '#PBS -l nodes=3:ppn=2'
    gives sge '-z yes -N 8' '#$ -pe smp 8' '#$ -l exclusive=true'
    gives sge '-z no -n 2' '#$ -pe smp 2'
    lacks "$output" exclusive
    rejects NodeNumber -c /bin/true -n four
    rejects WholeNodes -c /bin/true -z perhaps
}

@test "-m and -t give memory and time, where the larger of flag and requirement counts" {
    gives sge '-m 8000 -t 3600 -n 4' '#$ -l h_rss=2000M' '#$ -l h_rt=3600'
    wishes "Walltime='7200'" "GlueHostMainMemoryRAMSize_Min='100'"
    gives slurm '-m 8000 -t 3600 -C wishes' '#SBATCH --mem=8000M' '#SBATCH --time=120'
    rejects RequestMemory -c /bin/true -m -1
}

@test "-q, -A, -g and -M give the queue, the project and the GPUs" {
    site '[rule model]' 'when = gpu_model == "K80"' 'queue = kepler'
    gives sge '-q long -A physics -g 2' '#$ -q long' '#$ -A physics' '#$ -l gpu=2'
    gives pbs '-q long -A physics' '#PBS -q long' '#PBS -A physics'
    gives slurm '-q long -A physics' '#SBATCH --partition=long' '#SBATCH --account=physics'
    gives sge '-g 1 -M K80' '#$ -q kepler'
}

@test "-G -P are reported, and -D -T -r -p -l change nothing" {
    sge_submit -G exclusive_process -P 2
    contains "$stderr" 'GPUMode is not used'
    contains "$stderr" 'MICNumber is not used'
    equals "$("$LIBEXEC/sge_submit.sh" -d -c /bin/true -j a_1 -D home_x -T /nowhere -r yes -p 30 -l 0 2>&1)" \
        "$("$LIBEXEC/sge_submit.sh" -d -c /bin/true -j a_1)"
}

@test "-d prints the script that would be submitted, and submits nothing" {
    "$LIBEXEC/sge_submit.sh" -d -c /bin/true -j a_1 >shown
    [[ ! -e calls ]]
    sge_submit -j a_1
    cmp shown script
}

@test "-j names the job, and submits it once" {
    sge_submit -j 123
    has_line "$(<script)" '#$ -N cream_123'
    first=$id
    sge_submit -j 123
    equals "$id $(count_calls qsub)" "$first 1"
    rejects 123 -c /bin/false -j 123
    rejects ClientJobId -c /bin/true -j ../x
    sge_submit
    sge_submit
    equals "$(count_calls qsub)" 3
}

@test "-c -s: the program is copied unless it is shared or the flag says no" {
    # Which version runs, if the program changes after submission.
    version_run() {
        printf '#!/bin/sh\necho old\n' >program && chmod +x program
        sge_submit -c "$PWD/program" -o out "$@"
        sed -i s/old/new/ program
        run_script
        cat out
    }
    equals "$(version_run) $(version_run -s yes) $(version_run -s no)" 'old old new'
    config "blah_shared_directories=/nowhere:$PWD"
    equals "$(version_run)" new
    rejects missing -c /no/missing
}

@test "-i -o -e -w: streams start at the working directory, and the home is a scratch one" {
    printf '#!/bin/sh\ncat; [ "$HOME" = "$PWD" ] && echo scratch >&2\n' >program
    mkdir iwd && echo typed >iwd/in
    sge_submit -c "$PWD/program" -w iwd -i in -o out -e err
    run_script
    equals "$(<iwd/out) $(<iwd/err)" 'typed scratch'
    sge_submit -c "$PWD/program" -i iwd/in -o both -e both
    run_script
    equals "$(<both)" $'typed\nscratch'
}

@test "-V, -v and -- take both syntaxes of environment and arguments" {
    make_show
    prints() {
        sge_submit -c show -o out "${@:2}"
        run_script
        equals "$(<out)" "$1"
    }
    prints '[one][two words][a&b][(x)][q"q][$5][x y][$HOME]' -V '"V=x y" "U=$HOME"' -- \
        '"one" "two words" "a\&b" "\(x\)" "q\"q" "$5"'
    prints '[a][b c][d][1][x y]' -v 'V=1;U=x y' -- "a 'b c' d"
    prints '[a][b c][-n][new][]' -v 'V=old;U=old' -V '"V=new"' -- "a 'b" "c'" -n
    prints '[;][touch][ran][][]' -- '; touch ran'
    rejects 'not NAME=value [bad-request]' -c show -v 'V=1;junk'
}

@test "-I -O -R: files come and go, and the lists are never run" {
    make_show 'cat "a b" >made; mkdir sub; echo deep >sub/file'
    echo data >'a b' && echo "$PWD/a b" >inputs
    printf '%s\n' made sub/file >outputs
    printf '%s\n' '$(touch ran)' "$PWD/far" >remaps
    sge_submit -c show -I inputs -O outputs -R remaps
    rm inputs outputs remaps
    run_script
    equals "$(cat '$(touch ran)' far)" $'data\ndeep'
    equals "$(find . -name ran)" ''
    echo ../up >outputs
    rejects 'the output ../up must stay inside' -c show -O outputs
    for flag in -I -O -R -C; do
        rejects 'cannot read absent' -c show "$flag" absent
    done
}

@test "-C's bounds, members and alternatives are requested or checked" {
    site '[glue]' 'Software = {"A", "B"}' 'System = "Linux"'
    wishes "GlueCEPolicyMaxWallClockTime='0'" "GlueCEPolicyMaxWallClockTime_Min='60'" "GlueCEPolicyMaxCPUTime_Max='5'" \
        "Software[0]='\"A\"'" "System='\"Linux\"'" "System='\"BSD\"'" "VirtualOrganisation='dteam'"
    gives sge '-C wishes' '#$ -l h_rt=3600'
    lacks "$output" h_cpu=
    wishes "Software[0]='\"A\"'" "Software[1]='\"C\"'"
    rejects 'Member("C"' -c /bin/true -C wishes
    wishes "System='\"BSD\"'"
    rejects BSD -c /bin/true -C wishes
}

@test "-C is data: a line that needs a shell is refused" {
    for line in 'touch ran' 'A=$(touch ran)' 'A="`touch ran`"' 'A=1 touch ran' 'A=${B:-1}' "A='open"; do
        wishes "$line"
        rejects wishes:1:1 -c /bin/true -C wishes
    done
    [[ ! -e ran ]]
}

@test "a site's old hook gets the -C values quoted, and its queue wins" {
    wishes "Walltime='3600'" "Note='\"\$(touch ran)\"'" "Tags[0]='\"A\"'" "IFS='x'"
    echo 'echo "#$ -ac n=$Note,t=${Tags[0]},c=$blah_opt_mpinodes"; echo "#$ -q other"; echo date; false' >sge_hook
    site '[gateway]' "site_hook = $PWD/{lrms}_hook"
    gives sge '-C wishes -n 2 -q long' '#$ -l h_rt=3600' '#$ -ac n="$(touch ran)",t="A",c=2' '#$ -q other'
    lacks "$output" '-q long'
    contains "$stderr" 'IFS is kept from'
    [[ ! -e ran ]]
    rm sge_hook
    rejects '[site-hook]' -c /bin/true
}

@test "-a is refused unless the site allows it, and then gives directives only" {
    rejects '[raw-directives]' -c /bin/true -a '#$ -p -5'
    site '[gateway]' 'raw_directives = yes'
    sge_submit -a '#$ -p -5\ntouch ran\n#$ -js 7'
    has_line "$(<script)" '#$ -p -5' '#$ -js 7'
    lacks "$(<script)" 'touch ran'
    contains "$stderr" '[not-a-directive]'
}

@test "-x: the job gets a copy, which BLAH's daemon can find and status queries keep fresh" {
    stand_in qstat 'echo "<job_info/>"'
    stand_in qacct 'echo "error: job id 4711 not found" >&2; exit 1'
    make_credential old Ann 1 && make_credential new Ann 2 && make_credential foreign Bob 3
    cp old proxy
    sge_submit -x proxy -j a_1
    copy=$(echo state/*/spool/a_1/proxy)
    [[ .blah_jobproxy_dir/4711.proxy -ef $copy ]]
    lacks "$(<script)" 'PRIVATE KEY'
    for step in foreign:old new:new old:new; do
        cp "${step%:*}" proxy
        "$LIBEXEC/sge_status.sh" "$id"
        cmp "${step#*:}" "$copy"
    done
    sge_submit -x blah.config
    contains "$stderr" '[proxy-unchecked]'
    rejects absent -c /bin/true -x absent
    config blah_require_proxy_on_submit=yes
    rejects '[proxy-required]' -c /bin/true
}

@test "-u and the job go into the registry, once, whatever its program does" {
    make_credential proxy Ann 1
    config "job_registry=$PWD/db" "blah_sbin_directory=$PWD/bin"
    stand_in blah_job_registry_add 'echo disk full >&2; exit 3'
    sge_submit -j a_1 -x proxy -u /CN=Ann
    contains "$stderr" 'disk full [not-registered]'
    stand_in blah_job_registry_add :
    sge_submit -j a_1 -x proxy -u /CN=Ann
    sge_submit -j a_1 -x proxy -u /CN=Ann
    equals "$(grep -c "^blah_job_registry_add $id 4711 1 [0-9]* a_1 $PWD/state/.*/proxy 0 /CN=Ann$" calls)" 2

    # As BLAH 1.19.0 does for an account that may not write its list of subjects.
    stand_in blah_job_registry_add '[[ -z $8 ]] || kill -KILL $$'
    sge_submit -j a_2 -u /CN=Ann
    equals "$stderr" ''
    grep -x "blah_job_registry_add $id 4711 1 [0-9]* a_2  0 " calls
}

@test "wrong usage is exit 1 with a reason" {
    rejects 'no Cmd' -q long
    rejects '-Z is not a flag' -c /bin/true -Z
    rejects '-q needs a value' -c /bin/true -q
    for verb in status cancel hold resume; do
        run -1 "$LIBEXEC/sge_$verb.sh"
        contains "$output" 'needs a job id'
    done
}

@test "a scheduler that is down gives each script's own form of failure" {
    stand_in qdel 'echo unable to contact qmaster >&2; exit 1'
    sge_submit
    run -0 "$LIBEXEC/sge_cancel.sh" "${id#sge/}"
    [[ $output == ' 1 '*qmaster* && $(shape "$output") == *' 2' ]]
    run -0 "$LIBEXEC/sge_ping.sh"
    [[ $output == '1 '*qmaster* ]]
    run -1 "$LIBEXEC/sge_resume.sh" "${id#sge/}"
    run -0 "$LIBEXEC/sge_status.sh" 'sge/1/2/$(x)'
    [[ $output == '1Error: Malformed'* ]]
}

@test "PBS's ids lose their server, and pbs_status.py reports the wrapper's result" {
    stand_in qsub "cat >$PWD/script; echo 295.server.example.org"
    stand_in qstat 'echo "qstat: Unknown Job Id 295.server.example.org" >&2; exit 153'
    run -0 "$LIBEXEC/pbs_submit.sh" -c /bin/false
    [[ $output =~ ^BLAHP_JOBID_PREFIX(pbs/[0-9]{8}/295)$ ]]
    id=${BASH_REMATCH[1]}
    PBS_JOBID=295.server.example.org sh script || true
    contains "$("$LIBEXEC/pbs_status.py" "$id")" '0[BatchJobId="295";JobStatus=4;ExitCode=1;RemoteUserCpu='
}

@test "a job that failed never has ExitCode=0, though its program had that code or none" {
    stand_in qsub "cat >$PWD/script; echo 295.server"
    # status_after EXIT_STATUS: of a job that leaves no result, and that Torque lists as complete.
    status_after() {
        rm -rf state
        stand_in qstat "echo '<Data><Job><Job_Id>295.server</Job_Id><job_state>C</job_state><exit_status>$1</exit_status></Job></Data>'"
        run -0 "$LIBEXEC/pbs_submit.sh" -c /bin/true
        run -0 "$LIBEXEC/pbs_status.sh" "${output#BLAHP_JOBID_PREFIX}"
    }
    status_after -11
    contains "$output" 'JobStatus=4;ExitCode=1;ExitReason="killed at the wall time limit'
    status_after 3
    contains "$output" 'JobStatus=4;ExitCode=3'

    # The program ends with 0, and then its epilogue fails.
    stand_in qstat 'echo "qstat: Unknown Job Id 295.server" >&2; exit 153'
    rm -rf state
    job 'Epilogue = "/bin/false";'
    id=$(cebatch submit --backend pbs job.jdl)
    run -1 env PBS_JOBID=295.server sh script
    run -0 "$LIBEXEC/pbs_status.sh" "$id"
    contains "$output" 'JobStatus=4;ExitCode=1;ExitReason="epilogue failed'
    start_daemon
    has_status 4
    contains "$reply" 'ExitCode\ =\ 1'
}

@test "a job is not complete while its output cannot be delivered" {
    stand_in qstat 'echo "<job_info/>"'
    stand_in qacct 'echo "error: job id 4711 not found" >&2; exit 1'
    site '[gateway]' 'shared_dirs = /elsewhere'
    touch obstacle
    sge_submit -c /bin/echo -o obstacle/out -- precious
    run_script
    run -0 "$LIBEXEC/sge_status.sh" "$id"
    contains "$output" "1Error: cannot copy"
    rm obstacle
    run -0 "$LIBEXEC/sge_status.sh" "$id"
    contains "$output" 'JobStatus=4;ExitCode=0'
    equals "$(<obstacle/out)" precious

    # Where the destinations cannot be noted, the submitter is told that the output will stay.
    stand_in qsub "cat >$PWD/script; touch $PWD/state/$UID/spool/a_1/deliveries.1; echo 4711"
    sge_submit -j a_1 -o out
    contains "$stderr" '[not-delivered]'
}

@test "blah.config counts where the site file is silent" {
    printf '%s\n' '[site]' "state_dir = $PWD/state" >site.conf
    mkdir -p cell/ours/common
    echo 'SGE_QMASTER_PORT=1234; export SGE_QMASTER_PORT' >cell/ours/common/settings.sh
    stand_in qsub "cat >$PWD/script; echo \$SGE_ROOT \$SGE_CELL \$SGE_QMASTER_PORT >$PWD/seen; echo 4711"
    printf '%s\r\n' "top=$PWD" 'sge_rootpath=$top/cell # ours' 'export sge_cellname="ours"' 'sge_binpath=${top}/bin' \
        sge_pe_policy=wide pbs_pro=yes 'blah_wn_temporary_home_dir=$SCRATCH' async_notification_host=ce \
        async_notification_port=4000 'x=$(touch ran)' >blah.config
    sge_submit -n 4
    equals "$(<seen) $stderr" "$PWD/cell ours 1234 "
    has_line "$(<script)" '#$ -pe wide 4'
    grep 'cebatch_scratch_dir=.*SCRATCH' script
    gives pbs '-n 4' '#PBS -l select=1:ncpus=4'
    equals "$("$LIBEXEC/sge_status.sh" -n)" ce:4000
    site '[sge]' 'pe = own'
    gives sge '-n 4' '#$ -pe own 4'
    [[ ! -e ran ]]
}

@test "blah.config is found under BLAHPD_LOCATION, and its mistakes are reported" {
    mkdir etc && echo async_notification_port=4000 >etc/blah.config
    [[ $(BLAHPD_CONFIG_LOCATION='' BLAHPD_LOCATION=$PWD "$LIBEXEC/sge_status.sh" -n) == *:4000 ]]
    config 'job_registry=$(echo db)' 'sge_cellname=${CELL:-x}' '. /more' 'sge_binpath=`which qsub`' BLAHPD_ACCOUNTING_INFO_LOG=/log
    sge_submit
    for words in 'job_registry=$(echo db) needs a shell' '{CELL:-x} needs' '/more needs'; do
        contains "$stderr" "$words"
    done
    lacks "$stderr" sge_binpath
    lacks "$stderr" ACCOUNTING
    config blah_max_threaded_cmds=many
    rejects 'blah_max_threaded_cmds must be' -c /bin/true
    contains "$stderr" '[blah-config]'
}

@test "blah.config's job wrapper and environment files reach the job" {
    make_show
    printf '%s\n' '# site' 'V="$V:a  *"' 'export V' 'export U=$V' 'U=$(touch ran)' >site.env
    config "blah_job_env_confs=/absent,$PWD/site.env" "blah_job_wrapper='$PWD/show first'"
    sge_submit -s no -o out -v V=own -- second
    contains "$stderr" 'U=$(touch ran) is no plain assignment'
    lacks "$stderr" 'export V'
    run_script
    equals "$(<out)" '[first][/bin/true][second][own:a  *][own:a  *]'
}
