// What every display's script extends. One is made for each presentation.

import { _, ngettext } from "./language.js";

export class Display {
  /** Whether landscape photos need the window's whole width, so that a single question goes below them. */
  static isWide = false;

  /** Whether Space calls `activate`, rather than pressing a button. */
  static takesSpace = false;

  /** The wording that depends on what is shown. */
  static words = {
    items: (count) => ngettext("{count} pair", "{count} pairs", count),
    count: (number, total) => _("Pair {number} of {total}", { number, total }),
    next: _("Next pair"),
    look: _("Look at both photos."),
    example: _("Look at both photos. There is nothing to rate yet."),
    ready: (items) => _("For each of the next {items}, look at both photos and then answer:", { items }),
    photo: _("One of the two photos"),
    howTo: "",
  };

  /** `images` are decoded. `trial` has `time(event)`, and `changed()`, to call when `unmet` changes. */
  constructor(step, images, trial) {
    Object.assign(this, { step, images, trial });
  }

  /** The elements to put on the stage. They hold the images, which stay invisible until `paint`. */
  elements() {
    return this.images;
  }

  /** The width and height that they take if nothing is shrunk. */
  get size() {
    return [this.images[0].naturalWidth, this.images[0].naturalHeight];
  }

  /** Called in the frame in which the clock starts. */
  paint() {
    for (const image of this.images) image.classList.add("shown");
  }

  /** What the participant must do before answering, if anything. */
  get unmet() {
    return "";
  }

  /** A reminder, once they may answer. */
  hint(isAsking) {
    return "";
  }

  /** A click on the stage, or Space. */
  activate(event) {}

  /** What is stored of this presentation. */
  get trace() {
    return {};
  }
}
