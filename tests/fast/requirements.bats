#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The logic of CERequirements.

load ../lib/common
load ../lib/translate

# wall_is SECONDS EXPRESSION...
wall_is() {
    for expression in "${@:2}"; do
        requires "$expression" 'Hours = 2;'
        equals "$expression: $(described .wall_seconds)" "$expression: $1"
    done
}

@test ">, >= and == request n, in either order, quoted or not" {
    wall_is 3600 "$W > 60" "$W >= 60" "$W == 60" "60 < $W" "60 <= $W" "${W#other.} > 60" "$W > \"60\""
    job "CERequirements = $W > 60;"
    equals "$(described .wall_seconds)" 3600
    job "Minutes = 60; CERequirements = strcat(\"$W > \", Minutes);"
    equals "$(described .wall_seconds)" 3600
}

@test "arithmetic, fractions, parentheses and lower case all count in a request" {
    wall_is 7200 "$W > 2*60" "$W > (120)" "${W,,} > 120" "$W >= Hours * 60" "$W / 60 >= self.Hours" "$W - 20 > 100"
    wall_is 5430 "$W > 90.5"
    wall_is 6 "$W > 0.1"
    equals "$(described .wall_seconds "$CASES/fractional-minutes.jdl")" 108030
}

@test "&& takes the largest request" {
    wall_is 36000 "$W > 600 && $W > 30" "$W > 30 && $W > 600" "$W == 600 && Walltime == 60"
    equals "$(described .wall_seconds "$CASES/two-bounds.jdl")" 36000
}

@test "|| takes the first alternative that the site can satisfy, and no limit last" {
    wall_is 36000 "$W > 600 || $W > 10" "$W == 0 || $W >= 600"
    equals "$(described .wall_seconds "$CASES/zero-means-unlimited.jdl")" 36000
    site '[glue]' 'GlueCEPolicyMaxWallClockTime = 300' "${TAGS#other.} = {\"B\"}"
    wall_is 600 "$W > 600 || $W > 10" "(Member(\"A\", $TAGS) && $W > 5) || (Member(\"B\", $TAGS) && $W > 10)"
    wall_is null "$W > 600 || $W == 0"
    requires "$W > 600"
    refused requirement-not-met
    contains "$stderr" 'the job asks for 600; the site offers 300'
}

@test "|| also steps past an alternative that a rule's maximum refuses" {
    site '[rule short]' 'max_wall_seconds = 1h'
    requires "$W > 600 || $W > 10"
    equals "$(directives job.jdl)" '-l h_rt=600'
}

@test "! is pushed inward, and an upper bound alone requests nothing" {
    wall_is 36000 "!($W <= 600)" "!($W < 600 || $RAM < 5)"
    wall_is null "!($W > 600)" "$W < 60" "$W > 0" "$W != 5"
    requires "$W < 60"
    contains "$(remarks job.jdl)" '[no-request]'
    site '[glue]' "${TAGS#other.} = {\"C\"}"
    requires "!Member(\"C\", $TAGS)" && refused requirement-not-met
    requires "!Member(\"D\", $TAGS)"
    equals "$(described .tags)$(remarks job.jdl)" '[]'
}

@test "a contradiction is an error" {
    requires "$W > 600 && $W < 60" && refused contradiction
    wall_is 3600 "$W >= 60 && $W <= 60"
}

@test "broken expressions are refused, not dropped" {
    requires "$W = 60" && refused syntax
    contains "$stderr" 'compare with =='
    requires "$W > 60 &&" && refused syntax
    requires "$W > 60 $RAM > 5" && refused syntax
    contains "$stderr" 'missing operator'
    requires 'Member("SW1")' && refused bad-expression
}

@test "GLUE 2 names keep their units and scope, dotted or not" {
    wall_is 3600 'other.GLUE2ComputingShareMaxWallTime > 3600' 'other.GLUE2.Computing.Share.MaxWallTime > 3600' \
        'other.GlueCEPolicyMaxObtainableWallClockTime > 60' 'Walltime == 3600' 'WALLTIME == "01:00:00"'
    requires 'other.GLUE2ComputingShareMaxCPUTime > 100 && other.GLUE2ComputingShareMaxMainMemory > 9000' 'CpuNumber = 8; SMPGranularity = 4;'
    equals "$(described '[.cpu_seconds, .ram_mib]')" '[800,4500]'
}

@test "negative and overflowing requests never reach a scheduler" {
    for expression in "$W > 99999999999999999999" "$W > -5" "$RAM > 1e30" "$W > 1e999"; do
        requires "$expression" && refused out-of-range
    done
    requires "$W > 9223372036854775807 * 2" && refused bad-expression
}

@test "the job's own attributes count, and a missing one is named" {
    equals "$(described .ram_mib "$CASES/own-attributes.jdl")" 8000
    equals "$(remarks --set sge.pe=smp "$CASES/own-attributes.jdl")" ''
    sed 's/PerCore = 2000;//' "$CASES/own-attributes.jdl" >job.jdl
    refused undefined-name
    contains "$stderr" 'no attribute PerCore'
}

@test "other terms ask [glue]: false refuses, unknown warns" {
    cp "$CASES/two-tags.jdl" job.jdl
    equals "$(described .tags)" '["MPI-START","OPENMPI"]'
    contains "$(remarks job.jdl)" '[requirement-unknown]'
    refused requirement-not-met --set "glue.${TAGS#other.}={\"MPI-START\"}"
    contains "$stderr" OPENMPI
    equals "$(remarks --set "glue.${TAGS#other.}={\"MPI-START\", \"openmpi\"}" job.jdl)" ''
    site 'cores_per_host = 8' '[glue]' 'GlueHostProcessorModel = "Intel Xeon"' 'GlueCEStateStatus = Production'
    requires 'regexp("Xe.n", other.GlueHostProcessorModel) && other.GlueCEStateStatus == "production" && other.GlueHostArchitectureSMPSize >= 8'
    equals "$(remarks job.jdl)" ''
}

@test "a misspelt GLUE name gets a hint" {
    requires 'other.GlueCEPolicyMaxWalClockTime > 31'
    contains "$(remarks job.jdl)" 'did you mean GlueCEPolicyMaxWallClockTime?'
}

@test "CPU time below wall time x cores is a warning" {
    requires "$W > 60 && $CPU > 60" 'CpuNumber = 4;'
    contains "$(remarks job.jdl)" '[cpu-time-short]'
    lacks "$(remarks --set site.cpu_time=core job.jdl)" '[cpu-time-short]'
}

@test "virtual memory below RAM is a note" {
    requires "$RAM > 8000 && $VMEM > 4000"
    contains "$(remarks --strict job.jdl)" 'note: 4000 MiB of virtual memory are less than the 8000 MiB of RAM'
    requires "$RAM > 8000 && $VMEM > 8000"
    equals "$(remarks job.jdl)" ''
}

@test "a request that || passes over is named" {
    requires "$W > 600 || $RAM > 2000"
    contains "$(remarks --strict job.jdl)" "note: another alternative of || is taken, so this is not used: $RAM > 2000"
    requires "$W == 0 || $W > 600"
    equals "$(remarks job.jdl)" ''
    site '[glue]' "${W#other.} = 300"
    contains "$(remarks job.jdl)" 'hint: the job asks for 600; the site offers 300'
    contains "$(remarks job.jdl)" "note: no wall time is requested, so the site's default applies"
    requires "$RAM > 5 && ($W > 200 || $W > 10)"
    contains "$(remarks --set rule.r.max_wall_seconds=1h job.jdl)" "not used: $W > 200"
}

@test "a broker's question about storage is unknown, not an error" {
    site 'use_requirements = yes'
    job "Requirements = $W > 5 && anyMatch(other.storage.CloseSEs, target.GlueSAStateAvailableSpace > 204800);"
    equals "$(described .wall_seconds)" 300
    contains "$(remarks job.jdl)" '[requirement-unknown]'
}
