# shellcheck shell=dash disable=SC2154,SC2034
# The site's setup files, which are sourced in the process that then becomes the job's program.
# A mark names the file while it is read, so that one which exits cannot pass for the program.

# cebatch_begin_setup FILE
cebatch_begin_setup() {
	cebatch_setup_file=$1
	printf %s "$1" >"$cebatch_run_dir/setup"
	[ -f "$1" ] && [ -r "$1" ] && return
	echo 'it is missing or unreadable'
	exit 1
}

# cebatch_end_setup STATUS
cebatch_end_setup() {
	[ "$1" = 0 ] || exit "$1"
	cebatch_reset_shell
	cd "$cebatch_work_dir" && command -p rm "$cebatch_run_dir/setup" || exit
}

cebatch_check_setup() {
	local last_words
	[ -f "$cebatch_run_dir/setup" ] || return 0
	last_words=$(grep -av -e '^cebatch: ' -e '^[[:space:]]*$' "$cebatch_run_dir/log" | tail -n 2 | cut -c 1-200)
	[ -n "$cebatch_stop_signal" ] ||
		cebatch_fail setup "$(cat "$cebatch_run_dir/setup") ended with status $cebatch_status${last_words:+: $last_words}"
	rm -f "$cebatch_run_dir/setup"
}
