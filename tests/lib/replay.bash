# shellcheck shell=bash disable=SC2016,SC2154
# Plays the exchanges that were recorded with BLAH 1.19.0 to our daemon. It needs gateway.bash.

RECORDED=$ROOT/tests/recorded/blahp-gateway

# What a gateway acts on: request id, code, field count, the words of a success and a job's status.
essence() {
    awk '{ print $1, $2, NF ($2 == 0 ? " " $3 : "") ($2 == 0 && NF == 5 ? " " $4 : "") }' <<<"${1//\\ /_}"
}

at_comment() { :; }

# replay NUMBER [SED_SCRIPT]: `differences` has the essence of each result that is meant to differ.
replay() {
    local line request expected is_pending=''
    while IFS= read -r line; do
        line=${line//@WORK@/$PWD}
        [[ ! $line =~ ^'> '.*(sge/2026[0-9]+/4711) ]] || line=${line/"${BASH_REMATCH[1]}"/$id}
        case $line in
        '#'*) at_comment "$line" ;;
        '> '*) request=${line#> } ;;
        '< $GahpVersion'*) ;;
        '< R') hear && equals "$reply" R ;;
        '< S') say "$request" && equals "$reply" S && is_pending=yes ;;
        '< S '[01]) [[ -n $is_pending ]] || { say RESULTS && equals "$reply" "${line#< }"; } ;;
        '< S $Gahp'*) say "$request" && [[ $reply == 'S $GahpVersion: 1.19.0 Mar 31 2008 '*',new_esc_format) $' ]] ;;
        '< S ASYNC'*) say "$request" && equals "${reply/ BLAH_PING/}" "${line#< }" ;;
        '< '[SE]' '*) say "$request" && equals "< $reply" "${line%\\r}" ;;
        '< '[0-9]*)
            await_result || return
            is_pending=''
            [[ $reply != *error\ sge/* ]] || id=${reply##* }
            expected=$(essence "${line#< }")
            equals "$(essence "$reply")" "${differences[${expected%% *}]:-$expected}"
            ;;
        esac || return
    done < <(sed "${2:-}" "$RECORDED/$1"-*.txt)
}
