"""Loading of the rules and the cost model that the options name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from types import ModuleType

from eggfold import rules as builtin_rules
from eggfold.config.cost_tables import read_cost_table
from eggfold.config.lint.linter import lint_rule_sets
from eggfold.config.options import Options, RuleSource
from eggfold.config.plugins import list_installed_packs, load_pack
from eggfold.config.user_files import run_file
from eggfold.engine import CostModel, Head, Rule, RuleSet
from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.errors import OptionError, format_suggestion
from eggfold.engine.extraction.costs import COST_MODELS
from eggfold.engine.ir.dialects import Declaration, DeclaredDialects


@dataclass(frozen=True)
class RuleRegistry:
    rule_sets: Sequence[RuleSet]
    dialects: DeclaredDialects
    builtin_rules: frozenset[Rule]
    explicit_phases: Sequence[Sequence[RuleSet]] = ()

    @property
    def rules(self) -> list[Rule]:
        return [rule for rule_set in self.rule_sets for rule in rule_set.rules]

    def compile_rules(self, phase: float = float("inf")) -> CompiledRuleSet:
        """Compile the rules of `phase` and of all earlier phases."""
        return self._compile_sets([rule_set for rule_set in self.rule_sets if rule_set.phase <= phase])

    def _compile_sets(self, sets: Sequence[RuleSet]) -> CompiledRuleSet:
        rules = [rule for rule_set in sets for rule in rule_set.rules]
        exploring_rules = [rule for rule_set in sets if rule_set.phase > 0 for rule in rule_set.rules]
        return CompiledRuleSet(rules, self.dialects, self.builtin_rules, exploring_rules)

    def compile_phases(self) -> list[CompiledRuleSet]:
        if self.explicit_phases:
            return [self._compile_sets(sets) for sets in self.explicit_phases]
        return [
            self.compile_rules(phase) for phase in sorted({s.phase for s in self.rule_sets if s.rules} or {0})
        ]


def load_registry(options: Options) -> RuleRegistry:
    sources = options.sources
    sets = [resolve_rule_set(source) for source in sources]
    if not all(source in builtin_rules.PHASES for source in sources):
        sets = lint_rule_sets(sets)
    builtin = frozenset(
        r for s, source in zip(sets, sources, strict=True) if source in builtin_rules.PHASES for r in s.rules
    )
    rules_by_name: dict[str, Rule] = {}
    for rule in (rule for loaded_set in sets for rule in loaded_set.rules):
        first = rules_by_name.setdefault(rule.name, rule)
        if first is not rule:
            raise rule.make_error(f"the name is already taken by the rule at {first.file}:{first.line}")
    disabled: set[str] = set()
    for pattern in options.disable:
        matching = {name for name in rules_by_name if fnmatchcase(name, pattern)}
        if not matching:
            raise OptionError(
                f"error: there is no rule called {pattern} to disable"
                f"{format_suggestion(pattern, rules_by_name)}"
            )
        disabled |= matching
    sets = [
        replace(loaded_set, rules=tuple(r for r in loaded_set.rules if r.name not in disabled))
        for loaded_set in sets
    ]
    declarations = [
        declaration
        for loaded_set in (builtin_rules.load_dialects(), *sets)
        for declaration in loaded_set.declarations
    ]
    phases = [
        [
            loaded_set
            for loaded_set, source in zip(sets, sources, strict=True)
            if source in (*phase, *options.add_rules)
        ]
        for phase in options.phases
    ]
    return RuleRegistry(sets, DeclaredDialects(declarations), builtin, phases)


def resolve_rule_set(source: RuleSource) -> RuleSet:
    if isinstance(source, RuleSet):
        return source
    if isinstance(source, ModuleType):
        return RuleSet.collect(source.__name__, [source])
    if isinstance(source, Declaration):
        return RuleSet(source.names[0], declarations=(source,))
    if isinstance(source, Rule):
        default_name = (
            source.function.__name__ if source.function else f"{Path(source.file).stem}_{source.line}"
        )
        rule = replace(source, name=source.name or default_name)
        return RuleSet(rule.name, (rule,))
    if isinstance(source, Path) or source.endswith(".py"):
        return RuleSet.collect(str(source), [run_file(Path(source))])
    if source in builtin_rules.PHASES:
        return builtin_rules.load_rule_set(source)

    if source not in list_installed_packs():
        known_names = [*builtin_rules.PHASES, *list_installed_packs()]
        raise OptionError(
            f"error: there is no rule set called {source}; give a .py file or one of {', '.join(known_names)}"
        )
    return load_pack(source)


def load_cost_model(source: str | Path | CostModel, dialects: DeclaredDialects | None = None) -> CostModel:
    """Load a cost model. A TOML file is a table; a Python file defines `cost(head)` or a `CostModel`."""
    if isinstance(source, CostModel):
        return source
    if source in COST_MODELS:
        return COST_MODELS[str(source)]()
    if Path(source).suffix.lower() == ".toml":
        return read_cost_table(
            Path(source), dialects or DeclaredDialects(builtin_rules.load_dialects().declarations)
        )
    if Path(source).suffix != ".py":
        choices = f"a .toml or .py file, or one of {', '.join(COST_MODELS)}"
        raise OptionError(f"error: there is no cost model called {source}; give {choices}")
    module = run_file(Path(source))
    for item in vars(module).values():
        if isinstance(item, type) and issubclass(item, CostModel) and item.__module__ == module.__name__:
            return item()
    if not callable(getattr(module, "cost", None)):
        raise OptionError(f"{source}: error: define a function cost(head), or a subclass of CostModel")

    class FunctionCostModel(CostModel):
        def op(self, head: Head) -> float:
            return float(module.cost(head))

        def use(self, head: Head) -> float:
            return 0

    return FunctionCostModel()
