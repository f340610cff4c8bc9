import { render } from "preact";
import { App } from "./state/app.js";

declare const trustedTypes: { createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string } } | undefined;

// The thread is asked for first, so that the view and its libraries start up while the server reads it.
const app = new App();
void Promise.race([app.enter(), new Promise((resolve) => setTimeout(resolve, 200))]).then(async () => {
  const { Page } = await import("./view/page.js");
  render(<Page app={app} />, document.body);
});

// Only an installed app needs the worker, so it waits for the page. Under a certificate that the browser
// does not trust there can be none.
setTimeout(() => {
  const url = "/worker.js";
  const trusted = typeof trustedTypes === "undefined" ? url : trustedTypes.createPolicy("worker", { createScriptURL: () => url }).createScriptURL(url);
  if ("serviceWorker" in navigator) navigator.serviceWorker.register(trusted).catch(() => undefined);
}, 1000);
