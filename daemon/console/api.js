// The daemon's routes. Paths are relative, so the console also works under a proxy's prefix.

const TOKEN_KEY = "topicconf.token";
const TIMEOUT_MS = 8000;
/** The daemon waits for silent agents in turn. */
const CLUSTER_TIMEOUT_MS = 30_000;

/** The daemon answered, but not with 200. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @returns {boolean} */
export function hasToken() {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

/** @param {?string} token Null forgets it. */
export function setToken(token) {
  if (token === null) sessionStorage.removeItem(TOKEN_KEY);
  else sessionStorage.setItem(TOKEN_KEY, token);
}

/**
 * @param {string} path
 * @param {AbortSignal} signal
 * @returns {Promise<Response>}
 */
async function request(path, signal) {
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN_KEY)}` } : {};
  const response = await fetch(path, { headers, signal });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({})); // A proxy's error page is not JSON.
  throw new Refusal(response.status, body.error ?? `the answer was HTTP ${response.status}`);
}

/**
 * @param {string} path
 * @param {Record<string, string | number | undefined>} [parameters]
 * @returns {Promise<object>} As /v1/openapi.json describes it.
 */
export async function get(path, parameters = {}) {
  const query = Object.entries(parameters)
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
    .join("&");
  const timeout = AbortSignal.timeout(path.startsWith("v1/cluster/") ? CLUSTER_TIMEOUT_MS : TIMEOUT_MS);
  return (await request(query ? `${path}?${query}` : path, timeout)).json();
}

/**
 * For data that a page can do without.
 * @param {Promise<object>} answer
 * @returns {Promise<object>} The answer, or `{error, status}` if it was refused.
 */
export function orRefusal(answer) {
  return answer.catch((failure) => {
    if (failure instanceof Refusal) return { error: failure.message, status: failure.status };
    throw failure;
  });
}

/**
 * For a card that comes in by itself.
 * @param {Promise<object>} answer
 * @returns {Promise<object>} The answer, or `{error}` after any failure.
 */
export function orError(answer) {
  return answer.catch((failure) => ({ error: failure.message }));
}

/**
 * Follows /v1/watch until it ends. EventSource would be simpler, but cannot send the token.
 * @param {AbortSignal} signal
 * @param {() => void} onEvents Called after one or more events, whose content it has no use for.
 */
export async function watch(signal, onEvents) {
  const reader = (await request("v1/watch", signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    if (part.value !== ":\n\n") onEvents(); // That one only keeps the stream alive.
  }
}
