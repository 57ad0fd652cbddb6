// One photo.

import { Display } from "../../static/display.js";
import { _, ngettext } from "../../static/language.js";

export default class Single extends Display {
  static words = {
    ...Display.words,
    items: (count) => ngettext("{count} photo", "{count} photos", count),
    count: (number, total) => _("Photo {number} of {total}", { number, total }),
    next: _("Next photo"),
    look: _("Look at the photo."),
    example: _("Look at the photo. There is nothing to rate yet."),
    ready: (items) => _("For each of the next {items}, look at the photo and then answer:", { items }),
    photo: _("The photo"),
  };
}
