# ruff: noqa: E501
"""Each program of tests/traps against the miscompilation that it detects. `equiv` must accept none.

Most must also be refuted with a counterexample.
"""

import re

import pytest

from eggfold import equiv
from eggfold.engine.semantics.prover import DEFAULT_PROOF_TIMEOUT_SECONDS
from tests.paths import TRAPS_DIRECTORY

STRIDED_2 = "memref<3xi32, strided<[1], offset: 2>>"

# Each entry holds the file stem, the function name, and the edits as pairs of old and new text.
REFUTED = [
    ("affine_negative_operands", "maps", "return %b,", "return %x,"),
    ("affine_negative_operands", "maps", "((d0 mod 4) mod 3)", "(d0 mod 3)"),
    ("affine_negative_operands", "maps", "((d0 + d1) floordiv 3)", "(d0 floordiv 3 + d1 floordiv 3)"),
    ("affine_negative_operands", "maps", "(d0) -> (-d0, 100)>(%m)", "(d0, d1) -> (-d0, -d1, 100)>(%x, %y)"),
    ("affine_negative_operands", "wrap_sum", "(d0 mod 8)", "(d0)"),
    ("buffer_store_between", "overwrite", "%new = memref.load %m[%i] : memref", "%new = tensor.extract %t[%i] : tensor"),
    ("cf_dead_loop", "skip", "constant false", "constant true"),
    ("egraph_branch_facts", "local_fact", "return %r, %out, %c", "return %r, %sq2, %c"),
    ("egraph_constant_keys", "zeros", "divf %x, %n", "divf %x, %p"),
    ("egraph_constant_keys", "payload", "%c, %p, %q", "%c, %p, %p"),
    ("egraph_constant_keys", "typed", "%lo, %hi : i8", "%lo, %lo : i8"),
    ("egraph_cyclic_classes", "loopy", "addi %x, %gone", "addi %i, %gone"),
    ("egraph_flag_twins", "nsw", "sgt, %plain", "sgt, %flagged"),
    ("egraph_flag_twins", "exact", "shli %plain", "shli %flagged"),
    ("egraph_flag_twins", "nnan", "uno, %plain, %plain", "uno, %flagged, %flagged"),
    ("egraph_if_scope", "shared", "addi %q, %y", "addi %q, %x"),
    ("egraph_load_across_writes", "watch", "return %a, %b, %c, %d", "return %a, %a, %c, %d"),
    ("egraph_load_across_writes", "watch", "return %a, %b, %c, %d", "return %a, %b, %c, %c"),
    ("egraph_poison_union", "keep_apart", "select %c, %b, %pb", "select %c, %a, %pb"),
    ("egraph_tensor_empty", "fresh", "tensor.dim %g", "tensor.dim %e"),
    ("egraph_tensor_empty", "fresh", "extract %p[%c0]", "extract %q[%c0]"),
    ("egraph_two_allocs", "heap", "store %b, %q", "store %b, %p"),
    ("egraph_two_allocs", "stack", "return %x", "return %b"),
    ("expand_shape_transfer", "tile", "%e[%z, %z, %z]", "%m[%z, %z]", "memref<2x2x3xi32>, vector<2x2", "memref<2x6xi32>, vector<2x2"),
    ("expand_shape_transfer", "row_end", "%e[%z, %z, %j], %pad : memref<2x2x3xi32>", "%m[%z, %j], %pad : memref<2x6xi32>"),
    ("float_nan_and_rounding", "unordered", "return %self,", "return %true,"),
    ("float_nan_and_rounding", "unordered", "xori %lt, %true : i1", "cmpf oge, %nan, %inf : f32"),
    ("float_nan_and_rounding", "unordered", "%not, %max, %isnan", "%not, %nan, %isnan"),
    ("float_nan_and_rounding", "unordered", "subf %inf, %inf", "constant 0.0"),
    ("float_nan_and_rounding", "rounding", "return %back", "return %a"),
    ("float_nan_and_rounding", "rounding", "fptosi %wide", "fptosi %a"),
    ("int_constant_width", "narrow", "cmpi slt, %sum, %three : i8", "constant false"),
    ("int_constant_width", "narrow", "divui", "divsi"),
    ("int_constant_width", "wide", "constant 18446744073709551616", "constant 0"),
    ("int_dead_division", "never", "addi %x, %one", "addi %x, %zero"),
    ("int_dead_division", "never", "  %r = scf.if", "  %early = arith.divsi %zero, %zero : i64\n  %r = scf.if"),
    ("int_division_rounding", "by_four", "%q = arith.divsi %x, %four", "%two = arith.constant 2 : i32\n%q = arith.shrsi %x, %two"),
    ("int_division_rounding", "by_four", "remsi", "remui"),
    ("int_division_rounding", "rounded", "floordivsi", "divsi"),
    ("int_index_mul_extended", "times_one", "mulsi_extended", "mului_extended"),
    ("int_index_round_trip", "through_i16", "return %s, %u", "return %n, %u"),
    ("int_index_round_trip", "through_i16", "return %s, %u", "return %s, %n"),
    ("int_nsw_reassociate", "went_down", "%b = arith.addi %a, %k", "%j = arith.constant -56 : i8\n%b = arith.addi %x, %j"),
    ("int_select_poison", "guarded_bit", "select %valid, %bit, %false", "andi %valid, %bit"),
    ("int_wrapping_algebra", "school", "return %q,", "return %x,"),
    ("int_wrapping_algebra", "school", "cmpi sgt, %n, %x : i8", "constant true"),
    ("int_wrapping_algebra", "school", "%t = arith.shli %s, %five", "%ten = arith.constant 10 : i8\n%t = arith.shli %x, %ten"),
    ("int_wrapping_algebra", "top_bits", "shrsi", "shrui"),
    ("memref_dim_of_reshape", "extent", "memref.dim %r, %k : memref<?x?xi32>", "memref.load %shape[%k] : memref<2xindex>"),
    ("rank_of_shapeof", "ranks", "%rz, %ru :", "%rz, %rz :"),
    ("rank_of_shapeof", "ranks", "return %rt, %rs", "return %rt, %rt"),
    ("scf_empty_loop_results", "shuffle", "return %r#0, %r#2", "return %a, %r#2"),
    ("scf_empty_loop_results", "shuffle", "return %r#0, %r#2", "return %r#0, %c"),
    ("scf_empty_loop_results", "last_index", "return %l", "return %init"),
    ("scf_while_forwarded_twice", "total", "%acc, %v, %v :", "%acc, %v, %i :"),
    ("subview_dynamic_dropped_dim", "reduced", "%s[%z, %j] : memref<1x3xi32, strided<[?, ?], offset: ?>>", "%m[%z, %z, %j] : !any"),
    ("subview_loop_offset", "window_sum", "%m[%o] [4] [2]", "%m[%o] [4] [1]", "strided<[2], offset: ?>", "strided<[1], offset: ?>"),
    ("subview_mask_operand", "masked", "%pad, %k {", "%pad {"),
    ("subview_mask_operand", "masked", "%s[%i], %k {", "%s[%i] {"),
    ("subview_out_of_bounds", "read_edge", "[2] [3] [1]", "[2] [8] [1]", STRIDED_2, STRIDED_2.replace("3", "8", 1)),
    ("subview_out_of_bounds", "write_edge", "%s = memref.subview %m[2] [%n]", "%all = arith.constant 8 : index\n%s = memref.subview %m[2] [%all]"),
    ("subview_permutation_map", "drop_middle", "%s[%i, %i] {in_bounds = [true]}", "%s[%i, %i] {in_bounds = [true], permutation_map = affine_map<(a, b) -> (a)>}"),
    ("subview_strided_transfer", "read_odd", "[1] [4] [2]", "[1] [4] [1]", "strided<[2], offset: 1>", "strided<[1], offset: 1>"),
    ("subview_vector_load_rows", "alternate_rows", "%s[%i, %j] : memref<3x4xi32, strided<[8, 1]>>", "%m[%i, %j] : memref<6x4xi32>"),
    ("tensor_generate_reads_memory", "snapshot", "tensor.extract %t[%i] : tensor", "memref.load %m[%i] : memref"),
    ("vector_masked_copy", "blend", "return %r", "return %src"),
    ("vector_scalable_in_bounds", "tail", "%m[%c1] :", "%m[%c1] {in_bounds = [true]} :"),
]  # fmt: skip

# This variant differs only if an argument is a view of the global, and no generated input is.
NOT_ACCEPTED = [("egraph_load_across_writes", "watch", "return %a, %b, %c, %d", "return %a, %b, %b, %d")]


def compare_variant(trap, function, *edits, seconds=DEFAULT_PROOF_TIMEOUT_SECONDS):
    original = miscompiled = (TRAPS_DIRECTORY / f"{trap}.mlir").read_text()
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in miscompiled
        miscompiled = miscompiled.replace(old, new)
    return equiv(original, miscompiled, functions=(function, function), solver_time_limit=seconds)


def format_variant_id(variant):
    return f"{variant[1]}-{re.sub(r'[^a-z0-9]+', '_', variant[3])[:24]}"


@pytest.mark.slow
@pytest.mark.parametrize("variant", REFUTED, ids=format_variant_id)
def test_miscompiled_variant_is_refuted(variant):
    result = compare_variant(*variant)
    assert result.status == 1, str(result)
    counterexample = result.functions[0].counterexample
    assert counterexample.first != counterexample.second
    assert not counterexample.needs_poison


@pytest.mark.slow
@pytest.mark.parametrize("variant", NOT_ACCEPTED, ids=format_variant_id)
def test_miscompiled_variant_is_not_accepted(variant):
    """The variant must not be accepted under any solver time limit."""
    assert compare_variant(*variant, seconds=1).status in (1, 3)
