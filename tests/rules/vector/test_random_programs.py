"""Folding preserves the semantics of random programs of vector ops."""

import math
import os
import random
from typing import NamedTuple

import pytest

from eggfold.api.optimization import get_optimizer
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.ir.types import I1, I32, Type, vector
from eggfold.engine.semantics.concrete_comparison import find_counterexample
from eggfold.engine.semantics.inputs import Inputs, sample_inputs
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.conversion.live import LiveProgram

PROGRAM_COUNT = int(os.environ.get("EGGFOLD_VECTOR_PROGRAMS", "40"))


class NamedValue(NamedTuple):
    name: str
    type: Type


def list_axes(type):
    return list(zip(type.shape, type.scalable, strict=True))


class VectorProgramBuilder:
    """A builder of one random function. Each op emitter takes the latest value and returns the next."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.allows_scalable = seed % 3 == 0
        self.element = I1 if seed % 5 == 0 else I32
        self.arguments = ["%i: index", "%j: index"]
        self.lines = [f"%c{n} = arith.constant {n} : index" for n in range(5)]
        self.values = []

    def make_vector_type(self, pairs, element=None):
        return vector([n for n, _ in pairs], element or self.element, [scalable for _, scalable in pairs])

    def sample_axes(self, count):
        rng = self.rng
        return [
            (rng.choice([1, 1, 2, 3]), self.allows_scalable and rng.random() < 0.25) for _ in range(count)
        ]

    def emit_op(self, text, type):
        value = NamedValue(f"%v{len(self.lines)}", type)
        self.lines.append(f"{value.name} = {text}")
        self.values.append(value)
        return value

    def sample_index(self):
        return self.rng.choice(["%i", "%c0", "%c0", "%c1", "%c1", "%c2", "%c3"])

    def sample_value(self, type):
        rng, candidates = self.rng, [value for value in self.values if value.type == type]
        if candidates and rng.random() < 0.5:
            return rng.choice(candidates)
        if rng.random() < 0.05:
            return self.emit_op(f"ub.poison : {type}", type)
        if type.kind == "vector":
            if type.element == I1 and type.rank and rng.random() < 0.7:
                return self.emit_op(
                    f"vector.create_mask {', '.join(self.sample_index() for _ in type.shape)} : {type}", type
                )
            if rng.random() < 0.15:
                return self.emit_op(
                    f"vector.broadcast {self.sample_value(type.element).name} : {type.element} to {type}",
                    type,
                )
            if type.count and rng.random() < 0.15:
                lanes = ", ".join(self.sample_value(type.element).name for _ in range(type.count))
                return self.emit_op(f"vector.from_elements {lanes} : {type}", type)
        self.values.append(NamedValue(f"%a{len(self.arguments)}", type))
        self.arguments.append(f"{self.values[-1].name}: {type}")
        return self.values[-1]

    def sample_position(self, type):
        rng = self.rng
        depth = rng.randint(min(1, type.rank), type.rank)
        entries = [rng.choice(["%i", "%j"]) if rng.random() < 0.15 else rng.randrange(n) for n in type.shape]
        inner_axes = list_axes(type)[depth:]
        part_type = self.make_vector_type(inner_axes) if inner_axes else self.element
        return f"[{', '.join(map(str, entries[:depth]))}]", part_type

    def sample_slice(self, type):
        pairs = [
            (n, True) if scalable else (self.rng.randint(1, n), False) for n, scalable in list_axes(type)
        ]
        offsets = [self.rng.randint(0, n - m) for n, (m, _) in zip(type.shape, pairs, strict=True)]
        return offsets, self.make_vector_type(pairs)

    def emit_extract(self, v):
        position, part_type = self.sample_position(v.type)
        return self.emit_op(f"vector.extract {v.name}{position} : {part_type} from {v.type}", part_type)

    def emit_insert(self, v):
        position, part_type = self.sample_position(v.type)
        operands = f"{self.sample_value(part_type).name}, {v.name}{position}"
        return self.emit_op(f"vector.insert {operands} : {part_type} into {v.type}", v.type)

    def emit_broadcast(self, v):
        kept = [self.sample_axes(1)[0] if axis == (1, False) else axis for axis in list_axes(v.type)]
        type = self.make_vector_type(self.sample_axes(self.rng.randint(0, max(0, 3 - len(kept)))) + kept)
        return self.emit_op(f"vector.broadcast {v.name} : {v.type} to {type}", type)

    def emit_transpose(self, v):
        order = self.rng.sample(range(v.type.rank), v.type.rank)
        type = self.make_vector_type([list_axes(v.type)[axis] for axis in order])
        return self.emit_op(f"vector.transpose {v.name}, {order} : {v.type} to {type}", type)

    def emit_shape_cast(self, v):
        rng, pairs = self.rng, [axis for axis in list_axes(v.type) if axis != (1, False)]
        if rng.random() < 0.3:
            rng.shuffle(pairs)
        elif len(pairs) > 1 and not (pairs[0][1] and pairs[1][1]) and rng.random() < 0.5:
            pairs[:2] = [(pairs[0][0] * pairs[1][0], pairs[0][1] or pairs[1][1])]
        for _ in range(rng.randint(0, 2)):
            pairs.insert(rng.randint(0, len(pairs)), (1, False))
        return self.emit_op(
            f"vector.shape_cast {v.name} : {v.type} to {self.make_vector_type(pairs)}",
            self.make_vector_type(pairs),
        )

    def emit_extract_slice(self, v):
        offsets, part_type = self.sample_slice(v.type)
        attrs = f"offsets = {offsets}, sizes = {list(part_type.shape)}, strides = {[1] * part_type.rank}"
        return self.emit_op(
            f"vector.extract_strided_slice {v.name} {{{attrs}}} : {v.type} to {part_type}",
            part_type,
        )

    def emit_insert_slice(self, v):
        offsets, part_type = self.sample_slice(v.type)
        attrs = f"offsets = {offsets}, strides = {[1] * part_type.rank}"
        operands = f"{self.sample_value(part_type).name}, {v.name} {{{attrs}}}"
        return self.emit_op(f"vector.insert_strided_slice {operands} : {part_type} into {v.type}", v.type)

    def emit_shuffle(self, v):
        mask = [self.rng.randrange(-1, 2 * v.type.shape[0]) for _ in range(self.rng.randint(1, 4))]
        type = self.make_vector_type([(len(mask), False), *list_axes(v.type)[1:]])
        return self.emit_op(
            f"vector.shuffle {v.name}, {self.sample_value(v.type).name} {mask} : {v.type}, {v.type}", type
        )

    def emit_data_movement(self):
        value = self.sample_value(self.make_vector_type(self.sample_axes(self.rng.randint(0, 3))))
        for _ in range(self.rng.randint(2, 5)):
            type, emitters = value.type, [self.emit_broadcast] if math.prod(value.type.shape) < 30 else []
            emitters += [
                self.emit_extract,
                self.emit_insert,
                self.emit_insert,
                self.emit_shape_cast,
            ] * type.is_shaped
            emitters += [self.emit_transpose, self.emit_extract_slice, self.emit_insert_slice] * bool(
                type.rank
            )
            emitters += [self.emit_shuffle] * bool(type.rank and not type.is_scalable)
            value = self.rng.choice(emitters)(value)
        return [value]

    def emit_transfers(self):
        """Emit reads and writes of one buffer, mostly at the same few indices so that they overlap."""
        rng, kind = self.rng, self.rng.choice(["tensor", "memref"])
        shape = (rng.choice([2, 2, 3, None]), rng.choice([2, 4]))
        base, results = self.sample_value(Type(kind, inner=self.element, shape=shape)), []
        for step in range(rng.randint(2, 5)):
            if not step or rng.random() < 0.3:
                indices = f"[{rng.choice(['%c0', '%c0', '%c1'])}, {self.sample_index()}]"
                sizes = self.sample_axes(2) if rng.random() < 0.5 else [(2, False)] * 2
            if not step or rng.random() < 0.3:
                order = rng.choice([[0, 1], [0, 1], [1, 0], [1], [0]])
            type = self.make_vector_type([sizes[d] for d in order])
            mask = (
                self.sample_value(self.make_vector_type([sizes[d] for d in sorted(order)], I1)).name
                if rng.random() < 0.25
                else ""
            )
            dims, bounds = ", ".join(f"d{d}" for d in order), [rng.random() < 0.3 for _ in order]
            attrs = f"in_bounds = {bounds}, permutation_map = affine_map<(d0, d1) -> ({dims})>".lower()
            suffix = f"{mask and ', ' + mask} {{{attrs}}}"
            if rng.random() < 0.5:
                padding = self.sample_value(self.element)
                read = f"vector.transfer_read {base.name}{indices}, {padding.name}{suffix}"
                results.append(self.emit_op(f"{read} : {base.type}, {type}", type))
                continue
            value = self.sample_value(type)
            write = f"vector.transfer_write {value.name}, {base.name}{indices}{suffix} : {type}, {base.type}"
            if kind == "tensor":
                base = self.emit_op(write, base.type)
            else:
                self.lines.append(write)
        return [*results, base]

    def format_function(self, results):
        names, types = (", ".join(map(str, column)) for column in zip(*results, strict=True))
        body = "\n  ".join([*self.lines, f"return {names} : {types}"])
        return f"func.func @f({', '.join(self.arguments)}) -> ({types}) {{\n  {body}\n}}"


@pytest.mark.parametrize(
    "emit_body", [VectorProgramBuilder.emit_data_movement, VectorProgramBuilder.emit_transfers]
)
def test_folding_preserves_semantics(emit_body):
    optimizer = get_optimizer(rules=["folds"])
    context = source.create_context(source.load_bindings())
    folded_count = tested_count = 0
    for seed in range(PROGRAM_COUNT):
        builder = VectorProgramBuilder(seed)
        text = builder.format_function(emit_body(builder))
        original, folded = (source.parse_source(text, "<random>", context).module for _ in range(2))
        report = optimizer.run(folded)
        message = f"seed {seed}:\n{text}\nbecame\n{folded}"
        assert (report.faults, report.stop_reason) == ([], "saturated"), message
        heads = HeadTable(optimizer.library.dialects)
        before, after = (LiveProgram(module, heads).root.body.first for module in (original, folded))
        verdict = find_counterexample(before, after, sample_inputs(before, 8, Inputs(seed, largest_size=2)))
        assert verdict.kind != "refuted", message
        tested_count += verdict.kind == "tested"
        folded_count += any(name.startswith("vector_") for name in report.firings)
    assert min(folded_count, tested_count) > PROGRAM_COUNT // 2
