#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# One state_dir and spool_dir among accounts that do not trust each other.

load ../lib/common

# Numbers that need no entry in /etc/passwd, in one group, as a VO's pool accounts are.
FIRST=61001 SECOND=61002 POOL=61000

setup() {
    common_setup
    site 'backend = local'
}

teardown() {
    [[ -z ${COMMON:-} ]] || eventually 60 rm -rf "$COMMON"
}

# Moves to a directory that every account can reach, with the program and a shared store.
need_accounts() {
    ((EUID == 0)) || skip 'acting as another account needs root'
    COMMON=$(mktemp -d /tmp/cebatch-shared.XXXXXX)
    cd "$COMMON" || return
    cp -r "$BUILD/bin" "$BUILD/libexec" .
    export PATH=$PWD/bin:$PATH CEBATCH_SITE=$PWD/site.conf
    site '[site]' 'backend = local' "state_dir = $PWD/state" "spool_dir = $PWD/spool"
    umask 022
    chmod -R a+rX .
    mkdir -m 1777 state spool open
}

as() {
    setpriv --reuid "$1" --regid "$POOL" --clear-groups "${@:2}"
}

@test "records are private, and a directory that another could control is refused" {
    job
    cebatch submit --wait --id k job.jdl
    equals "$(stat -c %a state/* state/*/k.json | xargs)" '700 600'
    chmod 777 state/*
    run -75 cebatch submit job.jdl
    contains "$output" 'not a directory that only this account controls'
    chmod 700 state/* && chmod 777 state
    run -75 cebatch status
    chmod 1777 state && chmod 777 .
    run -75 cebatch status
    contains "$output" "another account can replace what is in $PWD "
    chmod 700 . && mv state/* elsewhere && ln -s "$PWD/elsewhere" "state/$(id -u)"
    run -75 cebatch submit job.jdl
}

@test "two accounts have keys and jobs of their own, and see nothing of each other's" {
    need_accounts
    site "scratch_dir = $PWD/open"
    script_job 'umask 0; echo secret >file; chmod 777 file; until [ -e ../go ]; do sleep 0.1; done'
    first=$(umask 0 && as $FIRST cebatch submit --id k job.jdl)
    eventually 60 grep -rqx secret open
    equals "$(as $SECOND find state spool open -mindepth 1 \( -readable -o -writable \) 2>/dev/null)" ''
    run -65 as $SECOND cebatch cancel "$first"
    run -65 as $SECOND cebatch output --output-dir open/got "$first"
    touch open/go
    second=$(as $SECOND cebatch submit --wait --id k job.jdl)
    [[ $first != "$second" ]]
    equals "$(as $SECOND cebatch purge --days 0 --json | jq -r .id)" "$second"
    equals "$(as $FIRST cebatch submit --wait --id k job.jdl)" "$first"
}

@test "a store that another account owns, or can swap, is refused" {
    need_accounts
    job
    as $SECOND mkdir -m 1777 open/theirs
    mkdir -m 1777 open/theirs/below
    mkdir -m 775 grouped && chgrp $POOL grouped
    for key in state_dir spool_dir; do
        for root in open/theirs open/theirs/below grouped; do
            run -75 as $FIRST cebatch submit --set "site.$key=$PWD/$root" job.jdl
            contains "$output" 'another account can replace'
        done
    done
    rm -rf "spool/$FIRST"
    as $SECOND mkdir -m 777 "spool/$FIRST"
    run -75 as $FIRST cebatch submit job.jdl
    equals "$(ls "spool/$FIRST")" ''
}

@test "a store that root has kept to itself is explained, and root can hand out its parts" {
    need_accounts
    job
    chmod 755 state spool
    run -75 as $FIRST cebatch submit job.jdl
    contains "$output" 'with mode 1777'
    install -d -m 700 -o $FIRST state/$FIRST spool/$FIRST
    as $FIRST cebatch submit --wait job.jdl
}

@test "purge acts on no record that another account wrote" {
    need_accounts
    job
    as $FIRST cebatch submit --wait --id k job.jdl
    chown $SECOND "state/$FIRST/k.json" && chmod 644 "state/$FIRST/k.json"
    run -66 as $FIRST cebatch purge --days 0
    [[ -d spool/$FIRST/spool/k ]]
}

@test "purge removes the read-only directories of a killed job, and follows none of its links" {
    need_accounts
    as $FIRST mkdir open/mine && as $FIRST touch open/mine/file
    script_job "mkdir -p a/b; ln -s $PWD/open/mine a/link; chmod 0 a/b; chmod 500 a; kill -KILL \$PPID"
    run -1 as $FIRST cebatch submit --wait --id k job.jdl
    as $FIRST cebatch purge --days 0
    equals "$(find "spool/$FIRST/spool" "state/$FIRST" open/mine -mindepth 1)" open/mine/file
}

@test "purge clears away what killed submitters left, but no lock that is in use" {
    job
    cebatch submit --wait --id kept job.jdl
    cd state/*/
    touch -d '2 days ago' .new-old old.lock busy.lock kept.lock
    touch .new-young
    flock busy.lock cebatch purge
    equals "$(find . -name '.new*' -o -name '*.lock' | LC_ALL=C sort | xargs)" './.new-young ./busy.lock ./kept.lock'
}
