#!/bin/bash
# report on 5 million records, beside qacct. RECORDS makes it smaller.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"

start_gridengine
"$ROOT/tools/make-accounting" "${RECORDS:=5000000}" 365 >accounting
ours_ms=$(median_ms 1 "$CEBATCH report --json accounting")
qacct_ms=$(median_ms 1 "$SGE_BIN/qacct -f accounting -o")
judge "report on $RECORDS records, against qacct" "$(calculate "$ours_ms / $qacct_ms")" '<=' 1 times "$ours_ms and $qacct_ms ms"
judge 'report, peak memory' "$(peak_mb "$CEBATCH" report --json accounting)" '<=' 100 MB
