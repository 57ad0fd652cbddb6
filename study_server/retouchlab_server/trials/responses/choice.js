// One of some named options, or one of the two photos. The answer is its number, from 1: for photos, 1 is the left.

import { Buttons } from "../../static/buttons.js";
import { _ } from "../../static/language.js";
import { make } from "../../static/page.js";
import { digitOf } from "../../static/typing.js";

const SIDES = { ArrowLeft: 1, ArrowRight: 2 };

export default class Choice extends Buttons {
  picksPhoto = !this.question.options.length;
  names = this.picksPhoto ? [_("Left photo"), _("Right photo")] : this.question.options;

  build() {
    const buttons = this.names.map((name, index) => this.button(index + 1, this.picksPhoto ? "←→"[index] : index + 1, name));
    return make("div", { className: this.picksPhoto ? "answers sides" : "answers options" }, ...buttons);
  }

  get hint() {
    if (this.picksPhoto) return _("Click a photo, or press the left or right arrow key.");
    return _("Click an answer, or type its number.");
  }

  press(event) {
    const value = this.picksPhoto ? SIDES[event.key] : Number(digitOf(event));
    if (!this.names[value - 1]) return false;
    this.form.answer(value, event);
    return true;
  }

  pick(side, event) {
    if (this.picksPhoto) this.form.answer(side, event);
  }

  describe([value]) {
    return _("“{option}”", { option: this.names[value - 1] });
  }
}
