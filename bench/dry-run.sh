#!/bin/bash
# One dry run beside /bin/true. They take turns, so that a change in load meets both.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"

cp "$ROOT"/bench/data/{site.conf,job.jdl} .
dry_run=("$CEBATCH" submit --dry-run --site site.conf job.jdl)
"${dry_run[@]}" >script
grep -q '^#\$ -pe smp 4' script

for _ in {1..21}; do
    echo "$(median_ms 50 /bin/true) $(median_ms 50 "${dry_run[*]@Q}")"
done | awk '{ print $2 / $1, $2, $1 }' | sort -g >rounds
read -r ratio ours_ms true_ms < <(sed -n 11p rounds)

judge 'dry run, beside /bin/true' "$(calculate "$ratio")" '<=' "${DRY_RUN_TARGET:-2}" times \
    "$(calculate "$ours_ms") ms and $(calculate "$true_ms") ms"
judge 'dry run, resident memory' "$(peak_mb "${dry_run[@]}")" '<' 4 MB
