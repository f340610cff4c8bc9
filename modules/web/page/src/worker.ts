// The service worker says what to do when the installed app is opened and Lintel is not running. It
// caches nothing, so the page is always that of the binary.

interface FetchEvent extends Event {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

const stopped = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><meta http-equiv="refresh" content="3"><title>Lintel</title>
<body style="font: 16px/1.5 system-ui; text-align: center; margin: 30vh 1em 0"><h1>Lintel is not running</h1>
<p>Start it with <code>lintel web</code>, or with <code>/remote</code> in the terminal.`;

addEventListener("fetch", (any) => {
  const event = any as FetchEvent;
  if (event.request.mode !== "navigate") return;
  event.respondWith(fetch(event.request).catch(() => new Response(stopped, { status: 503, headers: { "Content-Type": "text/html" } })));
});
