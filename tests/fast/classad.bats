#!/usr/bin/env bats
# Values that the comparison with HTCondor (make check-classad) settled, kept where CI sees them.

load ../lib/common

# gives EXPRESSION VALUE
gives() {
    job "X = $1;" 'JobName = isError(X) ? "error" : isUndefined(X) ? "undefined" : string(X);'
    equals "$1 is $(cebatch describe job.jdl | jq -r .name)" "$1 is $2"
}

@test "expressions have the values that HTCondor gives them" {
    gives '5 ?: 1 - 1' 4
    gives '5 ? : 1 - 1' 5
    gives '9 ?: 5 < 3' false
    gives 'identicalMember(Missing, {1, undefined})' true
    gives 'identicalMember(Missing, {1})' false
    gives 'regexpMember(60, {})' error
    gives 'min({true, 4})' 1
    gives '1e308 * 2.5' error
    gives '-0.0' -0.0
}

@test "expressions differ from HTCondor's where the manual says so" {
    gives '9223372036854775807 + 2' error
    gives 'int(1e308)' error
    gives '-2.5 / 0' error
    gives 08 8
    gives '"\t"' '\t'
    gives '[a = 1; b = [c = 2].a].b' undefined
    gives 'string({1})' error
    gives 'floor(Missing)' undefined
    gives 'strcat(Missing, error)' error
    gives 'size(substr("a", 2147483648))' 0
    gives '-1 >>> 64' -1
    gives 'regexp("^a+?$", "")' true
    gives '{[a = 1]}.a' error
}
