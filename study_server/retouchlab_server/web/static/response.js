// What every response's script extends. One is made for each question, at each presentation.

import { _ } from "./language.js";

/** A number that keeps its minus on the left inside right-to-left text. */
export const signed = (number) => (document.dir === "rtl" ? `\u2066${number}\u2069` : String(number));

export class Response {
  /** Whether one action gives the whole answer. Alone on a trial, such an answer also ends it. */
  static isInstant = true;

  /**
   * `question` has the settings from study.toml. `form` has `answer(value, event)`, where undefined takes an answer
   * back; `say(text)`, for an urgent hint; and `isCompact`, which asks for a row rather than a column.
   */
  constructor(question, form) {
    Object.assign(this, { question, form });
  }

  /** The element to put below the question. */
  build() {
    throw new Error("A response needs a build method.");
  }

  /** Show an answer, or none. */
  show(value) {}

  /** Show whether answers are taken yet. */
  allow(isAllowed) {}

  /** Take a key while this is the current question, and say whether it was used. */
  press(event) {
    return false;
  }

  /** A click on the first or second photo, while this is the current question. */
  pick(side, event) {}

  /** It has become the current question, or has ceased to be. */
  enter() {}
  leave() {}

  /** How to answer. */
  get hint() {
    return "";
  }

  /** The same, after the display's own hint. */
  get laterHint() {
    return this.hint;
  }

  /** What a half-given answer still needs, if there is one. */
  get pending() {
    return "";
  }

  /** The line in the instructions, if this is the only question. */
  plan(items) {
    return `${_("You will answer a question about each of {items}.", { items })} ${this.hint}`;
  }

  /** The right answers in words. */
  describe([low, high]) {
    return low === high ? signed(low) : _("{low} to {high}", { low: signed(low), high: signed(high) });
  }

  /** What an attention check says in place of the question. */
  instruct(range) {
    return _("Attention check: whatever the photos show, please answer {answer}.", { answer: this.describe(range) });
  }

  /** Point out the right answers, after a practice trial. */
  reveal(range) {}
}
