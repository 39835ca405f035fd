"""A declarative rewrite-rule engine for MLIR, built on equality saturation.

The rule language of `eggfold.engine` can be imported from here too. The names load on first use, so that
importing a rule file does not load MLIR.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eggfold.api.egraph_formats import export as export
    from eggfold.api.egraph_formats import extract as extract
    from eggfold.api.explanation import Explanation as Explanation
    from eggfold.api.explanation import explain as explain
    from eggfold.api.exploration import Exploration as Exploration
    from eggfold.api.exploration import explore as explore
    from eggfold.api.optimization import Optimizer as Optimizer
    from eggfold.api.optimization import Result as Result
    from eggfold.api.optimization import optimize as optimize
    from eggfold.api.profile import profile as profile
    from eggfold.api.report import Report as Report
    from eggfold.api.verification.programs.checker import equiv as equiv
    from eggfold.api.verification.programs.results import Equivalence as Equivalence
    from eggfold.api.verification.rules.checker import check as check
    from eggfold.api.verification.rules.results import CheckReport as CheckReport
    from eggfold.api.verification.rules.validator import Validator as Validator
    from eggfold.api.why_not import Diagnosis as Diagnosis
    from eggfold.api.why_not import why_not as why_not
    from eggfold.config.options import Options as Options
    from eggfold.engine import *  # noqa: F403
    from eggfold.engine.errors import EggfoldError as EggfoldError
    from eggfold.engine.saturation.schedulers import BackOff as BackOff
    from eggfold.engine.saturation.schedulers import Scheduler as Scheduler
    from eggfold.experiments.runner import experiment as experiment
    from eggfold.viewer.document import view as view
    from eggfold.viewer.workbench import Workbench as Workbench

_MODULES = {
    "BackOff": "engine.saturation.schedulers",
    "CheckReport": "api.verification.rules.results",
    "Diagnosis": "api.why_not",
    "EggfoldError": "engine.errors",
    "Equivalence": "api.verification.programs.results",
    "Explanation": "api.explanation",
    "Exploration": "api.exploration",
    "Optimizer": "api.optimization",
    "Options": "config.options",
    "Report": "api.report",
    "Result": "api.optimization",
    "Scheduler": "engine.saturation.schedulers",
    "Validator": "api.verification.rules.validator",
    "Workbench": "viewer.workbench",
    "check": "api.verification.rules.checker",
    "equiv": "api.verification.programs.checker",
    "experiment": "experiments.runner",
    "explain": "api.explanation",
    "explore": "api.exploration",
    "export": "api.egraph_formats",
    "extract": "api.egraph_formats",
    "optimize": "api.optimization",
    "profile": "api.profile",
    "view": "viewer.document",
    "why_not": "api.why_not",
}


def __getattr__(name: str) -> Any:
    engine = import_module("eggfold.engine")
    if name == "__all__":
        return [*_MODULES, *engine.__all__]
    if name in engine.__all__:
        return getattr(engine, name)
    if name not in _MODULES:
        raise AttributeError(f"module 'eggfold' has no attribute {name!r}")
    return getattr(import_module(f"eggfold.{_MODULES[name]}"), name)
