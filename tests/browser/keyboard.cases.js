// Each job of a page, done with the keys alone. Nothing here clicks, or moves the focus but by Tab.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pageOf, press, syntheticTrace, visit } from "./harness.js";

// 6,000 pauses of 1 ms, one every 50 ms; the one at 150 s takes 40 ms.
const longPage = pageOf("keys-long", "summary", syntheticTrace("long"));
const servicePage = pageOf("keys-service", "summary", "testdata/clinic-requests-net10.nettrace.gz");

async function tabTo(page, locator) {
  for (let presses = 0; presses < 150; presses++) {
    await press(page, "Tab");
    if (await locator.evaluate((element) => element === document.activeElement)) return;
  }
  assert.fail(`Tab never reaches ${locator}`);
}

/** What the clipboard holds, found by pasting it. */
async function pasted(page) {
  await page.evaluate(() => addEventListener("paste", (event) => (window.pasted = event.clipboardData.getData("text"))));
  await press(page, "Control+V");
  return page.evaluate(() => window.pasted);
}

test("keys read a chart's points, and choose and copy a range", () =>
  visit(longPage, {}, async (page) => {
    const tooltip = () => page.locator(".tooltip:visible").innerText();
    await tabTo(page, page.getByRole("application", { name: "Pauses" }));
    await press(page, "ArrowRight");
    const first = await tooltip();
    await press(page, "ArrowRight");
    assert.notEqual(await tooltip(), first);
    await press(page, "ArrowUp");
    assert.match(await tooltip(), /At 2 min 30 s.*\ngen2: 40 ms/i);

    await press(page, "Shift+PageDown", "Shift+ArrowRight", "Tab", "Enter");
    assert.match(await pasted(page), /^--from 150000ms --to 1[56]\d{4}ms$/);
    await press(page, "Escape");
    assert.equal(await page.locator(".range code").count(), 0);
  }));

test("keys copy a finding's command", () =>
  visit(servicePage, {}, async (page) => {
    const finding = page.locator(".callout").first();
    await tabTo(page, finding.getByRole("button"));
    await press(page, "Enter");
    assert.equal(await finding.getByRole("button").innerText(), "Copied");
    assert.equal(await pasted(page), await finding.locator("code.command").innerText());
  }));

test("keys sort the endpoints, which begin in the order of a column that is shown", () =>
  visit(servicePage, {}, async (page) => {
    const table = page.locator("table").first();
    const sortedNumbers = () =>
      table.evaluate((element) => {
        const column = element.querySelector("th[aria-sort]").cellIndex;
        return [...element.tBodies[0].rows].map((row) => Number(row.cells[column].dataset.order));
      });
    const falling = (numbers) => [...numbers].sort((a, b) => b - a);
    const totals = await sortedNumbers();
    assert.ok(totals.length > 2);
    assert.deepEqual(totals, falling(totals));

    await tabTo(page, table.getByRole("button", { name: "Median" }));
    await press(page, "Enter");
    const medians = await sortedNumbers();
    assert.notDeepEqual(medians, totals);
    assert.deepEqual(medians, falling(medians));
    await press(page, "Space");
    assert.deepEqual(await sortedNumbers(), medians.reverse());
  }));

test("keys search a flame graph, zoom to the match, switch its view and reset it", () =>
  visit(pageOf("keys-flame", "cpustacks", "testdata/cpu-net10.nettrace"), {}, async (page) => {
    const status = () => page.locator(".status").innerText();
    await tabTo(page, page.getByRole("searchbox"));
    await page.keyboard.type("Taxes");
    await press(page, "Enter");
    assert.match(await status(), /^Showing [\d.]+ ms \((2[789]|30)\.\d%/);
    await press(page, "Tab", "Space", "Tab", "Tab", "Enter");
    assert.equal(await page.locator('[aria-pressed="true"]').innerText(), "Application only");
    assert.match(await status(), /^Showing [^(]+\(100\.0%/);
  }));
