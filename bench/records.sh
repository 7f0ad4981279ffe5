#!/bin/bash
# status, purge and blahpd with 100,000 records, of waiting and of ended jobs, beside cat. squeue is a stand-in.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"
COUNT=${COUNT:-100000}
export CEBATCH_SITE=$SCRATCH/site.conf
printf '%s\n' '[site]' 'backend = slurm' "state_dir = $SCRATCH/state" "admin_dir = $SCRATCH/admin" 'staging = none' \
    '[slurm]' "bin_dir = $SCRATCH/bin" >site.conf
mkdir bin
printf '%s\n' '#!/bin/sh' "cat >$SCRATCH/script; echo 1" >bin/sbatch
printf '%s\n' '#!/bin/sh' "echo >>$SCRATCH/calls; exec cat $SCRATCH/queue" >bin/squeue
chmod +x bin/*
echo 'Executable = "/bin/true";' >job.jdl

# compare WHAT COMMAND...: the best of three, as for cat.
compare() {
    local best_s=1000
    for _ in 1 2 3; do
        : >calls
        measure "${@:2}" <ids
        best_s=$(calculate "($wall_s < $best_s) ? $wall_s : $best_s")
    done
    judge "$1" "$(calculate "$best_s / $cat_s")" '<=' 2 'x cat' "$best_s s and $cat_s s; $(wc -l <calls) squeue"
    judge '  its memory' "$peak_mb" '<=' 100 MB
}

for kind in waiting ended; do
    rm -rf state
    id=$("$CEBATCH" submit job.jdl)
    if [[ $kind == ended ]]; then
        SLURM_JOB_ID=1 bash script
        "$CEBATCH" status "$id" >/dev/null
    fi
    python3 "$ROOT/bench/copies.py" state/*/*.json "$COUNT" >queue
    cut -d '|' -f 1 queue | sed "s|^|${id%/*}/|" >ids
    cat_s=$(calculate "$(median_ms 3 "find state/$EUID -maxdepth 1 -name *.json -exec cat {} +" --output pipe) / 1000")
    compare "status, $COUNT $kind jobs" "$CEBATCH" status
    compare "purge, $COUNT $kind jobs" "$CEBATCH" purge
    compare "blahpd, a poll of each of $COUNT $kind jobs" \
        env BLAHPD_CONFIG_LOCATION=/dev/null python3 "$ROOT/bench/gateway.py" "$CEBATCH" flood BLAH_JOB_STATUS
done
