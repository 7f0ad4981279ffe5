#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# check --gateway. tests/live/gateway-sudo.bats has its look at sudo's rights.
load ../lib/common
load ../lib/gateway

setup() {
    need_root 'the directories and the hook must belong to root'
    umask 022
    # Other accounts cannot enter the directory that bats makes.
    SITE=$(mktemp -d /tmp/cebatch-site.XXXXXX)
    chmod 755 "$SITE"
    BATS_TEST_TMPDIR=$SITE gateway_setup
    stand_in qstat 'echo "<job_info/>"'
    site '[sge]' "bin_dir = $PWD/bin"
    install -d -m 1777 state
    printf '%s\n' supported_lrms=sge blah_shared_directories=/ >blah.config
}

teardown() {
    [[ -z ${SITE:-} ]] || rm -rf "$SITE"
}

# finds STATUS WORDS...
finds() {
    run "-$1" cebatch check --gateway
    for words in "${@:2}"; do
        contains "$output" "$words"
    done
}

@test "a site that is ready gets only notes, and nothing is submitted" {
    finds 0 'nothing was found that would make a job fail' 'gateway.raw_directives = yes'
    lacks "$output" warning
    equals "$(ls state)" ''
    run -64 cebatch check --gateway --config
}

@test "each error of blah.config is listed with its line and fix, also in JSON" {
    printf '%s\n' supported_lrms=sge,lsf blah_max_threaded_cmds=many blah_disable_limited_proxy=no job_registry=/db >>blah.config
    finds 78 'for the batch system lsf' 'blah.config:3' 'must be a whole number' 'does not limit proxies' \
        'CREAM would submit nothing to sge' 'jobs would fail'
    contains "$output" '[gateway-site]'
    run -78 cebatch check --gateway --json
    contains "$(jq -r 'select(.message | test("lsf")) | "\(.severity) \(.line) \(.fix)"' <<<"$output")" \
        "error $PWD/blah.config:3 if no job goes there"
}

@test "the hook is named and tried" {
    hook=$PWD/blah/libexec/sge_local_submit_attributes.sh
    echo 'echo "#$ -l s_vmem=$GlueHostMainMemoryRAMSize_Min"' >"$hook"
    finds 0 "$hook will be run" '-l s_vmem=100 from the site'
    echo 'exit 3' >"$hook"
    finds 78 'exit status 3'
    chown 61001 "$hook"
    finds 0 'is not run' 'give it to root' 'read the warnings'
    site '[gateway]' 'site_hook = /absent'
    finds 78 'cannot read'
}

@test "directories that the accounts cannot use, or the nodes do not see, are errors" {
    chmod 755 state
    finds 78 "install -d -o root -m 1777 $PWD/state"
    mkdir state/61001
    finds 0 'only accounts that already have'
    rm -r state
    finds 78 'does not exist'
    install -d -m 1777 state
    echo blah_shared_directories=/home >>blah.config
    finds 0 'will copy files by sftp'
    site '[site]' 'staging = none'
    finds 78 'not among the shared directories'
}

@test "what may go wrong without failing a job is a warning" {
    printf '%s\n' "BLAHPD_ACCOUNTING_INFO_LOG=$PWD/absent/log" bupdater_path=/absent/BUpdaterSGE >blah.config
    stand_in qstat 'echo unable to contact qmaster >&2; exit 1'
    site '[site]' 'staging = none'
    finds 0 'no job would be accounted for' 'BUpdaterSGE cannot be started' 'sge does not answer' 'BLAH copies files'
    run -78 cebatch check --gateway --strict
}

@test "a rule that needs verified proxies is an error until the trusted certificates can be read" {
    site '[site]' "cert_dir = $PWD/certificates" "voms_dir = $PWD/vomsdir" '[rule strangers]' 'when = !vo_trusted' 'refuse = no'
    finds 78 'no proxy can be verified' 'rule strangers'
    mkdir certificates vomsdir
    finds 0
}

@test "a file that root can read, but not the jobs' accounts, is an error" {
    mkdir blah.config.d site.conf.d
    files=(site.conf site.conf.d/more.conf blah.config blah.config.d/more blah/libexec/sge_local_submit_attributes.sh)
    touch "${files[@]}"
    for file in "${files[@]}"; do
        chmod 640 "$file"
        finds 78 "chmod a+r $PWD/$file"
        chgrp 61001 "$file"
        finds 0 "only some accounts can use $PWD/$file"
        chmod 644 "$file"
    done
    chmod 700 blah
    finds 78 "chmod a+x $PWD/blah"
    lacks "$output" 'will be run'
    chmod 755 blah
    mkdir -m 700 private && mv state private
    site '[site]' "spool_dir = $PWD/private/state"
    install -d -m 1777 state
    finds 78 "chmod a+x $PWD/private"
}

@test "the accounting directory is tried as CREAM's account, not as root" {
    stand_in sudo 'echo "(games) NOPASSWD: blahpd"'
    site '[gateway]' "sudo = $PWD/bin/sudo" "accounting_log = $PWD/accounting/log"
    mkdir -m 730 accounting
    run -0 cebatch check --gateway --user daemon
    contains "$output" 'no job would be accounted for'
    chgrp "$(id -g daemon)" accounting
    run -0 cebatch check --gateway --user daemon
    lacks "$output" warning
}

@test "a batch system whose commands are missing is an error" {
    printf '%s\n' supported_lrms=slurm slurm_binpath=/absent >>blah.config
    finds 78 'no job would reach slurm' 'set slurm_binpath'
}

@test "a second command on a line of blah.config, or an export that needs a shell, is not lost in silence" {
    printf '%s\n' 'A=1; export A' 'B=1 # sge_cellname=old' >>blah.config
    finds 0 'nothing was found'
    printf '%s\n' 'A=1; sge_cellname=west' 'export SGE_QMASTER_PORT=${PORT:-536}' 'export A=1 B=2' >>blah.config
    finds 0 'warning: sge_cellname=west needs a shell' '536} needs a shell' 'B=2 needs a shell'
}
