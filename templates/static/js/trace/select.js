// Chooses the steps that an address shows, without touching the page.

import { textOf } from "./atif.js";
import { bodyOf } from "./items.js";

/** @import { Item } from "./items.js" */
/** @import { State } from "./state.js" */

export const PAGE = 50;
export const SHOWS = { "": "All", prompts: "Prompts", reasoning: "Reasoning", tools: "Tools" };

/** @type {Map<string, (item: Item) => boolean>} */
const TESTS = new Map([
  ["prompts", (item) => item.kind === "user" || item.kind === "system"],
  ["reasoning", (item) => Boolean(item.step?.reasoning_content)],
  ["tools", (item) => item.step?.tool_calls?.length > 0],
]);

/** Finds the words as they are typed, in either case. @param {string} q */
export function patternOf(q) {
  return q.trim() ? new RegExp(q.trim().slice(0, 1000).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i") : null;
}

/** @param {Item[]} items @param {State} state @param {string} step The id of the step that is linked to. */
export function select(items, state, step) {
  const pattern = patternOf(state.q), test = TESTS.get(state.show);
  const current = step ? items.find((item) => item.id === step) : undefined;
  const matches = items.filter((item) =>
    (!item.copied || state.copied) && (!test || test(item)) &&
    (!pattern || pattern.test(item.text ??= `${textOf(bodyOf(item))}\n${item.note ?? ""}`))
  );
  const found = new Set(matches);
  // A link shows its step whatever else the address says.
  const listed = current && !found.has(current)
    ? items.filter((i) => i === current || found.has(i))
    : matches;
  const page = current ? Math.floor(listed.indexOf(current) / PAGE) : 0;
  const shown = listed.slice(page * PAGE, (page + 1) * PAGE);
  return { pattern, current, found, listed, page, shown, narrowed: Boolean(pattern || test) };
}

/** @typedef {ReturnType<typeof select>} Selection */
