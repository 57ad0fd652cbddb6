// What this entry of the tab's history remembers. It survives a reload without cookies or storage, and unlike an
// address it is in no bookmark and no list of visited pages.

import { startOver, withStorage } from "./page.js";

const IN_SESSION = "#session";
const SPARE = `retouchlab-tab:${location.pathname}`;

export const remembered = () => history.state ?? {};

export const isSessionAddress = () => location.hash === IN_SESSION;

export function remember(values) {
  history.replaceState({ ...remembered(), ...values }, "");
}

/** Put a ticket in place of the link. It can still be copied to a larger screen when the link has expired. */
export function rememberTicket(ticket) {
  history.replaceState(null, "", `${location.pathname}#${new URLSearchParams({ ticket })}`);
}

/** Put a session's token, or with null nothing at all, in place of the link. */
export function rememberSession(token) {
  history.replaceState({ token }, "", location.pathname + IN_SESSION);
  withStorage(() => sessionStorage.setItem(SPARE, JSON.stringify({ token, entries: history.length })));
}

// Chromium's own "no connection" page wipes the entry's state. Coming to the address anew would have added an entry.
const spare = withStorage(() => JSON.parse(sessionStorage.getItem(SPARE)));
if (isSessionAddress() && !history.state && spare?.entries === history.length) remember({ token: spare.token });

// Whoever presses Back may not be the person who left. The mark stays, so that reloading does not get around it.
const arrival = performance.getEntriesByType("navigation")[0]?.type;
if (arrival === "back_forward" && !document.wasDiscarded) remember({ cameBack: true });
window.addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  document.body.hidden = true;
  remember({ cameBack: true });
  startOver();
});
window.addEventListener("hashchange", startOver);
