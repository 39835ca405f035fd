"""A `@main` for any function: it builds arguments, calls the function, and prints the results and buffers."""

from dataclasses import replace

from eggfold.engine.ir.attributes import print_attribute
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.types import Strided, integer, memref, tensor
from eggfold.engine.semantics.floats import Complex
from eggfold.engine.semantics.memory import MemrefValue
from eggfold.engine.semantics.termination import UndefinedBehavior, Unsupported
from eggfold.engine.semantics.values import Shaped, to_bit_pattern
from tests.fuzz.builder import RandomFunctionBuilder, join_commas

MAX_ELEMENTS = 400
"""Larger values would only slow the interpreter down."""


def is_printable_type(type):
    """Return whether values of `type` can be written as constants and printed."""
    element = type.inner if type.kind == "complex" else type.element
    is_number = element.name in ("index", "f16", "f32", "f64") or (
        element.width and element.name == f"i{element.width}"
    )
    is_encoded = type.annotation and type.kind == "tensor"
    return is_number and not (type.is_scalable or is_encoded or isinstance(type.layout, str))


def _is_defined(value):
    try:
        value = value.contents if isinstance(value, MemrefValue) else value
    except UndefinedBehavior:
        return False
    elements = (value.re, value.im) if isinstance(value, Complex) else getattr(value, "lanes", [value])
    return len(elements) <= MAX_ELEMENTS and not any(
        element.poison or getattr(element, "free", 0) for element in elements
    )


class HarnessBuilder(RandomFunctionBuilder):
    def __init__(self):
        super().__init__(None)

    def format_function(self, signature):
        return "\n".join([f"func.func {signature} {{", *self.lines, "}\n"])

    def emit_call(self, function, arguments, outcome):
        """Call `function` on `arguments`, and print the values that are defined in its `outcome`."""
        types = [argument.type for argument in function.body.arguments]
        buffers = self._allocate_buffers([value for value in arguments if isinstance(value, MemrefValue)])
        operands = [
            self.materialize_value(type, value, buffers) for type, value in zip(types, arguments, strict=True)
        ]
        results = [self.declare_value(type) for type in get_result_types(function)]
        callee, function_type = function.attrs["sym_name"], function.attrs["function_type"]
        call = f"func.call @{callee}({join_commas(operands)}) : {function_type}"
        self.emit_line(f"{join_commas(results)} = " * bool(results) + call)
        for result, value in zip(results, outcome.results, strict=True):
            if _is_defined(value):
                self.emit_print(result, len(getattr(value, "shape", ())))
        for name, buffer in buffers.items():
            final_state = outcome.memory[name]
            if not final_state.is_freed and _is_defined(Shaped.row(list(final_state.written.values()))):
                self.emit_print(buffer)

    def _allocate_buffers(self, views):
        """Allocate a flat buffer for each buffer that underlies one of `views`, and return them by name."""
        sizes = {}
        for view in views:
            last_index = view.get_flat_index([size - 1 for size in view.shape]) if all(view.shape) else 0
            sizes[view.buffer.name] = max(sizes.get(view.buffer.name, 0), last_index + 1)
        buffers = {view.buffer.name: view.buffer for view in views}
        return {name: self._allocate_initialized(buffers[name], size) for name, size in sizes.items()}

    def _allocate_initialized(self, buffer, size):
        if size > MAX_ELEMENTS:
            raise Unsupported("a large buffer")
        element = buffer.element
        type = memref([size], element)
        data = self.materialize_value(
            tensor([size], element), Shaped.row([buffer.initial(i) for i in range(size)])
        )
        source = self.define_value(f"bufferization.to_buffer {data} read_only : {data.type} to {type}", type)
        copy = self.define_value(f"memref.alloc() : {type}", type)
        self.emit_line(f"memref.copy {source}, {copy} : {type} to {type}")
        return copy

    def materialize_value(self, type, value, buffers=None):
        if isinstance(value, Complex):
            parts = (print_attribute(Constant(type.inner, (part.bits,))) for part in (value.re, value.im))
            return self.define_value(f"complex.constant [{join_commas(parts)}] : {type}", type)
        if isinstance(value, MemrefValue):
            return self._emit_view(type, value, buffers[value.buffer.name])
        if not _is_defined(value):
            raise Unsupported("a large constant")
        static = tensor(value.shape, type.element) if type.kind == "tensor" else type
        bits = tuple(to_bit_pattern(element).bits for element in getattr(value, "lanes", [value]))
        return self._emit_cast(
            self.define_value(f"arith.constant {print_attribute(Constant(static, bits))}", static), type
        )

    def _emit_view(self, type, view, buffer):
        exact = replace(memref(view.shape, type.element), layout=Strided(view.strides, view.offset))
        layout = f"offset: [{view.offset}], sizes: {list(view.shape)}, strides: {list(view.strides)}"
        value = self.define_value(
            f"memref.reinterpret_cast {buffer} to {layout} : {buffer.type} to {exact}", exact
        )
        value = self._emit_cast(value, replace(type, annotation=None))
        return self._emit_cast(value, type, "memory_space_cast")

    def _emit_cast(self, value, type, op="cast"):
        if value.type == type:
            return value
        return self.define_value(f"{type.kind}.{op} {value} : {value.type} to {type}", type)

    def emit_print(self, value, rank=0):
        """Emit ops that print the sizes and elements of `value`. `rank` applies if its type is unranked."""
        type = value.type
        if type.kind in ("tensor", "memref"):
            layout = Strided((None,) * rank, None) if type.kind == "memref" else None
            ranked = type if type.is_ranked else type.with_shape([None] * rank).with_layout(layout)
            self._emit_element_prints(self._emit_cast(value, ranked), [])
        elif type.kind == "complex":
            for part in ("re", "im"):
                self.emit_print(self.define_value(f"complex.{part} {value} : {type}", type.inner))
        elif type.element.kind == "float":
            # Printing a float rounds it, and the NaN payload that an op returns is unspecified.
            bits, bool_type = (type.with_element(integer(width)) for width in (type.element.width, 1))
            is_nan = self.define_value(f"arith.cmpf uno, {value}, {value} : {type}", bool_type)
            ones = self.define_value(f"arith.extsi {is_nan} : {bool_type} to {bits}", bits)
            exact = self.define_value(f"arith.bitcast {value} : {type} to {bits}", bits)
            self.emit_print(self.define_value(f"arith.ori {exact}, {ones} : {bits}", bits))
        elif type.element.width > 64:
            word = type.with_element(integer(64))
            for shift in range(0, type.element.width, 64):
                amount = self.define_value(
                    f"arith.constant {print_attribute(Constant(type, (shift,)))}", type
                )
                rest = self.define_value(f"arith.shrui {value}, {amount} : {type}", type)
                self.emit_print(self.define_value(f"arith.trunci {rest} : {type} to {word}", word))
        else:
            self.emit_line(f"vector.print {value} : {type}")

    def _emit_element_prints(self, value, indices):
        type = value.type
        if len(indices) == type.rank:
            op = "tensor.extract" if type.kind == "tensor" else "memref.load"
            self.emit_print(self.define_value(f"{op} {value}[{join_commas(indices)}] : {type}", type.element))
            return
        zero, one, axis = (self.emit_constant("index", number) for number in (0, 1, len(indices)))
        size, i = self.define_value(f"{type.kind}.dim {value}, {axis} : {type}", "index"), self.make_name()
        self.emit_line(f"vector.print {size} : index\nscf.for {i} = {zero} to {size} step {one} {{")
        self._emit_element_prints(value, [*indices, i])
        self.emit_line("}")


def get_result_types(function):
    returns = (op for op in function.walk() if op.name == "func.return")
    return next((op.head.operand_types for op in returns), ())
