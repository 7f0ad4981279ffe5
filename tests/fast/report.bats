#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# report on accounting files.
load ../lib/common

RECORDED=$ROOT/tests/recorded/accounting-cron
HEADER='JobID|User|Group|Partition|AllocCPUS|Submit|Start|End|TotalCPU|JobName'

# 10 core-hours, of which 4 were used: 1 of 1, 1 of 1 on the next day, and 2 of 8.
setup() {
    common_setup
    export TZ=UTC
    printf '%s\n' "$HEADER" \
        '1|ann|cms|short|1|2026-03-01T09:59:00|2026-03-01T10:00:00|2026-03-01T11:00:00|01:00:00|one' \
        '2|bob|cms|short|1|2026-03-01T22:57:00|2026-03-01T23:00:00|2026-03-02T00:00:00|01:00:00|two' \
        '3|bob|lhcb|wide|8|2026-03-02T09:00:00|2026-03-02T10:00:00|2026-03-02T11:00:00|02:00:00|three' \
        '3.batch||||8|2026-03-02T10:00:00|2026-03-02T10:00:00|2026-03-02T11:00:00|02:00:00|batch' >acct
}

# figures FILTER ARGUMENT...
figures() { exiting 0 cebatch report --json "${@:2}" | jq -c "$1"; }

# job_of USER NAME: adds a job that wastes an hour.
job_of() { printf '9|%s|g|q|1||2026-03-01T10:00:00|2026-03-01T11:00:00|00:00:00|%s\n' "$1" "$2" >>acct; }

# sge_record REQUESTS PE_TASK CPU_SECONDS: job 7, on 4 slots for 100 s.
sge_record() {
    printf 'q:h:g:u:n:7:sge:0:%s:%s:%s:0:0:100' {1772323200,1772323210,1772323310}"${4:-}"
    printf ':0%.0s' {1..17}
    printf ':NONE:d:mpi:4:0:%s:0.0:0.0:%s:0.000000:%s:0.000000:0:0\n' "$3" "$1" "$2"
}

in_page() { xmllint --xpath "$1" page.html; }

@test "report reads every scheduler's recorded accounting" {
    while read -r file expected; do
        equals "$file $(figures '[.jobs, .bad_lines, .jobs_without_cpu_time, [.by_cores[].cores]]' "$RECORDED/$file")" "$file $expected"
    done <<'END'
gridengine [14,0,0,[1,4,14]]
torque2 [6,0,6,[1,4]]
torque6 [6,0,0,[1,4]]
openpbs [6,0,0,[1,4]]
sacct [4,0,0,[1,2,4]]
slurm [6,0,6,[1,4,14]]
END
    equals "$(figures '[.core_seconds, .cpu_seconds]' "$RECORDED/sacct")" '[144,35.167]'
    equals "$(figures .core_seconds "$RECORDED/torque6")" 139
    equals "$(figures .core_seconds "$RECORDED/openpbs")" 199
    equals "$(figures '[.efficiency, .cpu_seconds, .wasted_core_hours]' "$RECORDED/torque2")" '[null,null,null]'
}

@test "report reads CPU times as Torque 6 and OpenPBS write them" {
    sed '/;E;302/s/cput=0 /cput=48 /' "$RECORDED/torque6" >torque
    sed '/;E;312/s/cput=00:00:00/cput=00:01:08/' "$RECORDED/openpbs" >openpbs
    equals "$(figures '.by_cores[1] | [.cpu_seconds, .efficiency]' torque openpbs)" '[116,0.5]'
}

@test "report joins the tasks of a parallel Grid Engine job, whatever its requests hold" {
    for requests in NONE '-l arch=a:b' '-l arch=a:1:b,h_rt=60'; do
        { sge_record "$requests" 1.wn02 150; sge_record "$requests" NONE 50; } >sge
        equals "$(figures '[.jobs, .efficiency, .mean_wait_seconds]' sge)" '[1,0.5,10]'
    done
    sge_record NONE NONE 50 000 >milliseconds
    equals "$(figures '[.mean_wait_seconds, .by_day[].day]' milliseconds)" '[10,"2026-03-01"]'
}

@test "totals are weighted by core time" {
    equals "$(figures '[.efficiency, .jobs, .wasted_core_hours, .mean_wait_seconds, .max_wait_seconds]' acct)" '[0.4,3,6,1280,3600]'
}

@test "a job that uses more than its cores hides no other's waste" {
    echo '4|ann|cms|short|1||2026-03-01T10:00:00|2026-03-01T11:00:00|07:00:00|greedy' >>acct
    equals "$(figures '[.efficiency, .wasted_core_hours, [.worst_jobs[].id]]' acct)" '[1,6,["3"]]'
}

@test "report groups by cores, user, group, queue and local day" {
    rows() { figures "[.by_$1[] | .$1, .jobs, (.efficiency * 100 | round)]" acct; }
    equals "$(rows cores)" '[1,2,100,8,1,25]'
    equals "$(rows user)" '["bob",2,33,"ann",1,100]'
    equals "$(rows group)" '["lhcb",1,25,"cms",2,100]'
    equals "$(rows queue)" '["wide",1,25,"short",2,100]'
    equals "$(rows day)" '["2026-03-01",1,100,"2026-03-02",2,33]'
    equals "$(figures '[keys[] | select(startswith("by_"))]' acct --by day,group)" '["by_day","by_group"]'
    sge_record NONE NONE 50 >sge
    equals "$(TZ=EST5 figures '.by_day[].day' sge)" '"2026-02-28"'
}

@test "the ten worst jobs come in order" {
    for cores in 5 12 1 9 3 11 7 2 10 4 6 8; do
        echo "$cores|u|g|q|$cores||2026-03-01T10:00:00|2026-03-02T10:00:00|00:00:00|n"
    done >>acct
    equals "$(figures '[.worst_jobs[].cores]' acct)" '[12,11,10,9,8,7,6,5,4,3]'
}

@test "--since and --until go by the end of a job" {
    equals "$(figures .jobs acct --since 2026-03-02)" 2
    equals "$(figures .jobs acct --until 2026-03-02)" 1
    equals "$(figures .jobs acct --since 2026-03-01T11:01 --until '2026-03-02 11:00')" 1
    printf '%s\n' "$HEADER" >recent
    for hours in 1 30; do
        echo "1|u|g|q|1||$(date -d "-$hours hours -1 min" +%s)|$(date -d "-$hours hours" +%s)|00:01|n" >>recent
    done
    equals "$(figures .jobs recent --since 12h) $(figures .jobs recent --since 2d)" '1 2'
}

@test "report takes several files, a directory, standard input and the site's own" {
    mkdir days
    cp acct days/1
    sed 's/$/\r/' "$RECORDED/torque6" >days/2
    equals "$(figures .jobs --accounting days/1 days/2)" 9
    equals "$(figures .jobs --accounting days)" 9
    equals "$(cat days/* | figures .jobs --accounting -)" 9
    equals "$(figures .jobs --set "cron.accounting=$PWD/days")" 9
}

@test "mistakes get an error and no report" {
    gzip -k acct
    while IFS='|' read -r expected arguments message; do
        read -ra words <<<"$arguments"
        run "-$expected" --separate-stderr cebatch report "${words[@]}"
        contains "$stderr" "$message"
        equals "$output" ''
    done <<'END'
66|acct missing|cannot read missing
66|acct.gz|zcat
65|site.conf|no line is accounting
64|acct --since 2026|--since takes a time
64|acct --since 2026-02-30|--since takes a time
64|acct --since 1d --until 2d|must come before
64|acct --by host|--by takes
64|acct --json --csv|only one of
64|acct --running|reads no accounting
64|--backend pbs|does not know where
64|--running --backend local|works with sge, pbs and slurm
END
}

@test "bad lines are counted and reported, and the rest is kept" {
    {
        echo junk
        printf 'a\0b\n'
        echo '5|u|g|q|many||2026-03-01T10:00:00|2026-03-01T11:00:00|00:01|n'
        echo '5|u|g|q|1||2026-03-01T10:00:00|2026-03-01T09:00:00|00:01|n'
        sge_record NONE NONE 1e99
        head -c 5000000 /dev/zero | tr '\0' x
        echo
        sge_record NONE NONE 160
        sge_record NONE NONE 160 | head -c 70
    } >>acct
    run -0 --separate-stderr cebatch report --json acct
    equals "$(jq -c '[.jobs, .efficiency, .bad_lines]' <<<"$output")" '[4,0.4,7]'
    contains "$stderr" 'acct:6: this is no accounting record; 7 lines of 13 left out [bad-accounting]'
    contains "$(cebatch report acct)" 'Bad lines, left out: 7.'
    contains "$(cebatch report acct --quiet 2>&1)" '[bad-accounting]'
}

@test "the table has a row for each group, and the totals" {
    equals "$(cebatch report acct --by user)" "$(
        cat <<'END'
Jobs that ended from 2026-03-01 11:00 to 2026-03-02 11:00 UTC.

user   jobs  core-hours  CPU hours  efficiency  wasted core-hours  mean wait  longest wait
bob       2         9.0        3.0       33.3%                6.0     32 min        60 min
ann       1         1.0        1.0      100.0%               0.00       60 s          60 s
total     3        10.0        4.0       40.0%                6.0     21 min        60 min

The jobs that wasted most:
job  name   user  queue  cores  wall time  efficiency  wasted core-hours
3    three  bob   wide       8     60 min       25.0%                6.0
END
    )"
    equals "$(cebatch report acct --since 2027-01-01)" 'No job ended in this period.'
    equals "$(cebatch report acct --quiet 2>&1)" ''
}

@test "CSV has a header, and the figures of each group" {
    equals "$(cebatch report acct --csv --by queue)" "$(
        cat <<'END'
by,name,jobs,efficiency,core_seconds,cpu_seconds,wasted_core_hours,mean_wait_seconds,max_wait_seconds
total,total,3,0.4,36000,14400,6,1280,3600
queue,wide,1,0.25,28800,7200,6,3600,3600
queue,short,2,1,7200,7200,0,120,180
END
    )"
}

@test "Prometheus text has each metric's type and figures" {
    run -0 cebatch report acct --prometheus
    has_line "$output" '# TYPE cebatch_report_efficiency gauge' 'cebatch_report_efficiency 0.4' \
        'cebatch_report_cores_efficiency{cores="8"} 0.25' 'cebatch_report_user_wasted_core_hours{user="bob"} 6'
    lacks "$output" day=
}

@test "names stay text in every format" {
    job_of '=cmd()' '<script>alert(1)</script>'
    job_of ' @sum' '"><img src=x>&amp;'
    job_of 'a,"b"\c' $'\e[2J'
    job_of $'caf\xe9' "it's|a bar"
    job_of $'caf\xe8' $'\xff'
    job_of $'<b>\tx' n

    equals "$(figures '[.worst_jobs[1:][].name]' acct)" \
        '["<script>alert(1)</script>","\"><img src=x>&amp;","\u001b[2J","it'\''s|a bar","�","n"]'
    lacks "$(cebatch report acct)" $'\e'

    cebatch report acct --csv --by user >report.csv
    equals "$(python3 -c 'import csv, sys
print(*sorted(row[1] for row in csv.reader(sys.stdin) if row[0] == "user" and len(row) == 9), sep="|")' <report.csv)" \
        "' @sum|'=cmd()|<b>\\x09x|a,\"b\"\\c|ann|bob|caf�|caf�"

    run -0 cebatch report acct --prometheus
    has_line "$output" 'cebatch_report_user_jobs{user="a,\"b\"\\c"} 1' 'cebatch_report_user_jobs{user="caf\\xe9"} 1'
    equals "$(grep -avP '^(# .*|[a-z_]+(\{[a-z]+="([^"\\]|\\[\\"])*"\})? [0-9.]+)$' <<<"$output")" ''
    equals "$(grep -v '^#' <<<"$output" | sed 's/ [^ ]*$//' | sort | uniq -d)" ''

    cebatch report acct --html page.html --title '</title><i>'
    equals "$(in_page 'count(//script | //img | //td/b | //h1/*)')" 0
    equals "$(in_page 'string(//h1)')" '</title><i>'
    has_line "$(in_page '//td/text()')" '&lt;script&gt;alert(1)&lt;/script&gt;' '"&gt;&lt;img src=x&gt;&amp;amp;'
}

@test "the page stands alone, and has its plots and the worst jobs" {
    equals "$(cebatch report acct --html page.html)" ''
    equals "$(in_page '//h2/text()' | paste -sd'|')" \
        'Efficiency over time|Cores in use|Efficiency for each core count|The jobs that wasted most|By cores|By user|By group|By queue|By day'
    equals "$(in_page 'count(//*[@src or @href] | //script)')" 0
    run ! grep -E 'url\(|@import|\bnan\b|\binf\b' page.html
    has_line "$(in_page '//svg[@aria-label="Cores in use"]//title/text()')" \
        'single-core: 1 cores, 100.0%' 'multicore: 8 cores, 25.0%' 'multicore: 0 cores, -'
    has_line "$(in_page '//figure[2]//title/text()')" '20 to 30%: 100.0% of the core time'
    equals "$(in_page 'string(//section[header/h2="The jobs that wasted most"]//td[2])')" three
}

@test "the page leaves out plots for which there are no figures" {
    cebatch report "$RECORDED/torque2" --html page.html
    equals "$(in_page '//svg/@aria-label' | xargs)" 'aria-label=Cores in use'
    cebatch report acct --since 2027-01-01 --html page.html
    equals "$(in_page 'count(//svg)')" 0
}

@test "a file is replaced whole, keeps its permissions, and survives a failed run or a dry one" {
    echo old >page.html
    chmod 640 page.html
    ln page.html reader
    run -66 cebatch report missing --html page.html
    run -0 cebatch report acct --html page.html --dry-run
    contains "$output" '[not-written]'
    equals "$(cat page.html)" old

    umask 022
    cebatch report acct --html page.html --csv --output report.csv
    equals "$(stat -c %a page.html report.csv | xargs) $(cat reader)" '640 644 old'
    contains "$(cat page.html)" '</html>'
    run ! cebatch report acct --html no/such/page.html
    contains "$output" '[unwritable]'
}

@test "two reports do not write one file, and a killed one leaves no lock" {
    mkfifo pipe
    cebatch report pipe --html page.html 3>&- &
    pid=$!
    exec {writer}>pipe
    run cebatch report acct --html page.html
    cebatch report acct --html other.html
    kill -KILL "$pid"
    wait "$pid" || true
    exec {writer}>&-
    equals "$status" 75
    contains "$output" '[already-running]'
    cebatch report acct --html page.html
}

@test "report stops at its deadline" {
    mkfifo pipe
    run -75 cebatch report pipe --set cron.deadline_seconds=1 --html page.html
    contains "$output" '[overdue]'
    [[ ! -e page.html ]]
}

@test "a long run shows progress on a terminal, and nowhere else" {
    slow='{ cat acct; sleep 1.5; cat acct; sleep 0.7; cat acct; } | cebatch report --json - >/dev/null'
    contains "$(script -qec "$slow" /dev/null </dev/null)" 'reading standard input: '
    equals "$(sh -c "$slow" 2>&1)" ''
}

@test "replacing a file keeps its permissions and leaves its neighbours alone" {
    : >empty
    echo old >report.csv
    echo mine >report.csv.draft
    chmod 640 report.csv
    run -0 cebatch report empty --csv --output report.csv
    contains "$(<report.csv)" by,name
    equals "$(stat -c %a report.csv)" 640
    equals "$(<report.csv.draft)" mine
}
