#!/usr/bin/env bats
# The rules that the source and the manual keep to.

load ../lib/common

setup() {
    common_setup
    cd "$ROOT" || return
}

@test "each folder includes only those below it" {
    while read -r folder allowed; do
        strangers=$(grep -rnE '^#include "' "$folder" | grep -vE "\"($folder|$allowed)/" || true)
        equals "$strangers" ''
    done <<'END'
base base
jdl base
translators base|jdl
backends base|translators
gateway base|jdl|translators|backends
cron base|jdl|translators|backends
END
}

@test "back ends see what a job is and was granted, and not how it was read" {
    equals "$(grep -rnE '^#include "translators/' backends | grep -v '^backends/translate\.h:' |
        grep -vE '/(job|plan|site|words|cluster/fit|cluster/snapshot)\.h"' || true)" ''
}

@test "only the table of back ends reaches into a scheduler's folder" {
    for scheduler in sge pbs slurm local marathon myriad mesos; do
        family=$scheduler
        [[ $scheduler != mesos ]] || family='mesos|marathon|myriad'
        equals "$(grep -rn "^#include \"backends/$scheduler/" backends |
            grep -vE "^backends/(table\.c:|($family)/)" || true)" ''
    done
}

@test "base needs only libc, and renderers neither see JDL nor do I/O" {
    equals "$(grep -rlE '<(jansson|ini|libxml|curl|openssl|voms)' base jdl || true)" ''
    for renderer in backends/*/render.c backends/wrapper/wrapper.c backends/wrapper/shell.c backends/common/submission.c; do
        object=$BUILD/obj/${renderer%.c}.o
        equals "$(grep -o 'jdl/[a-z_]*\.h' "${object%.o}.d" | sort -u)" ''
        equals "$(nm -u "$object" | grep -wE 'open|fopen|stat|child_run|file_read|file_exists|getenv|time' || true)" ''
    done
}

@test "the lean program loads no large library" {
    equals "$(ldd "$BUILD/bin/cebatch" | grep -E 'xml|curl|ssl|crypto|voms' || true)" ''
}

@test "the manual's tables and examples are what the program prints (make docs rewrites them)" {
    tools/update-docs --check
}

@test "every diagnostic code is in the manual" {
    codes=$(find base jdl translators backends gateway cron cmd -name '*.[cl]' -exec cat {} + | tr -d '\n\t' |
        grep -oP 'diag_(error|warning|note|refusal)\([^";]*\K"[a-z-]+"(\s*:\s*"[a-z-]+")?' | grep -oP '[a-z-]+' | sort -u)
    (($(wc -l <<<"$codes") > 70))
    for code in $codes; do
        grep -qF "\`$code\`" docs/*.md || missing+=" $code"
    done
    equals "${missing:-}" ''
}

@test "every link in the manual leads to a file" {
    for page in README.md docs/*.md; do
        while read -r target; do
            [[ -e $(dirname "$page")/$target ]] || fail "$page links to $target"
        done < <(grep -oP '\]\(\K(?!https?:)[^)#]+' "$page")
    done
}

@test "every link to a section finds its heading" {
    for page in README.md docs/*.md; do
        while IFS='#' read -r target anchor; do
            sed -n 's/^##* //p' "$(dirname "$page")/${target:-${page##*/}}" | tr -cd '[:alnum:] _\n-' |
                tr '[:upper:] ' '[:lower:]-' | grep -qxF "$anchor" || fail "$page links to $target#$anchor"
        done < <(grep -oP '\]\(\K(?!https?:)[^)#]*#[^)]+' "$page")
    done
}

@test "the README lists every page" {
    for page in docs/*.md; do
        contains "$(<README.md)" "($page)"
    done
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
