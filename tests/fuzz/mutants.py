"""Random programs made by mutating the examples of the rules."""

import math
import random
import re
from contextlib import suppress

from eggfold.engine.errors import InputError
from eggfold.engine.semantics.inputs import Inputs, sample_inputs
from eggfold.engine.semantics.interpreter import interpret_function, make_arguments
from eggfold.engine.semantics.termination import Unsupported
from tests.fuzz.builder import format_nested_list, generate_literal, join_commas
from tests.fuzz.edits import (
    create_constant,
    erase_dead_ops,
    find_calls,
    is_terminator,
    is_used,
    list_dominating_values,
    list_nested_ops,
    prune_signature,
)
from tests.fuzz.examples import get_example
from tests.fuzz.harness import MAX_ELEMENTS, HarnessBuilder, get_result_types, is_printable_type
from tests.fuzz.scalars import DIVISIONS, FLOAT_OPS, PREDICATES, SHIFTS, TOTAL_OPS
from tests.fuzz.text import FuzzProgram, get_functions, ir, parse_module, print_ops

MUTANTS_PER_SEED = 5
MAX_MUTATION_ATTEMPTS = 6
INPUTS_PER_MUTANT = 8
MAX_CALLS = 2
"""The number of inputs that `@main` passes to the mutant."""
STEP_LIMIT = 3000

_INTERCHANGEABLE_KEYWORDS = [
    TOTAL_OPS + DIVISIONS + SHIFTS,
    FLOAT_OPS,
    PREDICATES,
    ["true", "false"],
    ["extsi", "extui"],
]
_INTERCHANGEABLE_KEYWORDS += [
    ["nsw", "nuw"],
    ["min", "max"],
    ["floordiv", "ceildiv", "mod"],
    ["alloc", "alloca"],
]
_INTERCHANGEABLE_KEYWORDS += [["add", "mul", "maxsi", "minui", "and", "xor"], ["index_cast", "index_castui"]]
_TYPES = [["i8", "i16", "i32", "i64"], ["f16", "f32", "f64"]]
_FLAGS = {
    "addi|subi|muli|shli|trunci": ["overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>"],
    "divsi|divui|shrsi|shrui": ["exact"],
    "addf|subf|mulf|divf|negf|cmpf|numf|mumf": ["fastmath<nnan>", "fastmath<nnan, ninf>", "fastmath<nsz>"],
}
_NUMBER = re.compile(r"(?:(?<![\w%#.^])|(?<=[\d?]x))\d+(?![\d.])")


def _perturb_number(rng, number):
    return str(max(0, rng.choice([0, 1, number - 1, number + 1, number + 1, number * 2, number // 2])))


def _change_number(rng, text):
    if match := _choose_or_none(rng, list(_NUMBER.finditer(text))):
        return text[: match.start()] + _perturb_number(rng, int(match[0])) + text[match.end() :]
    return text


def _change_size(rng, text):
    """Replace every occurrence of one dimension size, because the occurrences must agree."""
    old = _choose_or_none(rng, re.findall(r"(?<=[<x])\d+(?=x)", text))
    new = old and _perturb_number(rng, int(old))
    return _NUMBER.sub(lambda match: new if match[0] == old else match[0], text)


def _change_keyword(rng, text):
    choices = [
        (match, words)
        for match in re.finditer(r"\w+", text)
        for words in _INTERCHANGEABLE_KEYWORDS
        if match[0] in words
    ]
    if not choices:
        return text
    match, words = rng.choice(choices)
    return text[: match.start()] + rng.choice(words) + text[match.end() :]


def _change_type(rng, text):
    names = rng.choice(_TYPES)
    old = _choose_or_none(rng, [name for name in names if name in text])
    return re.sub(rf"(?:\b|(?<=x)){old}\b", rng.choice(names), text) if old else text


def _add_flag(rng, text):
    choices = [
        (match, flags)
        for ops, flags in _FLAGS.items()
        for match in re.finditer(rf"({ops}) [%\w, #]+ :", text)
    ]
    if not choices:
        return text
    match, flags = rng.choice(choices)
    return f"{text[: match.end() - 1]}{rng.choice(flags)} {text[match.end() - 1 :]}"


def _make_text_mutation(edit):
    """Wrap `edit`, which changes a random op that has operands, as a mutation of text."""

    def mutate_text(rng, text):
        module = parse_module(text)
        if op := _choose_or_none(
            rng,
            [op for op in list_nested_ops(module.operation) if len(op.operands) and op.name != "func.return"],
        ):
            edit(rng, op)
            module.operation.verify()
        return print_ops(module.body.operations)

    return mutate_text


def _replace_operand(rng, op):
    i = rng.randrange(len(op.operands))
    op.operands[i] = _choose_or_none(rng, list_dominating_values(op, op.operands[i].type)) or op.operands[i]


def _set_constant_operand(rng, op, i):
    type = op.operands[i].type
    element = str(getattr(type, "element_type", type))
    if re.fullmatch(r"i[1-9]\d*|index|f32|f64", element):
        shape = type.shape if getattr(type, "has_static_shape", False) and rng.random() < 0.5 else []
        shape = shape if 0 < math.prod(shape) <= MAX_ELEMENTS else []
        count = range(math.prod(shape))
        items = [rng.randrange(4) if element == "index" else generate_literal(rng, element) for _ in count]
        op.operands[i] = create_constant(format_nested_list(items, shape), type, op)


def _make_operand_constant(rng, op):
    _set_constant_operand(rng, op, rng.randrange(len(op.operands)))


def _make_all_operands_constant(rng, op):
    for i in range(len(op.operands)):
        _set_constant_operand(rng, op, i)


def _clone_op(rng, op):
    """Clone `op` later in its block with one operand replaced, and make a later op use the result."""
    later = [sibling.operation for sibling in op.block][::-1]
    if later := later[: later.index(op)]:
        copy = op.clone(ir.InsertionPoint(rng.choice(later))).operation
        _replace_operand(rng, copy)
        for result in copy.results:
            uses = [(user, i) for user in later for i, x in enumerate(user.operands) if x.type == result.type]
            if use := _choose_or_none(rng, uses):
                use[0].operands[use[1]] = result


def _move_op(rng, op):
    anchor = rng.choice(list(op.block)).operation
    if anchor != op and not is_terminator(op):
        op.move_before(anchor)


_MUTATIONS = [
    _change_number,
    _change_number,
    _change_number,
    _change_size,
    _change_keyword,
    _change_type,
    _add_flag,
]
_MUTATIONS += map(
    _make_text_mutation,
    [
        _replace_operand,
        _replace_operand,
        _make_operand_constant,
        _make_operand_constant,
        _make_all_operands_constant,
        _clone_op,
        _clone_op,
        _move_op,
    ],
)


def _choose_or_none(rng, items):
    return rng.choice(items) if items else None


def _apply_random_mutation(rng, text):
    for _ in range(MAX_MUTATION_ATTEMPTS):
        with suppress(InputError, ir.MLIRError):
            mutant = print_ops(parse_module(rng.choice(_MUTATIONS)(rng, text)).body.operations)
            if mutant != text:
                return mutant
    return text


def _find_entry_function(module):
    """Return the last defined function that has no callers, or None."""
    defined = [op for op in module.body.operations if not getattr(op, "is_external", True)]
    return next((op.operation for op in reversed(defined) if not find_calls(op.operation)), None)


def _keep_results(rng, function, fraction):
    """Keep about `fraction` of the results, since one undefined or unprintable result would mask the rest."""
    model = get_functions(function.parent)[function.attributes["sym_name"].value]
    kept = [i for i, type in enumerate(get_result_types(model)) if is_printable_type(type)]
    kept = [i for i in kept if rng.random() < fraction] or rng.sample(kept, min(len(kept), 1))
    arguments = function.regions[0].blocks[0].arguments
    if len(kept) < len(get_result_types(model)):
        prune_signature(function, range(len(arguments)), kept)
        erase_dead_ops(function, lambda op: not len(op.regions))
    used = [i for i, value in enumerate(function.regions[0].blocks[0].arguments) if is_used(value)]
    prune_signature(function, used, range(len(kept)))


def _add_harness(rng, module, name):
    """Return the program with a `@main`, or None if function `name` is undefined on all sampled inputs."""
    function, main, call_count = get_functions(module)[name], HarnessBuilder(), 0
    if not all(is_printable_type(argument.type) for argument in function.body.arguments):
        return None
    for inputs in sample_inputs(
        function, INPUTS_PER_MUTANT, Inputs(rng.getrandbits(32), with_poison=False, step_limit=STEP_LIMIT)
    ):
        with suppress(Unsupported):
            arguments = make_arguments(function, inputs)
            outcome = interpret_function(function, inputs, arguments, is_entry_point=True)
            if outcome.termination == "returned" and not outcome.doubt:
                main.emit_call(function, arguments, outcome)
                if (call_count := call_count + 1) == MAX_CALLS:
                    break
    main.emit_line("return")
    kernel = FuzzProgram.from_module(module)
    return (
        FuzzProgram(kernel.kernel, _define_externals(kernel.harness) + main.format_function("@main()"))
        if call_count
        else None
    )


def _define_externals(declarations):
    """Add a body to each external function without results. The body prints, so that calls are observable."""

    def add_body(match):
        types = parse_module(match[0]).body.operations[0].type.inputs
        signature = f"{match[1]}({join_commas(f'%a{i}: {type}' for i, type in enumerate(types))})"
        return f"{signature} {{\n%seen = arith.constant 7 : i32\nvector.print %seen : i32\nreturn\n}}"

    return re.sub(r"(?m)^(func.func private @\w+)\((?!.*->).*\)$", add_body, declarations)


def generate_mutant_programs(seed):
    """Yield up to `MUTANTS_PER_SEED` mutants of the example that `seed` selects."""
    rng = random.Random(seed)
    try:
        original = print_ops(parse_module(get_example(seed, rng)).body.operations)
    except InputError, ir.MLIRError:
        return
    for attempt in range(MUTANTS_PER_SEED):
        text = original
        for _ in range(rng.choice([0, 1, 1, 2, 3, 4])):
            text = _apply_random_mutation(rng, text)
        module = parse_module(text)
        if function := _find_entry_function(module):
            _keep_results(rng, function, 0.5**attempt)
            if program := _add_harness(rng, module, function.attributes["sym_name"].value):
                yield program
