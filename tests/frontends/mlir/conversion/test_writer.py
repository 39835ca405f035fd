import random

import pytest
from iree.compiler import ir

from eggfold.engine.ir.attributes import UNIT, Int, Verbatim
from eggfold.engine.ir.clones import clone_op
from eggfold.engine.ir.dialects import DeclaredDialects, declare
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.ir.operations import Block, Op, Region
from eggfold.engine.ir.printer import print_op
from eggfold.engine.ir.traits import Effect
from eggfold.engine.ir.types import I32
from eggfold.frontends.mlir.conversion import LiveProgram
from eggfold.frontends.mlir.renderer import render_op
from eggfold.frontends.mlir.source import read_text
from eggfold.rules import load_dialects

TWO_FUNCTIONS = """
func.func @f(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32 loc("sum")
  return %0 : i32
}
func.func @g(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
"""


def read_program(text, *extra_declarations):
    return read_text(text, HeadTable(DeclaredDialects([*load_dialects().declarations, *extra_declarations])))


def replace_op(old, new):
    """Replace `old` with `new`. The only user of `old` must be the next op."""
    old.block.insert_op(new, old)
    old.next.operands = new.results
    old.remove_from_block()


def make_product(program, old, **attrs):
    return Op(
        program.heads.intern_head("arith.muli", attrs, (I32, I32), (I32,)),
        old.operands,
        location=old.location,
    )


def test_unchanged_program_is_not_modified():
    program = read_program(TWO_FUNCTIONS)
    before = program.module.operation.get_asm(enable_debug_info=True)
    assert program.write_module() == []
    assert program.module.operation.get_asm(enable_debug_info=True) == before
    with pytest.raises(RuntimeError, match="written once"):
        program.write_module()


def test_new_op_gets_location_and_default_flags():
    program = read_program(TWO_FUNCTIONS)
    old = program.root.body.first.body.first
    assert old.attrs == {}
    replace_op(old, new := make_product(program, old))
    assert program.write_module() == []
    assert str(new.handle.location) == 'loc("sum")'
    assert str(new.handle.attributes["overflowFlags"]) == "#arith.overflow<none>"
    assert str(program.module).count("arith.addi") == 1


def insert_mistyped_op(program, old):
    replace_op(old, Op(program.heads.intern_head("arith.addf", {}, (I32, I32), (I32,)), old.operands))


def remove_used_op(program, old):
    old.remove_from_block()


def use_detached_op(program, old):
    old.next.operands = make_product(program, old).results


def insert_unparsable_attribute(program, old):
    replace_op(old, make_product(program, old, note=Verbatim("<<")))


@pytest.mark.parametrize(
    ("corrupt_function", "cause"),
    [
        (insert_mistyped_op, "floating-point"),
        (remove_used_op, "outside the region"),
        (use_detached_op, "outside the region"),
        (insert_unparsable_attribute, "cannot create arith.muli"),
    ],
)
def test_only_invalid_function_is_restored(corrupt_function, cause):
    program = read_program(f"module {{ module @inner {{ {TWO_FUNCTIONS} }} }}")
    f, g = program.root.body.first.body
    before = str(f.handle)
    corrupt_function(program, f.body.first)
    replace_op(g.body.first, make_product(program, g.body.first))
    [rejected] = program.write_module()
    assert (rejected.symbol, rejected.op) == ("f", f)
    assert cause in rejected.diagnostic
    assert str(f.handle) == before
    assert "arith.muli" in str(g.handle)
    assert program.module.operation.verify()


def test_error_across_functions_restores_module():
    program = read_program(
        TWO_FUNCTIONS + "func.func @h(%x: i32) { func.call @f(%x) : (i32) -> i32 \n return }"
    )
    before = str(program.module)
    program.root.body.first.remove_from_block()
    assert [rejected.symbol for rejected in program.write_module()] == ["builtin.module"]
    assert str(program.module) == before


def test_blocks_out_of_dominance_order_are_rebuilt():
    program = read_program("""func.func @f() -> i32 {
        cf.br ^first
      ^second: return %0 : i32
      ^first: %0 = arith.constant 1 : i32
        cf.br ^second
    }""")
    before, function = str(program.module), program.root.body.first
    program.root.body.insert_op(clone_op(function))
    function.remove_from_block()
    assert program.write_module() == []
    assert str(program.module) == before


def test_branches_are_redirected_and_blocks_removed():
    program = read_program("func.func @f() { cf.br ^a \n ^a: cf.br ^b \n ^b: return }")
    blocks = program.root.body.first.regions[0].blocks
    blocks[0].last.successors = (blocks[2],)
    del blocks[1]
    assert program.write_module() == []
    assert str(program.module).count("cf.br") == 1


def test_op_inside_function_can_be_root():
    outer = read_program(
        "func.func @f(%x: i32) { scf.execute_region { %0 = arith.addi %x, %x : i32 \n scf.yield } \n return }"
    )
    program = LiveProgram(outer.root.body.first.body.first.handle, outer.heads)
    old = program.root.body.first
    program.root.body.insert_op(make_product(program, old), old)
    assert program.write_module() == []
    assert "arith.muli %arg0, %arg0" in str(outer.module)


def apply_random_edit(program, rng):
    """Apply one random edit. Operands stay in scope, because ops use only the results of the first two."""
    ops = program.root.walk()[3:]
    values = [op.results[0] for op in list(program.root.body)[:2]]
    if not ops:
        return
    op = rng.choice(ops)
    nested_ops = set(op.walk())
    other_ops = [candidate for candidate in ops if candidate not in nested_ops]
    regions = [region for candidate in other_ops for region in candidate.regions]
    match rng.randrange(6):
        case 0:
            op.remove_from_block()
        case 1 if other_ops:
            op.remove_from_block()
            target = rng.choice(other_ops)
            target.block.insert_op(op, rng.choice([target, None]))
        case 2:
            op.block.insert_op(clone_op(op), op)
        case 3:
            op.operands = tuple(rng.choice(values) for _ in op.operands)
        case 4:
            op.block.insert_op(Op(op.head, op.operands, op.regions or (Region([Block()]),)), op)
            op.remove_from_block()
        case 5 if op.regions and regions:
            other_region = rng.choice(regions)
            if not any(candidate is op for candidate in other_region.op.walk()):
                other_region.blocks, op.regions[0].blocks = op.regions[0].blocks, other_region.blocks
                for region in (other_region, op.regions[0]):
                    region.blocks[0].region = region


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_module_matches_model_after_random_edits(seed):
    rng = random.Random(seed)

    def generate_ops(depth):
        bodies = [
            f"({{ ^b: {generate_ops(depth - 1)} }})" if depth and rng.random() < 0.6 else "" for _ in range(3)
        ]
        return "\n".join(f'"my.op{rng.randrange(10**6)}"(%a) {body} : (i32) -> ()' for body in bodies)

    program = read_program('%a = "my.a"() : () -> i32 \n %b = "my.b"() : () -> i32 \n' + generate_ops(3))
    for _ in range(12):
        apply_random_edit(program, rng)
    expected = print_op(program.root)
    assert program.write_module() == []
    assert print_op(LiveProgram(program.module, program.heads).root) == expected


def test_deep_nesting_needs_no_recursion():
    depth = 1200
    program = read_program('"my.nest"() ({' * depth + "}) : () -> ()" * depth, declare("my.nest"))
    outermost = program.root.body.first
    program.root.body.insert_op(clone_op(outermost))
    outermost.remove_from_block()
    assert print_op(program.root).count("my.nest") == depth
    assert program.write_module() == []
    assert len(LiveProgram(program.module, program.heads).root.walk()) == depth + 1


def rebuild_ops(program):
    for op in list(program.root.body)[1:]:
        program.root.body.insert_op(clone_op(op), op)
        op.remove_from_block()
    assert program.write_module() == []
    return str(program.module)


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(
    "properties",
    ["{k = 1 : i32}", '{k = "a>", s = affine_set<(d0) : (d0 >= 0)>}', "7 : i8", "{k = distinct[0]<1>}"],
)
def test_properties_of_unregistered_op_are_preserved(properties, declared):
    text = f'%0 = "my.x"() : () -> i32 \n %1 = "my.op"(%0) <{properties}> ({{}}) {{note}} : (i32) -> i32'
    program = read_program(text, *[declare("my.op", effect=Effect.PURE)] * declared)
    before = str(program.module)
    assert rebuild_ops(program) == before


def test_declared_ops_are_distinguished_by_properties():
    text = "\n".join(
        f'"my.op"() <{properties}> : () -> ()' for properties in ("{k = 1 : i32}", "{k = 2 : i32}", "1", "2")
    )
    ops = list(read_program(text, declare("my.op")).root.body)
    assert ops[0].attrs == {"k": Int(1, I32)}
    assert len({op.head for op in ops}) == 4


def test_op_absent_from_input_gets_declared_properties():
    program = read_program("", declare("my.op", properties=("k",)))
    program.root.body.insert_op(Op(program.heads.intern_head("my.op", {"k": 1, "note": UNIT}, (), ()), ()))
    assert program.write_module() == []
    assert '"my.op"() <{k = 1 : i64}> {note}' in str(program.module)


def test_native_properties_are_read_and_written():
    program = read_program("""
        %i, %n = "my.x"() : () -> (index, i32)
        %0 = affine.linearize_index disjoint [%i, %i] by (2, 3) : index
        %1 = affine.linearize_index [%i, %i] by (2, 3) : index
        %2 = llvm.add %n, %n overflow<nsw> : i32
        %3 = llvm.add %n, %n : i32
    """)
    before, ops = str(program.module), list(program.root.body)
    assert len({op.head for op in ops}) == 5
    assert ops[2].attrs.keys() == ops[1].attrs.keys() - {"disjoint"}
    assert rebuild_ops(program) == before


def test_rendering_gives_custom_syntax():
    function = read_program(TWO_FUNCTIONS).root.body.first
    assert render_op(function.body.first) == "%0 = arith.addi %arg0, %arg0 : i32"
    assert render_op(function, ir.Context()) == str(function.handle).rstrip()


def test_rendering_includes_blobs_even_of_erased_ops():
    text = """%0 = arith.constant dense_resource<w> : tensor<2xi8>
        "my.op"(%0) <7> : (tensor<2xi8>) -> ()
        {-# dialect_resources: { builtin: { w: "0x010000000A0B" } } #-}"""
    program = read_program(text, declare("my.op"))
    constant, user = program.root.body
    constant.remove_from_block()
    user.remove_from_block()
    assert program.write_module() == []
    assert "0x010000000A0B" in render_op(constant)
    assert "<7 : i64>" in render_op(user)
