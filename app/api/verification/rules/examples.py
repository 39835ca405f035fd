"""The example programs on which rules are checked."""

import random
import re
from functools import cache
from pathlib import Path
from typing import Any

from eggfold import rules as builtin_rules
from eggfold.engine import Rule
from eggfold.engine.errors import InputError
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.conversion.affine import MAX_DEPTH
from eggfold.rules.generic.instances import BOUNDARY_CASES, generate_programs, make_deep_map_program

_COMMENT = re.compile(r"^\s*//.*\n", re.MULTILINE)
_FUNCTION = re.compile(r"^func\.func .*\{\n(?:.*\n)*?\}\n", re.MULTILINE)


class ExampleLoader:
    """Loads examples as program texts, each with one function and the definitions that it references."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._files: dict[Path, list[str]] = {}

    def load_rule_examples(self, rule: Rule) -> list[str]:
        """Return `rule.examples` and the programs of the `.mlir` file named like `rule.file`.

        Raise `RuleError` for an invalid example, and `InputError` for an invalid file.
        """
        texts = []
        for example_number, text in enumerate(rule.examples, 1):
            try:
                texts += self._parse_programs(text, f"example {example_number}")
            except InputError as error:
                raise rule.make_error(str(error)) from None
        path = Path(rule.file).with_suffix(".mlir")
        if path not in self._files:
            self._files[path] = self._parse_programs(path.read_bytes(), str(path)) if path.is_file() else []
        return texts + self._files[path]

    def _parse_programs(self, data: str | bytes, name: str) -> list[str]:
        modules = (
            source.parse_source(chunk.data, name, self._context, chunk.first_line).module
            for chunk in source.split_chunks(data)
        )
        texts = (module.operation.get_asm(use_local_scope=True) for module in modules)
        # Strip the enclosing module that MLIR prints, and its one level of indentation.
        bodies = ("".join(line[2:] + "\n" for line in text.splitlines()[1:-1]) for text in texts)
        return [program for body in bodies for program in _split_by_function(body)]

    def list_shared_examples(self, rule: Rule) -> list[str]:
        """Return the boundary cases, then the generated and built-in examples, shuffled by `rule.name`."""
        texts = list(_load_shared_examples())
        random.Random(rule.name).shuffle(texts)
        return [*_list_boundary_cases(), *texts]


@cache
def _list_boundary_cases() -> tuple[str, ...]:
    return *_split_by_function(_COMMENT.sub("", BOUNDARY_CASES.read_text())), make_deep_map_program(
        MAX_DEPTH + 1
    )


@cache
def _load_shared_examples() -> tuple[str, ...]:
    return *generate_programs(), *load_builtin_examples()


def load_builtin_examples() -> tuple[str, ...]:
    """Return a program for each function in the `.mlir` files of the built-in rules."""
    paths = sorted({*Path(builtin_rules.__file__).parent.rglob("*.mlir")} - {BOUNDARY_CASES})
    chunks = (chunk.data.decode() for path in paths for chunk in source.split_chunks(path.read_bytes()))
    return tuple(program for chunk in chunks for program in _split_by_function(_COMMENT.sub("", chunk)))


def _split_by_function(text: str) -> list[str]:
    """Return a program for each function: it, the functions that it references, and all non-function text."""
    functions, other_text = _FUNCTION.findall(text), _FUNCTION.sub("", text)
    names = [re.findall(r'@(?:"[^"]*"|[\w$.]+)', function) for function in functions]
    return [
        other_text
        + "".join(other for other, (name, *_) in zip(functions, names, strict=True) if name in referenced)
        for referenced in names
    ] or [text]
