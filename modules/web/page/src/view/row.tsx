import type { Input, Item, Turn } from "@lintel/sdk";
import type { VNode } from "preact";
import type { Row } from "../state/transcript.js";
import { baseName, count, duration, short, spent } from "../text/format.js";
import { Markdown } from "../text/markdown.js";
import { AgentCall, Command, Edit, Json, McpTool, Tool } from "./calls.js";
import { Fold, Icon } from "./controls.js";
import { Check } from "./violations.js";

export function RowContent({ row, cwd }: { row: Row; cwd?: string }): VNode | null {
  switch (row.kind) {
    case "note":
      return <p class="step warn"><Icon shape="warning" />{row.text}</p>;
    case "end":
      return <TurnEnd turn={row.turn} />;
    case "item":
      return <ItemContent {...row} cwd={cwd} />;
  }
}

function ItemContent({ item, open, lastLine, cwd }: { item: Item; open: boolean; lastLine?: string; cwd?: string }): VNode | null {
  const any: { type: string } = item; // a newer engine has more types than the compiler knows
  switch (item.type) {
    case "userMessage":
      return <div class="said"><span class="unseen">You: </span>{item.content.map((piece) => <Piece piece={piece} />)}</div>;
    case "agentMessage":
      return item.abandoned ? <Aside label="An answer that broke off" text={item.text} /> : <Markdown text={item.text} />;
    case "reasoning":
      return <Aside label={open ? "Thinking" : "Thought"} text={(item.content ?? []).join("\n\n")} />;
    case "commandExecution":
      return <Command item={item} lastLine={lastLine} />;
    case "fileChange":
      return <Edit item={item} cwd={cwd} />;
    case "dynamicToolCall":
      return <Tool item={item} />;
    case "mcpToolCall":
      return <McpTool item={item} />;
    case "collabAgentToolCall":
      return <AgentCall item={item} />;
    case "webSearch":
      return <p class="step"><Icon shape="search" />Searched the web for {item.query}</p>;
    case "contextCompaction":
      return <p class="end">{item.tokensAfter ? `History compacted from ${short(item.tokensBefore)} to ${short(item.tokensAfter)} tokens` : open ? "Compacting the history" : "The history was not compacted"}</p>;
    case "restore":
      return <p class="end">{item.redo ? "Redone" : "Undone"}: {count(item.changes?.length ?? 0, "file")}</p>;
    case "architectureCheck":
      return <Check check={item} title="The architecture gate objects" />;
    case "enteredReviewMode":
      return <p class="step"><Icon shape="search" />Reviewing {item.review}</p>;
    case "exitedReviewMode":
      return <Markdown text={item.review} />;
    default:
      return <Unknown item={any} />;
  }
}

function Unknown({ item }: { item: { type: string } }): VNode {
  return <Fold class="call" open summary={<><Icon shape="tool" /><b class="subject">{item.type}</b></>}><Json value={item} /></Fold>;
}

function Piece({ piece }: { piece: Input }): VNode {
  if (piece.type === "text") return <p>{piece.text}</p>;
  return piece.url?.startsWith("data:image/") ? <img src={piece.url} alt="An attached image" /> : <p class="faint">[image {baseName(piece.path)}]</p>;
}

function Aside({ label, text }: { label: string; text: string }): VNode {
  const summary = <><Icon shape="thought" /><span class="subject"><b>{label}</b> <span class="faint">{text.slice(0, 200).replaceAll("**", "")}</span></span></>;
  return <Fold class="call" summary={summary}><div class="inset"><Markdown text={text} /></div></Fold>;
}

function TurnEnd({ turn }: { turn: Turn }): VNode {
  const facts = [
    turn.status === "completed" ? "Done" : turn.status === "failed" ? "Failed" : "Interrupted",
    ...(turn.durationMs ? [duration(turn.durationMs)] : []),
    ...(turn.files?.length ? [`${count(turn.files.length, "file")} changed`] : []),
    ...spent(turn.usage),
  ];
  return (
    <>
      {turn.status === "failed" && turn.error && <p class="failure">{turn.error.message}</p>}
      {turn.architecture && <Check check={{ ...turn.architecture, pruned: 0 }} title="This turn left the architecture broken" />}
      <p class="end">{facts.join(" · ")}</p>
    </>
  );
}
