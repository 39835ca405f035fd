"""Generated programs for the edge cases in which folds of views, buffers and shapes are often wrong.

The checker tests each rule on the programs that contain its ops. A few fail verification and are skipped.
"""

import random
from collections.abc import Iterator
from pathlib import Path

from eggfold.rules.generic.instances import buffers, shapes, views

BOUNDARY_CASES = Path(__file__).with_name("boundary_cases.mlir")

# Each generator, its random seed, and the number of programs that it generates.
_GENERATORS = [
    (views.generate_view_access, "access", 360),
    (views.generate_view_access_in_loop, "access_in_loop", 40),
    (buffers.generate_buffer_read, "read_of_buffer", 60),
    (shapes.generate_shape_query, "query", 80),
    (shapes.generate_vector_extraction, "extraction", 100),
]


def generate_programs() -> Iterator[str]:
    for generate_program, seed, count in _GENERATORS:
        rng = random.Random(seed)
        yield from dict.fromkeys(generate_program(rng) for _ in range(count))


def make_deep_map_program(depth: int) -> str:
    """Return affine ops whose map has at least `depth` levels, which a rule may receive only as text."""
    expression = "d0"
    for level in range(depth // 2 + 1):
        expression = f"({expression} + s0) floordiv {level % 2 + 2}"
    deep_map = f"affine_map<(d0)[s0] -> ({expression})>"
    return f"""func.func @deep_map(%i: index, %n: index) -> index {{
  %0 = affine.apply {deep_map}(%i)[%n]
  %1 = affine.min {deep_map}(%0)[%n]
  %2 = affine.min affine_map<(d0) -> (d0, 4)>(%1)
  return %2 : index
}}
"""
