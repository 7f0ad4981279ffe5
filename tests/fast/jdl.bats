#!/usr/bin/env bats
# shellcheck disable=SC1003,SC2016,SC2154
# JDL as people write it, and what is said of their mistakes.

load ../lib/common
load ../lib/translate

@test "brackets, comments, case, trailing commas and a missing last semicolon change nothing" {
    job 'Executable = "/bin/a"; CpuNumber = 4; OutputSandbox = {"x"};'
    clean=$(described 'del(.file)')
    printf '%s\n' '[ # one' 'EXECUTABLE = "/bin/" "a";; // two' '/* three' '*/ cpunumber = "4"; OutputSandbox = {"x",} ];' >a.jdl
    printf '\xef\xbb\xbfExecutable = "/bin/a";\r\nCpuNumber = 004;\r\nOutputSandbox = "x"\r\n' >b.jdl
    tr '\n' '\r' <a.jdl >c.jdl
    iconv -t UTF-16 job.jdl >d.jdl
    sed 's/ /\xc2\xa0/g' job.jdl >e.jdl
    for file in [a-e].jdl; do
        equals "$(described 'del(.file)' "$file")" "$clean"
    done
}

@test "describe has the documented fields and defaults, and reads standard input" {
    run -0 cebatch describe - <<<'Executable = "/bin/true"'
    equals "$(jq -c '[.schema, .executable, .arguments, .cores, .hosts, .whole_nodes, .gpus, .wall_seconds, .cpu_seconds, .ram_mib, .vmem_mib]' <<<"$output")" \
        '[1,"/bin/true",[],1,null,false,0,null,null,null,null]'
}

@test "strings decode three escapes, span lines, and take CREAM's three backslashes" {
    job "Arguments = \"'a\\nb' '\\\"' '\\\\' '\\t' one" 'two x\\\&y";'
    equals "$(described .arguments)" '["a\nb","\"","\\","\\t","one","two","x&y"]'
}

@test "bytes that are not UTF-8 still give JSON" {
    job $'JobName = "caf\xe9";'
    equals "$(described .name)" '"caf�"'
}

@test "all mistakes are reported at once, with line, column, caret and hint" {
    printf '%s\n' 'Executable = "/bin/true"' 'CpuNumber = ;' 'InputSandbox = {"a" 5};' 'StdOutput = “x”;' 'Rank = (1 + 2;' 'Name;' >job.jdl
    run -65 cebatch describe job.jdl
    equals "$(grep -o '^job.jdl:[0-9:]* error' <<<"$output" | cut -d : -f 2,3 | xargs)" '1:25 2:13 3:21 4:13 4:15 5:14 6:1'
    has_line "$output" '    CpuNumber = ;' '                ^' '    hint: strings take straight double quotes: "text"'
    contains "$output" "missing ')' before ;"
}

@test "a missing semicolon is shown at the end of its line" {
    run -65 cebatch describe "$CASES/missing-semicolon.jdl"
    contains "${lines[0]}" 'missing-semicolon.jdl:3:15: error: missing semicolon'
}

@test "a missing quote, bracket or comment end is named" {
    printf '%s\n' 'Executable = "/bin/true;' 'Arguments = "a";' >job.jdl
    run -65 cebatch describe job.jdl
    contains "${lines[0]}" 'job.jdl:1:14: error: this string runs on'
    run -65 cebatch describe - <<<'[ Executable = "x";'
    contains "$output" "missing ']'"
    run -65 cebatch describe - <<<'Executable = "x"; /* CpuNumber = 2;'
    contains "$output" '[unclosed-comment]'
}

@test "a mistake inside CERequirements is located inside the string" {
    printf '%s\n' 'Executable = "x"; CERequirements = "Member(\"A\", other.X) &&' '   other.Y > > 3";' >job.jdl
    run -65 cebatch describe job.jdl
    contains "$output" 'job.jdl:2:14: error: expected a value, found >'
}

@test "a comment inside CERequirements ends with its line" {
    requires "$W > 10"$'\n'"# && $W > 99"$'\n'"&& $RAM > 5"
    equals "$(described '[.wall_seconds, .ram_mib]')" '[600,5]'
}

@test "near misses get a hint, brokers' attributes one note, and the rest a warning" {
    job 'CpuNumbre = 4;' 'RetryCount = 3; Rank = 0; ShallowRetryCount = 1;' 'PerusalFileEnable = true;' 'Parameters = 3;' 'JobName = "a"; JobName = "b";'
    run -0 --separate-stderr cebatch describe job.jdl
    contains "$stderr" 'did you mean CpuNumber?'
    contains "$stderr" 'job.jdl:2:1: note: only brokers use RetryCount, Rank, ShallowRetryCount'
    contains "$stderr" 'job.jdl:3:1: warning: PerusalFileEnable is not used'
    contains "$stderr" 'job.jdl:4:1: warning: Parameters has no effect'
    contains "$stderr" 'job.jdl:5:1: warning: JobName is given again'
    equals "$(jq -r .name <<<"$output")" b
}

@test "--strict makes warnings errors, and leaves notes alone" {
    job 'RetryCount = 3;'
    cebatch submit --dry-run --strict job.jdl
    job 'CpuNumbre = 4;'
    refused unknown-attribute --strict
}

@test "Requirement, Requirements and CERequirements differ" {
    run -0 --separate-stderr cebatch describe "$CASES/singular-requirement.jdl"
    equals "$(jq .wall_seconds <<<"$output")" null
    contains "$stderr" 'singular-requirement.jdl:3:1: warning: Requirement is not a JDL attribute and requests nothing; CERequirements was probably meant'
    job "Requirements = $W > 31;"
    equals "$(described .wall_seconds)" null
    contains "$(remarks job.jdl)" '[requirements-unused]'
    site 'use_requirements = yes'
    equals "$(described .wall_seconds)" 1860
}

@test "values of the wrong type or range are refused" {
    for line in 'CpuNumber = 0;' 'CpuNumber = -2;' 'CpuNumber = 99999999999999999999;' 'GPUNumber = -1;'; do
        job "$line"
        refused out-of-range
    done
    for line in 'CpuNumber = "four";' 'CpuNumber = 2.5;' 'WholeNodes = "maybe";' 'Arguments = {"a"};'; do
        job "$line"
        refused wrong-type
    done
    job 'Environment = {"A B=1"};' && refused bad-environment
    job 'Environment = {"A"};' && refused bad-environment
    job "Arguments = \"it's\";" && refused unclosed-quote
    job 'StdOutput = "../x";' && refused bad-path
    job 'QueueName = "a -l h_rt=1";' && refused bad-name
    job 'InputSandbox = {"ftp://h/x"};' && refused bad-uri
    job 'InputSandbox = {"a/x", "b/x"};' && refused name-clash
    job 'OutputSandbox = {"a", "b"}; OutputSandboxDestURI = {"gsiftp://localhost/a"};' && refused output-destinations
}

@test "shell syntax in Arguments stays text, with a warning where it is unquoted" {
    job 'Arguments = "a; rm x $(id) `id` >y";'
    contains "$(remarks job.jdl)" '[shell-syntax]'
    job "Arguments = \"'a; b' '\$(id)'\";"
    equals "$(remarks job.jdl)" ''
}

@test "what cannot be run is a warning in describe and an error in submit" {
    for line in 'Type = "DAG";' 'JobType = "Interactive";'; do
        job "$line"
        run -0 cebatch describe job.jdl
        contains "$output" 'warning: '
        refused not-supported
    done
    contains "$(remarks - <<<'Type = "dag"; Nodes = [a = [file = "x"]]')" 'a DAG cannot be run'
}

@test "cores, nodes, hosts and granularity give the layout, and a contradiction is refused" {
    site 'cores_per_host = 16'
    while IFS='|' read -r attributes expected; do
        job "$attributes"
        equals "$attributes $(described '[.cores, .hosts, .cores_per_host, .whole_nodes]')" "$attributes $expected"
    done <<'END'
NodeNumber = 4;|[4,null,4,false]
CpuNumber = 2; NodeNumber = 4;|[2,null,2,false]
CpuNumber = 40;|[40,3,14,false]
CpuNumber = 40; JobType = "MPICH";|[40,null,null,false]
CpuNumber = 10; SMPGranularity = 4;|[10,3,4,false]
CpuNumber = 10; HostNumber = 4;|[10,4,3,false]
SMPGranularity = 4; HostNumber = 2;|[8,2,4,false]
CpuNumber = 8; SMPGranularity = 4; HostNumber = 2;|[8,2,4,false]
WholeNodes = true;|[16,1,16,true]
WholeNodes = true; HostNumber = 2; SMPGranularity = 8;|[32,2,16,true]
END
    job 'CpuNumber = 9; SMPGranularity = 4; HostNumber = 2;' && refused layout-contradiction
    job 'SMPGranularity = 48;' && refused too-many-cores
}

@test "usage, unreadable input and a wrong site file have their exit codes" {
    job
    run -64 cebatch submit
    run -64 cebatch sumbit job.jdl
    contains "$output" 'did you mean submit?'
    run -64 cebatch submit --dryrun job.jdl
    contains "$output" 'did you mean --dry-run?'
    run -64 cebatch submit --id ../x job.jdl
    run -64 cebatch submit --backend lsf job.jdl
    run -64 cebatch status 4711
    run -66 cebatch describe absent.jdl
    run -78 cebatch describe --site absent.conf job.jdl
    run -0 cebatch --backend slurm submit --dry-run job.jdl
    contains "$output" '#SBATCH'
    run -0 cebatch submit --help
    contains "$output" '--output-dir DIR'
}

@test "a backslash at the end of a line continues it, inside strings and outside" {
    job 'Arguments = "a \' '  b \\' ' c";' 'OutputSandbox = {"x", \ ' '"y"};' "CERequirements = \"$W > 5 && \\" "$RAM > 7;\";"
    sed 's/$/\r/' job.jdl >dos.jdl
    for file in job.jdl dos.jdl; do
        equals "$(described '[.arguments, .outputs, .wall_seconds, .ram_mib]' $file)" '[["a","b"," ","c"],["x","y"],300,7]'
    done
}

@test "a no-break space between arguments gets a warning" {
    job $'Arguments = "a\xc2\xa0b";'
    contains "$(remarks job.jdl)" 'no-break space, which does not separate them'
    job $'Arguments = "\'a\xc2\xa0b\'";'
    equals "$(remarks job.jdl)" ''
}

@test "an attribute that refers to itself is one mistake, and hides no other" {
    job 'JobName = jobName;' 'StdOutput = out;' 'CpuNumber = 2;'
    run -65 cebatch describe job.jdl
    equals "$(grep -o '^job.jdl:[0-9]*' <<<"$output" | xargs)" 'job.jdl:1 job.jdl:2'
    contains "$output" 'text needs double quotes: "out"'
}

@test "habits from other languages get a hint that fits" {
    while IFS='|' read -r text hint; do
        contains "$(remarks - <<<"$text")" "$hint"
    done <<'END'
Executable = '/bin/ls';|double quotes: "/bin/ls"
Executable = "/x"; InputSandbox = ["a", "b"];|a list takes braces
Executable = "/x"; ]|no [ is open here
[ Executable = "/x" ] [ Executable = "/y" ]|a second description begins here
Executable = "/x"; CERequirements = "other.GlueHostMainMemoryRAMSize > 2,000"|write numbers as 2000
Executable = "/x"; CERequirements = "Walltime > 5 & other.GlueHostMainMemoryRAMSize > 5"|joined with &&
Executable = "/x"; CERequirements = "Member('A', other.X)"|single quotes make a name
Executable = "/x"; CERequirements = Memebr("A", other.X)|did you mean member?
Executable = "/x"; Cores = 4;|did you mean CpuNumber?
Executable = "/x"; Memory = 2000;|other.GlueHostMainMemoryRAMSize >=
Executable = "/x"; Error = "e";|did you mean StdError?
END
}

@test "neither an open string nor another mistake hides the rest, inside CERequirements too" {
    printf '%s\n' '[' 'Executable = "/bin/true"' "CERequirements = \"$W > > 5\";" 'Arguments = "a;' 'StdOutput = "o";' \
        'CpuNumber = ;' 'StdError = "e; ' 'JobName = "n";' ']' >job.jdl
    run -65 cebatch describe job.jdl
    equals "$(grep -o '^job.jdl:[0-9:]* error' <<<"$output" | cut -d : -f 2,3 | xargs)" '2:25 3:56 4:13 6:13 7:12'
    run -65 cebatch describe - <<<'CERequirements = "Member("A", other.X)"; Executable = "/x";'
    equals "$(grep -c error: <<<"$output")" 1
}

# thousand_files: j/1000 to j/1999, of which some get a warning and some an error.
thousand_files() {
    mkdir j
    for n in {1000..1999}; do
        case $n in
        *33) echo 'Executable = ;' ;;
        *5) echo "Executable = \"/bin/$n\"; CpuNumbr = 2;" ;;
        *) echo "Executable = \"/bin/$n\";" ;;
        esac >"j/$n"
    done
}

@test "describe prints many files in the order given, and goes on past mistakes" {
    thousand_files
    run -65 cebatch describe j/* missing.jdl
    equals "$(grep '^{' <<<"$output" | jq -r .executable | xargs)" "$(printf '/bin/%s\n' {1000..1999} | grep -v '33$' | xargs)"
    equals "$(grep -c '^j/.*33:.* error:' <<<"$output") $(grep -c '^j/.*5:.*CpuNumbr' <<<"$output")" '10 100'
}

@test "describe reads standard input and a pipe once, wherever they stand among many files" {
    thousand_files
    for before in 1 2; do
        files=(j/1?0?)
        cebatch describe "${files[@]:0:before}" - <(echo 'Executable = "/bin/pipe";') j/1?[124]? >all <<<'Executable = "/bin/input";'
        equals "$(jq -r .executable all | sed -n "$((before + 1)),$((before + 2))p" | xargs)" '/bin/input /bin/pipe'
    done
}
