import { render } from "preact";
import { App } from "./state/app.js";
import { Page } from "./view/page.js";

declare const trustedTypes: { createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string } } | undefined;

render(<Page app={new App()} />, document.body);

// Only an installed app needs the worker, so it waits for the page. Under a certificate that the browser
// does not trust there can be none.
setTimeout(() => {
  const url = "/worker.js";
  const trusted = typeof trustedTypes === "undefined" ? url : trustedTypes.createPolicy("worker", { createScriptURL: () => url }).createScriptURL(url);
  if ("serviceWorker" in navigator) navigator.serviceWorker.register(trusted).catch(() => undefined);
}, 1000);
