# shellcheck shell=dash disable=SC2154
# Transfers with the job's bearer token. It is read anew for each request, since it may be renewed.

# cebatch_token_may_go URL: only over TLS, and only to site.token_hosts.
cebatch_token_may_go() {
	local server="${1#*://}" port
	server=$(printf %s "${server%%[/?#]*}" | tr '[:upper:]' '[:lower:]')
	case $1 in https://*) port=443 ;; roots://*) port=1094 ;; *) return 1 ;; esac
	case $server in '' | *[!][a-z0-9.:-]*) return 1 ;; *] | "${server%:*}") server=$server:$port ;; esac
	case " $cebatch_token_hosts " in *" $server "* | *" ${server%:[0-9]*} "*) return 0 ;; esac
	return 1
}

cebatch_check_token_life() {
	local claims end_s
	claims=$(cut -s -d . -f 2 "$cebatch_job_dir/token" | tr _- /+)
	end_s=$(printf %s== "$claims" | base64 -d 2>/dev/null | tr -d ' \t\r\n' | sed -n 's/.*"exp":\([0-9]\{1,18\}\).*/\1/p')
	[ -n "$end_s" ] && [ "$end_s" -le "$(date +%s)" ] || return 0
	echo "the job's token expired at $(date -u -d "@$end_s" +%FT%TZ); cebatch renew replaces a token"
	return 1
}

cebatch_say_token_withheld() {
	local server="${1#*://}"
	echo "(${1%%:*}://${server%%[/?#]*} got no token: that needs TLS and site.token_hosts)"
}

# cebatch_curl_with_token URL OPTION...: follows redirects itself, to decide for each host. The URL
# goes by standard input as the header does, because servers put the token into their redirects.
cebatch_curl_with_token() {
	local url="$1" token reply hops=0 is_listed
	shift
	while [ $((hops += 1)) -le 10 ]; do
		read -r token <"$cebatch_job_dir/token" || return
		is_listed=
		if cebatch_token_may_go "$url"; then
			cebatch_check_token_life || return
			is_listed=yes
		elif [ "${url#*"${token##*.}"}" != "$url" ]; then
			echo 'a redirect holds the token, and is not followed'
			cebatch_say_token_withheld "$url"
			return 1
		fi
		reply=$({
			printf 'url = "%s"\n' "$url"
			[ -z "$is_listed" ] || printf 'header = "Authorization: Bearer %s"\n' "$token"
		} | cebatch_curl "$@" --write-out '%{redirect_url}' --config -) || {
			[ -n "$is_listed" ] || cebatch_say_token_withheld "$url"
			return 1
		}
		[ -n "$reply" ] || return 0
		url=$(cebatch_encode "$reply" "$cebatch_url_signs")
	done
	echo 'more than 10 redirects'
	return 1
}

# cebatch_is_stored URL FILE: a token may not overwrite, so an upload whose reply was lost cannot be
# repeated. The size alone would pass another job's file for this one.
cebatch_is_stored() {
	local copy is_same=1
	cebatch_token_may_go "$1" && copy=$(mktemp ./.cebatch.XXXXXX) || return
	cebatch_try_transfer get "$1" "$copy" '' >/dev/null 2>&1 </dev/null && cmp -s "$copy" "$2" && is_same=0
	rm -f "$copy"
	return "$is_same"
}
