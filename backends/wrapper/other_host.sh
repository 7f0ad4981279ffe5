# shellcheck shell=dash disable=SC2154,SC2034
# What runs on each of a job's other hosts. hosts.sh writes its input, and reads what it prints.

read -r cebatch_order
IFS= read -r cebatch_dir
IFS= read -r CEBATCH_HOSTFILE
read -r cebatch_mark cebatch_ram_mib cebatch_planned_cores cebatch_host_ram_mib cebatch_core_ram_mib
cebatch_child='' cebatch_cgroup='' cebatch_enforced=ram

# A directory that is there already is the first host's own, on a file system that both see.
cebatch_unpack() {
	if [ -z "$cebatch_dir" ] || [ -O "$cebatch_dir" ]; then
		cat >/dev/null
		return
	fi
	mkdir -p "${cebatch_dir%/*}/" && mkdir -m 700 "$cebatch_dir" && : >"$cebatch_dir/.cebatch-copy" &&
		tar -C "$cebatch_dir" -xpf -
}

cebatch_remove_copy() {
	[ -n "$cebatch_dir" ] && [ -O "$cebatch_dir/.cebatch-copy" ] || return 0
	chmod -R u+rwX "$cebatch_dir"
	rm -rf "$cebatch_dir"
}

cebatch_leave_verdict() {
	echo "$1 $cebatch_ram_mib $2 on $cebatch_host"
}

# Slurm lets this run beside the job, and tells it when the job is cancelled.
cebatch_stay() {
	cebatch_host=$SLURMD_NODENAME
	if command -v cebatch_watch_limits >/dev/null; then
		cebatch_fit_ram_to_host "$cebatch_host"
		cebatch_note_shared_memory
		: | cebatch_watch_limits &
	fi
	echo ready
	while :; do
		sleep 3600 &
		wait $!
	done
}

# Grid Engine lets nothing in once a job is deleted, but then removes its own directory for the job.
cebatch_remove_copy_after_job() {
	[ -e "$cebatch_dir/.cebatch-copy" ] && [ -d "${SGE_JOB_SPOOL_DIR:-}" ] || return 0
	# The shell forks, since setsid has no --fork before util-linux 2.31.
	# shellcheck disable=SC2016
	setsid /bin/sh -c '{ while [ -d "$1" ] && [ -d "$2" ]; do sleep 5; done; chmod -R u+rwX "$2"; rm -rf "$2"; } &' \
		cebatch-cleaner "${SGE_JOB_SPOOL_DIR%/*}" "$cebatch_dir" </dev/null >/dev/null 2>&1
}

trap 'trap "" HUP INT TERM USR2; cebatch_remove_copy; exit 0' HUP INT TERM USR2
if [ "$cebatch_order" = leave ]; then
	cebatch_remove_copy
elif ! cebatch_unpack; then
	cebatch_remove_copy
	echo failed
elif [ -n "${SLURM_STEP_ID:-}" ]; then
	cebatch_stay
else
	cebatch_remove_copy_after_job
	echo ready
fi
