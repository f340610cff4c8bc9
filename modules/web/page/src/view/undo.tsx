import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { App } from "../state/app.js";
import type { Session } from "../state/session.js";
import { count, relative } from "../text/format.js";
import { Dialog, Icon, Pending, useAnswer } from "./controls.js";
import { Diffs } from "./diff.js";

/** Shows what an undo or a redo would do, before it does it. */
export function UndoDialog({ app, session, close }: { app: App; session: Session; close: () => void }): VNode {
  const [redo, setRedo] = useState(false);
  const [conversation, setConversation] = useState(false);
  const cwd = session.thread?.cwd;
  const params = { threadId: session.id, redo, files: true, conversation };
  const preview = useAnswer(async () => ({ redo, conversation, ...(await session.client.threadUndo({ ...params, preview: true })) }), [redo, conversation, session.edits]);
  const undo = preview.value?.redo === redo && preview.value.conversation === conversation ? preview.value : undefined;
  const verb = redo ? "Redo" : "Undo";

  const apply = async (): Promise<void> => {
    close();
    const last = session.transcript.lastTurnId;
    const done = await session.client.threadUndo({ ...params, beforeTurnId: redo ? undefined : undo?.turnIds[0] });
    await session.readNewest();
    const { transcript } = session;
    // Files alone have a row of their own, and leave the last turn where it is.
    if (transcript.lastTurnId !== last) transcript.note(`${redo ? "Redid" : "Undid"} ${count(done.turnIds.length, "turn")}, which changed ${count(done.changes?.length ?? 0, "file")}.`);
    if (done.kept?.length) transcript.note(`Left as they are: ${done.kept.map((path) => relative(path, cwd)).join(", ")}.`);
  };
  return (
    <Dialog title={verb} close={close}>
      <div class="body">
        {!undo ? (preview.error ? <p class="empty sentence" role="alert">{preview.error.message}</p> : <Pending />) : (
          <>
            <p>{redo ? "This brings back" : "This takes back"} {count(undo.turnIds.length, "turn")}{undo.changes?.length ? ", with these changes to your files:" : ". No file changes."}</p>
            <Diffs changes={undo.changes ?? []} cwd={cwd} lines={40} />
            {undo.kept?.map((path) => <p class="step warn"><Icon shape="warning" />{relative(path, cwd)} was edited since, and stays as it is.</p>)}
            {undo.notes?.map((note) => <p class="meta sentence">{note}</p>)}
          </>
        )}
      </div>
      <footer>
        {!redo && <label><input type="checkbox" checked={conversation} onChange={(event) => { setConversation(event.currentTarget.checked); }} /> The conversation too</label>}
        <button type="button" onClick={() => { setRedo(!redo); }}>{redo ? "Undo" : "Redo"} instead</button>
        <button type="button" class="primary" disabled={!undo} onClick={() => void app.attempt(apply())}>{verb}</button>
      </footer>
    </Dialog>
  );
}
