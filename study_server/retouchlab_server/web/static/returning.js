// An open link names nobody, so only the browser can know that its visitor has been here already. It keeps the token
// of a session until the last page, and then only a receipt, which shows the code and opens nothing.

import { call } from "./api.js";
import { element, next, readStored, removeStored, show, store, withStorage } from "./page.js";

const { optionalId } = document.body.dataset;
const TOKEN = `retouchlab-token:${location.pathname}`;
const RECEIPT = `retouchlab-receipt:${location.pathname}`;

const storedToken = () => withStorage((storage) => storage.getItem(TOKEN));

export function keepForReturn({ token, preview }) {
  if (!optionalId || preview) return;
  withStorage((storage) => storage.setItem(TOKEN, token));
  forgetReceipt();
}

/** Trade a session's token for a receipt, or bring its receipt up to date. Returns whether there is one. */
export function keepReceipt({ token, observer, status, exit }) {
  if (token !== storedToken() && observer !== readStored(RECEIPT)?.observer) return false;
  removeStored(TOKEN);
  store(RECEIPT, { observer, status, exit });
  return true;
}

export const forgetReceipt = () => removeStored(RECEIPT);

/** The session last begun in this browser, or its receipt, if the link does not say who is coming. */
export async function earlierVisit(link) {
  if (!optionalId || link[optionalId] || link.ticket || link.preview) return null;
  const token = storedToken();
  if (!token) return readStored(RECEIPT);
  const session = await call("session", undefined, token).catch(() => null);
  return session && { ...session, token };
}

/** Ask, because computers can be shared. */
export async function isTheirs({ status }) {
  for (const part of show("returning").querySelectorAll("[data-if-active]")) {
    part.hidden = part.dataset.ifActive !== String(status === "active");
  }
  const answer = await Promise.race([
    next(element("go-on"), "click").then(() => true),
    next(element("someone-else"), "click").then(() => false),
  ]);
  show("waiting");
  return answer;
}
