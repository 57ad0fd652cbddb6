// An open link names nobody, so only the browser can know that its visitor has begun already.

import { call, useToken } from "./api.js";
import { element, next, show, withStorage } from "./page.js";

const { optionalId } = document.body.dataset;
const STORED = `retouchlab-token:${location.pathname}`;

export function keepForReturn({ token, preview }) {
  if (optionalId && !preview) withStorage((storage) => storage.setItem(STORED, token));
}

/** The token of this browser's unfinished session, if the visitor says that it is theirs. Computers can be shared. */
export async function tokenOfReturner(link) {
  const isAnonymous = optionalId && !link[optionalId] && !link.ticket && !link.preview;
  const token = isAnonymous && withStorage((storage) => storage.getItem(STORED));
  if (!token) return null;
  useToken(token);
  const session = await call("session").catch(() => null);
  useToken(null);
  if (session?.status !== "active") return null;
  show("returning");
  const answer = await Promise.race([
    next(element("go-on"), "click").then(() => token),
    next(element("someone-else"), "click").then(() => null),
  ]);
  show("waiting");
  return answer;
}
