// The controls of a questionnaire: what they hold, and what is wrong with it.

import { _ } from "./language.js";
import { readings } from "./numbers.js";

class Problem extends Error {}

const checked = (box) => [...box.querySelectorAll(":checked")].filter(({ value }) => value);
const nonEmpty = (answer) => (Object.keys(answer).length ? answer : undefined);

/** For each kind of question, its answer as the server stores it, or nothing. */
const READERS = {
  choice: (box) => checked(box)[0]?.value,
  choices: (box) => nonEmpty([...new Set(checked(box).map(({ value }) => value))]),
  number: (box) => readNumber(box.querySelector("input")),
  slider: (box) => box.querySelector("input:not(.untouched)")?.valueAsNumber,
  grid: (box) => nonEmpty(Object.fromEntries(checked(box).map((input) => [input.dataset.row, Number(input.value)]))),
  text: (box) => {
    const text = readText(box.querySelector("textarea"));
    return text ? { "free text": text } : undefined;
  },
};

/** Without what a database cannot hold, such as half an emoji that the limit on length cut in two. */
export const readText = (area) => (area?.value ?? "").replace(/[\0\p{Cs}]/gu, "").trim();

const STYLE = { useGrouping: false, maximumFractionDigits: 10, numberingSystem: "latn" };
const written = (number) => Number(number).toLocaleString(document.documentElement.lang, STYLE);

function readNumber({ value, dataset: { min, max, whole } }) {
  if (!value.trim()) return undefined;
  const fits = (number) => number >= Number(min) && number <= Number(max) && (whole !== "true" || Number.isInteger(number));
  const [number, other] = readings(value).filter(fits);
  if (other !== undefined) {
    throw new Problem(_("That can be read in two ways. Please type {large} or {small}.", { large: other, small: `${value.trim()}0` }));
  }
  if (number !== undefined) return number;
  const limits = { min: written(min), max: written(max) };
  if (whole === "true") throw new Problem(_("Please type a whole number from {min} to {max}, in digits.", limits));
  throw new Problem(_("Please type a number from {min} to {max}, in digits.", limits));
}

function examine(box) {
  try {
    const answer = READERS[box.dataset.response](box);
    const rows = box.querySelectorAll("[role=radiogroup]").length;
    if (box.dataset.required !== "true") return { answer };
    if (checked(box).length < rows) return { answer, problem: _("Please answer every row.") };
    return { answer, problem: answer === undefined && _("Please answer this question.") };
  } catch (error) {
    if (error instanceof Problem) return { problem: error.message };
    throw error;
  }
}

function setSlider(slider, value) {
  slider.classList.toggle("untouched", value === null);
  slider.value = value ?? (Number(slider.min) + Number(slider.max)) / 2;
  if (value === null) slider.setAttribute("aria-valuetext", _("No answer yet"));
  else slider.removeAttribute("aria-valuetext");
}

// Enter would send the whole form, with the questions below still unseen.
function goOn(form, event) {
  if (!event.target.matches("input")) return;
  const parts = [...form.querySelectorAll(".question:not(:has(.grid)), [role=radiogroup], .comment")];
  const following = parts[parts.findIndex((part) => part.contains(event.target)) + 1];
  if (!following) return;
  event.preventDefault();
  (following.querySelector("input:checked") ?? following.querySelector("input, select, textarea")).focus();
}

export class Questions {
  /** `onChange` is called after every change that the participant makes. */
  constructor(form, onChange) {
    this.form = form;
    this.boxes = [...form.querySelectorAll(".question")];
    form.addEventListener("input", onChange);
    form.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && goOn(form, event));
    for (const box of this.boxes) {
      const slider = box.querySelector("[type=range]");
      const problem = box.querySelector(".problem");
      const changed = () => box.dispatchEvent(new Event("input", { bubbles: true }));
      if (slider) setSlider(slider, null);
      slider?.addEventListener("input", () => setSlider(slider, slider.value));
      // A click on the very value that the hidden handle has is no input.
      slider?.addEventListener("click", () => slider.dispatchEvent(new Event("input", { bubbles: true })));
      box.addEventListener("input", () => examine(box).problem || (problem.textContent = ""));
      box.querySelector(".clear")?.addEventListener("click", () => {
        for (const input of checked(box)) input.checked = false;
        if (slider) setSlider(slider, null);
        box.querySelector("input").focus();
        changed();
      });
    }
  }

  /** Every answer that can be stored. */
  answers() {
    const answers = this.boxes.map((box) => [box.dataset.question, examine(box).answer]);
    return Object.fromEntries(answers.filter(([, answer]) => answer !== undefined));
  }

  /** Say what is missing or unreadable, and go to the first such place. Returns whether there is any. */
  showProblems() {
    for (const box of this.boxes) box.querySelector(".problem").textContent = examine(box).problem || "";
    const first = this.form.querySelector(".problem:not(:empty)")?.parentElement;
    const openRow = [...(first?.querySelectorAll("[role=radiogroup]") ?? [])].find((row) => !checked(row).length);
    first?.scrollIntoView({ block: "nearest" });
    (openRow ?? first)?.querySelector("input, select, textarea").focus();
    return Boolean(first);
  }

  /** The controls' contents just as they were entered, as pairs of a name and a value. */
  entries() {
    const untouched = [...this.form.querySelectorAll(".untouched")].map(({ name }) => name);
    return [...new FormData(this.form)].filter(([name]) => !untouched.includes(name));
  }

  /** Put earlier entries back, as far as they still fit. */
  fillIn(entries) {
    for (const control of this.form.querySelectorAll("[name]")) {
      const values = entries.filter(([name]) => name === control.name).map(([, value]) => value);
      if (["radio", "checkbox"].includes(control.type)) control.checked = values.includes(control.value);
      else if (control.type === "range") setSlider(control, values[0] ?? null);
      else control.value = values[0] ?? "";
      if (control.selectedIndex < 0) control.selectedIndex = 0;
      if (control.type === "range" && control.value !== values[0]) setSlider(control, null);
    }
  }
}
