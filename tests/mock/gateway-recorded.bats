#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154
# Exchanges that were recorded with BLAH 1.19.0. The schedulers are stand-ins.

load ../lib/common
load ../lib/gateway
load ../lib/replay

@test "the greeting and the list of commands are those of BLAH" {
    start_daemon
    [[ $reply == '$GahpVersion: 1.19.0 Mar 31 2008 cebatch\ '*'\ blahpd\ (poly,new_esc_format) $' ]]
    replay 01
    wait "$daemon"
}

@test "recorded errors get whole results, no false success and no crash" {
    stand_in_schedulers
    start_daemon
    differences=([5]='5 1 4' [8]='8 255 3' [11]='11 1 5')
    replay 04 '/BLAH_PING/,+1d'
    await_result
    equals "$(shape "$reply")" '13 1 4'
}

@test "recorded requests for PBS and Slurm get the directives that they ask for" {
    stand_in_schedulers
    at_comment() {
        case $1 in
        *'#PBS -m n') has_line "$(<script)" '#PBS -q long' '#PBS -l walltime=01:00:00' '#PBS -l nodes=3:ppn=4' ;;
        *ntasks-per-node*) has_line "$(<script)" '#SBATCH --partition=long' '#SBATCH --time=60' '#SBATCH --mem=2000M' ;;
        esac
    }
    start_daemon
    replay 05
}

@test "what BLAH's daemon gave its scripts makes the job that our daemon makes" {
    stand_in_schedulers
    cp /bin/true show.sh
    make_credential proxy Ann 1
    limits() { grep -E '^#(\$|PBS|SBATCH) (-[lqR] |-pe |--(time|mem|part|n|cpus))'; }
    start_daemon
    compared=0
    while IFS= read -r line; do
        case $line in
        '> BLAH_JOB_SUBMIT'*)
            ask "${line#> }"
            id=${reply##* }
            : >wishes
            ;;
        '# script arguments: '*) mapfile -t flags < <(grep -oP '\[\K[^]]*' <<<"$line" | sed 's/.*ce-req-file.*/wishes/') ;;
        '# -C file: '*) echo "${line#*: }" >>wishes ;;
        '# directive: '*' -m n' | *ntasks-per-node*)
            equals "$("$LIBEXEC/${id%%/*}_submit.sh" -d "${flags[@]}" | limits)" "$(limits <script)"
            (($(limits <script | wc -l) >= 4))
            compared=$((compared + 1))
            ;;
        esac
    done < <(sed "s|@WORK@|$PWD|g" "$RECORDED"/0[235]-*.txt)
    equals "$compared" 4
}
