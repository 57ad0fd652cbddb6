// Which section is in view, and small helpers for the page and for what the browser remembers.

import { screenProblem } from "./screen.js";

let current = "waiting";
let isLast = false;

export const element = (id) => document.getElementById(id);

/** A new element with some properties and children. Strings among the children stay text. */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const startOver = () => location.reload();

/** Show one section. One that needs a good screen gives way to the screen check for as long as that fails. */
export function show(id) {
  if (!isLast) current = id;
  draw();
  return element(id);
}

/** Show a section that nothing still under way can replace. */
export function showLast(id) {
  show(id);
  isLast = true;
}

export function sectionInView() {
  return (element(current).hasAttribute("data-needs-screen") && screenProblem()) || current;
}

export const focusHeading = () => element(sectionInView()).querySelector("h1").focus();

function draw() {
  const id = sectionInView();
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== id;
  element("window-size").textContent = `${window.innerWidth} × ${window.innerHeight}`;
  focusHeading();
}

// Not on every resize: a tablet's keyboard causes one, and must not take the focus from a comment.
window.addEventListener("resize", () => element(current).hasAttribute("data-needs-screen") && draw());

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

export const storedKeys = (prefix) => (withStorage(Object.keys) ?? []).filter((key) => key.startsWith(prefix));
export const readStored = (key) => withStorage((storage) => JSON.parse(storage.getItem(key)));
export const store = (key, value) => withStorage((storage) => storage.setItem(key, JSON.stringify(value)));
export const removeStored = (key) => withStorage((storage) => storage.removeItem(key));
