// Draws a chart over time, and knows where its points are. chart.js makes it answer the reader.
/* global themed, prepareCanvas, numberText, durationText */
/* exported ChartPlot */

/**
 * @typedef {object} ChartData
 * @property {string} title
 * @property {"areas" | "spikes" | "steps"} kind
 * @property {string} unit
 * @property {number} from
 * @property {number} to
 * @property {string} caption
 * @property {{label: string, value: number} | null} mark a level to draw across the chart
 * @property {{label: string, time: number} | null} moment a time to mark, such as that of a trigger
 * @property {number[]} times
 * @property {{name: string, tone: string | null, values: (number | null)[]}[]} series
 */

/**
 * A round number that divides `span` into about `parts`.
 * @param {number} span
 * @param {number} parts
 */
function roundStep(span, parts) {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  return power * ([1, 2, 5].find((factor) => factor * power * parts >= span) ?? 10);
}

/** The same for a time in milliseconds, where minutes and hours are the round numbers.
 * @param {number} span
 * @param {number} parts
 */
function roundTimeStep(span, parts) {
  if (span / parts <= 20_000) return roundStep(span, parts);
  const minutes = [0.5, 1, 2, 5, 10, 15, 30].find((count) => count * 60_000 * parts >= span);
  return minutes ? minutes * 60_000 : Math.ceil(roundStep(span / 3_600_000, parts)) * 3_600_000;
}

class ChartPlot {
  static margin = { left: 62, right: 24, top: 8, bottom: 24 };
  static spikeWidth = 3;

  width = 0;

  /** @param {HTMLCanvasElement} canvas @param {ChartData} data */
  constructor(canvas, data) {
    this.canvas = canvas;
    this.data = data;
    this.height = data.kind === "steps" ? 110 : 190;
    this.span = data.to - data.from || 1;

    // Each series stands on those before it.
    let below = data.times.map(() => 0);
    this.tops = data.series.map(({ values }) => (below = below.map((sum, i) => sum + (values[i] ?? 0))));
    this.totals = below;
    const peak = below.reduce((a, b) => Math.max(a, b), (data.mark?.value ?? 0) * 1.1) || 1;
    this.step = data.kind === "steps" ? Math.ceil(roundStep(peak, 3)) : roundStep(peak, 4);
    this.ceiling = Math.ceil(peak / this.step) * this.step;
  }

  /** The name of the style variable that holds a series' colour. @param {number} series */
  colourName(series) {
    return `--series-${this.data.series[series].tone ?? series % 5}`;
  }

  /** @param {number} x */
  timeAt(x) {
    const share = (x - this.x(this.data.from)) / (this.x(this.data.from + this.span) - this.x(this.data.from));
    return this.data.from + Math.min(1, Math.max(0, share)) * this.span;
  }

  /** @param {number} value */
  valueText(value) {
    return this.data.unit === "ms" ? durationText(value, 2) : `${numberText(value, 2)} ${this.data.unit}`.trim();
  }

  /** @param {number} time */
  x(time) {
    const { left, right } = ChartPlot.margin;
    return left + ((time - this.data.from) / this.span) * (this.width - left - right);
  }

  /** @param {number} value */
  y(value) {
    const { top, bottom } = ChartPlot.margin;
    return top + (1 - value / this.ceiling) * (this.height - top - bottom);
  }

  /**
   * @param {number | undefined} pointed the point that gets a ring
   * @param {number[] | undefined} range the times between which it is shaded
   */
  draw(pointed, range) {
    const context = prepareCanvas(this.canvas, this.height);
    this.width = this.canvas.clientWidth;
    this.drawAxes(context);
    if (this.data.kind === "spikes") {
      this.drawSpikes(context);
    } else {
      for (let series = this.tops.length - 1; series >= 0; series--) {
        context.fillStyle = context.strokeStyle = themed(this.colourName(series));
        this.drawOutline(context, this.tops[series]);
      }
    }
    this.drawMarks(context);
    if (pointed !== undefined) {
      context.beginPath();
      context.arc(this.x(this.data.times[pointed]), this.y(this.totals[pointed]), 4, 0, 2 * Math.PI);
      context.stroke();
    }
    const [start, end] = range?.map((time) => this.x(time)) ?? [0, 0];
    context.globalAlpha = 0.2;
    context.fillStyle = themed("--accent");
    context.fillRect(start, this.y(this.ceiling), end - start, this.y(0) - this.y(this.ceiling));
  }

  /** @param {CanvasRenderingContext2D} context */
  drawAxes(context) {
    const { from } = this.data;
    context.textAlign = "right";
    for (let value = 0; value < this.ceiling + this.step / 2; value += this.step) {
      context.fillStyle = themed("--line");
      context.fillRect(this.x(from), Math.round(this.y(value)), this.x(from + this.span) - this.x(from), 1);
      context.fillStyle = themed("--faint");
      context.fillText(this.valueText(value), this.x(from) - 6, this.y(value), this.x(from) - 6);
    }
    context.textAlign = "center";
    const step = roundTimeStep(this.span, Math.max(2, this.width / 110));
    for (let time = Math.ceil(from / step) * step; time <= from + this.span; time += step) {
      const inSeconds = step < 1000 || time < 60_000 || (time >= 3_600_000 && step < 60_000);
      const label = inSeconds ? `${numberText(time / 1000, 4)} s` : durationText(time).replace(/ 0 \w+$/, "");
      context.fillText(label, this.x(time), this.height - 9);
    }
  }

  /** The tallest are drawn last, so that each can be seen whole. @param {CanvasRenderingContext2D} context */
  drawSpikes(context) {
    const { times, series } = this.data;
    const colours = series.map((_, i) => themed(this.colourName(i)));
    for (const i of [...times.keys()].sort((a, b) => this.totals[a] - this.totals[b])) {
      const height = Math.max(1, this.y(0) - this.y(this.totals[i]));
      context.fillStyle = colours[series.findIndex(({ values }) => values[i] !== null)];
      context.fillRect(this.x(times[i]) - ChartPlot.spikeWidth / 2, this.y(0) - height, ChartPlot.spikeWidth, height);
    }
  }

  /** The level across the chart, and the moment down it. @param {CanvasRenderingContext2D} context */
  drawMarks(context) {
    const { mark, moment, from } = this.data;
    context.fillStyle = context.strokeStyle = themed("--ink");
    context.lineWidth = 1;
    if (mark) {
      const [left, right] = [this.x(from), this.x(from + this.span)];
      for (let x = left; x < right; x += 8) context.fillRect(x, Math.round(this.y(mark.value)), 4, 1);
      context.textAlign = "left";
      context.fillText(`${mark.label}: ${this.valueText(mark.value)}`, left + 4, this.y(mark.value) - 8);
    }
    if (moment && moment.time >= from && moment.time <= from + this.span) {
      const [x, top] = [Math.round(this.x(moment.time)), this.y(this.ceiling)];
      for (let y = top; y < this.y(0); y += 8) context.fillRect(x, y, 1, 4);
      const isOnTheRight = x > this.width / 2;
      context.textAlign = isOnTheRight ? "right" : "left";
      context.fillText(moment.label, x + (isOnTheRight ? -4 : 4), top + 8);
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {number[]} tops */
  drawOutline(context, tops) {
    const { times, kind } = this.data;
    context.beginPath();
    times.forEach((time, i) => {
      if (kind === "steps" && i > 0) context.lineTo(this.x(time), this.y(tops[i - 1]));
      context.lineTo(this.x(time), this.y(tops[i]));
    });
    context.lineWidth = 2;
    context.lineCap = context.lineJoin = "round";
    context.lineTo(this.x(times[times.length - 1]) + 1, this.y(tops[tops.length - 1]));
    context.stroke();
    if (kind === "steps") return;
    context.lineTo(this.x(times[times.length - 1]) + 1, this.y(0));
    context.lineTo(this.x(times[0]), this.y(0));
    context.fill();
  }

  /** The point that the pointer is on, or nearest to. @param {MouseEvent} event */
  pointAt({ offsetX, offsetY }) {
    const { times, kind } = this.data;
    const distance = (/** @type {number} */ i) => {
      const across = this.x(times[i]) - offsetX;
      // A step holds until the next one.
      if (kind === "steps") return across > 0 ? this.width + across : -across;
      if (kind === "areas") return Math.abs(across);
      const beside = Math.max(0, Math.abs(across) - ChartPlot.spikeWidth / 2 - 1);
      return Math.hypot(beside, Math.max(0, this.y(this.totals[i]) - offsetY));
    };
    // Of spikes that overlap, the tallest is in front.
    const isNearer = (/** @type {number} */ a, /** @type {number} */ b) =>
      (distance(a) - distance(b) || this.totals[b] - this.totals[a]) < 0;
    return times.reduce((best, _, i) => (isNearer(i, best) ? i : best), 0);
  }
}
