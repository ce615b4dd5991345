// The trace page's address.

import { toQuery } from "../lib/url.js";

const KEYS = /** @type {const} */ (["run", "task", "vs", "step", "vs_step", "q", "show", "copied"]);

/** @typedef {Record<typeof KEYS[number], string>} State Empty where the address does not say. */

/** @param {string} query */
export function read(query) {
  const given = new URLSearchParams(query);
  return /** @type {State} */ (Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""])));
}

/** @param {State} state */
export function write(state) {
  return toQuery(KEYS.filter((key) => state[key]).map((key) => [key, state[key]]));
}
