# shellcheck shell=dash disable=SC2154,SC2034
# Finding and ending the job's processes.

# Sets cebatch_now_s, counted from the node's boot.
cebatch_read_clock() {
	local _
	IFS=. read -r cebatch_now_s _ </proc/uptime
}

# cebatch_list_processes ROOT_PIDS [unmarked], where the second word spares the search for the mark.
# Prints "PID CPU_TICKS" for ROOT_PIDS, for what has our mark in its environment
# (so that detached processes count), for their descendants, and for orphans in their sessions
# or ours. Each line carries its file's name, because a process's own name may hold a newline.
cebatch_list_processes() {
	{
		[ -n "${2:-}" ] || grep -lszxF "CEBATCH_TASK=$cebatch_mark" /proc/[0-9]*/environ
		LC_ALL=C grep -Has '' /proc/[0-9]*/stat
	} 2>/dev/null | LC_ALL=C awk -v root_pids="$1" -v wrapper=$$ '
		BEGIN { for (n = split(root_pids, list); n; n--) ours[list[n]] = roots[list[n]] = 1 }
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
				if (ancestor in ours || session[pid] in roots || (session[pid] == wrapper && ancestor != wrapper))
					print pid, ticks[pid]
			}
		}'
}

# cebatch_signal_processes ROOT_PIDS SIGNAL [unmarked]: sets cebatch_signalled. False if none is left.
cebatch_signal_processes() {
	cebatch_signalled=$(cebatch_list_processes "$1" "${3:-}" | awk '{ printf "%s ", $1 }')
	[ -n "$cebatch_signalled" ] || return
	# shellcheck disable=SC2086
	kill -s "$2" $cebatch_signalled 2>/dev/null
	return 0
}

# cebatch_has_leftovers ROOT_PID: one cheap look for what cebatch_list_processes would start from.
cebatch_has_leftovers() {
	local files root="${1:-$$}"
	! kill -0 "${1:-none}" 2>/dev/null || return 0
	set -- /proc/[0-9]*/environ /proc/[0-9]*/stat
	files=$(LC_ALL=C exec grep -lszE "^CEBATCH_TASK=$cebatch_mark\$|\) [^Z] [0-9]+ [0-9]+ ($$|$root) " "$@")
	[ -n "$files" ] && [ "$files" != "/proc/$$/stat" ]
}

# Those that were signalled last get a second to end.
cebatch_await_signalled() {
	local pid tenths_left=10
	for pid in $cebatch_signalled; do
		while kill -0 "$pid" 2>/dev/null && [ "$((tenths_left -= 2))" -ge 0 ]; do
			sleep 0.2
		done
	done
}

# The scheduler's own SIGKILL may be only seconds away, and on a busy node reading the others'
# environments can take that long. So those that are known die first, with their descendants. A process
# that outlives its parent may show no other sign of being ours, so each round starts from the last.
cebatch_end_processes() {
	local _
	cebatch_has_leftovers "$1" && cebatch_signal_processes "$1" TERM || return 0
	cebatch_await_signalled
	cebatch_signal_processes "$1 $cebatch_signalled" KILL unmarked
	[ -z "$1" ] || kill -s KILL -- "-$1" 2>/dev/null
	for _ in 1 2 3; do
		cebatch_signal_processes "$1 $cebatch_signalled" KILL || return 0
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
