#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2034,SC2154,SC2030,SC2031
# Stock sites: both gateways' dialogues under accounts of their own, with real sudo and live schedulers.
load ../lib/common
load ../lib/gateway

# Accounts that every Debian has. sudo's rules exist only in a mount namespace of the test's.
GATEWAY=daemon POOL=games

setup() {
    gateway_setup
    need_root 'acting as other accounts needs root'
    need_programs sudo
    unshare --mount true 2>/dev/null || skip 'a private sudoers file needs a mount namespace'
    umask 022
    SITE=$(mktemp -d /tmp/cebatch-site.XXXXXX)
    cd "$SITE" || return
    cp -r "$BUILD/bin" "$BUILD/libexec" .
    mkdir -p blah/libexec trust
    chmod -R a+rX .
    install -d -m 1777 state
    install -d -o $POOL sandbox
    LIBEXEC=$PWD/libexec/cebatch
    export PATH=$PWD/bin:$PATH CEBATCH_SITE=$PWD/site.conf BLAHPD_CONFIG_LOCATION=$PWD/blah.config BLAHPD_LOCATION=$PWD/blah
    site '[site]' "state_dir = $PWD/state" "admin_dir = $PWD/admin" 'enforce_ram = yes' "cert_dir = $PWD/trust" "voms_dir = $PWD/trust" \
        '[vo lab]' "users = $POOL" '[rule lab]' 'when = vo == "lab"' 'default_wall_seconds = 900'
    allow "$LIBEXEC/cebatch-full blahpd --worker *"
}

teardown() {
    [[ -z ${daemon:-} ]] || kill "$daemon" 2>/dev/null || true
    [[ -z ${SITE:-} ]] || eventually 60 rm -rf "$SITE"
}

# allow COMMAND [ACCOUNTS]
allow() {
    printf '%s\n' 'root ALL=(ALL) ALL' "$GATEWAY ALL=(${2:-$POOL}) NOPASSWD: $1" >sudoers
}

# as ACCOUNT COMMAND...
as() {
    exec unshare --mount sh -c 'mount --bind "$0" /etc/sudoers && exec "$@"' "$SITE/sudoers" \
        setpriv --reuid "$1" --regid "$(id -g "$1")" --clear-groups "${@:2}"
}

# stock_site LRMS. sudo clears the environment, so only blah.config can tell where the scheduler is.
stock_site() {
    lrms=$1
    stock_config "$lrms"
    chgrp $GATEWAY accounting && chmod 730 accounting
    if [[ $lrms == sge ]]; then
        need_gridengine
        prefix='#$' hold=-h
        printf '%s\n' "sge_rootpath=$SGE_ROOT" "export SGE_QMASTER_PORT=$SGE_QMASTER_PORT" >>blah.config
    else
        need_slurm
        prefix='#SBATCH' hold=--hold
        echo "export SLURM_CONF=$SLURM_CONF" >>blah.config
    fi
    printf '%s\n' "[ -z \"\$Wait\" ] || echo '$prefix $hold'" "echo '$prefix -A pilots'" "echo 'export U=hook'" \
        '[ -z "$Banned" ] || exit 1' >"blah/libexec/${lrms}_local_submit_attributes.sh"
}

# is_queued_with SGE_PATTERN SLURM_PATTERN
is_queued_with() {
    local shown pattern=$1
    if [[ $lrms == sge ]]; then shown=$(qstat -j "${id##*/}"); else shown=$(scontrol show job "${id##*/}") pattern=$2; fi
    [[ $shown =~ $pattern ]] || fail "no $pattern in: $shown"
}

cream_runs_jobs() {
    make_credential old Ann 1 && make_credential new Ann 2
    install -d -m 300 -o $POOL sandbox/proxy
    install -m 600 -o $POOL old sandbox/proxy/1
    make_show 'echo " $NODE_COUNT $(id -un)"; cat "$X509_USER_PROXY" >proxy.txt; echo 1 >a.txt'
    local job
    job="Cmd=\"$PWD/show\";Out=\"$PWD/sandbox/out\";x509userproxy=\"$PWD/sandbox/proxy/1\";$(cream_attributes 1)NodeNumber=2;
        Args=\"'a b'\";CERequirements=\"other.Wait == 1 && $RAM >= 100 * CpuNumber\";
        TransferOutput=\"*.txt\";TransferOutputRemaps=\"*.txt=$PWD/sandbox/OSB/*.txt\""
    start_daemon as $GATEWAY
    ask 'BLAH_GET_HOSTPORT 0'
    contains "$reply" "0 0 $lrms/"
    say "BLAH_SET_SUDO_ID $POOL"
    submit "$lrms" "$job"
    contains "$reply" '1 0 No\ error'
    submit "$lrms" "$job"
    is_queued_with 'account: +pilots' Account=pilots
    is_queued_with h_rt=900 TimeLimit=00:15:00
    equals "$(stat -c %U accounting/*) $(cat accounting/* | wc -l)" "$GATEWAY 1"
    contains "$(cat accounting/*)" "\"lrmsID=${id##*/}\" \"localUser=$(id -u $POOL)\""

    # CREAM renews in place and asks nothing, so only the job itself can notice.
    cat new >sandbox/proxy/1
    if [[ $lrms == sge ]]; then qrls "${id##*/}"; else scontrol release "${id##*/}"; fi
    eventually 150 test -s sandbox/OSB/proxy.txt -a -s sandbox/OSB/a.txt
    equals "$(<sandbox/out)" "[a b][][hook] 2 $POOL"
    cmp new sandbox/OSB/proxy.txt

    make_show 'head -c 200M /dev/zero | tail -c 200M | sleep 100'
    submit "$lrms" "Cmd=\"$PWD/show\";Err=\"$PWD/sandbox/err\";$(cream_attributes 2)CERequirements=\"$RAM >= 50\""
    eventually 150 grep '^cebatch: killed at the memory limit of 50 MiB' sandbox/err
}

htcondor_runs_jobs() {
    site '[gateway]' 'raw_directives = yes'
    make_credential old Ann 1 && make_credential new Ann 2
    install -m 600 -o $POOL old new sandbox
    mkdir tree && echo data >tree/café
    make_show 'cat tree/*; echo "${PATH%%:*}"; cat "$X509_USER_PROXY" >&2'
    local job="Cmd=\"$PWD/show\";GridResource=\"batch $lrms\";Iwd=\"$PWD/sandbox\";Out=\"\\\\303\\\\251\";Err=\"err\";
        x509UserProxy=\"old\";Args=\"it's \$x\";Environment=\"PATH=/own my.var=1\";TransferInput=\"$PWD/tree\";
        BatchRuntime=259200;CERequirements=Walltime == 3600 && CondorCE == 1;BatchExtraSubmitArgs=\"$hold\""
    start_daemon as $POOL
    submit "$lrms" "$job"
    is_queued_with h_rt=3600 TimeLimit=01:00:00
    has_status 5
    contains "$reply" HoldReason
    for request in "REFRESH_PROXY 3 $id $PWD/sandbox/new" "RESUME 3 $id"; do
        ask "BLAH_JOB_$request"
        equals "$(shape "$reply")" '3 0 3'
    done
    eventually 150 has_status 4
    contains "$reply" 'ExitCode\ =\ 0;\ RemoteUserCpu'
    equals "$(<sandbox/é)" $'[it\'s][$x][][hook]data\n/own'
    cmp new sandbox/err
    ask "BLAH_JOB_REFRESH_PROXY 4 $id $PWD/sandbox/new"
    equals "$reply" '4 0 Proxy\ renewed'

    submit "$lrms" "$job"
    ask "BLAH_JOB_CANCEL 5 $id"
    eventually 150 has_status 3
    (as $POOL cebatch purge)
    equals "$(find state -name proxy)" ''

    # A pilot without a proxy gets the rules of its account's VO, whatever it claims.
    local pilot="GridResource=\"batch $lrms\";x509UserProxyVOName=\"other\";BatchProject=\"physics\""
    submit "$lrms" "$pilot;CERequirements=other.Banned == 1"
    contains "$reply" 'refuses\ the\ job'
    rm "blah/libexec/${lrms}_local_submit_attributes.sh"
    submit "$lrms" "$pilot;BatchExtraSubmitArgs=\"$hold\""
    is_queued_with h_rt=900 TimeLimit=00:15:00
    is_queued_with 'account: +physics' Account=physics
    ask "BLAH_JOB_CANCEL 6 $id"
}

@test "CREAM's jobs are accounted, renewed, hooked and explained, on a live Grid Engine" {
    stock_site sge
    cream_runs_jobs
    submit sge "Cmd=\"/bin/sleep\";Args=\"100\";Err=\"$PWD/sandbox/late\";CERequirements=\"Walltime == 2\""
    eventually 150 has_status 4
    equals "$(<sandbox/late)" 'cebatch: killed at the wall time limit of 2 s'
}

@test "CREAM's jobs are accounted, renewed, hooked and explained, on a live Slurm" {
    stock_site slurm
    cream_runs_jobs
}

@test "HTCondor's jobs are read as it means them, and outlive refreshes, on a live Grid Engine" {
    stock_site sge
    htcondor_runs_jobs
}

@test "HTCondor's jobs are read as it means them, and outlive refreshes, on a live Slurm" {
    stock_site slurm
    htcondor_runs_jobs
}

@test "check --gateway tries sudo's rights, as CREAM's account or for it" {
    stock_site sge
    echo blah_shared_directories=/ >>blah.config
    run -0 as $GATEWAY cebatch check --gateway
    lacks "$output" warning
    run -0 as root cebatch check --gateway --user $GATEWAY
    chgrp $GATEWAY site.conf && chmod 640 site.conf
    run -78 as $GATEWAY cebatch check --gateway
    contains "$output" 'must be able to read the site file'
    chmod 644 site.conf
    allow /usr/libexec/sge_submit.sh
    for caller in $GATEWAY root; do
        run -78 as "$caller" cebatch check --gateway --user $GATEWAY
        contains "$output" "$GATEWAY cannot run cebatch as $POOL"
        contains "$output" "$GATEWAY ALL=(POOL_ACCOUNTS) NOPASSWD: $LIBEXEC/cebatch-full blahpd --worker *"
    done
    run -78 as root cebatch check --gateway --user $POOL
    contains "$output" "sudo does not let $POOL run cebatch"
}

# sleeps_as ACCOUNT NUMBER NAME [ATTRIBUTES]: CREAM submits a long job for that person.
sleeps_as() {
    say "BLAH_SET_SUDO_ID $1"
    submit "$lrms" "Cmd=\"/bin/sleep\";Args=\"600\";$(cream_attributes "$2" "/O=Lab/CN=$3")${4:-}"
}

# selected COMMAND FIELD OPTION...: that field of each job, sorted, on one line.
selected() {
    exiting 0 cebatch "$1" --json "${@:3}" | jq -r ".$2" | sort | paste -sd ' '
}

has_users() {
    equals "$(selected status user --state "$1")" "$2"
}

has_left_queue() {
    if [[ $lrms == sge ]]; then ! qstat -j "${1##*/}"; else ! squeue -h -o %i | grep -x "${1##*/}"; fi
}

plays_incident() {
    local eve=/O=Lab/CN=Eve host moment culprit
    allow "$LIBEXEC/cebatch-full blahpd --worker *" games,bin,sys
    prepare_syslog
    start_daemon as $GATEWAY "${LOGGED[@]}"
    sleeps_as games 1 Eve
    culprit=$id
    eventually 150 has_users running games
    eventually 150 has_started
    host=$(selected status host --all-users) moment=$(date +%FT%T)
    eventually 5 is_after "$moment"
    sleeps_as bin 2 Ann
    sleeps_as sys 3 Bob
    sleeps_as games 4 Eve
    eventually 150 has_users running 'bin games games sys'

    equals "$(selected history subject --host "$host" --since "$moment" --until "$moment")" $eve
    contains "$(cebatch show CREAM1)" "$culprit"
    cebatch ban --subject $eve --reason 'ticket 7' --cancel
    eventually 150 has_users cancelled 'games games'
    eventually 150 has_left_queue "$culprit"
    sleeps_as bin 5 Eve
    contains "${reply//\\/}" "1 1 the subject $eve is banned at this site: ticket 7"
    sleeps_as bin 6 Ann
    eventually 150 has_users running 'bin bin sys'

    # The daemon wrote these as itself.
    contains "$(grep "^submitted .* id=$culprit " syslog)" "subject=$eve"
    contains "$(grep "^submitted .* id=$culprit " syslog)" "gateway_id=CREAM1 actor=$GATEWAY"
    contains "$(grep '^refused .* user=bin .* code=banned ' syslog)" "subject=$eve"

    cebatch cancel --all-users
    eventually 150 is_all_purged
    equals "$(selected history gateway_id --subject $eve --state cancelled)" 'CREAM1 CREAM4'
    equals "$(selected history user --host "$host")" 'bin bin games games sys'
    equals "$(selected history id --host "$host" --since "$moment" --until "$moment")" "$culprit"
}

has_started() {
    [[ $(selected history started_epoch) != null && $(selected status host --all-users) != null ]]
}

is_after() {
    [[ $(date +%FT%T) > $1 ]]
}

is_all_purged() {
    cebatch purge --all-users --days 0 && equals "$(selected status id --all-users)" ''
}

@test "an incident is traced from a host and a time to a person, who is banned, on a live Grid Engine" {
    stock_site sge
    plays_incident
}

@test "an incident is traced from a host and a time to a person, who is banned, on a live Slurm" {
    stock_site slurm
    plays_incident
}

@test "a downtime admits only jobs that end in time, and those already in are followed, on a live Grid Engine" {
    stock_site sge
    start_daemon as $GATEWAY
    cebatch drain --from 1h --until 2099-01-01T08:00 --reason 'new disks'
    sleeps_as games 1 Ann 'CERequirements="Walltime == 7200"'
    contains "${reply//\\/}" 'new disks; a wall time of'
    sleeps_as games 2 Ann 'CERequirements="Walltime == 900"'
    contains "$reply" '1 0 No\ error'
    local admitted=$id

    cebatch drain --until 2099-01-01T08:00 --reason 'early start'
    sleeps_as games 3 Ann 'CERequirements="Walltime == 900"'
    contains "${reply//\\/}" 'the site is closed until 2099-01-01'
    contains "${reply//\\/}" 'early start'
    job
    run -75 as games cebatch submit --backend sge job.jdl
    contains "$output" '[drained]'
    ask 'BLAH_PING 7 sge'
    contains "$reply" '7 0 '
    id=$admitted
    eventually 150 has_status 2
    ask "BLAH_JOB_CANCEL 8 $id"
    eventually 150 has_status 3

    cebatch undrain
    submit sge 'CERequirements="Walltime == 7200"'
    eventually 150 has_status 4
}
