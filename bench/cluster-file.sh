#!/bin/bash
# What site.cluster_file adds to a submission: 10,000 nodes of 20 kinds, with random loads and faults.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"

printf 'set queue batch %s\n' 'queue_type = Execution' 'enabled = True' 'started = True' >qmgr.txt
awk 'BEGIN {
    srand(1)
    for (n = 0; n < 10000; n++) {
        kind = int(n / 500); cores = 8 * (1 + kind % 4); busy = int(rand() * (cores + 8)) - 4
        printf "wn%05d.example.org\n state = %s\n np = %d\n", n, rand() < 0.02 ? "offline" : "free", cores
        printf " properties = batch%d\n status = physmem=%dgb,totmem=%dgb\n", kind, 4 * cores, 5 * cores
        if (busy > 0) printf " jobs = 0-%d/1.ce\n", (busy < cores ? busy : cores) - 1
    }
}' >pbsnodes.txt
"$CEBATCH" probe --quiet --qmgr qmgr.txt --pbsnodes pbsnodes.txt --output cluster.json
printf '%s\n' '[site]' 'backend = pbs' 'queue = batch' >site.conf
echo 'Executable = "/bin/true"; CpuNumber = 4; CERequirements = "other.GlueHostMainMemoryRAMSize > 8000";' >job.jdl
echo 'Executable = "/bin/true"; CpuNumber = 33;' >wide.jdl

plain="$CEBATCH submit --dry-run --site site.conf"
checked="$plain --set site.cluster_file=$SCRATCH/cluster.json"
[[ $($checked wide.jdl 2>&1) == *'[never-starts]'* ]]
for _ in {1..11}; do
    calculate "$(median_ms 50 "$checked job.jdl") - $(median_ms 50 "$plain job.jdl")"
done | sort -g >rounds
judge 'a snapshot of 10,000 nodes adds to a submission' "$(sed -n 6p rounds)" '<' 5 ms \
    "$(jq '.nodes | length' cluster.json) groups in $(($(wc -c <cluster.json) / 1024)) KiB"
