import type { Client, Thread } from "@lintel/sdk";

const perPage = 40;

/** The stored threads that the sidebar lists. */
export class Threads {
  list?: Thread[];
  search = "";
  everywhere = false;
  more = false;
  #limit = perPage;
  #asked = 0;

  constructor(private readonly client: Client) {}

  async refresh(): Promise<void> {
    const asked = ++this.#asked;
    const page = await this.client.threadList({ cwd: this.everywhere ? undefined : this.client.server.cwd, searchTerm: this.search.trim(), limit: this.#limit });
    if (asked !== this.#asked) return;
    this.list = page.data.filter((thread) => !thread.parentThreadId);
    this.more = Boolean(page.nextCursor);
  }

  extend(): Promise<void> {
    this.#limit += perPage;
    return this.refresh();
  }
}
