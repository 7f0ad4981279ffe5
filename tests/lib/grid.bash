# shellcheck shell=bash disable=SC2034
# A private CA with a user, a host and a VOMS server, and file servers on loopback that trust it.

# issue NAME SUBJECT EXTENSION
issue() {
    openssl req -new -newkey rsa:2048 -nodes -subj "$2" -keyout "$GRID/$1.key" 2>/dev/null |
        openssl x509 -req -CA "$GRID/ca.pem" -CAkey "$GRID/ca.key" -set_serial "$RANDOM" -days 2 -out "$GRID/$1.pem" \
            -extfile <(printf 'keyUsage=digitalSignature,keyEncipherment\nsubjectKeyIdentifier=hash\n%s\n' "${3:-}") 2>/dev/null
    chmod 600 "$GRID/$1.key"
}

make_trust() {
    export GRID=$BATS_FILE_TMPDIR/grid
    mkdir -p "$GRID/certificates" "$GRID/vomsdir/dteam"
    openssl req -x509 -newkey rsa:2048 -nodes -subj '/O=Test/CN=CA' -days 2 -keyout "$GRID/ca.key" -out "$GRID/ca.pem" 2>/dev/null
    local hash
    hash=$(openssl x509 -in "$GRID/ca.pem" -noout -hash)
    cp "$GRID/ca.pem" "$GRID/certificates/$hash.0"
    printf '%s\n' "access_id_CA X509 '/O=Test/CN=CA'" 'pos_rights globus CA:sign' "cond_subjects globus '\"/O=Test/*\"'" \
        >"$GRID/certificates/$hash.signing_policy"
    issue user '/O=Test/CN=User'
    issue host '/O=Test/CN=localhost' 'subjectAltName=DNS:localhost'
    issue voms '/O=Test/CN=voms.test'
    issue rogue '/O=Test/CN=rogue.test'
    printf '%s\n' '/O=Test/CN=voms.test' '/O=Test/CN=CA' >"$GRID/vomsdir/dteam/voms.test.lsc"
}

# [HOLDER=NAME] make_proxy FILE HOURS [SIGNER]: with VOMS attributes signed by voms or rogue, if one is named.
make_proxy() {
    local attributes=()
    [[ -z ${3:-} ]] || attributes=(-voms dteam -fqan /dteam/Role=pilot -uri voms.test:15000 -vomslife "$2"
        -hostcert "$GRID/$3.pem" -hostkey "$GRID/$3.key")
    voms-proxy-fake -q -rfc -bits 2048 -hours "$2" -cert "$GRID/${HOLDER:-user}.pem" -key "$GRID/${HOLDER:-user}.key" \
        -certdir "$GRID/certificates" -out "$1" "${attributes[@]}" >/dev/null
}

trust_test_ca() {
    site '[site]' "cert_dir = $GRID/certificates" "voms_dir = $GRID/vomsdir"
}

is_listening() {
    grep -q "0100007F$(printf ':%04X' "$1") 00000000:0000 0A" /proc/net/tcp
}

# Serves $WEB at $HTTP, and at $HTTPS to clients with a proxy. /flaky/ fails until $WEB/ready exists.
start_nginx() {
    local port
    port=$("$ROOT/tools/free-port")
    export WEB=$GRID/web HTTP=http://127.0.0.1:$port HTTPS=https://localhost:$((port + 1))
    mkdir -p "$WEB" "$GRID/nginx"
    cat >"$GRID/nginx.conf" <<END
daemon off; master_process off; pid $GRID/nginx/pid; error_log $GRID/nginx/error.log;
events {}
http {
    log_format brief '\$request_method \$uri \$status \$ssl_client_i_dn'; access_log $GRID/nginx/access.log brief;
    $(printf '%s_temp_path '"$GRID"'/nginx; ' client_body proxy fastcgi uwsgi scgi)
    server {
        listen 127.0.0.1:$port; root $WEB; dav_methods PUT; create_full_put_path on;
        location /closed/ { return 403; }
        location ~ ^/no-results/.*result\$ { if (\$request_method = PUT) { return 403; } }
        location /flaky/ { if (!-f $WEB/ready) { return 503; } }
    }
    server {
        listen 127.0.0.1:$((port + 1)) ssl; root $WEB; dav_methods PUT; create_full_put_path on;
        ssl_certificate $GRID/host.pem; ssl_certificate_key $GRID/host.key;
        ssl_client_certificate $GRID/ca.pem; ssl_verify_client optional_no_ca;
        # nginx cannot verify proxy certificates, so it only checks who issued the one it is shown.
        error_page 495 = @proxy;
        location / { return 401; }
        location @proxy { if (\$ssl_client_i_dn != "CN=User,O=Test") { return 401; } }
    }
}
END
    /usr/sbin/nginx -e "$GRID/nginx/error.log" -c "$GRID/nginx.conf" >/dev/null 2>&1 3>&- &
    echo $! >>"$GRID/servers"
    eventually 30 is_listening $((port + 1))
}

# Serves $FTP_DIR at $GSIFTP, to the test user's proxies.
start_gridftp() {
    local port account=nobody
    port=$("$ROOT/tools/free-port")
    ((EUID == 0)) || account=$(id -un)
    FTP_DIR=$(mktemp -d /tmp/cebatch-ftp.XXXXXX)
    chmod 777 "$FTP_DIR"
    export FTP_DIR GSIFTP=gsiftp://localhost:$port$FTP_DIR
    echo "\"/O=Test/CN=User\" $account" >"$FTP_DIR/.map"
    cp -r "$GRID/certificates" "$FTP_DIR/.certificates"
    X509_USER_CERT=$GRID/host.pem X509_USER_KEY=$GRID/host.key X509_CERT_DIR=$FTP_DIR/.certificates GRIDMAP=$FTP_DIR/.map \
        /usr/sbin/globus-gridftp-server -c /dev/null -port "$port" -control-interface 127.0.0.1 -data-interface 127.0.0.1 \
        -disable-usage-stats -logfile "$GRID/gridftp.log" >/dev/null 2>&1 3>&- &
    echo $! >>"$GRID/servers"
    eventually 30 is_listening "$port"
}

stop_servers() {
    [[ ! -f ${GRID:-}/servers ]] || xargs kill -KILL <"$GRID/servers"
    [[ -z ${FTP_DIR:-} ]] || rm -rf "$FTP_DIR"
}
