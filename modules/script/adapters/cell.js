// The globals of a cell in code mode.
"use strict";
(function ({ tell, ask, fail, data }) {
  const stored = new Map(Object.entries(data ?? {}));
  const timers = new Map();
  let lastTimer = 0;

  // The host's replies may overtake each other, so each one fires all that were due before it.
  const fire = (id) => {
    const timer = timers.get(id);
    if (!timer) return;
    const earlier = [...timers].filter(([other, { due }]) => due < timer.due || (due === timer.due && other <= id));
    for (const [other, { callback }] of earlier.sort(([a, x], [b, y]) => x.due - y.due || a - b)) {
      if (timers.delete(other)) callback();
    }
  };

  return {
    image: (item) => tell("image", item?.data ? `data:${item.mimeType};base64,${item.data}` : String(item?.image_url ?? item)),
    store: (key, value) => {
      const encoded = JSON.stringify(value) ?? "";
      stored.set(String(key), encoded);
      tell("store", String(key), encoded);
    },
    load: (key) => (stored.get(String(key)) ? JSON.parse(stored.get(String(key))) : undefined),
    notify: (value) => text(value),
    yield_control: () => ask("yield"),
    setTimeout: (callback, delay, ...args) => {
      const id = ++lastTimer;
      const ms = Math.max(Number(delay) || 0, 0);
      timers.set(id, { due: Date.now() + ms, callback: () => callback(...args) });
      ask("sleep", "", Math.min(ms, 2 ** 31)).then(() => fire(id)).catch(fail);
      return id;
    },
    clearTimeout: (id) => void timers.delete(id),
  };
});
