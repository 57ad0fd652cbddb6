// Two photos in the same place, switched at will.

import { Display } from "../../static/display.js";
import { _ } from "../../static/language.js";
import { element } from "../../static/page.js";

const MAX_TOGGLES = 5000; // As in toggle.py.

export default class Toggle extends Display {
  static words = { ...Display.words, howTo: _("To switch photos, click the photo or press {space}.") };
  static takesSpace = true;
  #toggles = [];

  paint() {
    const shown = this.#toggles.length % 2;
    this.images.forEach((image, index) => image.classList.toggle("shown", index === shown));
    element("photo-label").hidden = !this.step.labels;
    element("photo-label").textContent = this.step.labels?.[shown] ?? "";
  }

  get unmet() {
    return this.#toggles.length ? "" : _("Click the photo, or press Space, to see the other one.");
  }

  hint(isAsking) {
    return isAsking ? _("Switch as often as you like.") : _("Switch back and forth as often as you like.");
  }

  activate(event) {
    if (this.#toggles.length === MAX_TOGGLES) return;
    this.#toggles.push(this.trial.time(event));
    this.paint();
    if (this.#toggles.length === 1) this.trial.changed();
  }

  get trace() {
    return { toggle_ms: [...this.#toggles] };
  }
}
