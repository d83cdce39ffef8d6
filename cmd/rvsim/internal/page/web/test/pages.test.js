// Run by TestPagesInChromium in cmd/rvsim, which serves the playground and writes the handout.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

async function open(t, url = process.env.PLAYGROUND) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000); // for a busy machine
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(() => assert.deepEqual(errors, []));
  await page.goto(url);
  await page.locator("#step").waitFor();
  return page;
}

async function textOf(page, selector) {
  await page.locator('main:not([aria-busy="true"])').waitFor();
  return (await page.locator(selector).allTextContents()).join(" ");
}

const result = (page) => textOf(page, ".lane.result b");
const choose = (page, label, value) => page.getByLabel(label, { exact: true }).selectOption(value);
const press = (page, name) => page.getByRole("button", { name }).click();

async function type(page, source) {
  await page.getByLabel("Program").press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

async function assertInert(page) {
  assert.match(await textOf(page, ".program"), /<\/script><img src=x/);
  assert.match(await textOf(page, "#output"), /<\/script><img src=y>/);
  assert.equal(await page.locator("img[src]").count(), 0);
  assert.match(await page.title(), /rvsim/);
}

test("steps both ways, follows VLEN and the fill, and shares its state", async (t) => {
  const page = await open(t);
  await press(page, "Step");
  await page.keyboard.press("ArrowRight");
  assert.equal(await result(page), "10 20 30 40");
  await press(page, "Back");
  assert.equal(await result(page), "1 2 3 4");
  await choose(page, "VLEN", "512");
  assert.equal(await result(page), "1 2 3 4 5 6 7 8 9 10 -1 -1 -1 -1 -1 -1");
  await choose(page, "Agnostic fill", "undisturbed");
  assert.equal(await result(page), "1 2 3 4 5 6 7 8 9 10 0 0 0 0 0 0");
  await page.waitForURL(/undisturbed/);
  assert.equal(await result(await open(t, page.url())), await result(page));
  await choose(page, "Core", "x60");
  assert.match(await textOf(page, "#step"), /VLMAX=8.*On x60/);
  assert.match(await textOf(page, '#pipeline [aria-current="true"]'), /^vle32/);
});

test("runs what is typed, and marks errors in place", async (t) => {
  const page = await open(t);
  await choose(page, "Language", "s");
  await type(page, "main: nop\nvfrob v1");
  assert.match(await textOf(page, "#problems"), /line 2: .*vfrob/);
  assert.match(await textOf(page, ".cm-lintRange-error"), /vfrob/);
  await type(page, readFileSync(new URL("markup.s", import.meta.url), "utf8"));
  await assertInert(page);
  await page.locator(".cm-lineNumbers").getByText("5", { exact: true }).click();
  assert.equal(await result(page), "1 2 3 0");
});

test("injects the cross-block fault", async (t) => {
  const page = await open(t);
  await choose(page, "Lesson", "14_cross_block_fault");
  await press(page, "Compiler");
  assert.match(await textOf(page, "#verdict"), /Verdict: same/);
  assert.equal(await textOf(page, ".graph .title"), "entry first rank save");
  await choose(page, "Inject a fault", "cross-block-mutate");
  assert.match(await textOf(page, "#verdict"), /Verdict: strict-assert/);
  await choose(page, "Strict asserts", "off");
  assert.match(await textOf(page, "#verdict"), /lane 0 of v8 is wrong/);
});

test("a handout opens from disk, and shows where a lane came from", async (t) => {
  const page = await open(t, pathToFileURL(process.env.HANDOUT).href);
  await assertInert(page);
  await press(page, "vslidedown");
  await page.locator(".lane.result").nth(1).click();
  assert.equal(await textOf(page, ".source.origin"), "2");
  assert.match(await textOf(page, ".why"), /comes from lane 2 of v1/);
});
