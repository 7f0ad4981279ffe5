#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154,SC2030,SC2031
load lib/common
load lib/gateway

W=other.GlueCEPolicyMaxWallClockTime
RAM=other.GlueHostMainMemoryRAMSize

# Immediate replies must be the recorded ones; results must have their code and field count.
replay() {
    local line request expected
    while IFS= read -r line; do
        line=${line//@WORK@/$PWD}
        case $line in
        '> RESULTS' | '> ASYNC_MODE_ON' | '> COMMANDS' | '> '[Vv][Ee][Rr]* | '> BLAH_PING'*) request='' ;;
        '> '*) request=${line#> } ;;
        '< S') say "${request/sge\/2026*\/4711/${id:-}}" && equals "$reply" S ;;
        '< S '[A-Z]*'\ '* | '< E Unk'*) [[ -z $request ]] || { say "$request" && equals "$reply" "${line#< }"; } ;;
        '< '[0-9]*)
            await_result
            [[ $reply != *error\ sge/* ]] || id=${reply##* }
            expected=$(shape "${line#< }")
            equals "$(shape "$reply")" "${differences[${expected%% *}]:-$expected}"
            ;;
        esac
    done < <(sed "${2:-}" "$ROOT/tests/recorded/blahp-gateway/$1"-*.txt)
}

@test "recorded: the greeting" {
    start_daemon
    contains "$reply" 'new_esc_format) $'
    say commands
    equals "${reply/ BLAH_PING/}" "$(sed -n 's/^< \(S ASYNC\)/\1/p' "$ROOT"/tests/recorded/blahp-gateway/01*)"
    replay 01
    wait "$daemon"
}

@test "recorded: errors, with right field counts and no false success (faults 19, 22, 23)" {
    stand_in_schedulers
    start_daemon
    differences=([5]='5 1 4' [8]='8 255 3' [11]='11 1 5')
    replay 04
}

@test "recorded: PBS and Slurm, then the notifier and the registry" {
    stand_in_schedulers
    stand_in blah_job_registry_add :
    stand_in notifier "echo \$\$ >$PWD/pid"
    printf '%s\r\n' "top=$PWD" 'job_registry=$top/db # ours' 'blah_sbin_directory="$top/bin"' 'x=$(touch ran)' \
        supported_lrms=sge async_notification_port=56554 'bnotifier_path=$top/bin/notifier' \
        'bnotifier_pidfile=$top/pid' blah_children_restart_interval=1 >blah.config
    start_daemon
    replay 05 /QUIT/,\$d
    has_line "$(<script)" '#SBATCH --mem=2000M'
    replay 06 '/JOB_STATUS/,$d'
    grep "^blah_job_registry_add $id 4711 1 [0-9]* cream_123456789" calls
    is_restarted() { (($(grep -c ^notifier calls) > 1)); }
    eventually 60 is_restarted
    [[ ! -e ran ]]
}

@test "recorded: the lives of HTCondor's and CREAM's jobs, on a live Grid Engine" {
    need_gridengine
    stand_in sudo 'shift 3; exec "$@"'
    stand_in show.sh :
    cp bin/show.sh .
    echo '-----BEGIN CERTIFICATE-----' >proxy
    site '[gateway]' "sudo = $PWD/bin/sudo" '[rule waits]' 'queue = all.q' 'directive = -a 203701010000'
    start_daemon
    differences=([11]='11 0 3')
    replay 02 '/^> QUIT/,$d'
    eventually 60 has_status 3
    replay 03
    contains "$(<calls)" 'sudo -H -u user001'
}

@test "faults 1, 2, 4 to 8 and 11: times, memory and cores" {
    stand_in_schedulers
    start_daemon
    renders sge "CERequirements=\"$RAM > 2000\"" '#$ -l h_rss=2000M'
    renders sge 'CERequirements=other.GlueHostMainMemoryVirtualSize > 4000;RequestMemory=2000' \
        '#$ -l h_vmem=4000M' '#$ -l h_rss=2000M'
    renders sge NodeNumber=4 '#$ -pe smp 4' '#$ -R y'
    for row in "$W > 600 && $W > 30:36000" "$W > 600 || $W > 10:36000" "$W > 2*60:7200" "$W > 90.5:5430" \
        "$W > (60):3600" "${W,,} > 60:3600" 'other.GLUE2ComputingShareMaxWallTime > 3600:3600' \
        'other.GLUE2.ComputingShare.MaxWallTime > 3600:3600' 'other.GlueCEPolicyMaxObtainableWallClockTime > 60:3600'; do
        renders sge "CERequirements=\"${row%:*}\"" "#\$ -l h_rt=${row#*:}"
    done
    for bound in "!($W > 600)" "$W < 60"; do
        renders sge "CERequirements=\"$bound\"" '#!/bin/sh'
        lacks "$(<script)" h_rt=
    done
}

@test "faults 9, 10, 12, 22 and 24: refusals say why, and the daemon lives on" {
    stand_in_schedulers
    start_daemon
    for broken in "$W = 60" "$W > 60 &&" "$W > 60 $RAM > 5" "$W > 99999999999999999999" 'Member(\"SW1\")'; do
        refuses "CERequirements=\"$broken\"" ''
        [[ ! -e script ]]
    done
    refuses 'Queue="nosuch"' 'unknown queue nosuch'
    refuses 'BatchExtraSubmitArgs="#$ -p 1"' 'no raw directives'
    say "$(head -c 1100000 /dev/zero | tr '\0' x)"
    contains "$reply" 'E The\ line\ is\ longer'
    say 'BLAH_JOB_STATUS 12'
    equals "$reply" 'E expected\ 2\ parameters,\ 1\ found'
    ask 'BLAH_PING 3 sge'
    equals "$(shape "$reply")" '3 1 3'
}

@test "faults 13 to 17 and 21: other schedulers, layouts and GPUs" {
    stand_in_schedulers
    start_daemon
    renders pbs "CERequirements=$W > 31 && $RAM > 2000" '#PBS -l walltime=00:31:00' '#PBS -l mem=2000mb'
    renders slurm "CERequirements=$W > 31 && $RAM > 2000" '#SBATCH --time=31' '#SBATCH --mem=2000M'
    renders sge 'WholeNodes=true;HostNumber=2;SMPGranularity=8' '#$ -pe mpi 16' '#$ -l exclusive=true'
    renders slurm WholeNodes=true '#SBATCH --exclusive'
    renders pbs 'NodeNumber=2;SMPGranularity=4' '#PBS -l nodes=1:ppn=2'
    renders pbs 'NodeNumber=2;HostNumber=4' '#PBS -l nodes=2:ppn=1'
    renders slurm BatchRuntime=59 '#SBATCH --time=1'
    renders slurm BatchRuntime=119 '#SBATCH --time=2'
    renders sge GPUNumber=2 '#$ -l gpu=2'
    renders sge 'GPUNumber="2"' '#$ -l gpu=2'
    renders sge 'Out="my out.txt";Queue="long";NodeNumber=4' '#$ -q long' '#$ -pe smp 4'
}

@test "faults 18 to 21 and 25: the job gets its text unchanged" {
    stand_in_schedulers
    printf '#!/bin/sh\nprintf "[%%s]" "$@" "$V" "$U"\n' >show
    start_daemon
    submit sge "Cmd=\"show\";Out=\"my out.txt\";Arguments=\"'cost \$5' 'a&b' '(x)' a  b\";Environment=\"V=a\\\"b U=\$HOME\""
    JOB_ID=4711 sh script
    equals "$(<'my out.txt')" '[cost $5][a&b][(x)][a][b][a"b][$HOME]'
    submit sge "Cmd=\"show\";Out=\"old\";Args=\"a 'b c' d\";Env=\"V=1;U=x y\""
    JOB_ID=4711 sh script
    equals "$(<old)" '[a][b c][d][1][x y]'
}

@test "fault 3: the hooks work under dash and bash" {
    for shell in dash bash; do
        run -0 "$shell" -c "Walltime='600'; GlueHostMainMemoryRAMSize_Min='8000'; . $LIBEXEC/sge_local_submit_attributes.sh"
        equals "$output" $'#$ -l h_rt=600\n#$ -l h_rss=8000M'
        run -0 "$shell" -c "Walltime='600'; blah_opt_mpinodes=4; . $LIBEXEC/pbs_local_submit_attributes.sh"
        equals "$output" '#PBS -l walltime=00:10:00'
    done
}

@test "a slow qsub blocks nobody, and polls share a query" {
    stand_in_schedulers
    stand_in qsub "for _ in {1..600}; do [ -e $PWD/go ] && break; sleep 0.1; done; echo 1"
    site '[gateway]' 'max_requests = 1'
    start_daemon
    say 'BLAH_JOB_SUBMIT 1 [Cmd="/bin/true";GridType="sge"]'
    printf 'BLAH_JOB_STATUS 2 sge/20260101/%s\n' {1..50} >polls
    cat polls >&"$to_daemon"
    for _ in {1..50}; do hear; done
    eventually 60 has_result
    equals "$reply" 'S 50'
    for _ in {1..50}; do hear; done
    equals "$(grep -c ^qstat calls)" 1
    touch go
    await_result
    contains "$reply" '1 0 No\ error'
}

@test "a proxy is renewed in the job's copy, also in sudo mode" {
    stand_in_schedulers
    for name in old new; do
        openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=Ann -keyout key -out cert 2>/dev/null
        cat cert key >"$name"
    done
    chmod 600 old new
    start_daemon
    say 'BLAH_SET_SUDO_ID ann'
    submit sge 'x509UserProxy="old";ClientJobId="a_1"'
    cmp old state/*/spool/a_1/proxy
    ask "BLAH_JOB_REFRESH_PROXY 2 $id $PWD/new"
    equals "$reply" '2 0 Proxy\ renewed'
    cmp new state/*/spool/a_1/proxy
    ask "BLAH_JOB_REFRESH_PROXY 3 $id $PWD/key"
    equals "$(shape "$reply")" '3 1 3'
}

@test "the -C file is data, and reaches the site's old hook quoted" {
    stand_in_schedulers
    printf '%s\n' "Walltime='3600'" "Note='\"\$(touch ran)\"'" "Tags[0]='\"A\"'" >wishes
    echo 'echo "#$ -ac n=$Note,t=${Tags[0]},c=$blah_opt_mpinodes"; echo "#$ -q other"' >hook
    site '[gateway]' "site_hook = $PWD/hook"
    run -0 "$LIBEXEC/sge_submit.sh" -d -c /bin/true -C wishes -n 2 -q long
    has_line "$output" '#$ -l h_rt=3600' '#$ -ac n="$(touch ran)",t="A",c=2' '#$ -q other'
    echo 'touch ran' >wishes
    run -1 "$LIBEXEC/sge_submit.sh" -c /bin/true -C wishes
    contains "$output" wishes:1:1
    [[ ! -e ran && ! -e calls ]]
}

@test "the scripts submit once, stage files and report the end, on a live Grid Engine" {
    need_gridengine
    echo blah_shared_directories=/nowhere >blah.config
    printf '#!/bin/sh\nprintf "[%%s]" "$@" "$V"; cp in made; exit 3\n' >show
    echo data >in && echo "$PWD/in" >inputs && echo made >outputs && echo renamed >remaps
    flags=(-c "$PWD/show" -j cream_1 -o out -I inputs -O outputs -R remaps -V '"V=x y"' -- '"a\&b" "c \"d"')
    id=$("$LIBEXEC/sge_submit.sh" "${flags[@]}")
    equals "$("$LIBEXEC/sge_submit.sh" "${flags[@]}")" "$id"
    id=${id#BLAHP_JOBID_PREFIX}
    has_ended() { equals "$("$LIBEXEC/sge_status.sh" "$id")" "0[BatchJobId=\"${id##*/}\";JobStatus=4;ExitCode=3]"; }
    eventually 150 has_ended
    equals "$(<out) $(<renamed)" '[a&b][c "d][x y] data'
    equals "$("$LIBEXEC/sge_cancel.sh" "${id#sge/}")" ' 0 No\ error'
    run -1 "$LIBEXEC/sge_hold.sh" "${id#sge/}" 4
    equals "$("$LIBEXEC/sge_ping.sh")" '0 No error'
}
