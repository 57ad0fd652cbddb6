// Requests to the server. Each can safely be repeated, so each is tried until it gets an answer.

import { _ } from "./language.js";
import { next, sleep } from "./page.js";

const TIMEOUT_MS = 20_000;

/** The server's considered "no", with a message for the participant. */
export class Refusal extends Error {
  constructor(reply) {
    super(reply.message);
    this.reason = reply.error;
    this.exit = reply.exit;
  }
}

/** Wait before another attempt: longer each time, but not once the network is back. */
export function backOff(attempt) {
  const ms = Math.min(250 * 2 ** attempt, 4000) * (1 + Math.random() / 2);
  return Promise.race([sleep(ms), next(window, "online")]);
}

export async function call(name, body, token) {
  for (let attempt = 0; ; attempt++) {
    const outcome = await send(name, body, token).catch(() => null);
    if (outcome?.status === 200 || (outcome?.status < 500 && outcome.reply?.error)) {
      explainDelay("");
      if (outcome.status === 200) return outcome.reply;
      throw new Refusal(outcome.reply);
    }
    if (attempt > 0) explainDelay(causeOfDelay(name, outcome));
    await backOff(attempt);
  }
}

// A proxy's or a hotel network's page is not JSON, so it counts as no answer, whatever its status.
async function send(name, body, token) {
  const response = await fetch(`api/${name}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return { status: response.status, reply: await response.json() };
}

function causeOfDelay(name, outcome) {
  if (name === "responses") return _("Reconnecting. Your answers will be sent when we are back.");
  return (outcome?.status === 503 && outcome.reply?.message) || _("Reconnecting. We cannot reach the study just now.");
}

function explainDelay(text) {
  for (const line of document.querySelectorAll(".delay")) line.textContent = text;
}
