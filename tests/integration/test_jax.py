"""Optimization of live modules from jax's copy of the bindings, which jax then compiles and runs."""

import runpy
import subprocess
import sys

import numpy as np
import pytest

import eggfold
from tests.paths import EXAMPLES_DIRECTORY

jax = pytest.importorskip("jax")
jnp = jax.numpy
EXAMPLE = runpy.run_path(str(EXAMPLES_DIRECTORY / "jax/chain.py"))
chain, make_inputs, compile_both = EXAMPLE["chain"], EXAMPLE["make_inputs"], EXAMPLE["compile_both"]


def count_flops(compiled):
    return compiled.cost_analysis()["flops"]


def test_float_chain_is_reassociated_only_with_fast_math():
    arguments = make_inputs(128)
    original, optimized, _ = compile_both(chain, arguments, fast_math=True)
    np.testing.assert_allclose(optimized(*arguments), original(*arguments), atol=0.01, rtol=1e-3)
    assert count_flops(optimized) * 10 < count_flops(original)
    assert count_flops(compile_both(chain, arguments)[1]) == count_flops(original)


def test_integer_chain_result_is_bit_identical():
    arguments = [(matrix * 1000).astype(jnp.int32) for matrix in make_inputs(32)]
    original, optimized, _ = compile_both(chain, arguments)
    np.testing.assert_array_equal(optimized(*arguments), original(*arguments))
    assert count_flops(optimized) < count_flops(original)


FUNCTIONS = {
    "constants": lambda x: x + (jnp.full(x.shape, 2) * 3 - jnp.arange(4)) + (x - x) + (x ^ x) + x * 0,
    "layouts": lambda x: x.T.T.reshape(16).reshape(2, 8) * 1 + 0,
    "loop": lambda x: jax.lax.fori_loop(0, 3, lambda i, y: y @ x + i * 1, x),
    "branch": lambda x: jax.lax.cond(x.sum() > 0, lambda y: y - 0, lambda y: jnp.where(True, -y, y), x),
    "reductions": lambda x: jnp.sort(x, axis=0).cumsum(1) + jax.nn.softmax(x.astype(jnp.float32) / 8),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_jax_compiles_optimized_module(name):
    x = jnp.arange(16).reshape(4, 4)[::-1] - 5
    original, optimized, report = compile_both(FUNCTIONS[name], [x])
    assert not report.faults
    np.testing.assert_array_equal(optimized(x), original(x))


def test_module_is_optimized_in_place():
    module = jax.jit(lambda *arguments: chain(*arguments)).lower(*make_inputs(32)).compiler_ir("stablehlo")
    before = str(module)
    assert eggfold.optimize(module, fast_math=True).program is module
    assert str(module) != before


@pytest.mark.slow
def test_cli_runs_without_default_bindings():
    text = jax.jit(chain).lower(*make_inputs(32)).as_text()
    script = "import sys; sys.modules['iree'] = None; from eggfold.cli import main; main()"
    command = [sys.executable, "-c", script, "opt", "--fast-math", "--bindings", "jaxlib.mlir.ir"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == eggfold.optimize(text, fast_math=True).program.strip() != text.strip()
