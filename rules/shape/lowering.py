"""Lowerings of shape to tensor and arith. The cost model decides, unless `--lower shape` forces them.

`!shape.shape` and `!shape.size` can hold an error, which a tensor or an index cannot, so ops on them stay.
"""

from eggfold.engine import INDEX, Replacement, Value, refine, region, rewrite, types, variables
from eggfold.rules.dialects import arith, memref, shape, tensor
from eggfold.rules.shape.extents import convert_shape, have_builtin_types

RULE_SET = "folds"

s, t, i, x, y, others = variables("s t i x y others")
_EXTENT_TENSOR = types.tensor([None], INDEX)


def _uses_only_builtin_types(root: Value) -> bool:
    return have_builtin_types(root, *root.operands)


@rewrite(shape.shape_of(t))
def shape_of_as_elements(root: Value, t: Value) -> Replacement:
    """The shape of a ranked tensor lists its static extents, and a `dim` for each dynamic one."""
    if (
        not have_builtin_types(root)
        or t.type.kind not in ("tensor", "memref")
        or not t.type.is_ranked
        or t.type.is_static
    ):
        return None
    dim = tensor.dim if t.type.kind == "tensor" else memref.dim
    sizes = [dim(t, position) if size is None else size for position, size in enumerate(t.type.shape)]
    static_type = types.tensor([len(sizes)], INDEX)
    return convert_shape(tensor.from_elements(*sizes, type=static_type), static_type, root.type)


@rewrite(shape.shape_of(t))
def shape_of_as_generate(root: Value, t: Value) -> Replacement:
    """The shape of an unranked tensor is generated, with a `dim` for each position below its rank."""
    if not have_builtin_types(root) or t.type.is_ranked:
        return None
    dialect = tensor if t.type.kind == "tensor" else memref
    body = region([INDEX], lambda position: tensor.yield_(dialect.dim(t, position)))
    return convert_shape(
        tensor.generate(dialect.rank(t), type=_EXTENT_TENSOR, body=body), _EXTENT_TENSOR, root.type
    )


shape_add_as_addi = rewrite(shape.add(x, y), arith.addi(x, y), when=_uses_only_builtin_types)
shape_mul_as_muli = rewrite(shape.mul(x, y), arith.muli(x, y), when=_uses_only_builtin_types)
shape_div_as_floordivsi = refine(shape.div(x, y), arith.floordivsi(x, y), when=_uses_only_builtin_types)
shape_rank_as_dim = rewrite(shape.rank(s), tensor.dim(s, 0), when=_uses_only_builtin_types)
get_extent_as_extract = refine(shape.get_extent(s, i), tensor.extract(s, i), when=_uses_only_builtin_types)
shape_dim_as_tensor_dim = refine(
    shape.dim(t, i),
    tensor.dim(t, i),
    when=lambda root, t: (
        _uses_only_builtin_types(root) and t.type.kind == "tensor" and (t.type.rank or not t.type.is_ranked)
    ),
)


@refine((shape.any | shape.to_extent_tensor)(s, *others))
def shape_as_first_operand(root: Value, s: Value) -> Replacement:
    """shape.any may return its first operand, and to_extent_tensor of a tensor is a cast."""
    return convert_shape(s, s.type, root.type) if have_builtin_types(root, s) else None
