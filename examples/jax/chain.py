"""Optimize the StableHLO of a jitted matrix chain in place, run it, and compare with the original.

Run it with the `jax` extra installed: python examples/jax/chain.py
"""

import timeit

import jax
import numpy as np

import eggfold


def chain(a, b, c, d):
    return a @ b @ c @ d


def make_inputs(size):
    rng = np.random.default_rng(0)
    shapes = [(size, 16), (16, size), (size, size), (size, 4)]
    return [jax.device_put(rng.standard_normal(shape, dtype=np.float32)) for shape in shapes]


def compile_both(function, arguments, **options):
    """Compile `function` with jax, without and with eggfold. Return both and eggfold's report."""
    original = jax.jit(function).lower(*arguments).compile()
    # jax caches the lowering of each function, so lower a wrapper, whose module is not shared.
    lowered = jax.jit(lambda *operands: function(*operands)).lower(*arguments)
    report = eggfold.optimize(lowered.compiler_ir("stablehlo"), **options).report
    return original, lowered.compile(), report


def measure_seconds(compiled, arguments):
    return min(timeit.repeat(lambda: compiled(*arguments).block_until_ready(), number=1, repeat=20))


def main():
    arguments = make_inputs(1024)
    # Reassociation changes rounding, so it applies to floats only with `fast_math`.
    original, optimized, report = compile_both(chain, arguments, fast_math=True)
    expected, actual = np.asarray(original(*arguments)), np.asarray(optimized(*arguments))
    before, after = measure_seconds(original, arguments), measure_seconds(optimized, arguments)
    print(f"cost: {report.cost_before:g} -> {report.cost_after:g}")
    print(
        f"largest difference: {abs(actual - expected).max() / abs(expected).max():.1e} of the largest entry"
    )
    print(f"run time: {before * 1e3:.2f} ms -> {after * 1e3:.2f} ms ({before / after:.1f} times as fast)")


if __name__ == "__main__":
    main()
