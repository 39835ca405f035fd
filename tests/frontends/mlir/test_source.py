import random
import re

import pytest

from eggfold.engine.errors import InputError, OptionError
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.bindings import get_bindings
from eggfold.frontends.mlir.nesting import NESTING_LIMIT, find_excess_nesting
from eggfold.frontends.mlir.printer import print_module, write_bytecode

PROGRAM = """// Größe
func.func @"größe"(%a: i32) -> i32 {
  %0 = "my.op"(%a) <{mode = 3}> : (i32) -> i32
  return %0 : i32
}
"""
WEIGHTS = """func.func @w() -> tensor<2xi32> {
  %0 = arith.constant dense_resource<blob> : tensor<2xi32>
  return %0 : tensor<2xi32>
}
{-# dialect_resources: { builtin: { blob: "0x040000000100000002000000" } } #-}
"""
ir = source.load_bindings()


def parse_module(data, **options):
    return source.parse_source(data, "a.mlir", source.create_context(ir), **options).module


INPUT_FORMATS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "generic": lambda text: print_module(parse_module(text), generic=True),
    "bytecode": lambda text: write_bytecode(parse_module(text)),
    "old": lambda text: text.replace("func.func", "func").replace("\n", "\r\n").encode("utf-8-sig"),
}


@pytest.mark.parametrize("input_format", INPUT_FORMATS)
@pytest.mark.parametrize(
    ("text", "fragment"), [(PROGRAM, "mode = 3"), (WEIGHTS, 'blob: "0x0400000001')], ids=["op", "blob"]
)
def test_input_format_does_not_change_module(text, fragment, input_format):
    expected = print_module(parse_module(text))
    assert fragment in expected
    assert print_module(parse_module(INPUT_FORMATS[input_format](text))) == expected


def test_empty_file_is_empty_module():
    assert print_module(parse_module(b"")) == "module {\n}\n"


def test_errors_in_later_chunks_have_file_line_numbers():
    text = PROGRAM + "// -----\r\n\nfunc.func @f() {\n  return %x : i32\n}\n// -----"
    _, second, last = source.split_chunks(text)
    with pytest.raises(InputError, match=r"^a.mlir:9:10: error: use of undeclared SSA value"):
        parse_module(second.data, first_line=second.first_line)
    assert (last.data, last.first_line) == (b"", 11)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_split_at_whole_markers_only(newline):
    text = newline.join(["a", "// -----", "b", "// ----- a heading", "// ----- ", "c"])
    assert [chunk.data.split()[0] for chunk in source.split_chunks(text)] == [b"a", b"b", b"c"]


def test_chunks_share_a_context_unless_names_would_clash():
    chunks = source.split_chunks("// -----\n".join([PROGRAM, WEIGHTS, WEIGHTS.replace("02", "07"), PROGRAM]))
    contexts = source.ContextPool(ir)
    modules = [source.parse_source(c.data, "a", contexts.get_context(c.data)).module for c in chunks]
    assert modules[0].context is modules[3].context
    assert 'blob: "0x040000000100000007000000"' in print_module(modules[2])


def test_implicit_locations_get_file_name_and_explicit_ones_are_preserved():
    module = parse_module(PROGRAM.replace("%0 : i32", '%0 : i32 loc("model.py":7:1)'))
    source.set_location_file_name(module, "a.mlir")
    text = print_module(module, debuginfo=True)
    assert '"a.mlir":3:8' in text and '"model.py":7:1' in text and '"-"' not in text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (bytes(100), "1:1: error: this is binary data"),
        (PROGRAM.encode("utf-16"), "error: this is binary data"),
        (b"\x89PNG\r\n", "1:1: error: unexpected character"),
        (b'"caf\xe9" func', "error: "),
        (b'"func.caf\xe9"() : () -> ()', "1:.*error: .*not valid UTF-8"),
        (PROGRAM[:60], "3:.*error: "),
        ("func.func @f() -> i32 {\n  return\n}", "2:3: error: 'func.return' op has 0 operands"),
        ("%0 = arith.future 1 : i32", "1:6: error: .*another version of MLIR.*--bindings MODULE$"),
        (
            "%0 = memref.alloc() future = 64 : memref<f32>",
            "another version.*--bindings.*--mlir-print-op-generic",
        ),
        (b"ML\xefR\xc7MLIR24.0\0", "bytecode version 99 is newer"),
        (b'\n"my.caf\xe9"() : () -> ()', "2:1: error: this name is not valid UTF-8"),
        (b'"my.op"() {a = "\\E9", "caf\\E9"} : () -> ()', "1:23: error: this name is not valid UTF-8"),
        (b'"my.op"() : () -> !my.type<"\xe9">', "1:28: error: this name is not valid UTF-8"),
    ],
)
def test_bad_input(data, message):
    with pytest.raises(InputError, match=f"(?s)^a.mlir:.*{message}"):
        parse_module(data)


@pytest.mark.slow
def test_truncated_bytecode():
    data = write_bytecode(parse_module(PROGRAM))
    context = source.create_context(ir)
    for length in [*range(1, 8), *range(8, len(data), 9), len(data) - 1]:
        with pytest.raises(InputError, match=r"^a.mlir:\d+:\d+: error: "):
            source.parse_source(data[:length], "a.mlir", context)


@pytest.mark.slow
def test_mutated_text_is_parsed_or_rejected():
    rng, context = random.Random(0), source.create_context(ir)
    rejected_count = 0
    for _ in range(500):
        data = bytearray(PROGRAM.encode())
        data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            print_module(source.parse_source(bytes(data), "a.mlir", context).module)
        except InputError as error:
            assert re.match(r"a.mlir:\d+:\d+: error: ", str(error))
            rejected_count += 1
    assert 0 < rejected_count < 500


def make_nested_function(depth, opening="scf.if %c {\n"):
    return "func.func @f(%c: i1) {\n" + opening * (depth - 1) + "}\n" * (depth - 1) + "return }"


def test_nesting_up_to_the_limit_is_read():
    assert (
        print_module(parse_module(make_nested_function(NESTING_LIMIT))).count("scf.if") == NESTING_LIMIT - 1
    )


@pytest.mark.parametrize(
    "text",
    [
        make_nested_function(NESTING_LIMIT + 1),
        make_nested_function(30_000, 'scf.if %c { // } "\n'),
        make_nested_function(30_000, '"a.b"() {s = "}\\"}"} : () -> () scf.if %c {'),
        "#a = " + "[" * 30_000,
        "!a = " + "tuple<() -> i1, " * 30_000,
    ],
    ids=["just past", "comments", "strings", "arrays", "types"],
)
def test_deeper_nesting_is_rejected(text):
    with pytest.raises(InputError, match=rf"^a.mlir:\d+:\d+: error: nesting .* {NESTING_LIMIT}"):
        parse_module(text)


@pytest.mark.parametrize(
    "line", [b"// {\n", b'"{" ', b"affine_set<(d) : (d <= 1)> ", b'dense<"0x00"> dense<-1> ']
)
def test_brackets_without_nesting_are_not_counted(line):
    assert find_excess_nesting(line * 3 * NESTING_LIMIT) is None


def test_bindings():
    assert source.load_bindings("iree.compiler") is ir is get_bindings(parse_module(PROGRAM).operation)
    assert get_bindings(type("Subclass", (ir.Context,), {})()) is ir
    with pytest.raises(OptionError, match="cannot import the MLIR bindings nowhere"):
        source.load_bindings("nowhere")


def test_single_nul_is_whitespace():
    context = source.create_context(source.load_bindings())
    assert "@f" in print_module(source.parse_source(b"func.func @f() {\n\0 return\n}", "a", context).module)
