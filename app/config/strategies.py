"""Loading of the extractor and the schedule that the options name."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from eggfold.config.user_files import run_file
from eggfold.engine.errors import OptionError
from eggfold.engine.extraction.exact import extract_exact
from eggfold.engine.extraction.greedy import greedy
from eggfold.engine.extraction.problem import ExtractionResult, Extractor, Problem
from eggfold.engine.extraction.tree import tree
from eggfold.engine.extraction.validation import InvalidChoiceError, validate_choice
from eggfold.engine.extras import import_optional_module
from eggfold.engine.saturation.destructive import DestructiveRewriting
from eggfold.engine.saturation.runner import Saturation
from eggfold.engine.saturation.schedulers import BackOff, Scheduler, make_saturation_factory

EXTRACTORS = ("greedy", "tree", "exact")
SCHEDULES = ("default", "all", "backoff", "greedy")


def find_extractor(source: str | Path | Extractor) -> str | Extractor:
    """Return the name of a built-in extractor, or the function of a user's extractor."""
    if callable(source) or source in EXTRACTORS:
        if source == "exact":
            import_optional_module("highspy", "exact")
        return source if callable(source) else str(source)
    function: Extractor | None = _load_definitions(source, "extractor", EXTRACTORS).get("extract")
    if not callable(function):
        raise OptionError(f"{source}: error: define a function extract(problem)")
    return function


class CheckedExtractor:
    """An extractor for one run. It validates a user extractor's results, and records the largest gap."""

    def __init__(self, extractor: str | Extractor, time_limit: float) -> None:
        self.gap: float | None = 0.0 if extractor == "exact" else None
        self._extractor = extractor
        self._time_limit = time_limit

    def __call__(self, problem: Problem) -> ExtractionResult:
        if self._extractor == "greedy" or not problem.roots:
            return greedy(problem)
        if self._extractor == "exact":
            solution = extract_exact(problem, self._time_limit)
            self.gap = max(self.gap or 0.0, solution.gap)
            return solution.choice

        if isinstance(self._extractor, str):
            return validate_choice(problem, tree(problem))
        # The extractor gets a copy, so that its result is validated against an unmodified problem.
        classes = {class_id: list(nodes) for class_id, nodes in problem.classes.items()}
        copy = replace(problem, classes=classes, roots=list(problem.roots), weights=dict(problem.weights))
        try:
            return validate_choice(problem, self._extractor(copy))
        except InvalidChoiceError as error:
            raise OptionError(f"error: the extractor returned an invalid choice: {error}") from None
        except (Exception, SystemExit) as error:
            raise OptionError(f"error: the extractor failed: {error!r}") from error


def find_schedule(source: str | Path | Callable[[], Any]) -> Callable[..., Saturation]:
    if source == "default":
        return Saturation
    if source == "greedy":
        return DestructiveRewriting

    if callable(source):
        return make_saturation_factory(source)
    if source in SCHEDULES:
        return make_saturation_factory(BackOff if source == "backoff" else Scheduler)
    definitions = _load_definitions(source, "schedule", SCHEDULES)
    classes = [
        item for item in definitions.values() if isinstance(item, type) and issubclass(item, Scheduler)
    ]
    local_classes = [item for item in classes if item.__module__ == definitions["__name__"]]
    if len(local_classes) != 1:
        raise OptionError(f"{source}: error: define one subclass of Scheduler")
    return make_saturation_factory(local_classes[0])


def _load_definitions(source: str | Path, kind: str, names: tuple[str, ...]) -> Mapping[str, Any]:
    if Path(source).suffix != ".py":
        raise OptionError(
            f"error: there is no {kind} called {source}; give a .py file or one of {', '.join(names)}"
        )
    return vars(run_file(Path(source)))
