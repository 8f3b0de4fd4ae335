// A client for `spacy-disambig serve`, to copy into a game of your own. It needs Node 20 or later, and no packages.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const TRIES = 8;

// One player's fork of the world, and their dialogue in it.
export class Client {
  constructor(url, player, token = process.env.SPACY_DISAMBIG_TOKEN) {
    Object.assign(this, { url, player, token });
  }

  // A request whose answer is lost is sent again. Its key stays the same, so it takes effect once.
  async call(method, route, body, query = { fork: this.player }) {
    const headers = { "Content-Type": "application/json", "Idempotency-Key": crypto.randomUUID() };
    if (this.token) headers.Authorization = `Bearer ${this.token}`;
    for (let tried = 1; ; tried++) {
      let response, text;
      try {
        const url = `${this.url}/v1/${route}?${new URLSearchParams(query)}`;
        response = await fetch(url, { method, headers, body: JSON.stringify(body) });
        text = await response.text();
      } catch (error) {
        if (tried === TRIES) throw new Error(`No server answers at ${this.url}.`, { cause: error });
        await new Promise((resolve) => setTimeout(resolve, 50 * 2 ** tried));
        continue;
      }
      const answer = text ? JSON.parse(text) : null;
      if (!response.ok) throw Object.assign(new Error(answer.error), answer);
      return answer;
    }
  }

  say(text, speaker, context) {
    const query = { fork: this.player, offsets: "utf16", compact: true };
    return this.call("POST", "dialogues/main/turns", { text, speaker, context }, query);
  }

  get(id) {
    return this.call("GET", `entities/${encodeURIComponent(id)}`);
  }

  async contents(id, nested = false) {
    const { entities } = await this.call("GET", "entities", undefined, { fork: this.player, in: id, nested });
    return entities.map(({ id, record }) => ({ ...record, id }));
  }

  patch(id, record) {
    return this.call("PATCH", `entities/${encodeURIComponent(id)}`, record);
  }

  apply(changes) {
    return this.call("POST", "changes", { changes });
  }

  #fork(method, changes) {
    return this.call(method, `forks/${encodeURIComponent(this.player)}`, changes, {});
  }

  // Go on where the player left off, or begin.
  async join() {
    await this.#fork("PUT");
  }

  // A saved game is plain JSON: what the player has changed, and what has been said.
  async save() {
    const none = (error) => (error.code === "not_found" ? null : Promise.reject(error));
    return { world: await this.#fork("GET"), dialogue: await this.call("GET", "dialogues/main").catch(none) };
  }

  async restore({ world, dialogue }) {
    await this.#fork("PUT", world);
    await (dialogue ? this.call("PUT", "dialogues/main", dialogue) : this.call("DELETE", "dialogues/main"));
  }
}

// Starts a server, and waits for the line that has its address.
export function startServer([program, ...words], world, data, port = 0) {
  const options = ["serve", world, "--data", data, "--port", String(port)];
  const child = spawn(program, [...words, ...options], { stdio: ["ignore", "pipe", "inherit"] });
  const ended = new Promise((resolve) => child.once("close", resolve));
  process.once("exit", () => child.kill());
  const stop = (signal) => (child.kill(signal), ended);
  return new Promise((resolve, reject) => {
    child.once("error", reject);
    ended.then(() => reject(new Error("The server did not start.")));
    createInterface(child.stdout).once("line", (line) => resolve({ url: line.match(/http:\S+/)[0], stop }));
  });
}
