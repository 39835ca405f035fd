"""Random parallel loops. Each iteration accesses only its own element of each buffer, so none has a race."""

from tests.fuzz import scalars
from tests.fuzz.builder import join_commas
from tests.fuzz.memory import BUFFER, BUFFER_LAYOUT


def generate_body(b, induction_variables, dialect):
    """Generate a loop body, and return an `i32` that the iteration computes."""
    b.define_value(f"arith.index_cast {b.rng.choice(induction_variables)} : index to i32", "i32")
    for _ in range(b.rng.randint(1, 4)):
        buffer = b.pick_by_kind("memref", lambda value: value.type == BUFFER)
        element = f"{buffer}[{join_commas(induction_variables)}] : {BUFFER}"
        if b.draw_bool(0.5):
            loaded = b.define_value(f"{dialect}.load {element}", "i32")
            scalars.emit_binary(b, b.rng.choice(scalars.TOTAL_OPS), loaded, b.pick_scalar("i32"))
        else:
            b.emit_line(f"{dialect}.store {b.pick_scalar('i32')}, {element}")
    return b.pick_scalar("i32")


def generate_parallel_loop(b):
    op = b.rng.choice(["scf.parallel", "scf.forall", "affine.parallel"])
    starts, steps = [b.rng.randrange(2) for _ in range(2)], [b.rng.choice([1, 1, 2, 4]) for _ in range(2)]
    ends = [b.rng.randint(start, size) for start, size in zip(starts, BUFFER_LAYOUT["shape"], strict=True)]
    if op == "scf.parallel":
        starts, ends, steps = (
            [b.emit_constant("index", n) for n in values] for values in (starts, ends, steps)
        )
    if op != "affine.parallel" and b.draw_bool(0.3):
        ends[0] = b.pick_index(BUFFER_LAYOUT["shape"][0] + 1)
    has_reduction = op != "scf.forall" and b.draw_bool(0.5)
    result, reduction = b.make_name(), ""
    if has_reduction:
        reduction = (
            f"init ({b.pick_scalar('i32')}) -> i32" if op == "scf.parallel" else 'reduce ("addi") -> i32'
        )
    with b.enter_scope():
        induction_variables = [b.declare_value("index"), b.declare_value("index")]
        bounds = "({}) = ({}) to ({}) step ({})".format(
            *map(join_commas, (induction_variables, starts, ends, steps))
        )
        b.emit_line(f"{result} = " * has_reduction + f"{op} {bounds} {reduction} {{")
        term = generate_body(b, induction_variables, "affine" if op == "affine.parallel" else "memref")
        if has_reduction and op == "scf.parallel":
            lhs, rhs, total = b.make_name(), b.make_name(), b.make_name()
            b.emit_line(f"scf.reduce({term} : i32) {{\n^bb0({lhs}: i32, {rhs}: i32):")
            b.emit_line(f"{total} = arith.addi {lhs}, {rhs} : i32\nscf.reduce.return {total} : i32\n}}")
        elif has_reduction:
            b.emit_line(f"affine.yield {term} : i32")
        b.emit_line("}")
    if has_reduction:
        b.emit_line(f"vector.print {result} : i32")


STATEMENTS = [generate_parallel_loop]
