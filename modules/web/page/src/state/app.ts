import type { Client, Event, Input, ThreadStartParams } from "@lintel/sdk";
import { connect, onSignIn, signIn, takeToken } from "./door.js";
import { afterPaint } from "./paint.js";
import { Session } from "./session.js";
import { Threads } from "./threads.js";

export type Link = "connecting" | "up" | "down" | "signedOut";

const pollMs = 4000;
const frameMs = 16;
const watchSuffix = "/read";

/** The address of a thread that is to be read and not opened, as a subagent's is. */
export function watchLink(threadId: string): string {
  return `#${threadId}${watchSuffix}`;
}

/** All that the page knows. The address's fragment names the thread. */
export class App {
  link: Link = "connecting";
  client?: Client;
  threads?: Threads;
  /** The thread on the screen. */
  session?: Session;
  /** That thread, and others that are busy: leaving one would give up its turn and end its jobs. */
  readonly joined = new Map<string, Session>();
  /** The last failure, until it is dismissed. */
  error?: string;
  /** What the next new thread starts with. */
  setup: ThreadStartParams = {};
  /** Is set by the view. */
  changed: () => void = () => undefined;

  #given = takeToken();
  #entering = false;
  #drawing = false;

  constructor() {
    onSignIn(() => void this.enter());
    addEventListener("hashchange", () => { this.#navigate(); });
    document.addEventListener("visibilitychange", () => { this.#poll(); });
    setInterval(() => { this.#poll(); }, pollMs);
  }

  /** Runs an action, shows its failure, and says whether it worked. */
  async attempt(action: Promise<unknown>): Promise<boolean> {
    this.changed();
    try {
      await action;
      return true;
    } catch (error) {
      this.error = error instanceof Error ? error.message : String(error);
      return false;
    } finally {
      this.changed();
    }
  }

  /** Signs in, and connects if it never has. After that, the client reconnects by itself. */
  async enter(token = this.#given.token): Promise<void> {
    if (this.#entering || this.link === "up") return;
    this.#entering = true;
    try {
      // The secret is nearly always right, so the socket goes first. Its failure does not say why it failed.
      const direct = this.link === "connecting" && !this.#given.ticket ? await connect(token).catch(() => undefined) : undefined;
      const known = Boolean(direct) || (await signIn(token));
      this.#given.token = null;
      if (!known) this.link = "signedOut";
      else if (!this.client) this.#connected(direct ?? (await connect()));
      else if (this.link === "signedOut") this.link = "down";
    } catch {
      if (this.link === "connecting") this.link = "down";
    }
    this.#entering = false;
    this.changed();
  }

  /** Sends input to the thread on the screen, or to a new one. */
  async send(input: Input[], queue: boolean): Promise<void> {
    this.error = undefined;
    if (!this.session && this.client) {
      const { thread } = await this.client.threadStart(this.setup);
      this.session = new Session(this.client, thread.id);
      this.session.opened(thread);
      this.session.ready = true;
      this.joined.set(thread.id, this.session);
      history.pushState(null, "", `#${thread.id}`);
    }
    await this.session?.send(input, queue);
  }

  #connected(client: Client): void {
    this.client = client;
    this.threads = new Threads(client);
    this.link = "up";
    client.subscribe({
      event: (event) => { this.#apply(event); },
      lost: (error, threadId) => {
        if (!threadId) location.reload(); // another version of Lintel answers, and it has another page
        else if (threadId === this.session?.id) void this.attempt(this.session.watch(error.message));
        else this.joined.delete(threadId);
      },
    });
    this.#navigate();
  }

  #navigate(): void {
    const { client, session: before } = this;
    if (!client) return;
    const watched = location.hash.endsWith(watchSuffix);
    const id = location.hash.slice(1).replace(watchSuffix, "");
    const kept = this.joined.get(id);
    const session = (this.session = id ? kept ?? new Session(client, id) : undefined);
    if (session) this.joined.set(id, session);
    if (before) this.#release(before);
    this.error = undefined;
    if (session && !kept && !watched) void this.attempt(session.glimpse());
    const opening = kept ? undefined : watched ? session?.watch("This is a subagent's thread.") : session?.join();
    void this.attempt(opening ?? Promise.resolve()).then((opened) => {
      if (!opened && session && this.session === session) {
        this.session = undefined;
        this.#release(session);
        history.replaceState(null, "", "/");
        this.changed();
      }
      afterPaint(() => { this.#list(); });
    });
  }

  #release(session: Session): void {
    if (session === this.session || (session.busy && !session.readOnly)) return;
    this.joined.delete(session.id);
    // It fails for a thread that was only read, which is as good.
    session.client.threadLeave({ threadId: session.id }).catch(() => undefined);
  }

  #apply(event: Event): void {
    const session = this.joined.get(event.params.threadId);
    if (event.method === "link/changed") {
      this.link = event.params.up ? "up" : "down";
    } else if (session) {
      session.apply(event);
      if (event.method === "thread/changed" && !session.transcript.running) void this.attempt(session.readNewest());
      if (event.method === "thread/changed" || event.method === "turn/completed") this.#list();
      this.#release(session);
    }
    // Events come in bursts, and each drawing needs a layout. A hidden tab has no frames, but its title must change.
    if (this.#drawing) return;
    this.#drawing = true;
    setTimeout(() => {
      this.#drawing = false;
      this.changed();
    }, frameMs);
  }

  #list(): void {
    if (this.threads) void this.attempt(this.threads.refresh());
  }

  /** Looks after what sends no events: a server that is gone, other threads, and a thread that is only read. */
  #poll(): void {
    if (document.hidden) return;
    if (this.link === "down") void this.enter();
    if (this.link !== "up") return;
    this.#list();
    if (this.session?.readOnly && this.session.ready) void this.attempt(this.session.readNewest());
  }
}
