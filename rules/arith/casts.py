"""Casts between integers, and bitcasts. In arith an index has 64 bits; in index, 32 or 64."""

from eggfold.engine import Replacement, Value, rewrite, variables
from eggfold.rules.dialects import arith, index
from eggfold.rules.generic.scalar_patterns import get_bit_width, is_index

RULE_SET = "folds"

x, y, middle = variables("x y middle")
extend, index_cast = arith("extsi extui"), arith("index_cast index_castui")
bitwise, portable_cast = arith("andi ori xori"), index("casts castu")

extend_twice = rewrite(extend(extend(x)), extend(x), eager=True)
extsi_of_extui = rewrite(arith.extsi(arith.extui(x)), arith.extui(x), eager=True)
trunci_twice = rewrite(arith.trunci(arith.trunci(x)), arith.trunci(x), eager=True)


@rewrite(arith.trunci(extend(x)), eager=True)
def trunci_of_extension(root: Value, x: Value) -> Replacement:
    """Extending and then truncating is one cast from the source to the result width, or none if equal."""
    if get_bit_width(root) == get_bit_width(x):
        return x
    return extend(x) if get_bit_width(root) > get_bit_width(x) else arith.trunci(x)


bitwise_of_extensions = rewrite(
    bitwise(extend(x), extend(y)), extend(bitwise(x, y)), when=lambda x, y: x.type == y.type
)

index_cast_of_extsi = rewrite(arith.index_cast(arith.extsi(x)), arith.index_cast(x), eager=True)
index_cast_of_extui = rewrite(index_cast(arith.extui(x)), arith.index_castui(x), eager=True)
trunci_of_index_cast = rewrite(arith.trunci(index_cast(x)), index_cast(x), eager=True)

# A round trip is the identity only if the type of `middle` is at least as wide as that of `x`.
index_cast_round_trip = rewrite(
    arith("index_cast index_castui")(middle @ index_cast(x)),
    x,
    when=lambda root, middle, x: root.type == x.type and get_bit_width(middle) >= get_bit_width(x),
)
portable_cast_round_trip = rewrite(
    index("casts castu")(middle @ portable_cast(x)),
    x,
    when=lambda root, middle, x: (
        root.type == x.type and (32 if is_index(middle) else get_bit_width(middle)) >= get_bit_width(x)
    ),
)

bitcast_to_same = rewrite(arith.bitcast(x), x, when=lambda root, x: root.type == x.type)
bitcast_twice = rewrite(arith.bitcast(arith.bitcast(x)), arith.bitcast(x), eager=True)
