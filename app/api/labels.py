"""Labels for e-classes and e-nodes, in MLIR syntax."""

import re

from eggfold.api.input_program import InputProgram
from eggfold.engine import Block, Head, Op
from eggfold.engine.explanation.recorder import RecordedRound, to_entity
from eggfold.engine.ir.heads import LEAF, OPAQUE, RESULT
from eggfold.engine.ir.region_terms import create_op_from_head

OPERAND_PLACEHOLDER = re.compile(r"%eggfold_operand_(\d+)")


class EGraphLabels:
    def __init__(self, round: RecordedRound, program: InputProgram, after: Op | None = None) -> None:
        """Name the e-classes after the values of the function as it was lowered, then of `after`."""
        self._graph = graph = round.history.graph
        self._program = program
        self._templates: dict[Head, list[str | int]] = {}
        self.names: dict[int, list[str]] = {}  # by node
        nodes_by_name = {}
        for value, name in program.get_value_names(round.function).items():
            if (node := round.nodes.get(to_entity(value))) is not None:
                self.names.setdefault(node, []).append(name)
                nodes_by_name[name] = node
                if graph.heads[node].name == RESULT and value.position == 0:
                    self.names.setdefault(graph.args[node][0], []).append(name.partition("#")[0])
        if after:
            self._name_new_values(after, nodes_by_name)
        self._names_by_class = {
            graph.find(node): names[0] for node, names in sorted(self.names.items())[::-1]
        }

    def _name_new_values(self, function: Op, nodes_by_name: dict[str, int]) -> None:
        graph, names = self._graph, self._program.get_value_names(function)
        nodes = {
            (graph.heads[node], *sorted(map(graph.find, graph.get_operands(node)))): node
            for node in range(len(graph))
            if graph.heads[node].name != LEAF and not graph.heads[node].is_stateful
        }
        for op in function.walk()[1:]:
            operands = [nodes_by_name.get(names.get(value, "")) for value in op.operands]
            if len(op.results) == 1 and (name := names[op.results[0]]) not in nodes_by_name:
                classes = sorted(graph.find(node) for node in operands if node is not None)
                if (node := nodes.get((op.head, *classes))) is not None:
                    self.names.setdefault(node, []).append(name)
                    nodes_by_name[name] = node

    def get_class_name(self, node: int) -> str:
        """Return the name of the node's e-class, or `%e` and the class ID if the program has none for it."""
        class_id = self._graph.find(node)
        return self._names_by_class.get(class_id, f"%e{class_id}")

    def format_node(self, node: int) -> str:
        args = self._graph.args[node]
        parts = self.get_template(self._graph.heads[node])
        return "".join(part if isinstance(part, str) else self.get_class_name(args[part]) for part in parts)

    def get_template(self, head: Head) -> list[str | int]:
        """Return the op without its results, on one line, as strings and operand indices."""
        if head not in self._templates:
            parts = OPERAND_PLACEHOLDER.split(self._format_head(head))
            self._templates[head] = [int(part) if k % 2 else part for k, part in enumerate(parts)]
        return self._templates[head]

    def _format_head(self, head: Head) -> str:
        values = Block([*head.operand_types, *(head.body.captures if head.body else ())]).arguments
        names = {value: f"%eggfold_operand_{value.position}" for value in values}
        if head.name == RESULT:
            return f"result {head.attrs['position']} of %eggfold_operand_0"
        if head.name == LEAF:
            return "given"
        if head.body is OPAQUE or (head.is_stateful and not head.result_types and not head.operand_types):
            return f"{head.name} {', '.join(names.values())} {'{...}' if head.body else ''}".strip()
        op = create_op_from_head(head, values, self._program.heads, None)
        try:
            text = " ".join(self._program.render_op(op, names, brief=True).split())
        except ValueError:  # its properties cannot be copied
            return f"{head.name} {', '.join(names.values())}"
        return text.partition(" = ")[2] if op.results else text
