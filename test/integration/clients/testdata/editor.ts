// An editor on the official SDK of the Agent Client Protocol. It copies what the agent says to a file.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough, Readable, Writable } from "node:stream";

import * as acp from "@agentclientprotocol/sdk";

const agent = spawn("lintel", ["acp"], { stdio: ["pipe", "pipe", "inherit"] });
agent.stdout.on("data", (chunk: Buffer) => { appendFileSync(process.argv[2], chunk); });
const stream = acp.ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout.pipe(new PassThrough())) as ReadableStream<Uint8Array>);

const cwd = process.cwd();
const updates: acp.SessionUpdate[] = [];
const asked: acp.RequestPermissionRequest[] = [];
const said = (): string => updates.map((u) => (u.sessionUpdate === "agent_message_chunk" && u.content.type === "text" ? u.content.text : "")).join("");
const calls = [
  { name: "update_plan", arguments: { plan: [{ step: "Make it", status: "in_progress" }] } },
  { name: "write_file", arguments: { path: "made", content: "yes\n" } },
  { name: "exec_command", arguments: { cmd: "cat made" } },
  { name: "request_user_input", arguments: { questions: [{ id: "colour", question: "Which colour?" }] } },
];

await acp
  .client({ name: "test" })
  .onNotification("session/update", ({ params }) => void updates.push(params.update))
  .onRequest("session/request_permission", ({ params }) => {
    asked.push(params);
    return { outcome: { outcome: "selected", optionId: params.options.find(({ kind }) => kind === "allow_once")?.optionId ?? "" } };
  })
  .onRequest("elicitation/create", () => ({ action: "accept", content: { colour: "teal" } }))
  .connectWith(stream, async (lintel) => {
    const hello = await lintel.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: { elicitation: { form: {} } } });
    assert.deepEqual([hello.protocolVersion, hello.agentCapabilities?.loadSession], [1, true]);
    const { sessionId, modes } = await lintel.request("session/new", { cwd, mcpServers: [] });
    assert.equal(modes?.currentModeId, "auto");
    await lintel.request("session/set_mode", { sessionId, modeId: "build" });

    const { stopReason } = await lintel.request("session/prompt", { sessionId, prompt: [{ type: "text", text: JSON.stringify({ reasoning: "Hm.", calls }) }] });
    assert.deepEqual([stopReason, asked.length, readFileSync("made", "utf8")], ["end_turn", 1, "yes\n"]);
    assert.deepEqual(asked[0].toolCall.content?.at(-1), { type: "diff", path: join(cwd, "made"), newText: "yes\n" });
    assert.match(said(), /Which colour\? teal/);

    const live = said();
    updates.length = 0;
    assert.equal((await lintel.request("session/list", {})).sessions[0].sessionId, sessionId);
    await lintel.request("session/load", { sessionId, cwd, mcpServers: [] });
    assert.equal(said(), live);
  });
agent.stdin.end();
