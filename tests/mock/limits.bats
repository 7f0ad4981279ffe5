#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# Input past the limits of docs/limits.md is refused quickly and briefly; input at them works.

load ../lib/common
load ../lib/mesos

teardown() {
    stop_servers
}

# The cap is on CPU time, which a busy machine does not change. Sanitizers need far more of both.
capped() (
    if is_sanitized; then
        ulimit -t 120
    else
        ulimit -t 10 -v $((1024 * 1024))
    fi
    timeout 300 cebatch "$@" >out
)

# refused CODE [STATUS]: a dry run of job.jdl ends in a short message with this code.
refused() {
    run --separate-stderr capped submit --dry-run job.jdl
    equals "$status" "${2:-65}"
    contains "$stderr" "[$1]"
    ((${#stderr} < 65536)) || fail "${#stderr} characters of messages"
    ! grep -qE '^.{2000}' <<<"$stderr" || fail 'a line of 2000 characters'
    [[ ! -s out ]] || fail 'a script was printed'
}

accepted() {
    run --separate-stderr capped submit --dry-run job.jdl
    ((status == 0)) || fail "exit $status: ${stderr:0:2000}"
    grep -q '^#\$ ' out
}

# repeat COUNT TEXT: in the text, @ is the number of the repetition, from 1, and ~ the one before.
repeat() {
    TEXT=$2 python3 -c 'import os, sys
text = os.environ["TEXT"]
numbered = "@" in text
for n in range(int(sys.argv[1])):
    sys.stdout.write(text.replace("@", str(n + 1)).replace("~", str(n)) if numbered else text)' "$1"
}

@test "a file of 4 MiB is read, and one byte more is not" {
    job
    head -c $((4 * 1024 * 1024 - $(wc -c <job.jdl))) /dev/zero | tr '\0' ' ' >padding
    cat padding >>job.jdl
    accepted
    echo >>job.jdl
    refused too-large
}

@test "endless input ends, as a job and as a site file" {
    run --separate-stderr capped describe - < <(yes)
    equals "$status" 65
    contains "$stderr" '[too-large]'
    job
    CEBATCH_SITE=/dev/zero refused too-large 78
}

@test "a million tokens are the most" {
    job "Rank = {$(repeat 490000 '1,')};"
    accepted
    local item
    for item in '1,' '"",' '[a=1],' '{},'; do
        job "Rank = {$(repeat $((4000000 / ${#item})) "$item")};"
        refused too-large
    done
}

@test "nesting of every kind stops at the limit" {
    job "CpuNumber = $(repeat 900 '(')1$(repeat 900 ')');"
    accepted
    local opener
    for opener in '(' '{' '[a=' '!' '-' 'size(' 'a[' '1?1:'; do
        job "CpuNumber = $(repeat 100000 "$opener")1;"
        refused too-deep
    done
}

@test "chains stop at the limit, also inside CERequirements" {
    local term='other.GlueCEPolicyMaxWallClockTime >= @ && '
    job "CERequirements = \"$(repeat 990 "$term") true\";"
    accepted
    contains "$(head -n 20 out)" 'h_rt=59400'
    job "CERequirements = \"$(repeat 50000 "$term") true\";"
    refused too-deep
    local link
    for link in '+1' '.b' '[0]' '||a'; do
        job "CpuNumber = a$(repeat 100000 "$link");"
        refused too-deep
    done
}

@test "a long chain of references does not exhaust the stack" {
    job "A0 = 1; $(repeat 100000 'A@ = A~;') CpuNumber = A100000;"
    refused bad-expression
    job "A0 = true; $(repeat 100000 'A@ = !A~;') CERequirements = A100000 && true;"
    refused too-complex
}

@test "reference cycles are errors" {
    local cycle
    for cycle in 'CpuNumber = CpuNumber' 'A = B; B = A + 1; CpuNumber = A' \
        'A = [x = A.x]; CpuNumber = A.x' 'A = {A[0]}; Arguments = A[0]' \
        'Arguments = strcat(Arguments, Arguments)'; do
        job "$cycle;"
        refused bad-expression
        contains "$stderr" cycle
    done
    job 'A = B || A; B = !A; CERequirements = "A && B";'
    refused too-complex
    job 'InputSandbox = {InputSandbox, InputSandbox};'
    refused wrong-type
}

@test "a cycle in the site's [glue] section is an error too" {
    site '[glue]' 'A = B + 1' 'B = A + 1'
    job 'CERequirements = "other.A > 1";'
    refused bad-expression
}

@test "numbers, strings and lists that double at each step are refused" {
    job "A0 = 0; $(repeat 100 'A@ = A~ + A~;') CpuNumber = A100;"
    refused bad-expression
    job "A0 = \"ab\"; $(repeat 100 'A@ = strcat(A~, A~);') Arguments = A100;"
    refused bad-expression
    job "A0 = \"x\"; $(repeat 7 "A@ = {$(repeat 50 'A~,')};") InputSandbox = A7;"
    refused bad-expression
}

@test "requirements that double at each step are refused" {
    local first
    for first in 'other.GlueHostMainMemoryRAMSize > 1' 'other.Unknown' \
        "other.GlueHostMainMemoryRAMSize > {$(repeat 200 '1, ')}" \
        'Member("a", other.GlueHostApplicationSoftwareRunTimeEnvironment)'; do
        job "A0 = $first; $(repeat 100 'A@ = A~ && A~;') CERequirements = A100 && true;"
        run --separate-stderr capped submit --dry-run job.jdl
        equals "$status" 65
    done
    job "CERequirements = $(repeat 60 '(other.GlueHostMainMemoryRAMSize > @ || other.GlueCEPolicyMaxCPUTime > @) && ') true;"
    refused too-complex
}

@test "long names, long numbers and deep scopes count as work" {
    local name doubling
    name=$(repeat 1000000 n)
    doubling="$(repeat 40 'A@ = A~ + A~;') CpuNumber = A40;"
    job "$name = 0; A0 = $name; $doubling"
    refused bad-expression
    job "Z = 0; A0 = $(repeat 300 '[a=')max({$(repeat 5000 'Z,')})$(repeat 300 '].a'); $doubling"
    refused bad-expression
    job "A0 = undefined$(repeat 900 .a); $doubling"
    refused bad-expression
    job "N = 0.$(repeat 1000000 1); Environment = {$(repeat 100000 'N,')};"
    refused bad-expression
}

@test "many attributes stay linear, whatever their names" {
    job "$(repeat 200000 'A@=1;')"
    accepted
    contains "$stderr" '[more-messages]'
    job "$(python3 -c 'for n in range(100000): print("\x27%s\x27=1;" % format(n, "017b").translate({48: "[", 49: "{"}))')"
    accepted
}

@test "regular expressions cannot take long" {
    local pattern
    for pattern in '(((a{100}){100}){100}){100}' '(.*)(.*)(.*)\\1\\2\\3[bc]' "$(repeat 100000 '(')"; do
        job "CERequirements = regexp(\"$pattern\", \"$(repeat 1000 a)\") && true;"
        refused bad-expression
    done
    for pattern in '[a-z]+[0-9]' '(a*)*(a*)*(a*)*(a*)*(a*)*(a*)*[bc]' "($(repeat 20 '(a?||)'))*[bc]"; do
        job "CERequirements = !regexp(\"$pattern\", \"$(repeat 1000 a)\") && true;"
        accepted
    done
    job 'CERequirements = regexp("^(ce|grid)[0-9]{1,3}(\.[a-z]+)*(:8443)?$", "ce01.kit.edu") && true;'
    accepted
    job "A0 = regexp(\"(a|b)*a(a|b){20}c\", \"$(repeat 100 'abbab@')\");" \
        "$(repeat 40 'A@ = A~ + A~;') CpuNumber = A40;"
    refused bad-expression
}

@test "arguments and environment have 1 MiB between them" {
    job "Arguments = \"$(repeat 520000 'a ')\";"
    accepted
    job "Arguments = \"$(repeat 2000000 'a ')\";"
    refused too-large
    job "V = \"V=$(repeat 50000 '$a')\"; Environment = {$(repeat 100 'V,')};"
    refused too-large
}

@test "paths and sandboxes have limits, so a base URI cannot multiply" {
    job "InputSandboxBaseURI = \"https://se.example/$(repeat 4000 d)\"; InputSandbox = {$(repeat 10000 '"f@",')};"
    accepted
    job "InputSandboxBaseURI = \"https://se.example/$(repeat 1000000 d)\"; InputSandbox = {$(repeat 10000 '"f@",')};"
    refused too-large
    job "OutputSandbox = {$(repeat 10001 '"f@",')};"
    refused too-large
    job "Executable = \"/$(repeat 4096 x)\";"
    refused too-large
}

@test "a pattern cannot search for ever" {
    mkdir -p d{1..9}/in
    touch d1/in/file
    job 'InputSandbox = "d*/i?/f*";'
    accepted
    job "InputSandbox = \"$(repeat 20 'd*/../')x\";"
    refused too-complex
    job "InputSandbox = \"$(repeat 20 '*/')x\";"
    refused too-complex
    job "Executable = \"$(repeat 4000 a)\"; InputSandbox = {$(repeat 900 "\"$(repeat 1000 '*a')b@\",")};"
    accepted
}

@test "an array has up to 100,000 tasks" {
    job 'JobType = "Parametric"; Parameters = 100000; Arguments = "_PARAM_";'
    accepted
    contains "$(head -n 20 out)" '-t 1-100000'
    job "JobType = \"Parametric\"; Parameters = {$(repeat 100000 '"value @",')};"
    accepted
    job 'JobType = "Parametric"; Parameters = 100001;'
    refused out-of-range
    job 'JobType = "Parametric"; Parameters = 9223372036854775807; ParameterStart = -1;'
    refused out-of-range
}

@test "tasks times inputs has a limit" {
    touch a1 a2 a3
    job "JobType = \"Parametric\"; Parameters = {$(repeat 100000 'a,')}; InputSandbox = {$(repeat 3 '"_PARAM_@",')};"
    accepted
    job "JobType = \"Parametric\"; Parameters = 100000; InputSandbox = {$(repeat 1000 '"_PARAM_.@",')};"
    refused too-large
    job "JobType = \"Parametric\"; Parameters = {\"$(repeat 1000000 v)\"}; InputSandbox = \"$(repeat 500 _PARAM_)\";"
    refused too-large
}

@test "a collection has up to 10,000 nodes, each with its own messages" {
    local node='[Executable = "/bin/true"; CpuNumber = 2; Arguments = "@"],'
    local shared='Type = "Collection"; Environment = {"A=1"}; CERequirements = "other.GlueCEPolicyMaxCPUTime > 5";'
    echo "$shared $(repeat 3000000 ' ') Nodes = {$(repeat 10000 "$node")};" >job.jdl
    accepted
    equals "$(grep -c '^#\$ -pe' out)" 10000
    echo "$shared Nodes = {$(repeat 10001 "$node")};" >job.jdl
    refused out-of-range
}

@test "a collection cannot multiply a large file, value or computation" {
    echo "Executable = \"/bin/true\"; Rank = {$(repeat 150000 '[a=1],')};" >node.jdl
    echo "Type = \"Collection\"; Nodes = {$(repeat 10000 '[File = "node.jdl"],')};" >job.jdl
    refused too-complex
    local nodes shared
    nodes="Type = \"Collection\"; Nodes = {$(repeat 10000 '[Executable = "/bin/true"],')};"
    for shared in "Environment = \"V=$(repeat 100000 '$a')\";" \
        "Environment = \"V=$(repeat 100000 $'\x01')\";" \
        "InputSandboxBaseURI = \"https://se.example/$(repeat 4000 d)\"; InputSandbox = {$(repeat 1000 '"f@",')};" \
        "A0 = 1; $(repeat 16 'A@ = A~ + A~;') CERequirements = A16 > 0;"; do
        echo "$nodes $shared" >job.jdl
        refused too-complex
    done
}

@test "a collection cannot multiply arrays with inputs" {
    touch a
    echo "Type = \"Collection\"; P = {$(repeat 20000 'a,')}; Nodes = {$(repeat 10000 \
        '[Executable = "/bin/true"; JobType = "Parametric"; Parameters = P; InputSandbox = "_PARAM_"],')};" >job.jdl
    refused too-complex
    echo "Type = \"Collection\"; Nodes = {$(repeat 10000 \
        '[Executable = "/bin/true"; JobType = "Parametric"; Parameters = 100000; InputSandbox = "_PARAM_"],')};" >job.jdl
    refused too-complex
}

@test "a collection cannot hold itself, or wait on a pipe" {
    echo 'Type = "Collection"; Nodes = {[File = "job.jdl"], [File = "job.jdl"]};' >job.jdl
    refused not-supported
    mkfifo pipe
    echo 'Type = "Collection"; Nodes = {[File = "pipe"]};' >job.jdl
    run --separate-stderr capped submit job.jdl
    equals "$status" 65
    contains "$stderr" 'not a regular file'
}

@test "alternatives times rules times a large job stays small" {
    site "$(repeat 100 $'[rule r@]\nmax_ram_mib = 1\n')"
    job "Arguments = \"$(repeat 100000 'a ')\";" \
        "CERequirements = $(repeat 250 'other.GlueHostMainMemoryRAMSize > 1@ || ') false;"
    run --separate-stderr capped submit --dry-run job.jdl
    equals "$status" 65
    contains "$stderr" 'rule r'
}

@test "a huge line is shown only around the mistake" {
    job "Rank = \"$(repeat 1000000 x)\"; CpuNumber = 0; FuzzyRank = \"$(repeat 1000000 y)\";"
    refused out-of-range
    contains "$stderr" 'job.jdl:1:1000012: error:'
    contains "$stderr" 'xxx"; CpuNumber = 0; FuzzyRank = "yyy'
    ((${#stderr} < 1500))
}

@test "places far into a file are right, with any line ends" {
    local end
    for end in $'\n' $'\r\n' $'\r'; do
        job "$(repeat 20000 "$end# é")$end/* é */ CpuNumber = 0;"
        refused out-of-range
        contains "$stderr" 'job.jdl:20002:9: error:'
        contains "$stderr" $'\n    /* é */ CpuNumber = 0;\n'
    done
}

@test "a huge value is not echoed whole" {
    local huge attribute
    huge=$(repeat 1000000 x)
    for attribute in CpuNumber Type JobType QueueName BatchSystem Environment CERequirements; do
        job "$attribute = \"$huge $huge\";"
        run --separate-stderr capped submit --dry-run job.jdl
        equals "$attribute $status" "$attribute 65"
        ((${#stderr} < 4000)) || fail "$attribute: ${#stderr} characters"
    done
    job "Arguments = \"$huge"
    refused unclosed-string
    job
    site "$huge = $huge" "[$huge]" "cores_per_host = $huge"
    refused unknown-key 78
}

@test "a file full of mistakes gives a hundred messages" {
    repeat 1000000 'a=;' >job.jdl
    refused more-messages
    python3 -c 'import random, sys; random.seed(1); sys.stdout.buffer.write(random.randbytes(4000000))' >job.jdl
    refused bad-character
    job
    site "$(repeat 300000 $'cores@=1\n')"
    refused more-messages 78
}

@test "a protocol line of 1 MiB is read, and a longer one is neither kept nor echoed" {
    : >blah.config
    BLAHPD_CONFIG_LOCATION=$PWD/blah.config capped blahpd < <(
        for bytes in $((1024 * 1024 - 1)) $((1024 * 1024)) $((200 * 1024 * 1024)); do
            head -c $bytes /dev/zero | tr '\0' x
            echo
        done
        echo QUIT
    )
    equals "$(tail -n +2 out | tr -d '\\\r')" 'E Unknown command
E The line is longer than 1 MiB
E The line is longer than 1 MiB
S Server exiting'
}

@test "an HTTP reply or event above 64 MiB is not read" {
    job
    site 'backend = mesos'
    start_servers
    server set '{"canned": {"/state": {"status": 200, "body": "[", "times": 67108865}}, "stream": "67108865\n{"}'
    run -75 capped info
    contains "$output" 'the reply is larger than 64 MiB'
    ((${#output} < 1500))
    run -75 capped submit job.jdl
    contains "$output" 'an event that is larger than http.reply_mib'
}
