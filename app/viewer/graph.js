// Drawing e-classes as SVG cards, in a layout that dagre computes.

const ROW_HEIGHT = 22;
const CHARACTER_WIDTH = 7.25;
const MAX_ROWS = 6;
const MAX_LABEL_LENGTH = 38;

// Drops the type, which the card's header shows, and the dialect of a long op name. The inspector has the full text.
function shortenLabel(text) {
  let label = text.replace(/ : .*/, "").replace(/^[\w.]{19,}/, (name) => name.slice(name.indexOf(".") + 1));
  if (label.length > MAX_LABEL_LENGTH) label = label.replace("affine_map<", "<").replace(/, \w+ = .*/, "");
  return truncateText(label);
}

function truncateText(text) {
  return text.length > MAX_LABEL_LENGTH ? `${text.slice(0, MAX_LABEL_LENGTH - 1)}…` : text;
}

// A string in `children` becomes a text node.
function createSvgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function joinClassNames(flags) {
  return Object.keys(flags).filter((name) => flags[name]).join(" ");
}

class GraphView {
  constructor(onSelect) {
    this.onSelect = onSelect;
    this.svg = document.getElementById("graph");
    this.canvas = document.getElementById("canvas");
    this.viewport = new Viewport(this.svg, this.canvas);
    this.cards = new Map();
    this.cardElements = new Map();
    this.edgeElements = new Map();
  }

  drawGraph(state, visibleClasses) {
    this.cards = new Map([...visibleClasses].map((eclass) => [eclass, this.measureCard(state, eclass)]));
    const edges = this.collectEdges();
    const layout = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 30, edgesep: 8, ranksep: 64 });
    for (const card of this.cards.values()) layout.setNode(card.key, card);
    for (const { from, to, isChosen } of edges) {
      if (from !== to && (isChosen || !layout.hasEdge(from.key, to.key))) layout.setEdge(from.key, to.key, { weight: isChosen ? 4 : 1 });
    }
    if (this.cards.size) dagre.layout(layout);
    this.columnHalfWidths = new Map(); // the half-width of each column, by the x coordinate of its centre
    for (const { x, width } of this.cards.values()) {
      this.columnHalfWidths.set(Math.round(x), Math.max(width / 2, this.columnHalfWidths.get(Math.round(x)) ?? 0));
    }

    edges.sort((a, b) => a.isChosen - b.isChosen);
    this.edgeElements = new Map(edges.map((edge) => [edge, this.drawEdge(edge, layout)]));
    this.cardElements = new Map([...this.cards].map(([eclass, card]) => [eclass, this.drawCard(card)]));
    this.canvas.replaceChildren();
    for (const node of [...this.edgeElements.values(), ...this.cardElements.values()]) this.canvas.append(node);
    this.fitViewport();
  }

  measureCard(state, eclass) {
    const enodes = eclass.enodes.filter((enode) => enode.node.kind !== "leaf");
    const rows = enodes.slice(0, enodes.length > MAX_ROWS ? MAX_ROWS - 1 : MAX_ROWS).map((enode) => {
      const text = state.formatEnode(enode);
      return { enode, text, label: shortenLabel(text), cost: eclass.isUse ? "" : formatCost(enode.node.cost) };
    });
    const hiddenCount = enodes.length - rows.length;
    const type = eclass.type ? ` : ${truncateText(eclass.type)}${isHub(eclass) ? ` · ${eclass.users.size} users` : ""}` : "";
    const top = eclass.isUse ? 0 : ROW_HEIGHT;
    const lengths = rows.map((row) => row.label.length + row.cost.length + 2 * !eclass.isUse);
    const width = 24 + CHARACTER_WIDTH * Math.max(eclass.isUse ? 0 : (eclass.name + type).length, ...lengths);
    return { key: `c${eclass.id}`, eclass, rows, hiddenCount, type, top, width, height: top + ROW_HEIGHT * (rows.length + (hiddenCount > 0)) };
  }

  collectEdges() {
    const edges = [];
    for (const card of this.cards.values()) {
      card.rows.forEach(({ enode }, row) => {
        for (const operand of new Set(enode.operands)) {
          const from = this.cards.get(operand);
          if (from && !isHub(operand)) edges.push({ from, to: card, offset: card.top + ROW_HEIGHT * (row + 0.5), isChosen: enode.isChosen });
        }
      });
      for (const [target, link] of card.eclass.refinements) {
        const from = this.cards.get(target);
        if (from) edges.push({ from, to: card, offset: ROW_HEIGHT / 2, isChosen: link.chosen, rule: link.rule });
      }
    }
    return edges;
  }

  // Returns the SVG path from the header of the operand's card to the row that uses it, through dagre's bend points.
  routeEdge({ from, to, offset }, layout) {
    const top = from.y - from.height / 2;
    const start = [from.x + from.width / 2, top + ROW_HEIGHT / 2];
    const end = [to.x - to.width / 2, to.y - to.height / 2 + offset];
    if (from === to) return `M${end[0]},${start[1]} C${end[0] - 26},${start[1]} ${end[0] - 26},${end[1]} ${end}`;
    // An edge is horizontal within a column and curves only between columns, so that it crosses no card.
    const getHalfWidth = (x) => this.columnHalfWidths.get(Math.round(x));
    const bendPoints = layout.edge(from.key, to.key).points.slice(1, -1).filter((point) => getHalfWidth(point.x));
    const direction = end[0] < start[0] ? -1 : 1;
    const segments = bendPoints.map(({ x, y }) => [x - direction * getHalfWidth(x), x + direction * getHalfWidth(x), y]);
    let [x, y] = [from.x + getHalfWidth(from.x), start[1]];
    let path = `M${start}H${x}`;
    for (const [left, right, segmentY] of [...segments, [to.x - getHalfWidth(to.x) - 6, end[0], end[1]]]) {
      const controlOffset = Math.max((left - x) / 2, 18);
      path += `C${x + controlOffset},${y} ${left - controlOffset},${segmentY} ${left},${segmentY}H${right}`;
      [x, y] = [right, segmentY];
    }
    return path;
  }

  drawEdge(edge, layout) {
    const className = joinClassNames({ edge: true, chosen: edge.isChosen, refinement: edge.rule });
    const title = createSvgElement("title", {}, edge.rule ?? `${edge.from.eclass.name} is an operand`);
    return createSvgElement("path", { class: className, d: this.routeEdge(edge, layout) }, title);
  }

  drawCard(card) {
    const { eclass, width, height } = card;
    const group = createSvgElement("g", {
      class: joinClassNames({ eclass: true, use: eclass.isUse, reachable: eclass.enodes.some((enode) => enode.isChosen) }),
      "data-name": eclass.name,
      transform: `translate(${card.x - width / 2},${card.y - height / 2})`,
    });
    group.addEventListener("click", () => this.onSelect(eclass));
    group.append(createSvgElement("rect", { class: joinClassNames({ card: true, headerless: eclass.isUse }), width, height, rx: 6 }));
    if (card.top) {
      const name = createSvgElement("tspan", { class: "name value" }, eclass.name);
      const type = createSvgElement("tspan", { class: "type" }, card.type);
      group.append(createSvgElement("rect", { class: "header", width, height: ROW_HEIGHT, rx: 6 }));
      group.append(createSvgElement("text", { x: 12, y: 15 }, name, type));
    }
    group.append(...card.rows.map((row, index) => this.drawRow(row, card.top + ROW_HEIGHT * index, width)));
    if (card.hiddenCount) group.append(createSvgElement("text", { class: "more", x: 12, y: height - 7 }, `and ${card.hiddenCount} more`));
    group.append(createSvgElement("rect", { class: "outline", width, height, rx: 6 }));
    return group;
  }

  drawRow({ enode, text, label, cost }, top, width) {
    const [name] = label.match(/^\S*/);
    const parts = [[name, "op"], ...tokenizeLine(label.slice(name.length))];
    const spans = parts.map(([part, kind]) => createSvgElement("tspan", kind ? { class: kind } : {}, part));
    return createSvgElement(
      "g",
      { class: joinClassNames({ enode: true, chosen: enode.isChosen, subsumed: enode.isSubsumed }), transform: `translate(0,${top})` },
      createSvgElement("title", {}, [text, ...enode.rules].join("\n")),
      createSvgElement("rect", { width, height: ROW_HEIGHT, rx: 4 }),
      enode.isNew ? createSvgElement("circle", { cx: 6.5, cy: ROW_HEIGHT / 2, r: 2.8 }) : "",
      createSvgElement("text", { x: 12, y: 15 }, ...spans),
      createSvgElement("text", { class: "cost", x: width - 8, y: 15, "text-anchor": "end" }, cost),
    );
  }

  highlightClasses(selected, searchMatches) {
    for (const [eclass, group] of this.cardElements) {
      group.classList.toggle("selected", eclass === selected);
      group.classList.toggle("hit", searchMatches.has(eclass));
    }
    for (const [edge, path] of this.edgeElements) {
      path.classList.toggle("adjacent", !edge.isChosen && !edge.rule && edge.to.eclass === selected);
    }
  }

  // Fits the whole graph in the viewport, or centres on `eclass` if the graph would be too small to read.
  fitViewport(eclass) {
    const svgRect = this.svg.getBoundingClientRect();
    const box = this.canvas.getBBox();
    const fitScale = Math.min(1.3, svgRect.width / (box.width + 40), svgRect.height / (box.height + 40));
    const card = fitScale < 0.5 ? this.cards.get(eclass) : undefined;
    const scale = card ? 0.85 : clampScale(fitScale);
    const clampCentre = (target, start, length, viewportLength) => {
      const slack = Math.max(0, (length + 40 - viewportLength / scale) / 2);
      return Math.min(Math.max(target, start + length / 2 - slack), start + length / 2 + slack);
    };
    const x = clampCentre(card?.x ?? 0, box.x, box.width, svgRect.width);
    const y = clampCentre(card?.y ?? 0, box.y, box.height, svgRect.height);
    this.viewport.setTransform(svgRect.width / 2 - scale * x, svgRect.height / 2 - scale * y, scale);
  }
}
