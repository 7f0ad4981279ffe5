#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Whose job it is: [vo] sections, and what a gateway's request may say about its submitter.

load ../lib/common
load ../lib/translate
load ../lib/gateway

ISSUER=https://atlas-auth.example.org/
WHO='[.vo, .identity_source, .vo_trusted, .vo_verified]'

# Rules that write what they see into the job script.
witness_rules() {
    for source in gateway account claimed; do
        site "[rule $source]" "when = identity_source == \"$source\"" "project = $source"
    done
    site '[rule atlas]' 'when = vo == "atlas" && vo_trusted' 'queue = atlas' \
        '[rule guest]' 'when = vo == "atlas" && !vo_trusted' 'queue = guests' \
        '[rule pilot]' "when = token_issuer == \"$ISSUER\" && token_subject == \"pilot\"" 'directive = -p -7'
}

@test "describe names the account, and a JDL's VO is a claim" {
    job
    equals "$(described '[.user, .group, .token_issuer, .token_subject]')" "[\"$(id -un)\",\"$(id -gn)\",null,null]"
    equals "$(described "$WHO")" '[null,null,false,false]'
    job 'VirtualOrganisation = "cms";'
    equals "$(described "$WHO")" '["cms","claimed",false,false]'
}

@test "users and groups give the VO, users first, and beat the JDL with a warning" {
    job 'VirtualOrganisation = "cms";'
    site '[vo none]' 'users = nosuch* x' 'groups = nosuch' '[vo vo.example.org]' "groups = other $(id -gn)"
    equals "$(described "$WHO")" '["vo.example.org","account",true,false]'
    site '[vo atlas]' "users = [$(id -un | cut -c 1)]*"
    equals "$(described "$WHO")" '["atlas","account",true,false]'
    contains "$(remarks job.jdl)" 'the account is for the VO atlas, which counts instead'
    equals "$(cebatch describe --set vo.atlas.users= --set 'vo.a.b.users=*' job.jdl | jq -r .vo)" a.b
}

@test "a [vo] section needs a name and known keys, and an issuer has one VO" {
    job
    run -78 cebatch describe --set vo.users=x job.jdl
    run -78 cebatch describe --set vo.atlas.user=x job.jdl
    contains "$output" 'did you mean users?'
    run -78 cebatch describe --set "vo.atlas.issuers=$ISSUER" --set "vo.cms.issuers=$ISSUER" job.jdl
    contains "$output" 'already an issuer of [vo atlas]'
}

@test "identity in an ad is a claim unless the site trusts that very attribute" {
    stand_in_schedulers
    witness_rules
    site '[vo atlas]' "issuers = $ISSUER" '[gateway]' 'trusted_attributes = orig_AuthTokenIssuer orig_authtokensubject'
    start_daemon
    renders sge 'x509UserProxyVOName="atlas"' '#$ -q guests' '#$ -P claimed'
    renders sge "AuthTokenIssuer=\"$ISSUER\"" '#$ -q guests' '#$ -P claimed'
    renders sge "VirtualOrganisation=\"cms\";AuthTokenSubject=\"x\";orig_AuthTokenIssuer=\"$ISSUER\";orig_AuthTokenSubject=\"pilot\"" \
        '#$ -q atlas' '#$ -P gateway' '#$ -p -7'
    renders sge "orig_AuthTokenIssuer=\"$ISSUER\";AuthTokenSubject=\"pilot\"" '#$ -q atlas'
    lacks "$(<script)" '-p -7'
}

@test "the account beats even a trusted attribute" {
    stand_in_schedulers
    witness_rules
    site '[vo atlas]' "users = $(id -un)" '[gateway]' 'trusted_attributes = VirtualOrganisation'
    start_daemon
    renders sge 'VirtualOrganisation="cms"' '#$ -q atlas' '#$ -P account'
    equals "$(jq -r .vo "$(grep -rl '"native_id"' --include='*.json' .)")" atlas
}

@test "under BLAH's daemon, CERequirements cannot pass for a trusted attribute" {
    witness_rules
    site '[gateway]' 'trusted_attributes = VirtualOrganisation'
    echo "VirtualOrganisation='atlas'" >variables
    has_line "$("$LIBEXEC/sge_submit.sh" -d -c /bin/true -C variables)" '#$ -q atlas' '#$ -P gateway'
    echo "VirtualOrganisation='\"atlas\"'" >variables
    has_line "$("$LIBEXEC/sge_submit.sh" -d -c /bin/true -C variables)" '#$ -q guests' '#$ -P claimed'
    sed -i "1i VirtualOrganisation='cms'" variables
    lacks "$("$LIBEXEC/sge_submit.sh" -d -c /bin/true -C variables)" '#$ -q'
}
