// A visit from start to end. The server knows where a session stands, so starting over is always safe.

import { call } from "./api.js";
import { showOutcome, showRefusal } from "./ending.js";
import { enter, largeEnoughWindow } from "./entry.js";
import { Outbox } from "./outbox.js";
import { element, next, show } from "./page.js";
import { Photos } from "./photos.js";
import { pause, present } from "./trial.js";

async function main() {
  let standing = await enter();
  if (!standing) return;
  const outbox = new Outbox(standing, standing.status === "active" ? startOver : () => outbox.clear());
  element("preview-mark").hidden = !standing.preview;
  element("no-larger-screen").hidden = true;
  offerToLeave(outbox);
  if (standing.status === "active") {
    await runSteps(standing.steps, outbox);
    standing = await conclude(outbox);
  } else if (standing.status === "completed" && !standing.answered) {
    standing = await conclude(outbox);
  }
  showOutcome(standing);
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
    await largeEnoughWindow();
    const part = step.rated ? trials : examples;
    outbox.add(await present(step, { number: part.indexOf(step) + 1, total: part.length }, photos));
    await pause();
  }
}

// The session is completed while the questionnaire is open, so that closing the page there costs nothing.
async function conclude(outbox) {
  const finished = outbox.sent().then(() => call("finish", {}));
  finished.catch(startOver);
  const reply = await askQuestions();
  element("waiting-text").textContent = "Your answers are being saved. Please keep this page open.";
  show("waiting");
  const standing = await finished;
  // The questions can change while a page is open, and optional answers must not cost anyone their code.
  return call("questionnaire", reply).catch(() => standing);
}

async function askQuestions() {
  const form = element("questionnaire-form");
  if (form.querySelector("select, textarea")) {
    show("questionnaire");
    await next(form, "submit");
  }
  const chosen = [...form.querySelectorAll("select")].filter((select) => select.value);
  const answers = Object.fromEntries(chosen.map((select) => [select.dataset.name, select.value]));
  return { answers, comment: element("comment")?.value ?? "" };
}

function offerToLeave(outbox) {
  const dialog = element("leaving");
  element("leave").hidden = false;
  element("leave").onclick = () => dialog.showModal();
  dialog.onclose = async () => {
    if (!dialog.returnValue) return document.querySelector("section:not([hidden]) h1").focus();
    const withdraw = dialog.returnValue === "withdraw";
    element("waiting-text").textContent = "Please keep this page open.";
    show("waiting");
    if (withdraw) outbox.clear();
    else await outbox.sent();
    call("quit", { withdraw }).finally(startOver);
  };
}

function fillInCounts(nExamples, nTrials) {
  const pairs = (count) => `${count} ${count === 1 ? "pair" : "pairs"}`;
  for (const span of document.querySelectorAll(".n-calibration")) span.textContent = pairs(nExamples);
  for (const span of document.querySelectorAll(".n-trials")) span.textContent = pairs(nTrials);
  element("calibration-plan").hidden = !nExamples;
}

const read = (id) => next(show(id).querySelector("button"), "click");
const startOver = () => location.reload();

window.addEventListener("hashchange", startOver);
main().catch(showRefusal);
