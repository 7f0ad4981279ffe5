#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Proxies: what rules learn from them, and where their keys may go.

load lib/common
load lib/translate
load lib/grid

setup_file() {
    make_trust
    make_proxy "$GRID/plain.proxy" 12
    make_proxy "$GRID/voms.proxy" 12 voms
    make_proxy "$GRID/rogue.proxy" 12 rogue
}

setup() {
    common_setup
    trust_test_ca
}

@test "the subject, VO and FQANs are read, from --proxy or X509_USER_PROXY" {
    job
    expected='["/O=Test/CN=User","dteam",true,["/dteam/Role=pilot"]]'
    equals "$(cebatch describe --strict --proxy "$GRID/voms.proxy" job.jdl | jq -c '[.subject, .vo, .vo_verified, .fqans]')" "$expected"
    equals "$(X509_USER_PROXY=$GRID/voms.proxy described '[.subject, .vo, .vo_verified, .fqans]')" "$expected"
}

@test "a rule can tell a verified VO from a claimed or forged one" {
    site '[rule members]' 'when = vo == "dteam" && vo_verified && member("/dteam/Role=pilot", fqans)' 'queue = members' \
        '[rule claims]' 'when = vo == "dteam" && !vo_verified' 'queue = guests'
    job 'VirtualOrganisation = "dteam";'
    equals "$(directives --proxy "$GRID/voms.proxy" job.jdl)" '-q members'
    equals "$(directives job.jdl)" '-q guests'
    equals "$(directives --proxy "$GRID/plain.proxy" job.jdl)" '-q guests'
    equals "$(directives --proxy "$GRID/rogue.proxy" job.jdl)" '-q guests'
    contains "$(remarks --proxy "$GRID/rogue.proxy" job.jdl)" '[proxy-unverified]'
    equals "$(directives --proxy "$GRID/voms.proxy" --set "site.cert_dir=$PWD" job.jdl)" '-q guests'
}

@test "an expired proxy is refused, and a short one is a warning" {
    job
    voms-proxy-fake -q -rfc -bits 2048 -hours 1 -pastproxy 5:00 -cert "$GRID/user.pem" -key "$GRID/user.key" \
        -certdir "$GRID/certificates" -out old.proxy || true
    refused proxy-expired --proxy old.proxy
    requires "$W > 1440"
    contains "$(remarks --proxy "$GRID/voms.proxy" job.jdl)" '[proxy-short]'
}

@test "a file that is no proxy is refused, and so are certificates without their key" {
    job
    run -66 cebatch submit --dry-run --proxy absent job.jdl
    refused bad-proxy --proxy job.jdl
    sed '/BEGIN.*PRIVATE/,/END.*PRIVATE/d' "$GRID/voms.proxy" >keyless
    refused bad-proxy --proxy keyless
}

@test "the job gets its own copy with mode 0600, and the key is nowhere else" {
    need_gridengine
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

@test "without a shared file system no key travels in the script" {
    site 'shared_filesystem = no'
    job
    contains "$(remarks --proxy "$GRID/voms.proxy" job.jdl)" '[proxy-not-sent]'
    job "InputSandbox = \"$GRID/voms.proxy\";" && refused key-in-script
}
