# shellcheck shell=dash disable=SC2154,SC2034
# A PBS job's hosts. pbsdsh carries neither input nor output, so the orders go through the spool.

cebatch_helpers_stay=''

cebatch_list_cores() {
	cat "$PBS_NODEFILE"
}

cebatch_list_orders() {
	echo "put run/$cebatch_task/orders run/$cebatch_task/orders"
}

cebatch_list_orders_removal() {
	echo "rm run/$cebatch_task/orders"
}

# shellcheck disable=SC2016
cebatch_on_other_hosts() {
	local index code='{ '$cebatch_boot'; } <"$1"' orders="$1"
	if [ -z "$cebatch_output_dir" ]; then
		echo 'PBS has no way to send it without a spool; set site.staging = scp'
		return
	elif [ -n "$cebatch_spool_dir" ]; then
		cebatch_sftp cebatch_list_orders orders || { echo "$cebatch_words"; return; }
		orders=$(cebatch_sftp_word "$cebatch_spool_dir/run/$cebatch_task/orders")
		code='file=$(mktemp) && printf "get %s %s\n" "$1" "$file" | sftp -b - -- "$2" && { rm "$file"; '$cebatch_boot'; } <"$file"'
	fi
	# shellcheck disable=SC2013
	for index in $(awk '!seen[$0]++ && NR > 1 { print NR - 1 }' "$CEBATCH_HOSTFILE"); do
		if pbsdsh -n "$index" -- /bin/sh -c "$code" cebatch "$orders" "${cebatch_submit_host:-}" </dev/null >/dev/null; then
			echo ready
		fi &
	done
	wait
	[ -z "$cebatch_spool_dir" ] || cebatch_sftp cebatch_list_orders_removal orders
}
