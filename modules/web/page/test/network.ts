// Plays a phone on the network, in a namespace whose only other address is 192.0.2.7, across a restart of Lintel.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { networkInterfaces } from "node:os";
import { connect } from "node:tls";
import { button, drive, newPage, see } from "./browser.js";

async function start(): Promise<{ link: string; stop: () => Promise<unknown> }> {
  const lintel = spawn("sh", ["-c", 'exec lintel --cd "$WORK" web --no-open --listen 0.0.0.0 2>&1']);
  process.on("exit", () => lintel.kill());
  let said = "";
  lintel.stdout.on("data", (data: Buffer) => (said += data.toString()));
  while (!/^[0-9a-f]{64}$/m.test(said)) await once(lintel.stdout, "data", { signal: AbortSignal.timeout(20_000) });
  const link = /^https:\/\/192\.0\.2\.7:\d+\/\?token=\w+$/m.exec(said)?.[0];
  assert(link, said);

  const socket = connect({ host: "192.0.2.7", port: Number(new URL(link).port), rejectUnauthorized: false });
  await once(socket, "secureConnect");
  const fingerprint = socket.getPeerCertificate().fingerprint256.replaceAll(":", "").toLowerCase();
  socket.destroy();
  assert(said.includes(fingerprint), said);
  assert.equal((await fetch(link.replace("https", "http"))).status, 400);
  return { link, stop: () => (lintel.kill("SIGINT"), once(lintel, "exit")) };
}

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "this script changes addresses, so it needs a namespace of its own");

await drive(async (browser) => {
  const first = await start();
  const page = await newPage(browser, "phone", first.link);
  await page.goto(first.link);
  await page.getByLabel("Message").fill("Hello over TLS");
  await button(page, "Send").click();
  await see(page, /^Failed/); // no model is there
  await page.getByLabel("Message").fill("A draft");

  // The link falls silent without closing.
  execFileSync("ip", ["address", "del", "192.0.2.7/32", "dev", "lo"]);
  await page.getByText("The connection to Lintel is lost").waitFor({ timeout: 40_000 });
  execFileSync("ip", ["address", "add", "192.0.2.7/32", "dev", "lo"]);
  await page.locator(".dot.up").waitFor({ state: "attached" });

  await first.stop();
  await see(page, "The connection to Lintel is lost");
  const second = await start();
  await page.getByLabel("Link or token").fill(second.link);
  await button(page, "Sign in").click();
  await page.locator(".dot.up").waitFor({ state: "attached" });
  await page.locator(".said", { hasText: "Hello over TLS" }).waitFor();
  assert.equal(await page.getByLabel("Message").inputValue(), "A draft");
  await button(page, "Send").click();
  await page.getByText(/^Failed/).nth(1).waitFor();
  await second.stop();
});
