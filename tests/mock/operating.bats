#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154,SC2030,SC2031
# What root does at a site with several accounts: select, trace, purge, ban, drain and monitor.

load ../lib/common
load ../lib/gateway

# Numbers that need no entry in /etc/passwd.
FIRST=61001 SECOND=61002

setup() {
    gateway_setup
    need_root 'acting as other accounts needs root'
    umask 022
    COMMON=$(mktemp -d /tmp/cebatch-operating.XXXXXX)
    cd "$COMMON" || return
    cp -r "$BUILD/bin" "$BUILD/libexec" .
    export PATH=$PWD/bin:$PATH CEBATCH_SITE=$PWD/site.conf
    site '[site]' 'backend = local' 'poll_seconds = 1' "state_dir = $PWD/state" "admin_dir = $PWD/admin"
    chmod -R a+rX .
    mkdir -m 1777 state open
}

teardown() {
    [[ -z ${daemon:-} ]] || kill "$daemon" 2>/dev/null || true
    [[ -n ${COMMON:-} ]] || return 0
    cebatch cancel --all-users >/dev/null 2>&1 || true
    # A cancelled job still writes its result.
    eventually 60 rm -rf "$COMMON"
}

as() {
    setpriv --reuid "$1" --regid 61000 --clear-groups "${@:2}"
}

# runs ACCOUNT KEY VO [PROGRAM]: a job that has ended.
runs() {
    job "VirtualOrganisation = \"$3\"; Executable = \"${4:-/bin/true}\";"
    as "$1" cebatch submit --id "$2" job.jdl >/dev/null
    eventually 60 has_ended "$1" "$2"
}

has_ended() {
    [[ $(as "$1" cebatch status --json "$2" | jq -r .state) == @(done|failed) ]]
}

# sleeps ACCOUNT KEY VO
sleeps() {
    job "VirtualOrganisation = \"$3\"; Executable = \"/bin/sleep\"; Arguments = \"200\";"
    as "$1" cebatch submit --id "$2" job.jdl >/dev/null
}

# keys COMMAND OPTION...
keys() {
    exiting 0 cebatch "$1" --json "${@:2}" | jq -r .key | sort | xargs
}

has_keys() {
    equals "$(keys status --state "$1")" "$2"
}

@test "root selects among all accounts' jobs, and any other account among its own" {
    runs $FIRST a atlas
    runs $SECOND b cms /bin/false
    sleeps $SECOND c atlas
    equals "$(keys status)" ''
    equals "$(keys status --all-users)" 'a b c'
    equals "$(keys status --vo atlas)" 'a c'
    equals "$(keys status --user $SECOND --state failed,done)" b
    equals "$(keys status --in-queue none)$(keys status --host none)$(keys status --subject /CN=None)" ''
    equals "$(keys status --since 2099-01-01)" c
    contains "$(cebatch status --all-users --summary)" cms
    run -0 --separate-stderr as $FIRST cebatch status --all-users --json
    equals "$(jq -r .key <<<"$output")" a
    contains "$stderr" '[other-account]'

    run -64 cebatch cancel
    run -64 cebatch cancel --vo ''
    equals "$(keys cancel --vo atlas)" c
    eventually 60 has_keys cancelled c
    equals "$(find state/$SECOND ! -user $SECOND)" ''
}

@test "a name that two jobs have lists both, and nothing is done" {
    sleeps $FIRST same atlas
    sleeps $SECOND same cms
    run -64 cebatch cancel same
    contains "$output" '[ambiguous-id]'
    contains "$output" "of $FIRST (key same)"
    contains "$output" "of $SECOND (key same)"
    equals "$(keys status --state pending,running)" 'same same'
    equals "$(cebatch status --json --user $SECOND same | jq -r .vo)" cms
}

@test "root reads an account's files with that account's rights" {
    runs $FIRST a atlas
    cp state/$FIRST/a.json private.json && chmod 600 private.json
    as $FIRST ln -sf "$PWD/private.json" state/$FIRST/a.json
    run cebatch status --all-users --json
    lacks "$output" atlas
    contains "$output" unknown
}

@test "show tells a job's story, and output --follow its streams while it runs" {
    site '[rule short]' 'default_wall_seconds = 900'
    script_job "echo first; until [ -e $PWD/go ]; do sleep 0.1; done; echo last; exit 3" 'VirtualOrganisation = "cms";'
    as $FIRST cebatch submit --id a job.jdl
    cebatch output --follow a >followed 3>&- &
    eventually 60 grep first followed
    equals "$(cebatch show --json a | jq -r '.used_wall_seconds | type')" number
    touch go
    wait $!
    equals "$(xargs <followed)" 'first last'
    eventually 60 has_ended $FIRST a
    equals "$(cebatch show --json a | jq -c '[.exit_code, .vo_source, .wall_seconds, .rules, [.events[].event]]')" \
        '[3,"claimed",900,["short"],["submitted","started","ended"]]'
    has_line "$(cebatch show a)" 'VO             cms (source: claimed)'
    equals "$(cebatch show --jdl a)" "$(<job.jdl)"
    contains "$(cebatch show --script a)" payload.sh
    runs $FIRST silent cms
    run -66 cebatch output --follow silent
    contains "$output" '[not-followed]'
}

@test "each event is one log line with its actor, whatever the reason's text" {
    prepare_syslog
    job 'VirtualOrganisation = "cms"; Executable = "/bin/sleep"; Arguments = "200";'
    as $FIRST "${LOGGED[@]}" cebatch submit --id a job.jdl
    "${LOGGED[@]}" cebatch ban --user $FIRST --cancel --reason $'x" actor=other\nsubmitted key=b'
    run -65 as $FIRST "${LOGGED[@]}" cebatch submit job.jdl
    equals "$(grep -v ^ended syslog | cut -d ' ' -f 1 | xargs)" 'submitted banned cancelled refused'
    contains "$(grep ^submitted syslog)" "vo_source=claimed actor=$FIRST"
    contains "$(grep "^cancelled key=a user=$FIRST " syslog)" actor=root
    lacks "$(<syslog)" ' actor=other'
}

@test "purge enters jobs in the history first, and an account's own purge waits for that" {
    runs $FIRST a atlas
    runs $SECOND b cms /bin/false
    cebatch purge --all-users --days 0
    equals "$(keys status --all-users)" ''
    runs $FIRST c atlas
    run -0 as $FIRST cebatch purge --days 0
    contains "$output" '[history]'
    equals "$(keys history)" 'a b c'
    cebatch purge --all-users
    equals "$(keys history)" 'a b c'
    as $FIRST cebatch purge --days 0
    equals "$(keys status --all-users)" ''
    equals "$(keys history --user $FIRST) $(keys history --state failed) $(keys history --vo cms)" 'a c b b'
    equals "$(cebatch show --json b | jq -c '[.uid, .exit_code]')" "[$SECOND,1]"
    equals "$(stat -c %a admin/history.db)" 600
    contains "$(cebatch report --by vo+month --csv)" "vo_month,atlas / $(date +%Y-%m),2,"
    cebatch purge --all-users --set site.history_days=0
    equals "$(keys history)" ''
}

@test "purge removes nothing while the history cannot be written" {
    runs $FIRST a atlas
    mkdir admin && seq 1000 >admin/history.db
    run -75 cebatch purge --all-users --days 0
    contains "$output" '[history]'
    equals "$(keys status --all-users)" a
}

@test "diff --recent tries a new site file on the jobs that came" {
    runs $FIRST a atlas
    runs $SECOND b cms
    cp site.conf new.conf
    printf '%s\n' '[rule closed]' 'when = vo == "cms"' 'refuse = no more cms' >>new.conf
    run -0 cebatch diff site.conf new.conf --recent 7d
    contains "$output" 'no more cms'
    contains "$output" '1 of 2 jobs would change'
}

@test "a ban refuses until it is lifted, also from a file that someone else wrote" {
    job 'VirtualOrganisation = "cms";'
    cebatch ban --vo cms --reason 'ticket 7'
    run -65 as $FIRST cebatch submit job.jdl
    contains "$output" 'ticket 7 [banned]'
    equals "$(cebatch ban --json | jq -c '[.kind, .name]')" '["vo","cms"]'
    run as $FIRST cebatch unban --vo cms
    contains "$output" '[admin-dir]'
    cebatch unban --vo cms
    as $FIRST cebatch submit --wait job.jdl
    contains "$(cebatch unban --vo cms 2>&1)" '[nothing-to-lift]'
    contains "$(cebatch ban --subject CN=Eve 2>&1)" '[ban-unlikely]'
    printf '\xef\xbb\xbf# From the security team\r\nuser=%s reason="on leave"\r\n' $FIRST >admin/bans
    run -65 as $FIRST cebatch submit job.jdl
    as $SECOND cebatch submit --wait job.jdl
}

@test "a subject is found, banned and unbanned in any form in which tools and the log print it" {
    local spelling person='x509UserProxySubject="/DC=org/O=Lab, Inc/CN=Zoë Q/emailAddress=z@lab.org"'
    stand_in_schedulers
    start_daemon
    submit sge "$person"
    for spelling in '/DC=org/O=Lab, Inc/CN=Zo\xC3\xAB Q/Email=z@lab.org ' \
        '/DC=org/O=Lab,%20Inc/CN=Zo%C3%AB%20Q/emailAddress=z@lab.org' \
        'emailAddress=z@lab.org,CN=Zo\C3\AB Q,O=Lab\, Inc,DC=org' \
        'DC = org, O = "Lab, Inc", CN = Zo\C3\AB Q, emailAddress = z@lab.org'; do
        run -0 cebatch ban --subject "$spelling"
        lacks "$output" warning
        refuses "$person" 'is banned'
        equals "$(exiting '0 75' cebatch history --subject "$spelling" --json | jq -r .uid)" 0
        cebatch unban --subject '/DC=org/O=Lab, Inc/CN=Zoë Q/emailAddress=z@lab.org'
        equals "$(cebatch ban)" ''
    done
    cebatch ban --subject 'CN=Zoë Q,O=Lab\, Inc,DC=org'
    renders sge "$person"
    contains "$(cebatch ban --subject /O=Lab/CN=Eve/CN=1234567 2>&1)" 'leave out /CN=1234567 [ban-unlikely]'
    contains "$(cebatch ban --vo /cms/Role=pilot 2>&1)" '[ban-unlikely]'
}

@test "a job is found by each host that it ran on, also after a purge" {
    # On a cluster the wrapper fills this file from the scheduler's list.
    script_job 'printf "%s\n" wn17 wn17 wn18.lab.org >>"$CEBATCH_HOSTFILE"' 'CpuNumber = 2;'
    as $FIRST cebatch submit --wait --id wide job.jdl
    equals "$(keys status --host wn17)" wide
    cebatch purge --all-users --days 0
    equals "$(keys history --host wn18) $(keys history --host "$HOSTNAME")" 'wide wide'
    equals "$(cebatch show --json wide | jq -c '.hosts[1:]')" '["wn17","wn18.lab.org"]'
}

@test "a time is taken as history and logs print it, and never with a short year" {
    local pair
    for pair in '2099-07-01 14:05:00 CEST=2099-07-01T12:05:00Z' '2099-07-01 14:05:00 UTC=2099-07-01T14:05:00Z' \
        '2099-10-25 02:30:00 CET=2099-10-25T01:30:00Z' '2099-07-01T14:05:00.123456+01:00=2099-07-01T13:05:00Z'; do
        equals "$(TZ=CET-1CEST,M3.5.0,M10.5.0/3 cebatch drain --dry-run --json --until "${pair%=*}" | jq -r .until)" "${pair#*=}"
    done
    run -64 cebatch cancel --since 01-03-26
    run -64 cebatch history --since '2026-03-01 14:05 XYZ'
    contains "$(cebatch history --since 2026-03-01 --until 2026-03-01 2>&1)" 'is the start of that day'
}

@test "a report by VO says when it covers only one account, and a wrong rule does not stop it" {
    runs $FIRST a atlas
    site '[rule typo]' 'default_wal_seconds = 900'
    run -0 as $SECOND cebatch report --by vo
    contains "$output" '[other-account]'
    run -0 cebatch report --by vo
    contains "$output" atlas
    lacks "$output" '[other-account]'
}

@test "no job is taken while the bans are malformed, unreadable or not root's" {
    job
    cebatch ban --vo cms
    for damage in 'echo nonsense >>admin/bans' 'chmod 600 admin/bans' "chown $SECOND admin/bans" 'chmod 777 admin'; do
        cp -a admin sound
        eval "$damage"
        run -75 as $FIRST cebatch submit job.jdl
        contains "$output" '[admin-dir]'
        rm -r admin && mv sound admin
    done
}

@test "no job is taken while a group can move the bans away" {
    job
    site '[site]' "admin_dir = $PWD/above/admin"
    cebatch ban --vo cms
    chgrp 61000 above && chmod 775 above
    run -75 as $FIRST cebatch submit job.jdl
    contains "$output" "can change $PWD/above [admin-dir]"
}

@test "health counts the refusals of a daemon whose sudo fails" {
    stand_in_schedulers
    stand_in sudo 'echo a password is required >&2; exit 1'
    start_daemon
    say 'BLAH_SET_SUDO_ID root'
    refuses '' 'a password is required'
    run -1 cebatch health --max-refusals 0
    has_line "$output" 'WARNING refusals: 1 refusal in the last 60m'
}

@test "health asks a silent scheduler once, and not again for each account" {
    stand_in_schedulers
    install -m 666 /dev/null calls && install -m 666 /dev/null script
    runs $FIRST ended atlas
    as $FIRST cebatch submit --backend sge job.jdl
    as $SECOND cebatch submit --backend sge job.jdl
    : >calls
    run -2 cebatch health --backend sge --prometheus
    has_line "$output" 'cebatch_jobs{vo="atlas",state="unknown"} 2' 'cebatch_jobs{vo="atlas",state="done"} 1' \
        'cebatch_check_status{check="jobs"} 1'
    equals "$(count_calls qstat)" 1
}

@test "a drained queue keeps out only its own jobs" {
    stand_in_schedulers
    contains "$(cebatch drain --in-queue long --reason 'new disks' 2>&1)" 'jobs that name no queue are still taken'
    job 'QueueName = "long";'
    run -75 cebatch submit --backend sge job.jdl
    contains "$output" 'the queue long is closed until further notice: new disks [drained]'
    job 'QueueName = "short";'
    cebatch submit --backend sge job.jdl
    contains "$(cebatch drain --list)" 'the queue long'
    cebatch undrain --in-queue long
    equals "$(cebatch drain --list)" ''
    cebatch drain --in-queue long,short
    run -75 cebatch submit --backend sge job.jdl
    run -64 cebatch drain --from 2h --until 1h
}

@test "a wrong rule in site.conf.d stops submissions, but not status or cancel" {
    sleeps $FIRST a atlas
    mkdir site.conf.d
    printf '%s\n' '[rule typo]' 'default_wal_seconds = 900' >site.conf.d/10-rules.conf
    run -78 cebatch submit job.jdl
    run -0 cebatch status --all-users
    contains "$output" '[site-mistake]'
    equals "$(keys cancel a)" a
    run -2 cebatch health
    contains "${lines[0]}" 'CEBATCH CRITICAL - the site file is wrong'
}

@test "a running blahpd takes a changed site file, and it and its workers keep the old over a wrong one" {
    stand_in_schedulers
    site '[gateway]' "log_file = $PWD/log" '[site]' 'backend = sge'
    start_daemon
    say 'BLAH_SET_SUDO_ID root'
    site '[rule short]' 'default_wall_seconds = 900'
    renders sge '' '#$ -l h_rt=900'
    contains "$(<log)" '[reloaded]'
    site 'default_wal_seconds = 60'
    kill -HUP "$daemon"
    renders sge '' '#$ -l h_rt=900'
    contains "$(<log)" '[not-reloaded]'
}

@test "health warns of a node that fails most of its jobs, for Nagios and for Prometheus" {
    runs $FIRST a atlas
    run cebatch health
    has_line "$output" 'OK nodes: no node fails most of its jobs'
    for key in b c d; do
        runs $SECOND $key cms /bin/false
    done
    run cebatch health --prometheus --output metrics
    has_line "$(<metrics)" 'cebatch_jobs{vo="cms",state="failed"} 3' 'cebatch_check_status{check="nodes"} 1'
    while read -r name; do
        contains "$(<metrics)" "# TYPE $name gauge"
    done < <(grep -o 'cebatch_[a-z_]*' "$ROOT/cron/schedule/alerts.yml" | sort -u)
    stand_in_schedulers
    run -2 cebatch health --backend sge
    contains "${lines[0]}" 'the scheduler sge does not answer'
    contains "${lines[0]}" 'has failed 3 of its 4 recent jobs'
    run -3 cebatch health --recent never
}
