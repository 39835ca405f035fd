"""Builders of `arith` functions on i32 for the tests of the engine."""


def make_function(lines, arguments="%a: i32, %b: i32, %c: i32", result="%r"):
    return f"func.func @f({arguments}) -> i32 {{\n" + "\n".join(lines) + f"\nreturn {result} : i32\n}}"
