"""Each error in a rule file produces one diagnostic, at the line marked `# here` (default: the first)."""

import re
import textwrap
from dataclasses import fields

import pytest

import eggfold
from eggfold import rules as builtin_rules
from eggfold.cli import main
from eggfold.config.lint.linter import lint_rule_set
from eggfold.config.lint.ops import OpChecker
from eggfold.engine.errors import RuleWarning
from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.traits import TRAIT_VALIDATORS, Traits

HEADER = """\
from eggfold import *
arith, my, scf = Dialect("arith"), Dialect("my"), Dialect("scf")
x, y, z = variables("x y z")
"""
PROGRAM = """
func.func @f(%a: i32, %b: i32) -> (i32, i32, i32) {
  %c = arith.constant 3 : i32
  %0 = arith.muli %a, %b : i32
  %1 = "my.twice"(%a) : (i32) -> i32
  %2 = "my.twice"(%c) : (i32) -> i32
  return %0, %1, %2 : i32, i32, i32
}
"""
PURE_DECLARATION = "ops = declare(my.twice, effect=Effect.PURE)\n"

# The program has no arith.divsi, so these errors are detected although the rule never matches.
LOAD_TIME_ERRORS = {
    "r = rewrite(arith.adi(x, y), x)": "no op called arith.adi; did you mean arith.addi?",
    "r = rewrite(arith('andi orri')(x, x), x)": "did you mean arith.ori?",
    "r = rewrite(arith.divsi(x, y), arith.qqq(x))": "introduce it with declare",
    "@rewrite(arith.divsi(x, y))\ndef r(x):\n    return arith.shrs(x, x)  # here": "mean arith.shrsi?",
    PURE_DECLARATION + "r = rewrite(my.twise(x), x)  # here": "did you mean my.twice?",
    PURE_DECLARATION + "@meaning(my.twise)  # here\ndef m(op, x):\n    return x": "did you mean my.twice?",
    "r = rewrite(arith.divsi(x), x)": "arith.divsi takes 2 operands, but arith.divsi(x) has 1",
    "r = rewrite(arith.divsi(x, y, z, *ANY), x)": "has at least 3",
    "r = rewrite(arith.divsi(x, arith.negf(y, z)), x)": "arith.negf takes 1 operand,",
    "r = rewrite(arith.constant(1), 1)": "arith.constant takes 0 operands",
    "r = rewrite(arith.divsi(x, y), arith.addi(x))": "arith.addi takes 2 operands",
    PURE_DECLARATION
    + "m = meaning(my.twice)(lambda op, x: x)\nr = rewrite(my.twice(x, y), x)  # here": "takes 1 operand",
    "r = rewrite(arith.divsi(x, y), z)": "the pattern binds no variable called z; there is only x, y",
    "r = rewrite(arith.divsi(x, y), arith.addi(x, ANY))": "no variable called ANY",
    "r = rewrite(arith.divsi(x, y), arith.cmpi(x, y, predicate=z))": "no variable called z",
    "r = rewrite(arith.divsi(x, y), x, when=lambda z: True)": "the guard takes z",
    "@rewrite(arith.divsi(x, y))  # here\ndef r(x, rot):\n    return x": "did you mean root?",
    "@restructure(scf.if_(x))  # here\ndef r(op):\n    pass": "the op and an editor",
    "r = rewrite(arith.divsi(x, variables('root')), x)": "no variable can have that name",
    "r = rewrite(arith.divsi(x, y), x, when=x == y)": "the guard must be a def or a lambda",
    "r = rewrite(arith.divsi(x, y), x, when=lambda y: y == 1)": "compare y.integer",
    "@rewrite(arith.divsi(x, y))\ndef r(x, y):\n    return x if y != -1 else None  # here": "y.integer",
    "r = rewrite(arith.divsi(x, y), lambda x: x)": "decorate the function",
    "@rewrite(arith.divsi(x, y), x)  # here\ndef r(x):\n    return x": "but not both",
    "@rewrite  # here\ndef r(x):\n    return x": "a pattern must be an op",
    "r = rewrite(math.absi(x), x)": "make a dialect with Dialect",
    "r = rewrite(x, x)": "a pattern must be an op",
    "r = rewrite(arith.divsi(x, 'one'), x)": "'one' is not allowed in a pattern",
    "r = rewrite(arith.divsi(x, arith.constant), x)": "without its operands",
    "r = rewrite(arith.divsi(x, y), 'x')": "'x' is not a term",
    "r = rewrite(arith.divsi(x, y, type='i32'), x)": "takes a type",
    "r = rewrite(arith.divsi(x, y, scale=1.5), x)": "write constant(number, type)",
    "r = rewrite(arith('andi ori')(x, y), arith('andi ori')(y, x))": "name the choice once",
    "r = rewrite(arith.divsi(x, y), x, examples='func.func')": "a list of programs",
    "r = rewrite(arith.divsi(x, y), x + y)": "Python's operators build no terms",
    "r = rewrite(arith.divsi(x, y), -arith.addi(x, y))": "Python's operators build no terms",
    "r = rewrite(arith.divsi(x, y), x, when=y > 0)": "when=lambda",
    "r = rewrite(arith.divsi(x, y))": "rule r has no right side",
    "rewrite(arith.divsi(x, 1), x)": "until a variable holds it",
    "for k in (1, 2):\n    declare(my.twice, cost=k)  # here": "until a variable holds it",
    "for k in (1, 2):\n    r = rewrite(arith.divsi(x, k), x)  # here": "append it to a list",
    "r = {k: rewrite(arith.divsi(x, k), x) for k in (1, 2)}": "make r a flat list",
    "r = rewrite(arith.divsi(x, 1), x)\nr = rewrite(arith.divui(x, 1), x)  # here": "already taken at line 4",
    "r = rewrite(arith.divsi(x, 1), x)\n@rewrite(arith.divui(x, 1))\ndef r(x): x  # here": "at line 4",
    "r = rewrite(arith.divsi(x, 1), x)\ns = rewrite(arith.divui(x, 1), x, name='r')  # here": "already taken",
    "constant_fold = rewrite(arith.divsi(x, 1), x)": "already taken by the rule at",
    "ops = declare(my.twice, comutative=True)": "did you mean commutative?",
    "ops = declare(my.twice, pure=True)": "write effect=Effect.PURE",
    "ops = declare(my.twice, effect='pure')": "the trait effect must be an Effect",
    "ops = declare(my.twice, cost=-1)": "0 or more",
    "ops = declare(my.twice, properties='factor')": "a list of names",
    "ops = declare(my.twice(x), cost=1)": "without operands",
    "ops = declare(my, cost=1)": '"my.*"',
    "r = rewrite(arith.divsi(x, 1), x": "never closed",
}
REWRITE_TIME_ERRORS = {
    "r = rewrite(arith.muli(x, y), constant(1, I64))": "has type i64, but the matched op has type i32",
    "r = rewrite(arith.muli(x, y), [x, y])": "has 2 values",
    "r = rewrite(arith.muli(x, y), arith.negf(x), eager=True)": "'arith.negf' op operand #0 must be",
    "@rewrite(arith.muli(x, y))\ndef r(x):\n    return x.type.shape[3]  # here": "IndexError",
    "@rewrite(arith.muli(x, y))\ndef r(x, y):\n    return x * y  # here": "a matched value is not a number",
    "@rewrite(arith.muli(x, y))  # here\ndef r(x):\n    return 'x'": "is not a term",
    "r = rewrite(arith.muli(x, y), x, when=lambda y: y.integer > 0)": "NoneType",
    "ops = declare(my.twice)\nr = rewrite(my.twice(x), x)  # here": "not declared pure",
    "ops = declare(my.twice, cost=lambda op: op.attrs['n'])": "the cost of my.twice: KeyError",
    "ops = declare(my.twice, effect=Effect.PURE, constant=lambda op: 3)": (
        "must return constant(number, type)"
    ),
    PURE_DECLARATION
    + "@meaning(my.twice)\ndef m(op, x):\n    return x.twice()  # here": "the meaning of my.twice",
    PURE_DECLARATION + "@meaning(my.twice)  # here\ndef m(op, x):\n    return 6": "must return an element",
}


@pytest.fixture
def opt_command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.mlir").write_text(PROGRAM)

    def run_opt(text, header=HEADER):
        (tmp_path / "mine.py").write_text(header + textwrap.dedent(text) + "\n", encoding="utf-8")
        return main(["opt", "in.mlir", "--add-rules", "mine.py"]), *capfd.readouterr()

    return run_opt


@pytest.mark.parametrize(("text", "cause"), [*LOAD_TIME_ERRORS.items(), *REWRITE_TIME_ERRORS.items()])
def test_rule_error_is_reported_at_its_line(opt_command, text, cause):
    status, output, message = opt_command(text)
    line = (HEADER + text[: max(text.find("# here"), 0)]).count("\n") + 1
    assert (status, output) == (1, "")
    assert re.fullmatch(rf"mine\.py:{line}:\d+: error: .*{re.escape(cause)}.*\n", message), message


def test_file_without_rules_is_rejected(opt_command):
    status, _, message = opt_command("")
    assert status == 1 and message.startswith("mine.py:1:1: error: there are no rules")


def test_rule_that_built_invalid_op_is_named_first(opt_command):
    text = "good = rewrite(my.twice(x), x)\nbad = rewrite(arith.muli(x, y), arith.negf(x), eager=True)"
    assert opt_command(PURE_DECLARATION + text)[2].startswith(
        "mine.py:6:1: error: rule bad: the result is not valid MLIR"
    )


@pytest.mark.parametrize(
    ("dialect", "hint"), [("arit", "did you mean arith?"), ("quux", "declare(quux.addi, effect=Effect.PURE)")]
)
def test_unknown_dialect_gets_hint(opt_command, dialect, hint):
    with pytest.warns(RuleWarning, match=re.escape(hint)) as caught:
        assert opt_command(f"r = rewrite(Dialect('{dialect}').addi(x, 0), x)")[0] == 0
    assert [(warning.filename, warning.lineno) for warning in caught] == [("mine.py", 4)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        "rules = []\nfor k in (1,):\n    r = rewrite(arith.divsi(x, k), x)\n    rules.append(r)",
        "r = rewrite(arith.divsi(x, 1), x)\nr = [r, rewrite(arith.divui(x, 1), x)]",
        "on_division = rewrite(arith.divsi(x, 1))\n@on_division\ndef r(x):\n    return x",
        "@rewrite(arith.divsi(x, y))\ndef r(x, y, k=1):\n    y = y.integer\n    return x if y == 1 else None",
        "r = rewrite(arith.cmpi(x, x, predicate=y), 1, when=lambda y: y == 0)",
        "@rewrite(arith.divsi(variables('scf'), 1))\ndef r(scf):\n    return scf if scf.type else None",
        "ops = declare(arith.from_a_newer_mlir)\nr = rewrite(arith.from_a_newer_mlir(x, y, z), x)",
        "ops = declare('my.*', effect=Effect.PURE)\nr = rewrite(my.anything(x), x)",
        "r = rewrite(Dialect('llvm').add(*ANY, x, 0), x)",
        PURE_DECLARATION,
    ],
)
def test_valid_rule_file_is_accepted(opt_command, text):
    assert opt_command(text)[::2] == (0, "")


def test_rule_prints_go_to_stderr(opt_command):
    _, output, message = opt_command(
        "print('loaded')\nr = rewrite(arith.muli(x, y), x, when=lambda: print('asked'))"
    )
    assert output.startswith("module") and message.split()[:2] == ["loaded", "asked"]


def test_bom_and_crlf_do_not_change_diagnostic(opt_command):
    header = "\ufeff" + HEADER.replace("\n", "\r\n")
    assert opt_command("r = rewrite(arith.adi(x, y), x)", header) == opt_command(
        "r = rewrite(arith.adi(x, y), x)"
    )


def test_rule_objects_are_linted():
    x, y = eggfold.variables("x y")
    with pytest.raises(eggfold.EggfoldError, match="no variable called y"):
        eggfold.optimize("", add_rules=eggfold.rewrite(eggfold.Dialect("arith").divsi(x, 1), y))


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", builtin_rules.PHASES)
def test_builtin_rules_pass_lint(name):
    declarations = builtin_rules.load_dialects().declarations
    lint_rule_set(builtin_rules.load_rule_set(name), OpChecker(declarations, DeclaredDialects(declarations)))


def test_every_trait_has_validator():
    assert set(TRAIT_VALIDATORS) == {field.name for field in fields(Traits)}
