// Asks the server, and turns each way of failing into an error that can be shown.

export const messageOf = (/** @type {unknown} */ error) => (error instanceof Error ? error.message : String(error));

/**
 * @template T
 * @param {string} url
 * @param {RequestInit} [options]
 * @returns {Promise<T>}
 */
export async function ask(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server did not answer. Check that datasemver serve still runs, and choose again any file that has changed.");
  });
  const answer = await response.json().catch(() => ({ detail: `The server answered with ${response.status}.` }));
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

/**
 * @template T
 * @param {string} url
 * @param {Record<string, string | File>} fields
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 */
export function post(url, fields, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  return ask(url, { method: "POST", body, signal });
}
