// The part of the SDK that runs anywhere, browsers included. node.ts starts a server of its own.

export { Client, type ClientOptions, type Subscriber } from "./client.js";
export { LintelError } from "./error.js";
export { webSocket, type Dial, type Link, type Receiver, type Socket } from "./link.js";
export { resumeThread, startThread, type Approver, type ThreadHandle, type TurnOptions } from "./thread.js";
export type { Prompt, TurnHandle, TurnOutcome } from "./turn.js";
export type * from "./types.js";
