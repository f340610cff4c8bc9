import type { Thread, Usage } from "@lintel/sdk";

export function count(n: number, noun: string): string {
  return `${String(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function short(n: number): string {
  if (n < 1000) return String(n);
  return n < 999_500 ? `${(n / 1000).toFixed(n < 10_000 ? 1 : 0)}k` : `${(n / 1e6).toFixed(1)}M`;
}

export function dollars(cost: number): string {
  return cost < 0.0001 ? "<$0.0001" : `$${cost.toFixed(cost < 0.1 ? 4 : 2)}`;
}

/** Tokens, and their cost where the price is known. */
export function spent({ totalTokens, cost }: Usage): string[] {
  return [...(totalTokens ? [`${short(totalTokens)} tokens`] : []), ...(cost ? [dollars(cost)] : [])];
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 1000) return `${String(Math.round(ms))} ms`;
  if (seconds < 60) return `${String(seconds)} s`;
  return seconds < 3600 ? `${String(Math.floor(seconds / 60))} min ${String(seconds % 60)} s` : `${String(Math.floor(seconds / 3600))} h ${String(Math.floor(seconds / 60) % 60)} min`;
}

export function ago(unixSeconds: number): string {
  const minutes = Math.floor((Date.now() / 1000 - unixSeconds) / 60);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${String(minutes)} min ago`;
  return minutes < 1440 ? `${String(Math.floor(minutes / 60))} h ago` : `${count(Math.floor(minutes / 1440), "day")} ago`;
}

export function titleOf(thread: Thread): string {
  return thread.name || thread.agent?.name || thread.preview || "New thread";
}

/** The path from a folder, with forward slashes. One outside of it stays absolute. */
export function relative(path: string, folder = ""): string {
  const slashes = (name: string): string => (/^[A-Za-z]:\\/.test(name) ? name.replaceAll("\\", "/") : name);
  const [full, prefix] = [slashes(path), `${slashes(folder).replace(/\/$/, "")}/`];
  return folder && full.startsWith(prefix) ? full.slice(prefix.length) : full;
}

export function baseName(path = ""): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}
