"""Testing whether generated text is a valid program. The verifier may crash, so callers isolate this."""

from functools import cache
from typing import Any

from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.bindings import get_bindings


def try_parse_module(text: str, context: Any) -> Any:
    """Return the verified module, or None."""
    ir = get_bindings(context)
    try:
        return ir.Module.parse(text, context)
    except ir.MLIRError:
        return None


def is_valid_program(text: str) -> bool:
    """Return whether `text` verifies and, if it is in generic form, survives a round trip in custom syntax.

    Generic form can express what no custom syntax can, such as a named linalg op with a different body.
    """
    try:
        if (module := try_parse_module(text, _get_context())) is None or not text.startswith('"'):
            return module is not None
        if (reparsed := try_parse_module(str(module), module.context)) is None:
            return False
        return len({copy.operation.get_asm(print_generic_op_form=True) for copy in (module, reparsed)}) == 1
    except RuntimeError, UnicodeError:  # The bindings could not decode a diagnostic or a printed name.
        return False


@cache
def _get_context() -> Any:
    return source.create_context(source.load_bindings(), use_threads=False)
