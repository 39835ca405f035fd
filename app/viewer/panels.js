// The panels around the graph, and their event handlers. Program text is inserted only as text nodes, never as HTML.

const INITIAL_VISIBLE_CLASSES = 40;
const MAX_INSPECTOR_ENODES = 100;
const MAX_HIGHLIGHTED_LINES = 5000;

const getElement = (id) => document.getElementById(id);

function createElement(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function highlightSyntax(line) {
  return tokenizeLine(line).map(([text, kind]) => (kind ? createElement("span", kind, text) : text));
}

// Returns a span for a rule name or a path, with a line break opportunity after each `_` and `/`.
function createWrappingSpan(className, text) {
  return createElement("span", className, ...text.split(/(?<=[_/])/).flatMap((word) => [word, createElement("wbr", "")]));
}

class Viewer {
  constructor(functionViews) {
    this.functionViews = functionViews;
    this.graphView = new GraphView((eclass) => this.selectClass(eclass));
    getElement("function").append(...functionViews.map((functionView, index) => new Option(functionView.chain.function, index)));
    getElement("function").onchange = (event) => this.openFunction(Number(event.target.value));
    getElement("timeline").oninput = (event) => this.seekTimeline(Number(event.target.value));
    getElement("previous").onclick = () => this.seekTimeline(this.position - 1);
    getElement("next").onclick = () => this.seekTimeline(this.position + 1);
    getElement("fit").onclick = () => this.graphView.fitViewport();
    getElement("search").oninput = () => this.runSearch(0);
    getElement("search").onkeydown = (event) => event.key === "Enter" && this.runSearch(this.matchIndex + 1);
    document.addEventListener("click", ({ target }) => target.matches("span.value") && this.selectName(target.textContent));
    new ResizeObserver(() => this.graphView.fitViewport(this.selected)).observe(getElement("graph").parentElement);
    if (functionViews.length) this.openFunction(Math.max(0, functionViews.findIndex((functionView) => functionView.chain.steps.length)));
    else getElement("summary").append("The program has no function.");
  }

  openFunction(index) {
    const { chain: explanation, drawings: snapshots } = this.functionViews[index];
    this.explanation = explanation;
    this.selected = null;
    getElement("function").value = index;
    const costs = [` · cost ${formatCost(explanation.cost_before)} → `, createElement("b", "", formatCost(explanation.cost_after))];
    getElement("summary").replaceChildren(formatCount(explanation.steps.length, "step"), ...costs);
    this.renderSteps();
    this.showStep(-1);
    this.timeline = snapshots.flatMap((snapshot) => snapshot.iterations.map((_, iteration) => [snapshot, iteration]));
    getElement("timeline").max = this.timeline.length - 1;
    const largestSnapshot = snapshots.reduce((best, snapshot) => (snapshot.links.length > best.links.length ? snapshot : best), snapshots[0]);
    this.seekTimeline(this.timeline.findLastIndex(([snapshot]) => snapshot === largestSnapshot));
  }

  renderSteps() {
    const createStepItem = (index, className, ...parts) => {
      const button = createElement("button", className, ...parts);
      button.onclick = () => this.showStep(index);
      return createElement("li", "", button);
    };
    const overviewItem = createStepItem(-1, "overview", createElement("span", "number", "≡"), createElement("b", "", "Input and output"));
    const items = this.explanation.steps.map((step, index) => {
      const notes = [step.kind, step.reversed && "right to left", step.replayed ? "replayed ✓" : "not replayed"];
      return createStepItem(
        index,
        step.replayed ? step.kind : "failed",
        createElement("span", "number", index + 1),
        createWrappingSpan("rule", step.name),
        createElement("span", "identity", step.identity?.replaceAll("`", "") ?? ""),
        createWrappingSpan("note", step.file ? `${step.file}:${step.line}` : ""),
        createElement("span", "note", notes.filter(Boolean).join(" · ")),
      );
    });
    getElement("steps").replaceChildren(overviewItem, ...items);
  }

  showStep(index) {
    const { steps, before, after } = this.explanation;
    const texts = index < 0 ? [before, after] : [steps[index - 1]?.after ?? before, steps[index].after];
    getElement("before-title").textContent = index < 0 ? "Input" : `Before step ${index + 1}`;
    getElement("after-title").textContent = index < 0 ? "Output" : `After step ${index + 1}`;
    this.showCode(getElement("before"), ...texts);
    this.showCode(getElement("after"), ...texts.reverse());
    getElement("steps").querySelectorAll("button").forEach((button, k) => button.classList.toggle("current", k === index + 1));
    this.highlightSelectedValue();
  }

  showCode(pane, text, otherText) {
    const otherLines = new Set(otherText.split("\n").map((line) => line.trim()));
    const lines = text.split("\n");
    const renderLine = (line) => (lines.length > MAX_HIGHLIGHTED_LINES ? [line] : highlightSyntax(line));
    pane.replaceChildren();
    for (const line of lines) pane.append(createElement("div", otherLines.has(line.trim()) ? "" : "changed", ...renderLine(line)));
    const first = pane.querySelector(".changed");
    pane.scrollTop = first ? first.offsetTop - pane.offsetTop - 60 : 0;
  }

  seekTimeline(position) {
    if (!this.timeline[position]) return;
    const [snapshot, iteration] = this.timeline[position];
    const [previousState, previousClass] = [this.state, this.selected];
    this.position = getElement("timeline").value = position;
    this.state = new IterationState(snapshot, iteration);
    getElement("previous").disabled = position === 0;
    getElement("next").disabled = position === this.timeline.length - 1;
    const firingSummary = Object.entries(snapshot.iterations[iteration]).map(([rule, count]) => `${rule} ×${count}`).join(", ");
    const stage = iteration ? `iteration ${iteration} of ${snapshot.iterations.length - 1}` : "start";
    getElement("iteration-label").replaceChildren(snapshot.title ? `${snapshot.title}, ${stage} ` : `${stage} `, createElement("span", "note", firingSummary));
    getElement("iteration-label").title = firingSummary;
    const matchingClass = previousClass && (previousState.snapshot === snapshot ? this.state.findClass(previousClass.id) : this.findClassByName(this.state, previousClass.name));
    this.visibleClasses = new Set();
    this.maxVisibleCount = INITIAL_VISIBLE_CLASSES;
    this.selectClass(matchingClass || this.state.findLargestClass());
  }

  findClassByName(state, name) {
    return [...state.classes.values()].find((eclass) => eclass.name === name || eclass.names.includes(name));
  }

  // Selects the e-class of the value `name`, switching rounds if it is only in another round's e-graph.
  selectName(name) {
    if (!this.findClassByName(this.state, name)) {
      const containsValue = (snapshot) => snapshot.nodes.some((node) => node.names.includes(name));
      this.seekTimeline(this.timeline.findLastIndex(([snapshot]) => containsValue(snapshot)));
    }
    const eclass = this.findClassByName(this.state, name);
    if (eclass) this.selectClass(eclass, true);
    else getElement("inspector").replaceChildren(createElement("h3", "", name), "This value is in none of the e-graphs shown.");
  }

  selectClass(eclass, scrollIntoView = false) {
    this.selected = eclass;
    const hasHiddenNeighbour = eclass && [...eclass.users, ...eclass.enodes[0].operands].some((neighbour) => neighbour && !this.visibleClasses.has(neighbour));
    if (!this.visibleClasses.has(eclass) || hasHiddenNeighbour) this.redrawGraph();
    else if (scrollIntoView) this.graphView.fitViewport(eclass);
    const query = getElement("search").value.trim();
    this.graphView.highlightClasses(eclass, new Set(query ? this.state.searchClasses(query) : []));
    this.highlightSelectedValue();
    this.renderInspector(eclass);
  }

  redrawGraph() {
    const { classes } = this.state;
    this.visibleClasses = this.state.collectNeighbourhood(this.selected, this.maxVisibleCount);
    this.graphView.drawGraph(this.state, this.visibleClasses);
    this.graphView.fitViewport(this.selected);
    const values = [...classes.values()].filter((eclass) => !eclass.isUse);
    const enodeCount = values.reduce((sum, eclass) => sum + eclass.enodes.length, 0);
    getElement("extent").replaceChildren(`${formatCount(values.length, "e-class", "e-classes")}, ${formatCount(enodeCount, "e-node")}`);
    if (this.visibleClasses.size < classes.size) {
      const moreButton = createElement("button", "", "More");
      moreButton.onclick = () => {
        this.maxVisibleCount *= 2;
        this.visibleClasses = new Set();
        this.selectClass(this.selected);
      };
      getElement("extent").append(` · showing ${this.visibleClasses.size} around ${this.selected.name} `, moreButton);
    }
  }

  highlightSelectedValue() {
    for (const span of getElement("programs").querySelectorAll("span.value")) {
      span.classList.toggle("selected", Boolean(this.selected?.names.includes(span.textContent)));
    }
  }

  runSearch(index) {
    const query = getElement("search").value.trim();
    const matches = query && this.state ? this.state.searchClasses(query) : [];
    this.matchIndex = matches.length ? index % matches.length : 0;
    getElement("found").textContent = matches.length ? `${this.matchIndex + 1} of ${matches.length}` : query && "no match";
    if (this.state) this.selectClass(matches[this.matchIndex] ?? this.selected, true);
  }

  renderInspector(eclass) {
    if (!eclass) return getElement("inspector").replaceChildren();
    const { state } = this;
    const refined = [...eclass.refinements].flatMap(([target, link]) => target.enodes.map((enode) => ({ enode, link })));
    const entries = [...eclass.enodes.map((enode) => ({ enode })), ...refined];
    const visibleEntries = entries.slice(0, MAX_INSPECTOR_ENODES).map((entry) => ({ ...entry, total: state.computeDagCost(entry.enode) }));
    visibleEntries.sort((a, b) => b.enode.isChosen - a.enode.isChosen || a.total - b.total);
    getElement("inspector").replaceChildren(
      createElement("h2", "", formatCount(entries.length, "form")),
      createElement("h3", "", eclass.names.join(" = ") || eclass.name, createElement("span", "type", eclass.type && ` : ${eclass.type}`)),
      ...visibleEntries.map((entry) => this.renderEnode(entry)),
      entries.length > MAX_INSPECTOR_ENODES ? `and ${entries.length - MAX_INSPECTOR_ENODES} more` : "",
    );
  }

  renderEnode({ enode, link, total }) {
    const isChosen = enode.isChosen && (!link || link.chosen);
    const status = isChosen ? "chosen" : enode.isSubsumed ? "subsumed" : "";
    const cost = createElement("span", "", "cost ", createElement("b", "", formatCost(total)), createElement("span", "note", ` · this op ${formatCost(enode.node.cost)}`));
    const isLeaf = enode.node.kind === "leaf";
    const origins = (link ? [link.rule] : enode.node.born || enode.node.rule ? [...enode.rules] : []).map((name) => {
      const rule = this.state.snapshot.rules[name];
      const origin = createElement("div", "note", link ? "refinement by " : "by ", createWrappingSpan("rule", name), createWrappingSpan("", ` ${rule.where}`));
      return Object.assign(origin, { title: rule.identity });
    });
    return createElement(
      "div",
      `form ${status}`,
      createElement("div", "costs", cost, createElement("span", "status", status)),
      createElement("code", "", ...highlightSyntax(isLeaf ? enode.eclass.name : this.state.formatEnode(enode))),
      ...(origins.length ? origins : [createElement("div", "note", isLeaf ? "an argument, or the result of an unknown op" : "in the program")]),
      enode.subsumedBy ? createElement("div", "note", "subsumed by ", createWrappingSpan("rule", enode.subsumedBy)) : "",
    );
  }
}

new Viewer(JSON.parse(getElement("data").textContent).sheets);
