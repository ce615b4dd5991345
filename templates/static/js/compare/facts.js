// This module repeats `gap` of generator/base/paired.py and `facts_of` of generator/analysis/comparison.py.
// A test holds them equal.

/** @import { Played, Spread, Tasks } from "../lib/samples.js" */
import { sum } from "../lib/numbers.js";
import { estimate, sample } from "../lib/samples.js";
import { tQuantile, tTail } from "../lib/student.js";

/** @typedef {Record<string, number>} Thresholds */
/** @typedef {ReturnType<typeof estimate>} Estimate */

/**
 * Returns the numbers that the verdict's rules read, for `a` less `b`.
 * @param {Played} a @param {Played} b @param {Tasks} tasks
 * @param {(number | null)[]} costs These are the costs of one run of each.
 * @param {Thresholds} thresholds
 */
export function factsOf(a, b, tasks, costs, { level, power, fewest_steps }) {
  const found = estimate([sample(a, tasks), sample(b, tasks)], tasks), size = Math.abs(found.mean);
  const [p, rerun_p] = pValues(found), fewest = Math.min(a.length, b.length);
  const [low, high] = interval(found, found.similar, p > level);
  const [rerun_low, rerun_high] = interval(found, found.rerun, rerun_p > level);

  const ofOneRun = found.rerun.variance * 2 / (1 / a.length + 1 / b.length), wanted = (power / size) ** 2;
  const runs = size && rerun_p > level
    ? roundUp(Math.max(ofOneRun * wanted, fewest_steps * found.step * fewest / size, fewest + 1))
    : null;
  const allTasks = size && p > level && found.tasks > 1
    ? roundUp(Math.max(found.tasks * found.similar.variance * wanted, fewest_steps, found.tasks + 1))
    : null;
  const more = [a, b].map((own) => Math.max(0, (runs ?? 0) - own.length));
  const isPriced = runs && more.every((n, side) => !n || costs[side] !== null);
  const families = new Set(tasks.clusters).size;
  return {
    ...{ difference: found.mean, tasks: found.tasks, p, low, high, rerun_p, rerun_low, rerun_high },
    standard_error: found.tasks > 1 ? Math.sqrt(found.similar.variance) : null,
    families: families < tasks.weights.length ? families : null,
    lost: [...a, ...b].flat().filter((score) => score === null).length,
    fewest_runs: fewest,
    most_runs: Math.max(a.length, b.length),
    runs_needed: runs,
    more_runs_a: more[0],
    more_runs_b: more[1],
    cost_needed: isPriced ? sum(more.map((n, side) => n * (costs[side] ?? 0))) : null,
    tasks_needed: allTasks,
    tasks_roughly: allTasks && roughly(allTasks),
  };
}

/** Returns the p-values for similar tasks and for a rerun. @param {Estimate} found */
export function pValues({ mean, tasks, similar, rerun, step }) {
  /** @param {Spread} spread @param {number} withoutSpread */
  const tTest = ({ variance, df }, withoutSpread) =>
    variance ? tTail(mean / Math.sqrt(variance), df) : withoutSpread;
  const bySteps = 2 * 0.5 ** (Math.abs(mean) / Math.max(step, 1e-12));
  const again = Math.min(1, Math.max(bySteps, tTest(rerun, 0)));
  return [Math.max(tasks > 1 ? tTest(similar, 2 * 0.5 ** tasks) : 1, again), again];
}

/** @param {Estimate} found @param {Spread} spread @param {boolean} holdsZero */
function interval({ mean }, { variance, df }, holdsZero) {
  if (!variance) return [null, null];
  const margin = tQuantile(df) * Math.sqrt(variance);
  const low = Math.max(-1, mean - margin), high = Math.min(1, mean + margin);
  return holdsZero ? [Math.min(low, 0), Math.max(high, 0)] : [low, high];
}

/** @param {number} value */
function roundUp(value) {
  return Math.ceil(value * (1 - 1e-9));
}

/** Rounds up to two significant figures. @param {number} number */
function roughly(number) {
  const unit = 10 ** Math.max(0, String(number).length - 2);
  return Math.ceil(number / unit) * unit;
}
