# shellcheck shell=dash disable=SC2154,SC2034
# Staging: the node works in a private copy of the job's directory, and reaches the real one by sftp.
# Files for other places on the submit host gather under cebatch_root. Each cebatch_list_* prints
# commands for sftp, which stops at the first failure of one that does not start with "-".

# sftp reads lines, and takes a backslash in a file to send for part of a pattern. "?" stands in.
cebatch_sftp_words='
	function word(text) { gsub(/[^A-Za-z0-9\/._\001\200-\377-]/, "\\\\&", text); gsub(/[\001\n]/, "?", text); return text }
	function source(text) { gsub(/\\/, "\001", text); return word(text) }'

cebatch_sftp_word() {
	LC_ALL=C awk "$cebatch_sftp_words"' BEGIN { gsub(/\n/, "\001", ARGV[1]); print word(ARGV[1]) }' "$1"
}

# cebatch_sftp FUNCTION [FILES_NAME]: one connection. On failure cebatch_words has what sftp said last.
cebatch_sftp() {
	local files="${2:-sftp}"
	cebatch_words=$(
		cd "$cebatch_job_dir" && { printf 'cd %s\n' "$(cebatch_sftp_word "$cebatch_spool_dir")" && "$1"; } >"$files.in" || exit
		# It would cut a longer line in two.
		awk 'length > 2000 { print "a path is too long"; exit 1 }' "$files.in" || exit
		timeout --foreground -k 5 "$cebatch_transfer_timeout_s" sftp -b "$files.in" -o BatchMode=yes \
			-o ConnectTimeout=30 -o ServerAliveInterval=30 -- "$cebatch_submit_host" 2>&1 >"$files.out" </dev/null
	) && return
	cebatch_words=$(printf '%s\n' "${cebatch_words:-it timed out}" | tail -n 2 | tr '\r\n' '  ' | cut -c 1-300)
	return 1
}

# cebatch_pause_after ATTEMPT: false after the last.
cebatch_pause_after() {
	[ "$1" -lt "$cebatch_transfer_attempts" ] && sleep $(($1 * $1))
}

cebatch_list_input() {
	echo "get in/$1 in/$1"
}

# Since sftp cannot read a link, the directory by.JOB_ID.RUN says who has the task.
cebatch_list_start() {
	local run="run/$cebatch_task" marker=started
	[ "$cebatch_run_number" = 1 ] || marker=started.$cebatch_run_number
	[ -d claimed ] || printf '%s\n' '-get lost' '-mkdir run' "-mkdir $run" ${cebatch_is_array:+'#'}'-ls -1 run' "ls -1 $run" \
		"ln -s \"$cebatch_job_id $cebatch_tag\" $run/$marker" 'lmkdir claimed'
	[ "$cebatch_run_number" = 1 ] || printf '%s\n' "-rmdir $run/by.$cebatch_job_id.$((cebatch_run_number - 1))" \
		"-rm $run/result" "-rm $run/unsent" "-rm $run/kept/*" "-rm out/${cebatch_is_array:+$cebatch_task/}*"
	printf '%s\n' "-mkdir $run/by.$cebatch_job_id.$cebatch_run_number" \
		"-ln -s $(cebatch_sftp_word "$cebatch_host:$cebatch_unsent_dir.$cebatch_run_number") $run/unsent"
	[ -z "$cebatch_has_proxy" ] || echo 'get proxy'
	[ -z "${cebatch_has_token:-}" ] || echo 'get token'
	cebatch_local_inputs cebatch_list_input
	cebatch_call_if_defined cebatch_list_more_inputs
}

cebatch_list_requeue() {
	echo "ln -s $cebatch_job_id run/$cebatch_task/requeued"
}

# 0 with the task claimed, 1 if it must not run here, and 2 if the spool is out of reach.
cebatch_claim_by_sftp() {
	local attempt=1 earlier_run
	until cebatch_sftp cebatch_list_start; do
		# Once the job has ended, "run" is a file.
		! grep -qsx run "$cebatch_job_dir/sftp.out" || return 1
		if [ ! -d "$cebatch_job_dir/claimed" ] && [ "$cebatch_run_number" = 1 ] &&
			grep -qsx "run/$cebatch_task/started" "$cebatch_job_dir/sftp.out"; then
			earlier_run=$(sed -n "s|^run/$cebatch_task/by\\.$cebatch_job_id\\.||p" "$cebatch_job_dir/sftp.out" | sort -n | tail -n 1)
			[ -n "$earlier_run" ] || return 1
			[ -n "$cebatch_may_rerun" ] || { cebatch_sftp cebatch_list_requeue; return 1; }
			cebatch_run_number=$((earlier_run + 1))
		elif cebatch_may_go_on && cebatch_pause_after "$attempt"; then
			attempt=$((attempt + 1))
		else
			[ -d "$cebatch_job_dir/claimed" ] || return 2
			[ -n "$cebatch_stop_signal" ] ||
				cebatch_fail transfer "the inputs cannot be fetched from $cebatch_submit_host: $cebatch_words"
			break
		fi
	done
	[ ! -e "$cebatch_job_dir/lost" ] && { [ -n "$cebatch_may_rerun" ] || ! grep -qsx "run/$cebatch_task/result" "$cebatch_job_dir/sftp.out"; }
}

# Returns what cebatch_claim_by_sftp does, and leaves nothing changed unless that is 0.
cebatch_stage_in() {
	local status copy
	# If scratch_dir is unusable, the job fails later, when it can say so.
	copy=$(cebatch_make_private_dir "$cebatch_scratch_dir" || cebatch_make_private_dir '') || return 2
	cebatch_unsent_dir=/var/tmp
	[ ! -w "${HOME:-}" ] || cebatch_unsent_dir=$HOME
	cebatch_unsent_dir=$cebatch_unsent_dir/cebatch-unsent.$cebatch_tag.$cebatch_task
	cebatch_spool_dir=$cebatch_job_dir cebatch_job_dir=$copy
	mkdir "$copy/in"
	cebatch_claim_by_sftp
	status=$?
	if [ "$status" != 0 ]; then
		rm -rf "$copy"
		cebatch_job_dir=$cebatch_spool_dir cebatch_spool_dir=''
		return "$status"
	fi
	[ ! -w "$cebatch_scratch_dir" ] || cebatch_scratch_dir=''
	cebatch_final_output_dir=$cebatch_output_dir cebatch_output_dir=$copy/out cebatch_root=$copy/root
}

# cebatch_list_tree DIRECTORY DESTINATION [replace]. With replace, no file goes through a link.
cebatch_list_tree() {
	[ -d "$1" ] || return 0
	find "$1" -printf '%y%P\0%l\0' | tr '\n\0' '\001\n' | LC_ALL=C awk "$cebatch_sftp_words"'
		BEGIN { from = ARGV[1] "/"; to = ARGV[2] "/"; replaces = ARGV[3]; ARGC = 1; gsub(/\n/, "\001", to) }
		{
			kind = substr($0, 1, 1)
			path = parent = substr($0, 2)
			sub(/[^\/]*$/, "", parent)
			getline target
			if (replaces && kind != "d" && (to path) !~ /[\\\001]/)
				print "-rm " word(to path)
			if (kind == "d")
				print "-mkdir " word(to path)
			else if (kind == "l")
				print "-ln -s -- " word(target) " " word(to path)
			else if (kind == "f")
				print "put " source(from path) " " word(to parent)
		}' "$@"
}

# The first two lines fail if a later run has taken the task over. The result goes last.
cebatch_list_end() {
	local run="run/$cebatch_task"
	printf '%s\n' "ls -1 $run" "ls $run/by.$cebatch_job_id.$cebatch_run_number"
	if [ -z "$cebatch_gives_up_output" ]; then
		[ ! -d out ] || printf '%s\n' "-mkdir $(cebatch_sftp_word "${cebatch_final_output_dir%/*}")"
		cebatch_list_tree out "$cebatch_final_output_dir" replace
		cebatch_list_tree root ''
		cebatch_list_tree "$run/kept" "$run/kept"
		cebatch_call_if_defined cebatch_list_more_outputs
		echo "-rm $run/unsent"
	fi
	[ -n "$cebatch_is_array$cebatch_may_rerun" ] || printf '%s\n' '-rm proxy' ${cebatch_has_token:+'-rm token'}
	printf '%s\n' "-put $run/log $run/log" "put $run/result $run/result.new" "rename $run/result.new $run/result"
}

# The scheduler may remove the job's $TMPDIR at any time now.
cebatch_set_output_aside() {
	rm -f "$cebatch_job_dir"/proxy* "$cebatch_job_dir/token"
	[ "$cebatch_job_dir" != "$cebatch_unsent_dir.$cebatch_run_number" ] &&
		mv -T "$cebatch_job_dir" "$cebatch_unsent_dir.$cebatch_run_number" || return 0
	cebatch_job_dir=$cebatch_unsent_dir.$cebatch_run_number
	cebatch_run_dir=$cebatch_job_dir/run/$cebatch_task
}

# False if not even the result got back.
cebatch_stage_out() {
	local attempt=1 cebatch_gives_up_output=''
	# Or the copy could be neither moved nor removed. Files may be links to others, and keep their modes.
	find "$cebatch_job_dir" -type d ! -perm -700 -exec chmod u+rwx {} \;
	until cebatch_sftp cebatch_list_end; do
		! grep -qsx "run/$cebatch_task/started.$((cebatch_run_number + 1))" "$cebatch_job_dir/sftp.out" || break
		echo "cebatch: attempt $attempt: $cebatch_words" >&2
		cebatch_set_output_aside
		if ! cebatch_pause_after "$attempt"; then
			cebatch_gives_up_output=yes
			cebatch_fail transfer "the output cannot be sent back: $cebatch_words"
			cebatch_write_result
			cebatch_sftp cebatch_list_end
			return
		fi
		attempt=$((attempt + 1))
	done
	rm -f "$cebatch_job_dir"/proxy* "$cebatch_job_dir/token"
	[ -n "$cebatch_keeps_work" ] || rm -rf "$cebatch_job_dir"
}
