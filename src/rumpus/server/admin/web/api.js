// The admin API. The token lasts as long as the tab.
const KEY = "rumpus.admin";

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(KEY) !== null;

/** @param {string | null} token */
export function setToken(token) {
  if (token === null) sessionStorage.removeItem(KEY);
  else sessionStorage.setItem(KEY, token);
}

/** @param {string} path @param {string} [method] @returns {Promise<any>} */
export async function ask(path, method = "GET") {
  const token = sessionStorage.getItem(KEY) ?? "";
  // No token has other characters, and a header could not carry them.
  if (!/^[!-~]+$/.test(token)) throw new Refusal(401, "That is not the admin token.");
  const response = await fetch(new URL(`api/${path}`, import.meta.url), {
    method,
    headers: { Authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(10_000),
  });
  const body = await response.json();
  if (!response.ok) throw new Refusal(response.status, body.message);
  return body;
}
