"""A builder for the MLIR text of a function."""

from collections.abc import Iterable


def join_with_commas(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


class FunctionTextBuilder:
    def __init__(self) -> None:
        self._arguments: list[str] = []
        self._lines: list[str] = []
        self._results: dict[str, object] = {}

    def add_argument(self, type: object) -> str:
        name = f"%arg{len(self._arguments)}"
        self._arguments.append(f"{name}: {type}")
        return name

    def add_op(self, op: str) -> None:
        self._lines.append(op)

    def add_value(self, op: str) -> str:
        name = f"%{len(self._lines)}"
        self.add_op(f"{name} = {op}")
        return name

    def add_index_constant(self, value: int) -> str:
        return self.add_value(f"arith.constant {value} : index")

    def add_result(self, op: str, type: object) -> None:
        self._results[self.add_value(op)] = type

    def __str__(self) -> str:
        types = join_with_commas(self._results.values())
        body = [*self._lines, f"return {join_with_commas(self._results)} : {types}" if types else "return"]
        lines = [
            f"func.func @f({join_with_commas(self._arguments)}) -> ({types}) {{",
            *(f"  {op}" for op in body),
            "}\n",
        ]
        return "\n".join(lines)
