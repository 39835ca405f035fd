"""Syntax that identifies a file's MLIR version, for constructs that kept their syntax but not semantics."""

import re

_NAME_START = r"(?<![\w$.%@^#!\-])"
_REMOVED_BY_16 = re.compile(
    rf"{_NAME_START}(?:(?:builtin\.)?func\s++(?:\w++\s++)?@|std\.[a-z]\w*+\s*+[%@^]"
    r"|(?:linalg\.(?:init_tensor|pad_tensor)|memref\.(?:buffer_cast|tensor_load)|math\.abs)\b"
    r"|offset\s*+:\s*+[?\d-]++\s*+,\s*+strides\s*+:|operand_segment_sizes\s*+=\s*+dense\b)",
    re.ASCII,
)
_ADDED_SINCE_16 = re.compile(
    rf"{_NAME_START}(?:strided<|array<i\d++:|from\s++vector<|output_shape\s*+\[|overflow<|operandSegmentSizes\b"
    r"|(?:tensor\.(?:empty|pack|unpack)|vector\.mask|math\.absf|scf\.forall|bufferization\.to_buffer"
    r"|arith\.(?:m(?:ax|in)(?:imum|num)f|index_castui)|linalg\.(?:batch_)?matmul_transpose_[ab])\b)",
    re.ASCII,
)


def is_before_mlir_16(text: str) -> bool | None:
    """Return whether `text` predates MLIR 16, or None if it has both older and newer markers, or neither."""
    is_old, is_new = bool(_REMOVED_BY_16.search(text)), bool(_ADDED_SINCE_16.search(text))
    return None if is_old == is_new else is_old
