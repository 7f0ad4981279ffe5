# shellcheck shell=bash disable=SC2016,SC2154
# For tests of what an account's start-up files do to its jobs. It needs hosts.bash.

# profile LINE...: alice's, for this test.
profile() {
    printf '%s\n' "$@" >"$HOSTS/home/alice/.profile"
}

# submit_as USER: waits for job.jdl, sets $id, and fails if the job does.
submit_as() {
    id=$(as "$1" cebatch submit --wait --output-dir out "${@:2}" job.jdl)
}

verdict_as() {
    as "$1" cebatch status --json "$id" | jq -r '"\(.state): \(.reason)"'
}

# As the real one, it changes the shell that calls it.
MODULE='module() { export LOADED=$2; }'

# check_that_module_loads [LINE_OF_PROFILE]
check_that_module_loads() {
    profile "$MODULE" "${1:-}" 'parts=(a b)' 'export FROM_PROFILE=${parts[1]}'
    echo 'module load site' >site.sh
    site "setup_files = $PWD/site.sh"
    script_job 'echo "$LOADED"; module load own; echo "$LOADED $FROM_PROFILE $USER $HOME"'
    submit_as alice
    equals "$(xargs <out/stdout)" 'site own b alice /home/alice'
}

check_that_profile_cannot_derail() {
    profile 'set -euC -o pipefail' 'shopt -s expand_aliases nullglob' "alias mkdir=false" 'cp() { false; }' 'IFS=o' \
        "trap 'exit 9' ERR" 'cd /usr' 'echo Welcome'
    script_job 'echo ran'
    submit_as alice
    equals "$(<out/stdout)" ran
}

check_that_submit_directory_is_not_needed() {
    profile
    job
    id=$(as alice sh -c "mkdir gone && cd gone && rmdir ../gone && cebatch submit $PWD/job.jdl")
    later=$(as alice sh -c "mkdir gone && cd gone && cebatch submit --hold $PWD/job.jdl && rmdir ../gone")
    as alice cebatch release "$later"
    for id in "$id" "$later"; do
        eventually 60 eval '[[ $(verdict_as alice) == done:* ]]'
    done
}

# The spool is in /tmp, which each host has to itself.
check_that_unseen_spool_is_named() {
    profile
    job "Executable = \"/bin/touch\"; Arguments = \"$PWD/ran\";"
    site 'spool_dir = /tmp/spool' 'settle_seconds = 1'
    submit_as alice --set site.transfer_attempts=1 || true
    contains "$(verdict_as alice)" 'its node does not see spool_dir'
    submit_as alice --set site.staging=none || true
    contains "$(verdict_as alice)" 'spool_dir: do the nodes see it?'
    [[ ! -e ran ]]
    as alice cebatch cancel "$id"
}
