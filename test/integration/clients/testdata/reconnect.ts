// The TypeScript SDK over a WebSocket that drops.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

import { Client, startThread, webSocket, type Dial } from "@lintel/sdk";

import { run, say } from "./puppet.js";

const token = "a-token-for-this-test-0123456789";

async function serve(): Promise<{ url: string; kill: () => Promise<unknown> }> {
  const env = { ...process.env, LINTEL_SERVER_TOKEN: token };
  const child = spawn("lintel", ["app-server", "--listen", "ws://127.0.0.1:0"], { env, stdio: ["ignore", "ignore", "pipe"] });
  process.on("exit", () => child.kill("SIGKILL"));
  const [line] = (await once(createInterface({ input: child.stderr }), "line")) as [string];
  return { url: `ws://${String(/127\.0\.0\.1:\d+/.exec(line))}/rpc`, kill: () => (child.kill("SIGKILL"), once(child, "exit")) };
}

let server = await serve();
// Node's WebSocket takes headers where a browser's takes protocols.
const dial = (secret: string): Dial => webSocket(() => new WebSocket(server.url, { headers: { authorization: `Bearer ${secret}` } } as never));

/** The link drops, and loses the message, when one holds the first of these texts. */
const drops: string[] = [];
const unreliable: Dial = async (receiver) => {
  let dead = false;
  const link = await dial(token)({
    message(text) {
      if (dead) return;
      if (drops.length === 0 || !text.includes(drops[0])) {
        receiver.message(text);
        return;
      }
      drops.shift();
      dead = true;
      void link.close();
    },
    closed: (reason) => { receiver.closed(reason); },
  });
  return link;
};

await assert.rejects(Client.connect(dial("wrong")), /refused/);
const client = await Client.connect(unreliable);
const links: boolean[] = [];
client.subscribe({ event: ({ method, params }) => method === "link/changed" && links.push(params.up) });

// A lost answer starts no second thread or turn, and a lost question is still asked once.
let asked = 0;
drops.push('"result":{"thread"');
const thread = await startThread(client, { mode: "build" }, () => (asked++, "accept"));
drops.push('"result":{"turn"', "approval/requested", '"serverId"', "turn/completed");
await thread.run(run("echo once >> log"));
assert.deepEqual([asked, drops, readFileSync("log", "utf8")], [1, [], "once\n"]);
assert.equal((await client.threadList({})).data.length, 1);
assert.deepEqual(links, [false, true, false, true, false, true, false, true]);

// Text has no gap and no repeat.
const text = Array.from({ length: 5000 }, (_, n) => n).join(" ");
drops.push("agentMessage/delta", "item/completed");
let streamed = "";
for await (const event of await thread.start(say(text, { deltas: 1000 }))) if (event.method === "item/agentMessage/delta") streamed += event.params.delta;
assert.deepEqual([streamed, drops], [text, []]);

// After a restart, the turn that died with the server ends, one of a thread that is gone fails, and work goes on.
const fleeting = await (await startThread(client, { ephemeral: true })).start(say("Wait", { break: "stall" }));
const stalled = await thread.start(say("Wait", { break: "stall" }));
for (const turn of [fleeting, stalled]) for await (const { method } of turn) if (method === "item/agentMessage/delta") break;
await server.kill();
server = await serve();
await assert.rejects(fleeting.outcome(), { code: "notFound" });
assert.equal((await stalled.outcome()).turn.status, "interrupted");
assert.match((await thread.run("Again.")).text, /Again/);

await client.close();
await server.kill();
