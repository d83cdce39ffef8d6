// Run by TestPagesInChromium in cmd/rvsim, which serves the playground and writes the handout.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const browser = await launch();
const context = await browser.newContext();
after(() => browser.close());

async function open(t, url = process.env.PLAYGROUND) {
  const page = await context.newPage();
  page.setDefaultTimeout(120_000); // for a busy machine
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  await page.locator("#step, #verdict").waitFor();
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
  assert.equal(await result(page), "1 2 3 4 5 6 7 8 9 10 -1 -1");
  await choose(page, "Agnostic fill", "undisturbed");
  assert.equal(await result(page), "1 2 3 4 5 6 7 8 9 10 0 0");
  await page.waitForURL(/#v=1&.*undisturbed/);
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
  assert.match(await textOf(page, ".cm-line.current"), /vmv\.s\.x/);
});

test("shows the findings of check in place, after the result", async (t) => {
  const page = await open(t);
  await page.locator("#portability").getByText("No findings").waitFor();
  const held = new Promise((resolve) => page.route("**/api/check", resolve));
  await choose(page, "Lesson", "12_vill");
  assert.match(await textOf(page, "#output"), /illegal instruction/);
  await (await held).continue();
  assert.match(await page.locator("#portability summary").textContent(), /vill/);
  assert.match(await textOf(page, ".cm-lintRange-warning"), /e64, mf2/);
});

// These links must never be changed: people keep the like.
test("opens links of format 1", async (t) => {
  const lanes = await open(
    t,
    `${process.env.PLAYGROUND}#v=1&view=lanes&step=1&vlen=256&agnostic=undisturbed&vl_policy=half&core=&naive=false` +
      "&fault=&no_strict=false&language=s&source=.globl+main%0Amain%3A+vsetivli+t0%2C+6%2C+e64%2C+m1%2C+ta%2C+ma%0Avid.v+v1%0Aret",
  );
  assert.equal(await result(lanes), "0 1 2 0");

  const compiler = await open(
    t,
    `${process.env.PLAYGROUND}#v=1&view=compiler&step=0&vlen=128&agnostic=ones&vl_policy=max&core=x60&naive=true` +
      "&fault=cross-block-mutate&no_strict=true&language=c&source=int+main%28void%29+%7B%7D",
  );
  const chosen = await compiler.locator("select").evaluateAll((menus) => menus.map((menu) => menu.value));
  assert.deepEqual(chosen.slice(-4), ["naive", "x60", "cross-block-mutate", "off"]);

  await lanes.goto(lanes.url().replace("#v=1", "#v=99"));
  await lanes.getByText("This link is from a later rvsim").waitFor();
});

test("a handout opens from disk, and shows where a lane came from", async (t) => {
  const page = await open(t, pathToFileURL(process.env.HANDOUT).href);
  await assertInert(page);
  await press(page, "vslidedown");
  await page.locator(".lane.result").nth(1).click();
  assert.equal(await textOf(page, ".source.origin"), "2");
  assert.match(await textOf(page, ".why"), /comes from lane 2 of v1/);
});
