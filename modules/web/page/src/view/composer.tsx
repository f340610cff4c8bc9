import type { Input, Mode } from "@lintel/sdk";
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { App } from "../state/app.js";
import { touch } from "../state/door.js";
import { Icon, IconButton } from "./controls.js";

export const modeLabels: Record<Mode, string> = {
  plan: "Plan: only reads", build: "Build: asks first", edit: "Edit: asks to run", auto: "Auto: in sandbox", yolo: "Yolo: no sandbox",
};

function dataURL(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => { resolve(reader.result as string); };
    reader.onerror = () => { reject(new Error("The image could not be read.")); };
    reader.readAsDataURL(file);
  });
}

/** Each thread has a draft of its own, which outlasts a reload. */
function draftKey(app: App): string {
  return `lintel.draft.${app.session?.id ?? ""}`;
}

export function Composer({ app }: { app: App }): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [images, setImages] = useState<string[]>([]);
  const { session } = app;
  const running = session?.transcript.running;
  const observing = Boolean(session?.owner);
  const [starting, setStarting] = useState(false);
  const sendable = Boolean(text.trim() || images.length) && !starting;

  const write = (draft: string): void => {
    setText(draft);
    sessionStorage.setItem(draftKey(app), draft);
  };
  useLayoutEffect(() => {
    setText(sessionStorage.getItem(draftKey(app)) ?? "");
    if (!touch) field.current?.focus();
  }, [session?.id]);
  useLayoutEffect(() => {
    const { current } = field;
    if (!current) return;
    current.style.height = "";
    if (text) current.style.height = `${String(current.scrollHeight)}px`;
  }, [text]);

  const send = async (queue: boolean): Promise<void> => {
    if (!sendable) return;
    const input: Input[] = [...(text.trim() ? [{ type: "text" as const, text }] : []), ...images.map((url) => ({ type: "image" as const, url }))];
    write("");
    setImages([]);
    setStarting(!session?.ready);
    dispatchEvent(new Event("sent"));
    if (!(await app.attempt(app.send(input, queue || observing)))) {
      write([text, field.current?.value].filter(Boolean).join("\n"));
      setImages((since) => [...images, ...since]);
    }
    setStarting(false);
  };
  const interrupt = (): void => {
    if (running && !observing) void app.attempt(session.client.turnInterrupt({ threadId: session.id, turnId: running.id }));
  };
  const attach = (files: FileList | null | undefined): boolean => {
    const pictures = [...(files ?? [])].filter((file) => file.type.startsWith("image/"));
    if (pictures.length) void app.attempt(Promise.all(pictures.map(dataURL)).then((urls) => { setImages((before) => [...before, ...urls]); }));
    return pictures.length > 0;
  };
  const keyed = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    if (event.key === "Escape") interrupt();
    if (event.key !== "Enter" || event.shiftKey || (touch && !event.ctrlKey && !event.metaKey)) return;
    event.preventDefault();
    void send(event.altKey);
  };
  const setMode = (mode: Mode | undefined): void => {
    if (session) void app.attempt(session.client.threadSetupSet({ threadId: session.id, mode }));
    else app.setup.mode = mode;
    app.changed();
  };

  const hint = !running ? (session ? "Message Lintel" : "Describe a task") : observing ? "Queue a message" : "Steer or queue a message";
  return (
    <div class="composer">
      {images.length > 0 && (
        <div class="attached">
          {images.map((url, i) => (
            <span><img src={url} alt={`Attached image ${String(i + 1)}`} /><IconButton shape="close" label={`Remove image ${String(i + 1)}`} onClick={() => { setImages(images.toSpliced(i, 1)); }} /></span>
          ))}
        </div>
      )}
      <textarea
        ref={field} rows={1} aria-label="Message" placeholder={hint} value={text} onKeyDown={keyed}
        onInput={(event) => { write(event.currentTarget.value); }}
        onPaste={(event) => { if (!event.clipboardData?.getData("text/plain") && attach(event.clipboardData?.files)) event.preventDefault(); }}
        onDrop={(event) => { if (attach(event.dataTransfer?.files)) event.preventDefault(); }}
      />
      <div class="tools">
        <input ref={picker} type="file" accept="image/png,image/jpeg,image/gif,image/webp" multiple hidden onChange={({ currentTarget }) => { attach(currentTarget.files); currentTarget.value = ""; }} />
        <IconButton shape="image" label="Attach an image" onClick={() => picker.current?.click()} />
        <select aria-label="Mode" disabled={observing} value={(session ? session.thread?.mode : app.setup.mode) ?? ""} onChange={(event) => { setMode((event.currentTarget.value || undefined) as Mode | undefined); }}>
          {!session && <option value="">Usual mode</option>}
          {Object.entries(modeLabels).map(([mode, label]) => <option key={mode} value={mode}>{label}</option>)}
        </select>
        <span class="spacer" />
        {running && sendable && <button type="button" title="Run after this turn (Alt+Enter)" onClick={() => void send(true)}>Queue</button>}
        {running && !observing && <button type="button" class="square" aria-label="Interrupt" title="Interrupt (Esc)" onClick={interrupt}><Icon shape="stop" /></button>}
        {!observing && (!running || sendable) && (
          <button type="button" class="primary square" aria-label={running ? "Steer" : "Send"} title={running ? "Steer this turn (Enter)" : "Send (Enter)"} disabled={!sendable} onClick={() => void send(false)}><Icon shape="up" /></button>
        )}
      </div>
    </div>
  );
}
