// The SDK for Node.js: all of index.ts, and a server of the program's own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

import { Client, type ClientOptions } from "./client.js";
import { asLintelError, LintelError } from "./error.js";
import type { Link, Receiver } from "./link.js";

export * from "./index.js";

export interface LaunchOptions extends Omit<ClientOptions, "reconnect"> {
  /** The program. By default it is `lintel`, on the PATH. */
  command?: string;
  /** More arguments for `lintel app-server`, such as `["-c", "mode=plan"]`. */
  args?: string[];
  /** The server's whole environment. By default it is this process's. */
  env?: Record<string, string | undefined>;
}

const keptComplaintChars = 4096;

/** Starts `lintel app-server` and connects to it. Closing the client ends the server and its turns. */
export function launch(options: LaunchOptions = {}): Promise<Client> {
  return Client.connect((receiver) => start(options, receiver), { ...options, reconnect: false });
}

async function start({ command = "lintel", args = [], env }: LaunchOptions, receiver: Receiver): Promise<Link> {
  const child = spawn(command, ["app-server", ...args], { env });
  await once(child, "spawn").catch((error: unknown) => {
    throw new LintelError("failed", `start ${command}: ${asLintelError(error).message}`);
  });
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (complaint = (complaint + text).slice(-keptComplaintChars)));
  child.stdin.on("error", () => undefined); // the server has gone, and its exit says why
  createInterface({ input: child.stdout }).on("line", (line) => {
    receiver.message(line);
  });
  const exited = once(child, "close").then(() => {
    receiver.closed(`${command} exited (${String(child.exitCode ?? child.signalCode)}) ${complaint}`.trim());
  });
  return {
    send: (message) => void child.stdin.write(message + "\n"),
    close: () => {
      child.stdin.end();
      return exited;
    },
  };
}
