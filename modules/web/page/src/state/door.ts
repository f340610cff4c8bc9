// The secret lives in localStorage, which belongs to one port, and never in a cookie, which all ports share.

import { Client, webSocket, type Dial } from "@lintel/sdk";

const secretKey = "lintel.secret";
const clientKey = "lintel.client";
const clientId = keptId();

export const touch = matchMedia("(pointer: coarse)").matches;

/** Takes the link's token out of the address bar. A ticket is a token that must first be changed for the secret. */
export function takeToken(): { token: string | null; ticket: boolean } {
  const query = new URLSearchParams(location.search);
  if (location.search) history.replaceState(null, "", `/${location.hash}`);
  return { token: query.get("ticket") ?? query.get("token"), ticket: query.has("ticket") };
}

/** Tries a token, or else the stored secret. It throws if the server is not there. */
export async function signIn(token: string | null): Promise<boolean> {
  for (const candidate of [token, localStorage.getItem(secretKey)]) {
    if (!candidate || !/^\w+$/.test(candidate)) continue;
    const response = await fetch("/session", { method: "POST", headers: { Authorization: `Bearer ${candidate}` } });
    if (response.ok) {
      localStorage.setItem(secretKey, await response.text());
      return true;
    }
  }
  return false;
}

/** Calls back when another window of this origin has signed in. */
export function onSignIn(listener: () => void): void {
  addEventListener("storage", (event) => {
    if (event.key === secretKey) listener();
  });
}

/** Connects with a secret, which is stored if it works, or else with the stored one. */
export async function connect(secret: string | null = null): Promise<Client> {
  const open = (): WebSocket => new WebSocket(`${location.origin.replace("http", "ws")}/rpc`, ["lintel", `token.${secret ?? localStorage.getItem(secretKey) ?? ""}`]);
  const client = await Client.connect(impatient(webSocket(open)), { name: "lintel-web", clientId, device: device(), delivery: touch ? "replayable" : "continuous" });
  if (secret) localStorage.setItem(secretKey, secret);
  secret = null; // a later sign-in replaces it
  return client;
}

/**
 * Gives up a link that has fallen silent, as a phone's does when it changes networks; the browser would wait
 * for minutes. A live one answers the page's polls. In case it was only slow, the next gets longer.
 */
function impatient(dial: Dial): Dial {
  let patienceMs = 15_000;
  return async (receiver) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const heard = (): void => {
      clearTimeout(timer);
      timer = undefined;
    };
    const link = await dial({
      message: (text) => { heard(); receiver.message(text); },
      closed: (reason) => { heard(); receiver.closed(reason); },
    });
    return {
      close: () => link.close(),
      send: (message) => {
        link.send(message);
        timer ??= setTimeout(() => {
          patienceMs *= 2;
          void link.close();
          receiver.closed("the server has fallen silent");
        }, patienceMs);
      },
    };
  };
}

/** A reload keeps the id, and with it the turn. It is stored only in between, as a duplicated tab must not share it. */
function keptId(): string {
  const id = sessionStorage.getItem(clientKey) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  sessionStorage.removeItem(clientKey);
  addEventListener("pagehide", () => { sessionStorage.setItem(clientKey, id); });
  addEventListener("pageshow", () => { sessionStorage.removeItem(clientKey); });
  return id;
}

function device(): string {
  if (!touch) return "browser";
  return Math.min(screen.width, screen.height) < 600 ? "phone" : "tablet";
}
