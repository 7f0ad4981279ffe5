#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# DIRAC's dialect, and AliEn's. Jobs run on the local back end.
# Tests at a time: 4

load ../lib/common
load ../lib/translate

# dirac LINE...: writes job.jdl with a marker.
dirac() {
    job 'JobType = "User";' "$@"
}

run_here() {
    cebatch submit --backend local --wait --output-dir out "$@" job.jdl
}

@test "auto reads a file as DIRAC's on a marker, and names it" {
    for marker in 'JobType = User' 'NumberOfProcessors = 2' 'ExecutionEnvironment = {A=1}' 'MaxRAM = 2' 'Tags = {4GB}'; do
        job "$marker;" 'JobName = demo;' 'OutputSandbox = {std.out, std.err};'
        contains "$(remarks job.jdl)" "read as DIRAC's JDL, because of ${marker%% *}"
        equals "$(described .name)" '"demo"'
        contains "$(remarks job.jdl)" '[dialect]'
    done
    run -65 cebatch describe --dialect glite job.jdl
    run -65 cebatch describe --set site.dialect=glite job.jdl
}

@test "data, std.out, a syntax error and a job's own variable are no markers" {
    job 'OutputSandbox = {"std.out"}; InputData = {"/vo/a"};'
    contains "$(remarks job.jdl)" '[maybe-dirac]'
    lacks "$(remarks job.jdl)" '[dialect]'
    refused no-storage --dialect dirac
    job 'Executable = /bin/true;'
    run -65 cebatch describe job.jdl
    cebatch describe --dialect dirac job.jdl
    job 'NumberOfProcessors = 4; CpuNumber = NumberOfProcessors;'
    lacks "$(remarks job.jdl)" '[dialect]'
}

@test "a file with gLite's own stays gLite's, and a note names what looks like DIRAC's" {
    job 'Site = "x"; Arguments = strcat("a", "b");'
    equals "$(described .arguments)" '["ab"]'
    for line in 'JobType = "Parametric"; Parameters = {"a"}; Arguments = "%s";' \
        'VirtualOrganisation = "vo"; Tags = {"8Processors"};' 'OutputSandbox = {std.out};'; do
        job "$line"
        contains "$(remarks job.jdl)" '[maybe-dirac]'
        lacks "$(remarks job.jdl)" '[dialect]'
    done
}

@test "a list of one entry is that entry, and text after a list is refused" {
    dirac 'Executable = {"/bin/ls"}; JobName = { x }; NumberOfProcessors = {2};'
    equals "$(described '[.executable, .name, .cores]')" '["/bin/ls","x",2]'
    dirac 'JobName = {a, b};'
    refused wrong-type
    dirac 'Parameters = {a, b} Arguments = %s;'
    refused missing-semicolon
    dirac 'ExecutionEnvironment = {A=${X}, "B=${Y}", C=${Z} };'
    equals "$(described .environment)" '["A=${X}","B=${Y}","C=${Z}"]'
    dirac 'OutputSandbox = {"a" "b"};'
    contains "$(remarks job.jdl)" '[missing-comma]'
}

@test "a sequence of lists fills in a list, with or without quotes" {
    for written in '%(f)s' '"%(f)s"' '{%(f)s}' '{"%(f)s"}'; do
        dirac "OutputSandbox = $written; Parameters = 2; Parameters.f = {{a, b}, {c}};"
        equals "$(described .outputs | paste -s)" $'["a","b"]\t["c"]'
        lacks "$(remarks job.jdl)" warning:
    done
}

@test "OutputPath may be a list of one or a logical name, and remarks on data name the data" {
    site '[dirac]' "storage_uri = $PWD/se"
    for path in '{"/my/out"}' LFN:/vo/whole; do
        dirac "OutputData = std.out; OutputPath = $path; Owner = al; VirtualOrganization = vo;"
        run_here
    done
    equals "$(find se -type f | sort | xargs)" 'se/vo/user/a/al/my/out/std.out se/vo/whole/std.out'
    dirac 'InputData = {/vo/a/x, /vo/b/x}; OutputData = /vo/y;'
    refused name-clash
    contains "$stderr" 'entries of InputData'
    contains "$stderr" 'OutputData must stay'
    dirac 'OutputData = {[OutputFile = "x"]};'
    refused wrong-type
}

@test "a size of memory whose unit is in doubt is remarked on" {
    job 'MaxRAM = 512;'
    contains "$(remarks job.jdl)" 'a smaller one for GB'
    job 'MinRAM = 2; MaxRAM = 4;'
    contains "$(remarks job.jdl)" 'only 4 MB'
}

@test "AliEn's JDL is refused with one message" {
    job 'Executable = "/alice/cern.ch/user/a/al/bin/run.sh"; Price = 1;'
    refused alien-jdl
    job 'OutputDir = "/alice/sim/out";'
    refused alien-jdl
    job 'Arguments = "/alice/cern.ch/user/a/al/data";'
    lacks "$(remarks job.jdl)" '[alien-jdl]'
    job 'Executable = "aliroot.sh"; Packages = {"VO_ALICE@AliPhysics::v1"}; TTL = 3600; Split = "se";'
    refused alien-jdl
    equals "$(grep -c 'error:' <<<"$stderr")" 1
}

@test "CRLF and a byte-order mark change nothing" {
    clean=$(described 'del(.file)' "$ROOT/examples/dirac.jdl")
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$ROOT/examples/dirac.jdl"; } >job.jdl
    equals "$(described 'del(.file)')" "$clean"
}

@test "lists, counts, factors and named sequences make one job for each value" {
    job 'Arguments = "%s"; Parameters = {a, b, c};'
    equals "$(described '.arguments[]' | xargs)" 'a b c'
    job 'Arguments = "%s"; Parameters = 3; ParameterStart = 2; ParameterFactor = 2; ParameterStep = 1;'
    equals "$(described '.arguments[]' | xargs)" '2 5 11'
    dirac 'Arguments = "%(f)s-%(x)s"; Parameters = 2; Parameters.f = {p, q}; ParameterStart.x = 0.5; ParameterFactor.x = 4;'
    equals "$(described '.arguments[]' | xargs)" 'p-0.5 q-2.0'
    dirac 'JobName = j%n; Parameters = 11;'
    equals "$(described .name | sed -n '1p; $p' | xargs)" 'j00 j10'
    dirac 'Parameters = 3; Parameters.f = {p, q};'
    refused out-of-range
    dirac 'Arguments = "%s"; Parameters = {"a b"};'
    contains "$(remarks job.jdl)" '[dirac-differs]'
}

@test "processors, tags and MaxRAM become cores and memory on one host" {
    site 'backend = slurm'
    job 'Tags = {"8Processors", "4GB"};'
    contains "$(directives job.jdl)" '--mem=4000M'
    equals "$(described .cores)" 8
    job 'NumberOfProcessors = 3; MinNumberOfProcessors = 6; MaxRAM = 2;'
    contains "$(directives job.jdl)" '--mem=2000M'
    equals "$(described .cores)" 3
    job 'MinNumberOfProcessors = 2; MaxNumberOfProcessors = 6;'
    equals "$(described .cores)" 2
    dirac 'WholeNode = yes;'
    contains "$(directives job.jdl)" --exclusive
    dirac 'Tags = GPU;'
    contains "$(remarks job.jdl)" '[requirement-unknown]'
}

@test "CPUTime is wall time by the site's power, and no limit without it" {
    dirac 'CPUTime = 45000;'
    contains "$(remarks job.jdl)" 'dirac.cpu_power is not set'
    equals "$(described '[.wall_seconds, .cpu_seconds]')" '[null,null]'
    site '[dirac]' 'cpu_power = 12.5'
    equals "$(described '[.wall_seconds, .cpu_seconds]')" '[3600,null]'
    run -78 cebatch describe --set dirac.cpu_power=0 job.jdl
}

@test "the default streams come back, with the environment and the job's id" {
    printf '#!/bin/sh\necho "$A|$B|$DIRAC_PROCESSORS|${DIRACJOBID:+id}"; [ "$1" = "$DIRACJOBID" ] && echo same >&2\n' >run.sh
    dirac 'Executable = run.sh; Arguments = %j; InputSandbox = run.sh; OutputSandbox = {std.out, std.err};' \
        "ExecutionEnvironment = {A=1%2C2%27, \"B=\$HOME \`x\`\"};"
    run_here
    equals "$(cat out/std.out out/std.err)" "1,2'|\$HOME \`x\`|1|id"$'\nsame'
}

@test "a job whose Arguments need a shell is told so" {
    dirac 'Executable = /bin/echo; Arguments = "abc | tr b x"; OutputSandbox = std.out;'
    contains "$(remarks job.jdl)" 'site.shell_arguments = yes'
    run_here --set site.shell_arguments=yes
    equals "$(<out/std.out)" axc
}

@test "logical names are fetched from the storage, and OutputData goes there after success only" {
    mkdir -p se/vo/in
    echo one >se/vo/in/a
    echo two >se/vo/in/b
    printf '#!/bin/sh\ncat a b | tee r.dat >s.dat; exit "$1"\n' >run.sh
    dirac 'Executable = run.sh; Arguments = 1; InputSandbox = {run.sh, LFN:/vo/in/a}; InputData = /vo/in/b;' \
        'OutputData = {r.dat, LFN:/vo/out/s.dat}; OutputPath = p; Owner = alice; VirtualOrganization = vo;'
    refused no-storage
    site '[dirac]' "storage_uri = $PWD/se"
    run -1 run_here
    equals "$(ls se/vo)" in
    sed -i 's/Arguments = 1/Arguments = 0/' job.jdl
    run_here
    equals "$(cat se/vo/user/a/alice/p/r.dat se/vo/out/s.dat | xargs)" 'one two one two'
    dirac 'OutputData = never;'
    run -1 run_here
    contains "$output" 'has not written its OutputData never'
    dirac 'InputData = /vo/../../x;'
    refused bad-path
    dirac 'Parameters = 2; OutputData = LFN:/vo/same;'
    contains "$(remarks job.jdl)" '[output-overwritten]'
}

@test "directories are copied, and archives unpacked inside the job's directory only" {
    mkdir -p lib/deep code outside first second/link
    echo one >lib/deep/a
    echo two >code/b
    tar -czf code.tgz code
    dirac 'Executable = /bin/cat; Arguments = "lib/deep/a code/b"; InputSandbox = {lib/, code.tgz}; OutputSandbox = std.out;'
    run_here
    equals "$(xargs <out/std.out)" 'one two'

    touch code.txz
    dirac 'Executable = run.sh; InputSandbox = code.txz;'
    lacks "$(remarks job.jdl)" '[not-in-sandbox]'

    ln -s "$PWD/outside" first/link
    touch second/link/file
    tar -C first -cf 1.tar link
    tar -C second -cf 2.tar link/file
    dirac 'InputSandbox = {1.tar, 2.tar};'
    run run_here
    equals "$(ls outside)" ''
    tar -P --transform 's,^,../,' -cf up.tar code/b
    dirac 'InputSandbox = up.tar;'
    run -1 run_here
    contains "$output" 'the archive up.tar cannot be unpacked'
}

@test "input past a limit is refused" {
    dirac 'Parameters = 10001;'
    refused out-of-range
    dirac "$(seq -f 'A%g = 1;' 1001)"
    refused too-large
    dirac 'Parameters = 1;' "$(seq -f 'ParameterStart.a%g = 1;' 101)"
    refused too-large
    dirac 'Parameters = 70; ParameterFactor = 2;'
    refused out-of-range
}
