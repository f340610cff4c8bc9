// Drives the program named by the first argument through OpenAI's Codex SDK, and prints what it saw.
const [program, sdk, baseUrl, workingDirectory, image] = process.argv.slice(2);
const { Codex } = await import(sdk);

const codex = new Codex({ codexPathOverride: program, baseUrl, apiKey: "sdk-key-0123456789" });
const options = {
  model: "gpt-5.5",
  workingDirectory,
  skipGitRepoCheck: true,
  sandboxMode: "workspace-write",
  approvalPolicy: "never",
  modelReasoningEffort: "low",
  networkAccessEnabled: false,
  webSearchMode: "disabled",
  additionalDirectories: [workingDirectory],
};

const thread = codex.startThread(options);
const { events } = await thread.runStreamed([{ type: "text", text: "Make a file." }, { type: "local_image", path: image }]);
for await (const event of events) {
  console.log(event.type, event.item?.type ?? "", event.item?.status ?? "");
}

const outputSchema = { type: "object", properties: { made: { type: "boolean" } }, required: ["made"], additionalProperties: false };
const turn = await codex.resumeThread(thread.id, options).run("Is it made?", { outputSchema });
console.log("made:", JSON.parse(turn.finalResponse).made, "counted:", turn.usage.input_tokens > 0);

await codex.resumeThread(thread.id, options).run("Fail.").catch((error) => console.log("failed:", /too rude/.test(error.message)));
