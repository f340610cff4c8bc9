// Joins a turn that the TUI started and that waits for an approval, takes it over, and sees it through.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { button, drive, look, newPage, see, setting, type Size } from "./browser.js";

const [link, size] = [setting("LINK"), setting("SIZE") as Size];
const order = (): string => readFileSync(`${setting("WORK")}/orders/domain/order.go`, "utf8");

function terminalShows(text: RegExp): void {
  const screen = (): string => execFileSync("tmux", ["-u", "-S", setting("TMUX_SOCKET"), "capture-pane", "-p", "-J"], { encoding: "utf8" });
  for (const end = Date.now() + 20_000; !text.test(screen());) assert(Date.now() < end, `the terminal lacks ${String(text)}:\n${screen()}`);
}

await drive(async (browser) => {
  const page = await newPage(browser, size, link);
  await page.goto(link);
  const approval = page.getByRole("region", { name: "Approval" });
  await approval.getByText("sh ./release-check.sh").first().waitFor();
  assert.doesNotMatch(page.url(), /token/);
  assert.deepEqual(await page.context().cookies(), []);

  await see(page, "Controlled from terminal at");
  assert.equal(await button(page, /^(Allow|Interrupt)$/).count(), 0);
  assert.match(await page.locator(".gate").innerText(), /Rule\s+\S+.*Place\s+orders\/domain\/order\.go:\d+.*Fix\s+\S/s);
  await look(page, "observing");

  await button(page, "Take over").click();
  terminalShows(size === "phone" ? /phone/ : /browser/);
  await page.reload();
  await button(page, "Allow").click({ trial: true });
  await look(page, "approval");
  await button(page, "Allow").click();

  await see(page, /^Done · .* · \$0\.\d+/);
  await see(page, "release check passed");
  await page.getByRole("cell", { name: "rounds down" }).waitFor();
  terminalShows(/off the total/);
  await look(page, "done");
  await button(page, /all done$/).click();
  await page.locator(".gate").scrollIntoViewIfNeeded();
  await look(page, "refusal");
  await button(page, /all done$/).click();

  await button(page, "Changes").click();
  await see(page, "This thread has changed 1 file");
  await look(page, "changes");
  await button(page, "Architecture").click();
  await button(page, "billing").waitFor();
  await button(page, "orders, changed").click();
  await see(page, "checkout-team");
  await look(page, "architecture");
  await button(page, "Thread").click();

  await button(page, "Undo or redo").click();
  await see(page, "This takes back 1 turn");
  await look(page, "undo");
  assert.match(order(), /Discount/);
  await button(page, "Undo").click();
  await see(page, "Undone: 1 file");
  terminalShows(/Undone\./);
  assert.doesNotMatch(order(), /Discount/);
  await button(page, "Undo or redo").click();
  await button(page, "Redo instead").click();
  await button(page, "Redo").click();
  for (const reloaded of [false, true]) {
    if (reloaded) await page.reload();
    await see(page, "Redone: 1 file");
    assert.match((await page.locator(".end, .step.warn").allInnerTexts()).join("\n"), /^Done .*\nUndone: 1 file\nRedone: 1 file$/);
  }
  assert.match(order(), /Discount/);
  await look(page, "restored");

  await page.getByLabel("Message").fill("Thanks from the page");
  await button(page, "Send").click();
  await see(page, "You are welcome.");
  terminalShows(/Thanks from the page[^]*You are welcome\./);
  if (size === "phone") {
    await button(page, "Threads").click();
    await look(page, "threads");
  }
  await page.getByRole("link", { name: /Add a discount/ }).waitFor();
});
