import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { drawnLabels, pageOf, press, pvanalyze, screenshot, syntheticTrace, visit } from "./harness.js";

// 6,000 pauses of 1 ms, one every 50 ms; the one at 150 s takes 40 ms.
const fiveMinutes = syntheticTrace("long");
const longPage = pageOf("long", "summary", fiveMinutes);

/** The point in the chart of the pauses at that time, and that share of the height from the top. */
async function pointAt(page, timeMs, share) {
  const canvas = page.getByRole("application", { name: "Pauses" });
  await canvas.scrollIntoViewIfNeeded();
  const box = await canvas.boundingBox();
  const [left, right] = [62, 24];
  return [box.x + left + (timeMs / 303_959.6) * (box.width - left - right), box.y + share * box.height];
}

test("a pause's tooltip is that of the spike under the pointer, not of the nearest in time", () =>
  visit(longPage, {}, async (page) => {
    const [x, y] = await pointAt(page, 150_000, 0.4);
    for (const beside of [-1, 1]) {
      await page.mouse.move(x + beside, y);
      assert.match(await page.locator(".tooltip").innerText(), /At 2 min 30 s \(150 s\)\ngen2: 40 ms/i);
    }
    await page.mouse.move(...(await pointAt(page, 100_000, 0.85)));
    assert.match(await page.locator(".tooltip").innerText(), /At 1 min 40 s.*\ngen0: 1 ms/i);
  }));

test("long times read as minutes and seconds, and a thinned chart says so", () =>
  visit(longPage, {}, async (page) => {
    assert.match(await page.locator(".tiles").innerText(), /5 min 4 s/);
    assert.doesNotMatch(await page.locator("body").innerText(), /\d{5}(\.\d)? ms/);
    assert.ok((await drawnLabels(page)).some(({ text }) => text === "2 min 30 s"));
    assert.match(await page.locator("body").innerText(), /Thinned to [\d,]+ of 6,000 points/);
    await screenshot(page, "summary-long");
  }));

test("a range dragged on a chart gives the --from and --to that select it", () =>
  visit(longPage, {}, async (page) => {
    const range = page.locator(".chart", { hasText: "Pauses" }).locator(".range code");
    await page.mouse.move(...(await pointAt(page, 160_000, 0.5)));
    await page.mouse.down();
    await page.mouse.move(...(await pointAt(page, 140_000, 0.5)), { steps: 2 });
    await page.mouse.up();
    const options = (await range.innerText()).split(" ");
    await screenshot(page, "range");
    const result = pvanalyze("range.json", "gcstats", fiveMinutes, ...options, "--format", "json");
    const [{ totalGCs, gen2Count }] = JSON.parse(readFileSync(result, "utf8"));
    assert.ok(Math.abs(totalGCs - 400) < 15 && gen2Count === 1, `${totalGCs} GCs`);

    await page.mouse.click(...(await pointAt(page, 10_000, 0.5)));
    assert.equal(await range.count(), 0);
  }));

test("the heap's chart marks the Max Heap Size of the figures, and each chart tells its values", () =>
  visit(pageOf("datas", "summary", "testdata/datas-net10.nettrace.gz"), {}, async (page) => {
    const figure = await page.locator(".tiles > div", { hasText: "Max Heap Size" }).locator("b").innerText();
    const mark = (await drawnLabels(page)).find(({ text }) => text.startsWith("Max Heap Size: "));
    assert.equal(parseFloat(mark.text.split(": ")[1]), parseFloat(figure));
    assert.match(await page.locator(".caption").first().innerText(), /largest just before a GC/);

    await page.getByRole("application", { name: "Heap count" }).hover();
    assert.match(await page.locator(".tooltip").innerText(), /heaps: 2/);
    await page.mouse.move(0, 0);
    await screenshot(page, "summary-datas");
  }));

test("all charts show one range, and Esc clears it", () =>
  visit(longPage, {}, async (page) => {
    await page.mouse.move(...(await pointAt(page, 140_000, 0.5)));
    await page.mouse.down();
    await page.mouse.move(...(await pointAt(page, 160_000, 0.5)));
    await page.mouse.up();
    const ranges = await page.locator(".range code").allInnerTexts();
    assert.equal(ranges.length, await page.locator(".chart").count());
    assert.ok(ranges.length > 1 && new Set(ranges).size === 1);
    await press(page, "Escape");
    assert.equal(await page.locator(".range code").count(), 0);
  }));

test("a tap shows a point's values until the page scrolls", () =>
  visit(longPage, { hasTouch: true, height: 500 }, async (page) => {
    await page.touchscreen.tap(...(await pointAt(page, 150_000, 0.4)));
    assert.match(await page.locator(".tooltip:visible").innerText(), /gen2: 40 ms/i);
    await page.evaluate(() => scrollBy(0, -40));
    await page.locator(".tooltip").waitFor({ state: "hidden" });
  }));

test("blocked workers are red, and idle ones grey", () =>
  visit(pageOf("pool", "summary", "testdata/depot-net10.nettrace.gz"), {}, async (page) => {
    const colourOf = async (name) => {
      const swatch = page.locator(".chart .legend span", { hasText: name }).locator("i").first();
      return (await swatch.evaluate((element) => getComputedStyle(element).backgroundColor)).match(/\d+/g).map(Number);
    };
    const [red, green] = await colourOf("blocked");
    assert.ok(red > 2 * green);
    const idle = await colourOf("idle");
    assert.ok(Math.max(...idle) - Math.min(...idle) < 30);
  }));
