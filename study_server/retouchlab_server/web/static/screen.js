// Whether this device and window can show the photos well enough.

const limits = document.body.dataset;

export function measureWindow() {
  const touch_only = matchMedia("(pointer: coarse)").matches && !matchMedia("(any-pointer: fine)").matches;
  return { width: window.innerWidth, height: window.innerHeight, touch_only };
}

/** The section that says what is wrong with the screen, or null if nothing is. */
export function screenProblem() {
  const { width, height, touch_only } = measureWindow();
  if (touch_only && limits.allowTouchOnly !== "true") return "touch-only";
  return width < Number(limits.minWidth) || height < Number(limits.minHeight) ? "screen" : null;
}
