import type { Client, Subscriber } from "./client.js";
import { asLintelError } from "./error.js";
import { follow } from "./follow.js";
import { inputOf, TurnHandle, type Prompt, type TurnOutcome } from "./turn.js";
import type * as p from "./types.js";

/** Answers a question that needs a person. If it throws, the answer is no. */
export type Approver = (question: p.ApprovalRequestedEventParams) => Reply | Promise<Reply>;

type Reply = p.Decision | Omit<p.ApprovalAnswerParams, "threadId" | "approvalId">;

export type TurnOptions = Omit<p.TurnStartParams, "threadId" | "input">;

const refuse: Approver = () => ({ decision: "decline", reason: "this client has nobody to ask" });

/** For each thread of a client, what stops its newest handle. No other answers its questions. */
const attendants = new WeakMap<Client, Map<string, () => void>>();

function dismiss(client: Client, threadId: string): Map<string, () => void> {
  const stops = attendants.get(client) ?? new Map<string, () => void>();
  attendants.set(client, stops);
  stops.get(threadId)?.();
  stops.delete(threadId);
  return stops;
}

/** Opens a new thread. Without `approve`, every question is refused. */
export function startThread(client: Client, params: p.ThreadStartParams = {}, approve = refuse): Promise<ThreadHandle> {
  return follow(client, () => client.threadStart(params), ({ thread }, stop) => new ThreadHandle(client, thread, approve, stop));
}

/** Opens a stored thread, or joins one that is open. Without `approve`, every question is refused. */
export function resumeThread(client: Client, params: p.ThreadResumeParams, approve = refuse): Promise<ThreadHandle> {
  return follow(client, () => client.threadResume(params), ({ thread }, stop) => new ThreadHandle(client, thread, approve, stop));
}

/** An open thread. It answers the thread's questions, but for those of another client's turn. */
export class ThreadHandle implements Subscriber {
  readonly id: string;
  readonly #asked = new Set<string>();
  #mine = true;

  constructor(
    private readonly client: Client,
    /** The thread as it was when it was opened. */
    readonly opened: p.Thread,
    private readonly approve: Approver,
    stop: () => void,
  ) {
    this.id = opened.id;
    dismiss(client, this.id).set(this.id, stop);
  }

  /** Starts a turn, to stream, steer or interrupt. */
  start(prompt: Prompt, options: TurnOptions = {}): Promise<TurnHandle> {
    const params = { ...options, threadId: this.id, input: inputOf(prompt) };
    return follow(this.client, () => this.client.turnStart(params), ({ turn }, stop) => new TurnHandle(this.client, params, turn.id, stop));
  }

  /** Runs a turn to its end. A failed turn throws. */
  async run(prompt: Prompt, options: TurnOptions = {}): Promise<TurnOutcome> {
    return (await this.start(prompt, options)).outcome();
  }

  /** Leaves the thread, so that the server can release it. */
  async leave(): Promise<void> {
    await this.client.threadLeave({ threadId: this.id });
    dismiss(this.client, this.id);
  }

  /** @internal */
  event({ method, params }: p.Event): void {
    if (params.threadId !== this.id) return;
    if (method === "thread/lease/changed") this.#mine = params.lease.mine;
    if (method === "turn/completed") this.#mine = true;
    if (method === "approval/resolved") this.#asked.delete(params.approvalId);
    // A question that is still open is restated after a snapshot.
    if (method === "approval/requested" && this.#mine && !this.#asked.has(params.approvalId)) {
      this.#asked.add(params.approvalId);
      void this.#answer(params);
    }
  }

  async #answer(question: p.ApprovalRequestedEventParams): Promise<void> {
    const send = (reply: Reply): Promise<p.Empty> =>
      this.client.approvalAnswer({ ...(typeof reply === "string" ? { decision: reply } : reply), threadId: this.id, approvalId: question.approvalId });
    try {
      await send(await this.approve(question));
    } catch (error) {
      // If this fails too, the question is gone or has become another client's.
      await send({ decision: "decline", reason: `the client could not answer: ${asLintelError(error).message}` }).catch(() => undefined);
    }
  }
}
