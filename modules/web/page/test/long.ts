// Scrolls through a thread that is too long to be drawn, or read from the server, at once.

import assert from "node:assert/strict";
import { button, drive, look, newPage, see, setting, type Size } from "./browser.js";

const [link, turns] = [setting("LINK"), Number(setting("TURNS"))];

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

  // Each step must move what is in view by just that step, while rows are added and dropped around it.
  const { seen, most, jumps } = await page.locator(".scroller").evaluate(async (box) => {
    const frame = (): Promise<unknown> => new Promise(requestAnimationFrame);
    const seen = new Set<string>();
    let [most, jumps] = [0, 0];
    while (box.scrollTop > 0 || box.querySelector(".empty")) {
      const row = [...box.querySelectorAll(".row")].find((row) => row.getBoundingClientRect().bottom > box.getBoundingClientRect().top) ?? box;
      const [before, step] = [row.getBoundingClientRect().top, Math.min(box.scrollTop, 300)];
      box.scrollTop -= step;
      await frame().then(frame);
      if (Math.abs(row.getBoundingClientRect().top - before - step) > 2) jumps++;
      for (const said of box.querySelectorAll(".said p")) seen.add(said.textContent);
      most = Math.max(most, box.querySelectorAll(".row").length);
    }
    return { seen: seen.size, most, jumps };
  });
  assert.deepEqual({ seen, jumps }, { seen: turns, jumps: 0 });
  assert(most < 60, `${String(most)} rows were drawn at once`);
  await look(page, "long");

  await button(page, "Latest").click();
  await see(page, `Finished Task ${String(turns)}.`);
  await button(page, "Undo or redo").click();
  await page.getByLabel("The conversation too").check();
  await button(page, "Undo").click();
  await page.getByText(`Finished Task ${String(turns)}.`).waitFor({ state: "detached" });
  await see(page, `Finished Task ${String(turns - 1)}.`);
});
