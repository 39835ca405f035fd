"""Mutations of the source of the built-in rules."""

import ast
import copy
import hashlib
import keyword
import re
import sys
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path

from eggfold import rules as builtin_rules
from eggfold.engine import Rule
from eggfold.rules import dialects as dialect_names

MUTANT_COUNT = 320
PINNED_KEYS = frozenset(Path(__file__).with_name("sampled_mutants.txt").read_text().split())
"""The keys of the sample that docs/rule-verification.md reports on."""
OP_PAIRS = """addi:subi muli:addi andi:ori ori:xori xori:ori subi:addi shli:shrui shrui:shrsi shrsi:shrui
    extui:extsi extsi:extui divsi:divui divui:divsi remui:remsi remsi:remui maxsi:minsi minsi:maxsi
    maxui:minui minui:maxui addf:subf subf:addf mulf:divf divf:mulf add:sub sub:add mul:add
    re:im im:re min:max max:min any:all all:any"""
NAME_REPLACEMENTS = dict(pair.split(":") for pair in OP_PAIRS.split())
OPERATOR_REPLACEMENTS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
COMMUTATIVE = {"addi", "muli", "andi", "ori", "xori", "addf", "mulf", "add", "mul", "multiply"}
"""Swapping their operands changes nothing."""


@dataclass(frozen=True)
class Mutant:
    rule: Rule
    kind: str
    index: int
    """The position among the mutants of `rule` that have the same `kind`."""
    original: str
    mutated: str
    statement: ast.stmt

    @property
    def key(self):
        """An identifier that is independent of variable names, formatting and the location of the rule."""
        text = f"{self.index}/{erase_identifiers(self.original)}/{erase_identifiers(self.mutated)}"
        return f"{self.rule.name}/{self.kind}/{hashlib.sha256(text.encode()).hexdigest()[:6]}"

    def build_rule(self):
        """Execute `statement` in a copy of the globals of the rule's module, and return the mutated rule."""
        module = next(m for m in list(sys.modules.values()) if getattr(m, "__file__", None) == self.rule.file)
        names = dict(vars(module))
        exec(compile(ast.Module([self.statement], []), self.rule.file, "exec"), names)
        return replace(names[self.rule.name], name=self.rule.name)


def erase_identifiers(line):
    return re.sub(r"\b[A-Za-z_]\w*", lambda match: match[0] if keyword.iskeyword(match[0]) else "_", line)


def is_none(node):
    return isinstance(node, ast.Constant) and node.value is None


def is_match_failure(node):
    """Return whether `node` is `if ...: return None`, or the same with a bare `return`."""
    if not isinstance(node, ast.If) or node.orelse or not isinstance(node.body[0], ast.Return):
        return False
    return node.body[0].value is None or is_none(node.body[0].value)


def list_weaker_conditions(condition, outcome):
    """Return variants of `condition` that equal `outcome` more often: a constant, or one operand dropped."""
    if not isinstance(condition, ast.BoolOp) or isinstance(condition.op, ast.And) != outcome:
        return [ast.Constant(outcome)]
    others = ([value for value in condition.values if value is not dropped] for dropped in condition.values)
    return [ast.BoolOp(condition.op, values) if len(values) > 1 else values[0] for values in others]


def generate_changes(node):
    """Yield the kind of each change to `node`, and the fields that it replaces."""
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id=owner), attr=name), args=[first, second, *rest]):
            is_op = name == "rebuild" or hasattr(dialect_names, owner)
            is_unstarred = not any(isinstance(tree, ast.Starred) for tree in (first, second))
            if is_op and is_unstarred and name not in COMMUTATIVE and ast.dump(first) != ast.dump(second):
                yield "swap", {"args": [second, first, *rest]}
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            yield "constant", {"value": number + 1}
        case ast.Attribute(attr=name) if name in NAME_REPLACEMENTS:
            yield "op", {"attr": NAME_REPLACEMENTS[name]}
        case ast.Name(id=name, ctx=ast.Load()) if name in ("min", "max", "any", "all"):
            yield "op", {"id": NAME_REPLACEMENTS[name]}
        case ast.BinOp(op=operator) if type(operator) in OPERATOR_REPLACEMENTS:
            yield "op", {"op": OPERATOR_REPLACEMENTS[type(operator)]()}
        case ast.Compare(ops=[operator]) if type(operator) in OPERATOR_REPLACEMENTS:
            yield "op", {"ops": [OPERATOR_REPLACEMENTS[type(operator)]()]}
        case ast.keyword(arg="when"):
            yield "guard", {"value": ast.Constant(None)}
        case ast.If() if is_match_failure(node):
            yield from (("guard", {"test": test}) for test in list_weaker_conditions(node.test, False))
        case ast.IfExp() if is_none(node.body) or is_none(node.orelse):
            tests = list_weaker_conditions(node.test, is_none(node.orelse))
            yield from (("guard", {"test": test}) for test in tests)


@cache
def parse_file(file):
    return ast.parse(Path(file).read_text())


def find_statement(rule):
    """Return the assignment or function that defines `rule`, or None if `rule` is an element of a list."""
    for statement in parse_file(rule.file).body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.FunctionDef(name=name) if name == rule.name:
                return statement
    return None


def find_pattern(statement):
    declaration = statement.value if isinstance(statement, ast.Assign) else statement.decorator_list[0]
    return declaration.args[0] if isinstance(declaration, ast.Call) and declaration.args else ast.Pass()


def generate_mutants(rule):
    statement = find_statement(rule)
    nodes = list(ast.walk(statement)) if statement else []
    # Another subscript mostly raises an exception, which is too easy to detect.
    subscripts = {
        inner for node in nodes if isinstance(node, ast.Subscript) for inner in ast.walk(node.slice)
    }
    # Swapped in a pattern, operands of different types match nothing.
    pattern = set(ast.walk(find_pattern(statement))) if statement else set()
    is_scalar = all(name.startswith(("arith.", "index.")) for name in rule.pattern.ops.names)
    kind_counts = Counter()
    for index, node in enumerate(nodes):
        for kind, fields in generate_changes(node) if node not in subscripts else ():
            if kind == "swap" and node in pattern and not is_scalar:
                continue
            changed = copy.deepcopy(statement)
            vars(list(ast.walk(changed))[index]).update(copy.deepcopy(fields))
            ast.fix_missing_locations(changed)
            lines = zip(*(ast.unparse(tree).splitlines() for tree in (statement, changed)), strict=True)
            old, new = next((old, new) for old, new in lines if old != new)
            yield Mutant(rule, kind, kind_counts[kind], old.strip(), new.strip(), changed)
            kind_counts[kind] += 1


@cache
def get_sampled_mutants():
    """Return one mutant of each of `MUTANT_COUNT` rules, by key.

    Rules are chosen by the digest of their names. A rule's mutant is the one in `PINNED_KEYS`, or else the
    one whose key has the least digest.
    """

    def compute_digest(text):
        return hashlib.sha256(text.encode()).digest()

    def rank_mutant(mutant):
        return mutant.key not in PINNED_KEYS, compute_digest(mutant.key)

    rules = [rule for name in builtin_rules.PHASES for rule in builtin_rules.load_rule_set(name).rules]
    rules.sort(key=lambda rule: compute_digest(rule.name))
    mutants = (min(generate_mutants(rule), key=rank_mutant, default=None) for rule in rules)
    return {mutant.key: mutant for mutant in islice(filter(None, mutants), MUTANT_COUNT)}
