#!/usr/bin/env bats
# shellcheck disable=SC2034,SC1090,SC2016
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
        "$(sed -n '/^| Exit /,/^$/p' "$ROOT/docs/jobs.md" | cut -d '|' -f 2 | grep -oE '[0-9]+' | xargs)"
}

@test "only the common options may stand before the command" {
    job
    has_line "$(cebatch --site /dev/null --set=rule.a.queue=long --backend pbs submit --dry-run job.jdl)" '#PBS -q long'
    run -64 cebatch --strict submit job.jdl
    contains "$output" 'name a command before --strict'
    run -64 cebatch --site site.conf
    contains "$output" 'name a command before --site'
}
