import type { Client, Subscriber } from "./client.js";

/**
 * Makes a subscriber from the result of a call, and gives it all that has happened since the call went
 * out: events can arrive with the answer, before the code that awaits it runs.
 */
export async function follow<R, S extends Subscriber>(client: Client, call: () => Promise<R>, make: (result: R, stop: () => void) => S): Promise<S> {
  const early: ((subscriber: S) => void)[] = [];
  let deliver: (news: (subscriber: S) => void) => unknown = (news) => early.push(news);
  const stop = client.subscribe({
    event: (event) => deliver((to) => { to.event(event); }),
    lost: (error, threadId) => deliver((to) => to.lost?.(error, threadId)),
  });
  try {
    const subscriber = make(await call(), stop);
    deliver = (news) => { news(subscriber); };
    early.splice(0).forEach(deliver);
    return subscriber;
  } catch (error) {
    stop();
    throw error;
  }
}
