#!/bin/bash
# A full site behind blahpd and real sudo, for SOAK_MINUTES: see soak.py. The accounts exist only in a mount namespace.
if [[ -z ${SOAK_HAS_NAMESPACE:-} ]]; then
    ((EUID == 0)) || { echo 'not measured: the soak, since its accounts need root' && exit; }
    SOAK_HAS_NAMESPACE=yes exec unshare --mount "$0" "$@"
fi
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"
umask 022
cp -r "$BUILD/bin" "$BUILD/libexec" /etc/passwd /etc/shadow .
for number in {0..19}; do
    echo "soak$number:x:$((52000 + number)):65534::/nonexistent:/bin/sh" >>passwd
    echo "soak$number:*:::::::" >>shadow
done
mount --bind passwd /etc/passwd
mount --bind shadow /etc/shadow

install -d -m 1777 state
mkdir queues stand-ins
printf '%s\n' '#!/bin/sh' 'exec date +%s%6N' >stand-ins/sbatch
# shellcheck disable=SC2016
printf '%s\n' '#!/bin/sh' "echo >>$SCRATCH/calls; exec cat $SCRATCH/queues/\$USER" >stand-ins/squeue
chmod +x stand-ins/*
install -m 666 /dev/null calls
export CEBATCH_SITE=$SCRATCH/site.conf BLAHPD_CONFIG_LOCATION=/dev/null
printf '%s\n' '[site]' "state_dir = $SCRATCH/state" "admin_dir = $SCRATCH/admin" 'staging = none' '[slurm]' \
    "bin_dir = $SCRATCH/stand-ins" '[gateway]' 'shared_dirs = /' >site.conf

minutes=${SOAK_MINUTES:-6}
python3 -B "$ROOT/bench/soak.py" "$SCRATCH/bin/cebatch" "$SCRATCH" "$minutes" >figures
read -r percent peak_mb growth_mb polls ends <figures
judge "polling 100,000 jobs for $minutes minutes" "$percent" '<=' 10 '% core' "$polls polls, $ends ends, $(wc -l <calls) squeue"
judge '  memory of the daemon with its workers' "$peak_mb" '<=' 100 MB
judge "  the daemon's growth after the first third" "$growth_mb" '<=' 1 MB
