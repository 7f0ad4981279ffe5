# shellcheck shell=dash disable=SC2154,SC2034
# Saving the output sandbox. A register is a directory with one file for each name that is taken,
# which holds the path of the output that took it.

# cebatch_choose_name REGISTER FILE NAME: sets cebatch_name. False if the file is saved already.
cebatch_choose_name() {
	cebatch_name=$3
	while [ -e "$1/$cebatch_name" ]; do
		[ "$(cat "$1/$cebatch_name")" != "$2" ] || return
		if [ "$cebatch_name" = "$3" ]; then
			cebatch_name=$(printf %s "${2#./}" | tr / _)
			[ "$cebatch_name" = "$3" ] || continue
		fi
		cebatch_name=${cebatch_name}_
	done
	[ "$cebatch_name" = "$3" ] || cebatch_renamed=${cebatch_renamed:-"${2#./} as $cebatch_name"}
}

# cebatch moves the files of a job that the scheduler has lost. The program may have gone on without them.
cebatch_check_register() {
	local entry
	for entry in "$cebatch_run_dir"/kept/* "$cebatch_run_dir"/kept/.[!.]*; do
		[ ! -f "$entry" ] ||
			cebatch_fail transfer 'it was taken for dead while it ran, so its output is only a part' || return
	done
}

# cebatch_copy_output FILE DIRECTORY: never through a link that someone has left there.
cebatch_copy_output() {
	mkdir -p "$2" || return
	# sftp is about to copy it anyway.
	[ -z "$cebatch_spool_dir" ] || ! cp -RHTl -- "$1" "$2/$cebatch_name" 2>/dev/null || return 0
	cp -RHT --remove-destination -- "$1" "$2/$cebatch_name"
}

# The submitter has created the output directory and linked to it, so a broken link means that
# this node does not see it. Then `cebatch status` takes the file there.
cebatch_copy_to_output_dir() {
	if [ -L "$cebatch_job_dir/output_dir" ] && [ ! -d "$cebatch_job_dir/output_dir" ]; then
		cebatch_copy_output "$1" "$cebatch_run_dir/undelivered"
	elif ! cebatch_words=$(cebatch_copy_output "$1" "$cebatch_output_dir" 2>&1); then
		cebatch_copy_output "$1" "$cebatch_run_dir/undelivered" || return
		cebatch_fail transfer "the output $cebatch_name cannot be saved: $cebatch_words"
		return 0
	fi
}

# cebatch_keep FILE NAME: into the job's output directory.
cebatch_keep() {
	local save=cebatch_copy_to_output_dir
	[ -n "$cebatch_output_dir" ] || save=cebatch_keep_remotely
	cebatch_choose_name "$cebatch_run_dir/kept" "$1" "$2" || return 0
	if "$save" "$1"; then
		printf %s "$1" >"$cebatch_run_dir/kept/$cebatch_name"
	else
		cebatch_keeps_work=yes
		cebatch_fail transfer "the output $cebatch_name cannot be saved; it is in $cebatch_work_dir on $cebatch_host"
	fi
}

# cebatch_save ENTRY keep|file|directory DESTINATION SUBJECT MATCHES...
cebatch_save() {
	local entry="$1" kind="$2" destination="$3" subject="$4" file name
	shift 4
	[ -e "./$entry" ] && set -- "./$entry"
	if [ $# = 1 ] && [ ! -e "$1" ]; then
		cebatch_missing="${cebatch_missing:+$cebatch_missing, }$entry"
		return
	fi
	for file; do
		[ -e "$file" ] || continue
		file=${file%/}
		name=${file##*/}
		if [ "$kind" = keep ]; then
			name=${destination:-$name}
		elif cebatch_send "$file" "$kind" "$destination" "$subject"; then
			continue
		fi
		cebatch_keep "$file" "${name##*/}"
	done
}

# The same, for what a job is run to make: what a failed one leaves must not take its name in storage.
cebatch_save_product() {
	local missing="$cebatch_missing"
	[ "$cebatch_exit_code" = 0 ] || return 0
	cebatch_save "$@"
	[ "$cebatch_missing" = "$missing" ] || cebatch_fail transfer "the job has not written its OutputData $1"
}
