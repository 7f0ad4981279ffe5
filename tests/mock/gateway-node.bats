#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What a gateway's job does on its node.
load ../lib/common
load ../lib/gateway
load ../lib/grid

setup() {
    gateway_setup
    stand_in_schedulers
    stand_in qstat 'echo "<job_info/>"'
    stand_in qacct 'echo "error: job id 4711 not found" >&2; exit 1'
    start_daemon
}

teardown() {
    kill "$daemon" || true
    stop_servers
}

submit_show() {
    renders sge "Cmd=\"$PWD/show\";Out=\"out\";Err=\"err\";${1:-}"
}

@test "a job starts with the proxy that overwrote its first, if that is whole, newer and its owner's" {
    make_credential old Ann 2 && make_credential new Ann 3 && make_credential older Ann 1 && make_credential foreign Bob 4
    head -n -2 new >partial
    make_show 'cat "$X509_USER_PROXY" >&2'
    for step in new:new older:old foreign:old partial:old; do
        cp old proxy
        submit_show 'x509UserProxy="proxy"'
        cat "${step%:*}" >proxy
        run_script
        cmp err "${step#*:}"
        cmp proxy "${step%:*}"
        equals "$(find state -name 'proxy' -o -name proxy.new)" ''
    done
}

@test "purge removes the proxy of a job that has ended at once, and keeps its record" {
    make_credential proxy Ann 1
    make_show
    submit_show 'x509UserProxy="proxy";ClientJobId="a_1"'
    cebatch purge
    cmp proxy state/*/spool/a_1/proxy
    run_script
    cp proxy state/*/spool/a_1/
    cebatch purge --dry-run
    cmp proxy state/*/spool/a_1/proxy
    cebatch purge
    equals "$(find state -name proxy)" ''
    has_status 4
}

@test "a variable with a dot, directories and URLs reach the job" {
    need_programs nginx
    make_trust
    start_nginx
    site '[site]' 'transfer_attempts = 1'
    start_daemon
    echo 3 >"$WEB/fetched"
    mkdir -p tree/below loose && echo 1 >tree/below/file && echo 2 >loose/file
    renders sge 'Cmd="/usr/bin/printenv";Arguments="my.var";Out="out";Environment="my.var=a'"' '"'b"'
    run_script
    equals "$(<out)" 'a b'
    make_show 'cat tree/below/file file fetched'
    submit_show "TransferInput=\"tree, loose/, $HTTP/fetched, $HTTP/absent, osdf:///x\""
    rm -r tree
    run_script
    equals "$(<out)" $'[][]1\n2\n3'
    contains "$(<err)" "cebatch: the job ran without $HTTP/absent: "
    contains "$(<err)" 'without osdf:///x: only http'
}

@test "the reason for a failed set-up is added to Err once, and a program's own failure adds nothing" {
    make_show 'echo own >&2; exit 3'
    submit_show
    run -3 run_script
    has_status 4
    equals "$(<err)" own
    rm -r state err
    for shared in / /nowhere; do
        echo "blah_shared_directories=$shared" >blah.config
        start_daemon
        renders sge 'Cmd="/absent";StageCmd=false;Err="err"'
        run -127 run_script
        has_status 4
        equals "$(<err)" 'cebatch: missing executable: /absent is missing or not executable'
        rm -r state err
    done
    echo blah_wn_temporary_home_dir=/absent >blah.config
    start_daemon
    submit_show
    run -1 run_script
    equals "$(<err)" 'cebatch: setup failed: the working directory cannot be created'
}

@test "the status ad has the job's memory while it runs, and its CPU time at the end" {
    make_show "python3 -c '
import os, time
held = b\"x\" * 50_000_000
while os.times().user < 0.7: sum(range(100000))
while not os.path.exists(\"$PWD/go\"): time.sleep(0.1)'"
    submit_show
    run_script 3>&- &
    wrapper=$!
    shows_memory() { read -r _ _ kib < <(cat state/*/spool/*/run/0/usage) && ((kib > 48000)); }
    eventually 60 shows_memory || true
    has_status 2 || true
    touch go
    wait "$wrapper"
    [[ $reply =~ JobStatus\\\ =\\\ 2.*ImageSize\\\ =\\\ [1-9][0-9]{4} ]]
    has_status 4
    [[ $reply =~ RemoteUserCpu\\\ =\\\ [1-9].*RemoteSysCpu.*ImageSize ]]
}

@test "a running job takes the gateway's renewed proxy by itself, with no request to cebatch" {
    make_credential proxy Ann 1 && make_credential new Ann 2
    make_show "cat $PWD/new >$PWD/proxy" \
        "for _ in \$(seq 600); do cmp -s $PWD/new \"\$X509_USER_PROXY\" && break; sleep 0.1; done" 'cat "$X509_USER_PROXY" >&2'
    submit_show 'x509UserProxy="proxy"'
    run_script
    cmp err new
    equals "$(find state -name 'proxy' -o -name proxy.new)" ''
}

@test "a job that cannot stage runs if its directory was only replaced, on this host or on a shared disk" {
    stand_in sftp 'exit 255'
    make_show 'echo ran'
    for change in 'mv top old && mkdir -p top/streams' 'mv top/streams top/old; sed -i "s/^cebatch_gateway_host=/&other/" script'; do
        mkdir -p top/streams
        renders sge "Cmd=\"$PWD/show\";Out=\"$PWD/top/streams/out\""
        eval "$change"
        PATH=$PWD/bin:$PATH run_script
        equals "$(<top/streams/out)" '[][]ran'
        rm -r top
    done
}

@test "an output directory joins one of that name, and does not go inside it" {
    make_show 'mkdir sub; echo new >sub/file'
    mkdir sub && touch sub/old
    submit_show 'TransferOutput="sub"'
    run_script
    equals "$(find sub -type f | sort | xargs)" 'sub/file sub/old'
}
