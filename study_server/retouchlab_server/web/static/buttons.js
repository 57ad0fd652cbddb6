// A response with a button for each answer.

import { make } from "./page.js";
import { Response } from "./response.js";

export class Buttons extends Response {
  buttons = [];

  /** Make the button for a value. `key` is what to type for it. */
  button(value, key, label) {
    const parts = [make("bdi", { className: "number", dir: "ltr" }, String(key)), " ", make("span", { dir: "auto" }, label)];
    const button = make("button", { value, onclick: (event) => this.form.answer(value, event) }, ...parts);
    this.buttons.push(button);
    return button;
  }

  show(value) {
    for (const button of this.buttons) button.setAttribute("aria-pressed", button.value === String(value));
  }

  allow(isAllowed) {
    for (const button of this.buttons) button.setAttribute("aria-disabled", !isAllowed);
  }

  reveal([low, high]) {
    for (const button of this.buttons) button.classList.toggle("right", low <= button.value && button.value <= high);
  }
}
