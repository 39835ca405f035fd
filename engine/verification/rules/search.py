"""Testing a rule on programs that are derived from its examples, or generated around its pattern."""

from collections.abc import Iterator, Sequence
from itertools import islice

from eggfold.engine.ir.operations import Op
from eggfold.engine.verification.rules.contexts import ContextGenerator
from eggfold.engine.verification.rules.coverage import Coverage
from eggfold.engine.verification.rules.mutation import generate_hinted_variants, generate_mutants
from eggfold.engine.verification.rules.structural_mutation import generate_structural_variants
from eggfold.engine.verification.rules.type_assignments import TypedPattern, TypeEnumerator
from eggfold.engine.verification.rules.verifier import RuleVerifier
from eggfold.engine.verification.rules.well_typed import is_well_typed

COVERAGE_FACTOR = 2
"""How many times as many programs are generated while a branch of the rule is not reached."""

ATTEMPTS_PER_SEARCH = 40
"""The solver searches one generated firing per this many programs, and never the same op sequence twice."""

FIRINGS_PER_VARIANT = 4


def search_text_variants(
    verifier: RuleVerifier, texts: Sequence[str], attempts: int, max_firings: int
) -> None:
    rule, hints = verifier.matcher.rule, verifier.matcher.hints
    for streams in (
        [generate_mutants(text, rule.name, attempts) for text in texts],
        [generate_hinted_variants(text, rule.name, hints) for text in texts],
    ):
        verifier.verify_programs(
            verifier.matcher.backend.filter_valid_programs(
                list(islice(_interleave_streams(streams), attempts))
            ),
            max_firings,
        )
        if not verifier.is_thorough:
            attempts, max_firings = attempts // 2, max_firings // 2


def search_structural_variants(
    verifier: RuleVerifier, texts: Sequence[str], generation_count: int, attempts: int
) -> None:
    """Test `attempts` variants per generation, of `texts` and of earlier variants that gave a new firing."""
    backend, rule, parents, seen = verifier.matcher.backend, verifier.matcher.rule, list(texts), set[str]()
    for generation in range(generation_count):
        streams = [
            generate_structural_variants(text, backend, f"{rule.name}/{generation}") for text in parents
        ]
        variants = [
            text for text in dict.fromkeys(islice(_interleave_streams(streams), attempts)) if text not in seen
        ]
        seen.update(variants)
        firing_texts = []
        for text in backend.filter_valid_programs(variants):
            passed_count = len(verifier.passed_cases)
            for function in backend.parse_functions(text):
                if is_well_typed(function, backend):
                    verifier.verify_cases(
                        islice(verifier.matcher.generate_cases(function), FIRINGS_PER_VARIANT)
                    )
            firing_texts += [text] * (len(verifier.passed_cases) > passed_count)
        parents = [*texts, *firing_texts[:: len(firing_texts) // len(texts) + 1]] if texts else []


def search_contexts(
    verifier: RuleVerifier, type_enumerator: TypeEnumerator, coverage: Coverage, attempts: int
) -> None:
    """Test the firings in `attempts` generated programs, and continue while a branch is unreached."""
    matcher = verifier.matcher
    functions = [
        case.before
        for case in verifier.passed_cases
        if case.build_full_case and _is_standalone_block(case.before)
    ]
    seeds: list[TypedPattern | Op] = [*verifier.typed_patterns, *functions[:8]]
    if not seeds:
        return
    generator = ContextGenerator(
        matcher.backend, type_enumerator, matcher.hints, matcher.rule.name, verifier.inspected_variables
    )
    searched: set[tuple[str, ...]] = set()
    programs = islice(generator.generate_programs(seeds), attempts * COVERAGE_FACTOR)
    for index, function in enumerate(programs):
        unreached_count = coverage.unreached_count
        if index >= attempts and not unreached_count:
            break
        if matcher.backend.diagnose_op(function) is not None:
            continue
        cases = list(matcher.generate_cases(function))
        for case in cases if index < attempts or coverage.unreached_count < unreached_count else ():
            op_names = tuple(op.name for op in case.before.body)
            is_searched = op_names not in searched and len(searched) < attempts // ATTEMPTS_PER_SEARCH
            searched |= {op_names} if is_searched else set()
            passed_count = len(verifier.passed_cases)
            verifier.verify_cases([case], is_searched)
            if len(verifier.passed_cases) > passed_count:
                generator.keep_last_program()


def _is_standalone_block(function: Op) -> bool:
    """Return whether `function` has a single block and no enclosing block."""
    return function.block is None and len(function.regions[0].blocks) == 1


def _interleave_streams(streams: list[Iterator[str]]) -> Iterator[str]:
    while streams:
        stream = streams.pop(0)
        if (item := next(stream, None)) is not None:
            streams.append(stream)
            yield item
