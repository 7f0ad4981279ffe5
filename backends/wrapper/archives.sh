# shellcheck shell=dash disable=SC2154
# Tar archives among the inputs.

# cebatch_unpack_archive NAME: does nothing for any other file. tar refuses names with .., and makes
# links last. It works in a new directory, so that no link from an earlier archive leads it outside.
cebatch_unpack_archive() {
	local into
	cebatch_may_go_on || return
	[ -n "$(tar --force-local -tf "./$1" 2>/dev/null </dev/null | head -n 1)" ] || return 0
	# shellcheck disable=SC2015
	into=$(mktemp -d ./.cebatch.XXXXXX) &&
		cebatch_words=$({
			tar --force-local --no-same-owner -C "$into" -xf "./$1" && chmod u+rwx "$into" &&
				find "$into" -mindepth 1 -maxdepth 1 -exec cp -al --remove-destination -t . -- {} +
		} 2>&1 </dev/null) ||
		cebatch_fail transfer "the archive $1 cannot be unpacked: $(printf %s "$cebatch_words" | head -n 2 | cut -c 1-200)"
	chmod -R u+rwX "$into"
	rm -rf "$into"
}
