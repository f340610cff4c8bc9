import type { Thread } from "@lintel/sdk";
import type { VNode } from "preact";
import type { App } from "../state/app.js";
import type { Session } from "../state/session.js";
import { dollars, short } from "../text/format.js";
import { Dialog, useAnswer } from "./controls.js";

/** A thread's name, model and cost, and what can be done with it as a whole. */
export function DetailsDialog({ app, session, thread, close }: { app: App; session: Session; thread: Thread; close: () => void }): VNode {
  const { client, id: threadId } = session;
  const models = useAnswer(() => client.modelList({ cwd: thread.cwd }), []).value?.data ?? [];
  const { total, contextTokens = 0, modelContextWindow } = thread.tokenUsage ?? {};
  const action = (label: string, run: () => Promise<unknown>): VNode => (
    <button type="button" disabled={Boolean(session.transcript.running)} onClick={() => { close(); void app.attempt(run()); }}>{label}</button>
  );
  return (
    <Dialog title="This thread" close={close}>
      <div class="body">
        <dl>
          <dt><label for="name">Name</label></dt>
          <dd><input id="name" defaultValue={thread.name} placeholder={thread.preview} onChange={(event) => void app.attempt(client.threadNameSet({ threadId, name: event.currentTarget.value }))} /></dd>
          <dt><label for="model">Model</label></dt>
          <dd>
            <select id="model" value={thread.model} disabled={Boolean(session.owner)} onChange={(event) => void app.attempt(client.threadSetupSet({ threadId, model: event.currentTarget.value }))}>
              {[...new Set([thread.model, ...models.map(({ id }) => id)])].map((id) => <option key={id}>{id}</option>)}
            </select>
          </dd>
          <dt>Folder</dt>
          <dd class="mono">{thread.cwd}</dd>
          {total && (
            <>
              <dt>Input</dt>
              <dd>{short(total.inputTokens)} tokens, {short(total.cachedInputTokens)} of them cached</dd>
              <dt>Output</dt>
              <dd>{short(total.outputTokens)} tokens</dd>
              <dt>Cost</dt>
              <dd>{total.cost ? dollars(total.cost) : "The price is not known"}</dd>
            </>
          )}
          {modelContextWindow ? <><dt>Context</dt><dd>{short(contextTokens)} of {short(modelContextWindow)} tokens</dd></> : null}
        </dl>
      </div>
      <footer>
        {action("Review changes", () => client.reviewStart({ threadId, target: { type: "uncommittedChanges" } }))}
        {action("Compact", () => client.call("thread/compact/start", { threadId }))}
        {action("Fork", async () => (location.hash = (await client.threadFork({ threadId, excludeTurns: true })).thread.id))}
        {action("Archive", async () => { await client.threadArchive({ threadId }); location.hash = ""; })}
      </footer>
    </Dialog>
  );
}
