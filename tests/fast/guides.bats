#!/usr/bin/env bats
# shellcheck disable=SC2034,SC1090,SC2016,SC2013
# The manual pages and the completion script, which come from the code's tables.

load ../lib/common

# offers WORD...: what completion offers for the last word.
offers() {
    . <(exiting 0 cebatch reference bash-completion)
    COMP_WORDS=(cebatch "$@")
    COMP_CWORD=$#
    _cebatch || true
    echo "${COMPREPLY[*]}"
}

@test "completion offers commands, their own options, back ends, keys and operands" {
    equals "$(offers sub)" submit
    equals "$(offers --site x.conf desc)" describe
    equals "$(offers submit --dr)" --dry-run
    equals "$(offers describe --dr)" ''
    equals "$(offers status --ba)" --backend
    equals "$(offers submit --backend s)" 'sge slurm'
    equals "$(offers submit --backend = sl)" slurm
    equals "$(offers submit --set sge.pe_m)" 'sge.pe_multi_host='
    equals "$(offers reference gl)" glue
    equals "$(offers help cpu-)" cpu-time-short
}

@test "completion leaves file names to the shell" {
    equals "$(offers submit sub)" ''
    equals "$(offers --site sub)" ''
}

@test "cebatch(1) has every command and option that --help shows" {
    local page command option
    page=$(cebatch reference man | sed 's/\\-/-/g')
    for command in $(cebatch --help | awk '/^  [a-z]/ { print $1 }'); do
        contains "$page" ".SS \"cebatch $command "
        for option in $(cebatch "$command" --help | grep -oP '^  (-., )?\K--[a-z][-a-z]*'); do
            contains "$page" "\\fB$option\\fR"
        done
    done
    contains "$page" '\fB--explain\fR'
}

@test "cebatch.conf(5) has every key, and its example is a valid site file" {
    cebatch reference site-man >page
    equals "$(grep -oP '^\\fB\K\w+(?=\\fR = )' page)" "$(cebatch reference site-keys | grep -oP '^\| `\K\w+')"
    sed -n '/^\.EX/,/^\.EE/p' page | grep -v '^[.\\]' >example.conf
    job 'GPUNumber = 1;'
    has_line "$(cebatch submit --site example.conf --dry-run job.jdl)" '#PBS -q GPU'
}

@test "completion knows every command that --help shows, with its options" {
    local command
    for command in $(cebatch --help | awk '/^  [a-z]/ { print $1 }'); do
        contains " $(offers '') " " $command "
        equals "$(offers "$command" -- | tr " " "\n" | sort)" \
            "$(cebatch "$command" --help | grep -oP '^  (-., )?\K--[a-z][-a-z]*' | sort)"
    done
}

@test "cebatch(1) has every exit status of the manual" {
    equals "$(cebatch reference man | grep -oP '^\\fB\K\d+(?=\\fR$)' | xargs)" \
        "$(sed -n '/^| Exit /,/^<!/p' "$ROOT/docs/commands.md" | cut -d '|' -f 2 | grep -oE '[0-9]+' | xargs)"
}

@test "only the common options may stand before the command" {
    job
    has_line "$(cebatch --site /dev/null --set=rule.a.queue=long --backend pbs submit --dry-run job.jdl)" '#PBS -q long'
    run -64 cebatch --strict submit job.jdl
    contains "$output" 'name a command before --strict'
    run -64 cebatch --site site.conf
    contains "$output" 'name a command before --site'
}

@test "--help groups the commands by who needs them" {
    run -0 cebatch --help
    equals "$(cebatch help)" "$output"
    equals "$(grep '^For ' <<<"$output" | sort | uniq -d)" ''
    equals "$(awk '/^For / { group = $0 } $1 == "submit" || $1 == "ban" { print group }' <<<"$output")" \
        $'For anyone who submits jobs:\nFor the admin who runs it:'
}

@test "each command's help ends with examples, which use only its options" {
    local command help option
    for command in $(cebatch --help | awk '/^  [a-z]/ { print $1 }'); do
        help=$(cebatch help "$command")
        contains "$help" $'\nExamples:\n'"  cebatch $command"
        for option in $(grep '^  cebatch ' <<<"$help" | grep -oP ' \K--[a-z][-a-z]*'); do
            [[ $help =~ $'\n  '(-., )?${option}[[:space:]] ]] || fail "$command does not take $option"
        done
    done
}

@test "help explains a code and its fix, even when the site file is wrong" {
    site '[nonsense'
    run -0 cebatch help cpu-time-short
    contains "$output" 'What to do: Ask for more.'
    equals "$(cebatch help '[cpu-time-short]')" "$output"
    run -0 cebatch help history
    contains "$output" 'Usage: cebatch history'
    has_line "$output" '[history]'
    run -64 cebatch help cpu-time-shrot
    contains "$output" 'did you mean cpu-time-short?'
    run -64 cebatch help submit status
}

@test "each of BLAH's scripts answers --help, even when the site file is wrong" {
    local script flag
    site '[nonsense'
    for script in "$BUILD"/libexec/cebatch/{*.sh,*.py,blahpd}; do
        run -0 "$script" --help
        [[ ${lines[0]} == Usage:*" ${script##*/}"* ]] || fail "$script says: $output"
    done
    run -0 "$BUILD/libexec/cebatch/slurm_submit.sh" --help
    for flag in $(grep -oP '#define FLAGS "\K[^"]+' "$ROOT/gateway/flags.c" | grep -o '[a-zA-Z]'); do
        contains "$output" " -$flag"
    done
}

@test "a job's own --help reaches the job, through a script and past the hook" {
    run -0 --separate-stderr "$BUILD/libexec/cebatch/sge_submit.sh" -d -c /bin/true -t 60 -- --help
    has_line "$output" '#$ -l h_rt=60'
    run -0 --separate-stderr sh -c 'GlueCEPolicyMaxWallClockTime_Min=2; . "$2"' sge_submit.sh --help \
        "$BUILD/libexec/cebatch/sge_local_submit_attributes.sh"
    equals "$output" '#$ -l h_rt=120'
}
