import type { FileUpdate } from "@lintel/sdk";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { parseDiff, type DiffLine } from "../text/diff.js";
import { count, relative } from "../text/format.js";
import { highlight } from "../text/highlight.js";
import { visible } from "../text/plain.js";
import { Fold, Icon } from "./controls.js";

const verbs: Record<string, string> = { add: "new", delete: "deleted" };
const signs = { add: "+", remove: "−", same: " ", gap: " " };
const openFiles = 12;
const step = 1000;

/** Each file shows its first `lines` lines; with 0 it starts folded. */
export function Diffs({ changes, cwd, lines, status }: { changes: FileUpdate[]; cwd?: string; lines: number; status?: VNode }): VNode {
  return <>{changes.map((change, i) => <FileDiff key={change.path} change={change} cwd={cwd} first={i < openFiles ? lines : 0} status={status} />)}</>;
}

function FileDiff({ change, cwd, first, status }: { change: FileUpdate; cwd?: string; first: number; status?: VNode }): VNode {
  const lines = useMemo(() => parseDiff(change.diff), [change.diff]);
  const [added, removed] = ["add", "remove"].map((kind) => lines.filter((line) => line.kind === kind).length);
  const { type, move_path: moved } = change.kind;
  const summary = (
    <>
      <Icon shape="edit" />
      <span class="subject mono">{visible(relative(change.path, cwd) + (moved ? ` → ${relative(moved, cwd)}` : ""))}</span>
      {verbs[type] && <span class="meta">{verbs[type]}</span>}
      {added ? <span class="meta good">+{added}</span> : null}
      {removed ? <span class="meta bad">−{removed}</span> : null}
      {status}
    </>
  );
  return (
    <Fold class="card" summary={summary} open={first > 0}>
      <Lines lines={lines} first={first || step} language={change.path.split(".").pop() ?? ""} />
    </Fold>
  );
}

function Lines({ lines, first, language }: { lines: DiffLine[]; first: number; language: string }): VNode {
  const [shown, show] = useState(first);
  const rest = lines.length - shown;
  return useMemo(() => (
    <>
      <div class="diff">
        {lines.slice(0, shown).map(({ kind, number, text }) => (
          <div class={kind}>
            <span class="line" aria-hidden="true">{number}</span>
            <span class="sign">{signs[kind]}</span>
            <span>{highlight(visible(text), kind === "gap" ? "" : language)}</span>
          </div>
        ))}
      </div>
      {rest > 0 && <button type="button" class="rest" onClick={() => { show(shown + step); }}>Show {count(Math.min(rest, step), "more line")}{rest > step && ` of ${String(rest)}`}</button>}
    </>
  ), [lines, shown]);
}
