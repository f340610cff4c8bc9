import type { ComponentChildren, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

const shapes = {
  menu: "M4 7h16M4 12h16M4 17h16",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.5l4.5 4.5L19 7.5",
  up: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  left: "M15 6l-6 6 6 6",
  right: "M9 6l6 6-6 6",
  stop: "M7 7h10v10H7z",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 010 10h-3",
  more: "M4.5 12h1M11.5 12h1M18.5 12h1",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  image: "M4 5h16v14H4zM4 16l5-5 4 4 3-2 4 3",
  command: "M5 7l5 5-5 5M13 17h6",
  edit: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  tool: "M12 4l7 4v8l-7 4-7-4V8z",
  search: "M10.5 17a6.5 6.5 0 110-13 6.5 6.5 0 010 13zM15.5 15.5L20 20",
  thought: "M9 20h6M9 16c0-2-3-3-3-7a6 6 0 0112 0c0 4-3 5-3 7z",
  agent: "M12 11a3.5 3.5 0 110-7 3.5 3.5 0 010 7zM5 20a7 6 0 0114 0",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  lintel: "M3 5h18v4H3zM5.5 12h4v8h-4zM14.5 12h4v8h-4z",
};

export type Shape = keyof typeof shapes;

export function Icon({ shape }: { shape: Shape }): VNode {
  return <svg class={`icon icon-${shape}`} viewBox="0 0 24 24" aria-hidden="true"><path d={shapes[shape]} /></svg>;
}

export function IconButton(props: { shape: Shape; label: string; onClick: () => void; disabled?: boolean; class?: string }): VNode {
  return (
    <button type="button" class={`quiet square ${props.class ?? ""}`} aria-label={props.label} title={props.label} disabled={props.disabled} onClick={props.onClick}>
      <Icon shape={props.shape} />
    </button>
  );
}

export function Copy({ text, what }: { text: string; what: string }): VNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => { setCopied(false); }, 1500);
  };
  return <IconButton class="copy" shape={copied ? "check" : "copy"} label={copied ? "Copied" : `Copy the ${what}`} onClick={() => void copy()} />;
}

/** A disclosure whose content is drawn only while it is open. `open` holds until the user decides. */
export function Fold(props: { summary: ComponentChildren; open?: boolean; class?: string; children: ComponentChildren }): VNode {
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? props.open ?? false;
  return (
    <div class={`fold ${props.class ?? ""}`}>
      <button type="button" class="summary" aria-expanded={open} onClick={() => { choose(!open); }}>
        {props.summary}
        <Icon shape="right" />
      </button>
      {open && props.children}
    </div>
  );
}

export function Dialog({ title, close, children }: { title: string; close: () => void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close(); // which gives the focus back
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={close}>
      <header>
        <h2>{title}</h2>
        <IconButton shape="close" label="Close" onClick={close} />
      </header>
      {children}
    </dialog>
  );
}

export interface Loaded<T> {
  value?: T;
  error?: Error;
}

/** Asks whenever `inputs` change, and keeps the last answer meanwhile. */
export function useAnswer<T>(ask: () => Promise<T>, inputs: unknown[]): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    let current = true;
    ask().then((value) => ({ value }), (error: unknown) => ({ error: error as Error })).then((answer) => {
      if (current) setLoaded(answer);
    }, reportError);
    return () => {
      current = false;
    };
  }, inputs);
  return loaded;
}

/** Stands in for an answer that has not come. */
export function Pending({ error }: { error?: Error }): VNode {
  return error ? <p class="empty bad" role="alert">{error.message}</p> : <p class="empty"><span class="spinner" role="status" aria-label="Loading" /></p>;
}
