"""Checks that the ops which a rule names exist, and accept the rule's operand counts."""

import inspect
import warnings
from annotationlib import Format
from collections.abc import Iterable
from functools import cached_property

from eggfold.engine import Call, Rule
from eggfold.engine.errors import RuleError, RuleWarning, format_suggestion
from eggfold.engine.ir.dialects import Declaration, DeclaredDialects
from eggfold.engine.ir.heads import RESULT
from eggfold.engine.language.terms import Variadic
from eggfold.engine.language.validation import iter_subterms
from eggfold.engine.semantics.declarations import Meaning
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.bindings import list_imported_bindings
from eggfold.frontends.mlir.registry import OpRegistry


class OpChecker:
    """An op exists if it is declared or in the default bindings, or if other bindings have its dialect."""

    def __init__(self, declarations: Iterable[Declaration], dialects: DeclaredDialects) -> None:
        self._dialects = dialects
        # `@meaning` alone does not declare an op, so that a typo in its op name is detected.
        self._declared = {
            n
            for declaration in declarations
            if declaration.traits.keys() != {"meaning"}
            for n in declaration.names
        }
        self._declared_dialects = {name.partition(".")[0] for name in self._declared}
        self._unknown_dialects: set[str] = set()

    @cached_property
    def _registry(self) -> OpRegistry:
        return OpRegistry(source.create_context(source.load_bindings()))

    def check_name(self, name: str, file: str, line: int, column: int = 1) -> None:
        if name in self._declared or name == RESULT or name.endswith(".*") or self._registry.has_op(name):
            return
        prefix, _, short_name = name.partition(".")
        is_registered = self._registry.has_dialect(prefix)
        if is_registered or (prefix in self._declared_dialects and f"{prefix}.*" not in self._declared):
            siblings = [n.partition(".")[2] for n in self._declared if n.startswith(f"{prefix}.")]
            spelling_hint = format_suggestion(short_name, sorted(siblings)).replace(
                "mean ", f"mean {prefix}."
            )
            hint = spelling_hint or "; if it exists, introduce it with declare(...)"
            raise RuleError(f"{file}:{line}:{column}: error: there is no op called {name}{hint}")
        if prefix not in self._declared_dialects and prefix not in self._unknown_dialects:
            self._unknown_dialects.add(prefix)
            if any(
                OpRegistry(source.create_context(ir)).has_dialect(prefix) for ir in list_imported_bindings()
            ):
                return
            hint = format_suggestion(prefix, sorted(self._declared_dialects)) or (
                f"; its ops may do anything until you write declare({name}, effect=Effect.PURE) or the like"
            )
            message = f"MLIR does not know the dialect {prefix}, and no file declares it{hint}"
            warnings.warn_explicit(message, RuleWarning, file, line)

    def check_rule(self, rule: Rule) -> None:
        for call in iter_subterms([rule.pattern, rule.replacement]):
            if isinstance(call, Call) and call.ops.names:
                for name in call.ops.names:
                    self.check_name(name, rule.file, rule.line)
        variadic_variables = {part.var for part in iter_subterms(rule.pattern) if isinstance(part, Variadic)}
        for call in iter_subterms([rule.pattern, rule.replacement]):
            if isinstance(call, Call) and call.ops.names and RESULT not in call.ops:
                operands = [item for operand in call.operands for item in _to_operand_list(operand)]
                min_count = sum(
                    not isinstance(item, Variadic) and item not in variadic_variables for item in operands
                )
                errors = [
                    self._describe_arity_mismatch(name, min_count, min_count < len(operands))
                    for name in call.ops.names
                ]
                if all(errors):
                    count = f"at least {min_count}" if min_count < len(operands) else min_count
                    raise rule.make_error(f"{errors[0]}, but {call} has {count}")

    def _describe_arity_mismatch(self, name: str, min_count: int, is_variadic: bool) -> str | None:
        is_registered = self._registry.has_op(name)
        expected = (
            self._registry.find_expected_operand_count(name, min_count)
            if is_registered
            else self._get_declared_arity(name)
        )
        if expected is None:
            return None
        count, accepts_more = expected
        if (min_count > count and not accepts_more) or (min_count < count and not is_variadic):
            return f"{name} takes {'at least ' * accepts_more}{count} operand{'s' * (count != 1)}"
        return None

    def _get_declared_arity(self, name: str) -> tuple[int, bool] | None:
        traits = self._dialects.get_traits(name)
        if traits.operands is not None:
            return len(traits.operands), False
        meaning = traits.meaning
        if not isinstance(meaning, Meaning):
            return None
        operands = list(
            inspect.signature(meaning.function, annotation_format=Format.STRING).parameters.values()
        )[1:]
        count = sum(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in operands)
        return count, count < len(operands)


def _to_operand_list(operand: object) -> list[object]:
    return list(operand) if isinstance(operand, list | tuple) else [operand]
