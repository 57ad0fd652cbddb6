// The last page, whichever way a visit ends.

import { element, show } from "./page.js";

const ENDINGS = {
  completed: { title: "Thank you for taking part", message: "All your answers are saved." },
  quit: { title: "You have left the study", message: "Thank you for your time." },
  withdrawn: { title: "You have withdrawn", message: "All your answers were deleted. Thank you for your time." },
};
const REFUSAL_TITLES = {
  full: "This study is full",
  paused: "This study is paused",
  closed: "This study is closed",
  took_part: "You have already taken part",
  elsewhere: "You began in another browser",
  busy: "Please try again shortly",
};
const MAY_PASS = ["full", "paused", "busy", "consent_changed", "wrong_device", undefined];

export function showOutcome({ status, preview, exit }) {
  showEnd({ ...ENDINGS[status], exit });
  element("debrief").hidden = false;
  element("quit").hidden = true;
  element("leave").textContent = "Withdraw my answers";
  element("leave").hidden = status === "withdrawn";
  if (preview) element("exit-message").textContent = "A participant would get their completion code here.";
}

export function showRefusal({ reason, message, exit }) {
  showEnd({ title: REFUSAL_TITLES[reason] ?? "We cannot go on", message, exit });
  element("leave").hidden = true;
  element("retry").hidden = !MAY_PASS.includes(reason);
  element("retry").onclick = () => location.reload();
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
