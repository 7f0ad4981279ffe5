#!/bin/bash
# reserve on 100,000 waiting jobs, one in ten of them wide, beside xmllint on the same list.
# Stand-ins play the scheduler, so that only cebatch is measured.
# shellcheck source=bench/lib.bash disable=SC2016
. "$(dirname "$0")/lib.bash"

seq 100000 | awk 'BEGIN { print "<job_info><job_info>" } END { print "</job_info></job_info>" } {
    printf "<job_list state=\"pending\">\n <JB_job_number>%d</JB_job_number>\n <JAT_prio>0.5</JAT_prio>\n", $1
    printf " <JB_name>job</JB_name>\n <JB_owner>user%d</JB_owner>\n <state>qw</state>\n", $1 % 97
    print " <JB_submission_time>2026-03-01T00:00:00</JB_submission_time>\n <queue_name></queue_name>"
    printf " <slots>%d</slots>\n <full_job_name>job</full_job_name>\n", ($1 % 10 ? 1 : 8)
    print " <hard_request name=\"h_rt\" resource_contribution=\"0.000000\">1860</hard_request>"
    print " <binding>NONE</binding>\n</job_list>" }' >list.xml
mkdir bin
printf '%s\n' '#!/bin/bash' '[[ $2 == -j ]] || exec cat list.xml' 'echo "<detailed_job_info>"' \
    'printf "<element><JB_job_number>%s</JB_job_number></element>" ${3//,/ }' 'echo "</detailed_job_info>"' >bin/qstat
chmod +x bin/qstat
ln -s /bin/true bin/qalter
ln -s /bin/true bin/qconf
reserve=("$CEBATCH" reserve --set "sge.bin_dir=$PWD/bin" --set "site.state_dir=$PWD/state")
(($("${reserve[@]}" | grep -c '^reserved') == 10000))

ours_ms=$(median_ms 9 "${reserve[*]}")
xmllint_ms=$(median_ms 9 'xmllint --stream --noout list.xml')
judge 'reserve on 100,000 jobs, against xmllint --stream' "$(calculate "$ours_ms / $xmllint_ms")" '<=' 1.5 times "$ours_ms and $xmllint_ms ms"
judge 'reserve, peak memory' "$(peak_mb "${reserve[@]}")" '<=' 50 MB

sed -i 's,<slots>1<,<slots>8<,' list.xml
judge 'reserve, peak memory if every job is wide' "$(peak_mb "${reserve[@]}")" '<=' 50 MB
