import type { Client, Subscriber } from "./client.js";

/**
 * Makes a subscriber from the result of a call, and gives it all that has happened since the call went
 * out: events can arrive with the answer, before the code that awaits it runs.
 */
export async function follow<R, S extends Subscriber>(client: Client, call: () => Promise<R>, make: (result: R, stop: () => void) => S): Promise<S> {
  const early: ((subscriber: S) => void)[] = [];
  let subscriber: S | undefined;
  const stop = client.subscribe({
    event(event) {
      if (subscriber) subscriber.event(event);
      // An answer is newer than the drops that came before it.
      else if (event.method !== "link/changed") early.push((to) => { to.event(event); });
    },
    lost(error, threadId) {
      if (subscriber) subscriber.lost?.(error, threadId);
      else early.push((to) => to.lost?.(error, threadId));
    },
  });
  try {
    subscriber = make(await call(), stop);
    for (const news of early.splice(0)) news(subscriber);
    return subscriber;
  } catch (error) {
    stop();
    throw error;
  }
}
