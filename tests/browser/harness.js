// Runs the program, and opens what it wrote in a browser that may not complain and may not use the network.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
const folder = `${root}build/screenshots`;
mkdirSync(folder, { recursive: true });

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/** Returns the path of the file that pvanalyze wrote. */
export function pvanalyze(file, ...words) {
  execFileSync(`${root}build/pvanalyze`, [...words, "--output", `${folder}/${file}`], { cwd: root, stdio: "pipe" });
  return `${folder}/${file}`;
}

export function syntheticTrace(kind, ...words) {
  execFileSync(`${root}build/pvanalyze_traces`, [kind, `${folder}/${kind}.nettrace`, ...words]);
  return `${folder}/${kind}.nettrace`;
}

/** Makes a web page with these words of a command line. */
export function pageOf(name, ...words) {
  return pvanalyze(`${name}.html`, ...words, "--format", "html");
}

/** Calls `drive(page)`. Only the files that `mayLoad` accepts may be requested. */
export async function visit(path, options, drive) {
  const address = path.startsWith("devtools:") ? path : pathToFileURL(path).href;
  const { mayLoad = (url) => url === address, colorScheme = "light", width = 1280, height = 800, hasTouch = false } = options;
  const page = await browser.newPage({ colorScheme, hasTouch, viewport: { width, height }, offline: true });
  const complaints = [];
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => mayLoad(request.url()) || complaints.push(`request for ${request.url()}`));
  try {
    await page.goto(address);
    await drive(page);
  } finally {
    await page.close();
  }
  assert.deepEqual(complaints, []);
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export function screenshot(page, name) {
  return page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });
}

/** Every text that a canvas draws when the page is drawn again, with the colour of the box drawn before it. */
export function drawnLabels(page) {
  return page.evaluate(() => {
    const labels = [];
    const canvases = [...document.querySelectorAll("canvas")];
    const prototype = CanvasRenderingContext2D.prototype;
    const { fillRect, fillText } = prototype;
    let colour;
    prototype.fillRect = function (...box) {
      colour = this.fillStyle;
      fillRect.apply(this, box);
    };
    prototype.fillText = function (text, ...place) {
      labels.push({ text, colour, canvas: canvases.indexOf(this.canvas) });
      fillText.call(this, text, ...place);
    };
    dispatchEvent(new Event("resize"));
    Object.assign(prototype, { fillRect, fillText });
    return labels;
  });
}
