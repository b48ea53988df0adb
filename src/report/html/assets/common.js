// What the charts and the flame graph share. Text enters the page only through textContent and the canvas.
"use strict";
/* exported add, addLegend, addCopyButton, themed, prepareCanvas, redrawWhenNeeded, showTooltip, hideTooltip, widgets,
   numberText, durationText */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/**
 * @param {Element} parent
 * @param {{name: string, colour: string}[]} entries
 */
function addLegend(parent, entries) {
  const legend = add(parent, "div", { className: "legend" });
  for (const { name, colour } of entries) {
    const entry = add(legend, "span");
    add(entry, "i").style.background = colour;
    entry.append(name);
  }
  return legend;
}

/**
 * Puts a button after the element, which copies its text.
 * @param {Element} code
 */
function addCopyButton(code) {
  const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
  button.ariaLabel = `Copy ${code.textContent}`;
  button.addEventListener("click", () => {
    getSelection()?.selectAllChildren(code);
    // Unlike navigator.clipboard, this also works on a page that is served without HTTPS.
    button.textContent = document.execCommand("copy") ? "Copied" : "Copy";
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  code.after(button);
}

/**
 * The elements of a class, each with the data that stands in it.
 * @param {string} kind
 * @returns {[Element, any][]}
 */
function widgets(kind) {
  return [...document.getElementsByClassName(kind)].map((host) => [host, JSON.parse(host.textContent ?? "")]);
}

/** @param {string} name of a style variable */
function themed(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

/** @param {number} value @param {number} decimals at most */
function numberText(value, decimals) {
  return value.toLocaleString("en-US", { maximumFractionDigits: decimals });
}

/**
 * "250.5 ms", "12.3 s", "5 min 4 s" or "2 h 5 min".
 * @param {number} ms
 * @param {number} [decimals] at most, where it is in milliseconds
 */
function durationText(ms, decimals = 1) {
  if (ms < 10_000) return `${numberText(ms, decimals)} ms`;
  if (ms < 59_950) return `${numberText(ms / 1000, 1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const minutes = Math.round(seconds / 60);
  return `${numberText(Math.floor(minutes / 60), 0)} h ${minutes % 60} min`;
}

/**
 * Clears the canvas, and scales it so that it is sharp on any screen.
 * @param {HTMLCanvasElement} canvas
 * @param {number} height
 */
function prepareCanvas(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11.5px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  return context;
}

/** @param {() => void} draw */
function redrawWhenNeeded(draw) {
  addEventListener("resize", draw);
  addEventListener("load", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

const tooltip = add(document.body, "div", { className: "tooltip", hidden: true });
const scrollPositions = () => [scrollY, ...[...document.querySelectorAll(".viewport")].map((box) => box.scrollTop)].join();
let scrollOfTooltip = "";

/** @param {{clientX: number, clientY: number}} point @param {string[]} lines */
function showTooltip(point, lines) {
  scrollOfTooltip = scrollPositions();
  tooltip.replaceChildren();
  for (const line of lines) add(tooltip, "div", { textContent: line });
  tooltip.hidden = false;
  tooltip.style.left = "0";
  const fitsBelow = point.clientY + 18 + tooltip.offsetHeight < innerHeight;
  tooltip.style.top = `${point.clientY + (fitsBelow ? 18 : -10 - tooltip.offsetHeight)}px`;
  tooltip.style.left = `${Math.max(0, Math.min(point.clientX + 12, innerWidth - tooltip.offsetWidth - 24))}px`;
}

function hideTooltip() {
  tooltip.hidden = true;
}

// A key may scroll and then show a tooltip, and that scroll is reported only afterwards.
addEventListener("scroll", () => scrollPositions() === scrollOfTooltip || hideTooltip(), true);
addEventListener("pointerdown", hideTooltip, true);
for (const command of document.querySelectorAll("code.command")) addCopyButton(command);
