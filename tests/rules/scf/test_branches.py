"""Rules that bound their work still rewrite all of a long sequence of ops."""

from eggfold import optimize
from eggfold.rules.scf.branches import MAX_MERGED_RESULTS


def test_consecutive_ifs_merge():
    length = 3 * MAX_MERGED_RESULTS
    ifs = "".join(
        f"""%v{n + 1} = scf.if %c -> i32 {{
          %t = "my.step"(%v{n}, %c) {{n = {n}}} : (i32, i1) -> i32
          scf.yield %t : i32
        }} else {{
          scf.yield %v{n} : i32
        }}
        """
        for n in range(length)
    )
    program, _ = optimize(f"func.func @f(%c: i1, %v0: i32) -> i32 {{\n{ifs}return %v{length} : i32\n}}")
    steps = [line for line in program.splitlines() if "my.step" in line]
    assert program.count("scf.if") == 1 and program.count("%arg0") == 2
    assert [f"{{n = {n} : i64}}" in line for n, line in enumerate(steps)] == [True] * length
