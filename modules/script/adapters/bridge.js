// Joins a script to its host, gives it the globals that all scripts have, and starts it.
// It returns the function that takes each reply.
(function (globalsOf, main, surroundings, send, quit, unhandled) {
  "use strict";
  const { stringify, parse } = JSON;
  const { tools: specs = [], data } = parse(surroundings);
  const waiting = new Map();
  let lastId = 0;

  const tell = (op, name, data) => send(stringify({ op, name, data }));
  const ask = (op, name, data) =>
    new Promise((resolve, reject) => {
      const line = stringify({ id: lastId + 1, op, name, data });
      waiting.set(++lastId, { resolve, reject, error: new Error() }); // made now, to know the script's line
      send(line);
    });

  const show = (value) => {
    if (typeof value === "string" || value instanceof Error) return String(value);
    try {
      return stringify(value) ?? String(value);
    } catch {
      return String(value);
    }
  };
  // A rejection may find its handler late, as when calls are awaited one by one. At the end it cannot.
  const finish = (value) => {
    for (const reason of unhandled()) fail(reason, "Unhandled rejection: ");
    tell("return", "", value);
    quit();
  };
  const fail = (thrown, heading = "") => {
    const places = String(thrown?.stack).match(/script\.js:\d+/g) ?? [];
    tell("throw", [heading + show(thrown), ...places.slice(0, 5)].join("\n    at "));
    quit();
  };

  // Text stands for a tool's first required argument, as a patch does for apply_patch.
  const caller = (name, first = "input") => (input = {}) => ask("tool", name, typeof input === "string" ? { [first]: input } : input);
  const listed = Object.fromEntries(specs.map((spec) => [spec.name, caller(spec.name, spec.schema?.required?.[0])]));
  // The tools of MCP servers are not listed, because that would wait for every server.
  const tools = new Proxy(listed, {
    get: (known, name) => known[name] ?? (typeof name === "string" && name !== "then" && name !== "toJSON" ? caller(name) : undefined),
  });

  const text = (value) => tell("text", show(value));
  const log = (...values) => text(values.map(show).join(" "));
  Object.assign(globalThis, globalsOf({ tell, ask, fail, data }), {
    tools,
    ALL_TOOLS: specs.map((spec) => ({ name: spec.name, description: `${spec.description}\nArguments: ${stringify(spec.schema)}` })),
    text,
    console: { log, info: log, warn: log, error: log, debug: log },
    exit: () => finish(),
  });

  main().then(finish).catch(fail);
  return (line) => {
    const { id, value, error } = parse(line);
    const request = waiting.get(id);
    waiting.delete(id);
    if (error === undefined) request.resolve(value);
    else request.reject(Object.assign(request.error, { message: error }));
  };
});
