#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The wrapper and the job store, on the local back end.

load lib/common

setup() {
    common_setup
    site 'backend = local'
}

@test "the demo explains, runs and shows the example" {
    run -0 "$ROOT/examples/demo" cebatch
    contains "$output" 'note: #$ -pe smp 4'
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
    job 'Executable = "/bin/true"; Epilogue = "/bin/false";'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'epilogue failed: exit code 1'
    job 'StdInput = "/no/such/file";'
    run -1 cebatch submit --wait job.jdl
    contains "$output" 'the standard input /no/such/file is missing'
}

@test "enforce_ram counts detached processes, and shared pages only once" {
    site 'enforce_ram = yes'
    script_job 'setsid -f python3 -c "import time; x = b\"x\" * (200 << 20); time.sleep(120)"; sleep 120' 'CERequirements = "GlueHostMainMemoryRAMSize > 130";'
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
    id=$(cebatch submit --output-dir file/out job.jdl)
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
