// One presentation: two photos in the same place, toggled at will, and then an answer.

import { element, next, sectionInView, show, sleep } from "./page.js";
import { TypedRating } from "./typing.js";

const MAX_TOGGLES = Number(document.body.dataset.maxToggles);
const GAP_MS = 120;
const SLOW_MS = 500;
const HINTS = {
  unseen: "Click the photo, or press Space, to see the other one.",
  calibration: "Switch back and forth as often as you like.",
  rating: "Switch as often as you like. Then click a number, or type it.",
  failed: "These photos could not be loaded. Please check your connection. We keep trying, and nothing is lost.",
};
const ratingButtons = [...element("scale").children];
const answerButtons = [...ratingButtons, element("next")];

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
  for (const button of answerButtons) button.classList.remove("chosen", "typed");
  allowAnswer(false);
  hint(HINTS.unseen);
  show("trial");
}

function allowAnswer(allowed) {
  for (const button of answerButtons) button.setAttribute("aria-disabled", !allowed);
}

function hint(text, isUrgent = false) {
  element("hint").textContent = text;
  element("hint").classList.toggle("urgent", isUrgent);
  if (isUrgent) element("hint").scrollIntoView({ block: "nearest" });
}

class Trial {
  #toggles = [];
  #focus = { losses: 0, ms: 0, lostAt: null };
  #listeners = new AbortController();
  #typed = new TypedRating(ratingButtons.map((button) => button.value));

  constructor(step, images) {
    this.step = step;
    this.images = images;
  }

  async run() {
    while (sectionInView() !== "trial") await next(window, "resize");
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
    if (this.#toggles.length > 1) return;
    allowAnswer(true);
    this.#showTyped();
  }

  #press(event) {
    const isCovered = document.querySelector("dialog[open]") || sectionInView() !== "trial";
    if (isCovered || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === " " && event.target !== element("leave")) {
      event.preventDefault();
      if (!event.repeat) this.#toggle(event);
    } else if (event.repeat) {
      return;
    } else if (this.step.rated) {
      this.#type(event);
    } else if (event.key === "Enter" && !event.target.closest("button")) {
      this.#answer(element("next"), event);
    }
  }

  // Nothing is decided by a timer, which would cut a slow typist's 10 to 1.
  #type(event) {
    const typed = this.#typed;
    const isConfirmed = event.key === "Enter" && typed.value && !event.target.closest("button");
    if (!isConfirmed && !typed.press(event)) return;
    event.preventDefault();
    const { text, value, isComplete } = typed;
    if (isConfirmed || isComplete) typed.text = "";
    this.#showTyped();
    if (typed.text || !text) return;
    const button = ratingButtons.find((button) => button.value === value);
    if (button) this.#answer(button, event);
    else hint(`${text} is not on the scale. Please choose again.`, true);
  }

  #showTyped() {
    const { text, value, candidates } = this.#typed;
    for (const button of ratingButtons) button.classList.toggle("typed", button.value === value);
    if (!this.#toggles.length) hint(HINTS.unseen, Boolean(text));
    else if (value) hint(`Press Enter for ${value}, or type on for ${candidates.find((other) => other !== value)}.`, true);
    else if (text) hint(`You typed “${text}”. Now type the number.`, true);
    else hint(this.step.rated ? HINTS.rating : HINTS.calibration);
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
    if (!this.#toggles.length) return hint(HINTS.unseen, true);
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
