// The state of an e-graph after one iteration. Nothing in this file accesses the DOM.

// A hub is an argument or a constant with many users. Its edges would clutter the graph, and the labels name it.
function isHub(eclass) {
  return eclass.users.size > 8 && eclass.enodes.some((enode) => !enode.operands.length);
}

class IterationState {
  constructor(snapshot, iteration) {
    this.snapshot = snapshot;
    this.iteration = iteration;
    this.isFinal = iteration === snapshot.iterations.length - 1;
    this.representatives = new Map();
    this.classes = new Map();
    const nodes = snapshot.nodes.filter((node) => node.born <= iteration);
    for (const node of nodes) {
      const merge = node.joins.findLast(([mergeIteration]) => mergeIteration <= iteration);
      this.representatives.set(node.id, merge ? merge[1] : node.id);
    }
    const enodes = new Map();
    for (const node of nodes) enodes.set(node.id, this.addNode(node));
    for (const link of snapshot.links) {
      const [start, end] = [enodes.get(link.start), enodes.get(link.end)];
      if (link.born > iteration || !start || !end) continue;
      if (start.eclass !== end.eclass) start.eclass.refinements.set(end.eclass, link);
      else if (start !== end && !end.rules.size && end.node.kind !== "leaf") end.rules.add(link.rule);
      if (start.isSubsumed) start.subsumedBy ??= link.rule;
    }
    for (const eclass of this.classes.values()) this.connectClass(eclass);
  }

  findClass(id) {
    return this.classes.get(this.representatives.get(id));
  }

  // Adds `node` to its e-class and returns its e-node. Congruent nodes share one e-node.
  addNode(node) {
    const id = this.representatives.get(node.id);
    if (!this.classes.has(id)) {
      const emptyFields = { names: [], byKey: new Map(), users: new Set(), refinements: new Map() };
      this.classes.set(id, { id, type: node.type, isUse: node.kind === "use", ...emptyFields });
    }
    const eclass = this.classes.get(id);
    const args = node.args.map((arg) => this.representatives.get(arg));
    const key = JSON.stringify([node.text, node.commutes ? args.sort((a, b) => a - b) : args]);
    if (!eclass.byKey.has(key)) {
      const rules = new Set(node.rule ? [node.rule] : []);
      const isSubsumed = node.subsumed !== null && node.subsumed <= this.iteration;
      const isNew = node.born > 0 && node.born === this.iteration;
      eclass.byKey.set(key, { node, eclass, rules, isSubsumed, isNew, isChosen: node.chosen && this.isFinal });
    }
    eclass.names.push(...node.names);
    return eclass.byKey.get(key);
  }

  connectClass(eclass) {
    eclass.name = eclass.names[0] ?? `%e${eclass.id}`;
    eclass.enodes = [...eclass.byKey.values()].sort((a, b) => b.isChosen - a.isChosen);
    for (const enode of eclass.enodes) {
      enode.operands = enode.node.args.map((arg) => this.findClass(arg));
      for (const operand of enode.operands) operand?.users.add(eclass);
    }
    for (const target of eclass.refinements.keys()) target.users.add(eclass);
  }

  formatEnode(enode) {
    return enode.node.text.map((part) => (typeof part === "string" ? part : enode.operands[part]?.name ?? "?")).join("");
  }

  // Returns the cost of `enode` plus that of the best e-node of each e-class it depends on, each counted once.
  computeDagCost(enode) {
    const visited = new Set();
    const worklist = [...enode.operands];
    let total = enode.node.cost;
    while (worklist.length) {
      const eclass = worklist.pop();
      if (!eclass || visited.has(eclass)) continue;
      visited.add(eclass);
      const chosenRefinement = [...eclass.refinements].find(([, link]) => link.chosen);
      const best = eclass.enodes.find((candidate) => candidate.node.best) ?? eclass.enodes[0];
      if (!chosenRefinement) total += best.node.cost;
      worklist.push(...(chosenRefinement ? [chosenRefinement[0]] : best.operands));
    }
    return total;
  }

  searchClasses(query) {
    const lowercaseQuery = query.toLowerCase();
    const containsQuery = (text) => text.toLowerCase().includes(lowercaseQuery);
    const hasExactName = (eclass) => eclass.name === query || eclass.names.includes(query);
    const matches = [...this.classes.values()].filter(
      (eclass) =>
        [eclass.name, ...eclass.names].some(containsQuery) ||
        eclass.enodes.some((enode) => containsQuery(enode.node.text.filter((p) => typeof p === "string").join("")) || [...enode.rules].some(containsQuery)),
    );
    return matches.sort((a, b) => hasExactName(b) - hasExactName(a));
  }

  // Returns the e-class with the most e-nodes and refinements, which is the initial selection.
  findLargestClass() {
    const getWeight = (eclass) => eclass.enodes.length + eclass.refinements.size - eclass.isUse;
    return [...this.classes.values()].reduce((best, eclass) => (!best || getWeight(eclass) >= getWeight(best) ? eclass : best), null);
  }

  collectNeighbourhood(centre, maxSize) {
    if (this.classes.size <= maxSize) return new Set(this.classes.values());
    const neighbours = new Set([centre]);
    for (const eclass of neighbours) {
      for (const neighbour of [...eclass.enodes.flatMap((enode) => enode.operands), ...eclass.refinements.keys(), ...eclass.users]) {
        if (neighbours.size >= maxSize) return neighbours;
        if (neighbour && (eclass === centre || !isHub(eclass))) neighbours.add(neighbour);
      }
    }
    return neighbours;
  }
}

const TOKEN = /("(?:[^"\\]|\\.)*")|(%[\w$.#-]+)|(@(?:"(?:[^"\\]|\\.)*"|[\w$.]+))|(\b(?:tensor|memref|vector|complex)<(?:[^<>]|<[^<>]*>)*>|\b(?:[su]?i\d+|b?f\d+|index)\b)|(\b[a-z_]\w*(?:\.\w+)+|\breturn\b)|(-?\b\d[\w.+-]*)/g;
const TOKEN_KINDS = ["literal", "value", "symbol", "type", "op", "literal"];

// Splits a line of MLIR into [text, token kind] pairs.
function tokenizeLine(line) {
  const pairs = [];
  let end = 0;
  for (const match of line.matchAll(TOKEN)) {
    pairs.push([line.slice(end, match.index), ""], [match[0], TOKEN_KINDS[match.slice(1).findIndex(Boolean)]]);
    end = match.index + match[0].length;
  }
  return [...pairs, [line.slice(end), ""]].filter(([text]) => text);
}

function formatCost(cost) {
  return cost >= 1e12 ? cost.toExponential(1) : cost.toLocaleString("en", { maximumFractionDigits: 2 });
}

function formatCount(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}
