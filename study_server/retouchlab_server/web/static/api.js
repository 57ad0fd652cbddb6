// Requests to the server. Each can safely be repeated, so each is tried until it gets an answer.

import { element, next, sleep } from "./page.js";

const TIMEOUT_MS = 20_000;
let token = null;

/** The server's considered "no", with a message for the participant. */
export class Refusal extends Error {
  constructor(reply) {
    super(reply.message);
    this.reason = reply.error;
    this.exit = reply.exit;
  }
}

export function useToken(value) {
  token = value;
}

/** Wait before another attempt: longer each time, but not once the network is back. */
export function backOff(attempt) {
  const ms = Math.min(250 * 2 ** attempt, 4000) * (1 + Math.random() / 2);
  return Promise.race([sleep(ms), next(window, "online")]);
}

export async function call(name, body) {
  for (let attempt = 0; ; attempt++) {
    const answer = await send(name, body).catch(() => null);
    if (answer?.status === 200 || (answer?.status < 500 && answer.reply?.error)) {
      element("connection").textContent = "";
      if (answer.status === 200) return answer.reply;
      throw new Refusal(answer.reply);
    }
    if (attempt > 0) element("connection").textContent = "Reconnecting. Your answers will be sent when we are back.";
    await backOff(attempt);
  }
}

// A proxy's or a hotel network's page is not JSON, so it counts as no answer, whatever its status.
async function send(name, body) {
  const response = await fetch(`api/${name}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return { status: response.status, reply: await response.json() };
}
