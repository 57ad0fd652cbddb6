// Two photos at once. The first is on the left in every language, since the side is recorded.

import { Display } from "../../static/display.js";
import { _ } from "../../static/language.js";
import { make } from "../../static/page.js";

const GAP = 16; // As in trial.css.

export default class SideBySide extends Display {
  static isWide = true;

  elements() {
    const names = [_("The photo on the left"), _("The photo on the right")];
    return this.images.map((image, side) => {
      image.alt = names[side];
      const label = this.step.labels ? [make("p", { textContent: this.step.labels[side] })] : [];
      return make("div", { className: "side" }, image, ...label);
    });
  }

  get size() {
    const largest = (side) => Math.max(...this.images.map((image) => image[side]));
    return [2 * largest("naturalWidth") + GAP, largest("naturalHeight")];
  }
}
