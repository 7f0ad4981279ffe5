#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The hook that a site wrote for BLAH.
load ../lib/common
load ../lib/gateway

setup() {
    gateway_setup
    need_root 'a hook that is found must belong to root'
    stand_in_schedulers
    umask 022
    start_daemon
}

# hook FILE LINE...
hook() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" >"$1_local_submit_attributes.sh"
}

@test "the hook is found where BLAH finds it, also in sudo mode, unless the site says none" {
    say 'BLAH_SET_SUDO_ID pool'
    hook blahp/slurm 'echo "#SBATCH --qos=etc"'
    renders slurm '' '#SBATCH --qos=etc'
    hook blah/libexec/slurm 'echo "#SBATCH --qos=libexec"'
    renders slurm '' '#SBATCH --qos=libexec'
    hook blah/libexec/blahp/slurm 'echo "#SBATCH --qos=below"'
    hook chosen/slurm 'echo "#SBATCH --qos=chosen"'
    for step in :below "$PWD/chosen:chosen" "$LIBEXEC:below"; do
        echo "blah_libexec_directory=${step%:*}" >blah.config
        run -0 "$LIBEXEC/slurm_submit.sh" -d -c /bin/true
        equals "$(grep -e --qos <<<"$output")" "#SBATCH --qos=${step##*:}"
    done
    site 'site_hook = none'
    run -0 "$LIBEXEC/slurm_submit.sh" -d -c /bin/true
    lacks "$output" --qos
}

@test "a hook that was found is not run if it is cebatch's own, or if others can change it" {
    cp "$LIBEXEC/sge_local_submit_attributes.sh" blah/libexec
    renders sge 'NodeNumber=2'
    equals "$(grep -c -e '-R y' script)" 1
    hook blah/libexec/sge "touch $PWD/ran"
    chown 61001 blah/libexec/*
    renders sge ''
    chown 0 blah/libexec/* && chmod o+w blah/libexec/*
    renders sge ''
    [[ ! -e ran ]]
    equals "$(grep -c 'is not run, because an account other than root' log)" 2
}

@test "a hook that was found cannot replace a limit of cebatch's, and a named one can" {
    hook blah/libexec/sge 'echo "#$ -A \"a b\" -l s_vmem=2000,scratch=5G -l s_rt=1 -p -5"; echo "#$ -l h_cpu=9"'
    renders sge "CERequirements=$W > 10 && $RAM > 2000" '#$ -l h_rt=600' '#$ -A "a b" -l scratch=5G -p -5' '#$ -l h_cpu=9'
    hook blah/libexec/slurm 'echo "#SBATCH -t 1"; echo "#SBATCH --mem-per-cpu=5 --qos=q"'
    renders slurm '' '#SBATCH -t 1' '#SBATCH --mem-per-cpu=5 --qos=q'
    site '[rule all]' 'default_wall_seconds = 600'
    start_daemon
    renders slurm 'RequestMemory=100' '#SBATCH --time=10' '#SBATCH --qos=q'
    lacks "$(<script)" '#SBATCH -t'
    site '[gateway]' "site_hook = $PWD/blah/libexec/{lrms}_local_submit_attributes.sh"
    start_daemon
    renders slurm '' '#SBATCH -t 1'
}

@test "a hook that was saved with CRLF or a byte order mark gets a warning that says so" {
    hook blah/libexec/sge $'if true; then\r' $'fi\r'
    refuses '' 'syntax error'
    contains "$(<log)" 'has CRLF line ends'
    hook blah/libexec/sge $'\xef\xbb\xbf''echo "#$ -A x"'
    renders sge ''
    contains "$(<log)" 'has a byte order mark'
}

@test "a hook's exit or syntax error refuses the job, and a last command that is false does not" {
    hook blah/libexec/sge 'echo "#$ -A x"' '[ -n "$Absent" ] && echo never'
    renders sge '' '#$ -A x'
    hook blah/libexec/sge 'set -e' 'echo "#$ -A x"' '[ -n "$Absent" ] && echo never'
    renders sge '' '#$ -A x'
    hook blah/libexec/sge 'echo no account for you >&2; exit 1'
    refuses '' 'refuses the job with exit status 1: no account for you'
    hook blah/libexec/sge 'if true; then'
    refuses '' 'syntax error'
    [[ ! -e script ]]
}

@test "a hook's shell lines run in bash before the job, whose own variables come later" {
    echo 'module() { export LOADED="$*"; }' >modules
    hook blah/libexec/sge "cat <<'END'" "source $PWD/modules" 'if [[ -d / ]]; then' '  export V=site U=site' 'fi' '#$ -A x' \
        'module load gcc; umask 027; cd /; set -e' END
    make_show 'echo "$LOADED $(umask) ${PWD##*/}"'
    renders sge "Cmd=\"$PWD/show\";Out=\"out\";Env=\"U=own\"" '#$ -A x'
    sed -i 's|\. /etc/profile|:|' script
    run_script
    equals "$(<out)" '[site][own]load gcc 0027 work'
}

@test "a value with a control character is kept from the hook" {
    hook blah/libexec/sge 'echo "#$ -A x$Note$VirtualOrganisation"'
    renders sge 'CERequirements=other.Note == "a\\n#$ -q secret"' '#$ -A x'
    lacks "$(<script)" secret
    grep 'Note is kept from .* control character' log
}

@test "a hook's partition replaces the job's, and leaves it on its cluster" {
    hook blah/libexec/slurm 'echo "#SBATCH -p grid"'
    renders slurm 'Queue="short@west"' '#SBATCH --partition=grid' '#SBATCH --clusters=west'
    lacks "$(<script)" =short
}

@test "a hook's queue replaces the job's also when it shares its line with other options" {
    hook blah/libexec/sge 'echo "#$ -A \"a b\" -q grid.q -P lab"'
    renders sge 'Queue="short.q"' '#$ -q grid.q' '#$ -A "a b" -P lab'
    lacks "$(<script)" short.q
    hook blah/libexec/sge 'echo "#$ -soft -q grid.q -hard"'
    renders sge 'Queue="short.q"' '#$ -q short.q' '#$ -soft -q grid.q -hard'
}

@test "a hook that was found may choose a PBS job's nodes, but not its memory through select" {
    hook blah/libexec/pbs 'echo "#PBS -l nodes=1:ppn=8:el9,walltime=1"'
    renders pbs 'BatchRuntime=600' '#PBS -l nodes=1:ppn=8:el9' '#PBS -l walltime=00:10:00'
    site '[pbs]' 'dialect = openpbs'
    start_daemon
    hook blah/libexec/pbs 'echo "#PBS -l select=1:ncpus=8"'
    renders pbs '' '#PBS -l select=1:ncpus=8'
    renders pbs 'RequestMemory=100'
    lacks "$(<script)" ncpus=8
}
