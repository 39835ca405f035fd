"""E-graphs in Graphviz's DOT language: a cluster for each e-class, with the extracted e-nodes filled."""

from collections.abc import Iterator, Sequence

from eggfold.viewer.snapshots import GraphSnapshot, SnapshotNode


def _quote_string(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n")
    return f'"{escaped}"'


def format_dot(snapshots: Sequence[tuple[str, GraphSnapshot]]) -> str:
    """Return one digraph with a cluster for each (function name, snapshot) pair in `snapshots`."""
    lines = ["digraph egraph {", "  compound=true; rankdir=LR;", '  node [shape=box, fontname="monospace"];']
    for index, (function, snapshot) in enumerate(snapshots):
        lines += [
            f"  subgraph cluster_{index} {{",
            f"    label={_quote_string(f'{function} {snapshot.title}'.strip())};",
        ]
        lines += [f"    {line}" for line in _format_snapshot(snapshot, f"g{index}_")]
        lines.append("  }")
    return "\n".join([*lines, "}\n"])


def _format_snapshot(snapshot: GraphSnapshot, prefix: str) -> Iterator[str]:
    class_ids = {node.id: node.joins[-1][1] if node.joins else node.id for node in snapshot.nodes}
    names = {class_ids[node.id]: node.names[0] for node in reversed(snapshot.nodes) if node.names}
    classes: dict[int, dict[object, SnapshotNode]] = {}
    for node in snapshot.nodes:
        args = [class_ids[arg] for arg in node.args]
        key = *node.text, *(sorted(args) if node.commutes else args)
        classes.setdefault(class_ids[node.id], {}).setdefault(key, node)
    anchors = {
        class_id: f"{prefix}{next(iter(members.values())).id}" for class_id, members in classes.items()
    }
    for class_id, members in classes.items():
        first_node = next(iter(members.values()))
        label = f"{names.get(class_id, f'%e{class_id}')} : {first_node.type}" if first_node.type else ""
        yield f'subgraph cluster_{prefix}{class_id} {{ style="rounded,dashed"; label={_quote_string(label)};'
        for node in members.values():
            args = [class_ids[arg] for arg in node.args]
            text = "".join(p if isinstance(p, str) else names.get(args[p], f"%e{args[p]}") for p in node.text)
            style = ', style=filled, fillcolor="#c9f0dc"' if node.chosen else ""
            yield f"  {prefix}{node.id} [label={_quote_string(text)}{style}];"
        yield "}"
    for class_id, members in classes.items():
        for node in members.values():
            for source in (class_ids[arg] for arg in node.args):
                clip = f" [ltail=cluster_{prefix}{source}]" if source != class_id else ""
                yield f"{anchors[source]} -> {prefix}{node.id}{clip};"
    refinements = {
        (class_ids[link.start], class_ids[link.end], link.rule): None
        for link in snapshot.links
        if link.directed
    }
    for start, end, rule in refinements:
        attributes = f"style=dashed, constraint=false, label={_quote_string(rule)}"
        yield f"{anchors[start]} -> {anchors[end]} [{attributes}];"
