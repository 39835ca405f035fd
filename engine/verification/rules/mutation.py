"""Text mutations of an example. They ignore validity; the parser and verifier filter out invalid variants."""

import random
import re
import sys
from collections.abc import Callable, Iterator, Sequence

from eggfold.engine.verification.rules.hints import Hints

_SIZE = re.compile(r"(?:(?<=<)|(?<=[\d?\]]x))\d+(?=x)")
_NUMBER = re.compile(r"(?:(?<=[\d?\]]x)|(?<![\w%#^@.$-]))\d+(?![\d.])")
_LITERAL = re.compile(r"(?<![\w%#^@.$])-?\d+(?:\.\d+(?:e[-+]?\d+)?)?(?![\w.])")
_ELEMENT = re.compile(r"(?<![%@])(?:\b|(?<=x))[if](?:8|16|32|64)\b")
_VALUE_ELEMENT = re.compile(rf"= -?\d+ : \w+|{_ELEMENT.pattern}")
"""The first alternative skips an integer attribute, whose type is fixed."""

_SHAPED = re.compile(r"\b(?:tensor|memref)<[\d?x]+[a-z]\w*>")
_VALUE = re.compile(r"%[\w$.]+(?![\w$.]|(?::\d+)? = |: )")
_BOOLEAN = re.compile(r"\b(?:true|false)\b")
_PAIR = re.compile(r"(?<=[\[( ])([%\w]+), ([%\w]+)(?=[\]),])")

MAX_POSITION = 1 << 30
"""A larger literal is tried only as the value of a constant."""

Mutation = Callable[[str, random.Random], str]


def _mutate_one_match(pattern: re.Pattern[str], change: Callable[[str, random.Random], str]) -> Mutation:
    """Return a mutation that applies `change` to one random match of `pattern`."""

    def mutate_text(text: str, rng: random.Random) -> str:
        if not (matches := list(pattern.finditer(text))):
            return text
        match = rng.choice(matches)
        return text[: match.start()] + change(match[0], rng) + text[match.end() :]

    return mutate_text


def _mutate_equal_matches(
    source: re.Pattern[str], within: re.Pattern[str], change: Callable[[str, random.Random], str]
) -> Mutation:
    """Return a mutation that picks a match of `source`, and changes all equal matches of `within` alike."""

    def mutate_text(text: str, rng: random.Random) -> str:
        if not (matches := source.findall(text)):
            return text
        old = rng.choice(matches)
        new = change(old, rng)
        return within.sub(lambda match: new if match[0] == old else match[0], text)

    return mutate_text


def _change_literal(old: str, rng: random.Random) -> str:
    if "." in old:
        return rng.choice(["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.1"])
    return str(rng.choice([0, 1, 2, 3, -1, int(old) + 1, int(old) - 1]))


def _replace_value_use(text: str, rng: random.Random) -> str:
    names = re.findall(r"%[\w$.]+", text)
    return _mutate_one_match(_VALUE, lambda old, rng: rng.choice(names))(text, rng)


def _move_line(text: str, rng: random.Random) -> str:
    """Copy or move an op, which reorders writes relative to other ops."""
    lines = text.split("\n")
    if not (
        op_lines := [i for i, line in enumerate(lines) if "%" in line and line.count("{") == line.count("}")]
    ):
        return text
    source, target = rng.choice(op_lines), rng.choice(op_lines)
    if re.match(r"\s*%", lines[source]) or rng.random() < 0.3:
        lines.insert(target, lines.pop(source))
    else:
        lines.insert(target, _replace_value_use(lines[source], rng) if rng.random() < 0.5 else lines[source])
    return "\n".join(lines)


_MUTATIONS: list[Mutation] = [
    _mutate_equal_matches(_SIZE, _NUMBER, lambda old, rng: str(rng.choice([1, 1, 2, 3, 4, 5]))),
    _mutate_equal_matches(_SIZE, _SIZE, lambda old, rng: rng.choice(["?", "?", "1", "2", f"[{old}]"])),
    _mutate_equal_matches(_SHAPED, _SHAPED, _mutate_one_match(_SIZE, lambda old, rng: "?")),
    _mutate_equal_matches(_SHAPED, _SHAPED, lambda old, rng: old.replace("?", rng.choice("0123"), 1)),
    _mutate_equal_matches(
        _SHAPED, _SHAPED, lambda old, rng: old.replace("<", rng.choice(["<1x", "<2x", "<?x"]))
    ),
    _mutate_equal_matches(
        _ELEMENT, _ELEMENT, lambda old, rng: rng.choice(["i1", "i8", "i64", "index", "f16", "f32"])
    ),
    _mutate_one_match(_LITERAL, _change_literal),
    _mutate_one_match(_LITERAL, _change_literal),
    _mutate_one_match(_BOOLEAN, lambda old, rng: "false" if old == "true" else "true"),
    _mutate_one_match(_PAIR, lambda old, rng: ", ".join(old.split(", ")[::-1])),
    _replace_value_use,
    _move_line,
]


def generate_mutants(text: str, seed: str, attempts: int) -> Iterator[str]:
    rng, seen = random.Random(seed), {text}
    for _ in range(attempts):
        mutant = text
        for mutation in rng.choices(_MUTATIONS, k=rng.choice([1, 1, 2])):
            mutant = mutation(mutant, rng)
        if mutant not in seen:
            seen.add(mutant)
            yield mutant


def generate_hinted_variants(text: str, seed: str, hints: Hints) -> Iterator[str]:
    """Yield `text` with large sizes and rare types, then each with a literal near a hinted number."""
    sizes, elements = (list(dict.fromkeys(pattern.findall(text))) for pattern in (_SIZE, _ELEMENT))
    bases = [
        *(
            _replace_all(within, text, [old], str(new))
            for old in sizes
            for new in hints.sizes
            for within in (_NUMBER, _SIZE)
        ),
        *(_replace_all(_NUMBER, text, sizes, str(new)) for new in hints.sizes),
        *(
            _replace_all(_VALUE_ELEMENT, text, [old], str(new))
            for old in elements
            for new in hints.types
            if old[0] == str(new)[0]
        ),
    ]
    bases = list(dict.fromkeys([text, *bases]))
    yield from bases[1:]
    rng, numbers = random.Random(seed), [*hints.values, *(size - 1 for size in hints.sizes)]
    changes = [
        (base, match, number) for base in bases for match in _LITERAL.finditer(base) for number in numbers
    ]
    # Numbers that the rule's code mentions come before those derived from them.
    changes.sort(key=lambda change: (change[2] not in hints.numbers, rng.random()))
    for base, match, number in changes:
        old = match[0]
        if "." in old:
            literals = [f"{float(number):.17e}"] if abs(number) < sys.float_info.max else []
        else:
            # MLIR's verifiers accept some huge positions that no op can have.
            line = base[base.rfind("\n", 0, match.start()) + 1 : match.start()]
            is_allowed = abs(number) < MAX_POSITION or "constant" in line
            literals = [str(int(number)), str(int(old) + int(number))] if is_allowed else []
        yield from (base[: match.start()] + new + base[match.end() :] for new in dict.fromkeys(literals))


def _replace_all(pattern: re.Pattern[str], text: str, old_values: Sequence[str], new: str) -> str:
    return pattern.sub(lambda match: new if match[0] in old_values else match[0], text)
