#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What only a real Grid Engine can show.

load ../lib/common
load ../lib/translate

setup() {
    common_setup
    need_gridengine
}

teardown() {
    cebatch status --json | jq -r 'select(.state | test("pending|held|running")) | .id' | xargs -r cebatch cancel
}

@test "a 4-core job gets its slots, its limits and a reservation" {
    script_job 'echo "$NSLOTS $(ulimit -Ht) $(ulimit -Hv) $(ulimit -Hm)"' 'CpuNumber = 4;' \
        "CERequirements = \"$W > 31 && $CPU > 124 && $RAM > 8000 && $VMEM > 12000\";"
    id=$(cebatch submit --strict --hold --output-dir out job.jdl)
    [[ $id =~ ^sge/[0-9]{14}/[0-9]+$ ]]
    details=$(qstat -j "${id##*/}" | tr -s ' ')
    has_line "$details" 'reserve: y' 'parallel environment: smp range: 4'
    contains "$details" 'h_rt=1860'
    cebatch release "$id"
    await_state "$id" "done"
    # Grid Engine multiplies CPU time and address space by the slots, but not h_rss.
    equals "$(cat out/stdout)" "4 $((124 * 60)) $((12000 * 1024)) $((2000 * 1024))"
}

@test "GPUs and a whole node are booked" {
    script_job "until [ -e $PWD/go ]; do sleep 0.2; done" 'CpuNumber = 2; GPUNumber = 2; WholeNodes = true;'
    id=$(cebatch submit job.jdl)
    await_state "$id" running
    contains "$(qstat -F gpu -q all.q)" 'hc:gpu=0'
    contains "$(qstat -j "${id##*/}")" 'exclusive=true'
    touch go
    await_state "$id" "done"
}

@test "a dry run's script, given to qsub by hand, runs; submit then finds that job" {
    script_job 'echo by hand'
    cebatch submit --dry-run --id hand --output-dir out job.jdl >script
    number=$(qsub -terse <script)
    eventually 60 grep -qx 'by hand' out/stdout
    id=$(cebatch submit --wait --id hand --output-dir out job.jdl)
    equals "${id##*/}" "$number"
}

@test "awkward arguments and variables reach the job as they were written" {
    cebatch submit --wait --output-dir out "$CASES/brackets-and-comments.jdl" "$CASES/awkward-environment.jdl"
    equals "$(cat out/0/out)" '[123 #x a;b http://h/p'
    has_line "$(cat out/1/env.out)" 'EVENTS=[(1L, 2L)]' 'LIST=a,b c' 'VO=x:/x/Role=admin'
    script_job 'printf "[%s]" "$@" "$V" "$H"' "Arguments = \"a 'b c' d\";" 'Environment = {"V=a\"b", "H=$HOME"};'
    node_home=$(getent passwd "$(id -u)" | cut -d : -f 6)
    HOME=/submitter cebatch submit --wait --output-dir out job.jdl
    equals "$(cat out/stdout)" "[a][b c][d][a\"b][$node_home]"
}

@test "exit codes 99 and 100 neither rerun nor park the job" {
    sed 's/99/100/' "$CASES/exit-99.jdl" >100.jdl
    run -1 --separate-stderr cebatch submit --wait "$CASES/exit-99.jdl" 100.jdl
    equals "$(field "${lines[0]}" exit_code) $(field "${lines[1]}" exit_code)" '99 100'
    for id in "${lines[@]}"; do
        eventually 60 bash -c "! qstat -j ${id##*/} && qacct -j ${id##*/}"
        equals "$(qacct -j "${id##*/}" | awk '$1 == "failed" { print $2 }' | xargs)" 0
    done
}

@test "CPU time and memory kills are told apart, with hard and with soft limits" {
    need_gridengine_usage
    burn='for _ in 1 2; do (while :; do :; done) & done; wait'
    grow='for _ in 1 2 3; do python3 -c "import time; x = b\"x\" * (120 << 20); time.sleep(120)" & done; wait'
    for limits in hard soft; do
        mkdir $limits && cd $limits
        script_job "echo early; $burn" 'CERequirements = "other.GLUE2ComputingShareMaxTotalCPUTime > 2";'
        ids+=("$(cebatch submit --set sge.limits=$limits --output-dir cpu job.jdl)")
        script_job "$grow" "CERequirements = \"$VMEM > 200\";"
        ids+=("$(cebatch submit --set sge.limits=$limits job.jdl)")
        cd ..
    done
    script_job 'sleep 600' 'CERequirements = "Walltime > 3";'
    ids+=("$(cebatch submit --set sge.limits=soft job.jdl)")
    for id in "${ids[@]}"; do
        await_state "$id" failed
    done
    equals "$(cebatch status --json "${ids[@]}" | jq -r .reason | cut -d ' ' -f 4 | xargs)" 'CPU memory CPU memory wall'
    equals "$(cat hard/cpu/stdout soft/cpu/stdout | xargs)" 'early early'
}

@test "qsub's own words reach the user, and the key stays free" {
    job 'QueueName = "nope";'
    run -65 cebatch submit --id k job.jdl
    contains "$output" 'unknown queue "nope"'
    contains "$output" '[scheduler-refused]'
    job
    cebatch submit --wait --id k job.jdl
}

@test "jobs that someone else deletes are cancelled, waiting or running" {
    job 'Executable = "/bin/sleep"; Arguments = "600";'
    waiting=$(cebatch submit --hold job.jdl)
    running=$(cebatch submit job.jdl)
    await_state "$running" running
    qdel "${waiting##*/}" "${running##*/}"
    await_state "$waiting" cancelled
    await_state "$running" cancelled
    equals "$(field "$waiting" reason)" 'removed from the queue before it started'
}

@test "Eqw is held with its reason, ends --wait, and release clears it" {
    site '[rule broken]' "directive = -wd $PWD/absent"
    job
    run -1 --separate-stderr cebatch submit --wait job.jdl
    id=$output
    is_in_state "$id" held
    contains "$(field "$id" reason)" "can't chdir to $PWD/absent"
    mkdir absent
    cebatch release "$id"
    await_state "$id" "done"
}

@test "the gap between qstat and qacct is not an end" {
    script_job 'kill -KILL $PPID'
    id=$(cebatch submit job.jdl)
    eventually 60 qacct -j "${id##*/}"
    stand_in qacct 'echo "error: job id $2 not found" >&2; exit 1'
    ln -s "$SGE_BIN/qstat" bin/qstat
    eventually 60 bash -c "! qstat -j ${id##*/}"
    run -0 cebatch status --json --set "sge.bin_dir=$PWD/bin" "$id"
    equals "$(jq -r '"\(.state): \(.reason)"' <<<"$output")" 'unknown: it has left the queue; waiting for its accounting record'
    equals "$(field "$id" reason)" 'killed by signal 9 (SIGKILL)'
}

@test "no failed, hanging or garbled query means done" {
    job
    id=$(cebatch submit --hold job.jdl)
    stand_in qacct 'exit 1'
    for reply in 'exit 1' 'exit 0' 'sleep 600' "echo '<comunication_error></comunication_error>'" "echo '<job_info><queue_info>'"; do
        stand_in qstat "$reply"
        run -75 --separate-stderr cebatch status --json --set "sge.bin_dir=$PWD/bin" --set site.timeout_seconds=2 "$id"
        equals "$(jq -c '[.state, .exit_code]' <<<"$output")" '["unknown",null]'
    done
    is_in_state "$id" held
}

@test "a job that cebatch did not submit can be followed and cancelled" {
    ended=sge/$(date +%Y%m%d%H%M%S)/$(qsub -terse -o /dev/null -j y <<<'exit 3')
    held=sge/$(date +%Y%m%d%H%M%S)/$(qsub -terse -h -o /dev/null -j y <<<'true')
    is_in_state "$held" held
    cebatch cancel --dry-run "$held"
    is_in_state "$held" held
    cebatch cancel "$held"
    await_state "$ended" failed
    equals "$(field "$ended" exit_code)" 3
    is_in_state sge/20260101000000/9999999 unknown
    run -65 cebatch cancel sge/20260101000000/9999999
}

@test "a collection runs its nodes, with File, inheritance and root references" {
    mkdir jobs
    echo shared >jobs/common.txt
    echo 'Executable = "/bin/cat"; Arguments = "common.txt"; StdOutput = "o"; OutputSandbox = "o";' >jobs/node.jdl
    cat >jobs/all.jdl <<'END'
Type = "Collection"; InputSandbox = {"common.txt"}; Word = "rooted";
CERequirements = "other.GlueCEPolicyMaxWallClockTime > 5";
Nodes = { [ File = "node.jdl"; NodeName = "first" ],
          [ Executable = "/bin/grep"; Arguments = strcat("-c -e shared -e ", root.Word, " common.txt");
            InputSandbox = {root.InputSandbox[0]}; StdOutput = "o"; OutputSandbox = "o" ] };
END
    equals "$(described '[.name, .wall_seconds]' jobs/all.jdl | xargs)" '[first,300] [null,300]'
    run -0 --separate-stderr cebatch submit --strict --wait --id set --output-dir out jobs/all.jdl
    equals "$(cat out/0/o out/1/o | xargs)" 'shared 1'
    equals "$(cebatch status --json | jq -r .key | xargs)" 'set.0 set.1'
}

@test "one wrong node keeps a whole collection out" {
    job 'Type = "Collection"; Nodes = { [Executable = "/bin/true"], [Executable = "/bin/true"; InputSandbox = "absent"] };'
    run -66 cebatch submit job.jdl
    job 'Type = "Collection"; Nodes = { [Executable = "/bin/true"], [File = "absent.jdl"] };'
    run -65 cebatch submit job.jdl
    equals "$(cebatch status)" ''
}

@test "purge removes what has ended, frees its key, and leaves live jobs and --output-dir" {
    script_job 'echo kept'
    ended=$(cebatch submit --wait --id a --output-dir out job.jdl)
    live=$(cebatch submit --hold --id b job.jdl)
    equals "$(cebatch purge)" ''
    equals "$(cebatch purge --days 0 --dry-run)" "would purge $ended (key a)"
    equals "$(cebatch purge --days 0 --json | jq -r .id)" "$ended"
    equals "$(cebatch status --json | jq -r .id)" "$live"
    equals "$(find state -name 'a*')$(cat out/stdout)" kept
    [[ $(cebatch submit --id a job.jdl) != "$ended" ]]
}
