# shellcheck shell=dash disable=SC2154
# Marathon numbers no instances, starts them when it can, and restarts each one that exits. So
# each claims a rank in the spool, the first runs the job once all are there, and then they idle.

# Sets CEBATCH_NODE_RANK. A replacement finds no rank free.
cebatch_claim_rank() {
	local rank=0
	# A spool of the node's own would let the job run again on the next node.
	[ -d "${cebatch_ranks_dir%/*/*}" ] && (umask 077 && mkdir -p "$cebatch_ranks_dir") || exit 72
	while [ "$rank" -lt "$cebatch_instances" ]; do
		if ln -s "$MESOS_TASK_ID ${HOST:-$(uname -n)}" "$cebatch_ranks_dir/$rank" 2>/dev/null; then
			export CEBATCH_NODE_RANK="$rank"
			return
		fi
		rank=$((rank + 1))
	done
	return 1
}

cebatch_await_instances() {
	local rank=0 claim
	CEBATCH_HOSTS=''
	while [ "$rank" -lt "$cebatch_instances" ]; do
		until claim=$(readlink "$cebatch_ranks_dir/$rank"); do
			sleep 1
			ls "$cebatch_ranks_dir" >/dev/null
		done
		CEBATCH_HOSTS="${CEBATCH_HOSTS:+$CEBATCH_HOSTS }${claim#* }:$cebatch_cores_each"
		rank=$((rank + 1))
	done
	export CEBATCH_HOSTS
}

cebatch_serve() {
	# With a trap, this shell outlasts the wrapper, which is saving the job's output.
	trap 'exit 143' TERM
	if cebatch_claim_rank; then
		if [ "$CEBATCH_NODE_RANK" = 0 ]; then
			cebatch_await_instances
			cebatch_write_node_file
			cebatch_job
			# If the wrapper itself was killed, only this instance's end can tell.
			[ -e "$cebatch_shared_dir/result" ] || exit 1
		else
			cebatch_hold_host 2000000000
		fi
	fi
	cebatch_idle
}
