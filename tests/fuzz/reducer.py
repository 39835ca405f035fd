"""Test-case reduction: shrink a program while a predicate stays true."""

import re
from functools import partial

from eggfold.engine.errors import InputError
from tests.fuzz.edits import (
    create_constant,
    create_op,
    erase_dead_ops,
    find_calls,
    is_terminator,
    is_used,
    list_dominating_values,
    list_nested_ops,
    prune_signature,
    replace_op,
)
from tests.fuzz.text import FuzzProgram, ir, parse_module

# The bindings cannot erase a block.
_UNREACHABLE = re.compile(r"(?m)^\^.*// no predecessors\n(?: .*\n)*")


def measure_size(program):
    """Return the measure that each edit must decrease, so that reduction terminates."""
    ops = list_nested_ops(parse_module(str(program)).operation)
    return sum(op.name != "arith.constant" for op in ops), len(ops), len(str(program))


def reduce_program(program, predicate):
    """Reduce `program`, which satisfies `predicate`, until no single edit gives a smaller one that does."""
    program, rejected = FuzzProgram.from_module(parse_module(str(program))), set()
    while True:
        start, edit_index = program, 0
        while edit_index < len(_list_edits(parse_module(str(program)))):
            edit_index += 1
            smaller = _apply_edit(program, edit_index - 1)
            if (
                smaller
                and smaller not in rejected
                and measure_size(smaller) < measure_size(program)
                and predicate(smaller)
            ):
                program, edit_index = smaller, edit_index - 1
            rejected.add(smaller)
        if program == start:
            return program


def reduce_list(items, predicate):
    """Return a small sublist of `items` that satisfies `predicate`. `items` itself must satisfy it."""
    if predicate([]):
        return []
    length = len(items)
    while length := length // 2 + (length > 2 and length % 2):
        for start in reversed(range(0, len(items), length)):
            if predicate(rest := items[:start] + items[start + length :]):
                items = rest
    return items


def _apply_edit(program, edit_index):
    module = parse_module(str(program))
    try:
        _list_edits(module)[edit_index]()
        module.operation.verify()
        return FuzzProgram.from_module(
            parse_module(_UNREACHABLE.sub("", str(FuzzProgram.from_module(module))))
        )
    except InputError, ir.MLIRError:
        return None


def _list_edits(module):
    """Return the edits of `module`, largest first: side effects, then dead code, then single values."""
    ops = list_nested_ops(module.operation)[::-1]
    functions = [op for op in ops if op.name == "func.func"]
    inner = [op for op in ops if op.parent != module.operation]
    non_terminators = [op for op in inner if not is_terminator(op)]
    unused = [op for op in non_terminators if not any(map(is_used, op.results))]
    edits = [partial(_erase_with_dead_ops, op) for op in unused if not len(op.results)]
    edits += [partial(erase_dead_ops, op, lambda _: True) for op in functions]
    edits += [partial(_remove_unused_signature_entries, op) for op in functions] + [op.erase for op in unused]
    edits += [op.erase for op in ops if op.parent == module.operation and not _is_main(op)]
    edits += [
        partial(_make_branch_unconditional, op, i)
        for op in inner
        if op.name == "cf.cond_br"
        for i in range(2)
    ]
    edits += [partial(_merge_successor, op) for op in inner if op.name == "cf.br"]
    for op in non_terminators:
        edits += [
            partial(_inline_block, op, region.blocks[0]) for region in op.regions if len(region.blocks) == 1
        ]
    for op in non_terminators:
        for result in filter(is_used, op.results):
            others = list_dominating_values(op, result.type)
            replacements = [
                *(x for x in op.operands if x.type == result.type),
                *others[:2],
                *others[-1:],
                0,
                1,
                -1,
            ]
            edits += [partial(_replace_result, op, result, replacement) for replacement in replacements]
    return edits


def _is_main(op):
    return op.attributes["sym_name"].value == "main"


def _erase_with_dead_ops(op):
    function = op
    while function.name != "func.func":
        function = function.parent
    op.erase()
    erase_dead_ops(function, lambda nested_op: not len(nested_op.regions) and nested_op.name != "func.call")


def _remove_unused_signature_entries(function):
    """Remove the unused arguments and results of `function`."""
    arguments, callers = function.regions[0].blocks[0].arguments, find_calls(function)
    results = {i for call in callers for i, result in enumerate(call.results) if is_used(result)}
    prune_signature(function, [i for i, value in enumerate(arguments) if is_used(value)], sorted(results))


def _create_number(number, type, before):
    is_float = isinstance(getattr(type, "element_type", type), ir.FloatType)
    return create_constant(float(number) if is_float else number, type, before)


def _replace_result(op, result, replacement):
    result.replace_all_uses_with(
        _create_number(replacement, result.type, op) if isinstance(replacement, int) else replacement
    )
    if not any(map(is_used, op.results)):
        _erase_with_dead_ops(op)


def _inline_block(op, block):
    """Replace `op` by one execution of `block`."""

    def get_substitute(type):
        return next((x for x in reversed(list(op.operands)) if x.type == type), None) or _create_number(
            0, type, op
        )

    for argument in block.arguments:
        argument.replace_all_uses_with(get_substitute(argument.type))
    *body, terminator = block.operations
    for nested_op in body:
        nested_op.move_before(op)
    yielded = list(terminator.operands)[len(terminator.operands) - len(op.results) :]
    types_match = [value.type for value in yielded] == [result.type for result in op.results]
    replace_op(op, yielded if types_match else [get_substitute(result.type) for result in op.results])


def _make_branch_unconditional(op, successor_index):
    start = 1 + successor_index * len(op.successors[0].arguments)
    target = op.successors[successor_index]
    create_op("cf.br", op, list(op.operands)[start : start + len(target.arguments)], successors=[target])
    op.erase()


def _merge_successor(op):
    """Merge the successor of the branch `op` into the block of `op`."""
    target = op.successors[0]
    if target != op.block:
        for argument, value in zip(target.arguments, op.operands, strict=True):
            argument.replace_all_uses_with(value)
        *body, terminator = target.operations
        for nested_op in body:
            nested_op.move_before(op)
        terminator.operation.clone(ir.InsertionPoint(op))
        op.erase()
