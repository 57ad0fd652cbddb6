// Answers wait here, and in localStorage, until the server says that they are on its disk.

import { call } from "./api.js";
import { element, next, readStored, removeStored, startOver, store, storedKeys } from "./page.js";

export class Outbox {
  #prefix;
  #token;
  #answered;
  #sending = Promise.resolve();
  #isCleared = false;

  /** Take up whatever an earlier page left unsent. One key for each answer lets two tabs share the store. */
  constructor({ observer, token, saved }) {
    this.#prefix = `retouchlab:${observer}:`;
    this.#token = token;
    this.#answered = new Set(saved);
    const left = storedKeys(this.#prefix).map(readStored).filter(Boolean);
    for (const response of left.sort((a, b) => a.position - b.position)) this.#enqueue(response);
    window.addEventListener("storage", ({ key }) => {
      if (key?.startsWith(this.#prefix)) this.#answered.add(Number(key.slice(this.#prefix.length)));
    });
  }

  has(position) {
    return this.#answered.has(position);
  }

  async add(response) {
    const key = this.#prefix + response.position;
    const unsent = readStored(key);
    if (unsent && differ(unsent, response)) return sayIgnored().then(startOver);
    if (!unsent) store(key, response);
    this.#enqueue(response);
  }

  /** Resolves when everything added so far has been dealt with. */
  sent() {
    return this.#sending;
  }

  /** Drop the answers that are not on their way yet. */
  clear() {
    this.#isCleared = true;
    storedKeys(this.#prefix).forEach(removeStored);
  }

  #enqueue(response) {
    this.#answered.add(response.position);
    this.#sending = this.#sending.then(() => this.#isCleared || this.#send(response));
  }

  async #send(response) {
    const { ignored, reason } = await call("responses", { responses: [response] }, this.#token).catch((no) => no);
    if (ignored) await sayIgnored();
    removeStored(this.#prefix + response.position);
    // An answer that the server will never take must not block the rest. Its step is asked again at the end.
    const hasEnded = reason && reason !== "invalid";
    if (hasEnded) this.clear();
    if (ignored || hasEnded) startOver();
  }
}

// A page of release 0.1.0 queued a `rating` in place of `answers`.
function differ(queued, { answers }) {
  const earlier = queued.answers ?? { rating: queued.rating };
  return Object.entries(answers).some(([name, answer]) => earlier[name] !== answer);
}

function sayIgnored() {
  if (!element("ignored").open) element("ignored").showModal();
  return next(element("ignored"), "close");
}
