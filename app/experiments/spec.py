"""The schema of the TOML file that describes an experiment."""

from itertools import product
from math import prod
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    create_model,
    model_validator,
)

from eggfold.config.documents import TomlTable

MAX_POINTS = 4096
"""The limit on grid points. Each loads its rules before any run starts, and takes a row in the report."""


def _check_distinct(values: list[Any]) -> list[Any]:
    for index, value in enumerate(values):
        if value in values[:index]:
            raise ValueError(f"{value!r} is listed twice")
    return values


Name = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]
Names = Annotated[list[Name], AfterValidator(_check_distinct)]

SETTINGS: dict[str, Any] = {
    "rules": Names,
    "phases": Annotated[list[Names], Field(min_length=1)],
    "add_rules": Names,
    "disable": Names,
    "lower": Names,
    "cost": Name,
    "extractor": Name,
    "schedule": Name,
    "fast_math": bool,
    "keep_unused": bool,
    "node_limit": Annotated[NonNegativeInt | None, BeforeValidator(lambda v: None if v == "auto" else v)],
    "iteration_limit": NonNegativeInt,
    "time_limit": NonNegativeFloat,
    "extractor_time_limit": NonNegativeFloat,
}
"""The fields of `Options`, with the types that they have in TOML."""

if TYPE_CHECKING:
    Settings = TomlTable
    Grid = TomlTable
else:
    Settings = create_model(
        "Settings", __base__=TomlTable, **{key: (kind, None) for key, kind in SETTINGS.items()}
    )
    _axes = {
        key: (Annotated[list[kind], Field(min_length=1), AfterValidator(_check_distinct)], None)
        for key, kind in SETTINGS.items()
    }
    Grid = create_model("Grid", __base__=TomlTable, **_axes)


class Ablation(TomlTable):
    rules: Names = Field(default_factory=list)
    """Each matching rule is disabled in turn; `*` is a wildcard."""
    sets: Names = Field(default_factory=list)

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        if not self.rules and not self.sets:
            raise ValueError("specify the rules or the sets to disable")
        return self


class Baseline(TomlTable):
    name: Name
    passes: Name | None = None
    command: Annotated[list[Annotated[str, Field(pattern=r"^[^\x00]*$")]], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _check_passes_or_command(self) -> Self:
        if (self.passes is None) == (self.command is None):
            raise ValueError("specify either passes or command")
        return self


class Spec(TomlTable):
    version: Literal[1] = 1
    title: str = ""
    inputs: Annotated[Names, Field(min_length=1)]
    split: bool = True
    repeats: Annotated[int, Field(ge=1, le=1000)] = 1
    timeout: Annotated[float, Field(gt=0, le=1e7)] = 60.0
    memory_mb: Annotated[int, Field(gt=0)] = 4096
    profile: bool = True
    options: Settings = Settings()
    grid: Grid = Grid()
    ablation: Ablation | None = None
    baselines: list[Baseline] = Field(default_factory=list)

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if shared_keys := self.options.model_fields_set & self.grid.model_fields_set:
            raise ValueError(f"{min(shared_keys)} is set in both options and grid")
        if {"rules", "phases"} <= self.options.model_fields_set | self.grid.model_fields_set:
            raise ValueError("phases name their own rule sets, so specify either phases or rules")
        point_count = prod([len(axis) for axis in self.grid.model_dump(exclude_unset=True).values()])
        if point_count > MAX_POINTS:
            raise ValueError(f"the grid has {point_count} points, and the limit is {MAX_POINTS}")
        _check_distinct(
            [
                *map(format_point_label, self.list_grid_points()),
                *(baseline.name for baseline in self.baselines),
            ]
        )
        return self

    def list_grid_points(self) -> list[dict[str, Any]]:
        """Return the Cartesian product of the grid's axes."""
        axes = self.grid.model_dump(exclude_unset=True)
        return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def format_point_label(point: dict[str, Any]) -> str:
    return " ".join(f"{key}={format_option_value(value)}" for key, value in point.items()) or "eggfold"


def format_option_value(value: Any) -> str:
    if isinstance(value, list):
        return (" > " if value and isinstance(value[0], list) else "+").join(
            map(format_option_value, value)
        ) or "none"
    return "auto" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
