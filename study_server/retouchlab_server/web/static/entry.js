// From a link to a session: recognising a visitor, or obtaining their consent.

import { call } from "./api.js";
import { showClosed, showEnd, showOutcome } from "./ending.js";
import { _ } from "./language.js";
import { element, next, show, withStorage } from "./page.js";
import { earlierVisit, isTheirs, keepForReturn } from "./returning.js";
import { measureWindow } from "./screen.js";
import { isSessionAddress, remembered, rememberSession, rememberTicket } from "./tab.js";

/**
 * The session with its token, or nothing if the visit ends here. `mayWithdraw` holds only in the tab that saw the
 * session under way: a link can be opened by the next person at a shared computer.
 */
export async function enter() {
  if (isSessionAddress()) return remembered().token ? openSession(remembered().token) : showClosed();
  const fragment = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (fragment.token) return openSession(fragment.token);
  const link = fragment.ticket ? fragment : Object.fromEntries(new URLSearchParams(location.search));
  const earlier = await earlierVisit(link);
  if (earlier && earlier.status !== "active" && remembered().cameBack) return showClosed();
  if (earlier && (await isTheirs(earlier))) return earlier.token ? openSession(earlier.token) : showOutcome(earlier);
  const key = browserKey();
  const entered = await call("enter", { link, key });
  if (entered.browsing) return void show("browsing");
  if (entered.token) return openSession(entered.token);
  const session = await obtainConsent(entered, key);
  if (!session) return;
  keepForReturn(session);
  return takeUp(session);
}

async function openSession(token) {
  return takeUp({ ...(await call("session", undefined, token)), token });
}

function takeUp(session) {
  if (session.status === "active") rememberSession(session.token);
  if (remembered().cameBack) return showClosed();
  return { ...session, mayWithdraw: remembered().token === session.token };
}

async function obtainConsent({ ticket, preview }, key) {
  rememberTicket(ticket);
  element("preview-mark").hidden = !preview;
  show("consent");
  const declining = [...document.querySelectorAll("[data-declines]")];
  const reason = await Promise.race([
    next(element("consent-form"), "submit").then(() => null),
    ...declining.map((button) => next(button, "click").then(() => button.dataset.declines)),
  ]);
  show("waiting");
  if (reason) {
    const { exit } = await call("decline", { ticket, reason });
    return showEnd({ title: _("Thank you for your time"), message: _("Nothing about you was stored."), exit });
  }
  return call("consent", { ticket, key, consent: document.body.dataset.consent, adult: true, window: measureWindow() });
}

function browserKey() {
  const key = withStorage((storage) => storage.getItem("retouchlab-key")) ?? randomKey();
  withStorage((storage) => storage.setItem("retouchlab-key", key));
  return key;
}

function randomKey() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
