import assert from "node:assert/strict";
import { test } from "node:test";
import { pvanalyze, screenshot, syntheticTrace, visit } from "./harness.js";

const rowHeight = 20;

/** The point in the first flame graph at that depth and share of the width. */
async function frameAt(page, depth, share) {
  const canvas = page.locator(".flame canvas").first();
  await canvas.scrollIntoViewIfNeeded();
  const box = await canvas.boundingBox();
  return [box.x + share * box.width, box.y + (depth + 0.5) * rowHeight];
}

async function tooltipAt(page, depth, share) {
  await page.mouse.move(...(await frameAt(page, depth, share)));
  return page.locator(".tooltip").innerText();
}

const status = (page) => page.locator(".flame .status").first().innerText();
const button = (page, name) => page.getByRole("button", { name }).first();

for (const command of ["cpustacks", "summary"]) {
  test(`${command}: the flame graph zooms, searches and inverts`, () =>
    visit(pvanalyze(`${command}.html`, command, "testdata/cpu-net10.nettrace", "--format", "html"), {}, async (page) => {
      assert.match(await status(page), /2,099\.6 ms \(100\.0%\)/);
      assert.match(await tooltipAt(page, 5, 0.7), /Engine\.Taxes\(\)\nTotal: 598 ms/);
      await page.mouse.click(...(await frameAt(page, 5, 0.7)));
      assert.match(await status(page), /Showing 598 ms/);
      assert.match(await tooltipAt(page, 5, 0.01), /Taxes/);
      await button(page, "Reset zoom").click();
      assert.match(await status(page), /100\.0%/);

      await page.getByRole("searchbox").first().fill("größe");
      assert.match(await status(page), /Matched: 208 ms/);

      await button(page, "Inverted").click();
      assert.match(await tooltipAt(page, 1, 0.5), /Engine\.Spin/);
      assert.match(await tooltipAt(page, 2, 0.1), /Engine\.Discounts/);
    }));

  test(`${command}: a method named like markup stays text`, () =>
    visit(pvanalyze("markup.html", command, syntheticTrace("markup"), "--format", "html"), {}, async (page) => {
      assert.match(await tooltipAt(page, 2, 0.3), /App\.Page\.<\/script><b>\(\)/);
      assert.equal(await page.locator("img, b:not(.tiles b)").count(), 0);
    }));

  for (const colorScheme of ["light", "dark"]) {
    test(`${command}: a real page is drawn in ${colorScheme}`, () => {
      const trace = command === "summary" ? "killed-net10" : "web-attach-net10";
      const file = pvanalyze("real.html", command, `testdata/${trace}.nettrace.gz`, "--format", "html");
      return visit(file, { colorScheme }, async (page) => {
        const inked = await page.$$eval("canvas", (canvases) =>
          canvases.map((canvas) => canvas.getContext("2d").getImageData(0, 0, 500, 100).data.some(Boolean)),
        );
        assert.deepEqual(inked, Array(command === "summary" ? 7 : 1).fill(true));
        await screenshot(page, `${command}-${colorScheme}`);
      });
    });
  }
}

test("the charts tell their values, and fit a phone", () =>
  visit(pvanalyze("datas.html", "summary", "testdata/datas-net10.nettrace.gz", "--format", "html"), {}, async (page) => {
    await page.getByRole("img", { name: "Heap count" }).hover();
    assert.match(await page.locator(".tooltip").innerText(), /heaps: 2/);
    await page.mouse.move(0, 0);
    await screenshot(page, "summary-datas");
    await page.setViewportSize({ width: 390, height: 800 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    await screenshot(page, "summary-narrow");
  }));

test("a graph of over 100,000 nodes draws only what can be seen", (t) =>
  visit(pvanalyze("large.html", "cpustacks", syntheticTrace("stacks", "100000"), "--format", "html"), {}, async (page) => {
    const { rectangles, ms } = await page.evaluate(() => {
      let rectangles = 0;
      const { fillRect } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.fillRect = function (...box) {
        rectangles++;
        fillRect.apply(this, box);
      };
      const start = performance.now();
      dispatchEvent(new Event("resize"));
      return { rectangles, ms: performance.now() - start };
    });
    t.diagnostic(`one drawing: ${rectangles} rectangles in ${ms.toFixed(1)} ms`);
    assert.ok(rectangles > 100 && rectangles < 5000);
    await page.mouse.click(...(await frameAt(page, 3, 0.005)));
    assert.match(await status(page), /Showing 1,024 ms/);
  }));
