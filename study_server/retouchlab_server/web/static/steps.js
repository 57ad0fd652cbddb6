// A session's steps in order: the instructions, and then examples, practice and trials.

import { Display, responses } from "../plugins/index.js";
import { _, ngettext } from "./language.js";
import { element, make, next, show, startOver } from "./page.js";
import { Photos } from "./photos.js";
import { arrange, pause, present } from "./trial.js";

const { words } = Display;

export async function runSteps(session, outbox) {
  const { steps, protocol } = session;
  const isStale = protocol.display !== element("trial").dataset.display;
  if (isStale || protocol.questions.some(({ response }) => !responses[response])) return new Promise(startOver);
  const partOf = (name) => steps.filter((step) => step.part === name);
  const remaining = () => steps.filter((step) => !outbox.has(step.position));
  const photos = new Photos();
  arrange(session);
  photos.prefetch(remaining());
  if (remaining().length === steps.length) await instruct(session, partOf);
  for (let step; (step = remaining()[0]); ) {
    photos.prefetch(remaining());
    const part = partOf(step.part);
    if (step === part[0] && step !== steps[0]) await announce(part, steps[steps.indexOf(step) - 1].part, protocol);
    const count = { number: part.indexOf(step) + 1, total: part.length };
    await present(step, count, protocol, photos, (record) => outbox.add(record));
    await pause();
  }
}

function instruct({ protocol, instructions }, partOf) {
  const [examples, practice, trials] = ["calibration", "practice", "trials"].map((name) => {
    return partOf(name).length && words.items(partOf(name).length);
  });
  const lines = [
    words.howTo,
    examples && _("First you will look through {items} without rating them, to get a feel for the range of changes.", { items: examples }),
    practice && _("You will practise on {items}, and see which answers we expected.", { items: practice }),
    plan(protocol.questions, trials),
    protocol.least_seconds && _("You can go on only after you have looked for a moment."),
    _("Your progress is saved as you go. If anything goes wrong, open your link again in this browser."),
  ];
  if (instructions) element("own-instructions").innerHTML = instructions; // The server has escaped it.
  element("plan").replaceChildren(...lines.filter(Boolean).map((line) => make("li", {}, ...withSpaceKey(line))));
  return read("instructions");
}

function plan(questions, items) {
  if (!questions.length) return _("You will look at {items}. There is nothing to rate.", { items });
  const asked = questions.map((question) => new responses[question.response](question));
  if (asked.length === 1) return asked[0].plan(items);
  const overview = ngettext(
    "You will answer {count} question about each of {items}.",
    "You will answer {count} questions about each of {items}.",
    asked.length,
    { items },
  );
  const keys = _("Backspace goes back to the question before.");
  return [overview, ...new Set(asked.map((response) => response.hint)), keys].join(" ");
}

function withSpaceKey(line) {
  return line.split("{space}").flatMap((text, index) => (index ? [make("kbd", {}, _("Space")), text] : [text]));
}

function announce(part, earlier, { questions }) {
  const items = words.items(part.length);
  const [title, button] =
    part[0].part === "practice"
      ? [_("Now some practice"), _("Start practising")]
      : questions.length
        ? [_("Now the ratings"), _("Start rating")]
        : [_("Now the photos"), _("Continue")];
  const past = earlier === "practice" ? _("That was the practice.") : _("You have seen the range of changes.");
  element("ready-title").textContent = title;
  element("ready-text").textContent = `${past} ${questions.length ? words.ready(items) : plan(questions, items)}`;
  element("ready-questions").replaceChildren(...questions.map(({ text }) => make("p", { dir: "auto" }, make("strong", {}, text))));
  element("ready-button").textContent = button;
  return read("ready");
}

const read = (id) => next(show(id).querySelector(".actions button"), "click");
