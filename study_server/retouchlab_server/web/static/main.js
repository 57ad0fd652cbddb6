// A visit from start to end. The server knows where a session stands, so starting over is always safe.

import { call } from "./api.js";
import { showOutcome, showRefusal } from "./ending.js";
import { enter } from "./entry.js";
import { finishLeaving, offerToLeave } from "./leaving.js";
import { Outbox } from "./outbox.js";
import { element, next, show, startOver } from "./page.js";
import { Photos } from "./photos.js";
import { askBefore, askQuestions, sendAnswers } from "./questionnaire.js";
import { pause, present } from "./trial.js";

async function main() {
  await finishLeaving();
  const session = await enter();
  if (!session) return;
  const outbox = new Outbox(session);
  element("preview-mark").hidden = !session.preview;
  for (const button of document.querySelectorAll("[data-declines]")) button.hidden = true;
  offerToLeave(session, outbox);
  await askBefore(session);
  if (session.status === "active") await runSteps(session.steps, outbox);
  const isOver = session.status !== "active" && (session.status !== "completed" || session.answered);
  showOutcome(isOver ? session : await conclude(session, outbox));
}

async function runSteps(steps, outbox) {
  const examples = steps.filter((step) => !step.rated);
  const trials = steps.filter((step) => step.rated);
  const remaining = () => steps.filter((step) => !outbox.has(step.position));
  const photos = new Photos();
  fillInCounts(examples.length, trials.length);
  photos.prefetch(remaining());
  if (remaining().length === steps.length) await read("instructions");
  for (let step; (step = remaining()[0]); ) {
    photos.prefetch(remaining());
    if (step === trials[0] && examples.length) await read("ready");
    const part = step.rated ? trials : examples;
    await outbox.add(await present(step, { number: part.indexOf(step) + 1, total: part.length }, photos));
    await pause();
  }
}

// The session is completed while the questionnaire is open, so that closing the page there costs nothing.
async function conclude(session, outbox) {
  const finished = outbox.sent().then(() => call("finish", {}, session.token));
  // Another window may have left the study meanwhile, and then there is nothing to ask.
  finished.then(({ status }) => status === "completed" || startOver(), startOver);
  const entered = await askQuestions(session);
  return { ...session, ...(await finished), ...(await sendAnswers(entered, session)) };
}

function fillInCounts(nExamples, nTrials) {
  const pairs = (count) => `${count} ${count === 1 ? "pair" : "pairs"}`;
  for (const span of document.querySelectorAll(".n-calibration")) span.textContent = pairs(nExamples);
  for (const span of document.querySelectorAll(".n-trials")) span.textContent = pairs(nTrials);
  element("calibration-plan").hidden = !nExamples;
}

const read = (id) => next(show(id).querySelector("button"), "click");

if (element("old-browser").hidden) main().catch(showRefusal);
