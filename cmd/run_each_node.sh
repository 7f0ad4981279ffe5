# shellcheck shell=dash disable=SC2154
# Starts this node's ranks. The settings and the command are above, quoted.
export CEBATCH_NODES="$cebatch_nodes" CEBATCH_RANKS=$((cebatch_nodes * cebatch_ranks_each))
export CEBATCH_RANK CEBATCH_LOCAL_RANK=0
[ ! -e "$cebatch_directory/hosts" ] || export CEBATCH_HOSTFILE="$cebatch_directory/hosts"

while [ "$CEBATCH_LOCAL_RANK" -lt "$cebatch_ranks_each" ]; do
	CEBATCH_RANK=$((CEBATCH_NODE_RANK * cebatch_ranks_each + CEBATCH_LOCAL_RANK))
	cebatch_files=$cebatch_directory/$CEBATCH_RANK
	case $cebatch_input_to in
	all | "$CEBATCH_RANK") cebatch_input=$cebatch_directory/input ;;
	*) cebatch_input=/dev/null ;;
	esac
	{
		(cd "$cebatch_start_dir" && cebatch_command) <"$cebatch_input" >"$cebatch_files.out" 2>"$cebatch_files.err"
		echo $? >"$cebatch_files.exit"
	} &
	CEBATCH_LOCAL_RANK=$((CEBATCH_LOCAL_RANK + 1))
done
wait
: >"$cebatch_directory/node-$CEBATCH_NODE_RANK.done"
