import { asLintelError, LintelError } from "./error.js";
import type { Dial, Link } from "./link.js";
import { Operations } from "./operations.js";
import type { Code, Dialect, Event, InitializeResult, Methods, ThreadRejoinParams, ThreadResult } from "./types.js";

export interface ClientOptions extends Omit<Dialect, "protocol"> {
  /** Names the program to the server and to its other clients. */
  name?: string;
  /** Whether a dropped connection is dialled again, until `close`. It is by default. */
  reconnect?: boolean;
}

export interface Subscriber {
  event(event: Event): void;
  /** No more events will come: of one thread, which could not be rejoined, or without `threadId` of any. */
  lost?(error: LintelError, threadId?: string): void;
}

interface Request {
  id: number;
  method: keyof Methods;
  params: { threadId?: string; unattended?: boolean; maxItems?: number };
  /** How many connections it went out on. */
  sent: number;
  resolve(result: unknown): void;
  reject(error: LintelError): void;
}

interface Response {
  id: number | null;
  result?: unknown;
  error?: { message: string; data?: { code?: Code } };
}

const protocolVersion = 1;
const maxMessageBytes = 32 << 20;
const firstWaitMs = 100;
const longestWaitMs = 5000;
const joining: readonly string[] = ["thread/start", "thread/resume", "thread/fork"];
const leaving: readonly string[] = ["thread/leave", "thread/archive", "thread/delete"];

/** A connection to a server, which outlasts the links that carry it. */
export class Client extends Operations {
  /** What the server last said of itself. */
  server!: InitializeResult;

  readonly #dial: Dial;
  readonly #options: ClientOptions;
  readonly #requests = new Map<number, Request>();
  readonly #joined = new Map<string, ThreadRejoinParams>();
  readonly #subscribers = new Set<Subscriber>();
  // From the clock, so that a page that keeps its clientId over a reload repeats no id.
  #lastId = Date.now() * 1000;
  #link?: Link;
  #up = false;
  #ended?: LintelError;
  #retry?: ReturnType<typeof setTimeout>;

  private constructor(dial: Dial, options: ClientOptions) {
    super();
    this.#dial = dial;
    this.#options = { ...options, clientId: options.clientId ?? crypto.getRandomValues(new Uint32Array(4)).join("-") };
  }

  /** Dials and initializes. Only a connection that has once worked is dialled again. */
  static async connect(dial: Dial, options: ClientOptions = {}): Promise<Client> {
    const client = new Client(dial, options);
    try {
      client.server = await client.#greet();
    } catch (error) {
      await client.close();
      throw error;
    }
    client.#up = true;
    return client;
  }

  /** Performs an operation. While the link is down, it waits. A refusal is a LintelError. */
  call<M extends keyof Methods>(method: M, params: Methods[M]["params"]): Promise<Methods[M]["result"]> {
    return this.#request(method, params, this.#up);
  }

  /** Passes on the events of every joined thread, and `link/changed`, until the returned function is called. */
  subscribe(subscriber: Subscriber): () => void {
    this.#subscribers.add(subscriber);
    return () => this.#subscribers.delete(subscriber);
  }

  /** Ends the connection, and fails all that still waits on it. */
  async close(): Promise<void> {
    await this.#end(new LintelError("failed", "the client is closed"));
  }

  #request<M extends keyof Methods>(method: M, params: Methods[M]["params"], now: boolean): Promise<Methods[M]["result"]> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      const request: Request = { id: ++this.#lastId, method, params: params as Request["params"], sent: 0, resolve, reject };
      // The server's refusal of a longer message has no id, so it could not end this call.
      if (new TextEncoder().encode(encode(request)).length > maxMessageBytes) throw new LintelError("invalid", `${method} is longer than 32 MiB`);
      this.#requests.set(request.id, request);
      if (now) this.#send(request);
    });
  }

  #send(request: Request): void {
    request.sent++;
    this.#link?.send(encode(request));
  }

  async #greet(): Promise<InitializeResult> {
    let link: Link | undefined = undefined;
    link = await this.#dial({
      message: (text) => {
        if (link === this.#link) this.#read(text);
      },
      closed: (reason) => {
        if (link && link === this.#link) this.#dropped(reason);
      },
    });
    if (this.#ended) await link.close();
    this.#link = link;
    const { name = "lintel-sdk", clientId, device, delivery, cwd } = this.#options;
    return this.#request("initialize", { clientInfo: { name }, lintel: { protocol: protocolVersion, clientId, device, delivery, cwd } }, true);
  }

  #read(text: string): void {
    let message: Response | Event;
    try {
      message = JSON.parse(text) as Response | Event;
    } catch {
      void this.#end(new LintelError("failed", `the server does not speak JSON: ${JSON.stringify(text.slice(0, 80))}`));
      return;
    }
    this.#receive(message);
  }

  #receive(message: Response | Event): void {
    if ("method" in message) {
      const joined = this.#joined.get(message.params.threadId);
      if (joined) joined.afterSeq = message.params.seq ?? 0;
      this.#emit(message);
      return;
    }
    const request = this.#requests.get(message.id ?? 0);
    if (!request) return;
    this.#requests.delete(request.id);
    if (message.error) {
      request.reject(new LintelError(message.error.data?.code ?? "failed", message.error.message));
      return;
    }
    if (joining.includes(request.method)) {
      const { unattended, maxItems } = request.params;
      const joined = { threadId: (message.result as ThreadResult).thread.id, unattended, maxItems };
      this.#joined.set(joined.threadId, joined);
      // It may have run for the link that dropped, and then this one has not joined.
      if (request.sent > 1) this.#rejoin(joined);
    } else if (leaving.includes(request.method)) {
      this.#joined.delete(request.params.threadId ?? "");
    }
    request.resolve(message.result);
  }

  #emit(event: Event): void {
    for (const subscriber of [...this.#subscribers]) subscriber.event(event);
  }

  #fail(error: LintelError, which: (request: Request) => boolean): void {
    for (const request of this.#requests.values()) {
      if (which(request)) {
        this.#requests.delete(request.id);
        request.reject(error);
      }
    }
  }

  #dropped(reason: string): void {
    const [error, wasUp] = [new LintelError("failed", reason), this.#up];
    this.#link = undefined;
    this.#up = false;
    this.#fail(error, ({ method }) => method === "initialize" || method === "thread/rejoin");
    if (!wasUp) return;
    if (this.#options.reconnect === false) void this.#end(error);
    else this.#redial(firstWaitMs);
    this.#emit({ method: "link/changed", params: { threadId: "", up: false, reason } });
  }

  #redial(waitMs: number): void {
    if (this.#ended) return;
    this.#retry = setTimeout(() => {
      this.#greet().then(
        (server) => {
          this.#catchUp(server);
        },
        (error: unknown) => {
          // With the link still there, the server has refused this client, and would again.
          if (this.#link) void this.#end(asLintelError(error));
          else this.#redial(Math.min(waitMs * 2, longestWaitMs));
        },
      );
    }, waitMs);
  }

  #catchUp(server: InitializeResult): void {
    if (server.serverId !== this.server.serverId) {
      this.#fail(new LintelError("failed", "the server restarted, so the request may or may not have run"), ({ sent }) => sent > 0);
    }
    const waiting = [...this.#requests.values()];
    this.server = server;
    this.#up = true;
    for (const joined of this.#joined.values()) this.#rejoin(joined);
    for (const request of waiting) this.#send(request);
    this.#emit({ method: "link/changed", params: { threadId: "", up: true } });
  }

  #rejoin(joined: ThreadRejoinParams): void {
    const [link, { threadId }] = [this.#link, joined];
    this.threadRejoin({ ...joined }).catch((cause: unknown) => {
      if (link !== this.#link) return;
      const error = asLintelError(cause);
      this.#joined.delete(threadId);
      this.#emit({ method: "warning", params: { threadId, message: `could not rejoin the thread: ${error.message}` } });
      for (const subscriber of [...this.#subscribers]) subscriber.lost?.(error, threadId);
    });
  }

  async #end(error: LintelError): Promise<void> {
    if (this.#ended) return;
    const link = this.#link;
    this.#ended = error;
    this.#link = undefined;
    clearTimeout(this.#retry);
    this.#fail(error, () => true);
    for (const subscriber of [...this.#subscribers]) subscriber.lost?.(error);
    await link?.close();
  }
}

function encode({ id, method, params }: Request): string {
  return JSON.stringify({ id, method, params });
}
