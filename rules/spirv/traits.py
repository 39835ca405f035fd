"""The traits of spirv that MLIR's interfaces do not provide."""

from eggfold.engine import declare
from eggfold.rules.dialects import spirv
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import DIVIDE_COST, MULTIPLY_COST, get_zero_cost
from eggfold.rules.generic.trait_declarations import materialize_scalar_or_vector, read_typed_constant

TRAITS = [
    declare(
        spirv.Constant,
        cost=get_zero_cost,
        constant=read_typed_constant,
        materialize=materialize_scalar_or_vector,
        exclusive=True,
    ),
    declare(spirv("IMul FMul"), cost=MULTIPLY_COST),
    declare(spirv("SDiv UDiv SMod UMod SRem FDiv FMod FRem"), cost=DIVIDE_COST),
    declare(spirv("IAdd IMul BitwiseAnd BitwiseOr BitwiseXor"), commutative=True),
]

ATTRIBUTES = declare_attributes(spirv, {"Constant": "value"})
