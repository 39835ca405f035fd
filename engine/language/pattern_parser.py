"""Parsing a pattern of the rule language from text, without executing it."""

import ast
from typing import Any

from eggfold.engine.errors import OptionError
from eggfold.engine.language.terms import ANY, Call, Ops, Var, Variadic


def parse_pattern(text: str) -> Call:
    """Parse `text` as a pattern. A bare name is a variable, and a dotted name is an op."""
    try:
        pattern = _parse_term(ast.parse(text.strip(), mode="eval").body)
        if not isinstance(pattern, Call):
            raise ValueError("it must be an op with its operands, such as arith.addi(x, y)")
    except SyntaxError as error:
        raise OptionError(f"error: pattern, column {error.offset or 1}: {error.msg}") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise OptionError(f"error: pattern: {error}") from None
    return pattern


def _parse_term(node: ast.expr) -> Any:
    match node:
        case ast.Name(id=name):
            return ANY if name == "ANY" else Var(name)
        case ast.Starred(value=ast.Name() as variable):
            return Variadic(_parse_term(variable))
        case ast.List(elts=group):
            return [_parse_term(item) for item in group]
        case ast.BinOp(left=ast.Name() as label, op=ast.MatMult(), right=ast.Call() as inner):
            return _parse_term(label) @ _parse_term(inner)
        case ast.Call(func=ast.Attribute(value=ast.Call() as inner, attr="result"), args=[position]):
            return _parse_term(inner).result(_parse_term(position))
        case ast.Call(func=ops, args=operands, keywords=keywords) if all(k.arg for k in keywords):
            return _parse_ops(ops)(
                *map(_parse_term, operands), **{str(k.arg): _parse_term(k.value) for k in keywords}
            )
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise ValueError(f"{ast.unparse(node)} is not allowed in a pattern") from None


def _parse_ops(node: ast.expr) -> Ops:
    match node:
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return _parse_ops(left) | _parse_ops(right)
        case ast.Subscript(value=ast.Name(id=dialect), slice=ast.Constant(value=str(name))):
            return Ops((f"{dialect}.{name}",))
        case ast.Attribute():
            return Ops((ast.unparse(node).removesuffix("_"),))
    raise ValueError(f"{ast.unparse(node)} is not the name of an op, such as arith.addi")
