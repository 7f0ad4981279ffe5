# shellcheck shell=dash
# The job of `cebatch run`: DIRECTORY NODES RANKS INPUT NODE_SCRIPT. It has every node run the
# script, and ends with the largest exit code of any rank.
directory=$1 nodes=$2 ranks=$3 input=$4

(umask 077 && mkdir -p "$directory") || exit
[ -z "$input" ] || cp "./$input" "$directory/input" || exit
[ -z "$CEBATCH_HOSTFILE" ] || cp "$CEBATCH_HOSTFILE" "$directory/hosts" || exit
printf %s "$5" >"$directory/node.sh" || exit
if [ "$nodes" -gt 1 ]; then
	cp "$directory/node.sh" "$CEBATCH_SPAWN_FILE.new" && mv "$CEBATCH_SPAWN_FILE.new" "$CEBATCH_SPAWN_FILE" || exit
fi
CEBATCH_NODE_RANK=0 /bin/sh "$directory/node.sh"

node=1
while [ "$node" -lt "$nodes" ]; do
	# Listing the directory makes an NFS client look again.
	until ls "$directory" >/dev/null && [ -e "$directory/node-$node.done" ]; do
		sleep 0.2
	done
	node=$((node + 1))
done
codes=$(find "$directory" -name '*.exit' -exec cat {} + | sort -n)
worst=$(echo "$codes" | tail -n 1)
unheard=$((ranks - $(echo "$codes" | grep -c .)))
if [ "$unheard" -gt 0 ]; then
	echo "cebatch: $unheard of $ranks ranks left no exit code" >>"$directory/0.err"
	[ "${worst:-0}" != 0 ] || worst=1
fi
exit "$worst"
