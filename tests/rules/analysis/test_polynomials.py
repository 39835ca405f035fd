"""The work of simplifying nested divisions is not exponential in their depth."""

from eggfold import optimize
from eggfold.rules.analysis import polynomials


def test_nested_divisions_are_not_simplified_repeatedly(monkeypatch):
    expression, calls, divide = "d", [], polynomials._divide_by_constant
    for level in range(12):
        expression = f"({expression} + s) {'mod 7' if level % 2 else 'floordiv 3'}"
    monkeypatch.setattr(
        polynomials, "_divide_by_constant", lambda *arguments: calls.append(1) or divide(*arguments)
    )
    apply = f"%r = affine.apply affine_map<(d)[s] -> ({expression})>(%a)[%b]"
    optimize(f"func.func @f(%a: index, %b: index) -> index {{\n{apply}\nreturn %r : index }}")
    assert 0 < len(calls) < 1000
