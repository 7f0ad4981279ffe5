#!/bin/bash
# What the wrapper costs a node: its forks for a trivial job, and its RAM watchdog among 2,000 processes.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"
export CEBATCH_SITE=$SCRATCH/site.conf
printf '%s\n' '[site]' "state_dir = $SCRATCH/state" 'enforce_ram = yes' >site.conf

echo 'Executable = "/bin/true";' >job.jdl
"$CEBATCH" submit --dry-run job.jdl >script
JOB_ID=1 strace -f -qq -e trace=clone,clone3,fork,vfork -e signal=none -o forks setsid bash script
judge 'forks for a trivial job' "$(grep -cE '= [1-9][0-9]*$' forks)" '<=' 10 forks 'a bare script has 1'

BLAHPD_CONFIG_LOCATION=/dev/null "$BUILD/libexec/cebatch/sge_submit.sh" -d -c /bin/true >script
JOB_ID=1 strace -f -qq -e trace=clone,clone3,fork,vfork -e signal=none -o forks setsid bash script
echo "       a gateway's job, which is copied and sampled too: $(grep -cE '= [1-9][0-9]*$' forks) forks"

# watchdog_percent COMMAND...: of a core, from its third second on, in a wrapper that the command starts.
watchdog_percent() {
    local seconds=120
    # The watchdog is the wrapper's child that is still a bash; its ticks include what it has started.
    cat >payload <<END
#!/bin/sh
ticks() { for pid in \$(pgrep -P \$PPID -x bash); do cat /proc/\$pid/stat; done | awk '{ n += \$14 + \$15 + \$16 + \$17 } END { print n }'; }
sleep 3; before=\$(ticks); sleep $seconds; echo \$((\$(ticks) - before)) >$PWD/ticks
END
    echo 'Executable = "payload"; InputSandbox = "payload"; CERequirements = "other.GlueHostMainMemoryRAMSize >= 2000";' >job.jdl
    "$CEBATCH" submit --dry-run job.jdl >script
    JOB_ID=1 "$@" bash script
    calculate "$(<ticks) * 100 / $(getconf CLK_TCK) / $seconds"
}

others=()
for _ in {1..2000}; do
    sleep 600 &
    others+=($!)
done
judge 'the RAM watchdog among 2,000 processes' "$(watchdog_percent setsid --wait)" '<=' 0.5 %

cgroup=/sys/fs/cgroup/cebatch-bench.$$
[[ ! -d /sys/fs/cgroup/memory ]] || cgroup=/sys/fs/cgroup/memory/cebatch-bench.$$
if mkdir "$cgroup" 2>/dev/null && [[ -e $cgroup/memory.stat ]]; then
    # shellcheck disable=SC2016
    judge 'the same, with a cgroup' "$(watchdog_percent sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$cgroup")" '<=' 0.2 %
else
    echo 'not measured: the watchdog with a cgroup, since none can be made here'
fi
kill "${others[@]}"
rmdir "$cgroup" 2>/dev/null || true
