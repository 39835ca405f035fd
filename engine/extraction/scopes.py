"""Where a program computes each class, which decides where the value can be shared."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import CLOSE_SCOPE, NO_NODE, OPEN_ISOLATED_SCOPE, LoweredFunction
from eggfold.engine.ir.traits import Effect

MAX_SITES = 8
"""Sites of one class that are examined to evaluate a switch, so that the work for each is bounded."""


class Site(NamedTuple):
    """Where an op is defined, as indices into the schedule, which is in dominance order."""

    start: int
    end: int
    """The op at `start` dominates the ops before this index."""
    isolated_region_start: int
    """The start of the innermost region that is isolated from above."""


def find_sites(
    graph: EGraph, functions: Iterable[LoweredFunction], classes: Collection[int]
) -> dict[int, list[Site]]:
    """Return the sites of the pure ops and reads in `classes`, for those `functions` with several scopes."""
    sites: dict[int, list[Site]] = {}
    offset = 0
    for function in functions:
        ends = _find_scope_ends(function, offset)
        if len(ends) < 2:
            continue
        scopes = [(0, 0)]
        for index, (op, node) in enumerate(function.schedule, offset):
            if op is None and node == CLOSE_SCOPE:
                scopes.pop()
            elif op is None:
                scopes.append((ends[index], index if node == OPEN_ISOLATED_SCOPE else scopes[-1][1]))
            elif node != NO_NODE and op.operands and op.head.effect in (Effect.PURE, Effect.READ):
                class_id = graph.find(node)
                if class_id in classes and not graph.constant[class_id]:
                    _append_site(sites.setdefault(class_id, []), Site(index, *scopes[-1]))
        offset += len(function.schedule)
    return sites


def _find_scope_ends(function: LoweredFunction, offset: int) -> dict[int, int]:
    ends: dict[int, int] = {}
    starts: list[int] = []
    for index, (op, event) in enumerate(function.schedule, offset):
        if op is None and event == CLOSE_SCOPE:
            ends[starts.pop()] = index
        elif op is None:
            starts.append(index)
    return ends


def _dominates_site(first: Site, second: Site) -> bool:
    return (
        first.start <= second.start < first.end
        and first.isolated_region_start == second.isolated_region_start
    )


def _append_site(sites: list[Site], site: Site) -> None:
    if not sites or not _dominates_site(sites[-1], site):
        sites.append(site)


def merge_sites(first: Sequence[Site], second: Sequence[Site]) -> Sequence[Site]:
    if len(first) + len(second) > MAX_SITES**2:
        return first
    merged: list[Site] = []
    for site in sorted([*first, *second]):
        _append_site(merged, site)
    return merged


def is_shared(value_sites: Sequence[Site], user_sites: Sequence[Site]) -> bool:
    """Return whether each of `user_sites` can reuse the value, or compute it for one of `value_sites`."""
    for user in user_sites[:MAX_SITES]:
        index = bisect_left(value_sites, user)
        neighbours = value_sites[max(index - 1, 0) : index + 1]
        if not any(_dominates_site(site, user) or _dominates_site(user, site) for site in neighbours):
            return False
    return True
