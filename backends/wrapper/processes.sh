# shellcheck shell=dash disable=SC2154
# Finding and ending the job's processes.

# Prints "PID CPU_TICKS" for ROOT_PID, for what has our mark in its environment
# (so that detached processes count), for their descendants, and for orphans in its session
# or ours. Each line carries its file's name, because a process's own name may hold a newline.
cebatch_list_processes() {
	{
		grep -lszxF "CEBATCH_TASK=$cebatch_mark" /proc/[0-9]*/environ
		LC_ALL=C grep -Has '' /proc/[0-9]*/stat
	} 2>/dev/null | LC_ALL=C awk -v root="$1" -v wrapper=$$ '
		BEGIN { if (root != "") ours[root] = 1 }
		{ split($0, part, "/"); pid = part[3] }
		part[4] == "environ" { ours[pid] = 1; next }
		sub(/.*\) /, "") && NF > 22 && $1 != "Z" {
			parent[pid] = $2
			session[pid] = $4
			ticks[pid] = $12 + $13 + $14 + $15
		}
		END {
			for (pid in parent) {
				ancestor = pid
				for (steps = 0; steps < 1000; steps++) {
					if (ancestor in ours || ancestor == wrapper || !(ancestor in parent))
						break
					ancestor = parent[ancestor]
				}
				if (ancestor in ours || session[pid] == root || (session[pid] == wrapper && ancestor != wrapper))
					print pid, ticks[pid]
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

# cebatch_guard ROOT_PID: becomes a process outside our session, which ends the job's processes if
# the wrapper is killed. Schedulers miss those that have left its process group.
cebatch_guard() {
	# shellcheck disable=SC2016
	exec setsid /bin/sh -c '
		tail -s 0.5 --pid="$1" -f /dev/null && ! kill -0 "$1" || exit
		kill -s KILL -- "-$2" "$2"
		for round in 1 2 3; do
			kill -s KILL $(grep -lszxF "$3" /proc/[0-9]*/environ | cut -d / -f 3)
		done' cebatch-guard $$ "$1" "CEBATCH_TASK=$cebatch_mark"
}
