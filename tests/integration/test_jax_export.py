"""A function that JAX can serialize as a portable artifact stays serializable after optimization."""

import pytest

import eggfold

jax = pytest.importorskip("jax")
jnp, lax, nn = jax.numpy, jax.lax, jax.nn
stablehlo = pytest.importorskip("jaxlib.mlir.dialects.stablehlo")

FUNCTIONS = {
    **{
        name: getattr(nn, name)
        for name in ("relu", "relu6", "gelu", "elu", "selu", "celu", "silu", "mish", "softmax")
    },
    **{
        name: getattr(nn, name)
        for name in ("log_softmax", "softplus", "hard_swish", "leaky_relu", "hard_tanh")
    },
    **{
        name: getattr(jnp, name)
        for name in ("mean", "average", "ptp", "median", "cumsum", "sort", "argmax", "tril")
    },
    **{
        name: getattr(jnp, name)
        for name in ("trace", "diag", "sinc", "round", "nan_to_num", "cov", "gradient")
    },
    "norm": jnp.linalg.norm,
    "logsumexp": nn.logsumexp,
    "scaled_ones": lambda x: x * (jnp.ones_like(x) + jnp.ones_like(x)),
    "negated_constant": lambda x: x + -jnp.full(x.shape, 2.0),
    "reshaped_constant": lambda x: x + jnp.full(16, 3.0).reshape(4, 4).T,
    "unsigned": lambda x: x.astype(jnp.uint8) + jnp.uint8(3) * jnp.uint8(5),
    "boolean": lambda x: (x > 0) ^ (jnp.ones(x.shape, bool) + jnp.zeros(x.shape, bool)),
    "complex": lambda x: x * (jnp.full(x.shape, 1 + 2j) + jnp.full(x.shape, 3j)),
    "bfloat16": lambda x: x.astype(jnp.bfloat16) * (jnp.bfloat16(2) - jnp.bfloat16(0.5)),
    "identity": lambda x: x @ (jnp.eye(4) * 2),
    "one_hot": lambda x: nn.one_hot(x.astype(jnp.int32), 3),
    "clip": lambda x: jnp.clip(x, -1, 1),
    "pad": lambda x: jnp.pad(x, 1),
    "roll": lambda x: jnp.roll(x, 1, 0),
    "update": lambda x: x.at[1].add(2.0),
    "floor_divide": lambda x: x.astype(jnp.int32) // 3 % 2,
    "linspace": lambda x: x + jnp.linspace(0, 1, 4),
    "loop": lambda x: lax.fori_loop(0, 3, lambda i, y: y * 2 + i, x),
    "scan": lambda x: lax.scan(lambda carry, row: (carry + row, carry), jnp.zeros(4), x),
    "cond": lambda x: lax.cond(x[0, 0] > 0, lambda y: y + 1, jnp.zeros_like, x),
    "grad_of_mean": jax.grad(lambda x: jnp.mean(x**2)),
    "grad_of_softmax": jax.grad(lambda x: nn.softmax(x)[0, 0]),
    "grad_of_tanh": jax.grad(lambda x: jnp.tanh(x @ x).sum()),
}


def serialize_artifact(text):
    return stablehlo.serialize_portable_artifact_str(text, stablehlo.get_current_version())


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_optimized_function_is_still_serializable(name):
    text = jax.jit(FUNCTIONS[name]).lower(jax.ShapeDtypeStruct((4, 4), jnp.float32)).as_text()
    assert serialize_artifact(text)
    for fast_math in (False, True):
        result = eggfold.optimize(text, fast_math=fast_math)
        assert not result.report.faults and serialize_artifact(result.program)
