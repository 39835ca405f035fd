"""The e-graph's storage in egglog. No other module calls egglog.

For each op and operand count there are two tables. `node` is an ordinary constructor, through which egglog
finds congruences. `live` has the nodes that rules may match, and maps each to its row id, which is twice its
node id. A commutative node is in both tables in both operand orders, and the id of the swapped row is odd.
Heads are integer ids, so MLIR's numbers are never converted to egglog's primitives. Rows are loaded from a
file, because one command for each row takes quadratic time. The input and output tables are functions to 0,
which egglog reads and prints in half the time of relations.
"""

import json
import sys
import weakref
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from tempfile import TemporaryFile, gettempdir
from typing import Any

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.joints import Joints
from eggfold.engine.egraph.queries import (
    MAX_COLUMNS,
    LiteralConstraint,
    NodeSignature,
    Query,
    matches_literal,
)
from eggfold.engine.ir.heads import LEAF, Head
from eggfold.engine.language.terms import Call

QueryMatch = tuple[Query, tuple[int, ...]]
"""A query, and a row id for each of its atoms."""

MAX_SHARING_GRAPH_NODES, MAX_INSTANCE_NODES, MAX_INSTANCE_QUERIES = 300, 3000, 300
"""A graph with fewer than `MAX_SHARING_GRAPH_NODES` nodes reuses an egglog instance. An instance is discarded
at `MAX_INSTANCE_NODES` nodes or `MAX_INSTANCE_QUERIES` queries, since it is then slow to run."""

_ROW_END = ",0\n"
_SCHEMA = """
(sort Class)
(constructor class (i64) Class)
(function least (Class) i64 :merge (min old new))
(relation literal (i64 Class))
(function new-literal (i64 i64) i64 :no-merge)
(function new-union (i64 i64) i64 :no-merge)
(function retired (i64) i64 :no-merge)
(function merged (i64 i64) i64 :no-merge)
(ruleset retire) (ruleset load) (ruleset report) (ruleset search) (ruleset explore) (ruleset clear)
(rule ((new-literal test n)) ((literal test (class n))) :ruleset load)
(rule ((new-union a b)) ((union (class a) (class b))) :ruleset load)
(rule ((= c (class n)) (= first (least c)) (!= first n)) ((set (merged n first) 0)) :ruleset report)
(rule ((merged a b)) ((delete (merged a b))) :ruleset clear)
"""


@cache
def _import_bindings() -> Any:
    """Import `egglog.bindings` without its parent package, whose import would take a third of a short run."""
    if "egglog.bindings" in sys.modules:
        return sys.modules["egglog.bindings"]
    package = find_spec("egglog")
    spec = package and PathFinder.find_spec("egglog.bindings", package.submodule_search_locations)
    assert spec and spec.loader, "egglog is not installed"
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _format_input_tables(width: int) -> str:
    relations = [f"new{width}", *["new-commutative"] * (width == 2)]
    return "".join(f"(function {name} (i64 i64 i64 {'i64 ' * width}) i64 :no-merge)" for name in relations)


def _format_node_tables(signature_id: int, width: int) -> str:
    ids, classes = " ".join(f"a{i}" for i in range(width)), " ".join(f"c{i}" for i in range(width))
    lookups = " ".join(f"(let c{i} (class a{i}))" for i in range(width))
    node, live = f"(node{signature_id} head {classes})", f"(live{signature_id} head c {classes})"
    store = f"(let c (class n)) {lookups} (union c {node}) (set {live} (* 2 n)) (set (least c) n)"
    tables = f"""
    (constructor node{signature_id} (i64 {"Class " * width}) Class)
    (function live{signature_id} (i64 Class {"Class " * width}) i64 :merge (min old new))
    (rule ((new{width} n {signature_id} head {ids})) ({store}) :ruleset load)
    (rule ((retired row) (= row {live})) ((delete {live}) (delete {node})) :ruleset retire)
    """
    swapped = (
        f"(union c (node{signature_id} head c1 c0)) (set (live{signature_id} head c c1 c0) (+ 1 (* 2 n)))"
    )
    commutative = f"(rule ((new-commutative n {signature_id} head a0 a1)) ({store} {swapped}) :ruleset load)"
    return tables + commutative * (width == 2)


def _get_ruleset(query: Query) -> str:
    """Return the egglog ruleset of `query`. Rules that are never eager are searched only in saturation."""
    return "explore" if isinstance(query.rule.replacement, Call) and not query.rule.eager else "search"


class _EgglogInstance:
    """One egglog e-graph, and the tables and queries declared in it.

    Declarations take most of a small function's time, so small graphs use one instance consecutively. Each
    graph has a disjoint range of ids, so its rows never join with those of earlier graphs.
    """

    def __init__(self) -> None:
        self.egglog = _import_bindings().EGraph()
        self.commands = [_SCHEMA]
        self.signatures: dict[NodeSignature, int] = {}
        self.widths: set[int] = set()
        self.queries: dict[Query, int] = {}
        self.match_arities: set[int] = set()
        self.literals: dict[LiteralConstraint, int] = {}
        self.next_node_id = self.next_head_id = 0  # the first unused node id and head id
        # Creating a file costs more than a search, so one file is reused for all rows. Where the platform
        # allows, it is anonymous, so that it does not outlive the process however that exits.
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.raw.close)
        name = self._file.name
        self._path = f'"/dev/fd/{name}"' if isinstance(name, int) else json.dumps(name, ensure_ascii=False)

    def declare_signature(self, signature: NodeSignature) -> int:
        width = min(signature.width, MAX_COLUMNS)
        if width not in self.widths:
            self.widths.add(width)
            self.commands.append(_format_input_tables(width))
        if signature not in self.signatures:
            self.commands.append(_format_node_tables(len(self.signatures), width))
        return self.signatures.setdefault(signature, len(self.signatures))

    def add_query(self, query: Query) -> None:
        names = [f"s{index}" for index in range(query.width)]
        for first, second in query.equal_operands:
            names[second] = names[first]
        facts = []
        for i, (_, signature, start, index) in enumerate(query.atoms):
            width = min(signature.width, MAX_COLUMNS)
            columns = " ".join(["root" if index is None else names[index], *names[start : start + width]])
            facts.append(f"(= row{i} (live{self.signatures[signature]} head{i} {columns}))")
        for index, literal in query.literals:
            if query.is_egglog_column(index):
                facts.append(
                    f"(literal {self.literals.setdefault(literal, len(self.literals))} {names[index]})"
                )
        atom_count = len(query.atoms)
        rows = _format_variables("row", range(atom_count))
        if atom_count not in self.match_arities:
            self.match_arities.add(atom_count)
            self.commands.append(f"(function match{atom_count} (i64 {'i64 ' * atom_count}) i64 :no-merge)")
            match = f"(match{atom_count} query {rows})"
            self.commands.append(f"(rule ({match}) ((delete {match})) :ruleset clear)")
        query_id = self.queries[query] = len(self.queries)
        action = f"(set (match{atom_count} {query_id} {rows}) 0)"
        self.commands.append(f"(rule ({' '.join(facts)}) ({action}) :ruleset {_get_ruleset(query)})")

    def _run_commands(self) -> list[Any]:
        """Run the pending commands line by line, since each parsed token copies all the text of its parse."""
        lines, self.commands = "\n".join(self.commands).splitlines(), []
        parse, run = self.egglog.parse_program, self.egglog.run_program
        return [output for line in lines if line for output in run(*parse(line))]

    def insert_rows(self, relation: str, rows: list[str]) -> None:
        try:
            self._file.seek(0)
            self._file.write("".join(rows).encode())
            self._file.truncate()
            self._file.seek(0)
        except OSError as error:
            error.filename = gettempdir()
            raise
        self.commands.append(f"(input {relation} {self._path})")
        self._run_commands()

    def drain_rows(self, relations: Sequence[str]) -> list[tuple[int, ...]]:
        """Return the rows of `relations`, and clear them."""
        self.commands += [f"(print-function {relation} :mode csv)" for relation in relations]
        self.commands.append("(run clear 1)")
        tables = [
            str(output)
            for output in self._run_commands()
            if isinstance(output, _import_bindings().PrintFunctionOutput)
        ]
        rows: list[tuple[int, ...]] = []
        for name, table in zip(relations, tables, strict=True):
            rows += map(tuple, json.loads(f"[{table.replace(f'{name},', '[').replace(_ROW_END, '],')[:-1]}]"))
        return rows


class Database:
    def __init__(self, graph: EGraph, rule_set: CompiledRuleSet) -> None:
        self._graph = graph
        self._rule_set = rule_set
        self._pending_rows: defaultdict[str, list[str]] = defaultdict(list)
        self._loaded_count = 0
        self._layouts: dict[Head, tuple[str, str]] = {}
        self._signatures: dict[NodeSignature, int] = {}
        self._new_signatures: list[NodeSignature] = []
        self._uncompiled_queries: dict[Query, None] = {}
        self._signature_ids: dict[Head, int] = {}  # for each head, the id of its signature
        self._prefilter = Joints(graph, self._signatures, self._signature_ids)
        self._tested_counts: dict[
            int, int
        ] = {}  # for each literal, how many of `_constants` were tested against it
        self._constants: list[int] = []
        self._active_rulesets: set[str] = set()  # the rulesets that have a query which may match
        self._searched_rulesets: set[str] = set()  # the rulesets that have run since rows were last loaded

    @cached_property
    def _instance(self) -> _EgglogInstance:
        idle_instances = self._rule_set.idle_instances
        instance: _EgglogInstance = (
            idle_instances.pop()
            if idle_instances and len(self._graph) < MAX_SHARING_GRAPH_NODES
            else _EgglogInstance()
        )
        return instance

    def release_instance(self) -> None:
        """Make the egglog instance available to a later graph. This graph can then no longer be searched."""
        instance = vars(self).pop("_instance", None)
        if instance and not self._rule_set.idle_instances:
            instance.next_node_id += len(self._graph)
            instance.next_head_id += max((head.id for head in self._layouts), default=0)
            if instance.next_node_id < MAX_INSTANCE_NODES and len(instance.queries) < MAX_INSTANCE_QUERIES:
                self._rule_set.idle_instances.append(instance)

    def union_nodes(self, first: int, second: int) -> None:
        id_offset = self._instance.next_node_id
        self._pending_rows["new-union"].append(f"{first + id_offset}\t{second + id_offset}\t0\n")

    def subsume_node(self, node: int) -> None:
        row = 2 * (node + self._instance.next_node_id)
        self._pending_rows["retired"].append(f"{row}\t0\n{row + 1}\t0\n")

    @property
    def has_pending_changes(self) -> bool:
        return bool(self._pending_rows) or self._loaded_count < len(self._graph)

    def restore_congruence(self) -> list[tuple[int, ...]]:
        """Load the pending rows, restore congruence, and return the pairs of nodes that now share a class."""
        self._add_nodes()
        self._uncompiled_queries.update(
            dict.fromkeys(self._rule_set.compile_queries(self._signatures, self._new_signatures))
        )
        self._new_signatures = []
        self._flush_rows()
        self._instance.commands.append("(run report 1)")
        pairs, id_offset = self._instance.drain_rows(["merged"]), self._instance.next_node_id
        return [(a - id_offset, b - id_offset) for a, b in pairs if a >= id_offset] if id_offset else pairs

    def _flush_rows(self) -> None:
        for relation, rows in self._pending_rows.items():
            self._instance.insert_rows(relation, rows)
        self._instance.commands.append("(run retire 1)" * ("retired" in self._pending_rows) + "(run load 1)")
        self._pending_rows.clear()
        self._searched_rulesets.clear()

    def _compile_queries(self) -> None:
        """Compile the queries that could now match, and test the constants against their literals."""
        instance = self._instance
        if self._uncompiled_queries:
            self._prefilter.update()
        for query in [query for query in self._uncompiled_queries if self._prefilter.may_match(query)]:
            del self._uncompiled_queries[query]
            self._active_rulesets.add(_get_ruleset(query))
            if query not in instance.queries:
                instance.add_query(query)
        for literal, literal_id in instance.literals.items():
            for node in self._constants[self._tested_counts.get(literal_id, 0) :]:
                if matches_literal(self._graph.heads[node].constant, literal):
                    self._pending_rows["new-literal"].append(
                        f"{literal_id}\t{node + instance.next_node_id}\t0\n"
                    )
            self._tested_counts[literal_id] = len(self._constants)
        if self._pending_rows:
            self._flush_rows()

    def search_matches(self, eager_only: bool) -> list[QueryMatch]:
        """Return the matches that involve a row added or changed since the last search."""
        self._compile_queries()
        instance = self._instance
        pending_rulesets = (self._active_rulesets - self._searched_rulesets) - (
            {"explore"} if eager_only else set()
        )
        if not pending_rulesets:
            return []
        self._searched_rulesets |= pending_rulesets
        instance.commands += [f"(run {ruleset} 1)" for ruleset in sorted(pending_rulesets)]
        queries, id_offset = list(instance.queries), 2 * instance.next_node_id
        rows = instance.drain_rows([f"match{size}" for size in sorted(instance.match_arities)])
        if id_offset:
            return [
                (queries[row[0]], tuple([n - id_offset for n in row[1:]]))
                for row in rows
                if row[1] >= id_offset
            ]
        return [(queries[row[0]], row[1:]) for row in rows]

    def _add_nodes(self) -> None:
        graph, layouts, rows, id_offset = (
            self._graph,
            self._layouts,
            self._pending_rows,
            self._instance.next_node_id,
        )
        for node in range(self._loaded_count, len(graph)):
            head, args = graph.heads[node], graph.args[node]
            if not args:
                if head.name == LEAF:
                    continue
                if head.constant:
                    self._constants.append(node)
            relation, template = layouts.get(head) or self._build_row_layout(head)
            if id_offset:
                args = tuple([arg + id_offset for arg in args[: MAX_COLUMNS + 1]])
            if len(args) > MAX_COLUMNS or head.is_unique:
                # These nodes are not congruent even with equal columns, so each gets a unique head id.
                args = (-node - id_offset, *args[:MAX_COLUMNS])
            rows[relation].append(template % (node + id_offset, *args))
        self._loaded_count = len(graph)

    def _build_row_layout(self, head: Head) -> tuple[str, str]:
        signature = NodeSignature.from_head(head)
        if signature not in self._signatures:
            self._signatures[signature] = self._instance.declare_signature(signature)
            self._new_signatures.append(signature)
        self._signature_ids[head] = self._signatures[signature]
        width = min(signature.width, MAX_COLUMNS)
        relation = "new-commutative" if head.is_commutative and width == 2 else f"new{width}"
        has_unique_id = signature.width > MAX_COLUMNS or head.is_unique
        head_id = "%d" if has_unique_id else head.id + self._instance.next_head_id
        self._layouts[head] = (
            relation,
            f"%d\t{self._signature_ids[head]}\t{head_id}" + "\t%d" * width + "\t0\n",
        )
        return self._layouts[head]


def _format_variables(prefix: str, indices: Iterable[int]) -> str:
    return " ".join(f"{prefix}{index}" for index in indices)
