# shellcheck shell=dash disable=SC2154,SC2034
# The job's memory cgroup, of either version.

# cebatch_read_process PID: sets cebatch_parent and cebatch_start_ticks.
cebatch_read_process() {
	local line
	read -r line <"/proc/$1/stat" || return
	# shellcheck disable=SC2086
	set -- ${line##*) }
	cebatch_parent=$2 cebatch_start_ticks=${20:-0}
}

# A cgroup is the job's own if it holds only the wrapper and what has just started it. That of a
# scheduler's daemon holds the daemon, and may get other jobs.
cebatch_is_own_cgroup() {
	local pid=$$ family=' ' earliest_ticks
	cebatch_read_process $$ || return
	earliest_ticks=$((cebatch_start_ticks - 1000))
	while cebatch_read_process "$pid" && [ "$cebatch_start_ticks" -ge "$earliest_ticks" ]; do
		family="$family$pid " pid=$cebatch_parent
	done
	while read -r pid; do
		[ "${family#* "$pid" }" != "$family" ] || return
	done <"$1/cgroup.procs"
}

# Sets cebatch_cgroup, if the job has one of its own. Slurm's has a child for each step.
cebatch_find_cgroup() {
	local controllers path dir='' _
	cebatch_cgroup=''
	while IFS=: read -r _ controllers path; do
		case ,$controllers, in
		*,memory,*) dir=/sys/fs/cgroup/memory$path ;;
		,,) dir=${dir:-/sys/fs/cgroup${path%%/step_*}} ;;
		esac
	done </proc/self/cgroup
	if [ -r "$dir/memory.stat" ] && cebatch_is_own_cgroup "$dir"; then
		cebatch_cgroup=$dir
	fi
} 2>/dev/null

# Sets cebatch_oom_kills: how many of the cgroup's processes the kernel has killed for memory.
cebatch_count_oom_kills() {
	local name value file="$cebatch_cgroup/memory.events"
	cebatch_oom_kills=0
	[ -n "$cebatch_cgroup" ] || return 0
	[ -r "$file" ] || file=$cebatch_cgroup/memory.oom_control
	while read -r name value; do
		[ "$name" != oom_kill ] || cebatch_oom_kills=$value
	done <"$file"
}
