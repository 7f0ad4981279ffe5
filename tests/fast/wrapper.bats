#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The wrapper and the job store, on the local back end.
# Tests at a time: 8

load ../lib/common
load ../lib/translate

setup() {
    common_setup
    site 'backend = local'
}

@test "the demo explains, runs and shows the example" {
    run -0 "$ROOT/examples/demo" cebatch
    contains "$output" 'note: #$ -pe smp 4'
    has_line "$output" 'Slurm        --cpus-per-task=4 --time=31 --mem=8000M' 'bare.jdl: never starts' '    hint: did you mean CpuNumber?'
    equals "${lines[-3]}" "${lines[-4]}"
    ((${#lines[@]} <= 60))
    equals "${lines[-1]}" 'Hello, grid user: this job has 4 cores.'
}

@test "any bytes in arguments, variables, names and paths reach the job unchanged" {
    python3 "$ROOT/tests/lib/random_text_jobs.py" 40
}

@test "each job has a directory of its own, which is removed, and none of the submitter's variables" {
    script_job 'pwd; ls; echo "${SECRET:-unset}"'
    SECRET=1 cebatch submit --wait --output-dir out job.jdl job.jdl
    equals "$(tail -n +2 out/0/stdout | xargs)" 'payload.sh stderr stdout unset'
    [[ $(head -n 1 out/0/stdout) != "$(head -n 1 out/1/stdout)" && ! -e $(head -n 1 out/0/stdout) ]]
}

@test "on the node, variables and unquoted patterns expand, and nothing else does" {
    touch a.txt b.txt
    script_job 'printf "[%s]" "$@"' "Arguments = \"*.txt '*.txt' \\\"\$V\\\" \$V \$(touch x) \`y\` ~ {a,b}\";" 'Environment = "V=1 2";'
    sed -i 's/InputSandbox = "payload.sh"/InputSandbox = {"payload.sh", "*.txt"}/' job.jdl
    cebatch submit --wait --output-dir out job.jdl
    equals "$(cat out/stdout)" '[a.txt][b.txt][*.txt][1 2][1][2][$(touch][x)][`y`][~][{a,b}]'
}

@test "with shell_arguments a shell on the node reads them" {
    job 'Executable = "/bin/echo"; Arguments = "abc | tr b x; echo $((1 + 1))"; StdOutput = "o"; OutputSandbox = "o";'
    cebatch submit --strict --wait --set site.shell_arguments=yes --output-dir out job.jdl
    equals "$(xargs <out/o)" 'axc 2'
}

@test "equal stream names merge, and a missing output is told" {
    job 'Executable = "/bin/sh"; Arguments = "-c '\''echo a; echo b >&2'\''";' 'StdOutput = "o"; StdError = "o"; OutputSandbox = {"o", "never"};'
    run -0 cebatch submit --wait --output-dir out job.jdl
    contains "$output" 'the job did not write never'
    equals "$(xargs <out/o)" 'a b'
}

@test "a failed epilogue, or a missing StdInput, fails the job" {
    job 'Executable = "/bin/true"; Prologue = "/bin/printf"; PrologueArguments = "fine"; Epilogue = "/bin/false";'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'epilogue failed: exit code 1 ['
    job 'StdInput = "/no/such/file";'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'the standard input /no/such/file is missing'
}

@test "enforce_ram counts detached processes, and shared pages only once" {
    site 'enforce_ram = yes'
    script_job 'setsid -f python3 -c "import time; x = b\"x\" * (200 << 20); time.sleep(120)"; sleep 120' 'CERequirements = "GlueHostMainMemoryRAMSize > 130";'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'memory limit of 130 MiB'
    script_job '(env -i "$(command -v python3)" -c "import time; x = b\"x\" * (200 << 20); time.sleep(120)" &); sleep 120' \
        'CERequirements = "GlueHostMainMemoryRAMSize > 130";'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'memory limit of 130 MiB'
    script_job 'python3 -c "import os, time; x = b\"x\" * (80 << 20); os.fork(); os.fork(); time.sleep(3)"' 'CERequirements = "GlueHostMainMemoryRAMSize > 200";'
    cebatch submit --wait job.jdl
}

@test "the local back end enforces CPU time and virtual memory" {
    script_job 'ulimit -v; while :; do :; done' 'CERequirements = "GLUE2ComputingShareMaxTotalCPUTime > 1 && GlueHostMainMemoryVirtualSize > 300";'
    run -1 cebatch submit --wait --output-dir out job.jdl
    contains "$output" 'CPU time limit of 1 s'
    equals "$(cat out/stdout)" $((300 * 1024))
}

@test "output that cannot reach --output-dir fails the job, and can still be fetched" {
    script_job 'echo precious'
    touch file
    mkdir node
    run -0 --separate-stderr cebatch submit --set "site.scratch_dir=$PWD/node" --output-dir file/out job.jdl
    contains "$stderr" "cannot write in $PWD/file/out"
    id=$output
    await_state "$id" failed
    cebatch output --output-dir got "$id"
    equals "$(cat got/stdout)" precious
}

@test "output waits for the end, and knows only this account's jobs" {
    job
    id=$(cebatch submit --hold job.jdl)
    run -75 cebatch output "$id"
    cebatch cancel "$id"
    run -65 cebatch output local/20260101000000/1
}

@test "a stored record of format 1 opens, and a damaged or later one is named" {
    mkdir -p "state/$(id -u)"
    cp "$ROOT/tests/cases/record-format-1.json" "state/$(id -u)/old.json"
    equals "$(cebatch status --json | jq -c '[.id, .state, .exit_code, .name]')" '["sge/20261225151924/4711","failed",3,"old job"]'
    job 'JobName = "old job"; Executable = "/bin/sh"; Arguments = "-c '\''exit 3'\''";'
    equals "$(cebatch submit --id old job.jdl)" sge/20261225151924/4711
    sed -i 's/"format": 1/"format": 2/' state/*/old.json
    run -66 cebatch status
    contains "$output" 'a later version of cebatch wrote it'
    : >"state/$(id -u)/old.json"
    run -76 cebatch submit --id old job.jdl
}

# ends_of SCRIPT OUTPUTS: submits the script twice, to end by itself and to be killed with its wrapper.
ends_of() {
    printf '#!/bin/bash\n%s\n[ -z "$1" ] || kill -KILL $PPID\n' "$1" >payload.sh
    chmod +x payload.sh
    for end in '' killed; do
        job "Executable = \"$PWD/payload.sh\"; Arguments = \"$end\"; OutputSandbox = {$2};"
        cebatch submit --wait --output-dir "out$end" job.jdl || true
    done
}

@test "outputs of one name are all kept, and a file that matches twice is kept once" {
    mapfile -t ids < <(ends_of 'mkdir a b; for f in a/r b/r b_r r; do echo $f >$f; done' '"b_r", "*/r", "./a/*", "?"')
    contains "$(field "${ids[0]}" reason)" 'saved under their paths: b/r as b_r_'
    for out in out outkilled; do
        equals "$(cd $out && grep -s . r r_ b_r b_r_ | xargs)" 'r:a/r r_:r b_r:b_r b_r_:b/r'
    done
}

@test "directories, links and pipes among the outputs do not stop the rest" {
    mapfile -t ids < <(ends_of 'mkdir d e; echo x >d/x; ln -s gone d/broken; mkfifo d/pipe; echo t >t; ln -s t z; ln -s gone lost' \
        '"d/", "e/", "t", "z", "lost"')
    for id in "${ids[@]}"; do
        rm -rf got
        equals "$(cebatch output --output-dir got "$id" | xargs)" 'got/d got/e got/t got/z'
        equals "$(cat got/d/x got/z | xargs) $(readlink got/d/broken)" 'x t gone'
    done
}

@test "output fetches only the job's own files from --output-dir, and tells of one that has gone" {
    job 'Executable = "/bin/touch"; Arguments = "a b"; OutputSandbox = "*";'
    echo mine >victim && ln -s victim a
    id=$(cebatch submit --wait --output-dir . job.jdl)
    equals "$(cat victim)" mine
    equals "$(cebatch output --output-dir got "$id" | xargs)" 'got/a got/b'
    rm a
    run -66 cebatch output --output-dir again "$id"
    contains "$output" "the job saved $PWD/a, but it is not there"
    [[ -e again/b ]]
    run -64 cebatch output --output-dir '' "$id"
}

@test "a node that does not see --output-dir leaves the files for status to deliver" {
    script_job 'echo precious'
    id=$(cebatch submit --hold --id k --output-dir out job.jdl)
    rmdir out
    cebatch release "$id"
    eventually 60 test -e "state/$(id -u)/spool/k/run/0/result"
    [[ ! -e out ]]
    is_in_state "$id" "done"
    equals "$(cat out/stdout)" precious
}

@test "output says that the job failed, or had no files" {
    job 'Executable = "/bin/false";'
    run -0 cebatch output "$(cebatch submit --wait job.jdl)"
    contains "$output" 'failed: exit code 1'
    job
    run -0 cebatch output "$(cebatch submit --wait job.jdl)"
    contains "$output" 'has no OutputSandbox'
}

@test "inputs that would take one name are refused, however they come by it" {
    mkdir -p sub/dir && touch a.txt sub/a.txt
    for sandbox in '"*.txt", "https://localhost/a.txt"' '"a.txt", "https://localhost/a.tx%74?v=1"' '"sub/_PARAM_.txt", "a.txt"'; do
        job "JobType = \"Parametric\"; Parameters = {\"a\"}; InputSandbox = {$sandbox};"
        refused name-clash
    done
    job 'InputSandbox = {"sub/*", "sub/../sub/*.txt"};'
    run -0 cebatch submit --wait job.jdl
    contains "$output" 'also matches sub/dir, which is no file'
    job 'InputSandbox = "$HOME/x";'
    contains "$(remarks job.jdl)" 'do not expand in InputSandbox'
    job 'OutputSandbox = {"a", "b"}; OutputSandboxDestURI = {"file:///x", "file:///x"};' && refused name-clash
    job 'OutputSandbox = "a"; OutputSandboxDestURI = "gsiftp://localhost/..";' && refused bad-uri
}

@test "the job's program can be interrupted where env is older than coreutils 8.31" {
    script_job 'echo "$*${PERL_BADLANG-}"; kill -INT $$; echo survived' 'Arguments = "-e a;b";'
    cebatch submit --dry-run --id k --output-dir out job.jdl 2>/dev/null | sed 's/--default-signal/--unknown/' >script
    run -130 sh script
    equals "$(<out/stdout)" '-e a;b'
}

@test "the job's program can be interrupted" {
    script_job 'kill -INT $$; echo survived'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'killed by signal 2 (SIGINT)'
}

@test "the wrapper runs where sh is bash" {
    script_job 'mkdir a b; echo "$1" | tee a/r >b/r; exit 3' 'Arguments = "'\''x y'\''"; Epilogue = "/bin/true";' \
        'CERequirements = "Walltime > 600";'
    sed -i 's|"stderr"}|"*/r"}|' job.jdl
    cebatch submit --dry-run --id k --output-dir out job.jdl >script
    run -3 bash -c 'exec -a sh bash script'
    equals "$(cat out/r out/b_r | xargs)" 'x y x y'
}

@test "the local back end is one node, which starts everything" {
    job 'CpuNumber = 999;'
    equals "$(cebatch check --backend local job.jdl 2>/dev/null)" 'job.jdl: can start now'
    equals "$(cebatch info --backend local --json | jq -r 'select(.nodes > 0).hosts')" localhost
}

# Reading others' environments can stall on a busy node, and the scheduler's SIGKILL does not wait.
@test "a stopped job's stubborn process is killed before the node's processes are searched again" {
    stand_in grep "[[ \$* != *environ* ]] || mkdir $PWD/searched 2>/dev/null || until [ -e $PWD/go ]; do sleep 0.1; done
        exec /bin/grep \"\$@\""
    script_job "(trap '' TERM; echo \$BASHPID >$PWD/pid; exec setsid sleep 600) & wait"
    cebatch submit --dry-run --id k job.jdl >script
    PATH=$PWD/bin:$PATH sh script 3>&- &
    eventually 60 test -s pid
    kill -TERM $!
    eventually 30 is_gone "$(<pid)" || survivor=$(<pid)
    touch go
    wait $! || equals $? 143
    equals "${survivor:-}" ''
}

@test "a stopped job leaves nothing that it starts while it is being stopped" {
    script_job "trap 'env -i /usr/bin/setsid sleep 600 & echo \$! >$PWD/pid; wait' TERM; touch $PWD/started; sleep 600 & wait"
    cebatch submit --dry-run --id k job.jdl >script
    sh script 3>&- &
    eventually 60 test -e started
    kill -TERM $!
    wait $! || equals $? 143
    # On a very busy machine it is killed before its trap runs.
    [[ ! -s pid ]] || eventually 30 is_gone "$(<pid)"
}
