#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# site.setup_files, on the local back end.
# Tests at a time: 4

load ../lib/common

setup() {
    common_setup
    site 'backend = local' "setup_files = $PWD/site.sh"
}

@test "bash sources the site's files and then a rule's, before the job's own variables and its program" {
    mkdir tools
    printf '#!/bin/bash\ngreet; echo "$ORDER $THREADS $DECLARED $OWN $*"; ls\n' >tools/tool
    chmod +x tools/tool
    cat >site.sh <<END
parts=(site "\$#")
export ORDER=\${parts[*]} THREADS=\$CEBATCH_CORES OWN=site PATH=$PWD/tools:\$PATH
declare -x DECLARED=yes
greet() { echo hello; }
export -f greet
echo chatter; cd /; set -euf; IFS=x
END
    echo 'ORDER+=" rule"' >rule.sh
    site '[rule wide]' 'when = cores > 1' "setup_files = $PWD/rule.sh"
    touch in.txt
    job 'Executable = "tool"; Arguments = "*.txt"; InputSandbox = "in.txt"; CpuNumber = 2;' \
        'Environment = "OWN=$OWN+job"; StdOutput = "o"; OutputSandbox = "o";'
    cebatch submit --wait --output-dir out job.jdl
    equals "$(xargs <out/o)" 'hello site 0 rule 2 yes site+job in.txt in.txt o'
}

@test "a file that fails, exits or is missing fails the job in its own words, and the program never runs" {
    job "Executable = \"/bin/touch\"; Arguments = \"$PWD/ran\";"
    while IFS='|' read -r text expected; do
        rm -f site.sh
        [[ -z $text ]] || echo "$text" >site.sh
        run -1 --separate-stderr cebatch submit --wait job.jdl
        contains "$(field "$output" reason)" "setup failed: $PWD/site.sh ended with status $expected"
    done <<'END'
echo 'no such module' >&2; false|1: no such module
exit 0|0
exec /bin/true|0
return 4|4
|1: it is missing or unreadable
END
    [[ ! -e ran ]]
}

@test "each task of an array is set up, and a path may start with a variable but not be relative" {
    echo 'export SET=up' >site.sh
    script_job 'echo "$SET $ParameterValue"' 'JobType = "Parametric"; Parameters = 2;'
    HOME=$PWD cebatch submit --wait --output-dir out --set 'site.setup_files=$HOME/site.sh' job.jdl
    equals "$(cat out/{0,1}/stdout | xargs)" 'up 0 up 1'
    run -78 cebatch submit --dry-run --set site.setup_files=site.sh job.jdl
    contains "$output" 'paths that start with / or a variable'
}
