# shellcheck shell=bash disable=SC2034
# What the benchmarks share. Each is called with the build directory, and fails if it misses its target.
set -euo pipefail

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
BUILD=$(realpath "${1:-$ROOT/build}")
CEBATCH=$BUILD/bin/cebatch
SGE_BIN=/usr/lib/gridengine
SCRATCH=$(mktemp -d /tmp/cebatch-bench.XXXXXX)
missed=0
unset X509_USER_PROXY

finish() {
    local status=$?
    [[ ! -f $SCRATCH/gridengine/env ]] || "$ROOT/tools/gridengine-up" stop "$SCRATCH/gridengine"
    [[ ! -f $SCRATCH/slurm/env ]] || "$ROOT/tools/slurm-up" stop "$SCRATCH/slurm"
    rm -rf "$SCRATCH"
    exit $((status ? status : missed))
}
trap finish EXIT
chmod 755 "$SCRATCH"
cd "$SCRATCH"

start_gridengine() {
    GE_PORT=$("$ROOT/tools/free-port") "$ROOT/tools/gridengine-up" start "$SCRATCH/gridengine"
    # shellcheck disable=SC1091
    . "$SCRATCH/gridengine/env"
}

start_slurm() {
    SLURM_UP_PORT=$("$ROOT/tools/free-port") "$ROOT/tools/slurm-up" start "$SCRATCH/slurm"
    # shellcheck disable=SC1091
    . "$SCRATCH/slurm/env"
}

# collection COUNT: prints the JDL of so many jobs.
collection() {
    echo "Type = \"Collection\"; Nodes = {$(seq -f '[Executable = "/bin/true"; JobName = "j%g"],' "$1")};"
}

# measure COMMAND...: sets wall_s, cpu_s and peak_mb, with its children's, and leaves its output in ./measured.
measure() {
    local user_s system_s peak_kib TIMEFORMAT='%3R %3U %3S'
    { time /usr/bin/time -f %M -o peak "$@" >measured 2>measured.err; } 2>timing || { cat measured.err >&2 && false; }
    read -r wall_s user_s system_s <timing
    peak_kib=$(tail -n 1 peak)
    cpu_s=$(calculate "$user_s + $system_s") peak_mb=$(calculate "$peak_kib / 1024")
}

# gateway ARGUMENT...: see gateway.py.
gateway() {
    BLAHPD_CONFIG_LOCATION=/dev/null python3 "$ROOT/bench/gateway.py" "$CEBATCH" "$@"
}

# median_ms RUNS COMMAND [HYPERFINE_OPTION]...
median_ms() {
    hyperfine -N --style none --warmup $(($1 / 10)) --runs "$1" --export-json times.json "${@:3}" "$2" 2>/dev/null
    jq '.results[0].median * 1000' times.json
}

# peak_mb COMMAND...
peak_mb() {
    /usr/bin/time -f %M -o peak "$@" >/dev/null 2>&1
    calculate "$(tail -n 1 peak) / 1024"
}

calculate() {
    awk "BEGIN { printf \"%.4g\\n\", $1 }"
}

# judge WHAT VALUE '<='|'>=' TARGET UNIT [DETAIL]
judge() {
    local verdict=ok
    if ! awk "BEGIN { exit !($2 $3 $4) }"; then
        verdict=MISSED
        missed=1
    fi
    printf '%-6s %-52s %8s %-7s (target %s %s) %s\n' "$verdict" "$1" "$2" "$5" "$3" "$4" "${6:-}"
}
