#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# check --gateway. tests/live/gateway-sudo.bats has its look at sudo's rights.
load ../lib/common
load ../lib/gateway

setup() {
    gateway_setup
    need_root 'the directories and the hook must belong to root'
    stand_in qstat 'echo "<job_info/>"'
    site '[sge]' "bin_dir = $PWD/bin"
    install -d -m 1777 state
    umask 022
    printf '%s\n' supported_lrms=sge blah_shared_directories=/ >blah.config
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
