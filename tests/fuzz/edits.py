"""Edits of a live module, for reduction and mutation. An edit may leave the module invalid."""

from tests.fuzz.text import ir


def list_nested_ops(op):
    """Return the ops nested in `op`, in pre-order."""
    children = [child.operation for region in op.regions for block in region for child in block]
    return [inner for child in children for inner in (child, *list_nested_ops(child))]


def is_used(value):
    return any(True for _ in value.uses)


def is_terminator(op):
    return op.block.operations[len(op.block.operations) - 1].operation == op


def list_dominating_values(op, type):
    """Return the values of `type` that dominate `op`, outermost first."""
    values = []
    while op.name != "func.func":
        blocks = [op.block.region.blocks[0], op.block]
        block_values = []
        for block in blocks[blocks[0] == blocks[1] :]:
            block_values += block.arguments
            for earlier in block:
                if earlier.operation == op:
                    break
                block_values += earlier.results
        values[:0] = block_values
        op = op.parent
    return [value for value in values if value.type == type]


def create_op(name, before, operands=(), results=(), **options):
    ip = ir.InsertionPoint(before)
    return ir.Operation.create(name, list(results), list(operands), loc=before.location, ip=ip, **options)


def create_constant(literal, type, before):
    """Insert a constant before the op `before`. Raises `ir.MLIRError` if `type` has no such constant."""
    literal = f"dense<{literal}>" if isinstance(type, ir.VectorType | ir.RankedTensorType) else literal
    value = ir.Attribute.parse(f"{literal} : {type}", before.context)
    return create_op("arith.constant", before, results=[type], attributes={"value": value}).result


def replace_op(op, values):
    for result, value in zip(op.results, values, strict=True):
        result.replace_all_uses_with(value)
    op.erase()


def prune_signature(function, arguments, results):
    """Keep only the indices in `arguments` and `results`. The other arguments and results must be unused."""
    type = ir.FunctionType(ir.TypeAttr(function.attributes["function_type"]).value)
    inputs, outputs = [type.inputs[i] for i in arguments], [type.results[i] for i in results]
    for call in find_calls(function):
        operands, callee = [call.operands[i] for i in arguments], {"callee": call.attributes["callee"]}
        new_call = create_op("func.call", call, operands, outputs, attributes=callee)
        for i, value in zip(results, new_call.results, strict=True):
            call.results[i].replace_all_uses_with(value)
        call.erase()
    for op in [op for op in list_nested_ops(function) if op.name == "func.return"]:
        create_op("func.return", op, [op.operands[i] for i in results])
        op.erase()
    for i in sorted(set(range(len(type.inputs))) - set(arguments), reverse=True):
        function.regions[0].blocks[0].erase_argument(i)
    with function.context:
        function.attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(inputs, outputs))


def find_calls(function):
    name = function.attributes["sym_name"].value
    return [
        op
        for op in list_nested_ops(function.parent)
        if op.name == "func.call" and op.attributes["callee"].value == name
    ]


def erase_dead_ops(op, can_erase):
    """Erase the ops nested in `op` that satisfy `can_erase`, and whose results are or become unused."""
    for child in reversed(list_nested_ops(op)):
        if len(child.results) and not any(map(is_used, child.results)) and can_erase(child):
            child.erase()
