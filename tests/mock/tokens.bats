#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Finding and verifying bearer tokens. The issuer's key lies in libscitokens' cache, so none need run.

load ../lib/common
load ../lib/translate
load ../lib/grid

ISSUER=https://localhost:1/atlas

# sign KEY ISSUER SECONDS [SUBJECT [CLAIM=A,B]...]
sign() {
    python3 "$ROOT/tests/lib/tokens.py" sign "$2" "$BATS_FILE_TMPDIR/$1" "${@:3}"
}

setup_file() {
    export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    for key in "$BATS_FILE_TMPDIR"/{signer,forger}; do
        openssl ecparam -name prime256v1 -genkey -noout -out "$key"
        openssl ec -in "$key" -pubout -out "$key.pub" 2>/dev/null
    done
    python3 "$ROOT/tests/lib/tokens.py" trust "$ISSUER" "$BATS_FILE_TMPDIR/signer"
    sign signer "$ISSUER" 3600 alice wlcg.groups=/atlas,/atlas/production >"$BATS_FILE_TMPDIR/good"
}

setup() {
    common_setup
    umask 077
    cp "$BATS_FILE_TMPDIR/good" good
    cp site.conf plain.conf
    site 'backend = sge' 'token_hosts = se.example.org:1094' '[vo atlas]' "issuers = $ISSUER" '[rule production]' \
        'when = identity_source == "token" && member("/atlas/production", token_groups)' 'queue = production'
    job
}

# submitter [OPTION]...
submitter() {
    exiting 0 cebatch describe "$@" job.jdl 2>remarks | jq -c '[.vo, .identity_source, .token_subject, .token_groups]'
}

VERIFIED='["atlas","token","alice",["/atlas","/atlas/production"]]'
NOBODY='[null,null,null,[]]'

base64url() {
    printf %s "$1" | basenc --base64url -w 0 | tr -d =
}

@test "rules see the issuer, subject and groups of a verified token" {
    equals "$(submitter --token good)" "$VERIFIED"
    contains "$(directives --strict --token good job.jdl)" '-q production'
    contains "$(cebatch diff --token good plain.conf site.conf --set site.backend=sge job.jdl)" '+ #$ -q production'
}

@test "where no issuer is listed, a token is a claim and none is looked for" {
    equals "$(submitter --site plain.conf --token good)" '[null,"claimed","alice",["/atlas","/atlas/production"]]'
    equals "$(BEARER_TOKEN_FILE=good submitter --site plain.conf)" "$NOBODY"
}

@test "a token with another key, changed claims or no signature is refused" {
    sign forger "$ISSUER" 3600 >forged
    sign signer "$ISSUER" 3600 bob >other
    IFS=. read -r header claims signature <good
    echo "$header.$(cut -d . -f 2 other).$signature" >changed
    echo "$(base64url '{"alg":"none","kid":"test"}').$claims." >unsigned
    echo "$(base64url '{"alg":"HS256","kid":"test"}').$claims.$signature" >symmetric
    echo "$(base64url '{"alg":"ES256","kid":"other"}').$claims.$signature" >unknown-key
    echo "$(base64url 'no JSON').$claims.$signature" >broken
    echo "$header.$claims" >short
    for token in forged changed unsigned symmetric unknown-key broken short; do
        refused bad-token --token "$token"
    done
}

@test "an issuer that is not listed is never contacted, and a listed one without keys means later" {
    port=$("$ROOT/tools/free-port")
    python3 -m http.server --bind 127.0.0.1 "$port" 2>contacts >/dev/null 3>&- &
    echo $! >server
    eventually 30 is_listening "$port"
    sign signer "https://localhost:$port" 3600 >stranger
    refused token-issuer --token stranger
    echo opaque >opaque
    refused token-issuer --token opaque
    equals "$(<contacts)" ''
    site '[vo cms]' "issuers = https://localhost:$port"
    run -75 cebatch submit --dry-run --token stranger job.jdl
    contains "$output" '[token-unchecked]'
    eventually 30 test -s contacts
}

teardown() {
    [[ ! -e server ]] || kill "$(<server)"
}

@test "a token for the site's storage counts, and one for another service is a claim" {
    sign signer "$ISSUER" 3600 alice aud=https://SE.example.org:443 >ours
    equals "$(submitter --token ours)" '["atlas","token","alice",[]]'
    sign signer "$ISSUER" 3600 alice aud=https://se.example.org.elsewhere.example >foreign
    equals "$(submitter --token foreign)" '["atlas","claimed","alice",[]]'
    contains "$(<remarks)" '[token-audience]'
}

@test "token_hosts takes no URI, which would never match" {
    run -78 cebatch submit --dry-run --set site.token_hosts=https://se.example.org job.jdl
    contains "$output" '[bad-setting]'
}

@test "discovery takes the first place that is not empty" {
    sign signer "$ISSUER" 3600 bob >"bt_u$EUID"
    : >empty
    export XDG_RUNTIME_DIR=$PWD
    equals "$(BEARER_TOKEN=" $(<good) " BEARER_TOKEN_FILE=bt_u$EUID submitter)" "$VERIFIED"
    equals "$(BEARER_TOKEN=' ' BEARER_TOKEN_FILE=good submitter)" "$VERIFIED"
    equals "$(BEARER_TOKEN_FILE=empty submitter)" '["atlas","token","bob",[]]'
    equals "$(BEARER_TOKEN_FILE=absent submitter)" '["atlas","token","bob",[]]'
    equals "$(submitter --token good)" "$VERIFIED"
}

@test "a token that was found is only a warning if it is bad, or its file is not private" {
    sign forger "$ISSUER" 3600 >forged
    sign signer "$ISSUER" -60 >expired
    echo 'two words' >malformed
    install -m 644 good open
    ln -s good link
    mkfifo pipe
    for token in forged expired malformed open link pipe; do
        equals "$(BEARER_TOKEN_FILE=$token submitter)" "$NOBODY"
        contains "$(<remarks)" 'warning: '
        contains "$(<remarks)" 'the job gets no token'
    done
}

@test "a job gets the token that was found, and its record names the person" {
    script_job 'cmp "$BEARER_TOKEN_FILE" '"$PWD/good"
    id=$(BEARER_TOKEN=$(<good) cebatch submit --backend local --wait job.jdl)
    equals "$(cebatch show --json "$id" | jq -c '[.vo, .token_issuer, .token_subject, .token_source]')" \
        "[\"atlas\",\"$ISSUER\",\"alice\",\"token\"]"
    equals "$(grep -rlF "$(cut -d . -f 3 good)" state || true)" ''
}

@test "renew without an option takes the token that is found, if it is good" {
    sign signer "$ISSUER" 7200 >fresh
    sign forger "$ISSUER" 7200 >forged
    script_job "for _ in {1..300}; do cmp -s \"\$BEARER_TOKEN_FILE\" '$PWD/fresh' && exit; sleep 0.2; done; exit 1"
    id=$(cebatch submit --backend local --token good job.jdl)
    BEARER_TOKEN_FILE=forged run -64 cebatch renew "$id"
    contains "$output" '[bad-token]'
    BEARER_TOKEN_FILE=fresh cebatch renew "$id"
    await_state "$id" "done"
}

@test "renew takes a job's id, number or key" {
    job
    id=$(cebatch submit --backend local --hold --id waiting --token good job.jdl)
    lifetime_s=7200
    for name in "$id" "${id##*/}" waiting; do
        sign signer "$ISSUER" $((lifetime_s += 100)) >fresh
        cebatch renew --token fresh "$name"
        equals "$(cat state/*/spool/waiting/token)" "$(<fresh)"
    done
    cebatch cancel "$id"
}

@test "root's token renews no other account's job" {
    need_root 'acting as another account needs root'
    store=$(mktemp -d /tmp/cebatch-shared.XXXXXX)
    chmod 1777 "$store"
    job
    cebatch submit --backend local --wait --id theirs --set "site.state_dir=$store" job.jdl
    chown -hR 61001 "$store/0"
    mv "$store/0" "$store/61001"
    run cebatch renew --token good --set "site.state_dir=$store" theirs
    rm -r "$store"
    equals "$status" 64
    contains "$output" "theirs is none of this account's jobs"
}

@test "a host that is listed with its scheme's port gets the token from a URI without a port" {
    may_go() {
        cebatch_token_hosts='a.example:443 b.example:1094 [::1]:443 c.example' \
            sh -c '. "$1"; cebatch_token_may_go "$2"' - "$ROOT/backends/wrapper/tokens.sh" "$1"
    }
    for url in https://a.example{,:443}/x roots://b.example//x 'https://[::1]/x' https://c.example{,:8443}/x; do
        may_go "$url"
    done
    for url in https://a.example:8443/x roots://a.example//x https://b.example/x http://c.example/x; do
        run -1 may_go "$url"
    done
}
