#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What a change of the site file does to jobs.

load ../lib/common

@test "diff lists the jobs whose directives change, and those that are newly refused" {
    printf '%s\n' '[sge]' 'pe = smp' >old.conf
    printf '%s\n' '[site]' 'state_dir = /elsewhere' '[sge]' 'pe = threads' '[rule big]' 'max_cores = 8' >new.conf
    for cores in 1 4 16; do
        job "CpuNumber = $cores;" && mv job.jdl "$cores.jdl"
    done
    run -0 cebatch diff old.conf new.conf 1.jdl 4.jdl 16.jdl
    equals "${lines[*]:0:5}" '4.jdl   - #$ -pe smp 4   + #$ -pe threads 4 16.jdl   - accepted'
    contains "${lines[5]}" '+ refused: '
    equals "${lines[6]}" '2 of 3 jobs would change'
    equals "$(cebatch diff --json old.conf new.conf 1.jdl 4.jdl | jq -c '[.subject, .old.directives, .new.directives]')" \
        '["4.jdl",["#$ -pe smp 4"],["#$ -pe threads 4"]]'
    equals "$(cebatch diff old.conf old.conf ./*.jdl)" '0 of 3 jobs would change'
}

@test "diff reports a broken job and goes on, and stops at a broken site file" {
    echo '[site]' >old.conf
    printf '%s\n' '[site]' 'backend = slurm' >new.conf
    job
    echo 'Executable = ;' >broken.jdl
    run -65 cebatch diff old.conf new.conf broken.jdl job.jdl
    contains "$output" 'broken.jdl:1:'
    has_line "$output" '  - back end sge' '  + back end slurm'
    echo 'nonsense' >>new.conf
    run -78 cebatch diff old.conf new.conf job.jdl
    run -64 cebatch diff old.conf job.jdl
}
