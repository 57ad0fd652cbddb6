// Answers wait here, and in localStorage, until the server says that they are on its disk.

import { call } from "./api.js";
import { withStorage } from "./page.js";

export class Outbox {
  #prefix;
  #answered;
  #onRefusal;
  #sending = Promise.resolve();

  /** Take up whatever an earlier page left unsent. One key for each answer lets two tabs share the store. */
  constructor(session, onRefusal) {
    this.#prefix = `retouchlab:${session.observer}:`;
    this.#answered = new Set(session.saved);
    this.#onRefusal = onRefusal;
    const left = this.#storedKeys().map((key) => withStorage((storage) => JSON.parse(storage.getItem(key))));
    for (const response of left.filter(Boolean).sort((a, b) => a.position - b.position)) this.add(response);
    window.addEventListener("storage", ({ key }) => {
      if (key?.startsWith(this.#prefix)) this.#answered.add(Number(key.slice(this.#prefix.length)));
    });
  }

  has(position) {
    return this.#answered.has(position);
  }

  add(response) {
    const key = this.#prefix + response.position;
    this.#answered.add(response.position);
    withStorage((storage) => storage.getItem(key) ?? storage.setItem(key, JSON.stringify(response)));
    this.#sending = this.#sending.then(() => this.#send(key, response));
  }

  /** Resolves when everything added so far has been dealt with. */
  sent() {
    return this.#sending;
  }

  clear() {
    for (const key of this.#storedKeys()) withStorage((storage) => storage.removeItem(key));
  }

  async #send(key, response) {
    try {
      await call("responses", { responses: [response] });
    } catch (refusal) {
      // An answer that the server will never take must not block the rest. Its step is asked again at the end.
      if (refusal.reason !== "invalid") return this.#onRefusal(refusal);
    }
    withStorage((storage) => storage.removeItem(key));
  }

  #storedKeys() {
    return (withStorage(Object.keys) ?? []).filter((key) => key.startsWith(this.#prefix));
  }
}
