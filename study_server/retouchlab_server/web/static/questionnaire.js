// The questions before and after the trials. What is entered waits in localStorage until the server has it.

import { call } from "./api.js";
import { _ } from "./language.js";
import { element, next, readStored, removeStored, show, startOver, store } from "./page.js";
import { Questions, readText } from "./questions.js";
import { remember, remembered } from "./tab.js";

const SECTIONS = { before: "questionnaire-before", after: "questionnaire" };
const draftKey = (observer, when) => `retouchlab-questions:${observer}:${when}`;

export function forgetDrafts(observer) {
  for (const when in SECTIONS) removeStored(draftKey(observer, when));
}

/** Ask the first questionnaire, if it is still due. The server's reply gives the session its steps. */
export async function askBefore(session) {
  if (session.status !== "active" || session.steps.length) return removeStored(draftKey(session.observer, "before"));
  Object.assign(session, await sendAnswers(await askQuestions(session, "before"), session));
}

/** What the participant enters. The researcher can change the questions while this page is open. */
export async function askQuestions({ observer }, when = "after") {
  const form = element(SECTIONS[when]).querySelector("form");
  const keep = (isSent) => store(draftKey(observer, when), { entries: questions.entries(), isSent });
  const questions = new Questions(form, () => keep(false));
  const draft = readStored(draftKey(observer, when)) ?? remembered().refused ?? { entries: [] };
  questions.fillIn(draft.entries);
  form.querySelector(".changed").hidden = !draft.wasRefused;
  const isUnchanged = JSON.stringify(questions.entries()) === JSON.stringify(draft.entries);
  if (!(draft.isSent && isUnchanged) && (draft.wasRefused || form.querySelector("[name]"))) {
    show(SECTIONS[when]);
    // Whoever has done the trials has earned their code, so the questions after them can always be passed over.
    while ((await next(form, "submit")).submitter?.id !== "skip" && questions.showProblems()) {
      element("skip").hidden = when === "before";
    }
  }
  keep(true);
  element("waiting-text").textContent = _("Your answers are being saved. Please keep this page open.");
  show("waiting");
  const message = { when, answers: questions.answers(), comment: readText(form.querySelector("#comment")) };
  return { message, entries: questions.entries() };
}

/** The server's reply. Refused answers are asked again; the last ones only once, lest they cost anyone their code. */
export async function sendAnswers({ message, entries }, { observer, token }) {
  const isLastTry = message.when === "after" && Boolean(remembered().refused);
  const reply = await call("questionnaire", message, token).catch(() => null);
  removeStored(draftKey(observer, message.when));
  if (reply || isLastTry) {
    remember({ refused: null });
    return reply ?? { ignored: true };
  }
  const refused = { entries, wasRefused: true };
  store(draftKey(observer, message.when), refused);
  remember({ refused });
  startOver();
  return new Promise(() => {});
}
