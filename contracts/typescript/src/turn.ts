import type { Client, Subscriber } from "./client.js";
import { LintelError } from "./error.js";
import type * as p from "./types.js";

/** Text, or pieces of text and images. */
export type Prompt = string | p.Input[];

/** What a turn came to. */
export interface TurnOutcome {
  /** Its status is completed or interrupted. */
  turn: p.Turn;
  items: p.Item[];
  /** The model's last message. */
  text: string;
  /** That message parsed, if the turn had an `outputSchema` and completed. The server has checked that it fits. */
  output?: unknown;
}

export function inputOf(prompt: Prompt): p.Input[] {
  return typeof prompt === "string" ? [{ type: "text", text: prompt }] : prompt;
}

/** A turn that runs or waits. Iterate over it for its events, which end with the turn. */
export class TurnHandle implements Subscriber, AsyncIterable<p.Event> {
  #unread: p.Event[] = [];
  #items: p.Item[] = [];
  #end?: p.Turn | LintelError;
  /** Until the link has dropped, a snapshot that lacks the turn is only older than it. */
  #dropped = false;
  readonly #waiting: (() => void)[] = [];

  constructor(
    private readonly client: Client,
    private readonly params: p.TurnStartParams,
    readonly id: string,
    private readonly stop: () => void,
  ) {}

  /** Adds input for the model's next step. */
  async steer(prompt: Prompt): Promise<void> {
    await this.client.turnSteer({ threadId: this.params.threadId, expectedTurnId: this.id, input: inputOf(prompt) });
  }

  /** Asks the turn to end. */
  async interrupt(): Promise<void> {
    await this.client.turnInterrupt({ threadId: this.params.threadId, turnId: this.id });
  }

  /** Waits for the turn's end. A failed turn throws. */
  async outcome(): Promise<TurnOutcome> {
    while (!this.#end) await this.#news();
    const turn = this.#end;
    if (turn instanceof LintelError) throw turn;
    if (turn.status === "failed") throw new LintelError(turn.error?.code ?? "failed", turn.error?.message ?? "the turn failed");
    const text = this.#items.flatMap((item) => (item.type === "agentMessage" && !item.abandoned ? [item.text] : [])).at(-1) ?? "";
    const structured = this.params.outputSchema !== undefined && turn.status === "completed";
    return { turn, items: this.#items, text, ...(structured && { output: JSON.parse(text) as unknown }) };
  }

  async *[Symbol.asyncIterator](): AsyncIterator<p.Event> {
    while (this.#unread.length > 0 || !this.#end) {
      if (this.#unread.length === 0) await this.#news();
      const batch = this.#unread;
      this.#unread = [];
      yield* batch;
    }
    if (this.#end instanceof LintelError) throw this.#end;
  }

  /** @internal */
  event(event: p.Event): void {
    const { method, params } = event;
    if (method === "link/changed") this.#dropped = true;
    if (this.#end || params.threadId !== this.params.threadId) return;
    if (method === "thread/snapshot") {
      const turn = params.thread.turns?.find(({ id }) => id === this.id);
      if (turn) this.#items = [...(turn.items ?? [])];
      if (turn && turn.status !== "inProgress") this.#end = turn;
      if (!turn && this.#dropped && params.thread.phase === "idle") this.#end = new LintelError("notFound", "the server no longer has the turn");
    } else if (params.turnId !== this.id) {
      return;
    } else if (method === "item/completed") {
      const open = this.#items.findIndex(({ id }) => id === params.item.id);
      this.#items[open < 0 ? this.#items.length : open] = params.item;
    } else if (method === "turn/completed") {
      this.#end = params.turn;
    }
    this.#unread.push(event);
    this.#wake();
  }

  /** @internal */
  lost(error: LintelError, threadId = this.params.threadId): void {
    if (threadId === this.params.threadId) this.#end ??= error;
    this.#wake();
  }

  #news(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  #wake(): void {
    if (this.#end) this.stop();
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}
