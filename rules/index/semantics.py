"""The semantics of index, whose folds must hold for both 32-bit and 64-bit indices."""

import operator

from eggfold.engine import SemanticsFunction, meaning
from eggfold.rules.arith.semantics import BINARY
from eggfold.rules.dialects import index
from eggfold.rules.generic.scalar_semantics import PREDICATE_NAMES, PREDICATES, make_shift_semantics

_ARITH_EQUIVALENTS = "add sub mul and or xor divs divu rems remu floordivs ceildivs ceildivu shrs shru"
_EXTREMA = "maxs maxu mins minu"

_FUNCTIONS: dict[str, SemanticsFunction] = {
    **{name: BINARY[f"{name}i"] for name in f"{_ARITH_EQUIVALENTS} {_EXTREMA}".split()},
    "shl": make_shift_semantics(operator.lshift),
    "casts": lambda op, x: x.sext(op.width),
    "castu": lambda op, x: x.zext(op.width),
    "sizeof": lambda op: op.make_index(op.target.index_width),
    "cmp": lambda op, x, y: PREDICATES[PREDICATE_NAMES.index(op.get_flags("pred")[-1])](x, y),
}

SEMANTICS = [meaning(index[name], portable=True)(function) for name, function in _FUNCTIONS.items()]
