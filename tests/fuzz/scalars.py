"""Random statements on scalars. Each function adds one to the builder."""

from eggfold.engine.language.terms import Call, Var
from tests.fuzz.builder import INTEGER_TYPES, join_commas

TOTAL_OPS = "addi addi subi subi muli muli andi ori xori minsi maxsi minui maxui".split()
DIVISIONS = "divsi divui remsi remui ceildivsi floordivsi ceildivui".split()
SHIFTS = "shli shrui shrsi".split()
FLOAT_OPS = "addf subf mulf divf minimumf maximumf".split()
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
WIDTHS = {"i1": 1, "i8": 8, "i32": 32, "i64": 64, "index": 64}


def emit_binary(b, op, lhs, rhs):
    flag = ""
    if op in ("addi", "subi", "muli", "shli") and b.draw_bool(0.08):
        flag = f" overflow<{b.rng.choice(['nsw', 'nuw'])}>"
    return b.define_value(f"arith.{op} {lhs}, {rhs}{flag} : {lhs.type}", lhs.type, shape=lhs.shape)


def generate_integer_ops(b):
    type = b.rng.choice(INTEGER_TYPES)
    for _ in range(b.rng.randrange(1, 4)):
        emit_binary(b, b.rng.choice(TOTAL_OPS), b.pick_scalar(type), b.pick_scalar(type))


def generate_partial_op(b):
    type = b.rng.choice(INTEGER_TYPES[1:])
    lhs, amount = b.pick_scalar(type), b.emit_constant(type, b.rng.choice([1, 2, 3, 4, 7]))
    if b.draw_bool(0.4):
        amount = emit_binary(
            b, "ori", emit_binary(b, "andi", b.pick_scalar(type), b.emit_constant(type, 7)), amount
        )
    emit_binary(b, b.rng.choice(DIVISIONS + SHIFTS), lhs, amount)


def generate_guarded_division(b):
    lhs, rhs, zero = b.pick_scalar("i32"), b.pick_scalar("i32"), b.emit_constant("i32", 0)
    is_positive, result = b.define_value(f"arith.cmpi sgt, {rhs}, {zero} : i32", "i1"), b.make_name()
    divide = f"{result} = arith.{b.rng.choice(DIVISIONS[:4])} {lhs}, {rhs} : i32\nscf.yield {result} : i32"
    b.define_value(f"scf.if {is_positive} -> i32 {{\n{divide}\n}} else {{\nscf.yield {zero} : i32\n}}", "i32")


def generate_comparison(b):
    type = b.rng.choice([*INTEGER_TYPES, "f32"])
    op = f"cmpi {b.rng.choice(PREDICATES)}"
    if type == "f32":
        op = f"cmpf {b.rng.choice('oeq one olt ole ord ueq une ugt uge uno'.split())}"
    lhs, rhs = b.pick_scalar(type), b.pick_scalar(type)
    condition = b.define_value(f"arith.{op}, {lhs}, {rhs} : {type}", "i1")
    if b.draw_bool(0.3):
        b.define_value(f"arith.select {condition}, {lhs}, {rhs} : {type}", type)


def generate_select(b):
    type = b.rng.choice([*INTEGER_TYPES, "f32"])
    b.define_value(
        f"arith.select {b.pick_scalar('i1')}, {b.pick_scalar(type)}, {b.pick_scalar(type)} : {type}", type
    )


def generate_integer_casts(b):
    value = b.pick_scalar(b.rng.choice(INTEGER_TYPES))
    for _ in range(b.rng.randrange(1, 3)):
        target = b.rng.choice([type for type in INTEGER_TYPES if type != value.type])
        op = "trunci" if WIDTHS[target] < WIDTHS[value.type] else b.rng.choice(["extsi", "extui"])
        if "index" in (value.type, target):
            op = b.rng.choice(["index_cast", "index_castui"])
        value = b.define_value(f"arith.{op} {value} : {value.type} to {target}", target)


def generate_extended_op(b):
    op = b.rng.choice(["mulsi_extended", "mului_extended", "addui_extended"])
    operands, is_sum = f"{b.pick_scalar('i32')}, {b.pick_scalar('i32')}", op[0] == "a"
    low, high = b.declare_value("i32"), b.declare_value("i1" if is_sum else "i32")
    b.emit_line(f"{low}, {high} = arith.{op} {operands} : i32{', i1' * is_sum}")


def generate_float_ops(b):
    type = b.rng.choice(["f32", "f64"])
    emit_binary(b, b.rng.choice(FLOAT_OPS), b.pick_scalar(type), b.pick_scalar(type))
    op = b.rng.choice(
        "arith.negf arith.negf math.absf math.floor math.ceil math.trunc math.roundeven".split()
    )
    b.define_value(f"{op} {b.pick_scalar(type)} : {type}", type)


def generate_float_conversion(b):
    casts = ["extf f32 f64", "truncf f64 f32", "sitofp i32 f32", "uitofp i8 f64", "sitofp i64 f64"]
    op, source, target = b.rng.choice(casts).split()
    b.define_value(f"arith.{op} {b.pick_scalar(source)} : {source} to {target}", target)


def generate_complex_ops(b):
    type = "complex<f32>"
    for _ in range(2):
        b.define_value(f"complex.create {b.pick_scalar('f32')}, {b.pick_scalar('f32')} : {type}", type)
    for op in b.rng.choices(["add", "sub", "neg", "conj"], k=2):
        operands = [b.pick_by_kind("complex") for _ in range(1 + (op in ("add", "sub")))]
        b.define_value(f"complex.{op} {join_commas(operands)} : {type}", type)
    b.define_value(f"complex.{b.rng.choice(['re', 'im'])} {b.pick_by_kind('complex')} : {type}", "f32")


def generate_index_ops(b):
    op = b.rng.choice("add sub mul and or xor maxs minu".split())
    b.define_value(f"index.{op} {b.pick_scalar('index')}, {b.pick_scalar('index')}", "index")
    if b.draw_bool(0.3):
        b.define_value(
            f"index.cmp {b.rng.choice(PREDICATES)}({b.pick_scalar('index')}, {b.pick_scalar('index')})", "i1"
        )


def generate_affine_ops(b):
    def generate_expression(depth):
        if not depth:
            return b.rng.choice(["d0", "d1", str(b.rng.randrange(-9, 10))])
        op = b.rng.choice(["+", "+", "-", "*", "mod", "floordiv", "ceildiv"])
        rhs = generate_expression(depth - 1) if op in "+-" else b.rng.choice([1, 2, 3, 4, 6, 8])
        return f"({generate_expression(depth - 1)} {op} {rhs})"

    operands = [b.pick_index(8), b.pick_index(5)]
    for _ in range(b.rng.randrange(1, 4)):
        op = b.rng.choice(["apply", "apply", "min", "max"])
        results = join_commas(
            generate_expression(b.rng.randrange(4)) for _ in range(1 if op == "apply" else 2)
        )
        text = f"affine.{op} affine_map<(d0, d1) -> ({results})>({join_commas(operands)})"
        operands = [b.define_value(text, "index"), b.rng.choice(operands)]


def generate_linearization(b):
    basis = b.rng.choice([(2, 3), (3, 1, 2), (4, 2)])
    disjoint = b.rng.choice(["", "disjoint"])
    flat = b.define_value(
        f"affine.linearize_index {disjoint} [{b.pick_indices(basis)}] by ({join_commas(basis)}) : index",
        "index",
    )
    basis = b.rng.choice([basis, basis[::-1]])
    indices = [b.declare_value("index", bound=size) for size in basis]
    types = join_commas(index.type for index in indices)
    b.emit_line(
        f"{join_commas(indices)} = affine.delinearize_index {flat} into ({join_commas(basis)}) : {types}"
    )


def is_scalar_pattern(term):
    """Return whether `instantiate_pattern` supports the pattern `term`."""
    if not isinstance(term, Call):
        return isinstance(term, Var | int)
    supported = {f"arith.{op}" for op in (*TOTAL_OPS, *DIVISIONS, *SHIFTS, "select")}
    return (
        bool(supported & set(term.ops.names))
        and not term.attrs
        and all(map(is_scalar_pattern, term.operands))
    )


def instantiate_pattern(b, pattern):
    """Emit the ops of `pattern`, binding its variables to values in scope or to new constants."""
    bindings, root_type = {}, b.rng.choice(INTEGER_TYPES[1:])

    def build_term(term, type):
        if isinstance(term, int):
            return b.emit_constant(type, term)
        if isinstance(term, Var):
            if (term, type) not in bindings:
                small = b.rng.choice([None, 1, 2, 3]) if type != "i1" else None
                bindings[term, type] = (
                    b.emit_constant(type, small) if term.is_constant else b.pick_scalar(type)
                )
            return bindings[term, type]
        names = [
            name[6:] for name in term.ops.names if name[6:] in (*TOTAL_OPS, *DIVISIONS, *SHIFTS, "select")
        ]
        op = bindings.setdefault(term.ops, b.rng.choice(names))
        if op == "select":
            operands = [build_term(operand, type if i else "i1") for i, operand in enumerate(term.operands)]
            return b.define_value(f"arith.select {join_commas(operands)} : {type}", type)
        return emit_binary(b, op, *[build_term(operand, type) for operand in term.operands])

    build_term(pattern, root_type)


STATEMENTS = [
    generate_integer_ops,
    generate_integer_ops,
    generate_integer_ops,
    generate_partial_op,
    generate_guarded_division,
    generate_comparison,
    generate_select,
    generate_integer_casts,
    generate_extended_op,
]
STATEMENTS += [
    generate_float_ops,
    generate_float_conversion,
    generate_complex_ops,
    generate_index_ops,
    generate_affine_ops,
    generate_linearization,
]
