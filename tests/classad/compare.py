"""compare.py EVALUATOR SEED COUNT: cebatch's evaluator against HTCondor's on random expressions.

Expressions are built from the leaves up and compared at every step, so that a difference is
reported at the smallest expression that shows it. Deliberate ones are listed in docs/classads.md.
"""
import collections
import math
import random
import subprocess
import sys

import classad2

ATTRIBUTES = 'Four = 4; Half = 0.5; Word = "Ab"; Some = {1, "a", 2.5}; Inner = [x = Four; y = z]'
LEAVES = """0 1 2 3 7 60 64 4096 2147483648 9007199254740993 9223372036854775807 0.0 0.5 1.5 2.5
    1e3 1e308 .25 true FALSE undefined error "" "a" "A" "ab" "12" "-3" "2.5" "1e2" "7x" "i" "^a.*"
    "[0-9]+$" "a|b" "x" Four four Half Word Some Inner Missing Inner.x Inner.y Inner.Half self.Four {} {2,1}
    -1 -2.5 010 08 1e999 "\\t" "a\\\\b" """.split()
BINARY = "|| && | ^ & == != =?= =!= is isnt < <= > >= << >> >>> + - * / % ?:".split()
FUNCTIONS = {
    1: """string toLower toUpper size real int floor ceiling round min max isUndefined isError
        isBoolean isInteger isReal isString isList isClassAd""".split(),
    2: "member identicalMember regexp regexpMember strcat substr".split(),
    3: "ifThenElse substr regexp strcat".split(),
}
FORMS = (
    [f"(@ {operator} @)" for operator in BINARY]
    + [f"({operator}@)" for operator in "!~-+"]
    + [f"{name}({', '.join('@' * count)})" for count in FUNCTIONS for name in FUNCTIONS[count]]
    + ["(@ ? @ : @)", "{@, @}", "{@, @, @}", "(@)[@]", "[x = @]", "(@).x", "precedence"]
)
LITERAL_DIFFERENCES = {
    "Inner.Half": "a selection looks only in that record",
    "010": "leading zeros are decimal",
    "08": "leading zeros are decimal",
    r'"\t"': "other escapes than \\n, \\\" and \\\\ stay as written",
}
Value = collections.namedtuple("Value", "kind content")


def ask_htcondor(record):
    try:
        value = classad2.ClassAd(record).eval("Result")
    except classad2.ClassAdException:
        return Value("syntax", None)
    if isinstance(value, classad2.Value):
        return Value(value.name.lower(), None)
    for kind, python_type in ("boolean", bool), ("integer", int), ("real", float), ("string", str):
        if isinstance(value, python_type):
            return Value(kind, value)
    return Value("list" if isinstance(value, list) else "record", None)


def ask_cebatch(evaluator, record):
    print(record, file=evaluator.stdin, flush=True)
    kind, text = evaluator.stdout.readline().rstrip("\n").split(" ", 1)
    convert = {"boolean": int, "integer": int, "real": float, "string": str, "error": str}
    return Value(kind, convert[kind](text) if kind in convert else None)


def agree(ours, theirs):
    if ours.kind != theirs.kind:
        return False
    both_nan = ours.kind == "real" and math.isnan(ours.content) and math.isnan(theirs.content)
    return ours.kind == "error" or both_nan or ours.content == theirs.content


def deliberate(form, operands, ours, theirs):
    """The name of the known difference that this is, or None."""
    kinds = [value.kind for _, value in operands]
    integers = [value.content for _, value in operands if value.kind == "integer"]
    name = form.split("(")[0]
    if ours == ("error", "the number is too large"):
        return "overflow is an error"
    if ours == ("error", "division by zero"):
        return "division by zero is an error"
    if ours == ("error", "a list or record cannot become a string"):
        return ours.content
    if name and ours.kind == "error" and theirs.kind == "undefined" and "error" in kinds:
        return "an error among the arguments wins over undefined"
    if name in ("floor", "ceiling", "round") and kinds == ["undefined"] and ours.kind == "undefined":
        return "rounding undefined gives undefined"
    if form == "(@ >>> @)" and len(integers) == 2 and integers[0] < 0 and integers[1] % 64 == 0:
        return ">>> by no places changes nothing"
    if (name == "substr" or form == "(@)[@]") and any(abs(integer) >= 2**30 for integer in integers):
        return "positions have 64 bits"
    if form == "(@).x" and "self.Four" in operands[0][0]:
        return "a selection looks only in that record"
    return LITERAL_DIFFERENCES.get(form)


class Comparison:
    def __init__(self, evaluator, seed):
        self.evaluator = evaluator
        self.random = random.Random(seed)
        self.count = 0
        self.known = collections.Counter()
        self.unknown = collections.defaultdict(list)

    def check(self, form, text, operands):
        """The text and its value, if both evaluators agree on it."""
        record = f"[{ATTRIBUTES}; Result = {text}]"
        ours, theirs = ask_cebatch(self.evaluator, record), ask_htcondor(record)
        self.count += 1
        if agree(ours, theirs):
            return text, ours
        reason = deliberate(form, operands, ours, theirs)
        if reason:
            self.known[reason] += 1
        else:
            self.unknown[form, ours.kind, theirs.kind].append((text, ours, theirs))
        return None

    def chain(self):
        """Small numbers and operators without parentheses, which only precedence decides."""
        words = [str(self.random.randint(1, 9))]
        for _ in range(self.random.randint(2, 4)):
            words += [self.random.choice(BINARY + ["? 2 :", "? :", "- !"]), str(self.random.randint(1, 9))]
        return " ".join(words)

    def build(self, depth):
        if depth == 0 or self.random.random() < 0.3:
            leaf = self.random.choice(LEAVES)
            return self.check(leaf, leaf, [])
        form = self.random.choice(FORMS)
        if form == "precedence":
            return self.check(form, f"({self.chain()})", [])
        operands = [self.build(depth - 1) for _ in range(form.count("@"))]
        if not all(operands):
            return None
        if form == "(@).x" and operands[0][1].kind == "list":
            return None  # HTCondor's Python module crashes on these
        text = form.replace("@", "\0").replace("%", "%%").replace("\0", "%s")
        return self.check(form, text % tuple(t for t, _ in operands), operands)


def main(program, seed, count):
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as evaluator:
        comparison = Comparison(evaluator, int(seed))
        while comparison.count < int(count):
            comparison.build(3)
    for _, cases in sorted(comparison.unknown.items()):
        for text, ours, theirs in sorted(set(cases), key=lambda case: len(case[0]))[:3]:
            print(f"{text}: cebatch {ours.kind} {ours.content}; HTCondor {theirs.kind} {theirs.content}")
    for reason, times in comparison.known.most_common():
        print(f"deliberate, {times} times: {reason}")
    differences = sum(map(len, comparison.unknown.values()))
    print(f"{comparison.count} expressions, {differences} other differences from {classad2.version()}")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
