// A chart over time, as it answers the mouse, a finger and the keys.
/* global ChartPlot, chosenRange, add, addLegend, redrawWhenNeeded, showTooltip, hideTooltip, widgets, numberText,
   durationText */

class TimeChart {
  static leastDragWidth = 3;

  /** @type {number | undefined} the point that the tooltip describes */
  pointed;
  /** @type {number | undefined} where the pointer went down, until it is lifted */
  pressedX;
  /** @type {number | undefined} the time at which Shift and an arrow began a range */
  anchor;

  /** @param {Element} host @param {ChartData} data */
  constructor(host, data) {
    this.data = data;
    const bar = add(host, "div", { className: "bar" });
    this.canvas = add(host, "canvas", { role: "application", ariaLabel: data.title, tabIndex: 0 });
    this.plot = new ChartPlot(this.canvas, data);
    add(bar, "h3", { textContent: data.title });
    addLegend(bar, data.series.map(({ name }, i) => ({ name, colour: `var(${this.plot.colourName(i)})` })));
    if (data.caption) add(host, "p", { className: "caption", textContent: data.caption });
    this.rangeLine = add(host, "p", { className: "range" });
    this.spoken = add(host, "div", { className: "spoken", ariaLive: "polite" });

    chosenRange.describeIn(this.rangeLine, this.plot.span);
    chosenRange.listeners.push(() => {
      chosenRange.describeIn(this.rangeLine, this.plot.span);
      this.draw();
    });
    this.listenToPointer();
    this.canvas.addEventListener("keydown", (event) => this.handleKey(event));
    this.canvas.addEventListener("blur", () => this.stopDescribing());
    redrawWhenNeeded(() => this.draw());
  }

  draw() {
    this.plot.draw(this.pointed, chosenRange.times);
  }

  listenToPointer() {
    const { canvas, plot } = this;
    const isDrag = (/** @type {MouseEvent} */ { offsetX }) =>
      Math.abs(offsetX - (this.pressedX ?? offsetX)) >= TimeChart.leastDragWidth;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.pressedX = event.offsetX;
    });
    canvas.addEventListener("pointermove", (event) => {
      if (this.pressedX === undefined) return this.describe(plot.pointAt(event), event);
      if (!isDrag(event)) return;
      this.pointed = undefined;
      chosenRange.choose(plot.timeAt(this.pressedX), plot.timeAt(event.offsetX));
    });
    canvas.addEventListener("pointerup", (event) => {
      if (this.pressedX === undefined || isDrag(event)) return;
      chosenRange.clear();
      this.describe(plot.pointAt(event), event);
    });
    canvas.addEventListener("lostpointercapture", () => (this.pressedX = undefined));
    // A finger leaves as it is lifted, which is when its owner begins to read.
    canvas.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || this.stopDescribing());
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") return this.stopDescribing();
    const point = this.pointAfterKey(event.key);
    if (point === undefined) return;
    event.preventDefault();

    const { times } = this.data;
    this.anchor = event.shiftKey ? (this.anchor ?? times[this.pointed ?? 0]) : undefined;
    if (this.anchor !== undefined) chosenRange.choose(this.anchor, times[point]);
    this.canvas.scrollIntoView({ block: "nearest" });
    const { left, top } = this.canvas.getBoundingClientRect();
    const place = { clientX: left + this.plot.x(times[point]), clientY: top + this.plot.y(this.plot.totals[point]) };
    this.describe(point, place);
    this.spoken.textContent = [...this.description(point), event.shiftKey ? this.rangeLine.textContent : ""].join(". ");
  }

  /** Nothing for a key that moves to no point. @param {string} key */
  pointAfterKey(key) {
    const { totals } = this.plot;
    const last = totals.length - 1;
    const leap = Math.ceil(totals.length / 20);
    const from = this.pointed;
    /** @type {Record<string, number>} */
    const moves = {
      ArrowLeft: from === undefined ? last : from - 1,
      ArrowRight: from === undefined ? 0 : from + 1,
      ArrowUp: totals.indexOf(Math.max(...totals)),
      PageUp: (from ?? last) - leap,
      PageDown: (from ?? 0) + leap,
      Home: 0,
      End: last,
    };
    return key in moves ? Math.min(last, Math.max(0, moves[key])) : undefined;
  }

  /** @param {number} point */
  description(point) {
    const lines = this.data.series.flatMap(({ name, values }) => {
      const value = values[point];
      return value === null ? [] : [`${name}: ${this.plot.valueText(value)}`];
    });
    const time = this.data.times[point];
    const exactly = time < 10_000 ? "" : ` (${numberText(time / 1000, 3)} s)`;
    return [`At ${durationText(time)}${exactly}`, ...lines];
  }

  /** @param {number} point @param {{clientX: number, clientY: number}} place of the tooltip */
  describe(point, place) {
    showTooltip(place, this.description(point));
    if (point === this.pointed) return;
    this.pointed = point;
    this.draw();
  }

  stopDescribing() {
    hideTooltip();
    this.pointed = this.anchor = undefined;
    this.draw();
  }
}

for (const [host, data] of widgets("chart")) new TimeChart(host, data);
