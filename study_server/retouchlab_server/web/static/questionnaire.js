// The questions after the last trial. The researcher can change them while this page is open.

import { call } from "./api.js";
import { element, next, show, startOver } from "./page.js";
import { remember, remembered } from "./tab.js";

const form = element("questionnaire-form");
const selects = [...form.querySelectorAll("select")];

/** What the participant enters. After a change, what they had entered is filled in, as far as it still fits. */
export async function askQuestions() {
  const { draft } = remembered();
  if (draft) fillIn(draft);
  if (draft || form.querySelector("select, textarea")) {
    show("questionnaire");
    await next(form, "submit");
  }
  const answers = selects.filter((select) => select.value).map((select) => [select.dataset.name, select.value]);
  return { answers: Object.fromEntries(answers), comment: element("comment")?.value ?? "" };
}

/** The server's reply. Refused answers are asked again, but only once: they must not cost anyone their code. */
export async function sendAnswers(entered, token) {
  const isSecondTry = Boolean(remembered().draft);
  const reply = await call("questionnaire", entered, token).catch(() => null);
  remember({ draft: reply || isSecondTry ? null : entered });
  if (reply || isSecondTry) return reply ?? { ignored: true };
  startOver();
  return new Promise(() => {});
}

function fillIn({ answers, comment }) {
  element("questions-changed").hidden = false;
  for (const select of selects) {
    select.selectedIndex = Math.max([...select.options].findIndex(({ value }) => value === answers[select.dataset.name]), 0);
  }
  if (element("comment")) element("comment").value = comment;
}
