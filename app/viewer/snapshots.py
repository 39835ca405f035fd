"""One function's part of a recorded e-graph, as plain data for the HTML viewer and for DOT."""

from collections import Counter
from dataclasses import dataclass, field

from eggfold.api.explanation import get_rule_file
from eggfold.api.input_program import InputProgram
from eggfold.api.labels import EGraphLabels
from eggfold.engine import Op
from eggfold.engine.explanation.proof_graph import ProofGraph
from eggfold.engine.explanation.recorder import RecordedRound, to_entity
from eggfold.engine.extraction.costs import MAX_LOOP_DEPTH, CostCache
from eggfold.engine.extraction.problem import to_extraction_node
from eggfold.engine.ir.heads import KEEP, LEAF


@dataclass
class SnapshotNode:
    id: int
    text: list[str | int]  # an integer is an index into `args`
    args: list[int]
    type: str
    cost: float = 0
    names: list[str] = field(default_factory=list)
    kind: str = "op"  # or "leaf", or "use" for an op that is not an e-node, such as a return
    commutes: bool = False
    rule: str | None = None  # the rule that created the node
    born: int = 0  # the iteration that created the node; 0 is the input
    subsumed: int | None = None  # the iteration that subsumed the node
    joins: list[tuple[int, int]] = field(default_factory=list)  # (iteration, representative from then on)
    best: bool = False  # whether extraction selected the node for its e-class
    chosen: bool = False  # whether the node is `best` and reachable from the roots


@dataclass
class RewriteEdge:
    """A rewrite from node `start` to node `end`. A directed edge is a refinement, and merges no e-classes."""

    start: int
    end: int
    rule: str
    born: int
    directed: bool
    chosen: bool


@dataclass
class GraphSnapshot:
    title: str
    nodes: list[SnapshotNode]
    links: list[RewriteEdge]
    iterations: list[dict[str, int]]  # for each iteration, the firing count by rule name
    rules: dict[str, dict[str, str]]


def build_snapshot(
    round: RecordedRound, program: InputProgram, costs: CostCache, title: str, after: Op | None = None
) -> GraphSnapshot:
    history, graph = round.history, round.history.graph
    proof_graph, labels = ProofGraph(history), EGraphLabels(round, program, after)
    node_ids = _collect_function_nodes(round)
    reachable_classes = _collect_reachable_classes(round, proof_graph)
    nodes = {}
    for node in node_ids:
        head, enode = graph.heads[node], proof_graph.canonicalize_node(node)
        weight = costs.loop_weights[min(graph.loop_depth[graph.origin_node[node]], MAX_LOOP_DEPTH)]
        is_best = enode == proof_graph.get_chosen_node(node, round.choice)
        nodes[node] = SnapshotNode(
            node,
            labels.get_template(head),
            list(graph.get_operands(node)),
            ", ".join(map(str, head.result_types)),
            to_extraction_node(graph, node, costs).cost * weight,
            labels.names.get(node, []),
            "leaf" if head.name == LEAF else "op",
            head.is_commutative,
            best=is_best,
            chosen=is_best and enode.class_id in reachable_classes,
        )
    snapshot = GraphSnapshot(title, [*nodes.values(), *_build_use_nodes(round, len(graph))], [], [{}], {})
    _add_history(snapshot, round, nodes)
    _add_folded_ops(snapshot, round, nodes, labels, costs)
    return snapshot


def _collect_function_nodes(round: RecordedRound) -> list[int]:
    """Return the nodes of the function and its rewrites, and their operands: functions share constants."""
    graph = round.history.graph
    node_ids = {
        node
        for node in range(len(graph))
        if graph.function_index[graph.origin_node[node]] == round.function_index
    }
    node_ids.update(round.nodes.values())
    node_ids.update([new for firing in round.history.firings for old, new in firing.pairs if old in node_ids])
    worklist = list(node_ids)
    while worklist:
        node = worklist.pop()
        new_ids = {graph.find(node), *graph.get_operands(node)} - node_ids
        node_ids |= new_ids
        worklist += new_ids
    return sorted(
        node for node in node_ids if graph.heads[node].name != LEAF or graph.heads[node].result_types
    )


def _collect_reachable_classes(round: RecordedRound, proof_graph: ProofGraph) -> set[int]:
    worklist, reachable_classes = list(proof_graph.graph.roots[round.function_index]), set()
    while worklist:
        enode = proof_graph.get_chosen_node(worklist.pop(), round.choice)
        if enode.class_id not in reachable_classes:
            reachable_classes.add(enode.class_id)
            worklist += enode.operands
    return reachable_classes


def _build_use_nodes(round: RecordedRound, first_id: int) -> list[SnapshotNode]:
    uses: list[SnapshotNode] = []
    for op in round.function.walk()[1:]:
        args = [round.nodes.get(to_entity(value)) for value in op.operands]
        is_node = op in round.nodes and round.history.graph.heads[round.nodes[op]].name != LEAF
        if args and not is_node and op.name != KEEP:
            known_args = [arg for arg in args if arg is not None]
            text = [part for k in range(len(known_args)) for part in (", " if k else f"{op.name} ", k)]
            uses.append(
                SnapshotNode(first_id + len(uses), text, known_args, "", kind="use", best=True, chosen=True)
            )
    return uses


def _add_folded_ops(
    snapshot: GraphSnapshot,
    round: RecordedRound,
    nodes: dict[int, SnapshotNode],
    labels: EGraphLabels,
    costs: CostCache,
) -> None:
    """Add the ops that were constant-folded before becoming e-nodes, since users expect to see them."""
    rules = {firing.heads[0]: firing.query.rule.name for firing in round.history.firings if not firing.nodes}
    for op in round.function.walk():
        node = round.nodes.get(op)
        if node is not None and op.head in rules and round.history.graph.heads[node].constant:
            node_id, args = (
                len(round.history.graph) + len(snapshot.nodes),
                [round.nodes[to_entity(v)] for v in op.operands],
            )
            folded = SnapshotNode(
                node_id, labels.get_template(op.head), args, nodes[node].type, costs.get_op_cost(op.head)
            )
            folded.subsumed, folded.joins = 1, [(0, node), *nodes[node].joins]
            snapshot.nodes.append(folded)
            snapshot.links.append(RewriteEdge(node_id, node, rules[op.head], 1, directed=False, chosen=False))


def _add_history(snapshot: GraphSnapshot, round: RecordedRound, nodes: dict[int, SnapshotNode]) -> None:
    """Add the recorded iterations to `snapshot`, omitting those in which no rule fired in this function."""
    history, graph = round.history, round.history.graph
    start = 0
    for frame in history.snapshots:
        iteration, firing_counts = len(snapshot.iterations), Counter[str]()
        for firing_index in range(start, frame.firing_count):
            firing = history.firings[firing_index]
            if (firing.nodes or [firing.pairs[0][0]])[0] not in nodes:
                continue
            rule = firing.query.rule
            firing_counts[rule.name] += 1
            snapshot.rules[rule.name] = {
                "where": f"{get_rule_file(rule)}:{rule.line}",
                "identity": rule.identity,
            }
            for node in nodes.keys() & range(firing.first_new_node, history.node_counts[firing_index]):
                nodes[node].rule = nodes[node].rule or rule.name
                nodes[node].born = iteration if graph.origin_node[node] != node else 0
            for old, new in firing.pairs:
                if old != new and old in nodes and new in nodes:
                    is_directed = graph.find(old) != graph.find(new)
                    selected = round.choice.get(graph.find(old))
                    is_selected = is_directed and bool(selected and selected.id == ~graph.find(new))
                    snapshot.links.append(
                        RewriteEdge(old, new, rule.name, iteration, is_directed, is_selected)
                    )
                    if firing.is_subsuming and nodes[old].subsumed is None:
                        nodes[old].subsumed = iteration
        start = frame.firing_count
        if firing_counts:
            snapshot.iterations.append(dict(firing_counts.most_common()))
        for node, snapshot_node in nodes.items():
            representative = node
            while representative < len(frame.parent) and frame.parent[representative] != representative:
                representative = frame.parent[representative]
            if representative in nodes and representative != (
                snapshot_node.joins[-1][1] if snapshot_node.joins else node
            ):
                snapshot_node.joins.append((len(snapshot.iterations) - 1, representative))
