import { LintelError, type Client } from "@lintel/sdk";
import type * as p from "@lintel/sdk";
import { Transcript } from "./transcript.js";

/** Input that the engine has taken and the model has not yet seen. Without a turn of its own, it steers the running one. */
export interface Waiting {
  text: string;
  turnId?: string;
}

/** How many items are read for the first screen, and for each later page. */
const [firstItems, pageItems] = [40, 200];

export function textOf(input: p.Input[]): string {
  return input.flatMap((piece) => piece.text ?? []).join("\n");
}

/** One thread as this page knows it. */
export class Session {
  readonly transcript = new Transcript();
  thread?: p.Thread;
  /** Whether the newest turns have been read. */
  ready = false;
  /** Why the thread can only be read. */
  readOnly?: string;
  /** The cursor of what is not read yet. */
  earlier?: string;
  /** Rises whenever the thread's files may have changed. */
  edits = 0;

  approvals: p.ApprovalRequestedEventParams[] = [];
  waiting: Waiting[] = [];
  plan: p.PlanStep[] = [];
  jobs: p.Job[] = [];
  readonly agents = new Map<string, p.Subagent>();
  retry?: p.RetryingEventParams;
  workflow?: p.WorkflowRun;

  #joining?: Promise<void>;
  #lease?: p.Lease;
  /** The cursor that is being read. */
  #reading?: string;

  constructor(
    readonly client: Client,
    readonly id: string,
  ) {}

  /** The lease, if another client owns the running turn. */
  get owner(): p.Lease | undefined {
    return this.#lease?.runId === this.transcript.running?.id && !this.#lease?.mine ? this.#lease : undefined;
  }

  /** Whether anything goes on in the thread. */
  get busy(): boolean {
    const working = [...this.agents.values()].some(({ status }) => status === "running" || status === "pendingInit");
    return working || Boolean(this.transcript.running) || this.jobs.length + this.waiting.length > 0 || this.thread?.goal?.status === "active";
  }

  /** Joins the thread, or if that cannot be, reads it. */
  join(): Promise<void> {
    return (this.#joining = this.#join());
  }

  /** Shows the thread's end meanwhile, since to join it the engine first reads all that the model sees. */
  async glimpse(): Promise<void> {
    const page = await this.client.threadTurnsList({ threadId: this.id, maxItems: firstItems }).catch(() => undefined); // joining says why
    if (page && !this.thread) this.transcript.prepend(page.data.reverse());
  }

  async #join(): Promise<void> {
    try {
      this.opened((await this.client.threadResume({ threadId: this.id, maxItems: firstItems })).thread);
    } catch (error) {
      if (!(error instanceof LintelError) || error.code === "notFound") throw error;
      await this.watch(error.code === "conflict" ? "Another Lintel has it open. Close it there, or share it with /remote." : error.message);
    }
    this.ready = true;
  }

  /** Reads the thread without opening it. */
  async watch(why: string): Promise<void> {
    this.readOnly = why;
    this.thread = (await this.client.threadRead({ threadId: this.id })).thread;
    await this.readNewest();
    this.ready = true;
  }

  opened(thread: p.Thread): void {
    const turns = thread.turns ?? [];
    const first = turns.flatMap((turn) => turn.items ?? []).length < firstItems ? undefined : turns[0];
    this.thread = thread;
    this.transcript.reset(turns);
    this.earlier = first && `${first.id}/${String(first.omitted ?? 0)}`;
    [this.approvals, this.plan, this.jobs] = [[], [], []]; // the server restates what still holds
    this.agents.clear();
    this.workflow = this.retry = this.readOnly = this.#lease = undefined;
    this.edits++;
  }

  async readEarlier(): Promise<void> {
    const cursor = this.earlier;
    if (!cursor || cursor === this.#reading) return;
    this.#reading = cursor;
    try {
      const page = await this.client.threadTurnsList({ threadId: this.id, cursor, maxItems: pageItems });
      if (cursor !== this.earlier) return;
      this.transcript.prepend(page.data.reverse());
      this.earlier = page.nextCursor;
    } catch (error) {
      if (cursor !== this.earlier) return;
      this.earlier = undefined; // or the view would ask again at once
      throw error;
    } finally {
      if (cursor === this.#reading) this.#reading = undefined;
    }
  }

  /** Follows a conversation that has gone back, or one whose events this page does not get. */
  async readNewest(): Promise<void> {
    const page = await this.client.threadTurnsList({ threadId: this.id, maxItems: pageItems });
    const { transcript } = this;
    if (transcript.running || (!this.readOnly && page.data[0]?.id === transcript.lastTurnId)) return;
    if (!transcript.replaceEnd(page.data.reverse())) this.earlier = page.nextCursor;
  }

  /** Starts a turn. While one runs, the input steers it, or with `queue` waits for its end. */
  async send(input: p.Input[], queue: boolean): Promise<void> {
    if (!this.ready) await this.#joining;
    const [threadId, running, text] = [this.id, this.transcript.running, textOf(input)];
    if (running && !queue) {
      const steer = { text };
      this.waiting.push(steer);
      try {
        await this.client.turnSteer({ threadId, input, expectedTurnId: running.id });
        return;
      } catch (error) {
        this.waiting = this.waiting.filter((other) => other !== steer);
        if (this.owner || !(error instanceof LintelError) || error.code !== "conflict") throw error;
      }
    }
    const { turn } = await this.client.turnStart({ threadId, input, queue: true });
    if (this.transcript.running && this.transcript.running.id !== turn.id) this.waiting.push({ text, turnId: turn.id });
  }

  apply({ method, params }: p.Event): void {
    const { transcript, thread } = this;
    if (!thread) return;
    switch (method) {
      case "thread/snapshot":
        this.opened(params.thread);
        this.waiting = [];
        break;
      case "thread/changed":
        this.thread = { ...params.thread, phase: thread.phase };
        this.edits++;
        break;
      case "thread/restored":
        transcript.put(params.turnId ?? "", params.item, false);
        this.edits++;
        break;
      case "thread/lease/changed":
        this.#lease = params.lease;
        break;
      case "thread/tokenUsage/updated":
        thread.tokenUsage = params.tokenUsage;
        break;
      case "thread/goal/updated":
        thread.goal = params.goal;
        break;
      case "thread/goal/cleared":
        thread.goal = undefined;
        break;
      case "turn/started":
        transcript.begin(params.turn);
        this.waiting = this.waiting.filter(({ turnId }) => turnId !== params.turn.id);
        if (this.plan.every((step) => step.status === "completed")) this.plan = [];
        break;
      case "turn/completed":
        this.#ended(params.turn);
        break;
      case "turn/phase/changed":
        thread.phase = params.phase;
        if (params.phase !== "awaitingModel") this.retry = undefined;
        break;
      case "turn/plan/updated":
        this.plan = params.plan;
        break;
      case "turn/diff/updated":
        this.edits++;
        break;
      case "item/started":
      case "item/completed":
        transcript.put(params.turnId ?? "", params.item, method === "item/started");
        if (method === "item/completed" && params.item.type === "userMessage") this.#heard(thread, textOf(params.item.content));
        break;
      case "item/agentMessage/delta":
      case "item/reasoning/textDelta":
      case "item/commandExecution/outputDelta":
        transcript.add(params.itemId, params.delta);
        break;
      case "item/commandExecution/progress":
        transcript.progress(params.itemId, params.lastLine);
        break;
      case "approval/requested":
        this.approvals = [...this.approvals.filter(({ approvalId }) => approvalId !== params.approvalId), params];
        break;
      case "approval/resolved":
        this.approvals = this.approvals.filter(({ approvalId }) => approvalId !== params.approvalId);
        break;
      case "agent/changed":
        this.agents.set(params.agent.id, params.agent);
        break;
      case "job/changed":
        this.jobs = params.jobs;
        break;
      case "workflow/run/changed":
        this.workflow = params.run.status === "running" ? params.run : undefined;
        break;
      case "error":
        this.retry = params;
        break;
      case "warning":
        transcript.note(params.message);
        break;
    }
  }

  #heard(thread: p.Thread, text: string): void {
    thread.preview ||= text.slice(0, 200);
    const steer = this.waiting.find((waiting) => !waiting.turnId && waiting.text === text);
    this.waiting = this.waiting.filter((waiting) => waiting !== steer);
  }

  #ended(turn: p.Turn): void {
    const ran = turn.id === this.transcript.running?.id;
    const unheard = this.waiting.filter(({ turnId }) => (turnId ? turnId === turn.id : ran));
    this.transcript.end(turn);
    for (const { text } of unheard) this.transcript.note(`Not sent: ${text}`);
    this.waiting = this.waiting.filter((waiting) => !unheard.includes(waiting));
    this.retry = undefined;
    this.edits++;
  }
}
