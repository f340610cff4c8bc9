import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { App } from "../state/app.js";
import type { Session } from "../state/session.js";
import { baseName, dollars, short, titleOf } from "../text/format.js";
import { ArchitectureView } from "./architecture.js";
import { Changes } from "./changes.js";
import { IconButton, Pending } from "./controls.js";
import { DetailsDialog } from "./details.js";
import { Transcript } from "./transcript.js";
import { UndoDialog } from "./undo.js";

const views = ["Thread", "Changes", "Architecture"] as const;

/** A thread's header, and one of its three views. */
export function ThreadView({ app, session, menu }: { app: App; session: Session; menu: VNode }): VNode {
  const [view, setView] = useState<(typeof views)[number]>("Thread");
  const [dialog, setDialog] = useState<"undo" | "details">();
  const close = (): void => { setDialog(undefined); };
  useLayoutEffect(() => {
    const back = (): void => { setView("Thread"); };
    addEventListener("sent", back);
    return () => { removeEventListener("sent", back); };
  }, []);

  const { thread } = session;
  const { total, contextTokens, modelContextWindow } = thread?.tokenUsage ?? {};
  const facts = [
    baseName(thread?.cwd),
    total?.cost ? dollars(total.cost) : total?.totalTokens && `${short(total.totalTokens)} tokens`,
    contextTokens && modelContextWindow && `${String(Math.ceil((100 * contextTokens) / modelContextWindow))}% context`,
  ];
  const locked = !session.ready || Boolean(session.readOnly);
  return (
    <>
      <header class="top">
        {menu}
        <div class="title">
          <h1 class="subject">{thread && titleOf(thread)}</h1>
          <span class="subject meta">{facts.filter(Boolean).join(" · ")}{thread?.model && <span class="model"> · {thread.model}</span>}</span>
        </div>
        <div class="views" role="group" aria-label="View">
          {views.map((name) => <button type="button" aria-pressed={name === view} onClick={() => { setView(name); }}>{name}</button>)}
        </div>
        <IconButton shape="undo" label="Undo or redo" disabled={locked || Boolean(session.transcript.running)} onClick={() => { setDialog("undo"); }} />
        <IconButton shape="more" label="Thread details" disabled={locked} onClick={() => { setDialog("details"); }} />
      </header>
      {!session.ready && (view !== "Thread" || !session.transcript.rows.length) ? <div class="scroller"><Pending /></div> : view === "Thread" ? <Transcript app={app} session={session} /> : (
        <div key={view} class="scroller" tabIndex={0} role="region" aria-label={view}>
          <div class="column wide stack">{view === "Changes" ? <Changes session={session} /> : <ArchitectureView session={session} />}</div>
        </div>
      )}
      {dialog === "undo" && <UndoDialog app={app} session={session} close={close} />}
      {dialog === "details" && thread && <DetailsDialog app={app} session={session} thread={thread} close={close} />}
    </>
  );
}
