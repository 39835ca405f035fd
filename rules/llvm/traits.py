"""The traits of llvm that MLIR's interfaces do not provide."""

from eggfold.engine import Constant, Effect, declare
from eggfold.rules.dialects import llvm
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import DIVIDE_COST, MULTIPLY_COST, get_zero_cost
from eggfold.rules.generic.trait_declarations import materialize_scalar_or_vector, read_typed_constant

TRAITS = [
    declare(llvm("mlir.constant mlir.poison mlir.undef mlir.zero"), cost=get_zero_cost),
    declare(
        llvm["mlir.constant"],
        constant=read_typed_constant,
        materialize=materialize_scalar_or_vector,
        exclusive=True,
    ),
    declare(
        llvm["mlir.poison"],
        constant=lambda head: Constant.poison(head.type),
        materialize=lambda value: {} if value.is_poison else None,
        exclusive=True,
    ),
    declare(llvm("mul fmul intr.fma intr.fmuladd"), cost=MULTIPLY_COST),
    declare(llvm("sdiv udiv srem urem fdiv frem intr.sqrt"), cost=DIVIDE_COST),
    declare(llvm("add mul and or xor"), commutative=True),
    # Two freezes of one poison value may differ.
    declare(llvm.freeze, effect=Effect.FRESH),
]

ATTRIBUTES = declare_attributes(
    llvm,
    {
        "add mul": "overflowFlags",
        "fdiv fmul frem intr.fma intr.fmuladd intr.sqrt": "fastmathFlags",
        "mlir.constant": "value",
        "or": "isDisjoint",
        "sdiv udiv": "isExact",
    },
)
