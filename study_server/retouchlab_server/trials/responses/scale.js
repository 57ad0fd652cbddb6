// A button for each whole number, which can also be typed.

import { Buttons } from "../../static/buttons.js";
import { _ } from "../../static/language.js";
import { make } from "../../static/page.js";
import { signed } from "../../static/response.js";
import { TypedRating } from "../../static/typing.js";

const MOST_LABELS_IN_A_ROW = 5;

export default class Scale extends Buttons {
  build() {
    const { min, max, labels } = this.question;
    const values = Array.from({ length: max - min + 1 }, (unused, index) => min + index);
    const labelsAll = labels.length === values.length;
    const isRow = this.form.isCompact && !(labelsAll && values.length > MOST_LABELS_IN_A_ROW);
    const inside = labelsAll ? labels : isRow ? [] : { 0: labels[0], [values.length - 1]: labels[1] };
    this.typed = new TypedRating(values.map(String));
    const buttons = values.map((value, index) => this.button(value, value, inside[index] ?? ""));
    if (!isRow) return make("div", { className: "answers" }, ...buttons);
    const ends = labelsAll ? [] : labels.map((label) => make("span", {}, make("bdi", {}, label)));
    return make("div", {}, make("div", { className: "answers row" }, ...buttons), make("div", { className: "anchors" }, ...ends));
  }

  get hint() {
    return _("Click a number, or type it.");
  }

  get laterHint() {
    return _("Then click a number, or type it.");
  }

  get pending() {
    const { text, value, candidates } = this.typed;
    if (!value) return text && _("You typed “{typed}”. Now type the number.", { typed: signed(text) });
    const other = signed(candidates.find((candidate) => candidate !== value));
    return _("Press Enter for {value}, or type on for {other}.", { value: signed(value), other });
  }

  plan(items) {
    const [low, high] = [this.question.min, this.question.max].map(signed);
    return _("You will rate {items} from {low} to {high}, by clicking a number or typing it.", { items, low, high });
  }

  // Nothing is decided by a timer, which would cut a slow typist's 10 to 1.
  press(event) {
    const typed = this.typed;
    const isConfirmed = event.key === "Enter" && typed.value && !event.target.closest(".answers, #leave");
    if (!isConfirmed && !typed.press(event)) return false;
    const { text, value, isComplete } = typed;
    const isOver = isConfirmed || isComplete;
    if (isOver) typed.text = "";
    this.#markTyped();
    // An earlier answer must not stand while another is half typed.
    this.form.answer(isOver && value ? Number(value) : undefined, event);
    if (isOver && !value) this.form.say(_("{typed} is not on the scale. Please choose again.", { typed: signed(text) }));
    return true;
  }

  leave() {
    this.typed.text = "";
    this.#markTyped();
  }

  #markTyped() {
    for (const button of this.buttons) button.classList.toggle("typed", button.value === this.typed.value);
  }
}
