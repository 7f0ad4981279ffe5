#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Proxies: what rules learn from them, and where their keys may go.

load ../lib/common
load ../lib/translate
load ../lib/grid

setup_file() {
    [[ -z $(missing_programs voms-proxy-fake) ]] || return 0
    make_trust
    make_proxy "$GRID/plain.proxy" 12
    make_proxy "$GRID/voms.proxy" 12 voms
    make_proxy "$GRID/rogue.proxy" 12 rogue
}

setup() {
    common_setup
    need_programs voms-proxy-fake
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

@test "a job with a proxy gets 78 where a rule depends on verifying it and the trust directories cannot be read" {
    job
    run -0 cebatch submit --dry-run --proxy "$GRID/voms.proxy" --set site.cert_dir=/nowhere job.jdl
    for condition in 'vo == "dteam" && vo_verified' VO_trusted 'identity_source == "proxy"'; do
        for key in cert_dir voms_dir; do
            run -78 cebatch submit --dry-run --proxy "$GRID/voms.proxy" --set "rule a.when=$condition" --set "site.$key=$PWD/job.jdl" job.jdl
            contains "$output" '[no-trust]'
        done
    done
    site '[site]' 'cert_dir = /nowhere' '[vo atlas]' 'users = *' '[rule limit]' 'when = vo == "dteam"' 'max_cores = 1'
    run -78 cebatch submit --dry-run --proxy "$GRID/voms.proxy" job.jdl
    run -0 cebatch submit --dry-run job.jdl
}

@test "a verified VOMS proxy beats the account's VO, and a forged one does not" {
    site '[vo atlas]' 'users = *'
    job
    equals "$(X509_USER_PROXY=$GRID/voms.proxy described '[.vo, .identity_source, .vo_trusted]')" '["dteam","proxy",true]'
    equals "$(X509_USER_PROXY=$GRID/rogue.proxy described '[.vo, .identity_source, .vo_verified]')" '["atlas","account",false]'
}

# certificate FILE N: the Nth certificate in the file.
certificate() {
    awk -v wanted="$2" '/BEGIN CERT/ { is_wanted = ++count == wanted } is_wanted; /END CERT/ { is_wanted = 0 }' "$1"
}

@test "another person's certificates in the file lend neither subject nor VO" {
    job
    issue guest '/O=Test/CN=Guest'
    HOLDER=guest make_proxy guest.proxy 12
    {
        certificate guest.proxy 1 && openssl pkey -in guest.proxy
        certificate "$GRID/voms.proxy" 1 && cat "$GRID/user.pem" "$GRID/guest.pem"
    } >mixed.proxy
    equals "$(X509_USER_PROXY=mixed.proxy described '[.subject, .vo, .vo_verified]')" '["/O=Test/CN=Guest",null,false]'
}

@test "a revoked certificate's proxy is only a claim" {
    job
    cp -r "$GRID/certificates" trusted
    sed -i "s|^cert_dir = .*|cert_dir = $PWD/trusted|" "$CEBATCH_SITE"
    touch index
    printf '%s\n' '[ca]' 'default_ca = test' '[test]' 'database = index' 'default_md = sha256' 'default_crl_days = 1' \
        "certificate = $GRID/ca.pem" "private_key = $GRID/ca.key" >ca.conf
    list=trusted/$(openssl x509 -in "$GRID/ca.pem" -noout -hash).r0
    openssl ca -config ca.conf -gencrl -out "$list"
    equals "$(X509_USER_PROXY=$GRID/voms.proxy described .vo_verified)" true
    openssl ca -config ca.conf -revoke "$GRID/user.pem"
    openssl ca -config ca.conf -gencrl -out "$list"
    equals "$(X509_USER_PROXY=$GRID/voms.proxy described .vo_verified)" false
    contains "$(remarks --proxy "$GRID/voms.proxy" job.jdl)" 'certificate revoked'
}

@test "a proxy of the kind before RFC 3820 shows its person, unverified" {
    job
    voms-proxy-fake -q -proxyver 2 -bits 2048 -cert "$GRID/user.pem" -key "$GRID/user.key" -certdir "$GRID/certificates" -out old.proxy
    equals "$(X509_USER_PROXY=old.proxy described .subject)" '"/O=Test/CN=User"'
    contains "$(remarks --proxy old.proxy job.jdl)" '[proxy-unverified]'
}

@test "a file that is no proxy is refused, and so are certificates without their key" {
    job
    run -66 cebatch submit --dry-run --proxy absent job.jdl
    refused bad-proxy --proxy job.jdl
    sed '/BEGIN.*PRIVATE/,/END.*PRIVATE/d' "$GRID/voms.proxy" >keyless
    refused bad-proxy --proxy keyless
}

@test "without a shared file system no key travels in the script" {
    site 'shared_filesystem = no'
    job
    contains "$(remarks --proxy "$GRID/voms.proxy" job.jdl)" '[proxy-not-sent]'
    job "InputSandbox = \"$GRID/voms.proxy\";" && refused key-in-script
}
