# shellcheck shell=dash disable=SC2154,SC2034
# The job's other hosts. The back end's cebatch_on_other_hosts FILE runs cebatch_boot on each of them
# with FILE as its input: the code of other_host.sh, its settings, and the files that the host lacks.

# shellcheck disable=SC2016
cebatch_boot='read -r code && eval "$(echo $code | base64 -d)"'
cebatch_helpers='' cebatch_copied_dir='' cebatch_copy_failure=''

cebatch_print_other_hosts() {
	awk '!seen[$0]++ && NR > 1' "$CEBATCH_HOSTFILE"
}

# cebatch_write_orders enter|leave
cebatch_write_orders() {
	cebatch_print_helper | base64 -w 0 && printf '\n%s' "$1" "$cebatch_copied_dir" "$CEBATCH_HOSTFILE" \
		"$cebatch_mark $cebatch_ram_mib $cebatch_planned_cores $cebatch_host_ram_mib $cebatch_core_ram_mib" && echo || return
	[ "$1" = enter ] && [ -n "$cebatch_copied_dir" ] || return 0
	# 1 only says that a file, such as the log, has changed meanwhile.
	tar -C "$cebatch_copied_dir" --anchored --exclude='./run/*/orders' -cf - . || [ $? = 1 ]
}

cebatch_count_ready_hosts() {
	grep -cx ready "$cebatch_run_dir/other_hosts"
}

# A job may reach its hosts by means of its own, so it runs even if they get no copy.
cebatch_enter_other_hosts() {
	local count orders="$cebatch_run_dir/orders" deadline_s
	count=$(cebatch_print_other_hosts | wc -l)
	if [ -n "$cebatch_scratch_dir" ]; then
		cebatch_copied_dir=$cebatch_work_dir
	elif [ -n "$cebatch_spool_dir" ] || [ -z "$cebatch_output_dir" ]; then
		cebatch_copied_dir=$cebatch_job_dir
	fi
	[ "$count" != 0 ] && [ -n "$cebatch_copied_dir$cebatch_watches_other_hosts" ] || return 0
	: >"$cebatch_run_dir/other_hosts"
	(umask 077 && cebatch_write_orders enter >"$orders")
	cebatch_on_other_hosts "$orders" >>"$cebatch_run_dir/other_hosts" 2>&1 &
	cebatch_helpers=$!
	deadline_s=$(($(date +%s) + cebatch_transfer_timeout_s))
	while [ "$(cebatch_count_ready_hosts)" != "$count" ] && kill -0 "$cebatch_helpers" 2>/dev/null &&
		! grep -qx failed "$cebatch_run_dir/other_hosts" && cebatch_may_go_on && [ "$(date +%s)" -lt "$deadline_s" ]; do
		sleep 0.2
	done
	if [ "$(cebatch_count_ready_hosts)" != "$count" ]; then
		cebatch_copy_failure=$(grep -vxE 'ready|failed' "$cebatch_run_dir/other_hosts" | head -n 1 | cut -c 1-200)
		cebatch_copy_failure="its other hosts did not get the working directory: ${cebatch_copy_failure:-no answer}"
		echo "cebatch: $cebatch_copy_failure" >&2
	elif [ -z "$cebatch_helpers_stay" ]; then
		wait "$cebatch_helpers"
	fi
	rm -f "$orders"
}

cebatch_leave_other_hosts() {
	local cause limit_mib detail
	[ -n "$cebatch_helpers" ] || return 0
	if [ -n "$cebatch_helpers_stay" ]; then
		kill -s USR2 "$cebatch_helpers" 2>/dev/null
	elif [ -z "$cebatch_stop_signal" ]; then
		cebatch_write_orders leave >"$cebatch_run_dir/orders"
		cebatch_on_other_hosts "$cebatch_run_dir/orders" >/dev/null 2>&1 &
		cebatch_helpers=$!
	fi
	# A host that has died must not keep the result back.
	[ -n "$cebatch_stop_signal" ] || timeout --foreground 60 tail -s 0.1 --pid="$cebatch_helpers" -f /dev/null
	while read -r cause limit_mib detail; do
		if [ "$cause" = memory ] && [ -z "$cebatch_cause" ]; then
			cebatch_ram_mib=$limit_mib
			cebatch_fail memory "$detail"
		fi
	done <"$cebatch_run_dir/other_hosts"
	if [ -n "$cebatch_copy_failure" ] && [ -n "$cebatch_copied_dir" ] && cebatch_may_go_on && [ "$cebatch_status" != 0 ]; then
		cebatch_fail transfer "the job exited with $cebatch_status, and $cebatch_copy_failure"
	fi
}
