// Scrolls through a thread that is too long to be drawn, or read from the server, at once.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { button, drive, look, newPage, see, setting, type Size } from "./browser.js";

const [link, turns, calls] = [setting("TICKET"), Number(setting("TURNS")), Number(setting("CALLS"))];

/**
 * Scrolls to the start, and gives the text of each row that has a selector, from the top. Each step must move
 * what is in view by just that step, while rows are added and dropped around it.
 */
async function scrollUp(page: Page, selector: string): Promise<string[]> {
  const { seen, most, jumps, repeats } = await page.locator(".scroller").evaluate(async (box, selector) => {
    const frame = (): Promise<unknown> => new Promise(requestAnimationFrame);
    const seen = new Set<string>();
    let [most, jumps, repeats] = [0, 0, 0];
    while (box.scrollTop > 0 || box.querySelector(".empty")) {
      const row = [...box.querySelectorAll(".row")].find((row) => row.getBoundingClientRect().bottom > box.getBoundingClientRect().top) ?? box;
      const [before, step] = [row.getBoundingClientRect().top, Math.min(box.scrollTop, 300)];
      box.scrollTop -= step;
      await frame().then(frame);
      if (Math.abs(row.getBoundingClientRect().top - before - step) > 2) jumps++;
      const texts = [...box.querySelectorAll(selector)].map((found) => found.textContent).reverse();
      for (const text of texts) seen.add(text);
      repeats += texts.length - new Set(texts).size;
      most = Math.max(most, box.querySelectorAll(".row").length);
    }
    return { seen: [...seen].reverse(), most, jumps, repeats };
  }, selector);
  assert.deepEqual({ jumps, repeats }, { jumps: 0, repeats: 0 });
  assert(most < 60, `${String(most)} rows were drawn at once`);
  return seen;
}

await drive(async (browser) => {
  const page = await newPage(browser, setting("SIZE") as Size, link);
  await page.goto(link);
  for (let turn = 1; turn <= turns; turn++) {
    await page.getByLabel("Message").fill(`Task ${String(turn)}.`);
    await button(page, "Send").click();
    await see(page, `Finished Task ${String(turn)}.`);
    await button(page, "Send").waitFor();
  }
  await page.reload();
  await see(page, `Finished Task ${String(turns)}.`);

  assert.equal((await scrollUp(page, ".said p")).length, turns);
  await look(page, "long");

  await button(page, "Latest").click();
  await see(page, `Finished Task ${String(turns)}.`);
  await button(page, "Undo or redo").click();
  await page.getByLabel("The conversation too").check();
  await button(page, "Undo").click();
  await page.getByText(`Finished Task ${String(turns)}.`).waitFor({ state: "detached" });
  await see(page, `Finished Task ${String(turns - 1)}.`);

  // One turn is longer than a page, and still runs.
  await page.getByLabel("Message").fill("A long task.");
  await button(page, "Send").click();
  await see(page, "Still at it.");
  let received = "";
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => (received += payload.toString())));
  await page.reload();
  await see(page, "Still at it.");
  await look(page, "long-running");
  assert(received.includes("Still at it.") && !received.includes("A long task."), "the turn was sent whole");
  const seen = await scrollUp(page, ".said p, .call .subject");
  assert.equal(seen.slice(seen.indexOf("A long task.") + 1).length, calls);
  assert.equal(seen[0], "Task 1.");
  await button(page, "Latest").click();
  await button(page, "Interrupt").click();
  await see(page, /^Interrupted/);
});
