import type { ArchitectureModule, ModuleEdge } from "@lintel/sdk";

export interface Box {
  module: ArchitectureModule;
  x: number;
  y: number;
  width: number;
}

export const boxHeight = 38;
const [gap, lineGap, rankGap, letterWidth] = [14, 16, 52, 8];

/** Puts each module above those that it imports. A rank that is too wide goes on in further lines. */
export function layOut(modules: ArchitectureModule[], edges: ModuleEdge[], width: number): { boxes: Map<string, Box>; height: number } {
  const imports = new Map(modules.map(({ id }) => [id, [] as string[]]));
  const importers = new Map(modules.map(({ id }) => [id, [] as string[]]));
  for (const { from, to } of edges) {
    imports.get(from)?.push(to);
    importers.get(to)?.push(from);
  }
  const ranks = new Map<string, number>();
  const rankOf = (id: string): number => {
    if (!ranks.has(id)) {
      ranks.set(id, -1); // which ends a cycle
      ranks.set(id, Math.max(-1, ...(imports.get(id) ?? []).map(rankOf)) + 1);
    }
    return ranks.get(id) ?? 0;
  };

  const boxes = new Map<string, Box>();
  const pull = ({ id }: ArchitectureModule): number => {
    const above = (importers.get(id) ?? []).flatMap((importer) => boxes.get(importer) ?? []);
    return above.length ? above.reduce((sum, box) => sum + box.x + box.width / 2, 0) / above.length : width;
  };
  let y = gap;
  for (let rank = Math.max(-1, ...modules.map(({ id }) => rankOf(id))); rank >= 0; rank--) {
    const peers = modules.filter(({ id }) => rankOf(id) === rank).sort((a, b) => pull(a) - pull(b));
    for (const line of wrap(peers, width)) {
      const space = Math.min((width - line.reduce((sum, box) => sum + box.width, 0)) / (line.length + 1), 90);
      let x = (width - line.reduce((sum, box) => sum + box.width + space, -space)) / 2;
      for (const box of line) {
        boxes.set(box.module.id, { ...box, x, y });
        x += box.width + space;
      }
      y += boxHeight + lineGap;
    }
    y += rankGap - lineGap;
  }
  return { boxes, height: y - rankGap + gap };
}

function wrap(modules: ArchitectureModule[], width: number): Omit<Box, "x" | "y">[][] {
  const lines: Omit<Box, "x" | "y">[][] = [];
  let used = Infinity;
  for (const module of modules) {
    const box = { module, width: Math.min(Math.max(module.id.length * letterWidth + 26, 68), width - 2 * gap) };
    if (used + box.width + gap > width) {
      lines.push([]);
      used = gap;
    }
    lines.at(-1)?.push(box);
    used += box.width + gap;
  }
  return lines;
}

/** The edges that no longer way implies. They show the shape of a large graph without its tangle. */
export function backbone(edges: ModuleEdge[]): Set<ModuleEdge> {
  const imports = new Map<string, string[]>();
  for (const { from, to } of edges) imports.set(from, [...(imports.get(from) ?? []), to]);
  const beyond = new Map([...imports].map(([id, direct]) => {
    const reached = new Set(direct.flatMap((next) => imports.get(next) ?? []));
    for (const next of reached) for (const further of imports.get(next) ?? []) reached.add(further);
    return [id, reached];
  }));
  return new Set(edges.filter(({ from, to, cyclic }) => cyclic || !beyond.get(from)?.has(to)));
}

/** The curve of an edge, as an SVG path. One that skips ranks bows out, clear of what lies straight between. */
export function curve(from: Box, to: Box): string {
  const lean = Math.max(-1, Math.min(1, (to.x + to.width / 2 - from.x - from.width / 2) / 200));
  const down = to.y > from.y;
  const [x1, y1] = [from.x + from.width * (0.5 + lean * 0.3), from.y + (down ? boxHeight : 0)];
  const [x2, y2] = [to.x + to.width * (0.5 - lean * 0.3) + (down ? 0 : 12), to.y + (down ? -2 : boxHeight + 2)];
  const far = Math.abs(y2 - y1) > boxHeight + rankGap;
  const bow = far ? (lean < 0 ? -1 : 1) * Math.max(0, 90 - Math.abs(x2 - x1) / 2) : 0;
  const bend = (y2 - y1) * 0.4;
  return ["M", x1, y1, "C", x1 + bow, y1 + bend, x2 + bow, y2 - bend, x2, y2].join(" ");
}
