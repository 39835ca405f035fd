from eggfold.engine.ir.clones import clone_op
from eggfold.engine.ir.printer import list_external_values, print_op
from tests.engine.ir.sample_program import PROGRAM, parse_program


def test_clone_shares_only_heads_and_locations():
    function = parse_program(PROGRAM).root.body.first
    copy = clone_op(function)
    assert print_op(copy) == print_op(function)
    assert list_external_values(copy) == []
    assert copy.body.last.successors == (copy.regions[0].blocks[1],)
    for old, new in zip(function.walk(), copy.walk(), strict=True):
        assert new is not old
        assert (new.head, new.location, new.handle) == (old.head, old.location, None)


def test_clone_substitutes_external_values():
    function = parse_program(PROGRAM).root.body.first
    condition, x = function.body.arguments
    [y] = function.regions[0].blocks[1].arguments
    values = {x: y}
    copy = clone_op(function.body.first, values)
    assert list_external_values(copy) == [condition, y]
    assert values[function.body.first.results[1]] is copy.results[1]
