"""The normal form of an affine map computes what the lowered map does, also after MLIR has parsed it."""

import random
from contextlib import suppress

import pytest

from eggfold import optimize
from eggfold.engine import AffineMap
from eggfold.engine.ir.affine import make_affine_dim, make_affine_symbol, to_affine_expr
from eggfold.frontends.mlir.conversion.affine import read_map
from eggfold.frontends.mlir.source import create_context, load_bindings
from eggfold.rules.analysis.affine_forms import AffineScope
from eggfold.rules.analysis.indexing import Index
from eggfold.rules.analysis.polynomials import Range

MIN, MAX = -(2**63), 2**63 - 1
EXTREMES = [
    value
    for divisor in (1, 1, 2, 3, 4, 6, 8, 16)
    for limit in (MIN // divisor, MAX // divisor)
    for value in range(limit - 2, limit + 3)
    if MIN <= value <= MAX
]
RANGES = {"a": Range(), "b": Range(0, 3), "c": Range(-8, 16, 4), "n": Range(1)}
SAMPLES = {"a": range(-50, 50), "b": range(4), "c": range(-8, 17, 4), "n": range(1, 9)}
UNBOUNDED_RANGES = {"a": Range(), "b": Range(0, 3), "c": Range(), "n": Range()}
EXTREME_SAMPLES = {
    "a": [*EXTREMES, *range(-9, 9), MIN, MIN, MAX, MAX],
    "b": range(4),
    "c": [*EXTREMES, *range(-30, 30), MIN, MIN, MAX, MAX],
    "n": [1, 1, 2, 3, 8, 2**31, 2**62, MAX],
}


def generate_expr(rng, depth):
    if depth == 0:
        return rng.choice(
            [
                make_affine_dim(0),
                make_affine_dim(0),
                make_affine_dim(1),
                make_affine_dim(2),
                make_affine_symbol(0),
                to_affine_expr(rng.randint(-9, 9)),
            ]
        )
    left, right = generate_expr(rng, depth - 1), generate_expr(rng, rng.randrange(depth))
    factor = rng.choice([1, 2, 3, 4, 4, 6, 8, 16, make_affine_symbol(0)])
    rounded = left // factor * factor
    sums = [left + right, left + right, left - right, right - rounded]
    return rng.choice([*sums, left * factor, left // factor, left % factor, left.ceildiv(factor)])


@pytest.fixture(scope="module")
def parse_map():
    ir = load_bindings()
    context = create_context(ir)
    return lambda map: read_map(ir, ir.Attribute.parse(str(map), context))


def evaluate_lowered(expr, dims, symbols):
    """Return the value of `expr` after `-lower-affine`. Raise `OverflowError` for poison."""
    if not expr.operands:
        return expr.evaluate(dims, symbols)
    x, y = (evaluate_lowered(operand, dims, symbols) for operand in expr.operands)
    if expr.kind == "*" and not MIN <= x * y <= MAX:
        raise OverflowError(f"{x} * {y}")
    if expr.kind == "ceildiv":
        result = -x // y if x == MIN else -(-x // y)
    else:
        result = (
            x + y
            if expr.kind == "+"
            else x * y
            if expr.kind == "*"
            else x // y
            if expr.kind == "floordiv"
            else x % y
        )
    return (result - MIN) % 2**64 + MIN


def evaluate_map(map, operands, point):
    inputs = [point[name] for name in operands]
    return evaluate_lowered(map.results[0], inputs, inputs[map.dims :])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("merges_duplicates", [True, False])
@pytest.mark.parametrize(("ranges", "samples"), [(RANGES, SAMPLES), (UNBOUNDED_RANGES, EXTREME_SAMPLES)])
def test_composed_map_refines_its_source(seed, merges_duplicates, ranges, samples, parse_map):
    rng, names, comparison_count = random.Random(seed), list(ranges), 0
    for _ in range(300):
        inner, outer = (
            parse_map(AffineMap(3, 1, (generate_expr(rng, rng.randint(0, 3)),))) for _ in range(2)
        )
        if make_affine_dim(0) not in outer.results[0].leaves():
            continue
        scope = AffineScope(ranges.get, merges_duplicates=merges_duplicates)
        try:
            map, operands = scope.build_map(
                scope.apply_map(outer, [*scope.apply_map(inner, names), *names[1:]])
            )
        except OverflowError:
            continue
        map = parse_map(map)
        for _ in range(60):
            point, expected = {name: rng.choice(values) for name, values in samples.items()}, None
            with suppress(OverflowError):
                expected = evaluate_map(outer, names, point | {"a": evaluate_map(inner, names, point)})
            if expected is not None:
                assert evaluate_map(map, operands, point) == expected, f"{outer} of {inner} at {point}"
                comparison_count += 1
    assert comparison_count > 3000


@pytest.mark.parametrize("seed", range(3))
def test_normal_form_is_stable(seed, parse_map):
    def normalize_map(map, operands):
        scope = AffineScope(ranges.get)
        return scope.build_map(scope.apply_map(map, operands))

    rng, ranges = random.Random(seed), RANGES | {"a": Range(-50, 50), "n": Range(1, 8)}
    stable_count = 0
    for _ in range(200):
        original = parse_map(AffineMap(3, 1, (generate_expr(rng, rng.randint(1, 5)),)))
        with suppress(OverflowError):
            form = normalize_map(original, list(ranges))
            assert normalize_map(*form) == form, str(original)
            stable_count += 1
    assert stable_count > 180


def test_equivalent_expressions_have_same_normal_form():
    x, y = Index.from_value("x"), Index.from_value("y")
    assert Index.to_map([y + 1 + x * 4 + 3]) == Index.to_map([x * 2 * 2 + 4 + y]) is not None
    assert y + (x + 1) * 4 == x * 3 + 4 + y + x


@pytest.mark.parametrize("divisor", [4, "n"])
def test_quotient_and_remainder_recombine(divisor):
    x = Index.from_value("x") + 7
    assert x // divisor * divisor + x % divisor == x
    assert x - x // divisor * divisor == x % divisor


def test_terms_are_fully_simplified():
    x = Index.from_value("x")
    assert (x * 8 // 4 - x).to_term() == "x"
    assert ((x * 8 - 3) % 4).to_term() == 1
    assert (x // 0).constant is None


@pytest.mark.slow
def test_composition_of_scaled_sums_has_bounded_depth():
    steps = "\n".join(f"%v{i + 1} = affine.apply affine_map<(d0) -> (d0 * 3 + 1)>(%v{i})" for i in range(300))
    result = optimize(f"func.func @f(%v0: index) -> index {{\n{steps}\nreturn %v300 : index }}")
    assert not result.report.faults
    assert 1 < result.program.count("affine.apply") <= 300 // 2
