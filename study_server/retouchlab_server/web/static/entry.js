// From a link to a session's token: the screen check and consent.

import { call, useToken } from "./api.js";
import { showEnd } from "./ending.js";
import { element, next, show, withStorage } from "./page.js";
import { keepForReturn, tokenOfReturner } from "./returning.js";

const limits = document.body.dataset;

/** The session, or null if the visit ends here. */
export async function enter() {
  const remembered = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (remembered.token) return openSession(remembered);
  const link = remembered.ticket ? remembered : Object.fromEntries(new URLSearchParams(location.search));
  const token = await tokenOfReturner(link);
  if (token) return openSession({ token });
  const key = browserKey();
  const entered = await call("enter", { link, key });
  if (entered.browsing) {
    show("browsing");
    return null;
  }
  const admitted = entered.token ? entered : await obtainConsent(entered, key);
  if (admitted && !entered.token) keepForReturn(admitted);
  return admitted && openSession(admitted);
}

// The reply to consent holds the session as well as its token.
function openSession(admitted) {
  remember({ token: admitted.token });
  useToken(admitted.token);
  return Array.isArray(admitted.steps) ? admitted : call("session");
}

/** Resolves once the window is large enough. */
export async function largeEnoughWindow() {
  for (;;) {
    const { width, height, touch_only } = measureWindow();
    const isLarge = width >= Number(limits.minWidth) && height >= Number(limits.minHeight);
    if (isLarge && (!touch_only || limits.allowTouchOnly === "true")) return;
    element("window-size").textContent = `${width} × ${height}`;
    show("screen");
    await next(window, "resize");
  }
}

async function obtainConsent({ ticket, preview }, key) {
  remember({ ticket });
  element("preview-mark").hidden = !preview;
  const agreed = async () => {
    await largeEnoughWindow();
    show("consent");
    await next(element("consent-form"), "submit");
    await largeEnoughWindow();
  };
  const reason = await Promise.race([
    agreed(),
    next(element("decline"), "click").then(() => "no_consent"),
    next(element("no-larger-screen"), "click").then(() => "wrong_device"),
  ]);
  show("waiting");
  if (reason) {
    const { exit } = await call("decline", { ticket, reason });
    showEnd({ title: "Thank you for your time", message: "Nothing about you was stored.", exit });
    return null;
  }
  return call("consent", { ticket, key, consent: limits.consent, adult: true, window: measureWindow() });
}

function measureWindow() {
  const touch_only = matchMedia("(pointer: coarse) and (not (any-pointer: fine))").matches;
  return { width: window.innerWidth, height: window.innerHeight, touch_only };
}

// What follows the # survives a reload without cookies or storage, and is never sent to a server or its logs.
function remember(values) {
  history.replaceState(null, "", `${location.pathname}#${new URLSearchParams(values)}`);
}

function browserKey() {
  const key = withStorage((storage) => storage.getItem("retouchlab-key")) ?? randomKey();
  withStorage((storage) => storage.setItem("retouchlab-key", key));
  return key;
}

function randomKey() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
