import { LintelError } from "./error.js";

/** One connection to a server. */
export interface Link {
  send(message: string): void;
  close(): Promise<void> | void;
}

/** What a Link tells its client. */
export interface Receiver {
  message(text: string): void;
  closed(reason: string): void;
}

/** Opens a Link. A client that reconnects calls it again. */
export type Dial = (receiver: Receiver) => Promise<Link>;

/** The part of a WebSocket that a client needs. Browsers', Node's and the `ws` package's all fit. */
export interface Socket {
  send(data: string): void;
  close(): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { reason: string }) => void): void;
  addEventListener(type: "open" | "error", listener: () => void): void;
}

/** Dials with the sockets that `open` makes, so that the address and the token stay the caller's business. */
export function webSocket(open: () => Socket): Dial {
  return (receiver) =>
    new Promise((resolve, reject) => {
      const socket = open();
      const refused = (): void => {
        reject(new LintelError("failed", "the server is not there, or refused the connection"));
      };
      socket.addEventListener("open", () => {
        resolve(socket);
      });
      socket.addEventListener("message", (event) => {
        receiver.message(String(event.data));
      });
      socket.addEventListener("error", refused);
      socket.addEventListener("close", (event) => {
        refused();
        receiver.closed(event.reason || "the connection closed");
      });
    });
}
