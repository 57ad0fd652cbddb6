// The last page, whichever way a visit ends.

import { _ } from "./language.js";
import { element, show, showLast, startOver } from "./page.js";
import { forgetDrafts } from "./questionnaire.js";
import { forgetReceipt, keepReceipt } from "./returning.js";
import { rememberSession } from "./tab.js";

const ENDINGS = {
  completed: { title: _("Thank you for taking part"), message: _("All your answers are saved.") },
  quit: { title: _("You have left the study"), message: _("Thank you for your time.") },
  withdrawn: { title: _("You have withdrawn"), message: _("All your answers were deleted. Thank you for your time.") },
};
const PARTLY_SAVED =
  _("Your ratings are saved. Some of what you entered on the last page was not, because that page had changed or was already sent from another window.");
const REFUSAL_TITLES = {
  full: _("This study is full"),
  paused: _("This study is paused"),
  closed: _("This study is closed"),
  took_part: _("You have already taken part"),
  elsewhere: _("You began in another browser"),
  busy: _("Please try again later"),
};
const MAY_PASS = ["full", "paused", "busy", "consent_changed", "wrong_device", undefined];

export function showOutcome(session) {
  const { observer, status, preview, exit, ignored, mayWithdraw } = session;
  forgetDrafts(observer);
  showEnd({ ...ENDINGS[status], ...(ignored && { message: PARTLY_SAVED }), exit });
  element("debrief").hidden = false;
  element("quit").hidden = true;
  element("leave").textContent = _("Withdraw my answers");
  element("leave").hidden = status === "withdrawn" || !mayWithdraw;
  element("withdraw-later").hidden = status === "withdrawn" || mayWithdraw;
  element("observer").textContent = observer;
  element("forget").hidden = !keepReceipt(session);
  element("forget").onclick = () => {
    forgetReceipt();
    showClosed();
  };
  if (preview) element("exit-message").textContent = _("A participant would get their completion code here.");
}

export function showRefusal({ reason, message, exit }) {
  // Anything else is a fault of the page or its request, whose words are for a programmer.
  const words = reason && reason !== "invalid" ? message : _("Something went wrong. Please reload the page.");
  if (words !== message) console.error(message);
  showEnd({ title: REFUSAL_TITLES[reason] ?? _("We cannot go on"), message: words, exit });
  element("leave").hidden = true;
  element("retry").hidden = !MAY_PASS.includes(reason);
  element("retry").onclick = startOver;
}

/** Show nothing of a session, and leave nothing of it in this tab's history. */
export function showClosed() {
  rememberSession(null);
  element("leave").hidden = true;
  showLast("closed");
}

export function showEnd({ title, message, exit = {} }) {
  element("end-title").textContent = title;
  element("end-message").textContent = message;
  element("exit-message").textContent = exit.message ?? "";
  element("code").textContent = exit.code ?? "";
  element("code-box").hidden = !exit.code;
  if (exit.redirect) Object.assign(element("redirect"), { href: exit.redirect, hidden: false });
  if (exit.form_action) {
    const field = ([name, value]) => Object.assign(document.createElement("input"), { type: "hidden", name, value });
    Object.assign(element("exit-form"), { action: exit.form_action, hidden: false });
    element("exit-form").append(...Object.entries(exit.form_fields).map(field));
  }
  show("end");
}
