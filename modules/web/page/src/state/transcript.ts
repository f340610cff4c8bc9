import type { Item, Turn } from "@lintel/sdk";

/** One line of the transcript. A row that changes is replaced, so the view can skip the others. */
export type Row = { key: string; turnId: string } & (
  | { kind: "item"; item: Item; open: boolean; lastLine?: string }
  | { kind: "end"; turn: Turn }
  | { kind: "note"; text: string }
);

type ItemRow = Extract<Row, { kind: "item" }>;

/** The most that is kept of a running command's output. */
const maxOutput = 64 << 10;

/** The turns of a thread, as far back as they have been read. */
export class Transcript {
  rows: Row[] = [];
  running?: Turn;
  #notes = 0;

  /** Takes the turns of a thread that was just joined. */
  reset(turns: Turn[]): void {
    this.rows = turns.flatMap(rowsOf);
    this.running = turns.findLast((turn) => turn.status === "inProgress");
  }

  /** Puts stored turns, oldest first, before the others. The last may be the earlier part of a known one. */
  prepend(turns: Turn[]): void {
    const begun = this.rows.find((row) => row.kind !== "note")?.turnId;
    const rows = turns.flatMap((turn) => (turn.id === begun ? (turn.items ?? []).map((item) => itemRow(turn.id, item, false)) : rowsOf(turn)));
    this.rows = [...rows, ...this.rows];
  }

  /** Makes these the last turns, and says whether earlier rows were kept. */
  replaceEnd(turns: Turn[]): boolean {
    const rows = turns.flatMap(rowsOf);
    const from = Math.max(this.rows.findIndex((row) => row.key === rows[0]?.key), 0);
    this.rows = [...this.rows.slice(0, from), ...rows];
    return from > 0;
  }

  get lastTurnId(): string | undefined {
    return this.rows.findLast((row) => row.kind !== "note")?.turnId;
  }

  begin(turn: Turn): void {
    this.rows = this.rows.filter((row) => row.turnId !== turn.id);
    this.running = turn;
  }

  end(turn: Turn): void {
    if (turn.id !== this.running?.id) return; // it was taken out of the queue
    this.running = undefined;
    this.rows.push(endOf(turn));
  }

  put(turnId: string, item: Item, open: boolean): void {
    const row = itemRow(turnId, item, open);
    const at = this.rows.findLastIndex(({ key }) => key === row.key);
    if (at < 0) this.rows.push(row);
    else this.rows[at] = row;
  }

  add(itemId: string, delta: string): void {
    this.#amend(itemId, ({ item }) => {
      switch (item.type) {
        case "agentMessage":
          return { item: { ...item, text: item.text + delta } };
        case "reasoning":
          return { item: { ...item, content: [(item.content ?? []).join("\n\n") + delta] } };
        case "commandExecution":
          return { item: { ...item, aggregatedOutput: ((item.aggregatedOutput ?? "") + delta).slice(-maxOutput) } };
        default:
          return {};
      }
    });
  }

  progress(itemId: string, lastLine: string): void {
    this.#amend(itemId, () => ({ lastLine }));
  }

  note(text: string): void {
    this.rows.push({ key: `note ${String(++this.#notes)}`, turnId: "", kind: "note", text });
  }

  #amend(itemId: string, change: (row: ItemRow) => Partial<ItemRow>): void {
    const at = this.rows.findLastIndex((row) => row.kind === "item" && row.item.id === itemId);
    const row = this.rows[at];
    if (row?.kind === "item") this.rows[at] = { ...row, ...change(row) };
  }
}

function itemRow(turnId: string, item: Item, open: boolean): ItemRow {
  return { key: `${turnId} ${item.id}`, turnId, kind: "item", item, open };
}

function endOf(turn: Turn): Row {
  return { key: turn.id, turnId: turn.id, kind: "end", turn };
}

function rowsOf(turn: Turn): Row[] {
  const items = turn.items ?? [];
  const running = turn.status === "inProgress";
  const rows: Row[] = items.map((item, i) => itemRow(turn.id, item, running && i === items.length - 1));
  // Restores were made after the turn's end.
  return running ? rows : rows.toSpliced(items.findLastIndex(({ type }) => type !== "restore") + 1, 0, endOf(turn));
}
