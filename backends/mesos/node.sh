# shellcheck shell=dash disable=SC2154
# What a job needs on a Mesos agent, which gives it no account, host file or way to its other hosts.

cebatch_sandbox=$PWD

cebatch_set_account() {
	USER=$(id -un)
	HOME=$(getent passwd "$USER" | cut -d : -f 6)
	export USER LOGNAME="$USER" HOME="${HOME:-$cebatch_sandbox}"
}

# From the HOST:CORES words of CEBATCH_HOSTS: a line for each core, as PBS writes it.
cebatch_write_node_file() {
	export PBS_NODEFILE="$cebatch_sandbox/hosts"
	printf '%s\n' "$CEBATCH_HOSTS" | tr ' ' '\n' |
		awk -F : '{ cores = $NF; sub(/:[0-9]+$/, ""); while (cores-- > 0) print }' >"$PBS_NODEFILE"
	[ -z "$cebatch_shared_dir" ] || export CEBATCH_SPAWN_FILE="$cebatch_shared_dir/spawn"
}

cebatch_list_cores() {
	cat "$cebatch_sandbox/hosts"
}

cebatch_idle() {
	while :; do
		sleep 3600 &
		wait
	done
}

# cebatch_hold_host PATIENCE_S: keeps a host for the job until the first host has written the
# result. Until then it runs the script that the job may leave in its spawn file.
cebatch_hold_host() {
	local waited_s=0 spawned=''
	[ -n "$cebatch_shared_dir" ] || cebatch_idle
	cebatch_mark=$cebatch_job_id.$CEBATCH_NODE_RANK.$$
	# Listing the directory makes an NFS client look again.
	until ls "$cebatch_shared_dir" >/dev/null 2>&1 && [ -e "$cebatch_shared_dir/result" ]; do
		case $(readlink "$cebatch_shared_dir/started") in
		"$cebatch_job_id "*)
			if [ -z "$spawned" ] && [ -f "$cebatch_shared_dir/spawn" ]; then
				spawned=yes
				CEBATCH_TASK=$cebatch_mark /bin/sh "$cebatch_shared_dir/spawn" &
			fi
			;;
		*) [ "$((waited_s += 1))" -le "$1" ] || return 1 ;;
		esac
		sleep 1
	done
	[ -z "$spawned" ] || cebatch_end_processes ''
}
