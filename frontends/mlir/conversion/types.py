"""Conversion of types between MLIR and the model."""

from typing import Any

from eggfold.engine.ir import types
from eggfold.engine.ir.attributes import DYNAMIC
from eggfold.engine.ir.types import Extent, Strided, Type


def _to_extent(size: int) -> Extent:
    return None if size == DYNAMIC else size


def _print_annotation(attribute: Any) -> str | None:
    return None if attribute is None else str(attribute).removesuffix(" : i64")


class TypeConverter:
    """Converts the types of one context. A type that was read is written without being parsed."""

    def __init__(self, ir: Any, context: Any) -> None:
        self._ir = ir
        self._context = context
        self._models: dict[Any, Type] = {}
        self._handles: dict[str, Any] = {}

    def read_type(self, handle: Any) -> Type:
        model = self._models.get(handle)
        if model is None:
            model = self._convert_type(handle)
            if self._handles.setdefault(model.text, handle) != handle:
                # With `distinct` attributes, two different types can print identically. Keep them distinct.
                model = Type("other", f"!eggfold.opaque<{len(self._handles)}>")
                self._handles[model.text] = handle
            self._models[handle] = model
        return model

    def write_type(self, model: Type) -> Any:
        handle = self._handles.get(model.text)
        if handle is None:
            handle = self._handles[model.text] = self._ir.Type.parse(model.text, self._context)
        return handle

    def _convert_type(self, handle: Any) -> Type:
        ir = self._ir
        if isinstance(handle, ir.ComplexType):
            return types.make_complex(self.read_type(handle.element_type))
        if isinstance(handle, ir.VectorType):
            return types.vector(handle.shape, self.read_type(handle.element_type), handle.scalable_dims)
        if isinstance(handle, ir.RankedTensorType):
            encoding = _print_annotation(handle.encoding)
            return types.tensor(map(_to_extent, handle.shape), self.read_type(handle.element_type), encoding)
        if isinstance(handle, ir.UnrankedTensorType):
            return types.tensor(None, self.read_type(handle.element_type))
        if isinstance(handle, ir.MemRefType | ir.UnrankedMemRefType):
            element, space = self.read_type(handle.element_type), _print_annotation(handle.memory_space)
            if not handle.has_rank:
                return types.memref(None, element, space=space)
            return types.memref(map(_to_extent, handle.shape), element, self._convert_layout(handle), space)
        return types.scalar(str(handle))

    def _convert_layout(self, memref: Any) -> Strided | str | None:
        ir, layout = self._ir, memref.layout
        if isinstance(layout, ir.StridedLayoutAttr):
            return Strided(tuple(map(_to_extent, layout.strides)), _to_extent(layout.offset))
        identity = ir.AffineMapAttr.get(ir.AffineMap.get_identity(memref.rank, self._context))
        return None if layout == identity else str(layout)
