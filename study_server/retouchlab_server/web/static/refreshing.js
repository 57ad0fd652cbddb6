// Keeps the blocks that are marked data-live up to date, and leaves the reader where they were.
const PAUSE_MS = 15_000;
const TIMEOUT_MS = 30_000;
// The pause is at least this many times what the last refresh took, so a large study leaves the server to participants.
const PAUSE_PER_WORK = 20;
const LONGEST_PAUSE_MS = 120_000;

// What finds an element again, in a newer copy of its block.
function selectorOf(element) {
  if (element.id) return `#${CSS.escape(element.id)}`;
  return element.matches("a") ? `a[href="${CSS.escape(element.getAttribute("href"))}"]` : null;
}

function twinIn(block, element) {
  const selector = selectorOf(element);
  return selector && block?.querySelector(selector);
}

const blockLike = (block, page) => page.querySelector(`[data-live="${block.dataset.live}"]`);

function isInUse(block, newer) {
  const [focused, selection] = [document.activeElement, getSelection()];
  if (!selection.isCollapsed && selection.containsNode(block, true)) return true;
  if (block.querySelector(":active") || [...block.querySelectorAll("input")].some(isBeingTypedIn)) return true;
  return block.contains(focused) && !twinIn(newer, focused);
}

const isBeingTypedIn = (field) => field === document.activeElement || field.value !== field.defaultValue;

function replace(block, newer) {
  const focused = block.contains(document.activeElement) && twinIn(newer, document.activeElement);
  const scrolled = [...block.querySelectorAll(".scroll")].map((table) => [twinIn(newer, table), table.scrollLeft]);
  block.replaceWith(newer);
  for (const [table, left] of scrolled) table?.scrollTo(left, 0);
  if (focused) focused.focus({ preventScroll: true });
}

function update(page) {
  // The first of these that is in view, and is still there afterwards, keeps its spot on the screen.
  const landmarks = ["[data-live] :focus", "[data-live] a:hover", "main :is(h1, h2)[id], main td a"]
    .flatMap((selector) => [...document.querySelectorAll(selector)])
    .map((element) => ({ element, block: element.closest("[data-live]"), top: element.getBoundingClientRect().top }))
    .filter(({ top }) => scrollY > 0 && top >= 0 && top < innerHeight);
  for (const block of document.querySelectorAll("[data-live]")) {
    const newer = blockLike(block, page);
    if (newer && !newer.isEqualNode(block) && !isInUse(block, newer)) replace(block, newer);
  }
  for (const { element, block, top } of landmarks) {
    const same = element.isConnected ? element : twinIn(blockLike(block, document), element);
    if (!same) continue;
    scrollBy(0, same.getBoundingClientRect().top - top);
    break;
  }
  // A new login in another tab has a new token.
  const token = "input[name=csrf_token]";
  for (const field of document.querySelectorAll(token)) field.value = page.querySelector(token).value;
}

// Returns what stands in the way, if anything. The notice has the words for each.
async function refresh() {
  let reply, text;
  try {
    reply = await fetch(location.href, { headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout(TIMEOUT_MS) });
    text = await reply.text();
  } catch {
    reply = null;
  }
  if (reply?.status === 401) return "loggedOut";
  if (reply?.status === 404) {
    document.querySelectorAll("[data-live]").forEach((block) => block.remove());
    return "gone";
  }
  const page = reply?.ok && new DOMParser().parseFromString(text, "text/html");
  if (!page || !page.querySelector("[data-live]")) return "silent";
  update(page);
  return "";
}

export function keepFresh() {
  const notice = document.getElementById("out-of-date");
  let [updatedAt, dueAt, isBusy] = [Date.now(), Date.now() + PAUSE_MS, false];
  setInterval(async () => {
    if (isBusy || document.hidden || Date.now() < dueAt) return;
    const began = Date.now();
    isBusy = true;
    const trouble = await refresh().finally(() => (isBusy = false));
    const work = trouble ? 0 : Date.now() - began;
    dueAt = Date.now() + Math.min(Math.max(PAUSE_MS, PAUSE_PER_WORK * work), LONGEST_PAUSE_MS);
    if (!trouble) updatedAt = Date.now();
    const time = new Date(updatedAt).toLocaleTimeString([], { timeStyle: "short" });
    const message = trouble && `${notice.dataset[trouble]} ${notice.dataset.updated} ${time}.`;
    if (notice.textContent !== message) notice.textContent = message;
  }, 1000);
}
