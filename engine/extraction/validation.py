"""Validation of an extractor's result, so that a buggy extractor cannot cause a miscompilation."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from eggfold.engine.extraction.problem import Node, Problem


class InvalidChoiceError(ValueError):
    pass


def validate_choice(problem: Problem, choice: object) -> dict[int, Node]:
    """Return the nodes of `choice` that the roots need, children first.

    Raise `InvalidChoiceError` if a node is missing, is not in its class, or depends on itself.
    """
    if not isinstance(choice, Mapping):
        raise InvalidChoiceError(f"it gave {type(choice).__name__}, not a mapping from classes to nodes")
    needed: dict[int, Node] = {}
    stack = list(problem.roots)
    while stack:
        class_id = stack.pop()
        if class_id in needed:
            continue
        if class_id not in choice:
            raise InvalidChoiceError(f"it chose no node for class {class_id}, which is needed")
        nodes = problem.classes[class_id]
        if choice[class_id] not in nodes:
            raise InvalidChoiceError(f"what it chose for class {class_id} is not a node of that class")
        needed[class_id] = nodes[nodes.index(choice[class_id])]
        stack += needed[class_id].children
    order = TopologicalSorter({class_id: node.children for class_id, node in needed.items()})
    try:
        return {class_id: needed[class_id] for class_id in order.static_order()}
    except CycleError as cycle:
        raise InvalidChoiceError(f"its choice has a cycle through class {cycle.args[1][0]}") from None
