#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The blah.config files that sites really have.
load ../lib/common
load ../lib/gateway

setup() {
    gateway_setup
    stand_in_schedulers
}

@test "the daemon starts and submits with the settings of CREAM's installer" {
    for lrms in sge pbs slurm; do
        stock_config $lrms
        start_daemon
        ask 'BLAH_GET_HOSTPORT 0'
        equals "$reply" "0 0 $lrms/$(uname -n):56554"
        renders $lrms ''
        say QUIT
    done
}

@test "what blah.config exports reaches qsub, and the cell's settings.sh has the last word" {
    stand_in qsub "echo \$SGE_QMASTER_PORT \$LATER \$PRIVATE >$PWD/seen; echo 4711"
    printf '%s\n' 'export SGE_QMASTER_PORT=536' LATER=yes 'export LATER' PRIVATE=yes >blah.config
    "$LIBEXEC/sge_submit.sh" -c /bin/true
    equals "$(<seen)" '536 yes'
    mkdir -p cell/default/common
    echo 'SGE_QMASTER_PORT=1234; export SGE_QMASTER_PORT' >cell/default/common/settings.sh
    site '[sge]' "root = $PWD/cell"
    "$LIBEXEC/sge_submit.sh" -c /bin/true
    equals "$(<seen)" '1234 yes'
}

@test "the files in blah.config.d come after blah.config" {
    mkdir -p blah.config.d/old
    printf '%s\n' async_notification_host=ce async_notification_port=1 >blah.config
    echo async_notification_port=2 >blah.config.d/10-port
    equals "$("$LIBEXEC/sge_status.sh" -n)" ce:2
}

@test "relative paths start in the home if blah.config says so" {
    echo blah_set_default_workdir_to_home=yes >blah.config
    HOME=/home/pool run -0 "$LIBEXEC/sge_submit.sh" -d -c /bin/true -o out
    contains "$output" /home/pool/out
}

@test "a BLParser is asked for CREAM's port, and the next one if it is silent" {
    python3 -c '
import socket
server = socket.create_server(("127.0.0.1", 0))
server.settimeout(60)
print(server.getsockname()[1], flush=True)
for _ in range(2):
    with server.accept()[0] as client:
        client.sendall(b"56565\n" if client.makefile().readline() == "CREAMPORT/\n" else b"?\n")' >port 3>&- &
    parser=$!
    eventually 60 test -s port
    printf '%s\n' supported_lrms=pbs pbs_BLParser=yes pbs_BLPserver=127.0.0.1 "pbs_BLPport=$("$ROOT/tools/free-port")" \
        pbs_num_BLParser=2 pbs_BLPserver1=127.0.0.1 "pbs_BLPport1=$(<port)" pbs_BLPserver2= >blah.config
    equals "$("$LIBEXEC/pbs_status.sh" -n)" 127.0.0.1:56565
    start_daemon
    ask 'BLAH_GET_HOSTPORT 0'
    equals "$reply" '0 0 pbs/127.0.0.1:56565'
    wait "$parser"
    ask 'BLAH_GET_HOSTPORT 0'
    contains "$reply" '0 1 no\ BLParser\ at\ 127.0.0.1:'
}
