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

	if [ "$direction" = get ]; then
		set -- --output "$file"
	else
		set -- --upload-file "$file" --output /dev/null
	fi
	if [ -n "${X509_USER_PROXY:-}" ]; then
		# In --cert a colon would start the pass phrase.
		set -- "$@" --cert "$(printf %s "$X509_USER_PROXY" | sed 's/[\\:]/\\&/g')" --key "$X509_USER_PROXY"
	fi
	if [ -d "${X509_CERT_DIR:-/etc/grid-security/certificates}" ]; then
		set -- "$@" --capath "${X509_CERT_DIR:-/etc/grid-security/certificates}"
	fi
	curl --fail --silent --show-error --globoff --location --proto =http,https \
		--connect-timeout 60 --max-time "$cebatch_transfer_timeout_s" "$@" --url "$url"
}

# The same, with retries. On failure cebatch_words has what the tool said.
cebatch_transfer() {
	local attempt=1 url
	url=$(cebatch_encode "$2" ':/?#[]@!$&()*+,;=%')
	until cebatch_words=$(cebatch_try_transfer "$1" "$url" "$3" "$4" 2>&1 </dev/null); do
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
	local target="$3" register cebatch_transfer_attempts="$cebatch_transfer_attempts"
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
			cebatch_words=$({ mkdir -p "${target%/*}/" && cp -RHf -- "$1" "$target"; } 2>&1) && return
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
