#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Other people's JDL files and expressions, read in place. They name real hosts: never submit one.

load ../lib/common

setup() {
    common_setup
    need_public
    INDEX=$SHARED/public/jdl/INDEX.tsv
}

@test "every normal and MPI file has the listed executable and cores" {
    count=0
    while IFS='|' read -r file executable cores; do
        job=$(cebatch describe "$SHARED/public/jdl/$file" 2>/dev/null) || fail "$file is refused"
        equals "$file $(jq -r .executable <<<"$job")" "$file $executable"
        [[ -z $cores ]] || equals "$file $(jq .cores <<<"$job")" "$file $cores"
        count=$((count + 1))
    done < <(awk -F '\t' '$2 == "normal" || $2 == "mpi" { print $1 "|" $3 "|" $4 }' "$INDEX")
    ((count > 80))
}

@test "every broken file is refused at the right line" {
    declare -A line_of=([AAROC-CODE-RADE-htk_example1.jdl]=15 [AAROC-CODE-RADE-example3-2.jdl]=30
        [AAROC-CODE-RADE-study6-par-48.jdl]=8 [IFCA-Advanced-Computing-mpi-start-integration.jdl]=9)
    equals "$(awk -F '\t' '$2 == "broken"' "$INDEX" | wc -l)" "${#line_of[@]}"
    for file in "${!line_of[@]}"; do
        run -65 cebatch describe "$SHARED/public/jdl/$file"
        contains "${lines[0]}" "$file:${line_of[$file]}:"
    done
}

@test "every parametric file and collection is translated" {
    while read -r file; do
        cebatch submit --dry-run "$SHARED/public/jdl/$file" >/dev/null
    done < <(awk -F '\t' '$2 == "parametric" || $2 == "collection" { print $1 }' "$INDEX")
}

@test "no file and no expression crashes a dry run" {
    count=0
    while IFS= read -r expression; do
        count=$((count + 1))
        printf 'Executable = "/bin/true"; CERequirements = %s\n' "$expression" >"bare$count.jdl"
        expression=${expression//\\/\\\\}
        printf 'Executable = "/bin/true"; CERequirements = "%s";\n' "${expression//\"/\\\"}" >"quoted$count.jdl"
    done <"$SHARED/public/cerequirements.txt"
    for file in ./*.jdl "$SHARED"/public/jdl/*.jdl; do
        status=0
        cebatch submit --dry-run "$file" >/dev/null 2>&1 || status=$?
        [[ $status == 0 || $status == 65 ]] || fail "$file: exit $status"
    done
}
