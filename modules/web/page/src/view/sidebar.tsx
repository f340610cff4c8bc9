import type { Thread } from "@lintel/sdk";
import type { VNode } from "preact";
import type { App } from "../state/app.js";
import type { Session } from "../state/session.js";
import { ago, baseName, dollars, titleOf } from "../text/format.js";
import { Icon, IconButton } from "./controls.js";

export function Sidebar({ app, close }: { app: App; close: () => void }): VNode {
  const { threads, session, client } = app;
  const filter = (change: { search?: string; everywhere?: boolean }): void => {
    if (threads) void app.attempt(Object.assign(threads, change).refresh());
  };
  // The thread on the screen is known better than the list knows it, and may be too new for it.
  const current = session?.readOnly ? undefined : session?.thread;
  const stored = threads?.list ?? [];
  const listed = current && !threads?.search && !stored.some(({ id }) => id === current.id) ? [current, ...stored] : stored;
  return (
    <nav class="sidebar" aria-label="Threads">
      <header>
        <span class="brand"><Icon shape="lintel" />Lintel</span>
        <IconButton class="narrow" shape="close" label="Close the list" onClick={close} />
      </header>
      <a class="button" href="#" onClick={close}><Icon shape="plus" />New thread</a>
      <input type="search" aria-label="Search threads" placeholder="Search" value={threads?.search} onInput={(event) => { filter({ search: event.currentTarget.value }); }} />
      <ul>
        {listed.map((thread) => (
          <li key={thread.id}>
            <a href={`#${thread.id}`} aria-current={thread.id === session?.id ? "page" : undefined} onClick={close}>
              <span class="subject">{titleOf(thread.id === current?.id ? current : thread)}</span>
              <Facts thread={thread} joined={app.joined.get(thread.id)} folder={thread.cwd !== client?.server.cwd} />
            </a>
          </li>
        ))}
        {threads?.list && !listed.length && <li class="empty">{threads.search ? "No thread matches." : "No threads yet."}</li>}
        {threads?.more && <li><button type="button" class="rest" onClick={() => void app.attempt(threads.extend())}>Show more</button></li>}
      </ul>
      <footer>
        <label><input type="checkbox" checked={threads?.everywhere} onChange={(event) => { filter({ everywhere: event.currentTarget.checked }); }} /> All folders</label>
        <span class="subject"><span class={`dot ${app.link}`} /> {app.link === "up" ? <><span class="unseen">Connected to </span>{client?.server.host}</> : "Not connected"}</span>
      </footer>
    </nav>
  );
}

function Facts({ thread, joined, folder }: { thread: Thread; joined?: Session; folder: boolean }): VNode {
  const { phase = "idle", tokenUsage } = (!joined?.readOnly && joined?.thread) || thread;
  const facts = [ago(thread.updatedAt), folder && baseName(thread.cwd), tokenUsage?.total.cost && dollars(tokenUsage.total.cost)];
  return (
    <span class="subject meta">
      {phase === "awaitingPermission" || joined?.approvals.length ? <b class="warn">Needs you · </b> : phase !== "idle" && <b class="accent">Working · </b>}
      {facts.filter(Boolean).join(" · ")}
    </span>
  );
}
