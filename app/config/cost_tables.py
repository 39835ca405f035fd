"""Cost models written as TOML tables."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, field_validator

from eggfold.config.documents import TomlTable, read_toml
from eggfold.engine import CostModel, Head
from eggfold.engine.errors import OptionError, format_suggestion
from eggfold.engine.extraction.costs import COST_MODELS, count_elements
from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.versions.linalg_elementwise import REMOVED_OPS

# Version 1 of a table may name any op of LLVM 22.
_OTHER_REMOVED_OPS = re.compile(
    r"emitc\.apply|llvm\.intr\.(strip\.invariant\.group|vp\..+)|nvvm\.barrier0|shard\..+"
    r"|rocdl\.((grid|workgroup)\.dim\.[xyz]|tensor\..+\.d2)"
    r"|transform\.apply_patterns\.vector\.(interleave_to_shuffle|lower_multi_reduction)"
)


class CostTable(TomlTable):
    version: Literal[1]
    base: Literal["default", "count", "work"] = "default"
    """The cost model for ops that are not listed."""
    loop_weight: Annotated[float, Field(gt=0, le=1e6)] | None = None
    per_element: bool = True
    ops: Annotated[dict[str, NonNegativeFloat], Field(min_length=1)]

    @field_validator("ops", mode="before")
    @classmethod
    def _flatten_ops(cls, ops: Any) -> Any:
        """Flatten nested tables: without quotes, TOML parses `arith.muli = 3` as a table in a table."""
        if not isinstance(ops, dict):
            return ops
        flat_costs, entries = {}, list(ops.items())
        for name, value in entries:
            if isinstance(value, dict):
                entries += [(f"{name}.{key}", inner) for key, inner in value.items()]
            elif name in flat_costs:
                raise ValueError(f"{name} is listed twice")
            else:
                flat_costs[name] = value
        return flat_costs


class TableCostModel(CostModel):
    def __init__(self, table: CostTable) -> None:
        self._table = table
        self._base = COST_MODELS[table.base]()
        self.loop_weight = table.loop_weight or self._base.loop_weight

    def _look_up_cost(self, head: Head) -> float | None:
        ops = self._table.ops
        legacy_name = REMOVED_OPS.get(head.attrs["kind"]) if head.name == "linalg.elementwise" else None
        names = legacy_name, head.mlir_name, f"{head.name.partition('.')[0]}.*"
        return next((ops[name] for name in names if name in ops), None)

    def op(self, head: Head) -> float:
        cost = self._look_up_cost(head)
        if cost is None:
            return self._base.op(head)
        types = (head.result_types or head.operand_types) if self._table.per_element else ()
        return cost * max(map(count_elements, types), default=1)

    def use(self, head: Head) -> float:
        return self._base.use(head) if self._look_up_cost(head) is None else 0


def read_cost_table(path: Path, dialects: DeclaredDialects) -> CostModel:
    """Read a cost table. An unknown op name is an error, because its cost would silently never apply."""
    table = read_toml(path, CostTable)
    declared = dialects.names
    if undeclared := [name for name in table.ops if name not in declared]:
        context = source.create_context(source.load_bindings())
        for name in undeclared:
            if not _is_known_op(name, dialects, context):
                raise OptionError(
                    f"{path}: error: ops: there is no op called {name}{format_suggestion(name, declared)}"
                )
    return TableCostModel(table)


def _is_known_op(name: str, dialects: DeclaredDialects, context: Any) -> bool:
    if name in REMOVED_OPS.values() or _OTHER_REMOVED_OPS.fullmatch(name):
        return True
    dialect, _, op = name.partition(".")
    try:
        context.dialects[dialect]
    except IndexError:  # For a dialect that MLIR lacks, only the declarations tell which ops exist.
        return dialects.is_declared(name) or (
            op == "*" and any(n.startswith(name[:-1]) for n in dialects.names)
        )
    return op == "*" or bool(context.is_registered_operation(name))
