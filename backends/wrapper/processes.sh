# shellcheck shell=dash disable=SC2154
# Finding and ending the job's processes.

# Prints "PID RESIDENT_PAGES CPU_TICKS" for ROOT_PID, for what has our mark in its environment
# (so that detached processes count), and for their descendants.
cebatch_list_processes() {
	{
		grep -lszxF "CEBATCH_TASK=$cebatch_mark" /proc/[0-9]*/environ
		cat /proc/[0-9]*/stat
	} 2>/dev/null | awk -v root="$1" '
		BEGIN { if (root != "") ours[root] = 1 }
		/^\/proc\// { split($0, part, "/"); ours[part[3]] = 1; next }
		{
			pid = $1
			if (sub(/.*\) /, "") && $1 != "Z") {
				parent[pid] = $2
				usage[pid] = $22 " " ($12 + $13 + $14 + $15)
			}
		}
		END {
			for (pid in parent) {
				ancestor = pid
				for (steps = 0; !(ancestor in ours) && (ancestor in parent) && steps < 1000; steps++)
					ancestor = parent[ancestor]
				if (ancestor in ours)
					print pid, usage[pid]
			}
		}'
}

# cebatch_signal_processes ROOT_PID SIGNAL: false if none is left.
cebatch_signal_processes() {
	local pids
	pids=$(cebatch_list_processes "$1" | cut -d ' ' -f 1)
	[ -n "$pids" ] || return
	# shellcheck disable=SC2086
	kill -s "$2" $pids 2>/dev/null
	return 0
}

# Brief, because the scheduler's own SIGKILL may be only seconds away.
cebatch_end_processes() {
	local signal
	for signal in TERM 0 0 0 0 KILL; do
		cebatch_signal_processes "$1" "$signal" || return 0
		sleep 0.2
	done
}
