// The flame graph. It draws on a canvas, and only the frames that are wide enough to be seen.
/* global FlameTree, GroupColours, add, addLegend, themed, prepareCanvas, redrawWhenNeeded, showTooltip, hideTooltip,
   widgets, fittingLabel, amountText, shareText, frameMatcher */

/**
 * @typedef {object} FlameData
 * @property {string} unit
 * @property {FlameFrame[]} frames
 * @property {number[]} nodes
 * @property {string} scope what the graph's total is, as in "28% of the trace"
 * @property {{scope: string, amount: number} | null} whole the total before filters, if they left anything out
 */
/** @typedef {{node: FlameNode, x: number, width: number}} FlameBox */

class FlameView {
  static rowHeight = 20;
  static legendLength = 10;
  static rowsAboveResult = 2;
  /** @type {FlameFrame} */
  static rootFrame = { name: "all", labels: ["all"], group: "", isApp: false };

  /** @type {FlameBox[]} */
  boxes = [];
  /** @type {boolean[] | undefined} by frame, while there is a search */
  matches;
  /** @type {FlameTree | undefined} made when it is first asked for */
  appTree;
  /** @type {[FlameNode, FlameNode] | undefined} the zoom before and after "Application only" was last switched */
  switchedZoom;

  /** @param {Element} host @param {FlameData} data @param {FlameTree} tree @param {GroupColours} colours */
  constructor(host, data, tree, colours) {
    this.data = data;
    this.colours = colours;
    this.tree = this.wholeTree = tree;
    this.root = this.zoomed = this.selected = tree.root;

    const bar = add(host, "div", { className: "bar" });
    this.search = add(bar, "input", { type: "search", placeholder: "Search frames", ariaLabel: "Search frames" });
    this.appOnly = add(bar, "button", { textContent: "Application only", ariaPressed: "false" });
    this.appOnly.disabled = !data.frames.some(({ isApp }) => isApp);
    this.appOnly.title = this.appOnly.disabled
      ? "No frame here is the application's"
      : "Fold the runtime's and the framework's frames into the application's";
    this.invert = add(bar, "button", { textContent: "Inverted", ariaPressed: "false" });
    this.reset = add(bar, "button", { textContent: "Reset zoom" });
    this.status = add(host, "p", { className: "status", role: "status" });
    this.legend = addLegend(host, this.legendEntries());
    this.viewport = add(host, "div", { className: "viewport", tabIndex: -1 });
    this.sheet = add(this.viewport, "div");
    this.canvas = add(this.sheet, "canvas", { role: "application", ariaLabel: "Flame graph", tabIndex: 0 });
    this.spoken = add(host, "div", { className: "spoken", ariaLive: "polite" });
    const help =
      "Click a frame to zoom, or find it with the arrow keys or the search and press Enter. Esc resets the zoom.";
    add(host, "p", { className: "help", textContent: help });
    this.listen(host);
  }

  /** @param {FlameData} data @param {FlameTree} tree */
  static groupWeights(data, tree) {
    /** @type {Map<string, number>} */
    const weights = new Map();
    for (const node of tree.nodes) {
      const { group } = data.frames[node.frame];
      if (group) weights.set(group, (weights.get(group) ?? 0) + node.total);
    }
    return weights;
  }

  /** The application's modules come first, since a narrow page shows only the first few. */
  legendEntries() {
    const own = new Set(this.data.frames.filter(({ isApp }) => isApp).map(({ group }) => group));
    const heaviest = [...FlameView.groupWeights(this.data, this.tree)].sort(
      (a, b) => Number(own.has(b[0])) - Number(own.has(a[0])) || b[1] - a[1],
    );
    return heaviest.slice(0, FlameView.legendLength).map(([name]) => ({
      name,
      colour: this.colours.of(name, "var(--frame-saturation)", "var(--frame-lightness)"),
    }));
  }

  /** @param {Element} host */
  listen(host) {
    this.search.addEventListener("input", () => {
      this.find();
      this.revealMatch();
    });
    this.search.addEventListener("keydown", ({ key }) => key === "Enter" && this.zoomToMatch());
    // Going back to the page puts the search's text back, without an event of its own.
    addEventListener("pageshow", () => setTimeout(() => this.find()));
    this.reset.addEventListener("click", () => this.zoom(this.root));
    for (const button of [this.appOnly, this.invert]) {
      button.addEventListener("click", () => {
        button.ariaPressed = String(button.ariaPressed !== "true");
        this.changeTree(button === this.appOnly);
      });
    }
    this.canvas.addEventListener("click", (event) => {
      const node = this.nodeAt(event);
      if (!node) return;
      this.zoom(node);
      this.showSelected();
    });
    this.canvas.addEventListener("mousemove", (event) => {
      const node = this.nodeAt(event);
      return node ? showTooltip(event, this.description(node)) : hideTooltip();
    });
    this.canvas.addEventListener("mouseleave", hideTooltip);
    this.canvas.addEventListener("keydown", (event) => this.handleKey(event));
    this.canvas.addEventListener("focus", () => this.paint());
    this.canvas.addEventListener("blur", () => {
      hideTooltip();
      this.paint();
    });
    this.viewport.addEventListener("scroll", () => this.paint());
    host.addEventListener("keydown", (event) => {
      const clearsSearch = event.target === this.search && this.search.value !== "";
      if (/** @type {KeyboardEvent} */ (event).key !== "Escape" || clearsSearch) return;
      hideTooltip();
      this.zoom(this.root);
    });
    redrawWhenNeeded(() => this.layOut());
  }

  /** @param {boolean} keepsZoom */
  changeTree(keepsZoom) {
    this.tree = this.appOnly.ariaPressed === "true" ? (this.appTree ??= this.makeAppTree()) : this.wholeTree;
    this.root = this.invert.ariaPressed === "true" ? this.tree.invertedRoot : this.tree.root;
    this.legend.replaceChildren(...addLegend(document.createElement("div"), this.legendEntries()).children);
    this.switchedZoom = keepsZoom ? [this.zoomed, this.counterpartOf(this.zoomed)] : undefined;
    this.zoom(this.switchedZoom?.[1] ?? this.root);
    this.find();
  }

  /** The node that has the same frames of the application above it as this one of the other tree. @param {FlameNode} node */
  counterpartOf(node) {
    if (this.switchedZoom?.[1] === node) return this.switchedZoom[0];
    const isApp = (/** @type {number} */ frame) => this.data.frames[frame].isApp;
    const path = [];
    for (let step = node; step.parent; step = step.parent) path.push(step.frame);
    return this.tree.follow(this.root, path.filter(isApp).reverse(), (frame) => !isApp(frame));
  }

  makeAppTree() {
    const { frames } = this.data;
    const name = "[no application frame]";
    const fallback = frames.push({ name, labels: [name], group: "", isApp: false }) - 1;
    return this.wholeTree.only((frame) => frames[frame].isApp, fallback);
  }

  find() {
    const matcher = frameMatcher(this.search.value);
    this.matches = matcher && this.data.frames.map(matcher);
    this.showStatus();
    this.paint();
  }

  /** Scrolls to the heaviest match that is drawn. */
  revealMatch() {
    const drawn = this.boxes.map(({ node }) => node).filter((node) => this.matches?.[node.frame]);
    const inZoom = drawn.filter((node) => node.depth >= this.zoomed.depth);
    const [heaviest] = (inZoom.length > 0 ? inZoom : drawn).sort((a, b) => b.total - a.total);
    if (heaviest) this.reveal(heaviest);
  }

  zoomToMatch() {
    const match = this.matches?.includes(true) && this.tree.heaviestMatch(this.root, this.matches);
    if (match) this.zoom(match);
  }

  /** @param {FlameNode} target */
  zoom(target) {
    this.zoomed = this.selected = target;
    this.layOut();
    this.reveal(target);
  }

  layOut() {
    const target = this.zoomed;
    this.reset.disabled = target === this.root;
    // The width depends on whether there is a scroll bar, so the sheet first gets its greatest height.
    this.sheet.style.height = `${(this.tree.depth + 1) * FlameView.rowHeight}px`;
    const full = this.canvas.clientWidth;
    this.boxes = [{ node: target, x: 0, width: full }];
    let depth = 0;
    for (const box of this.boxes) {
      depth = Math.max(depth, box.node.depth);
      let x = box.x;
      for (const node of this.tree.childrenOf(box.node)) {
        const width = (node.total / target.total) * full;
        if (!(width >= 0.75)) break;
        this.boxes.push({ node, x, width });
        x += width;
      }
    }
    for (let node = target.parent; node; node = node.parent) this.boxes.push({ node, x: 0, width: full });
    this.sheet.style.height = `${(depth + 1) * FlameView.rowHeight}px`;
    this.showStatus();
    this.paint();
  }

  paint() {
    const { rowHeight } = FlameView;
    const height = this.viewport.clientHeight;
    const context = prepareCanvas(this.canvas, height);
    const [ink, match, saturation, lightness] = ["frame-ink", "match", "frame-saturation", "frame-lightness"].map((name) =>
      themed(`--${name}`),
    );
    const scrolled = this.viewport.scrollTop;
    const outlined = this.canvas.matches(":focus-visible") ? this.selected : undefined;
    for (const { node, x, width } of this.boxes) {
      const y = node.depth * rowHeight - scrolled;
      if (y < -rowHeight || y > height) continue;
      const { group, labels } = this.frameOf(node);
      const isMatch = this.matches?.[node.frame];
      const isAside = node !== outlined && (this.matches ? !isMatch : node.depth < this.zoomed.depth);
      context.globalAlpha = isAside ? 0.45 : 1;
      context.fillStyle = isMatch ? match : this.colours.of(group, saturation, lightness);
      context.fillRect(x, y, Math.max(width - 1, 0.75), rowHeight - 1);
      context.globalAlpha = isAside ? 0.7 : 1;
      context.fillStyle = context.strokeStyle = ink;
      context.lineWidth = 2;
      if (node === outlined) context.strokeRect(x + 1, y + 1, Math.max(width - 3, 1), rowHeight - 3);
      if (width >= 28) context.fillText(fittingLabel(context, labels, width - 9), x + 4, y + rowHeight / 2);
    }
  }

  /** @param {FlameNode} node */
  frameOf(node) {
    return this.data.frames[node.frame] ?? FlameView.rootFrame;
  }

  /**
   * The amount with its shares, each of which says what it is a share of.
   * @param {number} weight
   * @param {boolean} [isInZoom]
   */
  weightText(weight, isInZoom) {
    const { unit, scope, whole } = this.data;
    const shares = [`${shareText(weight, this.root.total)} of ${scope}`];
    if (whole) shares.push(`${shareText(weight, whole.amount)} of ${whole.scope}`);
    if (isInZoom && this.zoomed !== this.root) shares.unshift(`${shareText(weight, this.zoomed.total)} of the zoom`);
    return `${amountText(weight, unit)} (${shares.join(", ")})`;
  }

  showStatus() {
    const parts = [`Showing ${this.weightText(this.zoomed.total)}.`];
    const anywhere = this.zoomed === this.root ? "" : ", in and outside the zoom";
    if (this.matches) parts.push(`Matched${anywhere}: ${this.weightText(this.tree.weightOf(this.matches))}.`);
    this.status.textContent = parts.join(" ");
  }

  /** @param {FlameNode} node */
  description(node) {
    const { name, labels, group } = this.frameOf(node);
    const isInZoom = node.depth >= this.zoomed.depth;
    const lines = [labels[0], `Total: ${this.weightText(node.total, isInZoom)}`];
    if (node.self > 0) lines.push(`Own: ${this.weightText(node.self, isInZoom)}`);
    if (name !== labels[0]) lines.push(name.endsWith(labels[0]) && group ? `In ${group}` : name);
    return lines;
  }

  /** @param {MouseEvent} event */
  nodeAt({ offsetX, offsetY }) {
    const depth = Math.floor((offsetY + this.viewport.scrollTop) / FlameView.rowHeight);
    return this.boxes.find(({ node, x, width }) => node.depth === depth && offsetX >= x && offsetX < x + width)?.node;
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    // The boxes of one depth are listed from left to right.
    const row = this.boxes.map(({ node }) => node).filter((node) => node.depth === this.selected.depth);
    /** @type {Record<string, FlameNode | null | undefined>} */
    const moves = {
      ArrowUp: this.selected.parent,
      ArrowDown: this.boxes.find(({ node }) => node.parent === this.selected)?.node,
      ArrowLeft: row[row.indexOf(this.selected) - 1],
      ArrowRight: row[row.indexOf(this.selected) + 1],
      Home: this.root,
    };
    if (event.key === "Enter" || event.key === " ") this.zoom(this.selected);
    else if (event.key in moves) this.selected = moves[event.key] ?? this.selected;
    else return;
    event.preventDefault();
    this.showSelected();
  }

  showSelected() {
    this.scrollTo(this.selected);
    this.paint();
    const x = this.boxes.find(({ node }) => node === this.selected)?.x ?? 0;
    const lines = this.description(this.selected);
    showTooltip({ clientX: this.canvas.getBoundingClientRect().left + x, clientY: this.rowTop(this.selected) + 6 }, lines);
    this.spoken.textContent = lines.join(". ");
  }

  /** Where in the window the node's row is. @param {FlameNode} node */
  rowTop(node) {
    return this.viewport.getBoundingClientRect().top + node.depth * FlameView.rowHeight - this.viewport.scrollTop;
  }

  /** Puts the node near the top of the graph, so that what it calls is in sight too. @param {FlameNode} node */
  reveal(node) {
    this.viewport.scrollTop = (node.depth - FlameView.rowsAboveResult) * FlameView.rowHeight;
    this.scrollTo(node);
    this.paint();
  }

  /** Scrolls the graph and the page as little as it takes to show the node's row. @param {FlameNode} node */
  scrollTo(node) {
    const { rowHeight } = FlameView;
    const top = node.depth * rowHeight;
    const least = top + rowHeight - this.viewport.clientHeight;
    this.viewport.scrollTop = Math.min(top, Math.max(least, this.viewport.scrollTop));
    scrollBy(0, Math.min(0, this.rowTop(node)) + Math.max(0, this.rowTop(node) + rowHeight - innerHeight));
  }
}

{
  const graphs = widgets("flame").map(([host, data]) => ({ host, data, tree: new FlameTree(data.nodes) }));
  const colours = new GroupColours(graphs.map(({ data, tree }) => FlameView.groupWeights(data, tree)));
  for (const { host, data, tree } of graphs) new FlameView(host, data, tree, colours);
}
