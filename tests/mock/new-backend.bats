#!/usr/bin/env bats
# Builds cebatch with one more back end, tests/fixtures/toy.

load ../lib/common

@test "a back end is one folder and one row" {
    mkdir tree
    cp -R "$ROOT"/{Makefile,mk,tools,base,jdl,site,translators,store,backends,jobs,gateway,cron,cmd} tree
    cp -R "$ROOT/tests/fixtures/toy" tree/backends
    echo 'BACKEND(toy, "toy plaything")' >>tree/backends/backends.def
    make -s -C tree CFLAGS=-O0 build/bin/cebatch
    PATH=$PWD/tree/build/bin:$PATH

    job 'CpuNumber = 3;'
    run -0 cebatch submit --dry-run --backend toy job.jdl
    has_line "$output" '#TOY cores=3 colour=red'
    job 'BatchSystem = "Plaything";'
    run -0 cebatch submit --dry-run --set site.backends=toy --set toy.colour=blue job.jdl
    has_line "$output" '#TOY cores=1 colour=blue'
    contains "$(cebatch reference site-man)" 'The colour of every job.'

    # It can only render, and every other command says so.
    site '[site]' 'backend = toy'
    job ''
    for command in 'submit job.jdl' 'check job.jdl' probe init info 'status toy/1/1' 'cancel toy/1/1' report; do
        read -ra words <<<"$command"
        run cebatch "${words[@]}"
        ((status >= 64 && status <= 78)) || fail "$command gives $status: $output"
        contains "$output" toy
    done
}
