#!/bin/bash
# history among 5 million jobs, beside a scan of their table. JOBS makes it smaller. It needs root.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"

((EUID == 0)) || { echo 'skipped: only root can read a history' && exit; }
printf '%s\n' '[site]' "state_dir = $PWD/state" "admin_dir = $PWD/admin" >site.conf
export CEBATCH_SITE=$PWD/site.conf
"$CEBATCH" purge --all-users

# A year of one-hour jobs of 5,000 people in 3 VOs, on 500 nodes.
sqlite3 admin/history.db >/dev/null <<END
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;
INSERT INTO owners (owner, user, uid, vo, subject, queue)
    SELECT value + 1, 'pool' || value, 20000 + value, 'vo' || (value % 3), '/O=Lab/CN=Person ' || value, 'long'
    FROM generate_series(0, 4999);
INSERT INTO jobs (job, owner, account, number, began_epoch, id, state, key, gateway_id, hosts, started_epoch, ended_epoch)
    SELECT n, n % 5000 + 1, 20000 + n % 5000, '' || n, t, 'sge/20260101000000/' || n, iif(n % 5001, 'done', 'failed'),
        'key' || n, 'CREAM' || n, 'wn' || (n % 500), t, t + 3600
    FROM (SELECT value AS n, $(date -d 2025-01-01 +%s) + value * 31536000 / ${JOBS:=5000000} AS t FROM generate_series(1, $JOBS));
INSERT INTO stays SELECT hosts, ended_epoch, job, owner, began_epoch FROM jobs ORDER BY 1, 2, 3;
END
scan_ms=$(median_ms 1 "sqlite3 admin/history.db \"SELECT count(*) FROM jobs WHERE hosts = 'wn17'\"")

while read -r query; do
    count=$(xargs "$CEBATCH" history --json <<<"$query" | wc -l)
    judge "history $query" "$(calculate "$(median_ms 3 "$CEBATCH history $query")")" '<=' 1000 ms "$count jobs; a scan, $scan_ms ms"
done <<'END'
--host wn17 --since 2025-03-01 --until 2025-04-01
--subject '/O=Lab/CN=Person 17'
--state failed
--since 2025-01-02T12:00 --until 2025-01-02T12:10
CREAM4711
END
judge 'history of a third of all jobs, peak memory' "$(peak_mb "$CEBATCH" history --vo vo1)" '<=' 50 MB
