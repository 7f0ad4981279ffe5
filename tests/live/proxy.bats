#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Jobs with proxies on a real Grid Engine.

load ../lib/common
load ../lib/translate
load ../lib/grid

setup_file() {
    [[ -z $(missing_programs voms-proxy-fake) ]] || return 0
    make_trust
    make_proxy "$GRID/voms.proxy" 12 voms
}

setup() {
    common_setup
    need_programs voms-proxy-fake
    trust_test_ca
    need_gridengine
}

@test "on Grid Engine, a rule acts on the verified VO" {
    site '[rule members]' 'when = vo == "dteam" && vo_verified' 'directive = -A verified'
    job 'VirtualOrganisation = "dteam";'
    member=$(cebatch submit --hold --proxy "$GRID/voms.proxy" job.jdl)
    guest=$(cebatch submit --hold job.jdl)
    equals "$(qstat -j "${member##*/},${guest##*/}" | awk '$1 == "account:" { print $2 }' | xargs)" 'verified sge'
    cebatch cancel "$member" "$guest"
    await_state "$member" cancelled
    equals "$(find state -name proxy)" ''
}

@test "on Grid Engine, an expired proxy is refused, and a short one is a warning" {
    job
    voms-proxy-fake -q -rfc -bits 2048 -hours 1 -pastproxy 5:00 -cert "$GRID/user.pem" -key "$GRID/user.key" \
        -certdir "$GRID/certificates" -out old.proxy || true
    run -65 cebatch submit --proxy old.proxy job.jdl
    contains "$output" '[proxy-expired]'
    equals "$(cebatch status)" ''
    requires "$W > 1440"
    run -0 cebatch submit --wait --proxy "$GRID/voms.proxy" job.jdl
    contains "$output" '[proxy-short]'
}

@test "the job gets its own copy with mode 0600, and the key is nowhere else" {
    cp "$GRID/voms.proxy" mine
    chmod 640 mine
    key_line=$(grep -A 2 'BEGIN.*PRIVATE' mine | tail -n 1)
    script_job 'stat -c %a "$X509_USER_PROXY"; cksum <"$X509_USER_PROXY"'
    lacks "$(cebatch submit --dry-run --explain --proxy mine job.jdl 2>&1)" "$key_line"
    id=$(cebatch submit --hold --proxy mine --output-dir out job.jdl)
    rm mine
    equals "$(grep -rlF -- "$key_line" state "$TEST_GRIDENGINE/spool" | xargs -n 1 basename)" proxy
    cebatch release "$id"
    await_state "$id" "done"
    equals "$(cat out/stdout)" "600"$'\n'"$(cksum <"$GRID/voms.proxy")"
    run -1 grep -rlF -- "$key_line" state
}
