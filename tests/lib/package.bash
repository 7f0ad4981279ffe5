# shellcheck shell=bash disable=SC2034,SC2064,SC1091
# What the checks of the RPM and of the tarball share. They work in a temporary directory.

set -Eeuo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d /tmp/cebatch-package.XXXXXX)
chmod 755 "$scratch"
trap '[[ ! -e $scratch/sge/env ]] || "$root/tools/gridengine-up" stop "$scratch/sge"; rm -rf "$scratch"' EXIT
trap 'echo "${0##*/}: FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR
unset CEBATCH_SITE X509_USER_PROXY

# run_on_gridengine PREFIX COMMAND...: the command, which stands for cebatch, follows the example job through a private cell.
run_on_gridengine() {
    local id
    [[ -e sge/env ]] || GE_PORT=$("$root/tools/free-port") "$root/tools/gridengine-up" start "$scratch/sge"
    . sge/env
    rm -rf state out
    printf '%s\n' '[site]' "state_dir = $scratch/state" 'poll_seconds = 1' '[sge]' 'bin_dir = /usr/lib/gridengine' 'pe = smp' >site.conf
    id=$(env -C "$1/share/doc/cebatch/examples" "${@:2}" submit --site "$scratch/site.conf" --hold --id k --output-dir "$scratch/out" hello.jdl)
    [[ $("${@:2}" status --site site.conf "$id") == *held* ]]
    "${@:2}" release --site site.conf "$id"
    env -C "$1/share/doc/cebatch/examples" "${@:2}" submit --site "$scratch/site.conf" --wait --id k --output-dir "$scratch/out" hello.jdl >/dev/null
    grep -q 'this job has 4 cores' out/hello.out
}
