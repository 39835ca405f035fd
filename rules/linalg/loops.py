"""Folds that use the loop sizes of a structured op: static types, constant indices and empty loop nests.

These rules use `@restructure`, because they also hold for ops on memrefs, and because a size that becomes
static may exceed the size that the cost model assumed.
"""

from collections.abc import Sequence

from eggfold.engine import (
    ANY,
    Editor,
    Effect,
    Extent,
    Op,
    Replacement,
    Ssa,
    Type,
    Value,
    refine,
    restructure,
    variables,
)
from eggfold.rules.analysis.structured_ops import STRUCTURED_OPS
from eggfold.rules.analysis.tensors import (
    are_shapes_compatible,
    cast_if_needed,
    is_size_erasing_cast,
    merge_extents,
    strip_erasing_cast,
)
from eggfold.rules.dialects import linalg, memref, tensor
from eggfold.rules.linalg.traits import get_indexing_maps

RULE_SET = "folds"

operands, m = variables("operands m")
any_cast = tensor.cast | memref.cast

_EXACT_SHAPE_OPS = linalg("transpose broadcast map reduce")
"""The verifiers of these ops require a size to be static in every operand or in none."""

MAX_SCAN_DISTANCE = 32
"""The number of ops that a rule scans, which bounds its work."""


def _collect_loop_sizes(op: Op, types: Sequence[Type]) -> dict[int, set[Extent]]:
    """Return, for each loop of `op`, the sizes that operands of `types` imply (None if dynamic)."""
    sizes: dict[int, set[Extent]] = {}
    for map, type in zip(get_indexing_maps(op.head) or (), types, strict=False):
        for loop, size in zip(map.positions, type.shape, strict=False):
            if loop is not None:
                sizes.setdefault(loop, set()).add(size)
    return sizes


def _collect_static_loop_sizes(op: Op, types: Sequence[Type]) -> dict[int, int]:
    return {
        loop: size
        for loop, loop_sizes in _collect_loop_sizes(op, types).items()
        for size in loop_sizes
        if size is not None
    }


def _find_asserted_type(op: Op, result: Ssa) -> Type:
    """Return the type of `result`, refined by the sizes of a later cast that is certain to execute."""
    next_op = op.next
    for _ in range(MAX_SCAN_DISTANCE):
        if next_op is None or next_op.head.effect is not Effect.PURE:
            break
        if (
            next_op.name in tensor.cast
            and next_op.operands[0] is result
            and next_op.results[0].type.is_ranked
        ):
            return result.type.with_shape(merge_extents(result.type.shape, next_op.results[0].type.shape))
        next_op = next_op.next
    return result.type


def _refine_operand_types(op: Op, editor: Editor) -> list[Op]:
    """Rebuild `op` with the most static operand types that cost nothing, and return the users to revisit."""
    values = [strip_erasing_cast(operand, any_cast) for operand in op.operands]
    types = [value.type for value in values]
    first_output = len(values) - len(op.results)
    for k, result in enumerate(op.results, first_output):
        asserted = _find_asserted_type(op, result)
        if not are_shapes_compatible(types[k], asserted):
            return []
        types[k] = types[k].with_shape(merge_extents(types[k].shape, asserted.shape))
    static_sizes, maps = _collect_static_loop_sizes(op, types), get_indexing_maps(op.head)
    for k in range(first_output, len(values)):
        producer = values[k].definer
        if maps and producer and producer.name in tensor.empty:
            implied = [None if loop is None else static_sizes.get(loop) for loop in maps[k].positions]
            types[k] = types[k].with_shape(merge_extents(types[k].shape, implied))
    ignored = set() if op.name in _EXACT_SHAPE_OPS else {None}
    if tuple(types) == op.head.operand_types or any(
        len(loop_sizes - ignored) > 1 for loop_sizes in _collect_loop_sizes(op, types).values()
    ):
        return []
    values = [
        editor.build(cast_if_needed(value, value.type, type), type, op)
        for value, type in zip(values, types, strict=True)
    ]
    new_op = editor.rebuild(op, values, types[first_output:])
    users = [user for result in op.results for user in editor.users(result) if user.name in STRUCTURED_OPS]
    editor.replace(
        op,
        [
            cast_if_needed(result, result.type, old.type)
            for result, old in zip(new_op.results, op.results, strict=True)
        ],
    )
    return users


def _propagate_static_types(op: Op, editor: Editor) -> None:
    """Refine `op` and its transitive users with a worklist; otherwise each user would take a round."""
    worklist = [op]
    while worklist:
        if editor.contains_op(op := worklist.pop()):
            worklist += _refine_operand_types(op, editor)


@restructure(STRUCTURED_OPS(*ANY, (any_cast | tensor.empty)(ANY, *ANY), *ANY))
def linalg_static_operands(op: Op, editor: Editor) -> None:
    """A structured op absorbs casts that only erase sizes; an empty destination takes its loops' sizes."""
    _propagate_static_types(op, editor)


@restructure(tensor.cast(ANY))
def linalg_static_result(op: Op, editor: Editor) -> None:
    """The sizes that a cast asserts of a structured op's result move to its destination."""
    producer = op.operands[0].definer
    if producer and producer.name in STRUCTURED_OPS:
        _propagate_static_types(producer, editor)


@restructure(STRUCTURED_OPS(*ANY, memref.cast(ANY), *ANY))
def linalg_redundant_cast(op: Op, editor: Editor) -> None:
    """A memref cast that asserts sizes is bypassed if the other operands imply the same loop sizes."""
    if op.name in _EXACT_SHAPE_OPS or not get_indexing_maps(op.head):
        return
    values, static_sizes = list(op.operands), _collect_static_loop_sizes(op, op.head.operand_types)
    for k, producer in enumerate(operand.definer for operand in op.operands):
        if (
            producer
            and producer.name in memref.cast
            and is_size_erasing_cast(producer.results[0].type, producer.operands[0].type)
        ):
            candidate = [*values[:k], producer.operands[0], *values[k + 1 :]]
            values = (
                candidate
                if _collect_static_loop_sizes(op, [value.type for value in candidate]) == static_sizes
                else values
            )
    if tuple(values) != op.operands:
        editor.rebuild(op, values)


@restructure(linalg.index())
def linalg_index_known(op: Op, editor: Editor) -> None:
    """The index of a single-iteration loop is 0, and a repeated linalg.index is the earlier one."""
    loop_nest, previous = op.parent, op.previous
    if loop_nest and 1 in _collect_loop_sizes(loop_nest, loop_nest.head.operand_types).get(
        op.attrs["dim"], ()
    ):
        editor.replace(op, 0)
        return
    for _ in range(MAX_SCAN_DISTANCE):
        if previous and previous.head is op.head:
            editor.replace(op, previous.results)
            return
        previous = previous and previous.previous


@restructure(STRUCTURED_OPS(*ANY))
def linalg_no_iterations(op: Op, editor: Editor) -> None:
    """A loop nest over a memref with no elements does nothing."""
    if not op.results and any(type.kind == "memref" and 0 in type.shape for type in op.head.operand_types):
        editor.erase(op)


@restructure(linalg("copy generic")(m, m))
def linalg_copy_to_itself(op: Op, editor: Editor) -> None:
    """Copying each element of a buffer or tensor onto itself does nothing."""
    maps, terminator = get_indexing_maps(op.head), op.body.terminator
    is_copy = terminator.previous is None and all(value in op.body.arguments for value in terminator.operands)
    if (
        is_copy
        and maps
        and maps[0] == maps[1]
        and op.operands[0] is op.operands[1]
        and len(terminator.operands) == 1
    ):
        editor.replace(op, op.operands[: len(op.results)])


@refine(linalg.generic(*operands), eager=True)
def linalg_identity_generic(operands: list[Value], root: Value) -> Replacement:
    """A generic that only yields operand elements at their original indices is those operands."""
    body, maps = root.head.body, root.attrs["indexing_maps"]
    if not body or len(body.ops) != 1 or not root.types:
        return None
    results = []
    for output, source in enumerate(body.ops[0].operands, len(operands) - len(root.types)):
        is_permutation = (
            set(maps[output].positions) == set(range(maps[output].dims))
            and len(maps[output].results) == maps[output].dims
        )
        if source >= len(operands) or (
            source != output and not (is_permutation and maps[source] == maps[output])
        ):
            return None
        actual, expected = operands[source].type, operands[output].type
        if actual.kind != "tensor" or actual.annotation != expected.annotation:
            return None
        if any(len({*sizes} - {None}) > 1 for sizes in zip(actual.shape, expected.shape, strict=True)):
            return None  # The verifier does not compare sizes when one of them is 0.
        results.append(cast_if_needed(operands[source], actual, expected))
    return results
