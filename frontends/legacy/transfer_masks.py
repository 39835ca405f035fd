"""A transfer's mask has the axis order of the vector up to MLIR 15, and that of the memref from 16 on."""

import re

from eggfold.frontends.legacy.source_rewriter import (
    AmbiguousSyntaxError,
    Match,
    SourceRewriter,
    legacy_rewrite,
    unmask_string,
)

_AMBIGUOUS_ORDER = (
    "the mask of this transfer has the axis order of the vector up to MLIR 15 "
    "and that of the memref from MLIR 16 on"
)
_ADVICE = "write the file in the syntax of LLVM 22, with the mask in the order of the memref"
_PERMUTATION_MAP = re.compile(
    r"permutation_map\s*+=\s*+(?:(?P<alias>#[\w$.]++)|affine_map\s*+<(?P<map>(?:->|[^<>])*+)>)"
)


def _find_mask_dimensions(attrs: str, rewriter: SourceRewriter) -> dict[int, int]:
    """Map each vector axis that is not broadcast to its memref dimension; empty without `permutation_map`."""
    if not (match := _PERMUTATION_MAP.search(attrs)):
        return {}
    inputs, _, results = (match["map"] or rewriter.map_aliases.get(match["alias"], "")).partition("->")
    positions = {name: position for position, name in enumerate(re.findall(r"[\w$.]+", inputs))}
    names = enumerate(re.findall(r"[\w$.]+", results))
    return {axis: positions[name] for axis, name in names if name in positions}


@legacy_rewrite(
    "permutation_map",
    r"(?P<op>(?:$RESULT )?vector\.transfer_(?:(?P<read>read) $VALUE $LIST , $VALUE|write $VALUES $LIST) , )"
    r"$mask:VALUE(?P<rest> $attrs:ATTRS : $first:TYPE , $second:TYPE)",
)
def transpose_mask(op: Match, rewriter: SourceRewriter) -> str | None:
    dimensions = _find_mask_dimensions(op["attrs"], rewriter)
    old_axes, new_axes = list(dimensions), sorted(dimensions, key=dimensions.__getitem__)
    vector = rewriter.parse_shaped_type(op["second" if op["read"] else "first"])
    if old_axes == new_axes or rewriter.is_before_mlir_16 is False or not vector:
        return None
    if old_axes[-1] >= len(vector.dimensions):
        return None
    old_type, new_type = (
        f"vector<{''.join(f'{vector.dimensions[axis]}x' for axis in axes)}i1>"
        for axes in (old_axes, new_axes)
    )
    if rewriter.is_before_mlir_16 is None:
        if old_type != new_type:
            return None  # The parser rejects a mask in the old order.
        cause = f"{_AMBIGUOUS_ORDER}, and the file's syntax does not determine its version"
        raise AmbiguousSyntaxError(op, f"{cause}; {_ADVICE}")
    mask, permutation = rewriter.create_value_name(), [old_axes.index(axis) for axis in new_axes]
    transpose = f"{mask} = vector.transpose {op['mask']}, {permutation} : {old_type} to {new_type}"
    return f"{transpose} {op['op']}{mask}{op['rest']}"


@legacy_rewrite("permutation_map", r"$name:STRING(?= \( $VALUES \) <?$attrs:ATTRS)")
def reject_generic_permuted_mask(op: Match, rewriter: SourceRewriter) -> None:
    if unmask_string(op["name"]).startswith("vector.transfer_") and rewriter.is_before_mlir_16 is not False:
        dimensions = list(_find_mask_dimensions(op["attrs"], rewriter).values())
        has_mask = re.search(r"operandSegmentSizes\s*+=\s*+array<i32:[\d\s,]*,\s*+1\s*+>", op["attrs"])
        if has_mask and dimensions != sorted(dimensions):
            raise AmbiguousSyntaxError(op, f"{_AMBIGUOUS_ORDER}, and generic form is not upgraded; {_ADVICE}")


REWRITES = (transpose_mask, reject_generic_permuted_mask)
