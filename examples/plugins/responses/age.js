// The page's side of age.py.

import { make } from "../../static/page.js";
import { Response } from "../../static/response.js";

export default class Age extends Response {
  static isInstant = false;

  build() {
    this.input = make("input", { type: "number", min: 0, max: this.question.oldest, required: true });
    this.input.oninput = (event) => {
      this.form.answer(this.input.validity.valid ? this.input.valueAsNumber : undefined, event);
    };
    return make("div", {}, this.input);
  }

  allow(isAllowed) {
    this.input.disabled = !isAllowed;
  }

  enter() {
    this.input.focus();
  }

  get hint() {
    return `Type an age from 0 to ${this.question.oldest}.`;
  }
}
