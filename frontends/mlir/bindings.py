"""Lookup of the MLIR bindings that an object belongs to, and workarounds for their defects."""

import sys
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

_ARRAY_CLASS_HINTS = bytearray(4093)


def get_bindings(handle: Any) -> Any:
    """Return the `ir` module for `handle`, which is a module, an op or a context."""
    context = getattr(handle, "context", handle)
    # jax subclasses the context in a separate package.
    native_class = next(cls for cls in type(context).__mro__ if "._mlir_libs" in cls.__module__)
    return import_module(native_class.__module__.partition("._mlir_libs")[0] + ".ir")


def register_attribute_casters(ir: Any, context: Any) -> None:
    """Make the bindings return dense attributes of every element type, and locations used as attributes.

    The bindings select a class by element type and raise if there is none, as for complex numbers. Some
    getters cannot propagate an exception, and abort the process. Supported types keep their classes.
    """
    register = import_module(ir.__name__.removesuffix("ir") + "_mlir_libs._mlir").register_type_caster
    arrays = [
        getattr(ir, f"Dense{name}ArrayAttr") for name in ("I64", "I32", "Bool", "I8", "I16", "F32", "F64")
    ]
    casters = {
        "array<i64>": partial(_cast_array, arrays),
        "dense<0> : tensor<i64>": partial(_cast_elements, ir),
    }
    for example, caster in casters.items():
        register(ir.Attribute.parse(example, context).typeid, replace=True)(caster)
    # A location used as an attribute would be cast to a class that accepts only a `Location`.
    for name in ("CallSiteLoc", "FileLineColLoc", "FusedLoc", "NameLoc", "UnknownLoc"):
        if cls := getattr(ir, name, None):
            register(cls.static_typeid, replace=True)(partial(_cast_location, cls, ir.Location))


def _cast_location(cls: Any, location_class: Any, value: Any) -> Any:
    return cls(value) if isinstance(value, location_class) else value


def _cast_elements(ir: Any, attribute: Any) -> Any:
    try:
        elements = ir.DenseElementsAttr(attribute)
    except ValueError:
        return attribute
    element_type = elements.type.element_type
    if isinstance(element_type, ir.FloatType):
        return ir.DenseFPElementsAttr(attribute)
    is_integer = isinstance(element_type, ir.IntegerType | ir.IndexType)
    return ir.DenseIntElementsAttr(attribute) if is_integer else elements


def _cast_array(classes: list[Any], attribute: Any) -> Any:
    """Cast `attribute` to one of `classes`. Failed casts are slow, so try the last hit for its hash first."""
    key = hash(attribute) % len(_ARRAY_CLASS_HINTS)
    for index in (_ARRAY_CLASS_HINTS[key], *range(len(classes))):
        with suppress(ValueError):
            array, _ARRAY_CLASS_HINTS[key] = classes[index](attribute), index
            return array
    return attribute


def to_list(sequence: Any) -> list[Any]:
    """Copy `sequence` by index. Iteration ends in a C++ exception, which costs more than the items do."""
    return [sequence[i] for i in range(len(sequence))]


def create_holder_op(ir: Any, context: Any, attribute: Any) -> Any:
    """Create a detached op that holds `attribute`, for features that the bindings offer only on ops."""
    return ir.Operation.create(
        "builtin.unrealized_conversion_cast",
        attributes={"held": ir.ArrayAttr.get([attribute], context)},
        loc=ir.Location.unknown(context),
        ip=False,
    )


def list_imported_bindings() -> list[Any]:
    """Return the `ir` module of each copy of the bindings that this process has loaded."""
    packages = [
        name.removesuffix("._mlir_libs") for name in list(sys.modules) if name.endswith("._mlir_libs")
    ]
    return [import_module(f"{package}.ir") for package in packages]


def walk_ops(root: Any, skipped: Collection[Any] = ()) -> list[Any]:
    """Return `root` and the ops within it in pre-order, without those within an op in `skipped`."""
    ir = get_bindings(root)
    ops: list[Any] = []
    add, advance, skip = ops.append, ir.WalkResult.ADVANCE, ir.WalkResult.SKIP
    root.walk(lambda op: add(op) or (skip if skipped and op in skipped else advance), ir.WalkOrder.PRE_ORDER)
    return ops
