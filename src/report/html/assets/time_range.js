// The stretch of time that the reader has chosen. There is one for the page, and every chart shows it.
/* global add, addCopyButton, durationText */
/* exported chosenRange */

class TimeRange {
  /** @type {[number, number] | undefined} the earlier end first */
  times;
  /** @type {(() => void)[]} */
  listeners = [];

  /** @param {number} start @param {number} end in either order */
  choose(start, end) {
    this.times = [Math.min(start, end), Math.max(start, end)];
    for (const listener of this.listeners) listener();
  }

  clear() {
    if (!this.times) return;
    this.times = undefined;
    for (const listener of this.listeners) listener();
  }

  /**
   * Fills the line with the options that select the range, or with how to choose one.
   * @param {Element} line
   * @param {number} span of the chart, which decides how exact the options are
   */
  describeIn(line, span) {
    line.classList.toggle("help", !this.times);
    if (!this.times) {
      line.replaceChildren("Drag, or hold Shift with the arrow keys, to get a range's --from and --to. Esc clears it.");
      return;
    }
    // Rounded outwards, so that the window holds all that was chosen.
    const scale = span < 1000 ? 1000 : 1;
    const [from, to] = [Math.floor(this.times[0] * scale) / scale, Math.ceil(this.times[1] * scale) / scale];
    line.replaceChildren(`To look at these ${durationText(to - from)}, add `);
    addCopyButton(add(line, "code", { className: "command", textContent: `--from ${from}ms --to ${to}ms` }));
  }
}

const chosenRange = new TimeRange();

// In a flame graph Esc has another job.
addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && !(target instanceof Element && target.closest(".flame"))) chosenRange.clear();
});
