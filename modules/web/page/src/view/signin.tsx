import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { App } from "../state/app.js";
import { Icon } from "./controls.js";

export function SignIn({ app }: { app: App }): VNode {
  const [text, setText] = useState("");
  const [refused, setRefused] = useState(false);
  const submit = (event: Event): void => {
    event.preventDefault();
    void app.enter(/token=(\w+)/.exec(text)?.[1] ?? text.trim()).then(() => { setRefused(true); });
  };
  return (
    <main class="welcome">
      <Icon shape="lintel" />
      <h1>Sign in to Lintel</h1>
      <p>Open the link that <code>lintel web</code> or <code>/remote</code> gave you, or paste it here. Each start of Lintel makes a new one.</p>
      <form onSubmit={submit}>
        <input type="password" autocomplete="off" required aria-label="Link or token" placeholder="Link or token" value={text} onInput={(event) => { setText(event.currentTarget.value); }} />
        <button class="primary">Sign in</button>
      </form>
      {refused && <p class="bad" role="alert">Lintel did not take that. Is it the link of the Lintel that runs now?</p>}
    </main>
  );
}
