"""Random affine ops on indices near the limits of 64 bits, where a sum wraps or a product would overflow."""

from tests.fuzz.builder import join_commas

INDEX_MAX = 2**63 - 1
FACTORS = [2, 3, 4, 8, 48271]
DIVISORS = [2, 3, 4, 8, 2**31 - 1]


def generate_operand(b):
    """Return an index that is opaque to the optimizer: a small argument plus a constant."""
    limit = b.rng.choice([INDEX_MAX, INDEX_MAX, INDEX_MAX // b.rng.choice(FACTORS), 2**31, 10])
    base = b.rng.choice([limit - 2 - b.rng.randrange(3), -limit - 1])
    argument = next(value for value in b.values if value.bound and value.is_dimension)
    return b.define_value(f"arith.addi {argument}, {b.emit_constant('index', base)} : index", "index")


def generate_expression(b):
    x, y = b.rng.sample(["d0", "d1"], 2) if b.draw_bool(0.3) else ("d0", "d1")
    addend, factor, divisor = b.rng.randint(-9, 9), b.rng.choice(FACTORS), b.rng.choice(DIVISORS)
    dividend = b.rng.choice([x, x, f"({x} + {addend})", f"({x} + {y})", f"({x} * {factor})"])
    division = f"{dividend} {b.rng.choice(['mod', 'floordiv', 'ceildiv'])} {divisor}"
    sums = [f"{x} + {addend}", f"{x} + {y}", f"{x} - {y}", f"{x} * {factor} + {addend}"]
    return b.rng.choice([x, y, division, division, division, *sums])


def generate_map_chain(b):
    """Generate a chain of affine ops, and return its last result and another operand."""
    operands = [generate_operand(b), generate_operand(b)]
    extremum = b.rng.choice(["min", "max"])
    for _ in range(b.rng.randint(2, 3)):
        op = b.rng.choice(["apply", extremum])
        results = join_commas(generate_expression(b) for _ in range(1 if op == "apply" else 2))
        result = b.define_value(
            f"affine.{op} affine_map<(d0, d1) -> ({results})>({join_commas(operands)})", "index"
        )
        operands = [result, b.rng.choice(operands)]
    b.emit_line(f"vector.print {result} : index")
    return operands


def generate_clamped_chain(b):
    """Generate an extreme operand that the first op discards, so that only a merged map computes with it."""
    op, operands = b.rng.choice(["min", "max"]), [generate_operand(b), b.pick_index(8)]
    clamped = b.define_value(
        f"affine.{op} affine_map<(d0, d1) -> (d0, d1)>({join_commas(operands)})", "index"
    )
    results = f"d0 * {b.rng.choice([1, *FACTORS])} + {b.rng.randint(-9, 9)}, {b.rng.randint(-99, 99)}"
    result = b.define_value(f"affine.{op} affine_map<(d0) -> ({results})>({clamped})", "index")
    b.emit_line(f"vector.print {result} : index")


def generate_modular_chain(b):
    """Generate steps of a congruential generator. No step overflows, but the product of the factors does."""
    modulus, value = b.rng.choice([2**31 - 1, 1_000_003]), b.pick_index(8)
    for _ in range(b.rng.randint(2, 4)):
        step = f"(d0 * {b.rng.choice([16807, 48271, 999_983])} + {b.rng.randrange(2)}) mod {modulus}"
        value = b.define_value(f"affine.apply affine_map<(d0) -> ({step})>({value})", "index")
    b.emit_line(f"vector.print {value} : index")


def generate_condition(b):
    if b.depth:  # A value inside a region may be neither a dimension nor a symbol.
        return
    operands = generate_map_chain(b)
    constraint = f"{generate_expression(b)} {b.rng.choice(['>=', '>=', '=='])} 0"
    b.emit_line(f"affine.if affine_set<(d0, d1) : ({constraint})>({join_commas(operands)}) {{")
    b.emit_line(f"vector.print {operands[1]} : index\n}}")


def generate_loop(b):
    if b.depth:
        return
    start = generate_operand(b)
    ends = join_commas(f"d0 + {b.rng.randrange(5)}" for _ in range(b.rng.randint(1, 2)))
    with b.enter_scope():
        induction_variable = b.declare_value("index")
        b.emit_line(
            f"affine.for {induction_variable} = {start} to min affine_map<(d0) -> ({ends})>({start}) {{"
        )
        text = (
            f"affine.apply affine_map<(d0, d1) -> ({generate_expression(b)})>({induction_variable}, {start})"
        )
        b.emit_line(f"vector.print {b.define_value(text, 'index')} : index\n}}")


def generate_linearization(b):
    sizes = b.rng.choices(DIVISORS, k=2)
    digits = [b.make_name(), b.make_name()]
    operand = generate_operand(b)
    b.emit_line(
        f"{join_commas(digits)} = affine.delinearize_index {operand} into ({sizes[0]}) : index, index"
    )
    basis = [sizes[0]]
    if b.draw_bool(0.5):
        digits, basis = [b.emit_constant("index", b.rng.randint(-2, 2)), *digits], [sizes[1], *basis]
    if b.draw_bool(0.5):
        digits, basis = [*digits, generate_operand(b)], [*basis, b.rng.choice(FACTORS)]
    result = b.define_value(
        f"affine.linearize_index [{join_commas(digits)}] by ({join_commas(basis)}) : index", "index"
    )
    b.emit_line(f"vector.print {result} : index")


STATEMENTS = [generate_map_chain, generate_map_chain, generate_clamped_chain, generate_modular_chain]
STATEMENTS += [generate_condition, generate_loop, generate_linearization]
