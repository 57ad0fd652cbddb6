// Leaving early and withdrawing. Like an answer, the request waits in localStorage until the server has it.

import { call } from "./api.js";
import { _ } from "./language.js";
import { Outbox } from "./outbox.js";
import { element, focusHeading, readStored, removeStored, showLast, startOver, store, storedKeys } from "./page.js";
import { forgetDrafts } from "./questionnaire.js";
import { keepReceipt } from "./returning.js";

const PREFIX = `retouchlab-leaving:${location.pathname}:`;

export function offerToLeave({ observer, token, mayWithdraw }, outbox) {
  const dialog = element("leaving");
  element("leave").hidden = !mayWithdraw;
  element("leave").onclick = () => {
    dialog.returnValue = "";
    dialog.showModal();
  };
  dialog.onclose = async () => {
    if (!dialog.returnValue) return focusHeading();
    if (dialog.returnValue === "quit" && !element("questionnaire").hidden) return element("skip").click();
    const request = { observer, token, withdraw: dialog.returnValue === "withdraw" };
    store(PREFIX + observer, request);
    element("leave").hidden = true;
    element("waiting-text").textContent =
      _("Your request has not reached us yet, so please keep this page open. If you must close it, open your link again in this browser, and the request will be sent then.");
    showLast("waiting");
    await send(request, outbox);
    startOver();
  };
  window.addEventListener("storage", ({ key, newValue }) => key === PREFIX + observer && newValue && startOver());
}

/** Send the requests that earlier pages could not, whoever is at the computer now. */
export async function finishLeaving() {
  for (const request of storedKeys(PREFIX).map(readStored).filter(Boolean)) await send(request, new Outbox(request));
}

async function send({ observer, token, withdraw }, outbox) {
  if (withdraw) forgetDrafts(observer);
  if (withdraw) outbox.clear();
  else await outbox.sent();
  // It is refused only if the session is gone already.
  await call("quit", { withdraw }, token).then(keepReceipt, () => {});
  removeStored(PREFIX + observer);
}
