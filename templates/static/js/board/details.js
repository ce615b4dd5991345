// An entry's numbers in words: for its tooltip, and for those who cannot see its bar.

import { applies, METRICS, nameOf } from "../lib/data.js";
import { capitalised, count, percent } from "../lib/format.js";
import { intervalText, scoreText } from "./context.js";
import { AMOUNTS } from "./usage.js";

/** @import { Tip } from "../lib/tooltip.js" */
/** @import { Context } from "./context.js" */
/** @import { Bar } from "./select.js" */

/** @param {Context} context @param {Bar} bar @returns {Tip} */
export function tipFor(context, { entry, metrics }) {
  /** @type {[string, string][]} */
  const facts = METRICS.map((metric) => [capitalised(metric), scoreText(context, metrics[metric])]);
  facts.push(["95% interval", intervalText(context, metrics)], ["Runs", String(metrics.runs)]);
  for (const [key, { title, text, coverage }] of Object.entries(AMOUNTS)) {
    if (!applies(context.board, key)) continue;
    const known = coverage(metrics);
    facts.push([title, text(metrics) + (known > 0 && known < 1 ? ` (${percent(known)} known)` : "")]);
  }
  facts.push(["Timeouts", `${metrics.timeouts} of ${metrics.episodes}`]);
  return { title: entry.title, subtitle: entry.subtitle, facts };
}

/** @param {Context} context @param {Bar} bar */
export function spoken(context, { entry, metrics }) {
  const { metric } = context.selection;
  return `${nameOf(entry)}: ${metric} ${scoreText(context, metrics[metric])}, ${count(metrics.runs, "run")}`;
}
