"""The ops of LLVM 22, as scripts/generate_llvm22_ops.py lists them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple


class Llvm22Op(NamedTuple):
    attributes: frozenset[str]
    """All of its inherent attributes."""
    dictionary: tuple[str, ...]
    """The attributes that LLVM 22 writes in the attribute dictionary, where LLVM 24 rejects them."""
    added: tuple[str, ...]
    """The inherent attributes that only LLVM 24 has."""
    is_generic: bool
    """Only LLVM 24 has a custom syntax for it."""


@cache
def _read_lines() -> dict[str, str]:
    lines = Path(__file__).with_name("llvm22_ops.txt").read_text("ascii").splitlines()
    return dict(line.partition(" ")[::2] for line in lines)


@cache
def get_op(name: str) -> Llvm22Op | None:
    if (line := _read_lines().get(name)) is None:
        return None
    words = line.split()
    return Llvm22Op(
        frozenset(word.strip("{}") for word in words if word[0] not in "+!"),
        tuple(word.strip("{}") for word in words if word[0] == "{"),
        tuple(word[1:] for word in words if word[0] == "+"),
        "!generic" in words,
    )


@cache
def is_added_op(name: str) -> bool:
    """Whether LLVM 22 has the op's dialect but not the op. Other projects add ops to `transform`."""
    prefix = name.partition(".")[0] + "."
    is_closed_dialect = prefix != "transform." and prefix in _list_dialect_prefixes()
    return is_closed_dialect and name not in _read_lines()


@cache
def _list_dialect_prefixes() -> set[str]:
    return {name.partition(".")[0] + "." for name in _read_lines()}


@cache
def list_declarative_ops() -> list[str]:
    """Return the ops whose inherent attributes LLVM 22 accepts in the dictionary, and LLVM 24 does not."""
    return [name for name, line in _read_lines().items() if line.endswith("!declarative")]


@cache
def list_enum_attributes() -> set[bytes]:
    """Return the names, such as `#gpu.dim`, of enums that are `#gpu<dim x>` in 22 and `#gpu.dim<x>` in 24."""
    return {name.encode() for name in _read_lines() if name.startswith("#") and name != "#"}
