#!/bin/bash
# A job that stages 1 GiB in and out, beside a job that does the same with bare scp.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"
hosts=$SCRATCH/hosts
chmod 755 "$SCRATCH"
"$ROOT/tools/hosts-up" start "$hosts" slurm --unshared
trap '"$ROOT/tools/hosts-up" stop "$hosts"; finish' EXIT
cp -a "$BUILD"/{bin,lib*} "$hosts"
as_alice() { "$ROOT/tools/hosts-up" on "$hosts" ce --user alice env CEBATCH_SITE=site.conf "$@"; }

cd "$hosts/home/alice"
head -c 1G /dev/urandom >large
printf '%s\n' '[site]' 'backend = slurm' 'staging = scp' >site.conf
echo 'Executable = "/bin/true"; InputSandbox = "large"; OutputSandbox = "large";' >job.jdl
printf '%s\n' '#!/bin/sh' 'scp ce:large /tmp/large && scp /tmp/large ce:copy && rm /tmp/large' >scp.sh

# held_job_ms NUMBER: from its release until it has left the queue.
held_job_ms() {
    local start_s
    sync
    start_s=$EPOCHREALTIME
    as_alice sh -c "scontrol release $1; while squeue -h -j $1 | grep -q .; do sleep 0.1; done"
    calculate "($EPOCHREALTIME - $start_s) * 1000"
}

for _ in 1 2 3 4 5; do
    id=$(as_alice "$hosts/bin/cebatch" submit --hold --output-dir out job.jdl)
    held_job_ms "${id##*/}" >>staged
    cmp large out/large
    rm -r out .local/state
    held_job_ms "$(as_alice sbatch --parsable --hold --chdir=/ --output=/dev/null scp.sh)" >>bare
    cmp large copy
    rm copy
done
middle() { sort -g "$1" | sed -n 3p; }
judge '1 GiB each way, against scp' "$(calculate "$(middle staged) / $(middle bare)")" '<=' 1.2 x "$(middle staged) and $(middle bare) ms"
