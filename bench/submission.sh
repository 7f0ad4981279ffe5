#!/bin/bash
# One submission to Grid Engine beside the bare qsub. The runs alternate, so that load hits all alike.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"
start_gridengine
export CEBATCH_SITE=$SCRATCH/site.conf BLAHPD_CONFIG_LOCATION=/dev/null
printf '%s\n' '[site]' "state_dir = $SCRATCH/state" '[sge]' "bin_dir = $SGE_BIN" \
    '[gateway]' 'shared_dirs = /' '[rule held]' 'directive = -h' >site.conf
echo 'Executable = "/bin/true";' >job.jdl
printf '#!/bin/sh\n/bin/true\n' >job.sh

commands=("$SGE_BIN/qsub -terse -h job.sh" "$CEBATCH submit job.jdl" "$BUILD/libexec/cebatch/sge_submit.sh -c /bin/true")
for _ in {1..15}; do
    for i in 0 1 2; do
        median_ms 10 "${commands[i]}" >>"times.$i"
    done
done
middle() { calculate "$(sort -g "times.$1" | sed -n 8p)"; }
judge 'cebatch submit against qsub' "$(calculate "$(middle 1) / $(middle 0)")" '<=' 1.3 x "$(middle 1) and $(middle 0) ms"
judge 'sge_submit.sh against qsub' "$(calculate "$(middle 2) / $(middle 0)")" '<=' 1.3 x "$(middle 2) and $(middle 0) ms"
