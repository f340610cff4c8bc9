import type { VNode } from "preact";
import type { Session } from "../state/session.js";
import { count } from "../text/format.js";
import { Pending, useAnswer } from "./controls.js";
import { Diffs } from "./diff.js";

export function Changes({ session }: { session: Session }): VNode {
  const { value, error } = useAnswer(() => session.client.threadDiff({ threadId: session.id }), [session.edits]);
  if (!value) return <Pending error={error} />;
  if (!value.data.length) return <p class="empty">This thread has changed no files.</p>;
  return (
    <>
      <p class="faint">This thread has changed {count(value.data.length, "file")}.</p>
      <Diffs changes={value.data} cwd={session.thread?.cwd} lines={200} />
    </>
  );
}
