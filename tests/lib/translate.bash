# shellcheck shell=bash disable=SC2034,SC2154
# For tests that translate and submit nothing.

CASES=$ROOT/tests/cases
W=other.GlueCEPolicyMaxWallClockTime
CPU=other.GlueCEPolicyMaxCPUTime
RAM=other.GlueHostMainMemoryRAMSize
VMEM=other.GlueHostMainMemoryVirtualSize
TAGS=other.GlueHostApplicationSoftwareRunTimeEnvironment

# requires EXPRESSION LINE...: writes job.jdl with these CERequirements on line 1.
requires() {
    job "CERequirements = \"${1//\"/\\\"}\";" "${@:2}"
}

# described JQ_FILTER [FILE]
described() {
    exiting 0 cebatch describe "${2:-job.jdl}" 2>/dev/null | jq -c "$1"
}

# directives [OPTION]... FILE: those that ask for resources, on one line and without their prefix.
directives() {
    local script
    script=$(exiting 0 cebatch submit --dry-run "$@" 2>/dev/null) || return
    sed -nE '/^$/q; s/^#(\$|PBS|SBATCH) //p' <<<"$script" |
        grep -vE '^(-N |-ac |-S |-v CEBATCH|--job-name|--comment|--export|--no-requeue)' | paste -sd ' '
}

# remarks [OPTION]... FILE: the diagnostics of a dry run.
remarks() {
    { exiting '0 65' cebatch submit --dry-run "$@" >/dev/null || true; } 2>&1
}

# refused CODE [OPTION]...: a dry run of job.jdl exits 65 with this diagnostic, and prints no script.
refused() {
    run -65 --separate-stderr cebatch submit --dry-run "${@:2}" job.jdl
    equals "$output" ''
    contains "$stderr" "[$1]"
}
