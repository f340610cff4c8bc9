// Runs a task in the current folder, and then asks for a report as JSON.
//
//     cd examples/typescript && npm install && npx tsc
//     node dist/main.js "Add a changelog"

import { launch, startThread, type Approver } from "@lintel/sdk/node";

const report = {
  type: "object",
  properties: { files: { type: "array", items: { type: "string" } } },
  required: ["files"],
  additionalProperties: false,
};

/** Allows edits, and nothing else that needs a yes. */
const editsOnly: Approver = (question) => (question.changes ? "accept" : "decline");

const client = await launch();
try {
  const thread = await startThread(client, { mode: "build" }, editsOnly);

  const turn = await thread.start(process.argv.slice(2).join(" "));
  for await (const event of turn) {
    if (event.method === "item/agentMessage/delta") process.stdout.write(event.params.delta);
  }
  console.log(`\n${(await turn.outcome()).turn.status}`);

  const { output } = await thread.run("Which files did you change?", { outputSchema: report });
  console.log(JSON.stringify(output));
} finally {
  await client.close();
}
