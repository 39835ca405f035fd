"""The options of an optimization."""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    GetPydanticSchema,
    InstanceOf,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from eggfold.engine import CostModel, Rule, RuleSet
from eggfold.engine.errors import OptionError
from eggfold.engine.ir.dialects import Declaration
from eggfold.engine.saturation.limits import Limits
from eggfold.rules import PHASES

_Source = str | Path | ModuleType | RuleSet | Rule | Declaration


def _validate_source(source: object) -> object:
    if not isinstance(source, _Source):
        raise ValueError(f"{source!r} is not a name, a path, a module, a rule or a declaration")
    return source


RuleSource = Annotated[
    _Source, GetPydanticSchema(lambda _, schema: schema(Any)), AfterValidator(_validate_source)
]
"""The name of a built-in or installed rule set, the path of a `.py` file, or the object itself."""


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    rules: tuple[RuleSource, ...] = ("folds", "algebra")
    """Exactly these sets."""
    add_rules: tuple[RuleSource, ...] = ()
    phases: tuple[tuple[RuleSource, ...], ...] = ()
    """An alternative to `rules`: the rule sets of each phase, which runs to a fixpoint."""
    disable: tuple[str, ...] = ()
    """Names of rules to disable; `*` is a wildcard."""
    lower: tuple[str, ...] = ()
    """Dialects whose ops are illegal."""
    cost: str | Path | InstanceOf[CostModel] = "default"
    extractor: str | Path | Callable[..., Any] = "greedy"
    extractor_time_limit: NonNegativeFloat = 10.0
    """Seconds for each call of the exact extractor."""
    schedule: str | Path | Callable[..., Any] = "default"
    """A name, a file, or a subclass of `Scheduler`."""
    fast_math: bool = False
    keep_unused: bool = False
    """Results that the input never uses count as live."""
    node_limit: NonNegativeInt | None = Limits.max_nodes
    """New e-nodes for each function in one round; by default, in proportion to its size."""
    iteration_limit: NonNegativeInt = Limits.max_iterations
    time_limit: NonNegativeFloat = Limits.timeout_seconds
    """Seconds. A last-resort limit: a run that reaches it is correct, but may not be reproducible."""
    mlir_version: Literal[22, 24] | None = None
    """The LLVM version whose syntax is written. By default that of the input, or what both versions read."""

    jobs: PositiveInt = 1
    """Processes among which a large program's functions are shared. The result does not depend on it."""

    @field_validator("rules", "add_rules", "disable", "lower", mode="before")
    @classmethod
    def _coerce_to_list(cls, value: Any) -> Any:
        if isinstance(value, str):
            return [part.strip() for part in value.split(",") if part.strip()]
        return [value] if isinstance(value, _Source) else value

    @field_validator("phases", mode="before")
    @classmethod
    def _coerce_phases(cls, value: Any) -> Any:
        return [cls._coerce_to_list(phase) for phase in value] if isinstance(value, list | tuple) else value

    @field_validator("phases")
    @classmethod
    def _reject_rules_with_phases(cls, value: Any, info: ValidationInfo) -> Any:
        if value and info.data.get("rules") != cls.model_fields["rules"].default:
            raise ValueError("phases name their own rule sets, so give either phases or rules")
        return value

    @property
    def sources(self) -> tuple[RuleSource, ...]:
        """Every rule set that is used."""
        phase_sources = [source for phase in self.phases or [self.rules] for source in phase]
        return tuple(dict.fromkeys((*phase_sources, *self.add_rules)))

    @classmethod
    def of(cls, options: Self | None = None, **changes: Any) -> Self:
        """Return `options` with `changes` applied. An invalid value raises `OptionError`."""
        if not changes:
            # Nothing is left to validate, and building the validator is a tenth of a short run.
            return options or cls.model_construct()
        try:
            return cls(**{**dict(options or {}), **changes})
        except ValidationError as error:
            detail = error.errors()[0]
            raise OptionError(f"error: option {detail['loc'][0]}: {detail['msg']}") from None

    @property
    def is_shipped(self) -> bool:
        """Whether the options name only built-ins, and no user file, rule pack or object."""
        strategies = self.cost, self.extractor, self.schedule
        is_named = all(isinstance(name, str) and "." not in name for name in strategies)
        return is_named and all(name in PHASES for name in self.sources)

    @property
    def limits(self) -> Limits:
        return Limits(self.iteration_limit, self.node_limit, self.time_limit)
