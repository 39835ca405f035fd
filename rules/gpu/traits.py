"""The traits of gpu that MLIR's interfaces do not provide."""

from eggfold.engine import Effect, declare
from eggfold.rules.dialects import gpu
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import make_fixed_cost

_ID_OPS = gpu("""
    block_dim block_id cluster_block_id cluster_dim cluster_dim_blocks cluster_id global_id grid_dim lane_id
    num_subgroups subgroup_id subgroup_size thread_id
""")

TRAITS = [
    # Declared as reads, so that they are never merged across a launch.
    declare(_ID_OPS, effect=Effect.READ, cost=make_fixed_cost(1)),
    declare(_ID_OPS, attributes=("dimension", "upper_bound")),
]

ATTRIBUTES = declare_attributes(
    gpu, {"subgroup_mma_load_matrix subgroup_mma_store_matrix": "leadDimension transpose"}
)
