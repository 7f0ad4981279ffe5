#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Bearer tokens against a real XRootD server on loopback, in jobs on the local back end.
# Tests at a time: 4

load ../lib/common
load ../lib/translate
load ../lib/grid

tokens() {
    python3 "$ROOT/tests/lib/tokens.py" "$@"
}

# sign KEY SECONDS [SUBJECT]
sign() {
    tokens sign "$ISSUER" "$GRID/$1" "${@:2}"
}

# XRootD has no setting for the address that it listens on.
build_loopback_shim() {
    "${CC:-cc}" -shared -fPIC -o "$XRD/loopback.so" -x c - <<'END'
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>
int bind(int fd, const struct sockaddr *addr, socklen_t len)
{
    if (addr->sa_family == AF_INET)
        ((struct sockaddr_in *)addr)->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return addr->sa_family == AF_INET6 ? -1 : syscall(SYS_bind, fd, addr, len);
}
END
}

start_xrootd() {
    local as_other=()
    mkdir -p "$XRD/data" "$XRD/cache"
    cp -r "$GRID"/{host.pem,host.key,certificates} "$XRD"
    echo stored >"$XRD/data/in"
    echo 'u * /open a' >"$XRD/authdb"
    build_loopback_shim
    XDG_CACHE_HOME=$XRD/cache tokens trust "$ISSUER" "$GRID/signer"
    printf '%s\n' '[Global]' 'audience = https://wlcg.cern.ch/jwt/v1/any' '[Issuer test]' "issuer = $ISSUER" \
        'base_path = /' >"$XRD/scitokens.cfg"
    cat >"$XRD/xrootd.cfg" <<END
xrd.port $PORT
xrd.protocol XrdHttp:$PORT libXrdHttp.so
xrd.tls $XRD/host.pem $XRD/host.key
xrd.tlsca certdir $XRD/certificates
all.export /
all.adminpath $XRD
all.pidpath $XRD
oss.localroot $XRD/data
ofs.authorize
ofs.authlib ++ libXrdAccSciTokens.so config=$XRD/scitokens.cfg
acc.authdb $XRD/authdb
xrootd.seclib libXrdSec.so
sec.protocol ztn
sec.protocol unix
xrootd.redirect localhost:$PORT /moved
http.header2cgi Authorization authz
END
    if ((EUID == 0)); then
        chown -R nobody "$XRD"
        as_other=(setpriv --reuid nobody --regid nogroup --clear-groups)
    fi
    env -C "$XRD" "${as_other[@]}" env XDG_CACHE_HOME="$XRD/cache" LD_PRELOAD="$XRD/loopback.so" \
        xrootd -I v4 -c "$XRD/xrootd.cfg" >"$GRID/xrootd.log" 2>&1 3>&- &
    echo $! >>"$GRID/servers"
    eventually 60 grep -q 'initialization completed' "$GRID/xrootd.log" || fail "$(tail "$GRID/xrootd.log")"
}

start_redirector() {
    python3 "$ROOT/tests/lib/tokens.py" redirect "$1" "$GRID/host.pem" "$GRID/host.key" "$GRID/$1.log" >/dev/null 2>&1 3>&- &
    echo $! >>"$GRID/servers"
    eventually 30 is_listening "$1"
}

setup_file() {
    [[ -z $(missing_programs xrootd xrdcp) ]] || return 0
    make_trust
    for key in signer forger; do
        openssl ecparam -name prime256v1 -genkey -noout -out "$GRID/$key"
        openssl ec -in "$GRID/$key" -pubout -out "$GRID/$key.pub" 2>/dev/null
    done
    XRD=$(mktemp -d /tmp/cebatch-xrootd.XXXXXX)
    PORT=$("$ROOT/tools/free-port")
    export XRD PORT ISSUER=https://localhost:$PORT/issuer
    start_xrootd
    LISTED=$("$ROOT/tools/free-port")
    start_redirector "$LISTED"
    UNLISTED=$("$ROOT/tools/free-port")
    start_redirector "$UNLISTED"
    export LISTED UNLISTED
    sign signer 3600 >"$GRID/token"
}

teardown_file() {
    stop_servers
    [[ -z ${XRD:-} ]] || rm -rf "$XRD"
}

setup() {
    common_setup
    need_programs xrootd xrdcp
    trust_test_ca
    site 'backend = local' 'transfer_attempts = 1' "token_hosts = localhost:$PORT LocalHost:$LISTED"
}

# copy_job FROM TO: a job that fetches a file called "in", and uploads it.
copy_job() {
    job 'Executable = "/bin/cp"; Arguments = "in copy"; OutputSandbox = "copy";' \
        "InputSandbox = \"$1\"; OutputSandboxDestURI = \"$2\";"
}

@test "davs, https and roots stage in and out with a token, and not without" {
    for scheme in davs https roots; do
        server=$scheme://localhost:$PORT/
        [[ $scheme != roots ]] || server+=/
        copy_job "${server}in" "$server$scheme/a%20b"
        cebatch submit --strict --wait --token "$GRID/token" job.jdl
        equals "$(<"$XRD/data/$scheme/a b")" stored
        run -1 cebatch submit --wait job.jdl
        contains "$output" 'cannot fetch'
    done
}

@test "a DIRAC job's data goes through roots, also if the storage's URI has no second slash" {
    job 'JobType = User; Executable = /bin/cp; Arguments = "in copy"; InputData = /in; OutputData = LFN:/vo/copy;'
    cebatch submit --wait --token "$GRID/token" --set "dirac.storage_uri=roots://localhost:$PORT" job.jdl
    equals "$(<"$XRD/data/vo/copy")" stored
}

@test "root has no TLS, so it moves open files and gets no token" {
    job 'Executable = "/bin/echo"; Arguments = "open"; StdOutput = "o"; OutputSandbox = "o";' \
        "OutputSandboxBaseDestURI = \"root://localhost:$PORT//open\";"
    cebatch submit --wait --token "$GRID/token" job.jdl
    equals "$(<"$XRD/data/open/o")" open
    job "InputSandbox = \"root://localhost:$PORT//in\";"
    run -1 cebatch submit --wait --token "$GRID/token" job.jdl
    contains "$output" 'got no token'
    job "InputSandbox = \"roots://localhost:$PORT//moved/in\";"
    run -1 cebatch submit --wait --token "$GRID/token" job.jdl
    contains "$output" 'the server redirects'
}

@test "the job has a private copy, and nothing that stays behind holds the token" {
    printf '\xef\xbb\xbf%s\r\n' "$(<"$GRID/token")" >saved
    script_job 'stat -c %a "$BEARER_TOKEN_FILE"; cksum <"$BEARER_TOKEN_FILE"'
    cebatch submit --wait --token saved --output-dir out job.jdl
    equals "$(<out/stdout)" "600"$'\n'"$(cksum <"$GRID/token")"
    cebatch submit --dry-run --token saved job.jdl >out/script
    equals "$(grep -rlF "$(cut -d . -f 3 "$GRID/token")" state out || true)" ''
}

@test "a redirect takes the token to a listed host only" {
    job "InputSandbox = \"https://localhost:$LISTED/$PORT/in\";"
    cebatch submit --wait --token "$GRID/token" job.jdl
    for start in '' /leak; do
        job "InputSandbox = \"https://localhost:$LISTED$start/$UNLISTED/in\";"
        run -1 cebatch submit --wait --token "$GRID/token" job.jdl
        contains "$output" "https://localhost:$UNLISTED got no token"
    done
    equals "$(<"$GRID/$UNLISTED.log")" '/in without'
}

@test "an upload that is already there counts, and another file of that name does not" {
    copy_job "davs://localhost:$PORT/in" "davs://localhost:$PORT/twice"
    cebatch submit --wait --token "$GRID/token" job.jdl
    cebatch submit --wait --token "$GRID/token" job.jdl
    echo STORED >"$XRD/data/twice"
    run -1 cebatch submit --wait --token "$GRID/token" job.jdl
    contains "$output" 'cannot send copy'
    equals "$(<"$XRD/data/twice")" STORED
}

@test "a forged token fails the job, and an expired or malformed one is refused" {
    job "InputSandbox = \"davs://localhost:$PORT/in\";"
    sign forger 3600 >forged
    run -1 cebatch submit --wait --token forged job.jdl
    contains "$output" 403
    sign signer -60 >expired
    refused token-expired --token expired
    echo 'two words' >malformed
    refused bad-token --token malformed
    run -66 cebatch submit --token absent job.jdl
    contains "$(remarks --token "$GRID/token" --backend sge --set site.shared_filesystem=no job.jdl)" '[token-not-sent]'
}

# A job whose token expires while it runs, and which uploads NAME once the file "go" exists.
start_expiring_job() {
    sign signer -60 >expired
    script_job "cat '$PWD/expired' >\"\$BEARER_TOKEN_FILE\"; touch '$PWD/ready'; until [ -e '$PWD/go' ]; do sleep 0.2; done" \
        "OutputSandboxBaseDestURI = \"davs://localhost:$PORT/$1\";"
    id=$(cebatch submit --token "$GRID/token" job.jdl)
    eventually 60 test -e ready
}

teardown() {
    touch "$BATS_TEST_TMPDIR/go"
}

@test "a token that expires while the job runs is the job's reason" {
    start_expiring_job late
    touch go
    await_state "$id" failed
    contains "$(field "$id" reason)" "the job's token expired at"
}

@test "renew gives a running job a new token, of the same person only" {
    start_expiring_job renewed
    sign signer 3600 bob >other
    run -65 cebatch renew --token other "$id"
    contains "$output" '[not-renewed]'
    run -65 cebatch renew --token expired "$id"
    cebatch renew --token "$GRID/token" "$id"
    touch go
    await_state "$id" "done"
    [[ -e $XRD/data/renewed/stdout ]]
    run -65 cebatch renew --token "$GRID/token" "$id"
}

@test "renew replaces a running job's proxy, and gives no job a token that had none" {
    need_programs voms-proxy-fake
    make_proxy old 1
    make_proxy new 2
    script_job "until [ -e '$PWD/go' ]; do sleep 0.2; done; cmp \"\$X509_USER_PROXY\" '$PWD/new'"
    id=$(cebatch submit --proxy old job.jdl)
    run -65 cebatch renew --token "$GRID/token" "$id"
    contains "$output" 'it has no token'
    cebatch renew --proxy new "$id"
    touch go
    await_state "$id" "done"
}
