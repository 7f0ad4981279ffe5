#!/bin/bash
# describe over many different files in one call: its rate, and whether its memory grows.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"

count=20000
cp "$ROOT/bench/data/site.conf" .
mkdir j
awk -v count=$count -v RS='\0' '{
    for (n = 1; n <= count; n++) {
        text = $0
        sub(/run 42/, "run " n, text)
        printf "%s", text >("j/" n)
        close("j/" n)
    }
}' "$ROOT/bench/data/job.jdl"
cd j
files=(*)
describe=("$CEBATCH" describe --site ../site.conf)
[[ $("${describe[@]}" "${files[@]}" | jq -r '.arguments[3]' | sort -u | wc -l) == "$count" ]]

# files_per_second COMMAND...: the median of nine. The names are too many for an argument of hyperfine.
files_per_second() {
    for _ in {1..9}; do
        start_s=$EPOCHREALTIME
        "$@" "${files[@]}" >/dev/null
        calculate "$EPOCHREALTIME - $start_s"
    done | sort -g | awk -v count=$count 'NR == 5 { print int(count / $1) }'
}
taskset -cp "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" $$ >/dev/null
describe_rate=$(files_per_second "${describe[@]}")
cat_rate=$(files_per_second cat)
judge "describe, $count files on one core" "$(calculate "$cat_rate / $describe_rate")" '<=' 1.5 'x cat' \
    "$describe_rate jobs/s; cat reads $cat_rate"

# The command line itself grows, by some tens of bytes for each name.
few_mb=$(peak_mb "${describe[@]}" "${files[@]:0:count / 10}")
many_mb=$(peak_mb "${describe[@]}" "${files[@]}")
judge 'describe, memory for ten times the files' "$(calculate "$many_mb / $few_mb")" '<=' 1.5 times \
    "$few_mb MB and $many_mb MB"
