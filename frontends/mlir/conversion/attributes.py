"""Conversion of attributes between MLIR and the model. `engine.ir.attributes` lists the model's types."""

from typing import Any

from eggfold.engine.ir.attributes import Array, Blob, DenseArray, Int, Verbatim, print_attribute
from eggfold.engine.ir.constants import MAX_CONSTANT_ELEMENTS
from eggfold.engine.ir.types import I1, I8, I16, I32, I64, Type
from eggfold.frontends.mlir.bindings import create_holder_op, register_attribute_casters
from eggfold.frontends.mlir.conversion.affine import AffineDepthError, read_map, read_set
from eggfold.frontends.mlir.conversion.numbers import is_numeric, read_constant
from eggfold.frontends.mlir.conversion.types import TypeConverter

MAX_TEXT_LENGTH = 1 << 16
"""A longer attribute is treated as data: printing it for every head that has it would cost too much."""

_MAX_NESTING = 32
_ARRAY_ELEMENT_TYPES = {
    "DenseBoolArrayAttr": I1,
    "DenseI8ArrayAttr": I8,
    "DenseI16ArrayAttr": I16,
    "DenseI32ArrayAttr": I32,
}


def print_elided_op(op: Any) -> str:
    """Return the generic form of the detached `op`, with its regions and large constants elided."""
    data: bytes = op.get_asm(
        binary=True,
        large_elements_limit=MAX_CONSTANT_ELEMENTS,
        print_generic_op_form=True,
        use_local_scope=True,
        assume_verified=True,
        skip_regions=True,
    )
    return data.decode(errors="replace")


def is_lossless(text: str) -> bool:
    """Return whether `text`, from `print_elided_op`, is short and fully identifies its attribute."""
    return len(text) <= MAX_TEXT_LENGTH and "dense_resource<" not in text and "distinct[" not in text


class AttributeConverter:
    """Converts the attributes of one context."""

    def __init__(self, ir: Any, context: Any) -> None:
        register_attribute_casters(ir, context)
        self._ir = ir
        self._context = context
        self.types = TypeConverter(ir, context)
        self._models: dict[Any, Any] = {}
        self._handles: dict[str, Any] = {}
        self._blob_count = 0

    def read_attribute(self, handle: Any, depth: int = 0) -> Any:
        model = self._models.get(handle)
        if model is None:
            model = self._convert_attribute(handle, depth)
            model = self._models[handle] = self.create_blob(handle) if model is None else model
        return model

    def write_attribute(self, model: Any) -> Any:
        if isinstance(model, Blob):
            return model.handle
        if isinstance(model, Array | list):
            return self._ir.ArrayAttr.get([self.write_attribute(item) for item in model], self._context)
        if isinstance(model, Type):
            return self._ir.TypeAttr.get(self.types.write_type(model), self._context)
        text = print_attribute(model)
        handle = self._handles.get(text)
        if handle is None:
            handle = self._handles[text] = self._parse_attribute(text)
        return handle

    def create_blob(self, handle: Any) -> Blob:
        """Wrap `handle` in a new blob that is unequal to every other."""
        self._blob_count += 1
        return Blob(self._blob_count, handle)

    def _parse_attribute(self, text: str) -> Any:
        return self._ir.Attribute.parse(text, self._context)

    def _convert_attribute(self, handle: Any, depth: int) -> Any:
        """Return the model of the attribute `handle`, or None if it must be a blob."""
        kind = type(handle).__name__
        match kind:
            case "BoolAttr":
                return handle.value
            case "IntegerAttr" if (scalar := self.types.read_type(handle.type)).width <= 64:
                integer = handle.value % (1 << 64) if scalar.name.startswith("u") else handle.value
                return integer if scalar == I64 else Int(integer, scalar)
            case "IntegerAttr" | "FloatAttr":
                return self._convert_constant(handle)
            case "DenseElementsAttr" | "DenseIntElementsAttr" | "DenseFPElementsAttr":
                return (
                    self._convert_constant(handle)
                    if handle.is_splat or len(handle) <= MAX_CONSTANT_ELEMENTS
                    else None
                )
            case "StringAttr" if str(handle.type) == "none":
                data = handle.value_bytes
                return data.decode(errors="surrogateescape") if len(data) <= MAX_TEXT_LENGTH else None
            case "TypeAttr":
                return self.types.read_type(handle.value)
            case "AffineMapAttr" | "IntegerSetAttr":
                return self._convert_affine(handle, read_map if kind == "AffineMapAttr" else read_set)
            case "DenseResourceElementsAttr":
                return None
        if not kind.endswith("ArrayAttr"):
            return self._convert_verbatim(handle)
        if len(handle) > MAX_TEXT_LENGTH or depth > _MAX_NESTING:
            return None
        items = [handle[i] for i in range(len(handle))]
        if kind == "ArrayAttr":
            return Array(self.read_attribute(item, depth + 1) for item in items)
        if kind == "DenseI64ArrayAttr":
            return tuple(items)
        return (
            DenseArray(map(int, items), _ARRAY_ELEMENT_TYPES[kind])
            if kind in _ARRAY_ELEMENT_TYPES
            else self._convert_verbatim(handle)
        )

    def _convert_constant(self, handle: Any) -> Any:
        type = self.types.read_type(handle.type)
        if not is_numeric(type):
            return self._convert_verbatim(handle)
        constant = read_constant(str(handle), type, lambda text: str(self._parse_attribute(text)))
        return constant if self._is_round_trip(print_attribute(constant), handle) else None

    def _convert_affine(self, handle: Any, read_affine: Any) -> Any:
        try:
            model = read_affine(self._ir, handle)
        except AffineDepthError:
            return self._convert_verbatim(handle)
        # The parser simplifies affine expressions, so parsing the text might give a different attribute.
        self._handles[print_attribute(model)] = handle
        return model

    def _convert_verbatim(self, handle: Any) -> Verbatim | None:
        """Return `handle` as text, or None if that is lossy. Only an op can be printed with data elided."""
        holder = create_holder_op(self._ir, self._context, handle)
        printed = print_elided_op(holder)
        text = printed[printed.index("[") + 1 : printed.rindex("]")]
        return Verbatim(text) if is_lossless(text) and self._is_round_trip(text, handle) else None

    def _is_round_trip(self, text: str, handle: Any) -> bool:
        try:
            return bool(self._parse_attribute(text) == handle)
        except self._ir.MLIRError:
            return False
