/** This tab's connection, and who is at it. */

import { Refusal, connect } from "/rumpus.js";

/** @typedef {{id: number, login: string, score: number, userpic_path: string | null, is_guest: boolean}} User */

const MOODS = ["Brave", "Clever", "Dizzy", "Fuzzy", "Jolly", "Lucky", "Mighty", "Nimble", "Rowdy", "Sly", "Zesty"];
const BEASTS = ["Badger", "Gecko", "Heron", "Koala", "Llama", "Moose", "Newt", "Otter", "Panda", "Puffin", "Yak"];

/** @param {string[]} words */
const pick = (words) => words[Math.floor(Math.random() * words.length)];

export const client = connect();

/** Fires `change` when the name or the account does. */
class Visitor extends EventTarget {
  /** @type {User | null} */
  user = null;
  #guest = `${pick(MOODS)} ${pick(BEASTS)}`;

  constructor() {
    super();
    this.rename(remembered()?.getItem("rumpus:name") ?? "");
    /** Settles once it is known whether the visitor is logged in. */
    this.known = this.#identify();
  }

  get name() {
    return this.user?.login ?? this.#guest;
  }

  /** @param {string} name */
  rename(name) {
    this.#guest = name.trim() || this.#guest;
    remembered()?.setItem("rumpus:name", this.#guest);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {User | null} user */
  become(user) {
    this.user = user;
    this.dispatchEvent(new Event("change"));
  }

  async #identify() {
    try {
      // The socket says whether there is a session without the 401 that browsers log as an error.
      await client.list({ mine: true });
      this.become(await api("GET", `/api/user/${(await api("GET", "/api/session")).id}`));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "disconnected") await this.#identify();
    }
  }
}

export const visitor = new Visitor();

/** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function api(method, path, body) {
  const response = await fetch(path, { method, body: body instanceof FormData ? body : JSON.stringify(body) }).catch(
    () => Promise.reject(new Refusal("unreachable", "The server cannot be reached. Try again.")),
  );
  const answer = await response.json().catch(() => ({ message: `The server answered ${response.status}.` }));
  if (!response.ok) throw new Refusal(String(response.status), answer.message);
  return answer;
}

function remembered() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}
