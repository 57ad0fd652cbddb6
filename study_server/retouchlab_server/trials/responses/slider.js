// A line to mark. It has no handle until it is touched, so that no starting point draws the answer toward itself.

import { _ } from "../../static/language.js";
import { make } from "../../static/page.js";
import { Response } from "../../static/response.js";

const MOVES = /^(Arrow|Page|Home|End)/;

export default class Slider extends Response {
  static isInstant = false;

  build() {
    const { min, max, step, labels } = this.question;
    this.input = make("input", { type: "range", min, max, step, value: (min + max) / 2 });
    // A click just where the hidden handle lies moves nothing, and so is no input.
    this.input.oninput = this.input.onclick = (event) => this.form.answer(this.input.valueAsNumber, event);
    this.band = make("div", { className: "band", hidden: true });
    const anchors = (labels.length ? labels : [min, max]).map((label) => make("span", {}, make("bdi", {}, String(label))));
    return make("div", { className: "line" }, this.band, this.input, make("div", { className: "anchors" }, ...anchors));
  }

  show(value) {
    this.input.classList.toggle("unset", value === undefined);
    this.input.setAttribute("aria-valuetext", value ?? _("Not answered"));
  }

  allow(isAllowed) {
    this.input.disabled = !isAllowed;
  }

  enter() {
    this.input.focus();
  }

  press(event) {
    if (!MOVES.test(event.key)) return false;
    if (event.target === this.input) this.form.answer(this.input.valueAsNumber, event);
    else this.input.focus();
    return false; // The browser moves the handle.
  }

  get hint() {
    return _("Click on the line, or use the arrow keys.");
  }

  describe() {
    return _("the marked part of the line");
  }

  instruct([low]) {
    return (low === this.question.min) === (document.dir !== "rtl")
      ? _("Attention check: whatever the photos show, please mark the far left end of the line.")
      : _("Attention check: whatever the photos show, please mark the far right end of the line.");
  }

  reveal(range) {
    const { min, max } = this.question;
    const [from, to] = range.map((value) => (value - min) / (max - min));
    this.band.style.setProperty("--from", from);
    this.band.style.setProperty("--to", to);
    this.band.hidden = false;
  }
}
