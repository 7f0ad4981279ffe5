#!/bin/bash
# One submission to Grid Engine beside the bare qsub. The runs alternate, so that load hits all alike.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"
start_gridengine
export CEBATCH_SITE=$SCRATCH/site.conf BLAHPD_CONFIG_LOCATION=/dev/null
printf '%s\n' '[site]' "state_dir = $SCRATCH/state" 'sync = no' '[sge]' "bin_dir = $SGE_BIN" \
    '[gateway]' 'shared_dirs = /' '[rule held]' 'directive = -h' >site.conf
echo 'Executable = "/bin/true";' >job.jdl
printf '#!/bin/sh\n/bin/true\n' >job.sh

commands=("$SGE_BIN/qsub -terse -h job.sh" "$CEBATCH submit job.jdl" "$BUILD/libexec/cebatch/sge_submit.sh -c /bin/true"
    "$CEBATCH submit --set site.sync=yes job.jdl"
    'dd if=job.sh of=flushed conv=fsync status=none' 'dd if=job.sh of=unflushed status=none')
for _ in {1..15}; do
    for i in "${!commands[@]}"; do
        median_ms 10 "${commands[i]}" >>"times.$i"
    done
done
middle() { calculate "$(sort -g "times.$1" | sed -n 8p)"; }
judge 'cebatch submit against qsub' "$(calculate "$(middle 1) / $(middle 0)")" '<=' 1.3 x "$(middle 1) and $(middle 0) ms"
judge 'sge_submit.sh against qsub' "$(calculate "$(middle 2) / $(middle 0)")" '<=' 1.3 x "$(middle 2) and $(middle 0) ms"
judge 'sync = yes, over sync = no' "$(calculate "$(middle 3) - $(middle 1)")" '<=' "$(calculate "2 * ($(middle 4) - $(middle 5)) + 0.5")" ms \
    "a bare fsync takes $(calculate "$(middle 4) - $(middle 5)") ms"
