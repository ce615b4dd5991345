// The whole trace at a glance: output tokens by step, with the page in view and the matches.

import { el, svg } from "../lib/dom.js";
import { count, tokens } from "../lib/format.js";
import { amount } from "./atif.js";

/** @import { Item } from "./items.js" */
/** @import { Selection } from "./select.js" */

const MOST_BARS = 120, HEIGHT = 40;

/**
 * A shortcut for the pointer; the pager and the outline do the same by keyboard.
 * @param {Item[]} items @param {Selection} selection @param {(item: Item) => void} go
 */
export function timeline(items, { found, shown, current, narrowed }, go) {
  const steps = items.filter((item) => item.step && !item.copied), inView = new Set(shown);
  if (steps.length < 2) return null;
  const each = Math.ceil(steps.length / MOST_BARS);
  const groups = Array.from(
    { length: Math.ceil(steps.length / each) },
    (_, n) => steps.slice(n * each, (n + 1) * each),
  );
  const sums = groups.map((group) =>
    group.reduce((sum, item) => sum + (amount(item.step?.metrics?.completion_tokens) ?? 0), 0)
  );
  const most = Math.max(...sums), slot = 100 / Math.max(groups.length, 16);
  const bars = groups.map((group, n) => {
    const match = group.find((item) => found.has(item)), first = match ?? group[0];
    const lit = narrowed ? match : group.some((item) => inView.has(item));
    const look = `from-${first.kind}${lit ? " lit" : ""}${
      current && group.includes(current) ? " current" : ""
    }`;
    const height = 4 + (most ? sums[n] / most * (HEIGHT - 6) : 10), x = `${n * slot}%`;
    const name = group.length > 1 ? `Steps ${group[0].id} to ${group.at(-1)?.id}` : `Step ${first.id}`;
    return svg(
      "g",
      { class: look, onclick: () => go(first) },
      svg("title", {}, sums[n] ? `${name}: ${tokens(sums[n])} output tokens` : name),
      svg("rect", { x, width: `${slot * 0.84}%`, height: HEIGHT, rx: 2 }),
      svg("rect", { x, width: `${slot * 0.84}%`, y: HEIGHT - height, height, rx: 2 }),
    );
  });
  const label = most
    ? `Output tokens ${each > 1 ? `for each ${count(each, "step")}` : "by step"}, up to ${tokens(most)}`
    : "Steps in order; their tokens were not recorded";
  return el(
    "div",
    { class: "trace-timeline" },
    svg("svg", { role: "img", "aria-label": label, height: HEIGHT }, bars),
    el("small", { "aria-hidden": true }, label),
  );
}
