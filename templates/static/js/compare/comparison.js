// Two entries, task by task. generator/analysis/comparison.py does the same, and tests hold them equal.

/** @import { Board, Entry } from "../lib/data.js" */
import { scoresOf } from "../lib/data.js";
import { meanOverTasks, rounded, sum, tQuantile, tTail } from "../lib/statistics.js";

const LEVEL = 0.05;
/** A gap of this many standard errors is found four times in five by one test at 5%. */
const POWER = 2.8;
/** The fewest tasks with which a sign test can reach 5%. */
const SIGN_TEST_TASKS = 6;

/** @typedef {ReturnType<typeof compare>} Comparison */
/** @typedef {{difference: number, error: number | null, tasks: number}} Gap */
/** @typedef {{kind: "settled" | "no_gap" | "second_run" | "more_runs" | "more_tasks", runs?: number, tasks?: number}} Advice */

/** `a` less `b`. @param {Board} board @param {Entry} a @param {Entry} b */
export function compare(board, a, b) {
  const weights = board.tasks.map((task) => task.weight), tasks = weights.length;
  const [first, second] = [a, b].map((entry) => byTask(entry, weights));
  const gaps = first.means.map((mean, task) => mean - second.means[task]);
  const difference = rounded(a.metrics.average - b.metrics.average);
  const spread = Math.sqrt(meanOverTasks(gaps, weights).variance);
  const error = tasks < 2 ? null : spread < 1e-10 ? 0 : spread;
  const gap = { difference, error, tasks }, p = pValue(gap);
  return {
    a,
    b,
    gap,
    p,
    distinguishable: p <= LEVEL,
    interval: error ? [-1, 1].map((side) => difference + side * tQuantile(tasks - 1) * error) : null,
    advice: advise(gap, p, [first.noise, second.noise], [a.metrics.runs, b.metrics.runs]),
    settings: board.settings.filter(({ name }) => settingOf(a, name) !== settingOf(b, name)),
    tasks: gaps.map((gap, position) => ({ position, difference: rounded(gap) }))
      .filter((row) => row.difference)
      .sort((x, y) => Math.abs(y.difference) - Math.abs(x.difference)),
  };
}

/** @param {Entry} entry @param {string} name */
export function settingOf(entry, name) {
  return Object.hasOwn(entry.settings, name) ? entry.settings[name] : null;
}

/** Each task's mean, and the variance of one run's score between reruns. @param {Entry} entry @param {number[]} weights */
function byTask(entry, weights) {
  const runs = scoresOf(entry);
  const means = weights.map((_, task) => sum(runs.map((run) => run[task])) / runs.length);
  const squares = weights.map((weight, task) =>
    weight ** 2 * sum(runs.map((run) => (run[task] - means[task]) ** 2))
  );
  return { means, noise: sum(squares) / Math.max(1, runs.length - 1) };
}

/** @param {Gap} gap */
function pValue({ difference, error, tasks }) {
  if (difference === 0 || error === null) return 1;
  return error === 0 ? 2 * 0.5 ** tasks : tTail(difference / error, tasks - 1);
}

/** @param {Gap} gap @param {number} p @param {number[]} noise @param {number[]} runs @returns {Advice} */
function advise(gap, p, noise, runs) {
  if (p <= LEVEL) return { kind: "settled" };
  if (gap.error === null) return { kind: "more_tasks" };
  if (gap.difference === 0) return { kind: "no_gap" };
  if (gap.error === 0) return { kind: "more_tasks", tasks: SIGN_TEST_TASKS };
  const variance = gap.error ** 2, target = (gap.difference / POWER) ** 2, fewest = Math.min(...runs);
  const tasks = Math.max(gap.tasks + 1, roundUp(gap.tasks * variance / target));
  if (fewest < 2) return { kind: "second_run", tasks };
  const betweenTasks = Math.max(0, variance - noise[0] / runs[0] - noise[1] / runs[1]);
  const needed = target > betweenTasks + 1e-15 ? roundUp(sum(noise) / (target - betweenTasks)) : 0;
  return needed > fewest ? { kind: "more_runs", runs: needed, tasks } : { kind: "more_tasks", tasks };
}

/** @param {number} value */
function roundUp(value) {
  return Math.ceil(value * (1 - 1e-9));
}
