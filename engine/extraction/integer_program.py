"""A mixed-integer program with a known feasible point. This is the only module that calls HiGHS."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate

from eggfold.engine.extras import import_optional_module

MAX_SCALED_COST = 2.0**30
"""Costs are scaled to at most this, well below the value that HiGHS treats as infinite."""

MIN_SCALED_COST = 2.0**10
"""The largest cost is scaled to at least this, so that absolute tolerances hide no saving."""


class IntegerProgram:
    def __init__(self) -> None:
        self._columns: list[tuple[float, float, float, float, bool]] = []
        self._rows: list[tuple[Mapping[int, float], float, float]] = []

    def add_variable(
        self, start: float, cost: float = 0, lower: float = 0, upper: float = 1, is_integer: bool = False
    ) -> int:
        self._columns.append((float(start), cost, float(lower), upper, is_integer))
        return len(self._columns) - 1

    def add_constraint(
        self, terms: Mapping[int, float], lower: float = -math.inf, upper: float = math.inf
    ) -> None:
        self._rows.append((terms, lower, upper))

    def minimize_cost(self, seconds: float) -> tuple[Sequence[float], float, bool]:
        """Return the best values found in `seconds`, a lower cost bound, and whether they are optimal."""
        highspy = import_optional_module("highspy", "exact")
        start, costs, lower, upper, integers = map(list, zip(*self._columns, strict=True))
        largest = max(costs) or 1
        scale = 2.0 ** round(
            math.log2(min(max(largest, MIN_SCALED_COST), MAX_SCALED_COST)) - math.log2(largest)
        )
        model = highspy.HighsLp()
        model.num_col_, model.num_row_ = len(start), len(self._rows)
        model.col_cost_, model.col_lower_, model.col_upper_ = [c * scale for c in costs], lower, upper
        kinds = highspy.HighsVarType.kContinuous, highspy.HighsVarType.kInteger
        model.integrality_ = [kinds[is_integer] for is_integer in integers]
        rows, model.row_lower_, model.row_upper_ = map(list, zip(*self._rows, strict=True))
        matrix = model.a_matrix_
        matrix.format_ = highspy.MatrixFormat.kRowwise
        matrix.start_ = [0, *accumulate(map(len, rows))]
        matrix.index_ = [variable for row in rows for variable in row]
        matrix.value_ = [factor for row in rows for factor in row.values()]

        solver = highspy.Highs()
        settings = {"output_flag": False, "mip_rel_gap": 0.0, "time_limit": float(seconds)}
        for name, value in settings.items():
            solver.setOptionValue(name, value)
        solver.passModel(model)
        initial_solution = highspy.HighsSolution()
        initial_solution.col_value = start
        solver.setSolution(initial_solution)
        solver.run()
        solution, status = solver.getSolution(), solver.getModelStatus()
        is_optimal = status == highspy.HighsModelStatus.kOptimal
        is_bounded = is_optimal or status == highspy.HighsModelStatus.kTimeLimit
        bound = solver.getInfo().mip_dual_bound / scale if is_bounded else 0
        return solution.col_value if solution.value_valid else start, bound, is_optimal
