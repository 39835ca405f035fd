"""The checker derives test inputs from a rule's code, and reports the branches that it did not reach."""

import pytest

import eggfold
from eggfold import ANY, Dialect, analysis, constant, constants, refine, rewrite, variables
from eggfold.api.verification.rules.checker import RuleChecker
from eggfold.api.verification.rules.mlir_backend import BindingsBackend
from eggfold.cli import main
from eggfold.engine.ir.heads import HeadTable
from eggfold.rules.generic.instances import BOUNDARY_CASES

arith, hlo, math, vector = map(Dialect, ("arith", "stablehlo", "math", "vector"))
x, y = variables("x y")
c = constants("c")

MATRIX = "tensor<3x3xf32>"
PRODUCT = f"""func.func @f(%a: {MATRIX}, %b: {MATRIX}) -> {MATRIX} {{
  %r = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : ({MATRIX}, {MATRIX}) -> {MATRIX}
  return %r : {MATRIX}
}}"""
INSERT_EXTRACT = """func.func @f(%x: i32, %v: vector<4xi32>) -> i32 {
  %0 = vector.insert %x, %v[1] : i32 into vector<4xi32>
  %1 = vector.extract %0[1] : i32 from vector<4xi32>
  return %1 : i32
}"""


def get_verdict(rule):
    return eggfold.check(rule).verdicts[0]


def is_square_float(x, y, root):
    return x.type == y.type == root.type and root.type.element.kind == "float"


def is_same_modulo_32(root):
    insert_position, extract_position = (
        root.operands[0].attrs["static_position"],
        root.attrs["static_position"],
    )
    is_static = (
        len(insert_position) == len(extract_position) == 1 and min(*insert_position, *extract_position) >= 0
    )
    return is_static and insert_position[0] % 32 == extract_position[0] % 32


def invert_known_divisor(x, c):
    divisor = next((number for number in (2.0, 1000.0) if c.constant.equals(number)), None)
    return divisor and arith.mulf(x, constant(1 / divisor, x.type))


def make_doubling_rule(is_unsound_at):
    return rewrite(arith.addi(x, x))(lambda x: arith.muli(x, 3 if is_unsound_at(x.type) else 2))


RARELY_UNSOUND_RULES = {
    "commuted_product": rewrite(hlo.dot_general(x, y), when=is_square_float, examples=[PRODUCT])(
        lambda x, y, root: root.rebuild(y, x)
    ),
    "product_as_sum": refine(hlo.dot_general(x, y), hlo.add(x, y), when=is_square_float, examples=[PRODUCT]),
    "mask_of_64_bits": rewrite(arith.andi(x, 0xFFFFFFFFFFFFFFFF), x),
    "one_width": make_doubling_rule(lambda type: type.element.width == 16),
    "mentioned_width": make_doubling_rule(lambda type: type.element.width > 200),
    "odd_width": make_doubling_rule(lambda type: type.element.width % 2 and type.element.width > 4),
    "long_vector": make_doubling_rule(lambda type: type.kind == "vector" and type.count > 40),
    "hashed_constant": rewrite(arith.xori(arith.xori(x, c), c))(
        lambda x, c: 0 if c.integer in {987654321} else x
    ),
    "float_constant": refine(arith.divf(x, c))(invert_known_divisor),
    "lane_index": refine(
        vector.extract(vector.insert(x, ANY)), x, when=is_same_modulo_32, examples=[INSERT_EXTRACT]
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RARELY_UNSOUND_RULES)
def test_rule_unsound_on_rare_inputs_is_refuted(name):
    verdict = get_verdict(RARELY_UNSOUND_RULES[name])
    assert (verdict.kind, verdict.reason) == ("refuted", "the results differ")


@pytest.mark.slow
def test_unspecified_difference_is_unchecked():
    flagged = math.exp(x, fastmath="#arith.fastmath<afn>")
    verdict = get_verdict(refine(flagged, x))
    assert verdict.kind == "unchecked"
    assert "leaves open" in verdict.reason


def make_shift_rule(unsound_op):
    @analysis
    def count_leading_zeros(value):
        width = value.type.element.width
        if value.constant and value.constant.unsigned is not None:
            return width - value.constant.unsigned.bit_length()
        if value.op in arith.addi:
            return max(0, min(map(count_leading_zeros, value.operands)) - (unsound_op != "addi"))
        if value.op in arith.ori:
            counts = sorted(map(count_leading_zeros, value.operands))
            return counts[unsound_op == "ori"]
        if value.op == "gpu.thread_id":
            return 1
        return 0

    return rewrite(arith.shrsi(x, y), arith.shrui(x, y), when=lambda x: count_leading_zeros(x) > 0)


@pytest.mark.slow
@pytest.mark.parametrize("unsound_op", ["addi", "ori"])
def test_unsound_transfer_function_is_refuted(unsound_op):
    assert get_verdict(make_shift_rule(unsound_op)).kind == "refuted"


@pytest.mark.slow
def test_verdict_names_unreached_branch():
    verdict = get_verdict(make_shift_rule(None))
    line = make_shift_rule.__code__.co_firstlineno + 12
    assert (verdict.kind, verdict.unreached) == ("tested", [f"test_search.py:{line}"])
    assert f"no program reached a branch at test_search.py:{line}" in str(verdict)


def test_users_are_generated_for_rule_that_reads_them():
    def is_truncated(root):
        return bool(root.users) and all(user and user.op in arith.trunci for user in root.users)

    assert get_verdict(refine(arith.andi(x, 15), x, when=is_truncated)).kind == "refuted"


def test_partly_proved_rule_is_counted_separately():
    def build_shift(x, c):
        return arith.shli(x, c.constant.unsigned.bit_length() - 1)

    rule = refine(arith.muli(x, c), when=lambda c: (c.constant.unsigned or 0).bit_count() == 1)(build_shift)
    report = eggfold.check(rule)
    assert report.verdicts[0].is_partly_proved
    assert report.summary() == "1 rule: 0 proved, 1 partly proved, 0 tested, 0 refuted, 0 unchecked"


def test_constant_folding_does_not_make_rule_redundant():
    d = constants("d")
    rule = rewrite(
        arith.addi(arith.andi(c, d), arith.xori(arith.ori(c, d), 0)),
        arith.subi(arith.shli(arith.ori(c, d), 1), arith.xori(c, d)),
        when=lambda c: c.type.element.width > 1,
    )
    verdict = get_verdict(rule)
    assert (verdict.ok, verdict.follows_from) == (True, [])


@pytest.mark.parametrize(
    "code", ["sys.exit(0)", "rule = rewrite(arith.addi(x, 0), x, when=lambda x: sys.exit(0))"]
)
def test_rule_file_that_exits_fails_check(code, tmp_path, capsys):
    header = "import sys\nfrom eggfold import Dialect, rewrite, variables\n"
    (path := tmp_path / "exits.py").write_text(
        f'{header}arith, x = Dialect("arith"), variables("x")\n{code}\n'
    )
    assert main(["check", str(path)]) != 0
    assert "exits.py:4:1: error:" in "".join(capsys.readouterr())


def test_replacement_that_crashes_verifier_is_refuted():
    example = """func.func @f(%t: tensor<4xi32>) -> tensor<2x2xi32> {
      %s = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
      %r = tosa.reshape %t, %s : (tensor<4xi32>, !tosa.shape<2>) -> tensor<2x2xi32>
      return %r : tensor<2x2xi32>
    }"""
    reshape = Dialect("tosa").reshape
    assert get_verdict(refine(reshape(x, y), reshape(y, x), examples=[example])).kind == "refuted"


def test_boundary_cases_are_valid_programs():
    text = BOUNDARY_CASES.read_text()
    assert len(
        BindingsBackend(HeadTable(RuleChecker().registry.dialects)).parse_functions(text)
    ) == text.count("func.func")
    assert eggfold.optimize(eggfold.optimize(text).program).report.faults == []
