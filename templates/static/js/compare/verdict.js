// A comparison in plain words. generator/analysis/verdict.py matches it.

/** @import { Comparison } from "./comparison.js" */
import { count, fixed, points } from "../lib/format.js";

const FEW_TASKS = 30;

/** In points. @param {number} fraction */
export function signed(fraction) {
  const text = points(fraction);
  return fraction > 0 && text !== "0.0" ? `+${text}` : text;
}

/** @param {Comparison} c */
export function headline(c) {
  if (!c.distinguishable) return "Not distinguishable";
  return c.gap.difference > 0 ? "A scores higher than B" : "B scores higher than A";
}

/** @param {Comparison} c */
export function explanation({ gap: { difference, error, tasks }, interval, distinguishable }) {
  const opening = difference
    ? `${difference > 0 ? "A" : "B"} leads by ${points(Math.abs(difference))} points on ${
      count(tasks, "task")
    }.`
    : `A and B have the same Average on ${count(tasks, "task")}.`;
  if (error === null) return `${opening} One task allows no test and no interval.`;
  if (!interval) {
    return difference
      ? `${opening} Every task differs alike, so there is no interval and a sign test decides.`
      : `${opening} They differ on no task, so there is no interval. Other tasks may part them.`;
  }
  if (distinguishable) {
    const [least, most] = interval.map(Math.abs).sort((x, y) => x - y).map(points);
    return `${opening} On tasks like these, its lead is likely between ${least} and ${most}.`;
  }
  return `${opening} On tasks like these, the truth could be anything from ` +
    `B ahead by ${points(-interval[0])} to A ahead by ${points(interval[1])}.`;
}

/** The short answer to what would settle it, and the reason. @param {Comparison} c */
export function advice({ advice: { kind, runs, tasks }, gap, a, b }) {
  if (kind === "settled") {
    return ["No more runs are needed", "The gap is already wider than chance explains."];
  }
  if (kind === "no_gap") {
    return ["There is no gap to settle", "More runs or tasks could reveal one, but nothing says how many."];
  }
  if (!tasks) return ["Only more tasks would settle it", "Runs of one task say nothing about other tasks."];
  const enough = `about ${count(roughly(tasks), "task")} in place of ${fixed(gap.tasks, 0)}`;
  if (kind === "second_run") {
    return [
      "Run each at least twice first",
      "One run cannot tell luck from real differences between tasks. " +
      `Without more runs, a gap of this size takes ${enough}.`,
    ];
  }
  if (!runs) {
    return [
      "Only more tasks would settle it",
      `No number of runs on these tasks would reliably confirm a gap of this size. It takes ${enough}.`,
    ];
  }
  const wanted = Object.entries({ A: runs - a.metrics.runs, B: runs - b.metrics.runs })
    .filter(([, more]) => more > 0).map(([side, more]) => `${count(more, "more run")} of ${side}`);
  return [
    `About ${wanted.join(" and ")}`,
    `If the gap is real and of this size, ${count(runs, "run")} of each would show it four times in five. ` +
    `So would ${enough}.`,
  ];
}

/** Up to two significant figures. @param {number} number */
function roughly(number) {
  const unit = 10 ** Math.max(0, String(number).length - 2);
  return Math.ceil(number / unit) * unit;
}

/** @param {Comparison} c */
export function cautions({ a, b, gap }) {
  const notes = [];
  if (a.settings.budget !== b.settings.budget) {
    notes.push(
      "These entries have different budgets, so they are not ranked together. The gap includes what the budget buys.",
    );
  }
  if (gap.tasks > 1 && gap.tasks < FEW_TASKS) {
    notes.push(`With fewer than ${FEW_TASKS} tasks, the test and its interval are approximate.`);
  }
  return notes;
}

/** @param {Comparison} c */
export function smallPrint({ p, gap }) {
  const value = p < 0.001 ? "p < 0.001" : `p = ${fixed(p, p < 0.1 ? 3 : 2)}`;
  return (gap.tasks > 1 ? `This is one paired test, uncorrected (${value}). ` : "") +
    "Ranks are corrected for all the pairs on the board, so they are more cautious.";
}
