#!/bin/bash
# What polls, cancels and status cost a live Slurm, by its own count, and what status costs with 10,000 jobs.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"
SLURM_UP_EXTRA=$'MaxJobCount=100000\nMaxArraySize=70001' start_slurm
export CEBATCH_SITE=$SCRATCH/site.conf
printf '%s\n' '[site]' 'backend = slurm' "state_dir = $SCRATCH/state" 'sync = no' 'staging = none' \
    '[gateway]' 'shared_dirs = /' '[rule held]' 'directive = --hold' >site.conf

# rpcs PATTERN: since the last reset, leaving out the nodes' messages and sdiag's own.
rpcs() {
    sdiag | awk -v wanted="$1" '$1 ~ /^REQUEST_/ && $1 != "REQUEST_STATS_INFO" && $1 ~ wanted {
        sub(/.*count:/, ""); n += $1 } END { print n + 0 }'
}

# For root, squeue --user fetches the whole queue.
as_pool_account() {
    BLAHPD_CONFIG_LOCATION=/dev/null setpriv --reuid nobody --regid nogroup --clear-groups \
        /usr/bin/python3 gateway.py bin/cebatch "$@"
}
cp -r "$BUILD/bin" "$BUILD/libexec" "$ROOT/bench/gateway.py" .
chmod -R a+rX bin libexec gateway.py site.conf
install -d -m 1777 state

sdiag --reset >/dev/null
as_pool_account arrive slurm 200 115 >ids
judge '200 jobs that arrive and are polled for two minutes' $(($(rpcs .) - $(rpcs SUBMIT))) '<=' 6 RPCs 'BLAH 6'
judge '  of those, for the whole queue' "$(rpcs '^REQUEST_JOB_INFO$')" '<=' 0 RPCs
sdiag --reset >/dev/null
as_pool_account ask BLAH_JOB_CANCEL <ids
judge 'cancelling those 200' "$(rpcs .)" '<=' 220 RPCs 'BLAH 200'

# What status of $id takes beside squeue for it. They take turns, since a few milliseconds vary much.
status_per_squeue() {
    for _ in {1..9}; do
        calculate "$(median_ms 10 "$CEBATCH status $id") / $(median_ms 10 "squeue --jobs ${id##*/}")"
    done | sort -g | sed -n 5p
}

collection 10 >few.jdl
id=$("$CEBATCH" submit few.jdl | tail -n 1)
few=$(status_per_squeue)
collection 9890 >many.jdl
"$CEBATCH" submit many.jdl >/dev/null
many=$(status_per_squeue)
judge 'status of one job among 10,000' "$(calculate "$many / $few")" '<=' 1.5 times \
    "$many x squeue, and $few among 10; $(calculate "$(median_ms 30 "$CEBATCH status $id")") ms, $(peak_mb "$CEBATCH" status "$id") MB"
"$CEBATCH" status >/dev/null
measure squeue --user "$EUID"
squeue_s=$cpu_s
measure "$CEBATCH" status
judge 'status of 9,900 jobs' "$cpu_s" '<=' 0.4 's CPU' "squeue $squeue_s s; $peak_mb MB"

sbatch --hold --array 1-70000 --output /dev/null --wrap true >/dev/null
array=$(status_per_squeue)
judge 'status of one job, beside an array of 70,000' "$(calculate "$array / $many")" '<=' 1.2 times \
    "$array x squeue; $(calculate "$(median_ms 30 "$CEBATCH status $id")") ms, $(peak_mb "$CEBATCH" status "$id") MB"
scancel --user "$EUID"
