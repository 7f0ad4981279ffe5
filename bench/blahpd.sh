#!/bin/bash
# 2,000 pipelined submissions through blahpd to Grid Engine: distinct jobs, and the daemon's memory.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"
start_gridengine
export CEBATCH_SITE=$SCRATCH/site.conf BLAHPD_CONFIG_LOCATION=/dev/null
printf '%s\n' '[site]' "state_dir = $SCRATCH/state" '[sge]' "bin_dir = $SGE_BIN" \
    '[gateway]' 'shared_dirs = /' '[rule held]' 'directive = -h' >site.conf
mkfifo requests
"$CEBATCH" blahpd <requests >replies &
daemon=$!
exec 3>requests

# submit_range FIRST LAST: prints the daemon's peak memory in KiB.
submit_range() {
    seq -f 'BLAH_JOB_SUBMIT %g [Cmd="/bin/true";GridType="sge"]' "$1" "$2" >&3
    while (($(grep -c '^[0-9]' replies) < $2 && SECONDS < 600)); do
        echo RESULTS >&3
        sleep 0.2
    done
    awk '/VmHWM/ { print $2 }' "/proc/$daemon/status"
}
early_kib=$(submit_range 1 100)
started_s=$SECONDS
late_kib=$(submit_range 101 2100)
echo QUIT >&3
wait "$daemon"

ids=$(awk '$1 > 100 && $2 == "0" { sub(".*/", ""); print }' replies | sort -u | wc -l)
queued=$(($("$SGE_BIN/qstat" | grep -c hqw) - 100))
judge 'distinct ids for 2,000 pipelined submissions' "$ids" '>=' 2000 ids "in $((SECONDS - started_s)) s"
judge 'jobs in the queue without an id, or the reverse' "$((queued > ids ? queued - ids : ids - queued))" '<=' 0 jobs
judge 'growth of the peak memory of blahpd' "$((late_kib - early_kib))" '<=' 1024 KiB "from $early_kib KiB"
