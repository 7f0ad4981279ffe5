#!/usr/bin/env bats
# shellcheck disable=SC1003,SC1083,SC2016,SC2030,SC2031,SC2034,SC2154
# Workers that share no disk with the submit host, and reach it through a real sshd.
# Back ends: slurm sge

load ../lib/common
load ../lib/gateway
load ../lib/hosts

setup_file() {
    start_unshared_hosts
}

teardown_file() {
    stop_hosts
}

setup() {
    unshared_hosts_setup
    site "spool_dir = $SPOOL" 'transfer_attempts = 2'
    HOME_ON_CE=$HOSTS/home/alice
}

# A job's shell text that waits for `touch go`.
pause() {
    echo "hostname >$PWD/started; until [ -e $PWD/go ]; do sleep 0.2; done"
}

count_connections() {
    grep -c 'Accepted publickey' "$HOSTS/ce/sshd.out"
}

workers_are_clean() {
    equals "$(find "$HOSTS"/wn?/{tmp,home} -name '*cebatch.*' -o -name 'cebatch-unsent*' -o -name 'spool*')" ''
}

@test "files of any name and number go both ways in two connections, with no status query" {
    site 'staging = scp' 'shared_filesystem = no'
    mkdir in
    head -c 2M /dev/urandom >in/large
    for n in {1..200}; do echo "$n" >"in/$n"; done
    script_job 'mkdir -p d/e; echo odd >"d/e/a b*\\'\''\"#é"; echo line >d/$'\''x\n!touch y'\''; ln -s e d/link; chmod a-w d/e; cp large copy; cat 7 200'
    sed -i 's|InputSandbox = "payload.sh"|InputSandbox = {"payload.sh", "in/*"}|; s|"stderr"}|"stderr", "d", "copy", "1*"}|' job.jdl
    before=$(count_connections)
    id=$(cebatch submit --id many --output-dir '/home/alice/o u*t' job.jdl)
    eventually 120 test -e "$HOME_ON_CE/${SPOOL##*/}/21701/spool/many/run/0/result"
    out="$HOME_ON_CE/o u*t"
    equals "$(cat "$out"/{stdout,199,d/link/a*,d/$'x\n!touch y'} | xargs)" '7 200 199 odd line'
    equals "$(cd "$out/d/e" && echo *)" "a b*\\'\"#é"
    cmp in/large "$out/copy"
    equals "$(($(count_connections) - before))" 2
    is_in_state "$id" "done"
    eventually 30 workers_are_clean
}

@test "a node that should see the spool stages, and one that cannot runs nothing and says why" {
    script_job "echo run >>$PWD/runs; echo out"
    cebatch submit --wait --output-dir /home/alice/auto job.jdl
    equals "$(<"$HOME_ON_CE/auto/stdout")" out
    run -1 --separate-stderr cebatch submit --wait --set site.submit_host=wn1 job.jdl
    contains "$(field "$output" reason)" 'its node does not see spool_dir, and cannot reach it by sftp'
    equals "$(<runs)" run
    eventually 30 workers_are_clean
}

@test "a second copy of a staged job does not run" {
    site 'staging = scp'
    script_job "echo run >>$PWD/runs"
    cebatch submit --dry-run --id twice job.jdl >script
    cebatch submit --wait --id twice job.jdl
    if [[ $BACKEND == sge ]]; then
        run -1 as alice env MAIL=cebatch qsub -sync y script
    else
        run -1 as alice env SLURM_CEBATCH_SUBMITTER=cebatch sbatch --wait script
    fi
    equals "$(<runs)" run
}

@test "a requeued job runs again only where the site allows it" {
    site 'staging = scp'
    for row in yes:done:2 no:failed:1; do
        IFS=: read -r rerun state runs <<<"$row"
        script_job "echo run >>$PWD/$rerun; [ \$(wc -l <$PWD/$rerun) = 2 ] || sleep 600; echo last"
        id=$(cebatch submit --set "site.rerun=$rerun" job.jdl)
        eventually 120 test -s "$rerun"
        if [[ $BACKEND == sge ]]; then
            on ce qmod -f -rj "${id##*/}"
        else
            on ce scontrol update "JobId=${id##*/}" Requeue=1
            on ce scontrol requeue "${id##*/}"
            eventually 60 on ce sh -c "squeue -h -t PD -j ${id##*/} | grep -q ."
            on ce scontrol update "JobId=${id##*/}" StartTime=now+2seconds
        fi
        await_state "$id" "$state"
        equals "$(field "$id" runs) $(wc -l <"$rerun")" "$runs $runs"
    done
}

@test "output that cannot be sent back stays on the node, and the reason says where" {
    site 'staging = scp'
    script_job "echo precious; mkdir d; touch d/file; chmod a-w d; $(pause)"
    sed -i 's|"stderr"}|"stderr", "d"}|' job.jdl
    id=$(cebatch submit job.jdl)
    eventually 120 test -s started
    mv "$HOSTS"/srv/ssh/alice.pub{,.away}
    touch go
    await_state "$id" failed || true
    mv "$HOSTS"/srv/ssh/alice.pub{.away,}
    [[ $(field "$id" reason) =~ could\ not\ be\ sent\ back,\ and\ is\ in\ (wn.):(/home/.*) ]] || fail "$(field "$id" reason)"
    equals "$(cat "$HOSTS/${BASH_REMATCH[1]}${BASH_REMATCH[2]}/out/stdout")" precious

    run -1 --separate-stderr cebatch submit --wait --output-dir /home/bob/denied job.jdl
    [[ $(field "$output" reason) =~ cannot\ be\ sent\ back.*the\ output\ is\ in\ (wn.):(/home/.*) ]] || fail "$(field "$output" reason)"
    equals "$(cat "$HOSTS/${BASH_REMATCH[1]}${BASH_REMATCH[2]}/out/stdout")" precious
    rm -r "$HOSTS"/wn?/home/alice/cebatch-unsent.*
}

@test "a gateway's output comes back from a node that has a directory of the same name" {
    install -d -m 1777 shared-spool
    site "spool_dir = $PWD/shared-spool"
    id=$(as alice "$HOSTS/build/libexec/cebatch/${BACKEND}_submit.sh" -c /bin/hostname -o /home/alice/host.txt)
    await_state "${id#BLAHP_JOBID_PREFIX}" "done"
    contains "$(<"$HOME_ON_CE/host.txt")" wn
}

@test "a gateway's job whose streams have no way back is not done, runs nothing and says why" {
    install -d -m 1777 shared-spool
    site "spool_dir = $PWD/shared-spool" 'submit_host = wn1'
    id=$(as alice "$HOSTS/build/libexec/cebatch/${BACKEND}_submit.sh" -c /bin/touch -o /home/alice/lost.out \
        -e /home/alice/lost.err -- "$PWD/ran")
    await_state "${id#BLAHP_JOBID_PREFIX}" failed
    contains "$(field "${id#BLAHP_JOBID_PREFIX}" reason)" "the gateway's directories are not shared with wn"
    as alice "$HOSTS/build/libexec/cebatch/${BACKEND}_status.sh" "${id#BLAHP_JOBID_PREFIX}"
    contains "$(<"$HOME_ON_CE/lost.err")" 'Connection refused'
    [[ ! -e ran ]]
}

@test "CREAM's pilot runs with its newest proxy under a stock blah.config, and its streams come back" {
    stock_config "$BACKEND"
    chmod 777 accounting
    sandbox=$HOME_ON_CE/sandbox
    mkdir "$sandbox"
    printf '%s\n' '#!/bin/sh' 'cat; days() { openssl x509 -noout -checkend $(($1 * 86400)) -in "$X509_USER_PROXY" >/dev/null; }' \
        "days 2 && echo renewed; touch $PWD/started; until days 4; do sleep 0.5; done; echo text >a.txt; echo remark >&2" >"$sandbox/pilot"
    echo input >"$sandbox/in"
    make_credential "$sandbox/proxy" user 1
    chown -R 21701 "$sandbox"
    chmod +x "$sandbox/pilot"
    site '[rule held]' "directive = $([[ $BACKEND == sge ]] && echo -h || echo --hold)"
    LIBEXEC=$HOSTS/build/libexec/cebatch
    start_daemon as alice env BLAHPD_CONFIG_LOCATION="$PWD/blah.config" BLAHPD_LOCATION="$PWD"
    there=/home/alice/sandbox
    submit "$BACKEND" "$(cream_attributes 1) Cmd=\"$there/pilot\"; In=\"$there/in\"; Out=\"$there/out\"; Err=\"$there/err\";
        x509UserProxy=\"$there/proxy\"; TransferOutput=\"*.txt\"; TransferOutputRemaps=\"*.txt=$there/OSB/*.txt\""
    make_credential "$sandbox/proxy" user 3
    cebatch release "$id"
    eventually 120 test -e started
    make_credential "$sandbox/proxy" user 5
    eventually 120 test -s "$HOME_ON_CE/${SPOOL##*/}/21701/spool/cream_1/run/0/result"
    equals "$(cat "$sandbox"/{out,err,OSB/a.txt} | xargs)" 'input renewed remark text'
    has_status 4
    contains "$reply" 'ExitCode\ =\ 0'
    say QUIT
    eventually 30 workers_are_clean
    equals "$(find "$HOSTS"/wn?/home -name sandbox)" ''
}
