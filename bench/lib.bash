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
    rm -rf "$SCRATCH"
    exit $((status ? status : missed))
}
trap finish EXIT
cd "$SCRATCH"

start_gridengine() {
    GE_PORT=$("$ROOT/tools/free-port") "$ROOT/tools/gridengine-up" start "$SCRATCH/gridengine"
    # shellcheck disable=SC1091
    . "$SCRATCH/gridengine/env"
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
