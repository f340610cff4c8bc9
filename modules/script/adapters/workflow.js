// The globals of a workflow.
"use strict";
(function ({ tell, ask, data }) {
  const words = (value, what) => {
    if (typeof value !== "string" || value.trim() === "") throw new TypeError(`${what} must be a string that is not empty`);
    return value;
  };

  return {
    args: data ?? {},
    agent: async (name, prompt, options) =>
      ask("agent", words(name, "in agent(name, prompt), the name"), { ...options, prompt: words(prompt, "in agent(name, prompt), the prompt") }),
    run: async (command, options) => ask("run", words(command, "in run(command), the command"), { ...options }),
    sleep: (ms) => ask("sleep", "", Math.min(Number(ms) || 0, 2 ** 31)),
    phase: (title) => tell("phase", words(title, "in phase(title), the title")),
  };
});
