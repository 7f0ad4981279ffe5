#!/bin/bash
# What polls and cancels cost a live Grid Engine, in commands, and a collection and status with 10,000 jobs.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"
start_gridengine
export CEBATCH_SITE=$SCRATCH/site.conf
printf '%s\n' '[site]' "state_dir = $SCRATCH/state" 'sync = no' 'staging = none' '[gateway]' 'shared_dirs = /' \
    '[rule held]' 'directive = -h' '[sge]' >site.conf
cp site.conf counted.conf
echo "bin_dir = $SGE_BIN" >>site.conf
echo "bin_dir = $SCRATCH/bin" >>counted.conf
mkdir bin
for program in qsub qstat qdel qacct; do
    printf '%s\n' '#!/bin/sh' "echo $program >>$SCRATCH/calls; exec $SGE_BIN/$program \"\$@\"" >"bin/$program"
done
chmod +x bin/*

calls() {
    grep -cx "$1" calls || true
}

CEBATCH_SITE=counted.conf gateway arrive sge 200 115 >ids
judge '200 jobs that arrive and are polled for two minutes' "$(calls qstat)" '<=' 2 qstat 'one a minute'
: >calls
head -n 40 ids | CEBATCH_SITE=counted.conf gateway ask BLAH_JOB_CANCEL
head -n 40 ids | CEBATCH_SITE=counted.conf gateway ask BLAH_JOB_STATUS
judge '40 jobs cancelled while waiting, then polled' "$(calls qacct)" '<=' 0 qacct "$(calls qdel) qdel, $(calls qstat) qstat"
: >calls
tail -n 40 ids | sed 's|.*/||' | xargs "$SGE_BIN/qdel" >/dev/null
tail -n 40 ids | xargs "$CEBATCH" status --site counted.conf >/dev/null
judge '40 jobs deleted from outside, then status' "$(calls qacct)" '<=' 1 qacct

# The master slows down as it fills, so the baseline is 9,000 too, in an emptied queue.
empty_queue() {
    "$SGE_BIN/qdel" -u "$(id -un)" >/dev/null
    while [[ $("$SGE_BIN/qstat") ]]; do sleep 1; done
}
empty_queue
collection 1 >one.jdl
"$CEBATCH" submit --dry-run one.jdl >script
# shellcheck disable=SC2016
measure sh -c 'for _ in $(seq 9000); do "$0" -terse <script; done' "$SGE_BIN/qsub"
bare_s=$wall_s
empty_queue
collection 9000 >many.jdl
measure "$CEBATCH" submit many.jdl
id=$(tail -n 1 measured)
judge 'a collection of 9,000 nodes' "$(calculate "$wall_s / $bare_s")" '<=' 1.3 'x qsub' "$wall_s s and $bare_s s; $cpu_s s of CPU"
judge '  its memory' "$peak_mb" '<=' 100 MB

collection 1000 >more.jdl
"$CEBATCH" submit more.jdl >/dev/null
qstat_ms=$(median_ms 10 "$SGE_BIN/qstat -xml -s prsz -u $(id -un)" --output pipe)
status_ms=$(median_ms 10 "$CEBATCH status $id")
judge 'status of one job among 10,000' "$(calculate "$status_ms / $qstat_ms")" '<=' 1.5 'x qstat' \
    "$(calculate "$status_ms") ms and $(calculate "$qstat_ms") ms"
"$SGE_BIN/qsub" -h -t 1-70000 -b y /bin/true >/dev/null
array_ms=$(median_ms 10 "$CEBATCH status $id")
judge 'the same, beside an array of 70,000' "$(calculate "$array_ms / $status_ms")" '<=' 1.2 times "$(calculate "$array_ms") ms"
empty_queue

printf '%s\n' 'Executable = "in.sh"; InputSandbox = "in.sh"; StdOutput = "out"; OutputSandbox = "out";' >job.jdl
printf '%s\n' '#!/bin/sh' 'echo done' >in.sh
"$CEBATCH" submit --wait --set "site.state_dir=$SCRATCH/own" --set 'rule held.when=false' job.jdl >/dev/null
judge 'files of an ended job, beside its outputs' "$(find own ! -type d ! -path '*/out/*' | wc -l)" '<=' 4 files
