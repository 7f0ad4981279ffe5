# shellcheck shell=dash disable=SC2154,SC2034
# Grid Engine announces a suspension by SIGUSR1, which is also its warning of a soft limit, and
# which kills most programs. So the program runs in a session of its own, and the wrapper passes on
# what is meant for it.

# Sets cebatch_notice_s, if a shepherd runs the job: how long before a suspension its notice comes.
cebatch_read_notice() {
	local name value
	[ -r "${SGE_JOB_SPOOL_DIR:-}/config" ] || return 0
	while IFS='=' read -r name value; do
		[ "$name" != notify ] || cebatch_notice_s=$value
	done <"$SGE_JOB_SPOOL_DIR/config"
	# The notice of a qdel is lost if it comes before the shell has started.
	while read -r value; do
		[ "${value%queued signal KILL}" = "$value" ] || cebatch_stop_signal=USR2
	done <"$SGE_JOB_SPOOL_DIR/trace"
}

# Stops the program until SIGCONT comes. False if the wrapper is still running after the time of
# notice: then the signal was a warning, of a limit that the queue sets.
cebatch_sit_out_suspension() {
	local timer
	trap 'cebatch_signal=CONT' CONT
	cebatch_signal_processes "$cebatch_child" STOP
	(trap '' USR1 XCPU && exec sleep "$((cebatch_notice_s + 5))") &
	timer=$!
	while [ "$cebatch_signal" != CONT ] && [ -z "$cebatch_stop_signal" ] && kill -0 "$timer"; do
		wait "$timer"
	done 2>/dev/null
	kill "$timer" 2>/dev/null
	cebatch_signal_processes "$cebatch_child" CONT
	trap - CONT
	[ "$cebatch_signal" = CONT ] || [ -n "$cebatch_stop_signal" ]
}

# cebatch_pass_on SIGNAL: false if it announced a suspension.
cebatch_pass_on() {
	if [ "$1" = USR1 ] && ! cebatch_is_at_wall_time && cebatch_sit_out_suspension; then
		return 1
	fi
	kill -s "$1" -- "-$cebatch_child" 2>/dev/null
	return 0
}
