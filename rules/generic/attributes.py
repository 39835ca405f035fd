"""Declarations of the inherent attributes that the built-in rules and semantics support.

An op with any other inherent attribute, apart from its flags and defaults, is treated as an unknown op.
`tests/rules/generic/test_attributes.py` checks each dialect's list against the bindings.
"""

from collections.abc import Mapping

from eggfold.engine import Declaration, Dialect, declare

FUNCTION_ATTRIBUTES = "arg_attrs function_type res_attrs sym_name sym_visibility"
SLICE_ATTRIBUTES = "static_offsets static_sizes static_strides"


def declare_attributes(dialect: Dialect, attributes_by_ops: Mapping[str, str]) -> list[Declaration]:
    """Declare that each op in a key has the attributes in its value. Both are space-separated names."""
    return [declare(dialect(ops), attributes=names.split()) for ops, names in attributes_by_ops.items()]
