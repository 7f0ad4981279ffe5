#!/usr/bin/env bats
# The rules that the source and the manual keep to.

load ../lib/common

setup() {
    common_setup
    cd "$ROOT" || return
}

FOLDERS=(base jdl site translators store backends jobs gateway cron cmd)

backend_names() {
    sed -n 's/^BACKEND(\([a-z0-9_]*\),.*/\1/p' backends/backends.def
}

# outside_of BACKEND: filters FILE:LINE:TEXT for files that must not know the back end.
# Marathon runs on Mesos, so the two share their code and their commands.
outside_of() {
    local family=$1
    [[ $1 != @(mesos|marathon) ]] || family='mesos|marathon'
    grep -vE "^(backends|cron|cmd)/($family)/" || true
}

@test "each folder includes only those above it, and gateway and cron not each other" {
    allowed=table
    for folder in "${FOLDERS[@]}"; do
        allowed+="|$folder"
        equals "$(grep -rnE '^#include "' "$folder" | grep -vE "#include \"($allowed)/" || true)" ''
    done
    equals "$(grep -rn '^#include "gateway/' cron || true)" ''
    equals "$(git ls-files '*.[chly]' | cut -d / -f 1 | sort -u | grep -vxE "$allowed|tests|bench" || true)" ''
}

@test "back ends see what a job is and was granted, and not how it was read" {
    equals "$(grep -rnE '^#include "(jdl|translators/read|translators/policy)/' backends || true)" ''
}

@test "only a scheduler's own folders include its headers or compare its name" {
    for name in $(backend_names); do
        equals "$(grep -rn "^#include \"backends/$name/" "${FOLDERS[@]}" | outside_of "$name")" ''
        equals "$(grep -rnE "(string_[a-z_]+|setting_is|str[a-z]*cmp|backend_named)\(.*\"$name\"|&${name}_backend" "${FOLDERS[@]}" |
            outside_of "$name")" ''
    done
}

@test "each source file has its header, unless it defines a command or a back end" {
    mapfile -t sources < <(find "${FOLDERS[@]}" -name '*.c' ! -path cmd/main.c)
    for source in "${sources[@]}"; do
        [[ -e ${source%.c}.h ]] || grep -qE '^const struct (command|backend) ' "$source" || unpaired+=" $source"
    done
    equals "${unpaired:-}" ''
}

@test "renderers neither see JDL nor do I/O" {
    for renderer in backends/*/render.c backends/wrapper/{wrapper,shell}.c backends/common/submission.c; do
        object=$BUILD/obj/${renderer%.c}.o
        equals "$(grep -o 'jdl/[a-z_]*\.h' "${object%.o}.d" | sort -u)" ''
        equals "$(nm -u "$object" | grep -wE 'open|fopen|stat|child_run|file_read|file_exists|getenv|time' || true)" ''
    done
}

@test "the program links no large library" {
    libraries=$(ldd "$BUILD/bin/cebatch")
    contains "$libraries" libjansson
    equals "$(grep -E 'xml|curl|ssl|crypto|voms|sqlite|pcre|libm\.' <<<"$libraries" || true)" ''
}

@test "only base/compat.c calls what glibc 2.17 lacks, and the RPM has the program's version" {
    equals "$(grep -rnE '\b(closefrom|close_range|sigabbrev_np|memfd_create|getrandom|getentropy|explicit_bzero|reallocarray|statx|renameat2|copy_file_range|gettid|strl(cpy|cat)|syscall)\(' \
        "${FOLDERS[@]}" | grep -v '^base/compat.c:' || true)" ''
    equals "cebatch $(sed -n 's/^Version: *//p' rpm/cebatch.spec)" "$(cebatch --version)"
}

@test "the manual's tables and examples are what the program prints (make docs rewrites them)" {
    tools/update-docs --check
}

@test "every diagnostic code is explained, once, in cmd/codes.def" {
    codes=$(find "${FOLDERS[@]}" -name '*.[cl]' -exec cat {} + | tr -d '\n\t' |
        grep -oP 'diag_(error|warning|note|refusal)\([^";]*\K"[a-z-]+"(\s*:\s*"[a-z-]+")?' | grep -oP '[a-z-]+' | sort -u)
    (($(wc -l <<<"$codes") > 70))
    explained=$(grep -oP '^CODE\("\K[a-z-]+' cmd/codes.def | sort)
    equals "$(comm -23 <(echo "$codes") <(echo "$explained") | xargs)" ''
    equals "$(uniq -d <<<"$explained")" ''
}

@test "every link in the manual leads to its file and heading" {
    python3 tests/lib/check_links.py README.md docs/*.md docs/*/*.md
    printf '%s\n' '# A b' '[1](#a-b) [2](#c) [3](absent.md)' >"$BATS_TEST_TMPDIR/page.md"
    run -1 python3 tests/lib/check_links.py "$BATS_TEST_TMPDIR/page.md"
    equals "$(printf '%s\n' "${lines[@]##* }" | xargs)" '#c absent.md'
}

@test "every page that the source or a message names exists" {
    while read -r page; do
        [[ -e $page ]] || fail "there is no $page"
    done < <(grep -rohE 'docs/[a-z/-]+\.md' "${FOLDERS[@]}" | sort -u)
}

@test "the manual's index lists every page, and a test follows every how-to" {
    for page in docs/*.md docs/*/*.md; do
        [[ $page == docs/README.md ]] || contains "$(<docs/README.md)" "(${page#docs/})"
        [[ $page != docs/howto/* ]] || contains "$(<tests/live/hosts-manual.bats)" "follow ${page#docs/}"
    done
}

@test "the pages and examples that release 48262a8 installed are still there" {
    ls docs/{architecture,check,classads,commands,cron,diagnostics,gateways,gridengine,installing,jdl}.md \
        docs/{jobs,limits,mesos,migration,pbs,performance,report,site-file,slurm,testing}.md docs/report.png \
        examples/{demo,hello.jdl,hello.sh,{gridengine,mesos,openpbs,slurm,torque-gpu}.conf} \
        examples/oversized-defaults/{bare.jdl,pbsnodes-x.xml,qmgr-print-server.txt}
}

@test "an account that cannot become root is told what to install, and may go on without" {
    ((EUID != 0)) || as_other=(setpriv --reuid nobody --regid nogroup --clear-groups)
    command -v dpkg-query || skip 'this is not Debian or Ubuntu'
    script=$(<tools/install-packages)
    # install_packages ARGUMENT...: with a sudo that refuses, and a list on standard input.
    install_packages() {
        "${as_other[@]}" bash -c "sudo() { return 1; }; $script" - "$@" - <<<$'dpkg\ncebatch-absent'
    }
    run -1 install_packages
    contains "$output" 'as root, run: apt-get install --no-install-recommends cebatch-absent'
    run -0 install_packages --if-possible
    contains "$output" 'nothing was installed'
}
