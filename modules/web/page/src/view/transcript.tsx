// Only the rows around the reader's place are drawn. That place is a row and its distance from the top, so it
// holds while rows come and go on either side.

import type { VNode } from "preact";
import { useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { App } from "../state/app.js";
import { afterPaint } from "../state/paint.js";
import type { Session } from "../state/session.js";
import type { Row } from "../state/transcript.js";
import { Icon } from "./controls.js";
import { RowContent } from "./row.js";

/** The least height of a row, as in the style sheet. */
const rowHeight = 32;
/** How many rows are drawn beyond each edge. */
const margin = 12;
const nearEnd = 24;

interface Place {
  key: string;
  /** The row's top, from the top of the content. */
  offset: number;
}

export function Transcript({ app, session }: { app: App; session: Session }): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  /** Without a place, the view follows the end. */
  const place = useRef<Place>(undefined);
  const lastTop = useRef(0);
  const [, redraw] = useState({});
  /** The first frame has only so many rows, which are doubled until they fill it. */
  const [few, setFew] = useState<number | undefined>(4);

  const { rows } = session.transcript;
  const screenful = Math.ceil(innerHeight / rowHeight);
  const at = place.current ? rows.findLastIndex((row) => row.key === place.current?.key) : -1;
  if (at < 0) place.current = undefined;
  const from = Math.max(at < 0 ? rows.length - (few ?? screenful + margin) : at - margin, 0);
  const to = at < 0 ? rows.length : at + screenful + margin;
  const endDrawn = to >= rows.length;

  const drawn = (): HTMLElement[] => [...(scroller.current?.querySelectorAll<HTMLElement>(".row") ?? [])];

  /** `top` is the scroll position before the rows changed, which the browser may have cut short since. */
  const settle = (top?: number): void => {
    const box = scroller.current;
    if (!box) return;
    const held = place.current;
    if (held) {
      const offset = drawn().find((row) => row.dataset.key === held.key)?.offsetTop ?? held.offset;
      if (offset === held.offset) return;
      box.scrollTop = (top ?? box.scrollTop) + offset - held.offset;
      held.offset = offset;
    } else if (box.scrollTop < lastTop.current && box.scrollHeight - box.clientHeight >= lastTop.current) {
      return; // the reader has moved up, and the event for that is still to come
    } else {
      box.scrollTop = box.scrollHeight;
    }
    lastTop.current = box.scrollTop;
  };

  const hold = (box: HTMLElement): void => {
    const first = drawn().find((row) => row.offsetTop + row.offsetHeight > box.scrollTop);
    place.current = first && { key: first.dataset.key ?? "", offset: first.offsetTop };
  };

  const scrolled = (): void => {
    const box = scroller.current;
    if (!box || box.scrollTop === lastTop.current) return;
    const before = place.current?.key;
    const gap = box.scrollHeight - box.scrollTop - box.clientHeight;
    const up = box.scrollTop < lastTop.current;
    if (endDrawn && gap < (up ? 2 : nearEnd)) place.current = undefined;
    else if (up || place.current) hold(box);
    lastTop.current = box.scrollTop;
    if (place.current?.key !== before) redraw({});
  };

  /** What the reader unfolds must stay under the pointer. */
  const clicked = (event: Event): void => {
    const box = scroller.current;
    if (!box || place.current || box.scrollTop === 0 || !(event.target as Element).closest('[aria-expanded="false"], .rest')) return;
    hold(box);
    redraw({});
  };

  const toEnd = (): void => {
    place.current = undefined;
    lastTop.current = 0;
    redraw({});
  };

  useLayoutEffect(() => {
    if (few && from > 0 && scroller.current?.scrollHeight === scroller.current?.clientHeight) setFew(2 * few);
  }, [few]);
  useLayoutEffect(() => {
    afterPaint(() => { setFew(undefined); });
    const observer = new ResizeObserver(() => { settle(); });
    for (const element of [scroller.current, scroller.current?.firstElementChild]) if (element) observer.observe(element);
    addEventListener("sent", toEnd);
    return () => {
      observer.disconnect();
      removeEventListener("sent", toEnd);
    };
  }, []);
  const top = place.current && scroller.current?.scrollTop;
  useLayoutEffect(() => { settle(top); });
  const wanted = from === 0 ? session.earlier : undefined;
  useLayoutEffect(() => {
    if (wanted) void app.attempt(session.readEarlier());
  }, [wanted]);

  const keyed = (event: KeyboardEvent): void => {
    if (event.key !== "End") return;
    event.preventDefault();
    toEnd();
  };

  return (
    <div class="transcript">
      <div ref={scroller} class="scroller" tabIndex={0} role="region" aria-label="Transcript" onScroll={scrolled} onClickCapture={clicked} onKeyDown={keyed}>
        <div class="column">
          {(from > 0 || session.earlier) && <p class="empty"><span class="spinner" aria-hidden="true" /></p>}
          {rows.slice(from, to).map((row) => <Drawn key={row.key} row={row} cwd={session.thread?.cwd ?? session.client.server.cwd} />)}
        </div>
      </div>
      {at >= 0 && <button type="button" class="latest" onClick={toEnd}><Icon shape="down" />Latest</button>}
    </div>
  );
}

function Drawn({ row, cwd }: { row: Row; cwd?: string }): VNode {
  const failed = Boolean(useErrorBoundary()[0]);
  return useMemo(
    () => <div class="row" data-key={row.key}>{failed ? <pre class="block">{JSON.stringify(row, null, 2)}</pre> : <RowContent row={row} cwd={cwd} />}</div>,
    [row, cwd, failed],
  );
}
