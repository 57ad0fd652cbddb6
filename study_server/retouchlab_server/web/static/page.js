// Small helpers for the page and for what the browser remembers.

export const element = (id) => document.getElementById(id);

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Show one section, and move the keyboard's focus to its heading. */
export function show(id) {
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== id;
  element(id).querySelector("h1").focus();
  return element(id);
}

/** The next event of a type, with its default action prevented. */
export function next(target, type) {
  return new Promise((resolve) => {
    const handle = (event) => {
      event.preventDefault();
      resolve(event);
    };
    target.addEventListener(type, handle, { once: true });
  });
}

/** Use localStorage, which throws when it is full or, in another site's frame, blocked. */
export function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
