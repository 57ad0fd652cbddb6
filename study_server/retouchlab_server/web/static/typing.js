// Reading a rating from the keyboard. It can take several keys, as -2 and 10 do.

const SIGNS = { "-": "-", "−": "-", "–": "-", "+": "+" };

export class TypedRating {
  text = "";
  #values;

  /** `values` are the scale's answers, as text. */
  constructor(values) {
    this.#values = values;
  }

  /** The answers that the text could still become. */
  get candidates() {
    return this.text ? this.#values.filter((value) => value.startsWith(this.#number)) : [];
  }

  /** The answer that the text spells as it stands, if any. */
  get value() {
    return this.#values.find((value) => value === this.#number);
  }

  /** Whether no further key could make it another answer. */
  get isComplete() {
    return /\d/.test(this.text) && this.candidates.every((value) => value === this.value);
  }

  /** Take a key, and say whether it had to do with the rating. */
  press(event) {
    if (this.text && ["Backspace", "Delete", "Escape"].includes(event.key)) {
      this.text = "";
      return true;
    }
    const character = this.#character(event);
    if (character) this.text = character in SIGNS ? character : this.text + character;
    return Boolean(character);
  }

  get #number() {
    return this.text.replace("+", "");
  }

  // A French keyboard's 6 is the minus, where the scale has one.
  #character(event) {
    const [sign, digit] = [SIGNS[event.key], digitOf(event)];
    return this.#values[0].startsWith("-") ? (sign ?? digit) : (digit ?? sign);
  }
}

/** The digit on a key. It goes by position as well, since a French keyboard's need Shift, and others' differ. */
export const digitOf = ({ key, code }) => (/^\d$/.test(key) ? key : code.match(/^Digit(\d)$/)?.[1]);
