"""Lint checks on the source text of a rule file, for mistakes that raise no error in Python."""

import ast
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from eggfold.engine import Dialect, Rule, declare, meaning, refine, restructure, rewrite, whole_meaning
from eggfold.engine.errors import RuleError
from eggfold.engine.language.rules import RuleDecorator
from eggfold.engine.language.validation import collect_value_variables

_CONSTRUCTORS = (rewrite, refine, restructure, declare, meaning, whole_meaning)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


class RuleFile:
    def __init__(self, module: ModuleType) -> None:
        self.name = module.__file__ or module.__name__
        self._globals = vars(module)
        has_text = self.name.endswith(".py") and Path(self.name).is_file()
        self._tree = ast.parse(Path(self.name).read_bytes() if has_text else b"")

    def _make_error(self, node: ast.stmt | ast.expr, message: str) -> RuleError:
        return RuleError(f"{self.name}:{node.lineno}:{node.col_offset + 1}: error: {message}")

    def _resolve_name(self, node: ast.expr) -> Any:
        """Return the value of a global name, or of a name in an imported module."""
        if isinstance(node, ast.Attribute) and isinstance(
            owner := self._resolve_name(node.value), ModuleType
        ):
            return getattr(owner, node.attr, None)
        return self._globals.get(node.id) if isinstance(node, ast.Name) else None

    def _creates_definition(self, node: ast.AST) -> bool:
        """Return whether the expression or function definition `node` creates a rule or a declaration."""
        if isinstance(node, ast.FunctionDef):
            return any(map(self._creates_definition, node.decorator_list))
        if isinstance(node, ast.List | ast.Tuple):
            return any(map(self._creates_definition, node.elts))
        if isinstance(node, ast.ListComp):
            return self._creates_definition(node.elt)
        if not isinstance(node, ast.Call):
            return False
        return self._creates_definition(node.func) or any(
            self._resolve_name(node.func) is constructor for constructor in _CONSTRUCTORS
        )

    def check_uncollected_definitions(self, rules: tuple[Rule, ...]) -> None:
        """Raise `RuleError` for a rule or declaration that is not collected: only final global values are."""
        patterns = {rule.pattern for rule in rules}
        for name, value in self._globals.items():
            for item in value if isinstance(value, list | tuple) else [value]:
                if isinstance(item, RuleDecorator) and item.rule.pattern not in patterns:
                    message = "has no right side: give one as the second argument, or decorate a function"
                    raise RuleError(f"{item.rule.file}:{item.rule.line}:1: error: rule {name} {message}")
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Expr) and self._creates_definition(node.value):
                raise self._make_error(
                    node, "this has no effect until a variable holds it: write `name = ...`"
                )
        self._check_bindings()

    def _check_bindings(self) -> None:
        unread: dict[str, ast.stmt] = {}
        loaded_names = _collect_names(self._tree, ast.Load)
        for statement in self._tree.body:
            for name in _collect_names(statement, ast.Load):
                unread.pop(name, None)
            for name, value in _list_bindings(statement):
                if name in unread:
                    message = f"the name {name} is already taken at line {unread[name].lineno}"
                    raise self._make_error(statement, f"{message}, whose rule or declaration would be lost")
                if self._creates_definition(value):
                    unread[name] = statement
                elif name not in loaded_names and self._is_uncollected_container(value):
                    raise self._make_error(
                        statement, f"make {name} a flat list, or what it holds is not found"
                    )
            loops = (node for node in _walk_scope(statement) if isinstance(node, ast.For | ast.While))
            for inner in (node for loop in loops for node in loop.body):
                for name, value in _list_bindings(inner):
                    if name not in loaded_names and self._creates_definition(value):
                        message = f"each iteration of the loop overwrites {name}; append it to a list"
                        raise self._make_error(inner, message)

    def _is_uncollected_container(self, value: ast.AST) -> bool:
        is_container = isinstance(value, ast.Dict | ast.Set | ast.DictComp | ast.SetComp | ast.GeneratorExp)
        return is_container and any(map(self._creates_definition, ast.iter_child_nodes(value)))

    def check_comparisons(self, rule: Rule) -> None:
        """Reject `x == 0` on a value: it is always false, and cannot raise as values and ints share dicts."""
        codes = [f.__code__ for f in (rule.function, rule.guard) if f and rule.kind != "restructuring"]
        code_keys = {(code.co_firstlineno, code.co_name) for code in codes if code.co_filename == self.name}
        for function in ast.walk(self._tree) if code_keys else ():
            if isinstance(function, ast.FunctionDef | ast.Lambda) and _get_code_key(function) in code_keys:
                values = collect_value_variables(rule.pattern) & {
                    parameter.arg for parameter in function.args.args
                }
                for node in _walk_scope(function):
                    name = _match_number_comparison(node)
                    if name in values - _collect_names(function, ast.Store) and isinstance(node, ast.Compare):
                        message = f"{name} is a value and never equals a number; compare {name}.integer"
                        raise rule.make_error(message, node.lineno)

    def find_op_names(self) -> Iterator[tuple[str, int, int]]:
        """Yield the name, line and column of each `dialect.op`, even in a function that has not run."""
        for statement in self._tree.body:
            nodes = list(ast.walk(statement))
            local_names = _collect_names(statement, ast.Store) | {
                node.arg for node in nodes if isinstance(node, ast.arg)
            }
            for node in nodes:
                if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                    dialect = None if node.value.id in local_names else self._resolve_name(node.value)
                    if isinstance(dialect, Dialect) and not node.attr.startswith("_"):
                        yield getattr(dialect, node.attr).names[0], node.lineno, node.col_offset + 1


def _collect_names(tree: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, context)
    }


def _list_bindings(statement: ast.stmt) -> list[tuple[str, ast.AST]]:
    if isinstance(statement, ast.FunctionDef):
        return [(statement.name, statement)]
    if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return [
            (name, statement.value)
            for target in targets
            for name in sorted(_collect_names(target, ast.Store))
        ]
    return []


def _walk_scope(root: ast.AST) -> Iterator[ast.AST]:
    """Yield `root` and its descendants, except nested functions and classes and their contents."""
    worklist = [root]
    while worklist:
        yield (node := worklist.pop())
        worklist += [child for child in ast.iter_child_nodes(node) if not isinstance(child, _SCOPES)]


def _get_code_key(function: ast.FunctionDef | ast.Lambda) -> tuple[int, str]:
    """Return the `co_firstlineno` and `co_name` of the function's code object."""
    if isinstance(function, ast.Lambda):
        return function.lineno, "<lambda>"
    return min([function.lineno, *(decorator.lineno for decorator in function.decorator_list)]), function.name


def _match_number_comparison(node: ast.AST) -> str | None:
    match node:
        case ast.Compare(left=ast.Name(id=name), ops=[ast.Eq() | ast.NotEq()], comparators=[other]):
            number = other.operand if isinstance(other, ast.UnaryOp) else other
            return name if isinstance(number, ast.Constant) and type(number.value) in (int, float) else None
    return None
