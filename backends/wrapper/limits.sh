# shellcheck shell=dash disable=SC2154
# Limits that no scheduler enforces for this job.

cebatch_is_enforced() {
	case " $cebatch_enforced " in
	*" $1 "*) return 0 ;;
	esac
	return 1
}

# Resident sizes count a shared page once for each process; these count it once in all.
cebatch_proportional_mib() {
	local pid _
	while read -r pid _; do
		cat "/proc/$pid/smaps_rollup"
	done 2>/dev/null | awk '$1 == "Pss:" { kib += $2; seen = 1 } END { if (seen) print int(kib / 1024) }'
}

# Prints the cause and its detail if the job is over a limit.
cebatch_find_excess() {
	local processes used exact
	processes=$(cebatch_list_processes "$cebatch_child")
	if cebatch_is_enforced ram; then
		used=$(echo "$processes" | awk -v page="$(getconf PAGESIZE)" '{ n += $2 } END { print int(n * page / 1048576) }')
		if [ "$used" -gt "$cebatch_ram_mib" ]; then
			exact=$(echo "$processes" | cebatch_proportional_mib)
			[ "${exact:=$used}" -le "$cebatch_ram_mib" ] || echo "memory it held $exact MiB"
		fi
	fi
	if cebatch_is_enforced cpu; then
		used=$(echo "$processes" | awk -v tick="$(getconf CLK_TCK)" '{ n += $3 } END { print int(n / tick) }')
		[ "$used" -lt "$cebatch_cpu_s" ] || echo cpu_time
	fi
	if cebatch_is_enforced wall && [ $(($(date +%s) - cebatch_start_s)) -gt "$cebatch_wall_s" ]; then
		echo wall_time
	fi
}

cebatch_watch_limits() {
	local excess
	trap '' USR1 XCPU
	while sleep 1 && kill -0 $$ 2>/dev/null; do
		excess=$(cebatch_find_excess)
		if [ -n "$excess" ]; then
			cebatch_leave_verdict "$excess" ''
			cebatch_signal_processes "$cebatch_child" KILL
			return
		fi
	done
}
