# shellcheck shell=dash disable=SC2154
# Transfers between the node and servers.

# cebatch_encode TEXT KEPT: percent-encodes all but letters, digits, -._~ and the KEPT characters.
cebatch_encode() {
	printf %s "$1" | od -An -v -tu1 | awk -v kept="-._~$2" '{
		for (i = 1; i <= NF; i++) {
			c = $i < 127 ? sprintf("%c", $i) : " "
			if (c ~ /[A-Za-z0-9]/ || index(kept, c))
				printf "%s", c
			else
				printf "%%%02X", $i
		}
	}'
}

cebatch_url_signs=':/?#[]@!$&()*+,;=%'

cebatch_uses_token() {
	[ -n "${cebatch_has_token:-}" ]
}

# cebatch_curl OPTION...: one request, or with --location its redirects too.
cebatch_curl() {
	if [ -n "${X509_USER_PROXY:-}" ]; then
		# In --cert a colon would start the pass phrase.
		set -- "$@" --cert "$(printf %s "$X509_USER_PROXY" | sed 's/[\\:]/\\&/g')" --key "$X509_USER_PROXY"
	fi
	if [ -d "${X509_CERT_DIR:-/etc/grid-security/certificates}" ]; then
		set -- "$@" --capath "${X509_CERT_DIR:-/etc/grid-security/certificates}"
	fi
	# With a token no .curlrc is read: it might follow redirects, or log the headers.
	curl ${cebatch_has_token:+-q} --fail --silent --show-error --globoff --proto =http,https \
		--connect-timeout 60 --max-time "$cebatch_transfer_timeout_s" "$@"
}

# cebatch_xrdcp get|put URL FILE. xrdcp takes a path as it stands, and cannot be told which hosts to
# show a token to. So it either follows no redirect, or does without the protocol for tokens.
cebatch_xrdcp() (
	url=$2 force=--force withheld=''
	case ${url%%\?*} in *%3[Ff]*) echo 'xrdcp cannot name a file with ?' && exit 1 ;; esac
	# XRootD takes the path after a single slash for a relative one, and refuses it.
	url=$(printf %s "$url" | sed 's,^\([a-z]*://[^/?]*\)//*,\1//,')
	path=$(printf %s "${url%%\?*}" | LC_ALL=C awk -F % '{
		printf "%s", $1
		for (i = 2; i <= NF; i++) {
			high = index("0123456789ABCDEF", toupper(substr($i, 1, 1))) - 1
			low = index("0123456789ABCDEF", toupper(substr($i, 2, 1))) - 1
			if ($i ~ /^[0-9A-Fa-f][0-9A-Fa-f]/)
				printf "%c%s", 16 * high + low, substr($i, 3)
			else
				printf "%%%s", $i
		}
	}')${url#"${url%%\?*}"}
	unset BEARER_TOKEN
	if cebatch_uses_token && cebatch_token_may_go "$url"; then
		cebatch_check_token_life || exit
		export BEARER_TOKEN_FILE="$cebatch_job_dir/token" XRD_REDIRECTLIMIT=0
		force=''
	else
		export XrdSecPROTOCOL=gsi,krb5,sss,unix
		! cebatch_uses_token || withheld=yes
	fi
	if [ "$1" = get ]; then
		set -- --force "$path" "$3"
	else
		set -- ${force:+"$force"} --path "$3" "$path"
	fi
	words=$(timeout --foreground -k 5 "$cebatch_transfer_timeout_s" xrdcp --nopbar "$@" 2>&1) && exit
	case $words in *'Redirect limit'*)
		[ "${XRD_REDIRECTLIMIT:-}" != 0 ] || words='the server redirects, and with a token only davs:// and https:// may follow'
		;;
	esac
	[ -z "$words" ] || printf '%s\n' "$words"
	[ -z "$withheld" ] || cebatch_say_token_withheld "$url"
	exit 1
)

# cebatch_try_transfer get|put URL FILE SUBJECT
cebatch_try_transfer() {
	local direction="$1" url="$2" file="$3" subject="$4" file_url
	if [ "${url#gsiftp:}" != "$url" ]; then
		file_url=file://$(cebatch_encode "$PWD/${file#./}" /)
		if [ "$direction" = get ]; then
			set -- ${subject:+-source-subject "$subject"} "$url" "$file_url"
		else
			set -- ${subject:+-dest-subject "$subject"} -create-dest "$file_url" "$url"
		fi
		timeout --foreground -k 5 "$cebatch_transfer_timeout_s" globus-url-copy "$@"
		return
	fi
	case $url in root:* | roots:*)
		cebatch_xrdcp "$@"
		return
		;;
	esac

	if [ "$direction" = get ]; then
		set -- --output "$file"
	else
		set -- --upload-file "$file" --output /dev/null
	fi
	if cebatch_uses_token; then
		cebatch_curl_with_token "$url" "$@"
	else
		cebatch_curl --location "$@" --url "$url"
	fi
}

# The same, with retries. On failure cebatch_words has what the tool said.
cebatch_transfer() {
	local attempt=1 url
	url=$(cebatch_encode "$2" "$cebatch_url_signs")
	[ "${url#davs:}" = "$url" ] || url=https:${url#davs:}
	until cebatch_words=$(cebatch_try_transfer "$1" "$url" "$3" "$4" 2>&1 </dev/null); do
		[ "$1" = put ] && cebatch_uses_token && cebatch_is_stored "$url" "$3" && return
		cebatch_words=$(printf %s "${cebatch_words:-it timed out}" | tr '\r\n' '  ' | cut -c 1-300)
		echo "cebatch: attempt $attempt: $cebatch_words" >&2
		[ "$attempt" -lt "$cebatch_transfer_attempts" ] || return
		[ "$1" = put ] || cebatch_may_go_on || return
		sleep $((attempt * attempt))
		[ "$1" = put ] || cebatch_may_go_on || return
		attempt=$((attempt + 1))
	done
}

# cebatch_fetch_input URL NAME SUBJECT
cebatch_fetch_input() {
	cebatch_may_go_on || return
	cebatch_transfer get "$1" "./${2##*/}" "$3" || [ -n "$cebatch_stop_signal" ] ||
		cebatch_fail transfer "cannot fetch $1: $cebatch_words"
}

# cebatch_upload FILE URL SUBJECT SEPARATOR: a directory goes file by file, to URL SEPARATOR NAME.
cebatch_upload() {
	local file
	if [ ! -d "$1" ]; then
		cebatch_transfer put "$2" "$1" "$3" || return
		[ "$4" = / ] || echo "output ${2#"$cebatch_remote_prefix.$cebatch_task.out."}" >>"$cebatch_run_dir/uploaded"
		return 0
	fi
	for file in "$1"/* "$1"/.[!.]* "$1"/..?*; do
		if [ -f "$file" ] || { [ -d "$file" ] && [ ! -L "$file" ]; }; then
			cebatch_upload "$file" "$2$4$(cebatch_encode "${file##*/}" '')" "$3" "$4" || return
		fi
	done
}

# cebatch_send FILE file|directory DESTINATION SUBJECT
cebatch_send() {
	local source="$1" target="$3" register cebatch_transfer_attempts="$cebatch_transfer_attempts"
	# Or a server that is down would cost every file all its pauses.
	[ "$3" != "${cebatch_failed_destination:-}" ] || cebatch_transfer_attempts=1
	if [ "$2" = directory ]; then
		register=$cebatch_run_dir/sent/$(printf %s "$3" | cksum)
		mkdir -p "$register"
		cebatch_choose_name "$register" "$1" "${1##*/}" || return 0
		printf %s "$1" >"$register/$cebatch_name"
	fi
	if [ "${target#/}" != "$target" ]; then
		[ "$2" = file ] || target=${target%/}/$cebatch_name
		if [ "${target#"${cebatch_root:-none}"/}" != "$target" ]; then
			cebatch_words=$(cebatch_name=${target##*/} cebatch_copy_output "$1" "${target%/*}" 2>&1) && return
		else
			# Or a directory would land inside one that is already there.
			[ ! -d "$1" ] || source=$1/.
			cebatch_words=$({ mkdir -p "${target%/*}/" && cp -RHf -- "$source" "$target"; } 2>&1) && return
		fi
	else
		[ "$2" = file ] || target=${target%/}/$(cebatch_encode "$cebatch_name" '')
		cebatch_upload "$1" "$target" "$4" / && return
	fi
	cebatch_failed_destination=$3
	cebatch_fail transfer "cannot send ${1#./} to $target: $cebatch_words"
}

# Without a shared file system the job's output directory is a prefix at the site's output_uri.
cebatch_keep_remotely() {
	[ -n "$cebatch_remote_prefix" ] || return
	cebatch_upload "$1" "$cebatch_remote_prefix.$cebatch_task.out.$(cebatch_encode "$cebatch_name" '')" '' ,
}

cebatch_report_remotely() {
	if [ -n "$cebatch_remote_prefix" ] && cd "$cebatch_run_dir"; then
		# Only the result lists the uploaded outputs, so without it the job must not count as done.
		cebatch_transfer put "$cebatch_remote_prefix.$cebatch_task.result" ./result '' ||
			[ ! -e uploaded ] || cebatch_fail transfer 'the result cannot be sent'
	fi
	cd / && [ -z "$cebatch_keeps_work" ] && rm -rf "$cebatch_job_dir"
}
