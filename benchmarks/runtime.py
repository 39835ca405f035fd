"""Run time under mlir-runner: as written, after `mlir-opt -canonicalize -cse`, and after eggfold."""

from kernels import KERNELS, Kernel, format_memref_type
from measurement import (
    check_result,
    describe_hardware,
    format_duration,
    format_ratio,
    make_argument_parser,
    print_table,
)

from eggfold import optimize
from eggfold.testing.mlir_runner import LOWERING_PIPELINE, MlirRunner

# A named contraction does not verify once the arith in its region is lowered.
LOWERING = ("func.func(linalg-generalize-named-ops)", *LOWERING_PIPELINE)
RUNTIME_DECLARATIONS = """
func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printI64(i64)
func.func private @printNewline()
func.func private @rand() -> i32
"""


def _format_random_buffer(name: str, shape: tuple[int, ...]) -> str:
    """Return code that fills a new buffer `name` with reproducible values unknown at compile time."""
    type = format_memref_type(shape)
    return f"""
    %{name} = memref.alloc() : {type}
    linalg.generic {{{_format_generic_attributes(shape)}}} outs(%{name} : {type}) {{
    ^bb0(%old: i32):
      %new = func.call @rand() : () -> i32
      linalg.yield %new : i32
    }}"""


def _format_generic_attributes(shape: tuple[int, ...]) -> str:
    axes = ", ".join(f"d{n}" for n in range(len(shape)))
    iterators = ", ".join(['"parallel"'] * len(shape))
    return f"indexing_maps = [affine_map<({axes}) -> ({axes})>], iterator_types = [{iterators}]"


def build_harness(kernel: Kernel, call_count: int) -> str:
    """Return a `@main`, added after optimization, that prints each call's time and the last buffer's hash."""
    names = [f"b{n}" for n in range(len(kernel.buffers))]
    operands, types = (
        ", ".join(f"%{name}" for name in names),
        ", ".join(map(format_memref_type, kernel.buffers)),
    )
    output_shape = kernel.buffers[-1]
    return f"""{RUNTIME_DECLARATIONS}
    func.func @main() {{
      {"".join(map(_format_random_buffer, names, kernel.buffers, strict=False))}
      affine.for %call = 0 to {call_count} {{
        %start = func.call @rtclock() : () -> f64
        func.call @kernel({operands}) : ({types}) -> ()
        %end = func.call @rtclock() : () -> f64
        %seconds = arith.subf %end, %start : f64
        func.call @printF64(%seconds) : (f64) -> ()
        func.call @printNewline() : () -> ()
      }}
      %hash = memref.alloca() : memref<i64>
      %factor = arith.constant 1000003 : i64
      memref.store %factor, %hash[] : memref<i64>
      linalg.generic {{{_format_generic_attributes(output_shape)}}}
        outs(%{names[-1]} : {format_memref_type(output_shape)}) {{
      ^bb0(%element: i32):
        %wide = arith.extui %element : i32 to i64
        %old = memref.load %hash[] : memref<i64>
        %scaled = arith.muli %old, %factor : i64
        %new = arith.addi %scaled, %wide : i64
        memref.store %new, %hash[] : memref<i64>
        linalg.yield %element : i32
      }}
      %result = memref.load %hash[] : memref<i64>
      func.call @printI64(%result) : (i64) -> ()
      return
    }}"""


def measure_kernel(name: str, kernel: Kernel, call_count: int, levels: list[int]):
    runner = MlirRunner.find_installation()
    versions = runner.opt(kernel.text), runner.opt(kernel.text, "-canonicalize", "-cse")
    lowered = [
        runner.lower(text.rpartition("}")[0] + build_harness(kernel, call_count) + "}", LOWERING)
        for text in (*versions, optimize(kernel.text).program)
    ]
    for level in levels:
        outputs = [runner.execute(module, level) for module in lowered]
        check_result(len({lines[-1] for lines in outputs}) == 1, f"the results of {name} differ at -O{level}")
        original_seconds, mlir_opt_seconds, eggfold_seconds = (
            min(map(float, lines[:-1])) for lines in outputs
        )
        yield (
            kernel.title,
            f"-O{level}",
            format_duration(original_seconds),
            format_ratio(original_seconds, mlir_opt_seconds),
            format_ratio(original_seconds, eggfold_seconds),
        )


def main():
    parser = make_argument_parser(__doc__, KERNELS)
    parser.add_argument("--levels", nargs="+", type=int, default=[0, 3], help="of LLVM's optimizer")
    args = parser.parse_args()
    size, call_count = (64, 2) if args.quick else (512, 15)
    rows = (
        row
        for name in args.only
        for row in measure_kernel(name, KERNELS[name](size), call_count, args.levels)
    )
    print_table(("Kernel", "LLVM", "As written", "Speed-up by mlir-opt", "Speed-up by eggfold"), rows)
    print(describe_hardware())


if __name__ == "__main__":
    main()
