"""An out-of-tree dialect of 16-bit ring elements: its traits, costs, semantics and rules.

MLIR does not know `ring`, so programs arrive in generic form.
"""

from eggfold import (
    I16,
    Dialect,
    Effect,
    Verbatim,
    constant,
    constants,
    declare,
    meaning,
    rewrite,
    types,
    variables,
)

ring = Dialect("ring")
ELEMENT = types.scalar("!ring.element")
LEFT, RIGHT = Verbatim("#ring.direction<left>"), Verbatim("#ring.direction<right>")

traits = [
    declare(ring("constant add mul scale rotate wrap unwrap"), effect=Effect.PURE),
    declare(ring("add mul"), operands=[ELEMENT, ELEMENT], commutative=True),
    declare(ring("scale rotate unwrap"), operands=[ELEMENT]),
    declare(ring.mul, cost=8),
    # No input contains a ring.scale, so declare that its factor is a property.
    declare(ring.scale, cost=2, properties=["factor"]),
    declare(ring.rotate, properties=["amount", "direction"]),
    declare(ring.wrap, operands=[I16], result=lambda operands, attrs: ELEMENT),
    declare(ring.unwrap, result=lambda operands, attrs: I16),
    declare(
        ring.constant,
        properties=["value"],
        constant=lambda op: constant(op.attrs["value"], ELEMENT),
        materialize=lambda value: {"value": value.signed} if value.type == ELEMENT else None,
    ),
]


# A value of a dialect's own type is one word, as wide as an index, which the semantics below interpret.
def reduce_to_16_bits(x):
    return x & 0xFFFF


@meaning(ring.add)
def add(op, x, y):
    return reduce_to_16_bits(x + y)


@meaning(ring.mul)
def mul(op, x, y):
    return reduce_to_16_bits(x * y)


@meaning(ring.scale)
def scale(op, x):
    return reduce_to_16_bits(x * op.attrs["factor"])


@meaning(ring.rotate)
def rotate(op, x):
    amount = op.attrs["amount"] % 16
    left = amount if op.attrs["direction"] == LEFT else 16 - amount
    return reduce_to_16_bits(x << left | reduce_to_16_bits(x).lshr(16 - left))


@meaning(ring.wrap)
def wrap(op, x):
    return x.zext(op.width)


@meaning(ring.unwrap)
def unwrap(op, x):
    return x.zext(16)


x, m, n = variables("x m n")
c = constants("c")

unwrap_of_wrap = rewrite(ring.unwrap(ring.wrap(x)), x)


@rewrite(ring.mul(x, c))
def multiply_by_scaling(x, c):
    """x * c = scale(x, c), which is cheaper."""
    return ring.scale(x, factor=c.integer)


@rewrite(ring.scale(ring.scale(x, factor=m), factor=n), eager=True)
def scale_once(x, m, n):
    """Scaling by m and then by n is scaling by their product."""
    return ring.scale(x, factor=m * n % 2**16)


@rewrite(ring.rotate(ring.rotate(x, amount=m, direction=LEFT), amount=n, direction=RIGHT), eager=True)
def rotate_once(x, m, n):
    """A left rotation by m and then a right rotation by n is a left rotation by their difference."""
    return ring.rotate(x, amount=(m - n) % 16, direction=LEFT)
