// A visit from start to end. The server knows where a session stands, so starting over is always safe.

import { call } from "./api.js";
import { showOutcome, showRefusal } from "./ending.js";
import { enter } from "./entry.js";
import { finishLeaving, offerToLeave } from "./leaving.js";
import { Outbox } from "./outbox.js";
import { element, startOver } from "./page.js";
import { askBefore, askQuestions, sendAnswers } from "./questionnaire.js";
import { runSteps } from "./steps.js";

async function main() {
  await finishLeaving();
  const session = await enter();
  if (!session) return;
  const outbox = new Outbox(session);
  element("preview-mark").hidden = !session.preview;
  for (const button of document.querySelectorAll("[data-declines]")) button.hidden = true;
  offerToLeave(session, outbox);
  await askBefore(session);
  if (session.status === "active") await runSteps(session, outbox);
  const isOver = session.status !== "active" && (session.status !== "completed" || session.answered);
  showOutcome(isOver ? session : await conclude(session, outbox));
}

// The session is completed while the questionnaire is open, so that closing the page there costs nothing.
async function conclude(session, outbox) {
  const finished = outbox.sent().then(() => call("finish", {}, session.token));
  // Another window may have left the study meanwhile, and then there is nothing to ask.
  finished.then(({ status }) => status === "completed" || startOver(), startOver);
  const entered = await askQuestions(session);
  return { ...session, ...(await finished), ...(await sendAnswers(entered, session)) };
}

if (element("old-browser").hidden) main().catch(showRefusal);
