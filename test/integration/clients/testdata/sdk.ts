// The TypeScript SDK with a server of its own.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";

import { launch, resumeThread, startThread } from "@lintel/sdk/node";

import { run, say } from "./puppet.js";

let client = await launch();

// Questions are refused by default, and by an approver that throws or talks nonsense.
const plain = await startThread(client, { mode: "build" });
assert.match((await plain.run(run("touch made"))).text, /nobody to ask/);
const broken = await startThread(client, { mode: "build" }, () => Promise.reject(new Error("no screen")));
assert.match((await broken.run(run("touch made"))).text, /no screen/);
const confused = await startThread(client, { mode: "build" }, () => "yes" as "accept");
assert.match((await confused.run(run("touch made"))).text, /could not answer/);
assert.ok(!existsSync("made"));

// Steering arrives at the model's next step.
const thread = await startThread(client, { mode: "build" }, async ({ threadId, command }) => {
  assert.equal(command, "touch made");
  await steered.steer("And be brief.");
  return threadId === thread.id ? "accept" : "decline";
});
const steered = await thread.start(run("touch made"));
assert.match((await steered.outcome()).text, /And be brief/);
assert.ok(existsSync("made"));

const stalled = await thread.start(say("Wait", { break: "stall" }));
await assert.rejects(thread.start("Busy?"), { code: "conflict" });
for await (const { method } of stalled) if (method === "item/agentMessage/delta") await stalled.interrupt();
assert.equal((await stalled.outcome()).turn.status, "interrupted");

// Threads side by side get their own text, whole.
await Promise.all([plain, broken, confused].map(async (each) => {
  const text = `${each.id} é😀\u2028\n`.repeat(2000);
  let streamed = "";
  for await (const event of await each.start(say(text, { deltas: 500 }))) if (event.method === "item/agentMessage/delta") streamed += event.params.delta;
  assert.equal(streamed, text);
}));

const outputSchema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
assert.deepEqual((await thread.run(say('{"n":7}'), { outputSchema })).output, { n: 7 });
await assert.rejects(plain.run(JSON.stringify({ status: 400, body: '{"error":{"message":"too rude"}}' })), /too rude/);
await assert.rejects(thread.run("x".repeat(33 << 20)), { code: "invalid" });
await assert.rejects(resumeThread(client, { threadId: "unknown" }), { code: "notFound" });

// Closing ends whatever waits.
const last = (await broken.start(say("Wait", { break: "stall" }))).outcome().catch(String);
await client.close();
assert.equal(await last, "LintelError: the client is closed");
await assert.rejects(client.threadList({}), /closed/);

client = await launch();
const resumed = await resumeThread(client, { threadId: thread.id });
assert.equal(resumed.opened.turns?.length, 3);
assert.match((await resumed.run("Again.")).text, /Again/);
await resumed.leave();

// Only the newest handle of a thread answers.
let askedEarlier = 0;
const earlier = await startThread(client, { mode: "build" }, () => (askedEarlier++, "accept"));
await (await resumeThread(client, { threadId: earlier.id })).run(run("touch made"));
assert.equal(askedEarlier, 0);
await client.close();

await assert.rejects(launch({ command: "./absent" }), /start \.\/absent/);
await assert.rejects(launch({ args: ["--nonsense"] }), /unknown flag: --nonsense/);
await assert.rejects(launch({ args: ["--help"] }), /does not speak JSON/);
