# shellcheck shell=dash disable=SC2154,SC2034
# Claiming the task, so that it runs once: or once more, if it is requeued and the site allows that.

cebatch_sees_spool() {
	[ -d "$cebatch_job_dir/${cebatch_spool_mark:-}" ]
}

# cebatch has made the job's directory, unless this is a dry run's script that went in by hand.
# In a directory of this node's own, nobody would find the claim or the result.
cebatch_await_spool() {
	local waited_s=0
	until [ "$cebatch_submitter" != cebatch ] || cebatch_sees_spool; do
		[ "$((waited_s += 1))" -le 10 ] && cebatch_may_go_on || return
		sleep 1
	done
}

# It is for jobs that never get this far. backends/common/start_log.c names it.
cebatch_remove_start_log() {
	local file="${HOME:-}/.start.log.cebatch.$cebatch_tag"
	[ ! -e "$file" ] || rm -f "$file"
}

cebatch_must_stage() {
	[ "$cebatch_submitter" = cebatch ] || return
	case $cebatch_staging in
	scp) return 0 ;;
	auto) ! cebatch_sees_spool || ! cebatch_call_if_defined cebatch_sees_places ;;
	*) return 1 ;;
	esac
}

# Stages, or makes sure of the spool. With neither, the exit code is all that can tell cebatch why.
cebatch_reach_spool() {
	if cebatch_must_stage; then
		cebatch_stage_in
		case $? in
		0) return 0 ;;
		1) return 1 ;;
		esac
		cebatch_call_if_defined cebatch_insist_on_places
	fi
	if [ "$cebatch_staging$cebatch_submitter" = scpcebatch ] || ! cebatch_await_spool; then
		logger -t cebatch "job $cebatch_job_id cannot reach $cebatch_job_dir${cebatch_words:+: sftp: $cebatch_words}"
		cebatch_remove_start_log
		cebatch_exit_code=$cebatch_no_spool_code
		cebatch_exit
	fi
	[ "$cebatch_submitter" != cebatch ] || [ ! -e "$cebatch_job_dir/lost" ]
}

# cebatch_make_private_dir PARENT: prints its path. An empty PARENT stands for the usual place.
cebatch_make_private_dir() {
	local parent="${1:-${TMPDIR:-/tmp}}"
	cebatch_call_if_defined cebatch_move_out_of_tmpdir
	mktemp -d "$parent/cebatch.XXXXXX"
}

cebatch_forget_earlier_run() {
	local entry
	for entry in "$cebatch_run_dir"/kept/* "$cebatch_run_dir"/kept/.[!.]*; do
		[ ! -f "$entry" ] || rm -f -- "$cebatch_output_dir/${entry##*/}"
	done
	case $cebatch_output_dir in
	"$cebatch_job_dir"/*) rm -rf "$cebatch_output_dir" ;;
	esac
	chmod -R u+rwX "$cebatch_run_dir"
	(cd "$cebatch_run_dir" && rm -rf result verdict work kept sent undelivered && mkdir -m 700 kept)
}

# The task has been claimed before: by a second submission of this script, or by an earlier run.
cebatch_claim_again() {
	[ "$(readlink "$cebatch_run_dir/started")" = "$cebatch_job_id $cebatch_tag" ] || return
	if [ -z "$cebatch_may_rerun" ]; then
		ln -s "$cebatch_job_id" "$cebatch_run_dir/requeued"
		return 1
	fi
	cebatch_run_number=2
	while [ -L "$cebatch_run_dir/started.$cebatch_run_number" ]; do
		cebatch_run_number=$((cebatch_run_number + 1))
	done
	ln -s "$cebatch_job_id $cebatch_tag" "$cebatch_run_dir/started.$cebatch_run_number" &&
		cebatch_forget_earlier_run
}

# A run on a node that was given up may outlive the start of the next.
cebatch_is_last_run() {
	[ ! -L "$cebatch_run_dir/started.$((cebatch_run_number + 1))" ]
}

# Whoever creates the link runs the task.
cebatch_claim() {
	cebatch_run_number=1
	if [ -n "$cebatch_job_dir" ]; then
		cebatch_reach_spool || return
	else
		cebatch_job_dir=$(cebatch_make_private_dir "$cebatch_scratch_dir") || return
		cebatch_scratch_dir=''
		# With no spool, only the scheduler knows of earlier runs.
		cebatch_run_number=$((cebatch_restart_count + 1))
		[ "$cebatch_run_number" = 1 ] || [ -n "$cebatch_may_rerun" ] || cebatch_fail requeued ''
	fi
	cebatch_run_dir=$cebatch_job_dir/run/$cebatch_task
	# This fails once the job has ended and cebatch has made a file of "run".
	(umask 077 && exec mkdir -p "$cebatch_run_dir/kept" "$cebatch_run_dir/work") || return
	ln -s "$cebatch_job_id $cebatch_tag" "$cebatch_run_dir/started" || cebatch_claim_again || return
	exec >>"$cebatch_run_dir/log" 2>&1
	cebatch_remove_start_log
	[ -z "$cebatch_is_array" ] || printf %s "$cebatch_parameter" >"$cebatch_run_dir/parameter"
	cebatch_read_clock
	cebatch_start_s=$cebatch_now_s
	cebatch_mark=$cebatch_tag.$cebatch_task.$$
}
