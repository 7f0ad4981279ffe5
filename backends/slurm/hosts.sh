# shellcheck shell=dash disable=SC2154,SC2034
# A Slurm job's hosts. One step stays on the others, beside the job's own steps.

cebatch_helpers_stay=yes

# Counts look like 8(x2),4. A whole node's cores are all the job's, whatever its tasks.
cebatch_list_cores() {
	local counts="$SLURM_TASKS_PER_NODE" factor="${SLURM_CPUS_PER_TASK:-1}"
	[ -z "$cebatch_has_whole_nodes" ] || counts=$SLURM_JOB_CPUS_PER_NODE factor=1
	scontrol show hostnames "$SLURM_JOB_NODELIST" | awk -v counts="$counts" -v factor="$factor" '
		BEGIN {
			groups = split(counts, group, ",")
			for (i = 1; i <= groups; i++)
				for (repeats = split(group[i], part, "x") > 1 ? part[2] + 0 : 1; repeats > 0; repeats--)
					cores[++hosts] = group[i] * factor
		}
		{ for (i = 0; i < cores[NR]; i++) print }'
}

cebatch_on_other_hosts() {
	local count
	count=$(cebatch_print_other_hosts | wc -l)
	SLURM_OVERLAP=1 exec srun --nodelist="$(cebatch_print_other_hosts | paste -s -d ,)" --nodes="$count" \
		--ntasks="$count" --ntasks-per-node=1 --cpus-per-task=1 --gres=none --mpi=none --wait=0 \
		--kill-on-bad-exit=0 --chdir=/ --job-name=cebatch --quiet /bin/sh -c "$cebatch_boot" <"$1"
}
