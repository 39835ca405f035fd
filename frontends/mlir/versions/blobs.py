"""Editing text without copying its weights, and translating the weights of type `i1`.

In hexadecimal form, LLVM 22 packs eight `i1` elements into a byte, and LLVM 24 gives each a byte.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence

from eggfold.frontends.mlir.scanner import find_blobs

type BooleanConverter = Callable[[bytes, Sequence[int]], bytes | None]
"""Maps the bytes and shape of an `i1` constant to the text within `dense<>`, or to None to keep the text."""

_BOOLEAN_TYPE = rb">\s*:\s*(?:tensor|vector|memref)<((?:\d+x)+)i1[,>]"
_PLACEHOLDER = re.compile(rb'"0x#(\d+)"(?=%s|)' % _BOOLEAN_TYPE)
# An initial value has no type of its own: it follows the type of the global.
_GLOBAL_TYPE = re.compile(rb"memref<((?:\d+x)+)i1[,>][^=\n]*=\s*dense<\Z")
_GLOBAL_TYPE_LENGTH = 200
AMBIGUOUS_BOOLEANS = re.compile(rb'dense<"0x(?!00|[Ff]{2})\w\w">')
"""LLVM 24 misreads one byte of packed elements as a splat. It rejects longer packed data."""


def edit_around_blobs(
    text: bytes | bytearray, edit: Callable[[bytes], bytes], convert: BooleanConverter
) -> Iterator[bytes | memoryview]:
    """Yield the parts of the edited text. `edit` sees a short placeholder for each hexadecimal string."""
    view, blobs = memoryview(text), list(find_blobs(text))
    parts: list[bytes | memoryview] = []
    position = 0
    for index, blob in enumerate(blobs):
        parts += view[position : blob.start], b"0x#%d" % index
        position = blob.stop
    outline, position = edit(b"".join([*parts, view[position:]])), 0
    for match in _PLACEHOLDER.finditer(outline):
        blob, start = blobs[int(match[1])], match.start()
        declared = _GLOBAL_TYPE.search(outline, max(start - _GLOBAL_TYPE_LENGTH, 0), start)
        sizes = match[2] or (declared and declared[1])
        yield outline[position:start]
        converted = _convert_blob(view[blob], sizes, convert) if sizes else None
        yield converted or view[blob.start - 1 : blob.stop + 1]
        position = match.end()
    yield outline[position:]


def _convert_blob(blob: memoryview, sizes: bytes, convert: BooleanConverter) -> bytes | None:
    try:
        data = bytes.fromhex(bytes(blob[len("0x") :]))
    except ValueError:  # MLIR's parser reports it.
        return None
    return convert(data, [int(size) for size in sizes.split(b"x")[:-1]])


def unpack_booleans(data: bytes, shape: Sequence[int]) -> bytes | None:
    count = math.prod(shape)
    if len(data) != (count + 7) // 8 or count < 2:
        return None
    bits = f"{int.from_bytes(data, 'little'):0{8 * len(data)}b}"[::-1][:count]
    return f'"0x0{"0".join(bits)}"'.encode()


def pack_booleans(data: bytes, shape: Sequence[int]) -> bytes:
    bits = data[::-1].translate(b"0" + b"1" * 255)
    return f'"0x{int(bits, 2).to_bytes((len(data) + 7) // 8, "little").hex().upper()}"'.encode()


def list_booleans(data: bytes, shape: Sequence[int]) -> bytes:
    items = [b"true" if byte else b"false" for byte in data]
    for size in reversed(shape):
        items = [b"[%s]" % b", ".join(items[start : start + size]) for start in range(0, len(items), size)]
    return items[0]
