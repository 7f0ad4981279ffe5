# shellcheck shell=dash disable=SC2154,SC2034
# A Grid Engine job's other hosts. A task that stayed there would take a slot from the job.

cebatch_helpers_stay=''

cebatch_list_cores() {
	local host slots _
	[ -r "${PE_HOSTFILE:-}" ] || return 0
	while read -r host slots _; do
		cebatch_print_cores "$host" "$slots"
	done <"$PE_HOSTFILE"
}

# On the other hosts $TMPDIR is removed whenever no task runs. Changes the caller's `parent`.
cebatch_move_out_of_tmpdir() {
	[ -n "$cebatch_planned_cores" ] || return 0
	case $parent/ in
	"${TMPDIR:-none}"/*) parent=${TMPDIR%/*} ;;
	*) return 0 ;;
	esac
	[ -w "$parent" ] || parent=/tmp
}

cebatch_on_other_hosts() {
	local host
	PATH=${SGE_BINARY_PATH:+$SGE_BINARY_PATH:}$SGE_ROOT/bin/${SGE_ARCH:-${ARC:-}}:$PATH
	cd / || return
	for host in $(cebatch_print_other_hosts); do
		qrsh -inherit "$host" "/bin/sh -c '$cebatch_boot'" <"$1" || echo failed &
	done
	wait
}
