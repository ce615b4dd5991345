// This module repeats what a reader's own choices need of generator/base/paired.py and generator/sql/.
// tests/generator/test_browser_kernel.py holds them equal.

/** @import { Scores } from "./data.js" */

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** Rounds as the build does, so that equal scores tie. @param {number} value */
export function rounded(value) {
  return Math.round(value * 1e12) / 1e12;
}

/** Returns each task's mean score. @param {number[][]} runs The scores are by run and then by task. */
export function taskMeans(runs) {
  return runs[0].map((_, task) => sum(runs.map((run) => run[task])) / runs.length);
}

/** @param {number[]} values @param {number[]} weights They add up to 1. */
function mean(values, weights) {
  return rounded(sum(values.map((value, i) => value * weights[i])));
}

/** Returns the variance of the mean between tasks. @param {number[]} values @param {number[]} weights */
function varianceOfMean(values, weights) {
  const centre = mean(values, weights), tasks = values.length;
  return sum(values.map((value, i) => (weights[i] * (value - centre)) ** 2)) * tasks / (tasks - 1);
}

/** Returns the chance that Student's t lies beyond ±t. @param {number} t @param {number} df */
function tTail(t, df) {
  const size = Math.abs(t), spread = df + t * t;
  let series = df > 1 ? 1 : 0;
  for (let k = df - 2; k > 1; k -= 2) series = 1 + series * df / spread * (k - 1) / k;
  const inside = df % 2
    ? 2 / Math.PI * (Math.atan(size / Math.sqrt(df)) + size * Math.sqrt(df) / spread * series)
    : size / Math.sqrt(spread) * series;
  return Math.max(0, 1 - inside);
}

/** @type {Map<number, number>} */
const quantiles = new Map();

/** Returns Student's 97.5% quantile, by bisection. Every bar asks for the same one. @param {number} df */
function tQuantile(df) {
  let low = quantiles.get(df) ?? 1.9, high = quantiles.get(df) ?? 13;
  while (high - low > 1e-12) {
    const middle = (low + high) / 2;
    if (tTail(middle, df) > 0.05) low = middle;
    else high = middle;
  }
  quantiles.set(df, high);
  return high;
}

/**
 * Tests `a` less `b` with a paired t-test, or with a sign test where every task differs alike.
 * @param {number[]} a @param {number[]} b @param {number[]} weights Each has one value a task.
 */
export function pairedGap(a, b, weights) {
  const tasks = weights.length, difference = rounded(mean(a, weights) - mean(b, weights));
  const untested = { difference, tasks, standard_error: null, p: 1, low: null, high: null };
  if (tasks < 2) return untested;
  const error = rounded(Math.sqrt(varianceOfMean(a.map((value, i) => value - b[i]), weights)));
  if (error < 1e-10) return { ...untested, standard_error: 0, p: difference ? 2 * 0.5 ** tasks : 1 };
  const margin = tQuantile(tasks - 1) * error, p = tTail(difference / error, tasks - 1);
  return { difference, tasks, standard_error: error, p, low: difference - margin, high: difference + margin };
}

/**
 * Returns an entry's scores on some of the tasks. It runs for every bar at each click, so it reuses its arrays.
 * @param {number[][]} runs The scores are by run and then by task.
 * @param {number[]} tasks These are the positions of the chosen tasks.
 * @param {number[]} weights There is one for each chosen task, and they add up to 1.
 * @param {number} k
 * @returns {Scores}
 */
export function scoresOn(runs, tasks, weights, k) {
  const n = runs.length, chances = chancesHighest(n, k);
  const runMeans = new Float64Array(n), column = new Float64Array(n);
  let solid = 0, ceiling = 0, any = 0, all = 0;
  const means = tasks.map((task, position) => {
    const weight = weights[position];
    let total = 0;
    for (let r = 0; r < n; r++) {
      total += column[r] = runs[r][task];
      runMeans[r] += weight * column[r];
    }
    column.sort();
    solid += weight * column[0];
    ceiling += weight * column[n - 1];
    for (let i = 0; i < n; i++) {
      any += weight * chances[i] * column[i];
      all += weight * chances[i] * column[n - 1 - i];
    }
    return total / n;
  });
  const [ci_low, ci_high] = wilson(means, weights, n);
  return {
    solid: rounded(solid),
    worst: rounded(Math.min(...runMeans)),
    average: mean(means, weights),
    best: rounded(Math.max(...runMeans)),
    ceiling: rounded(ceiling),
    ci_low,
    ci_high,
    pass_at_k: k > n ? null : rounded(any),
    pass_hat_k: k > n ? null : rounded(all),
  };
}

/** Returns the chance that the i-th lowest of n runs is the highest of k drawn. @param {number} n @param {number} k */
function chancesHighest(n, k) {
  const chances = Array(n).fill(0);
  for (let i = n, chance = k / n; i >= k; chance *= (i - k) / (i - 1), i--) chances[i - 1] = chance;
  return chances;
}

/** Returns Wilson's interval on an effective size. @param {number[]} means @param {number[]} weights @param {number} runs */
function wilson(means, weights, runs) {
  const tasks = means.length;
  if (tasks < 2) return [null, null];
  const m = mean(means, weights), t = tQuantile(tasks - 1);
  const n = m === 0 || m === 1 ? tasks : Math.min(m * (1 - m) / varianceOfMean(means, weights), tasks * runs);
  const half = t * Math.sqrt(m * (1 - m) / n + t * t / (4 * n * n));
  return [-half, half].map((side) =>
    Math.min(1, Math.max(0, (m + t * t / (2 * n) + side) / (1 + t * t / n)))
  );
}
