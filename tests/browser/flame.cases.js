import assert from "node:assert/strict";
import { test } from "node:test";
import { drawnLabels, pageOf, press, screenshot, syntheticTrace, visit } from "./harness.js";

const rowHeight = 20;
const cpu = "testdata/cpu-net10.nettrace";
const web = "testdata/web-attach-net10.nettrace.gz";

/** The point in a flame graph at that depth and share of the width. */
async function frameAt(page, depth, share, graph = 0) {
  const canvas = page.locator(".flame canvas").nth(graph);
  await canvas.evaluate((element) => element.closest(".flame").scrollIntoView());
  const box = await canvas.boundingBox();
  return [box.x + share * box.width, box.y + (depth + 0.5) * rowHeight];
}

async function tooltipAt(page, depth, share) {
  await page.mouse.move(...(await frameAt(page, depth, share)));
  return tooltip(page);
}

const tooltip = (page) => page.locator(".tooltip").innerText();
const status = (page, graph = 0) => page.locator(".flame .status").nth(graph).innerText();
const button = (page, name) => page.getByRole("button", { name }).first();
const search = (page, text) => page.getByRole("searchbox").first().fill(text);

// The workload spends 60% of its time in Discounts, 30% in Taxes and 10% in Größe.
for (const command of ["cpustacks", "summary"]) {
  test(`${command}: the flame graph zooms, searches and inverts`, () =>
    visit(pageOf(command, command, cpu), {}, async (page) => {
      assert.match(await status(page), /Showing 2,\d{3}(\.\d)? ms \(100\.0% of the trace\)/);
      assert.match(await tooltipAt(page, 5, 0.7), /Engine\.Taxes\(\)\nTotal: [\d.]+ ms \((2[789]|30)\.\d% of the trace\)/);
      await page.mouse.click(...(await frameAt(page, 5, 0.7)));
      assert.match(await status(page), /\((2[789]|30)\.\d% of the trace\)/);
      assert.match(await tooltipAt(page, 5, 0.01), /Taxes/);
      await button(page, "Reset zoom").click();
      assert.match(await status(page), /100\.0%/);

      await search(page, "größe");
      assert.match(await status(page), /Matched: [\d.]+ ms \((9|10)\.\d%/);

      await button(page, "Inverted").click();
      assert.match(await tooltipAt(page, 1, 0.5), /Engine\.Spin/);
      assert.match(await tooltipAt(page, 2, 0.1), /Engine\.Discounts/);
    }));

  test(`${command}: a method named like markup stays text`, () =>
    visit(pageOf("markup", command, syntheticTrace("markup")), {}, async (page) => {
      assert.match(await tooltipAt(page, 2, 0.3), /App\.Page\.<\/script><b>\(\)/);
      assert.equal(await page.locator("img, b:not(.tiles b)").count(), 0);
    }));
}

test("a share says what it is a share of: the zoom, the graph or the trace", async () => {
  await visit(pageOf("shares", "cpustacks", cpu), {}, async (page) => {
    await page.mouse.click(...(await frameAt(page, 5, 0.7)));
    assert.match(await tooltipAt(page, 5, 0.5), /100\.0% of the zoom, (2[789]|30)\.\d% of the trace/);
    assert.doesNotMatch(await tooltipAt(page, 4, 0.5), /zoom/);
    await search(page, "Discounts");
    assert.match(await status(page), /Matched, in and outside the zoom: /);
  });
  await visit(pageOf("focus", "cpustacks", cpu, "--focus", "Taxes"), {}, async (page) => {
    assert.match(await tooltipAt(page, 5, 0.5), /Taxes.*\n.*100\.0% of this graph, (2[789]|30)\.\d% of the trace/);
    await screenshot(page, "focus");
  });
  // 120 of the workload's 164 throws are of this type.
  const throws = ["testdata/exceptions-net10.nettrace", "--stack-source", "exceptions", "--rethrows"];
  await visit(pageOf("type", "cpustacks", ...throws, "--type", "OutOfStock"), {}, async (page) => {
    assert.match(await status(page), /Showing 120 \(100\.0% of this graph, 73\.2% of the trace\)/);
  });
  await visit(pageOf("window", "cpustacks", cpu, "--from", "1s"), {}, async (page) => {
    assert.match(await status(page), /100\.0% of the window/);
  });
});

test("search finds every label that the graph draws, also with spaces around it", () =>
  visit(pageOf("search", "cpustacks", web, "--stack-source", "alloc"), { height: 2000 }, async (page) => {
    const labels = new Set((await drawnLabels(page)).map(({ text }) => text));
    for (const text of ["all", ""]) labels.delete(text);
    assert.ok(labels.size > 30);
    const notFound = await page.evaluate(
      (texts) =>
        texts.filter((text) => {
          const box = document.querySelector("input");
          box.value = ` ${text} `;
          box.dispatchEvent(new Event("input"));
          return !/Matched: [1-9]/.test(document.querySelector(".status").textContent);
        }),
      [...labels, "RangeSelectIterator`2.Fill"],
    );
    assert.deepEqual(notFound, []);
    await search(page, "no such method");
    assert.match(await status(page), /Matched: 0 B/);
  }));

test("keys select and zoom a frame", () =>
  visit(pageOf("keys", "cpustacks", cpu), {}, async (page) => {
    await button(page, "Inverted").focus();
    await press(page, "Tab", ...Array(5).fill("ArrowDown"));
    assert.match(await tooltip(page), /^\S*Discounts/);
    await press(page, "ArrowRight", "ArrowRight", "ArrowLeft");
    assert.match(await page.locator(".spoken").textContent(), /^\S*Taxes/);
    await screenshot(page, "keys");
    await press(page, "Enter");
    assert.match(await status(page), /\((2[789]|30)\.\d% of the trace\)/);
    await press(page, "ArrowUp");
    assert.match(await tooltip(page), /^\S*Checkout/);
    await press(page, "Escape");
    assert.match(await status(page), /100\.0%/);
  }));

test("inverting goes back to the top of the graph", () =>
  visit(pageOf("scroll", "cpustacks", web), { height: 400 }, async (page) => {
    const viewport = page.locator(".viewport");
    await viewport.evaluate((element) => element.scrollTo(0, 200));
    assert.equal(await viewport.evaluate((element) => element.scrollTop), 200);
    await button(page, "Inverted").click();
    assert.equal(await viewport.evaluate((element) => element.scrollTop), 0);
  }));

test("Esc resets only the graph that it is pressed in", () =>
  visit(pageOf("two", "summary", web), {}, async (page) => {
    const isZoomed = (graph) => page.getByRole("button", { name: "Reset zoom" }).nth(graph).isEnabled();
    for (const graph of [0, 1]) await page.mouse.click(...(await frameAt(page, 2, 0.1, graph)));
    assert.deepEqual([await isZoomed(0), await isZoomed(1)], [true, true]);
    await press(page, "Escape");
    assert.deepEqual([await isZoomed(0), await isZoomed(1)], [true, false]);
  }));

test("a module has one colour in all graphs, and the heaviest differ", () =>
  visit(pageOf("colours", "summary", web), {}, async (page) => {
    const legends = await page.$$eval(".flame .legend", (all) =>
      all.map((legend) => [...legend.children].map((entry) => [entry.textContent, getComputedStyle(entry.firstChild).backgroundColor])),
    );
    assert.ok(legends.length > 1);
    const colours = new Map(legends.flat());
    assert.ok(colours.size < legends.flat().length);
    for (const [name, colour] of legends.flat()) assert.equal(colour, colours.get(name), name);
    assert.equal(new Set(legends[0].slice(0, 5).map(([, colour]) => colour)).size, 5);
  }));

test("a graph of over 100,000 nodes draws only what can be seen", () =>
  visit(pageOf("large", "cpustacks", syntheticTrace("stacks", "100000")), {}, async (page) => {
    const rectangles = await page.evaluate(() => {
      let count = 0;
      CanvasRenderingContext2D.prototype.fillRect = () => count++;
      dispatchEvent(new Event("resize"));
      return count;
    });
    assert.ok(rectangles > 100 && rectangles < 5000);
    assert.match(await status(page), /Showing 1 min 40 s/);
    await page.mouse.click(...(await frameAt(page, 3, 0.005)));
    assert.match(await status(page), /Showing 1,024 ms/);
  }));

test("the switch for the application's frames gives what --app gives", async () => {
  const words = ["cpustacks", web, "--stack-source", "alloc"];
  const labelsAfter = async (path, ...buttons) => {
    let labels;
    await visit(path, { height: 2000 }, async (page) => {
      for (const name of buttons) await button(page, name).click();
      labels = (await drawnLabels(page)).map(({ text }) => text).sort();
      assert.match(await status(page), /100\.0% of the trace/);
    });
    return labels;
  };
  const switched = await labelsAfter(pageOf("switch", ...words), "Application only");
  assert.ok(switched.length > 2 && !switched.some((label) => label.startsWith("System.")), String(switched));
  assert.deepEqual(switched, await labelsAfter(pageOf("app", ...words, "--app")));
});

test("in a deep graph a search and a zoom bring their result into sight", () =>
  visit(pageOf("deep", "cpustacks", web, "--stack-source", "alloc"), { height: 420 }, async (page) => {
    const isInSight = async (text) => (await drawnLabels(page)).some((label) => label.text.includes(text));
    const deepest = await page.evaluate(() => {
      const { frames, nodes } = JSON.parse(document.querySelector(".flame script").textContent);
      const depths = new Map();
      for (let i = 0; i < nodes.length; i += 3) depths.set(nodes[i], Math.min(nodes[i + 1], depths.get(nodes[i]) ?? 1e9));
      return frames[[...depths].sort((a, b) => b[1] - a[1])[0][0]].labels[0];
    });
    assert.equal(await isInSight(deepest), false);
    await search(page, deepest);
    await press(page, "Enter");
    assert.equal(await isInSight(deepest), true);
    assert.ok((await page.locator(".viewport").evaluate((element) => element.scrollTop)) > 0);

    await press(page, "Escape", "Escape");
    await search(page, "Enumerable");
    assert.equal(await isInSight("Enumerable"), true);
  }));

test("scrolling a graph hides its tooltip", () =>
  visit(pageOf("stick", "cpustacks", web), { height: 400 }, async (page) => {
    await tooltipAt(page, 1, 0.5);
    await page.locator(".viewport").evaluate((element) => element.scrollTo(0, 100));
    await page.locator(".tooltip").waitFor({ state: "hidden" });
  }));

test("going back to a page marks what its search box holds", () =>
  visit(pageOf("back", "cpustacks", cpu), {}, async (page) => {
    await search(page, "Taxes");
    await page.goto("about:blank");
    await page.goBack();
    await page.locator(".status", { hasText: /Matched: .*\((2[789]|30)\.\d%/ }).waitFor();
    assert.equal(await page.getByRole("searchbox").inputValue(), "Taxes");
  }));

test("the switch for the application's frames keeps the zoom", () =>
  visit(pageOf("kept", "cpustacks", cpu), {}, async (page) => {
    await page.mouse.click(...(await frameAt(page, 5, 0.7)));
    const zoomed = await status(page);
    assert.doesNotMatch(zoomed, /100\.0%/);
    for (let times = 0; times < 2; times++) {
      await button(page, "Application only").click();
      assert.equal(await status(page), zoomed);
    }
  }));

test("a narrow page's legend keeps the application's module", () =>
  visit(pageOf("legend", "cpustacks", web), { width: 360 }, async (page) => {
    assert.ok((await page.locator(".legend span:visible").allInnerTexts()).includes("Web"));
  }));
