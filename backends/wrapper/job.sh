# shellcheck shell=dash disable=SC2154,SC2034
# The job wrapper: claims the job, prepares its directory, runs it, saves its output, and writes
# down how it ended. The job's own text is all above, quoted, in variables and functions.

cebatch_cause='' cebatch_detail='' cebatch_exit_code='' cebatch_missing='' cebatch_renamed=''
cebatch_stop_signal='' cebatch_soft_signal='' cebatch_signal='' cebatch_notice_s=''
cebatch_child='' cebatch_keeps_work='' cebatch_launcher='' cebatch_words=''
cebatch_spool_dir='' cebatch_root='' # set if the job stages
cebatch_unsent_code=74 cebatch_no_spool_code=78 # as in store/result.h

# For the parts that only some jobs have.
cebatch_call_if_defined() {
	! command -v "$1" >/dev/null || "$@"
}

# The first failure is the job's.
cebatch_fail() {
	echo "cebatch: $1: $2" >&2
	if [ -z "$cebatch_cause" ]; then
		cebatch_cause=$1 cebatch_detail=$2
	fi
	return 1
}

cebatch_may_go_on() {
	[ -z "$cebatch_cause$cebatch_stop_signal" ]
}

# The same for subshells, which cannot set our variables.
cebatch_leave_verdict() {
	printf '%s %s\n' "$1" "$2" >>"$cebatch_run_dir/verdict"
}

cebatch_take_verdict() {
	local cause detail
	if [ -s "$cebatch_run_dir/verdict" ] && read -r cause detail <"$cebatch_run_dir/verdict"; then
		cebatch_fail "$cause" "$detail"
	fi
}

# cebatch_trap VARIABLE SIGNAL...: the variable gets the name of each signal that comes.
cebatch_trap() {
	local variable="$1" signal
	shift
	for signal; do
		# shellcheck disable=SC2064
		trap "$variable=$signal" "$signal"
	done
}

cebatch_enter_work_dir() {
	cebatch_work_dir=$cebatch_run_dir/work
	if [ -n "$cebatch_scratch_dir" ]; then
		cebatch_work_dir=$(cebatch_make_private_dir "$cebatch_scratch_dir")
	fi
	if [ -z "$cebatch_work_dir" ] || ! { [ -d "$cebatch_work_dir" ] || mkdir "$cebatch_work_dir"; } || ! cd "$cebatch_work_dir"; then
		cebatch_fail setup 'the working directory cannot be created'
	fi
}

cebatch_remove_work_dir() {
	rm -rf "$cebatch_work_dir" 2>/dev/null || { chmod -R u+rwX "$cebatch_work_dir" && rm -rf "$cebatch_work_dir"; }
}

# cebatch_copy_input NUMBER NAME ORIGINAL BYTES. A dry run's script, submitted by hand, has no copies.
cebatch_copy_input() {
	local copy="$cebatch_job_dir/in/$1" wanted_bytes="$4" bytes take='cp'
	cebatch_may_go_on || return
	[ -z "$cebatch_spool_dir" ] || take='mv'
	[ "$cebatch_submitter" = cebatch ] || [ -d "$cebatch_job_dir/in" ] || copy=$3 wanted_bytes=0
	[ "${2%/*}" = "$2" ] || mkdir -p "./${2%/*}"
	"$take" -f -- "$copy" "./$2" && bytes=$(stat -c %s "./$2") ||
		cebatch_fail transfer "the input $2 cannot be copied" || return
	[ "$bytes" -ge "$wanted_bytes" ] ||
		cebatch_fail transfer "the input $2 has only $bytes of its $wanted_bytes bytes"
}

# cebatch_unpack_input NAME IS_EXECUTABLE, with the contents in base64 on standard input.
cebatch_unpack_input() {
	cebatch_may_go_on || return
	[ "${1%/*}" = "$1" ] || mkdir -p "./${1%/*}"
	base64 -d >"./$1" || cebatch_fail transfer "the input $1 cannot be unpacked"
	[ "$2" = no ] || chmod +x "./$1"
}

# The job's own environment is in force in the next four functions, hence `command -p`.
cebatch_open_streams() {
	if [ ! -r "$1" ]; then
		cebatch_leave_verdict setup "the standard input $1 is missing"
		exit 1
	fi
	{ [ -d "${2%/*}/" ] && [ -d "${3%/*}/" ]; } || command -p mkdir -p -- "${2%/*}/" "${3%/*}/"
	if ! true >>"$2" || ! true >>"$3"; then
		cebatch_leave_verdict setup 'StdOutput or StdError cannot be created'
		exit 1
	fi
	if [ "$2" = "$3" ]; then
		exec <"$1" >"$2" 2>&1
	else
		exec <"$1" >"$2" 2>"$3"
	fi
}

# The kernel reports a script without its interpreter as if the script itself were missing.
cebatch_check_interpreter() {
	local interpreter='' problem
	IFS= read -r interpreter 2>/dev/null <"$cebatch_program"
	[ "${interpreter#'#!'}" != "$interpreter" ] || return 0
	interpreter=${interpreter#??}
	interpreter=${interpreter#"${interpreter%%[![:blank:]]*}"}
	interpreter=${interpreter%%[[:blank:]]*}
	if [ -z "$interpreter" ] || [ -x "$interpreter" ]; then
		return
	fi
	case $interpreter in
	*[[:cntrl:]]) problem='has Windows line ends' ;;
	*) problem="needs the interpreter $interpreter" ;;
	esac
	cebatch_leave_verdict "$cebatch_cause_if_missing" "$1 $problem"
	exit 127
}

# Sets cebatch_program. A bare name is sought in the working directory, then on PATH.
cebatch_find_program() {
	cebatch_program=$1
	if [ "${1#/}" = "$1" ] && [ -f "./$1" ]; then
		cebatch_program=./$1
		[ -x "$cebatch_program" ] || command -p chmod u+x "$cebatch_program"
	fi
	case $cebatch_program in
	*/*) [ -f "$cebatch_program" ] && [ -x "$cebatch_program" ] && cebatch_check_interpreter "$1" && return ;;
	-*) ;;
	*) command -v "$cebatch_program" >/dev/null && return ;;
	esac
	cebatch_leave_verdict "$cebatch_cause_if_missing" "$1 is missing or not executable"
	exit 127
}

# Empties cebatch_launcher for a program that is one, or whose arguments or script name one.
cebatch_skip_needless_launcher() {
	[ -n "$cebatch_launcher" ] || return 0
	if { printf '%s\n' "$@" && [ "$(command -p head -c 4 "$cebatch_program")" != "$(printf '\177ELF')" ] &&
		command -p sed -e '/^[[:blank:]]*#/d' -e "s/[[:blank:]]#[^\"']*\$//" "$cebatch_program"; } 2>/dev/null |
		command -p grep -aqwiE "mpirun|mpiexec|srun|mpi-start|I2G_MPI_START"; then
		cebatch_launcher=''
	fi
}

cebatch_exec() {
	cebatch_find_program "$1"
	cebatch_skip_needless_launcher "$@"
	shift
	if [ -n "$cebatch_launcher" ]; then
		eval "set -- $cebatch_launcher \"\$cebatch_program\" \"\$@\""
		cebatch_find_program "$1"
		shift
	fi
	# What a shell starts in the background ignores these two signals, and so do all its children.
	if [ "${cebatch_program#*=}" = "$cebatch_program" ] && /usr/bin/env --default-signal=INT /bin/true 2>/dev/null; then
		exec ${cebatch_notice_s:+/usr/bin/setsid} /usr/bin/env --default-signal=INT,QUIT "$cebatch_program" "$@"
	fi
	if [ -x /usr/bin/perl ]; then # before coreutils 8.31
		# shellcheck disable=SC2016
		PERL_BADLANG=0 exec ${cebatch_notice_s:+/usr/bin/setsid} /usr/bin/perl -e \
			'$SIG{INT} = $SIG{QUIT} = "DEFAULT"; delete $ENV{PERL_BADLANG}; exec { $ARGV[0] } @ARGV; die "$ARGV[0]: $!\n"' \
			-- "$cebatch_program" "$@"
	fi
	exec ${cebatch_notice_s:+/usr/bin/setsid} "$cebatch_program" "$@"
}

# For sites with shell_arguments = yes.
cebatch_exec_in_shell() {
	cebatch_find_program "$1"
	cebatch_skip_needless_launcher "$@"
	exec ${cebatch_notice_s:+/usr/bin/setsid} "${BASH:-/bin/sh}" -c "$cebatch_launcher \"\$0\" $2" "$cebatch_program"
}

# They are for the program, and must not kill a transfer.
cebatch_ignore_soft_signals() {
	# shellcheck disable=SC2086
	[ -z "$cebatch_soft_signals" ] || trap '' $cebatch_soft_signals
}

# Sets cebatch_status. A soft limit's signal interrupts the wait, but the program may go on.
cebatch_await_child() {
	local signal is_alive status
	cebatch_status=0
	while [ -z "$cebatch_stop_signal" ]; do
		signal=$cebatch_signal cebatch_signal='' is_alive=yes
		if [ -n "$signal" ] && { [ -z "$cebatch_notice_s" ] || cebatch_pass_on "$signal"; }; then
			cebatch_soft_signal=$signal
		fi
		cebatch_signal=${cebatch_signal#CONT}
		[ -z "$cebatch_stop_signal" ] || return 0
		kill -0 "$cebatch_child" 2>/dev/null || is_alive=''
		wait "$cebatch_child"
		status=$?
		# 127 for a child that has gone: the wait before this one has its status.
		[ "$status$is_alive" = 127 ] && [ "$cebatch_status" != 0 ] || cebatch_status=$status
		[ "$status" -gt 128 ] && [ -n "$cebatch_signal" ] || return 0
	done
}

# cebatch_run FUNCTION CAUSE_IF_MISSING: sets cebatch_status. In the background, so that traps run.
cebatch_run() {
	local guardian watcher='' earlier_oom_kills
	cebatch_count_oom_kills
	earlier_oom_kills=$cebatch_oom_kills
	[ -z "$cebatch_enforced" ] || cebatch_note_shared_memory
	# shellcheck disable=SC2086
	cebatch_trap cebatch_signal $cebatch_soft_signals
	(
		cebatch_cause_if_missing=$2
		export CEBATCH_TASK="$cebatch_mark"
		unset CEBATCH_SUBMITTER SLURM_CEBATCH_SUBMITTER
		# shellcheck disable=SC3045
		[ -z "$cebatch_ulimit_kib" ] || ulimit -v "$cebatch_ulimit_kib"
		cebatch_environment "$1"
		"$1"
	) </dev/null &
	cebatch_child=$!
	cebatch_guard "$cebatch_child" </dev/null >/dev/null 2>&1 &
	guardian=$!
	if [ -n "$cebatch_enforced" ]; then
		: | cebatch_watch_limits &
		watcher=$!
	fi

	cebatch_await_child
	cebatch_ignore_soft_signals
	if [ -n "$cebatch_stop_signal" ]; then
		cebatch_end_processes "$cebatch_child"
		wait "$cebatch_child"
	fi
	{ # or bash would tell the log of their end
		kill -s KILL -- "-$guardian" "$guardian" ${watcher:+"$watcher"}
		wait "$guardian" ${watcher:+"$watcher"}
	} 2>/dev/null
	cebatch_is_last_run || exit 1
	cebatch_take_verdict
	cebatch_call_if_defined cebatch_check_setup
	cebatch_count_oom_kills
	[ "$cebatch_oom_kills" = "$earlier_oom_kills" ] ||
		cebatch_fail memory 'the kernel killed one of its processes'
}

# What our children have used, in whole seconds, rounded up.
cebatch_cpu_used_s() {
	awk -F '[ms ]+' 'NR == 2 { print int($1 * 60 + $2 + $3 * 60 + $4 + 0.999) }' "$cebatch_run_dir/times"
}

# The scheduler's clock starts a moment before ours.
cebatch_is_at_wall_time() {
	cebatch_read_clock
	[ -n "$cebatch_wall_s" ] && [ $((cebatch_now_s - cebatch_start_s + 2)) -ge "$cebatch_wall_s" ]
}

# After a signal: was it for a limit?
cebatch_blame_limit() {
	times >"$cebatch_run_dir/times"
	if [ -n "$cebatch_cpu_s" ] && [ "$(cebatch_cpu_used_s)" -ge "$cebatch_cpu_s" ]; then
		cebatch_fail cpu_time ''
	elif [ -n "$cebatch_stop_signal$cebatch_soft_signal" ] && cebatch_is_at_wall_time; then
		cebatch_fail wall_time ''
	elif [ "$cebatch_soft_signal" = XCPU ]; then
		cebatch_fail soft_limit ''
	fi
}

# cebatch_run_hook prologue|epilogue
cebatch_run_hook() {
	local last_words
	command -v "cebatch_$1" >/dev/null || return 0
	echo "cebatch: starting the $1"
	cebatch_run "cebatch_$1" "$1"
	if [ "$cebatch_status" != 0 ] && cebatch_may_go_on; then
		last_words=$(tail -n 1 "$cebatch_run_dir/log" | grep -av "cebatch: starting the $1\$" | cut -c 1-200)
		cebatch_fail "$1" "exit code $cebatch_status${last_words:+: $last_words}"
	fi
}

cebatch_run_programs() {
	cebatch_run_hook prologue
	cebatch_may_go_on || return
	cebatch_call_if_defined cebatch_enter_other_hosts
	cebatch_may_go_on && cebatch_run cebatch_payload missing_executable
	cebatch_call_if_defined cebatch_leave_other_hosts
	[ -z "$cebatch_stop_signal" ] || return
	cebatch_exit_code=$cebatch_status
	if [ "$cebatch_status" -gt 128 ] || { [ "$cebatch_status" != 0 ] && [ -n "$cebatch_soft_signal" ]; }; then
		cebatch_may_go_on && cebatch_blame_limit
	fi
	cebatch_may_go_on && cebatch_run_hook epilogue
}

# cebatch_print_field NAME TEXT: on one line.
cebatch_print_field() {
	local text="$2"
	case $text in
	*"$cebatch_newline"*) text=$(printf %s "$text" | tr '\n' ' ') ;;
	esac
	printf '%s %s\n' "$1" "$text"
}

cebatch_write_result() {
	{
		printf '%s %s\n' format 1 job_id "$cebatch_job_id" run "$cebatch_run_number" host "${SLURMD_NODENAME:-$cebatch_host}" \
			ram_mib "$cebatch_ram_mib" \
			exit_code "$cebatch_exit_code" cause "$cebatch_cause"
		cebatch_print_field detail "$cebatch_detail"
		cebatch_print_field missing "$cebatch_missing"
		cebatch_print_field renamed "$cebatch_renamed"
		printf 'queue %s\ntimes ' "${SLURM_JOB_PARTITION:-${PBS_QUEUE:-${QUEUE:-}}}" && times
		[ ! -e "$cebatch_run_dir/uploaded" ] || cat "$cebatch_run_dir/uploaded"
		echo end
	} >"$cebatch_run_dir/result.new" && mv -f "$cebatch_run_dir/result.new" "$cebatch_run_dir/result"
}

# The result has the true exit code; the scheduler gets one that it will not act on.
cebatch_exit() {
	local code="${cebatch_exit_code:-1}"
	[ -z "$cebatch_cause" ] || [ "$code" != 0 ] || code=1
	case " $cebatch_special_exit_codes " in
	*" $code "*) code=1 ;;
	esac
	case $cebatch_stop_signal in
	'') exit "$code" ;;
	USR2) exit 140 ;;
	*) exit 143 ;;
	esac
}

# cebatch_print_cores HOST COUNT
cebatch_print_cores() {
	local left="$2"
	while [ "$((left -= 1))" -ge 0 ]; do
		echo "$1"
	done
}

# A line for each core. The first host is this one.
cebatch_write_host_file() {
	local file="$cebatch_run_dir/hosts"
	cebatch_call_if_defined cebatch_list_cores >"$file"
	[ -s "$file" ] || cebatch_print_cores "$cebatch_host" "$cebatch_cores" >"$file"
	export CEBATCH_HOSTFILE="$file"
}

cebatch_main() {
	read -r cebatch_host </proc/sys/kernel/hostname
	cebatch_trap cebatch_stop_signal HUP INT TERM USR2
	cebatch_ignore_soft_signals
	cebatch_claim || exit 1
	cebatch_find_cgroup
	cebatch_call_if_defined cebatch_read_notice
	cebatch_write_host_file
	cebatch_call_if_defined cebatch_fit_ram_to_host ''
	if [ -f "$cebatch_job_dir/proxy" ]; then
		export X509_USER_PROXY="$cebatch_job_dir/proxy"
		[ -s "$X509_USER_PROXY" ] || cebatch_fail transfer 'the proxy has arrived empty'
	fi
	if [ -n "${cebatch_has_token:-}" ]; then
		export BEARER_TOKEN_FILE="$cebatch_job_dir/token"
		unset BEARER_TOKEN
		[ -s "$BEARER_TOKEN_FILE" ] || cebatch_fail transfer 'the token has not arrived'
	fi
	if cebatch_enter_work_dir; then
		cebatch_inputs
		cebatch_may_go_on && cebatch_run_programs
		# From here on nothing may interrupt the saving of what the job has made.
		trap '' HUP INT TERM USR1 USR2 XCPU
		if [ -n "$cebatch_stop_signal" ]; then
			cebatch_blame_limit
			cebatch_fail stopped "SIG$cebatch_stop_signal"
		fi
		cebatch_end_processes "$cebatch_child"
		cebatch_is_last_run || exit 1
		cebatch_call_if_defined cebatch_check_register
		cebatch_outputs
		cd / && [ -z "$cebatch_keeps_work" ] && cebatch_remove_work_dir
	fi
	[ -n "$cebatch_is_array$cebatch_may_rerun" ] || [ -z "$cebatch_has_proxy${cebatch_has_token:-}" ] ||
		rm -f "$cebatch_job_dir/proxy" "$cebatch_job_dir/token"
	cebatch_call_if_defined cebatch_before_result
	cebatch_write_result
	[ -z "$cebatch_spool_dir" ] || cebatch_stage_out || cebatch_exit_code=$cebatch_unsent_code
	[ -n "$cebatch_output_dir" ] || cebatch_report_remotely
	cebatch_exit
}
