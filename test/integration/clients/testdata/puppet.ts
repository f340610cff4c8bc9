// Prompts that direct the model of package puppet.

export const run = (cmd: string): string => JSON.stringify({ calls: [{ name: "exec_command", arguments: { cmd } }] });
export const say = (text: string, more = {}): string => JSON.stringify({ text, ...more });
