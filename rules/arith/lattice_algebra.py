"""Boolean algebra, and the lattices of minimum and maximum."""

from eggfold.engine import Call, Term, rewrite, variables
from eggfold.rules.dialects import arith

RULE_SET = "algebra"

x, y, z = variables("x y z")
and_, or_, xor = arith.andi, arith.ori, arith.xori


def build_not(value: Term) -> Call:
    return xor(value, -1)


_PAIRS = [(and_, or_), (arith.minsi, arith.maxsi), (arith.minui, arith.maxui)]
_DUALS = [(f.names[0].partition(".")[2], f, g) for pair in _PAIRS for f, g in (pair, pair[::-1])]

absorptions = [rewrite(f(x, g(x, y)), x, name=f"absorb_{name}") for name, f, g in _DUALS]
factorings = [rewrite(f(g(x, y), g(x, z)), g(x, f(y, z)), name=f"factor_{name}") for name, f, g in _DUALS]
de_morgan = [
    rewrite(f(build_not(x), build_not(y)), build_not(g(x, y)), name=f"de_morgan_{name}")
    for name, f, g in _DUALS
]
complements = [
    rewrite(build_not(f(build_not(x), y)), g(x, build_not(y)), name=f"complement_{name}")
    for name, f, g in _DUALS
]
bounds = [rewrite(f(f(x, y), g(x, z)), f(x, y), name=f"bounded_{name}") for name, f, g in _DUALS]

factor_xor = rewrite(xor(and_(x, y), and_(x, z)), and_(x, xor(y, z)))
distribute_and = rewrite(and_(x, or_(y, z)), or_(and_(x, y), and_(x, z)))
contradiction = rewrite(and_(x, build_not(x)), 0)
excluded_middle = rewrite(or_(x, build_not(x)), -1)
or_of_complement_and = rewrite(or_(x, and_(build_not(x), y)), or_(x, y))
and_of_complement_or = rewrite(and_(x, or_(build_not(x), y)), and_(x, y))
xor_from_differences = rewrite(or_(and_(x, build_not(y)), and_(build_not(x), y)), xor(x, y))
xor_from_bounds = rewrite(and_(or_(x, y), build_not(and_(x, y))), xor(x, y))
without = arith.subi | xor
or_without_and = rewrite(without(or_(x, y), and_(x, y)), xor(x, y))
disjoint = arith("addi ori xori")
xor_with_and = rewrite(disjoint(xor(x, y), and_(x, y)), or_(x, y))

# The minimum and the maximum of two values are a permutation of those values.
symmetric = arith.addi | xor
both_bounds = [
    rewrite(symmetric(f(x, y), g(x, y)), symmetric(x, y), name=f"both_bounds_{name}")
    for name, f, g in _DUALS[::2]
]
