// One presentation: a display, its questions, and the clock.

import { Display } from "../plugins/index.js";
import { Answering, heading } from "./answering.js";
import { _ } from "./language.js";
import { element, next, sectionInView, show, sleep } from "./page.js";

const GAP_MS = 120;
const SLOW_MS = 500;
const DOUBLE_CLICK_MS = 500;
const LONGEST_FRAME_MS = 250;
const WORDY_CHARACTERS = 150;
const { words } = Display;

/** Choose the layout, which stays the same throughout, so that every photo has the same room. */
export function arrange({ protocol: { questions, caption_room }, steps, caption }) {
  const text = questions.flatMap((question) => [question.text, ...(question.labels ?? []), ...(question.options ?? [])]);
  const areLandscapes = steps.filter((step) => step.width > step.height).length > steps.length / 2;
  const isBrief = questions.length < 2 && (questions[0]?.text.length ?? 0) <= WORDY_CHARACTERS;
  const isBelow = Display.isWide && areLandscapes && isBrief;
  element("trial").classList.toggle("below", isBelow);
  element("trial").classList.toggle("several", questions.length > 1);
  element("trial").classList.toggle("wordy", !isBelow && text.join("").length > WORDY_CHARACTERS);
  element("caption").textContent = caption ?? "";
  element("caption-room").textContent = "nnnnnnn ".repeat(Math.ceil(caption_room / 8));
  element("captions").hidden = !caption_room;
  element("next-text").textContent = words.next;
}

/** Present a step, and hand its record to `save`. `count` is its number and the total, within its part. */
export async function present(step, count, protocol, photos, save) {
  const trial = new Trial(step, protocol);
  showProgress(step.part, count);
  show("trial");
  const message = element("stage-message");
  const slow = setTimeout(() => (message.textContent ||= _("Loading the photos…")), SLOW_MS);
  const failed = _("These photos could not be loaded. Please check your connection. We keep trying, and nothing is lost.");
  const images = await photos.decoded(step, () => (message.textContent = failed));
  clearTimeout(slow);
  message.textContent = "";
  const record = await trial.run(images);
  // Saved before any feedback, so that a reload cannot improve the answer.
  const saved = save(record);
  if (step.feedback) await trial.giveFeedback();
  trial.close();
  await saved;
}

/** A moment of plain grey, so that a new pair is never mistaken for a toggle. */
export const pause = () => sleep(GAP_MS);

function showProgress(part, { number, total }) {
  element("count").textContent = {
    calibration: _("Example {number} of {total}", { number, total }),
    practice: _("Practice {number} of {total}", { number, total }),
    trials: words.count(number, total),
  }[part];
  Object.assign(element("progress"), { max: total, value: number - 1 });
}

function hint(text, isUrgent = false) {
  element("hint").textContent = text;
  element("hint").classList.toggle("urgent", isUrgent);
  if (isUrgent) element("hint").scrollIntoView({ block: "nearest" });
}

class Trial {
  #display;
  #answering;
  #start;
  #latest = 0;
  #leastMs;
  #viewedMs = 0;
  #wasOpen = false;
  #isAnswered = false;
  #resolve;
  #focus = { losses: 0, ms: 0, lostAt: null };
  #listeners = new AbortController();

  constructor(step, { questions, least_seconds }) {
    this.step = step;
    this.#leastMs = 1000 * least_seconds;
    const isCompact = element("trial").matches(".below, .several");
    this.#answering = new Answering(step.rated ? questions : [], step.instructed, this, { isCompact });
    const unasked = step.part === "calibration" ? words.example : words.look;
    element("questions").replaceChildren(...(step.rated ? this.#answering.boxes : [heading(unasked)]));
    element("next").hidden = this.#answering.isInstant;
    element("next").setAttribute("aria-disabled", true);
    element("panel").scrollTop = 0;
    this.#answering.allow(false);
    hint("");
  }

  async run(images) {
    for (const image of images) Object.assign(image, { alt: words.photo, draggable: false });
    this.#display = new Display(this.step, images, this);
    const [width, height] = this.#display.size;
    Object.assign(element("photos").style, { aspectRatio: `${width} / ${height}`, maxWidth: `${width}px` });
    element("photos").replaceChildren(...this.#display.elements());
    while (sectionInView() !== "trial") await next(window, "resize");
    await new Promise(requestAnimationFrame);
    this.#display.paint();
    element("stage").classList.add("showing");
    this.#start = performance.now();
    this.#listen();
    this.changed();
    this.#countViewing();
    return new Promise((resolve) => (this.#resolve = resolve));
  }

  giveFeedback() {
    this.#answering.giveFeedback(this.step.feedback);
    this.#answering.allow(false);
    hint("");
    element("next").hidden = false;
    element("next").focus();
    return new Promise((resolve) => (this.#resolve = resolve));
  }

  close() {
    this.#listeners.abort();
    element("photos").replaceChildren();
    element("stage").classList.remove("showing");
    element("photo-label").hidden = true;
    for (const image of this.#display.images) URL.revokeObjectURL(image.src);
  }

  // An event's own time is that of the key press or click, however busy the page was.
  time(event) {
    return (this.#latest = Math.max(Math.round((event.timeStamp - this.#start) * 10) / 10, this.#latest));
  }

  /** Bring the hint and the controls up to date. */
  changed() {
    if (!this.#start || this.#isAnswered) return;
    const { current, isComplete, isInstant } = this.#answering;
    const isOpen = !this.#unmet;
    element("next").setAttribute("aria-disabled", !(isOpen && isComplete));
    const first = this.#display.hint(Boolean(current));
    const how = (first ? current?.laterHint : current?.hint) ?? "";
    const then = current && isComplete && !isInstant ? _("Press Enter to go on, or change an answer.") : how;
    hint(this.#unmet || current?.pending || `${first} ${then}`.trim(), Boolean(current?.pending));
    if (isOpen === this.#wasOpen) return;
    this.#wasOpen = isOpen;
    this.#answering.allow(isOpen);
  }

  say = (text) => this.#isAnswered || hint(this.#unmet || text, true);

  /** Whether an action can count as an answer. If not, the hint says why. */
  takes(event) {
    if (!this.#start || this.#isAnswered) return false;
    if (this.#unmet) this.say("");
    // The second half of a double click was meant for the trial before.
    const isEcho = event.detail > 1 && this.time(event) < DOUBLE_CLICK_MS;
    return !this.#unmet && !isEcho && this.time(event) >= this.#leastMs;
  }

  /** End the trial if every question has its answer, or else go to one that has none. */
  proceed(event) {
    if (this.#isAnswered) return event.detail > 1 || this.#resolve();
    if (!this.takes(event)) return;
    if (!this.#answering.isComplete) {
      const isMovingOn = event.type === "keydown" && this.#answering.isCurrentAnswered;
      this.#answering.advance();
      return isMovingOn || this.say(_("Please answer this question first."));
    }
    this.#isAnswered = true;
    this.#regainFocus(event);
    const { width, height } = this.#display.images[0].getBoundingClientRect();
    this.#resolve({
      position: this.step.position,
      answers: this.#answering.values,
      trace: this.#display.trace,
      response_ms: this.time(event),
      drawn_width: width,
      drawn_height: height,
      pixel_ratio: window.devicePixelRatio,
      focus_losses: this.#focus.losses,
      unfocused_ms: this.#focus.ms,
    });
  }

  get #unmet() {
    return this.#display.unmet || (this.#viewedMs < this.#leastMs ? _("Please keep looking for a moment.") : "");
  }

  // Counted in frames, of which a hidden tab has none, so that only time with the photo on the screen counts.
  async #countViewing() {
    for (let last = this.#start; this.#viewedMs < this.#leastMs; ) {
      await new Promise(requestAnimationFrame);
      const now = performance.now();
      if (!isCovered()) this.#viewedMs += Math.min(now - last, LONGEST_FRAME_MS);
      if (this.#viewedMs >= this.#leastMs) this.changed();
      last = now;
    }
  }

  #listen() {
    const on = (target, type, handle) => target.addEventListener(type, handle, { signal: this.#listeners.signal });
    on(element("stage"), "click", (event) => this.#display.activate(event));
    this.#display.images.forEach((image, index) => {
      on(image, "click", (event) => this.#answering.current?.pick(index + 1, event));
    });
    on(element("next"), "click", (event) => this.proceed(event));
    on(document, "keydown", (event) => this.#press(event));
    // Some browsers click the focused button when Space comes up, which would turn a toggle into a rating.
    on(element("trial"), "keyup", (event) => event.key === " " && Display.takesSpace && event.preventDefault());
    on(window, "blur", (event) => this.#loseFocus(event));
    on(window, "focus", (event) => this.#regainFocus(event));
  }

  #press(event) {
    if (isCovered() || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === " " && Display.takesSpace && event.target !== element("leave")) {
      event.preventDefault();
      if (!event.repeat) this.#display.activate(event);
    } else if (event.repeat) {
      if (event.key === "Enter") event.preventDefault(); // Or a held key would click its way through the trials.
    } else if (!this.#isAnswered && this.#answering.current?.press(event)) {
      event.preventDefault();
    } else if (event.key === "Backspace" && !this.#isAnswered && !event.target.matches(":read-write")) {
      this.#answering.goBack();
    } else if (event.key === "Enter" && !event.target.closest("button")) {
      event.preventDefault();
      this.proceed(event);
    }
  }

  #loseFocus(event) {
    this.#focus.losses++;
    this.#focus.lostAt = this.time(event);
  }

  #regainFocus(event) {
    if (this.#focus.lostAt !== null) this.#focus.ms += this.time(event) - this.#focus.lostAt;
    this.#focus.lostAt = null;
  }
}

const isCovered = () => document.querySelector("dialog[open]") || sectionInView() !== "trial";
