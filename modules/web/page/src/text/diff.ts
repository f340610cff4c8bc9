export interface DiffLine {
  kind: "add" | "remove" | "same" | "gap";
  /** In the new file, or for a removed line in the old one. */
  number?: number;
  text: string;
}

/** Reads the unified diff of one file. Without hunks, as for a binary file, it gives what the diff says in their place. */
export function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  const source = diff.split(/\r?\n/);
  let [before, after, inHunk] = [0, 0, false];
  for (const line of source) {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (hunk) {
      if (inHunk) lines.push({ kind: "gap", text: "⋯" });
      [before, after, inHunk] = [Number(hunk[1]), Number(hunk[2]), true];
    } else if (!inHunk || !line) continue;
    else if (line[0] === "+") lines.push({ kind: "add", number: after++, text });
    else if (line[0] === "-") lines.push({ kind: "remove", number: before++, text });
    else if (line[0] === "\\") lines.push({ kind: "gap", text: text.trim() });
    else {
      before++;
      lines.push({ kind: "same", number: after++, text });
    }
  }
  return inHunk ? lines : source.filter((text) => text && !/^(diff |index |--- |\+\+\+ )/.test(text)).map((text) => ({ kind: "gap", text }));
}
