# shellcheck shell=dash disable=SC2154,SC2034
# What a gateway's job needs on its node, beyond what every job does.

cebatch_sampler='' cebatch_is_over='' cebatch_looked_at_s=0 cebatch_lacks_places=''

# For a job that cannot stage. What it wrote in a directory of the node's own would reach nobody.
# One that was only replaced while the job waited is still on the same host, or in the same parent.
cebatch_insist_on_places() {
	cebatch_may_go_on && cebatch_sees_spool && ! cebatch_sees_places || return 0
	[ "$cebatch_host" != "$cebatch_gateway_host" ] && ! cebatch_sees_parents || return 0
	cebatch_lacks_places=yes
	cebatch_fail transfer "the gateway's directories are not shared with $cebatch_host, and it cannot stage: $cebatch_words"
}

# Prints the subject, without the parts that delegation adds, and then the expiry in seconds.
cebatch_describe_proxy() {
	local end
	end=$(openssl x509 -noout -enddate -in "$1") || return
	openssl x509 -noout -subject -nameopt compat -in "$1" | sed -E 's,(/CN=([0-9]+|(limited )?proxy))+$,,'
	date -d "${end#*=}" +%s
}

# cebatch_is_better_proxy NEW OLD. NEW may have been read while it was being written.
cebatch_is_better_proxy() {
	local new old
	grep -q 'END.*KEY' "$1" && tail -n 2 "$1" | grep -q '^-----END ' || return
	[ -f "$2" ] || return 0
	command -v openssl >/dev/null || return 0
	new=$(cebatch_describe_proxy "$1") && old=$(cebatch_describe_proxy "$2") || return
	[ "${new%[!0-9]*}" = "${old%[!0-9]*}" ] && [ "${new##*[!0-9]}" -gt "${old##*[!0-9]}" ]
}

# cebatch_take_proxy_if_better FILE
cebatch_take_proxy_if_better() {
	local copy="$cebatch_job_dir/proxy" new="$cebatch_run_dir/proxy.new"
	[ -r "$1" ] && ! cmp -s "$1" "$copy" || return 0
	# shellcheck disable=SC3013
	command -v openssl >/dev/null || ! [ "$copy" -nt "$1" ] || return 0
	if (umask 077 && cat "$1" >"$new") && cebatch_is_better_proxy "$new" "$copy"; then
		# The sampler must not bring back the copy of a job that has just ended.
		[ -z "$cebatch_is_over" ] && mv -f "$new" "$copy" && export X509_USER_PROXY="$copy"
	fi
	rm -f "$new"
}

# CREAM renews a proxy by overwriting its file, and tells nobody. HTCondor has it renewed in the spool.
cebatch_take_newest_proxy() {
	if [ -z "$cebatch_spool_dir" ]; then
		cebatch_take_proxy_if_better "$cebatch_gateway_proxy"
	else
		cebatch_take_proxy_if_better "$cebatch_job_dir/proxy.spool"
		cebatch_take_proxy_if_better "$cebatch_job_dir/proxy.gateway"
	fi
}

cebatch_list_proxies() {
	printf '%s\n' '-get proxy proxy.spool' "-get $(cebatch_sftp_word "$cebatch_gateway_proxy") proxy.gateway"
}

cebatch_list_more_inputs() {
	echo '-get -R directories'
	[ -z "$cebatch_gateway_proxy" ] || cebatch_list_proxies
}

cebatch_list_more_outputs() {
	echo "-put run/$cebatch_task/usage run/$cebatch_task/usage"
	[ ! -L explained ] || echo '-ln -s yes explained'
}

# cebatch_follow_proxy AGE_S. If the job stages, each look costs a connection. So looks become rare,
# until the proxy nears its end.
cebatch_follow_proxy() {
	local since_s=$(($1 - cebatch_looked_at_s))
	[ -n "$cebatch_gateway_proxy" ] && [ -f "$cebatch_job_dir/proxy" ] || return 0
	if [ -n "$cebatch_spool_dir" ]; then
		[ "$since_s" -gt $((cebatch_looked_at_s + 5)) ] || [ "$since_s" -ge 1800 ] ||
			{ [ "$since_s" -ge 120 ] && ! openssl x509 -noout -checkend 3600 -in "$cebatch_job_dir/proxy"; } || return 0
		cebatch_looked_at_s=$1
		cebatch_sftp cebatch_list_proxies proxy
	fi
	cebatch_take_newest_proxy
}

# BLAH runs a job without such inputs, so one that cannot be had is only a remark.
cebatch_go_without() {
	printf 'cebatch: the job ran without %s: %s\n' "$1" "$2" >>"$cebatch_run_dir/remarks"
}

# cebatch_copy_directory NUMBER ORIGINAL NAME
cebatch_copy_directory() {
	local copy="$cebatch_job_dir/directories/$1"
	[ -d "$copy" ] || copy=$2
	cebatch_words=$(cp -Rf -- "$copy/." "./$3" 2>&1) || cebatch_go_without "$2" "$cebatch_words"
}

# cebatch_fetch_url URL NAME
cebatch_fetch_url() {
	cebatch_transfer get "$1" "./$2" '' || cebatch_go_without "$1" "$cebatch_words"
}

# Prints "USER_S SYSTEM_S KIB" for the processes that the job has now.
cebatch_measure() {
	local pid _
	cebatch_list_processes '' | while read -r pid _; do
		cat "/proc/$pid/stat" "/proc/$pid/status"
	done 2>/dev/null | awk -v tick="$(getconf CLK_TCK)" '
		$1 == "VmRSS:" { kib += $2 }
		$1 == "VmHWM:" && $2 > peak { peak = $2 }
		/^[0-9]+ \(/ && sub(/.*\) /, "") { user += $12 + $14; kernel += $13 + $15 }
		END { printf "%d %d %.0f\n", user / tick, kernel / tick, (kib > peak ? kib : peak) }'
}

# cebatch_note_usage USER_S SYSTEM_S KIB: the file keeps the largest of each.
cebatch_note_usage() {
	local file="$cebatch_run_dir/usage" user=0 kernel=0 kib=0
	[ $# = 3 ] || return 0
	[ ! -s "$file" ] || read -r user kernel kib <"$file"
	echo $(($1 > user ? $1 : user)) $(($2 > kernel ? $2 : kernel)) $(($3 > kib ? $3 : kib)) >"$file.new" &&
		mv -f "$file.new" "$file"
}

# Often at first, for the sake of short jobs, and then every minute or so.
# shellcheck disable=SC2046
cebatch_sample() {
	local pause_s=1 age_s=0
	trap '' USR1 USR2 XCPU
	trap 'cebatch_is_over=yes' TERM
	while [ -z "$cebatch_is_over" ] && kill -0 $$; do
		sleep "$pause_s" &
		if [ -n "$cebatch_is_over" ] || ! wait $!; then
			kill -s KILL $!
			return
		fi
		cebatch_note_usage $(cebatch_measure)
		cebatch_follow_proxy $((age_s += pause_s))
		[ "$pause_s" -gt 60 ] || pause_s=$((pause_s * 2))
	done
}

cebatch_start_sampler() {
	cebatch_sample </dev/null >/dev/null 2>&1 &
	cebatch_sampler=$!
}

# cebatch_round_time 1m2.5s: sets cebatch_whole_s.
cebatch_round_time() {
	local seconds="${1#*m}"
	cebatch_whole_s=$((${1%%m*} * 60 + ${seconds%%[!0-9]*}))
	case ${seconds#*[.,]} in [5-9]*) cebatch_whole_s=$((cebatch_whole_s + 1)) ;; esac
}

cebatch_stop_sampler() {
	local user kernel _
	times >"$cebatch_run_dir/times"
	kill "$cebatch_sampler" 2>/dev/null
	{ read -r _ && read -r user kernel; } <"$cebatch_run_dir/times" || return 0
	cebatch_round_time "$user"
	user=$cebatch_whole_s
	cebatch_round_time "$kernel"
	cebatch_note_usage "$user" "$cebatch_whole_s" 0
}

cebatch_word_failure() {
	case $cebatch_cause in
	'') [ "${cebatch_exit_code:-0}" != 137 ] || echo 'killed by signal 9 (SIGKILL)' ;;
	wall_time) echo "killed at the wall time limit${cebatch_wall_s:+ of $cebatch_wall_s s}" ;;
	cpu_time) echo "killed at the CPU time limit${cebatch_cpu_s:+ of $cebatch_cpu_s s}" ;;
	memory) echo "killed at the memory limit${cebatch_ram_mib:+ of $cebatch_ram_mib MiB}: $cebatch_detail" ;;
	soft_limit) echo 'killed at the limit on CPU time or virtual memory' ;;
	stopped) echo "stopped from outside with the signal $cebatch_detail" ;;
	missing_executable) printf 'missing executable: %s\n' "$cebatch_detail" ;;
	*) printf '%s failed: %s\n' "$cebatch_cause" "$cebatch_detail" ;;
	esac
}

# cebatch_explain FILE: CREAM shows the Err file as the reason. Whoever makes the link writes it.
cebatch_explain() {
	local reason
	[ -z "$cebatch_lacks_places" ] || return 0
	[ -n "$cebatch_cause" ] || [ "${cebatch_exit_code:-0}" = 137 ] || [ -s "$cebatch_run_dir/remarks" ] || return 0
	reason=$(cebatch_word_failure)
	mkdir -p -- "${1%/*}/"
	if [ -s "$cebatch_run_dir/remarks" ]; then
		cat "$cebatch_run_dir/remarks" >>"$1"
		rm -f "$cebatch_run_dir/remarks"
	fi
	if [ -n "$reason" ] && ln -s yes "$cebatch_job_dir/explained" 2>/dev/null; then
		printf 'cebatch: %s\n' "$reason" >>"$1"
	fi
}

# Hooks were written for BLAH's job scripts, which bash runs.
cebatch_become_bash() {
	if [ -z "${BASH_VERSION:-}" ] && [ -x /bin/bash ] && [ -f "$0" ] && grep -qF "$cebatch_tag" "$0"; then
		exec /bin/bash --posix "$0"
	fi
}

# cebatch_run_site_lines TEXT: what the site's hook printed besides directives.
# shellcheck disable=SC1091,SC3040
cebatch_run_site_lines() {
	[ -z "${BASH_VERSION:-}" ] || set +o posix
	case $1 in
	*module*) command -v module >/dev/null || . /etc/profile ;;
	esac
	eval "shift; $1"
	set +efu
	cd "$cebatch_work_dir" || exit
}
