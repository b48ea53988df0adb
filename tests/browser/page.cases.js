import assert from "node:assert/strict";
import { test } from "node:test";
import { pageOf, screenshot, visit } from "./harness.js";

const cpu = "testdata/cpu-net10.nettrace";
const killed = "testdata/killed-net10.nettrace.gz";
const web = "testdata/web-attach-net10.nettrace.gz";

test("a page shows the options that made it, as text", async () => {
  for (const [words, shown] of [
    [["cpustacks", cpu, "--focus", "Taxes|<i>"], "--focus 'Taxes|<i>'"],
    [["cpustacks", web, "--stack-source", "alloc", "--type", "String"], "--stack-source alloc --type String"],
    [["summary", cpu, "--from", "0.5s", "--to", "1s", "--threads", "1"], "--from 0.5s --to 1s"],
    [["cpustacks", cpu], undefined],
  ]) {
    await visit(pageOf("options", ...words), {}, async (page) => {
      assert.deepEqual(await page.locator(".notice.options code").allInnerTexts(), shown ? [shown] : []);
    });
  }
});

test("an empty page says why it is empty", async () => {
  for (const [words, reason] of [
    [["cpustacks", cpu, "--focus", "NoSuchMethod"], /matches no frame/],
    [["cpustacks", "testdata/payloads-net10.nettrace"], /not recorded[^]*collect/i],
    [["summary", cpu, "--from", "100s"], /in this window or filter/],
  ]) {
    await visit(pageOf("empty", ...words), {}, async (page) => {
      assert.match(await page.locator(".notice.hint").first().innerText(), reason);
      assert.equal(await page.locator("canvas").count(), 0);
    });
  }
});

for (const [command, colorScheme] of [
  ["cpustacks", "light"],
  ["summary", "dark"],
]) {
  test(`${command}: a warning stands above all figures, and looks like nothing else`, () =>
    visit(pageOf("warning", command, killed), { colorScheme }, async (page) => {
      const warning = page.getByRole("alert").first();
      assert.match(await warning.innerText(), /Warning.*truncated/);
      const figures = page.locator(".tiles > div, .flame").first();
      assert.ok((await warning.boundingBox()).y < (await figures.boundingBox()).y);
      const ground = (locator) => locator.evaluate((element) => getComputedStyle(element).backgroundColor);
      assert.notEqual(await ground(warning), await ground(figures));
      assert.equal(await page.locator(".callout", { hasText: "truncated" }).count(), 0);

      const inked = await page.$$eval("canvas", (canvases) =>
        canvases.map((canvas) => canvas.getContext("2d").getImageData(0, 0, 500, 100).data.some(Boolean)),
      );
      assert.ok(inked.length >= (command === "summary" ? 7 : 1) && inked.every(Boolean));
      await screenshot(page, `${command}-${colorScheme}`);
    }));
}

for (const words of [
  ["cpustacks", web, "--focus", "Web"],
  ["summary", web],
]) {
  test(`${words[0]}: nothing collapses or overflows at any width from 320 to 800 px`, () =>
    visit(pageOf("widths", ...words), { height: 740 }, async (page) => {
      // The status line is longest with a search and a zoom.
      await page.getByRole("searchbox").first().fill("System");
      await page.locator(".flame canvas").first().click({ position: { x: 20, y: 50 } });
      for (let width = 320; width <= 800; width += 20) {
        await page.setViewportSize({ width, height: 740 });
        const found = await page.evaluate(() => {
          const box = (selector) => document.querySelector(selector).getBoundingClientRect();
          const isSqueezed = (element) => element.offsetWidth < 60 && element.offsetHeight > 45;
          return {
            pageWidth: document.documentElement.scrollWidth,
            squeezed: [...document.querySelectorAll("p, dt, dd, h3, button, span")].filter(isSqueezed).length,
            statusLines: box(".flame .status").height / 21,
            aboveGraph: box(".flame .viewport").top - box(".flame").top,
          };
        });
        const { pageWidth, squeezed, statusLines, aboveGraph } = found;
        const fits = pageWidth <= width && squeezed === 0 && statusLines <= 4 && aboveGraph < 300;
        assert.ok(fits, `at ${width} px: ${JSON.stringify(found)}`);
        if (width === 360) await screenshot(page, `${words[0]}-narrow`);
      }
    }));
}

test("a note shows a quoted command as code, without its backticks", () =>
  visit(pageOf("quoted", "cpustacks", "testdata/web-overloaded.nettrace.gz"), {}, async (page) => {
    assert.ok((await page.locator(".notice.note code").allInnerTexts()).includes("pvanalyze collect"));
    assert.doesNotMatch((await page.locator(".notice").allInnerTexts()).join(), /`/);
  }));

test("the shares of one process of a machine do not claim to be of the trace", () =>
  visit(pageOf("machine", "summary", "testdata/synthetic-machine.etl"), {}, async (page) => {
    assert.match(await page.locator(".flame .status").first().innerText(), /100\.0% of the selection/);
  }));
