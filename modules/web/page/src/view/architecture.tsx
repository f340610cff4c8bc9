import { LintelError, type Architecture, type ArchitectureModule, type FileUpdate, type ModuleEdge } from "@lintel/sdk";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Session } from "../state/session.js";
import { count, relative } from "../text/format.js";
import { backbone, boxHeight, curve, layOut } from "../text/layout.js";
import { Pending, useAnswer } from "./controls.js";
import { Diffs } from "./diff.js";
import { Violations } from "./violations.js";

type Changed = Map<string, FileUpdate[]>;

/** Sorts changes by module. As in the policy, the longest root wins. */
function byModule({ root, modules }: Architecture, changes: FileUpdate[]): Changed {
  const roots = modules.flatMap(({ id, roots }) => roots.map((folder) => ({ id, prefix: folder === "." ? "" : `${folder}/` })));
  roots.sort((a, b) => b.prefix.length - a.prefix.length);
  const changed: Changed = new Map();
  for (const change of changes) {
    const paths = [change.path, change.kind.move_path ?? change.path].map((path) => relative(path, root)).filter((path) => !/^(\w:)?\//.test(path));
    for (const id of new Set(paths.map((path) => roots.find(({ prefix }) => `${path}/`.startsWith(prefix))?.id))) {
      if (id) changed.set(id, [...(changed.get(id) ?? []), change]);
    }
  }
  return changed;
}

export function ArchitectureView({ session }: { session: Session }): VNode {
  const { client, thread } = session;
  const { value: architecture, error } = useAnswer(() => client.architectureRead({ cwd: thread?.cwd }), [session.edits]);
  const diff = useAnswer(() => client.threadDiff({ threadId: session.id }), [session.edits]);
  const changed = useMemo(() => architecture && byModule(architecture, diff.value?.data ?? []), [architecture, diff]);
  const [chosen, choose] = useState<string>();
  if (error instanceof LintelError && error.code === "notFound") {
    return <p class="empty">This folder has no architecture policy. <code>archcheck init</code> infers one from the code.</p>;
  }
  if (!architecture || !changed) return <Pending error={error} />;

  const module = architecture.modules.find(({ id }) => id === chosen);
  const violations = architecture.violations.filter((violation) => !module || violation.module === chosen);
  return (
    <>
      <p>
        {count(architecture.modules.length, "module")}, {architecture.violations.length ? count(architecture.violations.length, "violation") : "no violations"}
        {architecture.baselined.length > 0 && ` besides ${String(architecture.baselined.length)} in the baseline`}.{" "}
        {diff.error ? `The thread's changes are not known: ${diff.error.message}` : diff.value && <>This thread changed <b>{[...changed.keys()].join(", ") || "none"}</b>.</>}
      </p>
      <Graph architecture={architecture} changed={changed} chosen={chosen} choose={(id) => { choose(id === chosen ? undefined : id); }} />
      <p class="legend">
        <span><i class="changed" />changed here</span>
        <span><i class="broken" />breaks the policy</span>
        <span>Arrows point to what a module imports. Choose a module to see all its imports.</span>
      </p>
      {module && <ModuleFacts module={module} edges={architecture.edges} />}
      {violations.length > 0 && <Violations title={count(violations.length, "violation")} violations={violations} />}
      {module && <Diffs changes={changed.get(module.id) ?? []} cwd={architecture.root} lines={0} />}
      {architecture.notes?.map((note) => <p class="faint">{note}</p>)}
    </>
  );
}

/** With more edges than this, those that matter now stand out from the backbone, and the rest are left out. */
const fewEdges = 30;

function Graph({ architecture, changed, chosen, choose }: { architecture: Architecture; changed: Changed; chosen?: string; choose: (id: string) => void }): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(320);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => { setWidth(frame.current?.clientWidth ?? width); });
    if (frame.current) observer.observe(frame.current);
    return () => { observer.disconnect(); };
  }, []);
  const { modules, edges } = architecture;
  const { boxes, height } = useMemo(() => layOut(modules, edges, width), [architecture, width]);
  const main = useMemo(() => (edges.length <= fewEdges ? new Set(edges) : backbone(edges)), [edges]);
  const touches = ({ from, to }: ModuleEdge): boolean => from === chosen || to === chosen;
  const near = new Set(edges.filter(touches).flatMap(({ from, to }) => [from, to]));
  const look = (edge: ModuleEdge): string => {
    if (!edge.allowed || edge.cyclic) return "broken";
    if (chosen) return touches(edge) ? "chosen" : "dim";
    return edges.length <= fewEdges || changed.has(edge.from) ? "plain" : "dim";
  };
  return (
    <div ref={frame} class="graph" role="group" aria-label="Modules" style={{ height: `${String(height)}px` }}>
      <svg width={width} height={height} aria-hidden="true">
        {["plain", "chosen", "broken"].map((kind) => (
          <marker id={`arrow-${kind}`} class={kind} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z" /></marker>
        ))}
        {[...edges.filter((edge) => look(edge) === "dim" && main.has(edge)), ...edges.filter((edge) => look(edge) !== "dim")].map((edge) => {
          const [from, to, kind] = [boxes.get(edge.from), boxes.get(edge.to), look(edge)];
          return from && to && <path class={kind} d={curve(from, to)} marker-end={kind === "dim" ? undefined : `url(#arrow-${kind})`} />;
        })}
      </svg>
      {[...boxes.values()].map(({ module: { id, violations }, x, y, width }) => (
        <button
          key={id} type="button" title={id} aria-pressed={id === chosen} onClick={() => { choose(id); }}
          aria-label={[id, changed.has(id) && "changed", violations && count(violations, "violation")].filter(Boolean).join(", ")}
          class={[changed.has(id) && "changed", violations && "broken", chosen && id !== chosen && !near.has(id) && "dim"].filter(Boolean).join(" ")}
          style={{ left: `${String(x)}px`, top: `${String(y)}px`, width: `${String(width)}px`, height: `${String(boxHeight)}px` }}
        >
          <span class="subject">{id}</span>
        </button>
      ))}
    </div>
  );
}

function ModuleFacts({ module, edges }: { module: ArchitectureModule; edges: ModuleEdge[] }): VNode {
  const facts = {
    Module: `${module.id}: ${count(module.files, "file")}, ${count(module.lines, "line")}`,
    Owner: module.owner,
    Folders: module.roots.join(", "),
    Public: module.entrypoints?.join(", "),
    Layers: module.layers?.join(" < "),
    Imports: edges.filter(({ from }) => from === module.id).map(({ to, allowed }) => (allowed ? to : `${to} (not allowed)`)).join(", "),
    "Used by": edges.filter(({ to }) => to === module.id).map(({ from }) => from).join(", "),
    Caps: module.headroom?.map(({ rule, size, cap }) => `${rule} ${String(size)} of ${String(cap)}`).join(", "),
  };
  return <dl class="card facts" tabIndex={0} aria-label="The chosen module">{Object.entries(facts).map(([name, value]) => value && <><dt>{name}</dt><dd>{value}</dd></>)}</dl>;
}
