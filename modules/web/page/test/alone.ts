// Works on a new thread of `lintel web`, mostly by keyboard.

import assert from "node:assert/strict";
import type { Page, WebSocketRoute } from "playwright-core";
import { button, drive, look, newPage, see, setting, type Size } from "./browser.js";

const link = setting("LINK");

async function say(page: Page, text: string, how: "Send" | "Steer" | "Queue" = "Send"): Promise<void> {
  await page.getByLabel("Message").fill(text);
  if (setting("SIZE") === "phone") await button(page, how).click();
  else await page.keyboard.press(how === "Queue" ? "Alt+Enter" : "Enter");
}

async function ended(page: Page, lastWords: string): Promise<void> {
  await page.locator(".row", { hasText: lastWords }).locator("xpath=following-sibling::*[1]").locator(".end").waitFor();
}

async function signIn(page: Page): Promise<void> {
  await page.goto(new URL("/?token=WRONG", link).href);
  await page.getByLabel("Link or token").fill("stale");
  await page.keyboard.press("Enter");
  await see(page, "Lintel did not take that");
  await look(page, "signin");
  await page.getByLabel("Link or token").fill(` ${link} `);
  await page.keyboard.press("Enter");
  await see(page, "What should change in");
  await look(page, "welcome");
}

async function textStaysText(page: Page): Promise<void> {
  await page.getByLabel("Mode").selectOption("build");
  await say(page, "Show <b>markup</b>");
  await ended(page, "The end of the markup");
  await see(page, "<script>document.title = 'ran'</script>");
  await see(page, "Fish & chips");
  assert.equal(await page.locator(".row :is(img, script, iframe, b)").count(), 0);
  const links = await page.locator(".row a").evaluateAll((all) => all.map((a) => a.getAttribute("href")));
  assert.deepEqual(links, ["https://pictures.invalid/secret.png", "https://docs.invalid/"]);
  assert.equal(await page.getByLabel("Mode").inputValue(), "build");
  await look(page, "markup");
}

async function questionSteerAndQueue(page: Page): Promise<void> {
  await see(page, "Which store?");
  await say(page, "Keep it small", "Steer");
  await see(page, "Steering Keep it small");
  await say(page, "Never mind this", "Queue");
  await button(page, "Take out of the queue").click();
  await see(page, "Not sent: Never mind this");
  await say(page, "Then edit", "Queue");
  await see(page, "Queued Then edit");
  await page.getByRole("radio", { name: /SQLite/ }).check();
  await look(page, "question");
  await button(page, "Answer").click();
  await ended(page, "SQLite it is");
  await page.locator(".said", { hasText: "Keep it small" }).waitFor();

  await see(page, "Change this file?");
  assert.equal(await page.locator(".activity .entry").count(), 0);
  await button(page, "Allow").click({ trial: true });
  await look(page, "edit");
  await page.keyboard.press("Alt+a");
  while (!(await page.getByLabel("Reason for declining").evaluate((field) => field === document.activeElement))) await page.keyboard.press("Tab");
  await page.keyboard.type("Wrong name");
  await page.keyboard.press("Enter");
  await ended(page, "I will leave it");
}

async function plan(page: Page): Promise<void> {
  await page.getByLabel("Mode").selectOption("plan");
  await say(page, "Think first");
  await button(page, "Yes, in auto mode").click({ trial: true });
  await look(page, "plan");
  await button(page, "Yes, in build mode").click();
  await ended(page, "I am on it");
  await page.locator(".row").getByRole("heading", { name: "Two halves" }).waitFor();
  assert.equal(await page.getByLabel("Mode").inputValue(), "build");
}

async function interrupt(page: Page): Promise<void> {
  await say(page, "Run for long");
  await see(page, "⟨U+202E⟩");
  await button(page, "Allow").click();
  await page.locator(".output", { hasText: "still going" }).waitFor();
  await look(page, "running");
  if (setting("SIZE") === "phone") await button(page, "Threads").click();
  await page.getByRole("link", { name: "New thread" }).click();
  await see(page, "What should change in");
  await page.goBack();
  await page.locator(".output", { hasText: "still going" }).waitFor();
  await button(page, "Interrupt").click();
  await see(page, /^Interrupted/);
  await see(page, "the turn was interrupted");
  const command = await page.locator(".card", { hasText: "stopped" }).locator(".subject").boundingBox();
  assert(command && command.width > 120, "the reason leaves the command no room");
  await look(page, "stopped");
}

async function subagents(page: Page, cut: (down: boolean) => Promise<void>): Promise<void> {
  await say(page, "Split the work");
  await see(page, "1 of 2");
  await button(page, /^Subagents/).click();
  await button(page, "Next request").click();
  await see(page, "2 of 2");
  await button(page, "Allow").click({ trial: true });
  await look(page, "subagents");
  await button(page, "Allow").click();
  await page.getByText("2 of 2", { exact: true }).waitFor({ state: "detached" });

  await cut(true);
  await see(page, "The connection to Lintel is lost");
  await look(page, "offline");
  await button(page, "Allow").click();
  await cut(false);
  await ended(page, "Both are finished");
  await page.getByRole("link", { name: "left" }).click();
  await see(page, "Read only");
  await see(page, "My half is finished");
  await page.getByRole("link", { name: "Back to its parent" }).click();
  await ended(page, "Both are finished");
}

await drive(async (browser) => {
  const page = await newPage(browser, setting("SIZE") as Size, link);
  let [socket, down] = [undefined as WebSocketRoute | undefined, false];
  let joinable = Promise.resolve();
  await page.routeWebSocket(/\/rpc$/, async (route) => {
    if (down) return route.close();
    const server = (socket = route).connectToServer();
    route.onMessage(async (message) => {
      if (message.includes('"thread/resume"')) await joinable;
      server.send(message);
    });
  });

  await signIn(page);
  await textStaysText(page);

  // The thread can be read and written to before the engine has opened it.
  let open = (): void => undefined;
  joinable = new Promise((resolve) => (open = resolve));
  await page.reload();
  await ended(page, "The end of the markup");
  await say(page, "Ask me");
  open();

  await questionSteerAndQueue(page);
  await plan(page);
  await interrupt(page);
  await subagents(page, async (cut) => {
    down = cut;
    if (cut) await socket?.close();
  });

  const threadId = new URL(page.url()).hash.slice(1);
  const complete = (item: object): void => socket?.send(JSON.stringify({ method: "item/completed", params: { threadId, item } }));
  complete({ id: "new", type: "hologram", depth: "<i>3</i>" });
  await see(page, '"depth": "<i>3</i>"');
  complete({ id: "failed", type: "contextCompaction", tokensBefore: 9000 });
  await see(page, "The history was not compacted");
  complete({ id: "note", type: "dynamicToolCall", tool: "memory_save", verb: "Remember", subject: "tabs: Indent with tabs\nAlso in YAML.", status: "completed" });
  await page.locator(".block", { hasText: "Also in YAML." }).waitFor();
  complete({ id: "edit", type: "fileChange", agent: "left", status: "completed", changes: [{ path: "left.go", kind: { type: "add" }, diff: "@@ -0,0 +1 @@\n+package left\n" }] });
  await see(page, "by left");
  await look(page, "items");

  // A server's form shows its message, and its fields may be optional.
  const form = { threadId, approvalId: "form", reason: "The MCP server db asks: Drop the table?", questions: [{ id: "note", header: "Note", question: "Note (optional)" }] };
  socket?.send(JSON.stringify({ method: "approval/requested", params: form }));
  await see(page, form.reason);
  await button(page, "Answer").click({ trial: true });
  socket?.send(JSON.stringify({ method: "approval/resolved", params: { threadId, approvalId: "form", decision: "decline" } }));
  await button(page, "Answer").waitFor({ state: "detached" });

  await button(page, "Thread details").click();
  await page.getByLabel("Name").fill("A tour");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "A tour", includeHidden: true }).waitFor();
  await look(page, "details");
  await page.keyboard.press("Escape");
  await page.locator(":focus").and(button(page, "Thread details")).waitFor();

  await page.evaluate(async () => (await navigator.serviceWorker.ready).scope);
  const { installabilityErrors } = await (await page.context().newCDPSession(page)).send("Page.getInstallabilityErrors");
  assert.deepEqual(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"), []);
});
