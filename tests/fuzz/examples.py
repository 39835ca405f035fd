"""The programs on which `eggfold check` tests the rules. A rule matches each, or nearly does."""

from functools import cache

from eggfold import Optimizer
from eggfold.api.verification.rules.examples import load_builtin_examples
from eggfold.api.verification.rules.mlir_backend import BindingsBackend
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.verification.rules.matcher import RuleMatcher
from eggfold.engine.verification.rules.synthesis import InstanceSynthesizer
from eggfold.engine.verification.rules.type_assignments import TypeEnumerator
from eggfold.rules.generic.instances import generate_programs

HANDWRITTEN_WEIGHT, SYNTHESIZED_WEIGHT, GENERATED_WEIGHT = 7, 2, 1
"""The weight of each source. Most rules that the checker cannot prove have only handwritten examples."""


class _ExampleCorpus:
    def __init__(self):
        self.handwritten, self.generated = load_builtin_examples(), tuple(generate_programs())
        self._registry = Optimizer().library
        self._backend = BindingsBackend(HeadTable(self._registry.dialects))
        self._type_enumerator = TypeEnumerator(self._backend)
        rules = (rule for rule in self._registry.rules if rule.kind != "restructuring")
        self.scalar_rules = [rule for rule in rules if self._type_enumerator.supports_pattern(rule.pattern)]
        self._families = {}

    def synthesize_instance(self, rule, rng):
        """Return an instance of the pattern of `rule`, with types and constants on which it fires."""
        if rule not in self._families:
            synthesizer = InstanceSynthesizer(
                RuleMatcher(rule, self._registry.dialects, self._backend), self._type_enumerator
            )
            self._families[rule] = [
                family.cases for family in synthesizer.list_common_families() if family.cases
            ]
        families = self._families[rule]
        return self._backend.render_op(rng.choice(rng.choice(families)).before) if families else ""


_get_corpus = cache(_ExampleCorpus)


def get_example(index, rng):
    """Return example `index`. Consecutive indices cycle through the sources. A few examples do not verify."""
    examples = _get_corpus()
    cycle, offset = divmod(index, HANDWRITTEN_WEIGHT + SYNTHESIZED_WEIGHT + GENERATED_WEIGHT)
    if offset < HANDWRITTEN_WEIGHT:
        return _get_cyclic_item(examples.handwritten, cycle * HANDWRITTEN_WEIGHT + offset)
    if offset < HANDWRITTEN_WEIGHT + SYNTHESIZED_WEIGHT:
        return examples.synthesize_instance(
            _get_cyclic_item(examples.scalar_rules, cycle * SYNTHESIZED_WEIGHT + offset), rng
        )
    return rng.choice(examples.generated)


def _get_cyclic_item(items, index):
    return items[index % len(items)]
