// Fetches the coming pairs into memory, where no cache can evict them, and decodes each pair before it is shown.

import { backOff } from "./api.js";

const PAIRS_AHEAD = 15;
const TIMEOUT_MS = 90_000;

export class Photos {
  #downloads = new Map();
  #queue = Promise.resolve();

  /** Download the first few of these steps, one after another, and forget all others. */
  prefetch(steps) {
    const coming = steps.slice(0, PAIRS_AHEAD);
    for (const step of this.#downloads.keys()) if (!coming.includes(step)) this.#downloads.delete(step);
    for (const step of coming.filter((step) => !this.#downloads.has(step))) {
      this.#queue = this.#queue.then(async () => {
        const files = await download(step, "default");
        if (!files) this.#downloads.delete(step); // So that the next prefetch tries it again.
        return files;
      });
      this.#downloads.set(step, this.#queue);
    }
  }

  /** The photos of a step, ready to paint. It never gives up, and calls `onFailure` each time that it fails. */
  async decoded(step, onFailure) {
    let files = await this.#downloads.get(step);
    for (let attempt = 0; ; attempt++) {
      const images = files && (await Promise.all(files.map(decode)).catch(() => null));
      if (images) return images;
      if (attempt > 0) {
        onFailure();
        await backOff(attempt);
      }
      files = await download(step, "reload");
    }
  }
}

function download(step, cache) {
  const fetchOne = async (address) => {
    const response = await fetch(address, { cache, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(response.statusText);
    return response.blob();
  };
  return Promise.all(step.images.map(fetchOne)).catch(() => null);
}

async function decode(file) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  await image.decode();
  return image;
}
