import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import { pvanalyze, screenshot, visit } from "./harness.js";

const viewer = fileURLToPath(new URL("node_modules/speedscope/dist/release", import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const validate = new Ajv({ strict: false }).compile(readJson(`${viewer}/file-format-schema.json`));

for (const [trace, source] of [
  ["cpu-net10.nettrace", "cpu"],
  ["web-attach-net10.nettrace.gz", "threadtime"],
  ["alloc-tick-net10.nettrace", "alloc"],
  ["exceptions-net10.nettrace", "exceptions"],
]) {
  test(`the viewer accepts the ${source} export, with every profile in it`, async () => {
    const words = ["cpustacks", `testdata/${trace}`, "--stack-source", source, "--format", "speedscope"];
    const path = pvanalyze(`${source}.speedscope.json`, ...words);
    const file = readJson(path);
    assert.ok(validate(file), JSON.stringify(validate.errors));

    await visit(`${viewer}/index.html`, { mayLoad: (url) => /^(file|data|blob):/.test(url) }, async (page) => {
      await page.locator("input[type=file]").first().setInputFiles(path);
      await page.getByText(`(1/${file.profiles.length})`).waitFor();
      assert.match(await page.locator("body").innerText(), /Thread \(\d+\)/);
      await page.waitForTimeout(500); // It draws on the next frames.
      await screenshot(page, `speedscope-${source}`);
      for (let next = 1; next < file.profiles.length; next++) await page.keyboard.press("n");
      await page.getByText(`(${file.profiles.length}/${file.profiles.length})`).waitFor();
      assert.match(await page.locator("body").innerText(), /All threads \(merged\)/);
    });
  });
}
