# shellcheck shell=dash disable=SC2154
# Limits that no scheduler enforces for this job.

cebatch_is_enforced() {
	case " $cebatch_enforced " in
	*" $1 "*) return 0 ;;
	esac
	return 1
}

# cebatch_fit_ram_to_host HOST: on several hosts, the limit follows the cores that this one really
# got. cebatch_ram_mib was meant for cebatch_planned_cores. An empty HOST is the first.
cebatch_fit_ram_to_host() {
	local cores
	[ -n "$cebatch_planned_cores" ] && [ -n "$cebatch_ram_mib" ] || return 0
	cores=$(awk -v host="$1" 'host == "" { host = $0 } $0 == host { n++ } END { print n + 0 }' "$CEBATCH_HOSTFILE")
	[ "$cores" -gt 0 ] || return 0
	cebatch_ram_mib=$((cores > cebatch_planned_cores ? cebatch_host_ram_mib * cores / cebatch_planned_cores : cebatch_host_ram_mib))
	cebatch_ram_mib=$((cebatch_core_ram_mib * cores > cebatch_ram_mib ? cebatch_core_ram_mib * cores : cebatch_ram_mib))
}

# Sets cebatch_shm_kib: what this account's files in /dev/shm hold.
cebatch_note_shared_memory() {
	cebatch_is_enforced ram && [ -z "$cebatch_cgroup" ] || return 0
	cebatch_shm_kib=$(find /dev/shm -type f -uid "$(id -u)" -printf '%k\n' 2>/dev/null |
		awk '{ kib += $1 } END { printf "%.0f", kib }')
}

# cebatch_add_up FILE...: from these files of each process on standard input, prints the KiB of
# private memory, of mapped shared memory, and of writes that went to no disk. Pages of files do not
# count, since the kernel can drop them. smaps_rollup divides a shared page among its users, but is
# slow, and closed for a process that cannot be dumped.
cebatch_add_up() {
	local pid _ file
	while read -r pid _; do
		for file; do
			echo "/proc/$pid/$file"
		done
	done | xargs -r grep -HsE '^(Rss(Anon|Shmem)|Pss(_Anon|_Shmem)?|wchar|write_bytes):' | awk -F '[/:]' '
		{ pids[$3]; value[$3, $5] = $6 + 0 }
		END {
			for (pid in pids) {
				private = value[pid, "RssAnon"]
				shared = value[pid, "RssShmem"]
				if ((pid, "Pss_Anon") in value) {
					private = value[pid, "Pss_Anon"]
					shared = value[pid, "Pss_Shmem"]
				} else if ((pid, "Pss") in value && value[pid, "Pss"] < private + shared) {
					private = value[pid, "Pss"]
					shared = 0
				}
				all_private += private
				all_shared += shared
				written += (value[pid, "wchar"] - value[pid, "write_bytes"]) / 1024
			}
			printf "%.0f %.0f %.0f\n", all_private, all_shared, written
		}'
}

# A file in /dev/shm does not say which of an account's jobs made it. This job is charged for as
# much of their growth as it has written since the last look.
cebatch_charge_shared_memory() {
	local growth_kib=$(($1 - cebatch_written_kib))
	[ "$growth_kib" -le "$2" ] || growth_kib=$2
	[ "$growth_kib" -ge 0 ] || growth_kib=$(($2 < 0 ? $2 : 0))
	cebatch_charged_kib=$((cebatch_charged_kib + growth_kib > 0 ? cebatch_charged_kib + growth_kib : 0))
	cebatch_written_kib=$1
}

# cebatch_hold PRIVATE_KIB MAPPED_KIB: sets cebatch_held_mib. Files that are mapped count once.
cebatch_hold() {
	cebatch_held_mib=$((($1 + ($2 > cebatch_charged_kib ? $2 : cebatch_charged_kib)) / 1024))
}

# Sets cebatch_held_mib.
# shellcheck disable=SC2046
cebatch_measure_ram() {
	local name bytes sum=0 processes earlier_shm_kib="${cebatch_shm_kib:-0}"
	if [ -n "$cebatch_cgroup" ]; then
		while read -r name bytes; do
			case $name in
			anon | rss | shmem) sum=$((sum + bytes)) ;;
			esac
		done <"$cebatch_cgroup/memory.stat"
		cebatch_held_mib=$((sum / 1048576))
		return
	fi
	cebatch_note_shared_memory
	processes=$(cebatch_list_processes "$cebatch_child")
	set -- $(echo "$processes" | cebatch_add_up status io)
	cebatch_charge_shared_memory "$3" $((cebatch_shm_kib - earlier_shm_kib))
	cebatch_hold "$1" "$2"
	[ "$cebatch_held_mib" -le "$cebatch_ram_mib" ] ||
		cebatch_hold $(echo "$processes" | cebatch_add_up status smaps_rollup)
}

cebatch_cpu_running_s() {
	cebatch_list_processes "$cebatch_child" | awk -v tick="$(getconf CLK_TCK)" '{ n += $2 } END { print int(n / tick) }'
}

# Sets cebatch_node_kib: the private and shared memory of all the node's processes.
cebatch_read_node_memory() {
	local name kib _
	cebatch_node_kib=0
	while read -r name kib _; do
		[ "$name" != AnonPages: ] || cebatch_node_kib=$kib
		[ "$name" != Shmem: ] || { cebatch_node_kib=$((cebatch_node_kib + kib)) && break; }
	done </proc/meminfo
}

# Finding the job among all processes is dear. It is due when the node has grown by half the room
# that the job had left, and in any case every minute, since others may have shrunk meanwhile.
cebatch_is_ram_due() {
	[ -z "$cebatch_cgroup" ] || return 0
	cebatch_read_node_memory
	[ "$cebatch_node_kib" -ge "$cebatch_lowest_node_kib" ] || cebatch_lowest_node_kib=$cebatch_node_kib
	[ "$cebatch_now_s" -ge $((cebatch_measured_s + cebatch_ram_pause_s)) ] || return
	[ "$cebatch_now_s" -ge $((cebatch_measured_s + 60)) ] ||
		[ $((cebatch_node_kib - cebatch_lowest_node_kib)) -ge $(((cebatch_ram_mib - cebatch_held_mib) * 512)) ]
}

cebatch_is_over_ram() {
	local earlier_mib="$cebatch_held_mib"
	cebatch_is_ram_due || return
	cebatch_measure_ram
	# Each false alarm, which was others' growth, makes the next wait longer.
	if [ "$cebatch_held_mib" -gt "$earlier_mib" ] || [ "$cebatch_now_s" -ge $((cebatch_measured_s + 60)) ]; then
		cebatch_ram_pause_s=1
	elif [ "$cebatch_ram_pause_s" -lt 12 ]; then
		cebatch_ram_pause_s=$((cebatch_ram_pause_s + 1))
	fi
	cebatch_measured_s=$cebatch_now_s cebatch_lowest_node_kib=$cebatch_node_kib
	[ "$cebatch_held_mib" -gt "$cebatch_ram_mib" ]
}

# It need not look again before all the node's cores together could have used what is left.
cebatch_is_over_cpu_time() {
	local left_s
	[ "$cebatch_now_s" -ge "$cebatch_cpu_due_s" ] || return
	left_s=$((cebatch_cpu_s - $(cebatch_cpu_running_s)))
	cebatch_cpu_due_s=$((cebatch_now_s + left_s / $(getconf _NPROCESSORS_CONF)))
	[ "$left_s" -le 0 ]
}

# Leaves the verdict if the job is over a limit.
cebatch_is_over_limit() {
	cebatch_read_clock
	if cebatch_is_enforced ram && cebatch_is_over_ram; then
		cebatch_leave_verdict memory "it held $cebatch_held_mib MiB"
	elif cebatch_is_enforced cpu && cebatch_is_over_cpu_time; then
		cebatch_leave_verdict cpu_time ''
	elif cebatch_is_enforced wall && [ $((cebatch_now_s - cebatch_start_s)) -gt "$cebatch_wall_s" ]; then
		cebatch_leave_verdict wall_time ''
	else
		return 1
	fi
	return 0
}

# bash can wait without starting a process, on a pipe that nobody writes to.
# shellcheck disable=SC3045
cebatch_pause() {
	local _
	read -r -t 1 _ 2>/dev/null
	[ $? -gt 128 ] || sleep 1
}

# Its standard input is an empty pipe.
cebatch_watch_limits() {
	command exec 0<>/proc/self/fd/0
	cebatch_written_kib=0 cebatch_charged_kib=0 cebatch_held_mib=0 cebatch_node_kib=0 cebatch_lowest_node_kib=0
	cebatch_measured_s=-60 cebatch_ram_pause_s=0 cebatch_cpu_due_s=0
	trap '' USR1 XCPU
	while cebatch_pause && kill -0 $$ 2>/dev/null; do
		if cebatch_is_over_limit; then
			cebatch_signal_processes "$cebatch_child" KILL
			return
		fi
	done
}
