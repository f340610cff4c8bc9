// The items that stand for tool calls.

import type * as p from "@lintel/sdk";
import type { ComponentChildren, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { watchLink } from "../state/app.js";
import { count, duration } from "../text/format.js";
import { Markdown } from "../text/markdown.js";
import { outputLines, visible } from "../text/plain.js";
import { Fold, Icon, type Shape } from "./controls.js";
import { Diffs } from "./diff.js";
import { Violations } from "./violations.js";

type Outcome = Pick<p.FileChangeItem, "status" | "reason" | "violations">;

const maxHeading = 200;
const tailLines = 6;
const maxLineLength = 400;

function Status({ status }: { status: p.Status }): VNode | null {
  if (status === "inProgress") return <span class="spinner" role="img" aria-label="running" />;
  return status === "failed" || status === "declined" ? <span class="meta bad">{status}</span> : null;
}

function Refusal({ reason, violations }: Outcome): VNode | null {
  if (violations?.length) return <Violations title="The architecture gate refused this" violations={violations} />;
  return reason ? <p class="reason sentence">{reason}</p> : null;
}

export function Command({ item, lastLine }: { item: p.CommandExecutionItem; lastLine?: string }): VNode {
  const [whole, setWhole] = useState(false);
  const output = lastLine ?? item.aggregatedOutput ?? "";
  const lines = useMemo(() => outputLines(output), [output]);
  const tail = lines.slice(-tailLines).map((line) => (line.length > maxLineLength ? `${line.slice(0, maxLineLength)}…` : line)).join("\n");
  const hidden = lines.length - tailLines;
  const command = visible(item.command.trim());
  const start = command.slice(0, maxHeading).split("\n", 2).join("\n");
  const more = start !== command ? "Show the whole command" : hidden > 0 ? `Show ${count(hidden, "earlier line")}` : tail !== lines.join("\n") && "Show all";
  const summary = (
    <>
      <Icon shape="command" />
      <span class="subject mono">{start}{start !== command && " …"}</span>
      {item.jobId ? <span class="meta">job {item.jobId}</span> : null}
      {(item.durationMs ?? 0) >= 1000 && <span class="meta">{duration(item.durationMs ?? 0)}</span>}
      {item.stopped ? <span class="meta">stopped</span> : item.exitCode ? <span class="meta bad">exit {item.exitCode}</span> : <Status status={item.status} />}
    </>
  );
  return (
    <>
      <Fold class="card" summary={summary} open>
        {more && <button type="button" class="rest" onClick={() => { setWhole(!whole); }}>{whole ? "Show less" : more}</button>}
        {whole && start !== command && <pre class="block">{command}</pre>}
        {tail && <pre class="output">{whole ? lines.join("\n") : tail}</pre>}
      </Fold>
      {item.stopped && <p class="reason sentence">{item.stopped}</p>}
      <Refusal {...item} />
    </>
  );
}

export function Edit({ item, cwd }: { item: p.FileChangeItem; cwd?: string }): VNode {
  const done = item.status === "completed";
  return (
    <>
      <Diffs changes={item.changes} cwd={cwd} lines={done ? 16 : 0} status={item.agent ? <span class="meta agent">by {visible(item.agent)}</span> : <Status status={item.status} />} />
      <Refusal {...item} />
    </>
  );
}

function Call(props: { shape: Shape; name: string; subject?: string; result?: string; outcome: Outcome; open?: boolean; children: ComponentChildren }): VNode {
  const summary = (
    <>
      <Icon shape={props.shape} />
      <span class="subject"><b>{props.name}</b> {visible(props.subject?.slice(0, maxHeading) ?? "")}{props.result && <span class="faint">{props.subject && " · "}{props.result}</span>}</span>
      <Status status={props.outcome.status} />
    </>
  );
  return (
    <>
      <Fold class="call" summary={summary} open={props.open}>{props.children}</Fold>
      <Refusal {...props.outcome} />
    </>
  );
}

export function Json({ value }: { value: unknown }): VNode {
  return <pre class="block">{visible(typeof value === "string" ? value : JSON.stringify(value ?? null, null, 2))}</pre>;
}

/** A note that was saved starts unfolded: later threads obey it, so the user must have seen all of it. */
export function Tool({ item }: { item: p.ToolUseItem }): VNode {
  const subject = item.subject?.split("\n")[0];
  const saved = item.tool === "memory_save" && item.status === "completed";
  const plan = item.tool === "propose_plan" && item.status !== "inProgress" ? (item.arguments as { plan?: unknown } | null)?.plan : undefined;
  return (
    <Call shape={/grep|glob|search/.test(item.tool) ? "search" : "tool"} name={item.verb ?? item.tool} subject={subject && item.summary?.includes(subject) ? "" : subject} result={item.answers?.join("; ") ?? item.summary} outcome={item} open={saved || Boolean(plan)}>
      {typeof plan === "string" ? <div class="inset"><Markdown text={plan} /></div> : <Json value={saved ? item.subject : item.arguments} />}
    </Call>
  );
}

export function McpTool({ item }: { item: p.McpToolCallItem }): VNode {
  return (
    <Call shape="tool" name={`${item.server}: ${item.tool}`} subject={item.subject} result={item.summary} outcome={{ ...item, reason: item.reason ?? item.error?.message }}>
      <Json value={item.arguments} />
      {item.result?.content.map((content) => <Json value={content.text} />)}
    </Call>
  );
}

const agentVerbs: Record<string, string> = {
  spawnAgent: "Start", sendMessage: "Tell", followupTask: "Ask", wait: "Wait for", interruptAgent: "Stop", resumeAgent: "Resume", closeAgent: "Close", listAgents: "List",
};

export function AgentCall({ item }: { item: p.SubagentCallItem }): VNode {
  return (
    <Call shape="agent" name={agentVerbs[item.tool] ?? item.tool} subject={item.names?.join(", ") || "subagents"} outcome={item}>
      <div class="inset">
        {item.prompt && <Markdown text={item.prompt} />}
        {item.receiverThreadIds.map((id, i) => (
          <>
            <p><a href={watchLink(id)}>{item.names?.[i] ?? "Its thread"}</a> <span class="faint">{item.agentsStates[id]?.status}</span></p>
            <Markdown text={item.agentsStates[id]?.message ?? ""} />
          </>
        ))}
      </div>
    </Call>
  );
}
