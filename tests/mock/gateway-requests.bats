#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What HTCondor and CREAM mean by their requests.
load ../lib/common
load ../lib/gateway

HTCONDOR='GridResource="batch sge";JobDirectory="home_bl_1"'

setup() {
    gateway_setup
    stand_in_schedulers
    make_show
}

# prints ATTRIBUTES OUTPUT
prints() {
    renders sge "Cmd=\"$PWD/show\";Out=\"out\";$1"
    run_script
    equals "$(<out)" "$2"
}

@test "HTCondor's string escapes are decoded in arguments, variables and file names" {
    make_show 'cat caf*'
    echo data >café
    start_daemon
    prints "$HTCONDOR"';Arguments="\\303\\251 a\\\\303";Environment="'"'"'V=a\\tb\\r'"'"'";TransferInput="caf\\303\\251"' \
        $'[é][a\\303][a\tb\r][]data'
}

@test "HTCondor's old-style Args split at blanks and nothing else, and CREAM's group by quotes" {
    start_daemon
    prints "$HTCONDOR;Args=\"it's  \\\"a b\\\" \$HOME * |\"" '[it'\''s]["a][b"][$HOME][*][|][][]'
    prints "Args=\"'a b'\"" '[a b][][]'
}

@test "a job's PATH goes before the node's, unless blah_merge_paths is no" {
    make_show 'echo "$PATH"'
    start_daemon
    prints 'Environment="PATH=/own"' "[][]/own:$PATH"
    echo blah_merge_paths=no >blah.config
    start_daemon
    prints 'Environment="PATH=/own"' '[][]/own'
}

@test "a route's Walltime beats the CE's BatchRuntime, in the daemon and in the scripts" {
    start_daemon
    renders sge 'BatchRuntime=259200;CERequirements=Walltime == 3600 && CondorCE == 1' '#$ -l h_rt=3600'
    renders sge 'BatchRuntime=259200;CERequirements=CondorCE == 1' '#$ -l h_rt=259200'
    renders sge "BatchRuntime=7200;CERequirements=$W > 1" '#$ -l h_rt=7200'
    [[ ! -e log ]]
    printf '%s\n' "Walltime='3600'" "CondorCE='1'" >wishes
    run -0 --separate-stderr "$LIBEXEC/slurm_submit.sh" -d -c /bin/true -t 259200 -C wishes
    has_line "$output" '#SBATCH --time=60'
    equals "$stderr" ''
}

@test "bare options in BatchExtraSubmitArgs become directives" {
    site '[gateway]' 'raw_directives = yes'
    start_daemon
    renders slurm 'BatchExtraSubmitArgs="--cpus-per-task=4 --qos=fast"' '#SBATCH --cpus-per-task=4 --qos=fast'
}

@test "CERequirements may refer to CpuNumber, and the job gets NODE_COUNT" {
    make_show 'echo "$NODE_COUNT"'
    start_daemon
    prints "NodeNumber=3;CERequirements=\"$W >= 10 * CpuNumber\"" '[][]3'
    has_line "$(<script)" '#$ -l h_rt=1800'
    prints "CERequirements=\"$W >= 10 * CpuNumber\"" '[][]1'
}

@test "a pattern among the outputs delivers each file, whether or not the nodes see its directory" {
    stand_in qstat 'echo "<job_info/>"'
    make_show 'echo 1 >a.txt; echo 2 >b.txt; echo 3 >c.log'
    for shared in / /nowhere; do
        echo "blah_shared_directories=$shared" >blah.config
        start_daemon
        renders sge "Cmd=\"$PWD/show\";Out=\"out\";TransferOutput=\"*.txt\";TransferOutputRemaps=\"*.txt=$PWD/osb/*.txt\""
        run_script
        has_status 4
        equals "$(cd osb && grep . -- *)" $'a.txt:1\nb.txt:2'
        rm -r osb
        stand_in qsub "cat >$PWD/script; echo 4711"
        rm -r state
    done
}

@test "a refresh answers 0 for a job that has ended, and for one that BLAH submitted" {
    stand_in qstat 'echo "<job_info/>"'
    make_credential old Ann 1 && make_credential new Ann 2
    start_daemon
    renders sge 'x509UserProxy="old"'
    run_script
    for job in "$id" sge/20260101000000/99; do
        for file in new absent; do
            ask "BLAH_JOB_REFRESH_PROXY 2 $job $PWD/$file"
            equals "$reply" '2 0 Proxy\ renewed'
        done
    done
    equals "$(find state -name proxy)" ''
}

@test "BatchProject is Grid Engine's account, as under BLAH, and only the site chooses a project" {
    start_daemon
    renders sge 'BatchProject="physics"' '#$ -A physics'
    lacks "$(<script)" '#$ -P'
    kill "$daemon"
    site '[site]' 'project = grid' '[rule bio]' 'when = project == "bio"' 'project = bio'
    start_daemon
    renders sge 'BatchProject="physics"' '#$ -A physics' '#$ -P grid'
    renders sge 'BatchProject="bio"' '#$ -P bio'
}
