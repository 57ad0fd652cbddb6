// The questions of one presentation, and their answers so far. Keys go to the current question.

import { _ } from "./language.js";
import { element, make } from "./page.js";
import { responses } from "../plugins/index.js";

export class Answering {
  values = {};
  #parts;
  #current;

  /** `trial` has `takes(event)`, `changed()`, `proceed(event)` and `say(text)`. */
  constructor(questions, instructed, trial, { isCompact }) {
    this.trial = trial;
    this.#parts = questions.map((question, index) => {
      const form = { isCompact, say: trial.say, answer: (value, event) => this.#answer(part, value, event) };
      const response = new responses[question.response](question, form);
      const part = { name: question.name, response, ...frame(response, index, instructed?.[question.name]) };
      // The page focuses its heading at every resize, which must not send the next key to the first question.
      part.box.addEventListener("focusin", ({ target }) => target === part.heading || this.#choose(part));
      part.heading.addEventListener("click", () => this.#goTo(part));
      response.show(undefined);
      return part;
    });
    this.#choose(this.#parts[0]);
  }

  get boxes() {
    return this.#parts.map((part) => part.box);
  }

  /** The response that keys go to. There is none if nothing is asked. */
  get current() {
    return this.#current?.response;
  }

  /** Whether the one answer also ends the trial. */
  get isInstant() {
    return this.#parts.length === 1 && this.current.constructor.isInstant;
  }

  get isCurrentAnswered() {
    return Object.hasOwn(this.values, this.#current.name);
  }

  get isComplete() {
    return !this.#unanswered;
  }

  allow(isAllowed) {
    for (const { response } of this.#parts) response.allow(isAllowed);
    if (isAllowed) this.current?.enter();
  }

  /** Go to the first question without an answer, or else to the button that ends the trial. */
  advance() {
    const part = this.#unanswered;
    if (!part) return element("next").focus();
    this.#goTo(part);
  }

  goBack() {
    const index = this.#parts.indexOf(this.#current);
    if (index > 0) this.#goTo(this.#parts[index - 1]);
  }

  /** Say under each question whether its answer was as expected. */
  giveFeedback(expected) {
    for (const { name, response, box } of this.#parts.filter((part) => Object.hasOwn(expected, part.name))) {
      const [low, high] = expected[name];
      const isRight = low <= this.values[name] && this.values[name] <= high;
      const text = isRight
        ? _("Yes, that is what we expected.")
        : _("Not quite. We expected {answer}.", { answer: response.describe(expected[name]) });
      response.reveal(expected[name]);
      box.append(make("p", { className: `feedback ${isRight ? "right" : "wrong"}`, role: "alert" }, text));
    }
  }

  get #unanswered() {
    return this.#parts.find(({ name }) => !Object.hasOwn(this.values, name));
  }

  #answer(part, value, event) {
    if (!this.trial.takes(event)) return;
    this.#choose(part);
    if (value === undefined) delete this.values[part.name];
    else this.values[part.name] = value;
    part.response.show(value);
    this.trial.changed();
    if (value === undefined || !part.response.constructor.isInstant) return;
    part.response.leave();
    if (this.isInstant) this.trial.proceed(event);
    else this.advance();
  }

  #goTo(part) {
    this.#choose(part);
    part.heading.focus();
    part.box.scrollIntoView({ block: "nearest" });
    part.response.enter();
  }

  #choose(part) {
    if (part === this.#current) return;
    const isFirst = !this.#current;
    this.current?.leave();
    this.#current = part;
    for (const other of this.#parts) other.box.classList.toggle("current", other === part);
    if (!isFirst) this.trial.changed();
  }
}

/** The page's main heading, or a further question's. */
export function heading(text, index = 0) {
  return make(index ? "h2" : "h1", { id: `prompt${index || ""}`, className: "prompt", tabIndex: -1, dir: "auto" }, text);
}

function frame(response, index, instructed) {
  const title = heading(instructed ? response.instruct(instructed) : response.question.text, index);
  title.classList.toggle("check", Boolean(instructed));
  const control = Object.assign(response.build(), { id: `${response.question.response}${index || ""}` });
  control.setAttribute("role", "group");
  for (const named of [control, ...control.querySelectorAll("input")]) named.setAttribute("aria-labelledby", title.id);
  return { heading: title, box: make("div", { className: "asked" }, title, control) };
}
