import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { App } from "../state/app.js";
import type { Session } from "../state/session.js";
import { baseName, titleOf } from "../text/format.js";
import { Activity, TurnStatus } from "./activity.js";
import { Approvals, headline } from "./approval.js";
import { Composer } from "./composer.js";
import { Icon, IconButton } from "./controls.js";
import { Sidebar } from "./sidebar.js";
import { SignIn } from "./signin.js";
import { ThreadView } from "./thread.js";

const narrow = matchMedia("(max-width: 860px)");

function focus(selector: string): void {
  document.querySelector<HTMLElement>(selector)?.focus();
}

export function Page({ app }: { app: App }): VNode {
  const [, redraw] = useState({});
  const [drawer, setDrawer] = useState<boolean>();
  const { session, client } = app;
  const close = (): void => { setDrawer((open) => open && false); };

  useLayoutEffect(() => {
    app.changed = () => { redraw({}); };
    app.changed();
    narrow.addEventListener("change", close);
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") close();
      if (!event.altKey || event.ctrlKey || event.metaKey) return;
      // Where Alt types a letter, as on a Mac, that letter matters more in a field.
      const key = (event.target as Element).matches("input, textarea") ? event.key : event.code.replace("Key", "").toLowerCase();
      const target = { a: ".approval", m: "textarea", t: "main .scroller" }[key];
      if (!target) return;
      event.preventDefault();
      focus(target);
    });
  }, []);
  useLayoutEffect(() => {
    if (drawer !== undefined) focus(drawer ? ".sidebar .narrow" : ".top .narrow");
  }, [drawer]);
  const title = `${[...app.joined.values()].some(({ approvals }) => approvals.length) ? "(!) " : ""}${session?.thread ? `${titleOf(session.thread)} · ` : ""}Lintel`;
  useLayoutEffect(() => void (document.title = title), [title]);

  if (app.link === "signedOut") return <SignIn app={app} />;
  const menu = <IconButton class="narrow" shape="menu" label="Threads" onClick={() => { setDrawer(true); }} />;
  return (
    <div class={drawer ? "page drawer" : "page"}>
      <button type="button" class="skip" onClick={() => { focus(".approval, textarea"); }}>Skip to the message field</button>
      <Sidebar app={app} close={close} />
      <div class="shade" onClick={close} />
      <main inert={drawer}>
        {session ? <ThreadView key={session.id} app={app} session={session} menu={menu} /> : (
          <>
            <header class="top bare">{menu}</header>
            <div class="welcome">
              {client && <><Icon shape="lintel" /><h1>What should change in {baseName(client.server.cwd)}?</h1><p class="mono">{client.server.cwd}</p></>}
            </div>
          </>
        )}
        <Dock app={app} session={session} />
        <p class="unseen" role="status">{session && news(session)}</p>
      </main>
    </div>
  );
}

/** What a screen reader says unasked. Streaming text would never let it finish. */
function news({ approvals: [approval], transcript: { running, rows } }: Session): string {
  const last = rows.at(-1);
  return approval ? headline(approval) : running ? "Lintel is working" : last?.kind === "end" ? `The turn is ${last.turn.status}` : "";
}

function Dock({ app, session }: { app: App; session?: Session }): VNode {
  const parent = session?.thread?.parentThreadId;
  return (
    <div class="dock column">
      {app.link === "down" && <p class="banner warn" role="alert"><span class="spinner" /><span>The connection to Lintel is lost. Trying again…</span></p>}
      {app.error && (
        <p class="banner bad" role="alert">
          <span>{app.error}</span>
          <IconButton shape="close" label="Dismiss" onClick={() => { app.error = undefined; app.changed(); }} />
        </p>
      )}
      {session && <><Activity app={app} session={session} /><Approvals app={app} session={session} /><TurnStatus app={app} session={session} /></>}
      {session?.readOnly ? (
        <p class="banner">
          <span><b>Read only.</b> {session.readOnly}</span>
          {parent ? <a class="button" href={`#${parent}`}>Back to its parent</a> : <button type="button" onClick={() => void app.attempt(session.join())}>Try to open</button>}
        </p>
      ) : app.client && <Composer app={app} />}
    </div>
  );
}
