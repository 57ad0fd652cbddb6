// One presentation: two photos in the same place, toggled at will, and then an answer.

import { element, show, sleep } from "./page.js";

const MAX_TOGGLES = Number(document.body.dataset.maxToggles);
const GAP_MS = 120;
const SLOW_MS = 500;
const HINTS = {
  unseen: "Click the photo, or press Space, to see the other one.",
  calibration: "Switch back and forth as often as you like.",
  rating: "Switch as often as you like. Then click a number, or press its key.",
  failed: "These photos could not be loaded. Please check your connection. We keep trying, and nothing is lost.",
};
const answerButtons = [...element("scale").children, element("next")];

/** Present a step, and return its record. `count` is its number and the total, within its part of the session. */
export async function present(step, count, photos) {
  describe(step, count);
  const message = element("stage-message");
  const slow = setTimeout(() => (message.textContent ||= "Loading the photos…"), SLOW_MS);
  const images = await photos.decoded(step, () => (message.textContent = HINTS.failed));
  clearTimeout(slow);
  message.textContent = "";
  element("photos").replaceChildren(...images);
  const response = await new Trial(step, images).run();
  element("photos").replaceChildren();
  element("photo-label").hidden = true;
  for (const image of images) URL.revokeObjectURL(image.src);
  return response;
}

/** A moment of plain grey, so that a new pair is never mistaken for a toggle. */
export const pause = () => sleep(GAP_MS);

function describe(step, { number, total }) {
  const prompt = element("prompt");
  const isCheck = "instructed_rating" in step;
  prompt.classList.toggle("check", isCheck);
  prompt.textContent = step.rated ? prompt.dataset.question : "Look at both photos. There is nothing to rate yet.";
  if (isCheck) prompt.textContent = `Attention check: whatever the photos show, please answer ${step.instructed_rating}.`;
  element("count").textContent = `${step.rated ? "Pair" : "Example"} ${number} of ${total}`;
  Object.assign(element("progress"), { max: total, value: number - 1 });
  element("scale").hidden = !step.rated;
  element("next").hidden = step.rated;
  for (const button of answerButtons) button.classList.remove("chosen");
  allowAnswer(false, HINTS.unseen);
  show("trial");
}

function allowAnswer(allowed, hint) {
  for (const button of answerButtons) button.setAttribute("aria-disabled", !allowed);
  element("hint").textContent = hint;
  element("hint").classList.remove("urgent");
}

class Trial {
  #toggles = [];
  #focus = { losses: 0, ms: 0, lostAt: null };
  #listeners = new AbortController();

  constructor(step, images) {
    this.step = step;
    this.images = images;
  }

  async run() {
    await new Promise(requestAnimationFrame);
    this.#paint();
    this.start = performance.now();
    const on = (target, type, handle) => target.addEventListener(type, handle, { signal: this.#listeners.signal });
    on(element("stage"), "click", (event) => this.#toggle(event));
    for (const button of answerButtons) on(button, "click", (event) => this.#answer(button, event));
    on(document, "keydown", (event) => this.#press(event));
    // Some browsers click the focused button when Space comes up, which would turn a toggle into a rating.
    on(element("trial"), "keyup", (event) => event.key === " " && event.preventDefault());
    on(window, "blur", (event) => this.#loseFocus(event));
    on(window, "focus", (event) => this.#regainFocus(event));
    return new Promise((resolve) => (this.resolve = resolve));
  }

  #paint() {
    const shown = this.#toggles.length % 2;
    this.images.forEach((image, index) => image.classList.toggle("shown", index === shown));
    element("photo-label").hidden = !this.step.labels;
    element("photo-label").textContent = this.step.labels?.[shown] ?? "";
  }

  // An event's own time is that of the key press or click, however busy the page was.
  #time(event) {
    return Math.max(Math.round((event.timeStamp - this.start) * 10) / 10, this.#toggles.at(-1) ?? 0);
  }

  #toggle(event) {
    if (this.#toggles.length === MAX_TOGGLES) return;
    this.#toggles.push(this.#time(event));
    this.#paint();
    if (this.#toggles.length === 1) allowAnswer(true, this.step.rated ? HINTS.rating : HINTS.calibration);
  }

  #press(event) {
    if (element("leaving").open || element("trial").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === " " && event.target !== element("leave")) {
      event.preventDefault();
      if (!event.repeat) this.#toggle(event);
    } else if (!event.repeat) {
      const button = this.#buttonFor(event);
      if (button) this.#answer(button, event);
    }
  }

  #buttonFor(event) {
    if (!this.step.rated) return event.key === "Enter" && !event.target.closest("button") ? element("next") : null;
    // By position as well, since a French keyboard's digits need Shift.
    const digit = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key;
    return answerButtons.find((button) => button.value === digit);
  }

  #loseFocus(event) {
    this.#focus.losses++;
    this.#focus.lostAt = this.#time(event);
  }

  #regainFocus(event) {
    if (this.#focus.lostAt !== null) this.#focus.ms += Math.max(this.#time(event) - this.#focus.lostAt, 0);
    this.#focus.lostAt = null;
  }

  #answer(button, event) {
    if (!this.#toggles.length) return element("hint").classList.add("urgent");
    this.#listeners.abort();
    this.#regainFocus(event);
    button.classList.add("chosen");
    const { width, height } = this.images[0].getBoundingClientRect();
    this.resolve({
      position: this.step.position,
      rating: this.step.rated ? Number(button.value) : null,
      response_ms: this.#time(event),
      toggle_ms: this.#toggles,
      drawn_width: width,
      drawn_height: height,
      pixel_ratio: window.devicePixelRatio,
      focus_losses: this.#focus.losses,
      unfocused_ms: this.#focus.ms,
    });
  }
}
