"""The rows of speed.py in which the peer is another e-graph: a sum in xDSL, and a matmul chain in egglog."""

import json
import random
import re
import sys
from math import prod

from measurement import EGGFOLD, check_result, measure_process
from shapes import generate_matmul_chain

# Commutativity is a trait of the op in eggfold, and a rule in xDSL.
ASSOCIATE = """
from eggfold.engine import rewrite, variables
from eggfold.rules.dialects import arith

x, y, z = variables("x y z")
associate = rewrite(arith.addi(arith.addi(x, y), z), arith.addi(x, arith.addi(y, z)))
"""

BARE_EGGLOG = """
import sys
from egglog.bindings import EGraph
graph = EGraph()
print(*graph.run_program(*graph.parse_program(open(sys.argv[1]).read())))
"""


def _format_pdl_pattern(name, matched, built):
    """Return a PDL pattern on `arith.addi`. Each sum is a name and two operands, and the root is last."""

    def format_op(sum, lhs, rhs):
        operands = f"(%{lhs}, %{rhs} : !pdl.value, !pdl.value)"
        return f'%{sum}_op = pdl.operation "arith.addi" {operands} -> (%type : !pdl.type)\n'

    def format_ops(sums):
        inner = [f"{format_op(*entry)}%{entry[0]} = pdl.result 0 of %{entry[0]}_op\n" for entry in sums[:-1]]
        return "".join(inner) + format_op(*sums[-1])

    leaves = sorted({leaf for entry in matched for leaf in entry[1:] if len(leaf) == 1})
    declared = "".join(f"%{leaf} = pdl.operand\n" for leaf in leaves)
    root, new = matched[-1][0], built[-1][0]
    return (
        f"pdl.pattern @{name} : benefit(1) {{\n%type = pdl.type\n{declared}{format_ops(matched)}"
        f"pdl.rewrite %{root}_op {{\n{format_ops(built)}pdl.replace %{root}_op with %{new}_op\n}}\n}}\n"
    )


def measure_sums(args, directory):
    """Time finding every sum. For xDSL, pattern compilation and extraction are excluded."""
    term_count = 4 if args.quick else 7
    lines = [f"%s{n} = arith.addi %s{n - 1}, %a{n} : i32" for n in range(1, term_count)]
    parameters = ", ".join(["%s0: i32", *(f"%a{n}: i32" for n in range(1, term_count))])
    path, rules, patterns = directory / "sum.mlir", directory / "associate.py", directory / "patterns.mlir"
    body = "\n".join([*lines, f"func.return %s{term_count - 1} : i32"])
    path.write_text(f"func.func @sum({parameters}) -> i32 {{\n{body}\n}}\n")
    rules.write_text(ASSOCIATE)
    patterns.write_text(
        _format_pdl_pattern("commute", [("xy", "x", "y")], [("yx", "y", "x")])
        + _format_pdl_pattern(
            "associate", [("xy", "x", "y"), ("old", "xy", "z")], [("yz", "y", "z"), ("new", "x", "yz")]
        )
    )
    ordered_sum_count = (
        3**term_count - 2 ** (term_count + 1) + 1
    )  # the number of ordered splits of a subset of the terms

    flags = [path, "--rules", rules, "--node-limit", 100_000]
    eggfold_usage = measure_process([*EGGFOLD, "opt", *flags], args.runs)
    nodes = json.loads(measure_process([*EGGFOLD, "export", *flags]).output)["nodes"].values()
    sum_count = sum("addi" in node["op"] for node in nodes)
    check_result(
        sum_count == ordered_sum_count // 2, f"eggfold found {sum_count} of {ordered_sum_count // 2} sums"
    )

    xdsl, matcher = [sys.executable, "-m", "xdsl.tools.xdsl_opt"], directory / "matcher.mlir"
    compile_passes = "convert-pdl-to-pdl-interp,convert-pdl-interp-to-eqsat-pdl-interp"
    matcher.write_text(measure_process([*xdsl, patterns, "-p", compile_passes]).output)
    saturate = f'eqsat-create-eclasses,apply-eqsat-pdl-interp{{pdl_interp_file="{matcher}"}}'
    peer_usage = measure_process([*xdsl, path, "-p", saturate], timeout=args.timeout)
    sum_count = peer_usage.output.count("arith.addi")  # The output may contain duplicates.
    check_result(
        peer_usage.timed_out or sum_count >= ordered_sum_count,
        f"xDSL found {sum_count} of {ordered_sum_count} sums",
    )
    yield (
        f"Saturating a sum of {term_count} terms",
        eggfold_usage,
        "xDSL",
        peer_usage,
        f"all {ordered_sum_count // 2:,} sums",
    )


def compute_min_multiplications(extents):
    min_costs = {}
    for length in range(1, len(extents)):
        for i in range(len(extents) - length):
            j = i + length
            splits = (
                min_costs[i, k] + min_costs[k, j] + extents[i] * extents[k] * extents[j]
                for k in range(i + 1, j)
            )
            min_costs[i, j] = min(splits, default=0)
    return min_costs[0, len(extents) - 1]


def count_multiplications(program):
    shapes = re.findall(r"linalg\.matmul.*? ins\(.*?tensor<(\d+)x(\d+)x\w+>, tensor<\d+x(\d+)x", program)
    return sum(prod(map(int, shape)) for shape in shapes)


def measure_egglog_associativity(length, directory):
    """Measure saturation in plain egglog, without shapes, costs or extraction."""
    term = "(Mul " * (length - 1) + "(Matrix 0)" + "".join(f" (Matrix {n}))" for n in range(1, length))
    script = directory / "chain.egg"
    script.write_text(
        f"(datatype Term (Matrix i64) (Mul Term Term))\n(let $chain {term})\n"
        "(birewrite (Mul (Mul a b) c) (Mul a (Mul b c)))\n(run-schedule (saturate (run)))\n(print-size Mul)"
    )
    usage = measure_process([sys.executable, "-c", BARE_EGGLOG, script])
    check_result(str((length**3 - length) // 6) in usage.output, "egglog did not find every bracketing")
    return usage


def measure_matmuls(args, directory):
    base_length = 8 if args.quick else 80
    for length in (base_length, 2 * base_length):
        rng, path = random.Random(length), directory / "chain.mlir"
        extents = [rng.randint(2, 200) for _ in range(length + 1)]
        path.write_text(generate_matmul_chain(extents))
        eggfold_usage = measure_process([*EGGFOLD, "opt", path], args.runs)
        actual, optimum = count_multiplications(eggfold_usage.output), compute_min_multiplications(extents)
        check_result(actual == optimum, f"{actual} multiplications are left, and the optimum is {optimum}")
        peer_usage = measure_egglog_associativity(length, directory) if length == base_length else None
        yield (
            f"A chain of {length} matrices",
            eggfold_usage,
            "Associativity in bare egglog",
            peer_usage,
            "the optimum",
        )
