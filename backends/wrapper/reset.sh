# shellcheck shell=bash
# The account's start-up files may have run in this very shell. What they export is for the job;
# their options, traps and overrides of common commands would derail the wrapper.
cebatch_reset_shell() {
	set +aeCfu
	IFS=' 	
'
	[ -n "${BASH_VERSION:-}" ] || return 0
	set +o pipefail
	shopt -u dotglob failglob globstar nocaseglob nocasematch nullglob xpg_echo
	trap - DEBUG ERR EXIT RETURN
	unset GLOBIGNORE
	unset -f cat cd chmod cp echo grep kill ln ls mkdir mv rm
	# A script can use these where they are only defined. The job's program is a process further on.
	export -f module ml _module_raw 2>/dev/null
	return 0
}
cebatch_reset_shell
