// The arithmetic of generator/sql/, for views that the browser computes. Tests hold the two equal.

/** @import { Scores } from "./data.js" */

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** The chance that Student's t lies beyond ±t (Abramowitz and Stegun 26.7.3-4). @param {number} t @param {number} df */
export function tTail(t, df) {
  const odd = df % 2, spread = df + t * t;
  let series = df === 1 ? 0 : 1;
  for (let k = Math.floor(df / 2) - 1; k > 0; k--) {
    series = 1 + series * df / spread * (2 * k - 1 + odd) / (2 * k + odd);
  }
  const inside = odd
    ? 2 / Math.PI * (Math.atan(Math.abs(t) / Math.sqrt(df)) + Math.abs(t) * Math.sqrt(df) / spread * series)
    : Math.abs(t) / Math.sqrt(spread) * series;
  return Math.max(0, 1 - inside);
}

/** @type {Map<number, number>} */
const quantiles = new Map();

/** Student's 97.5% quantile, by bisection. @param {number} df */
export function tQuantile(df) {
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
 * The weighted mean of one value a task, and its variance between tasks (NaN for a single task).
 * @param {number[]} values @param {number[]} weights They add up to 1.
 */
export function meanOverTasks(values, weights) {
  const mean = rounded(sum(values.map((value, i) => value * weights[i])));
  const squares = sum(values.map((value, i) => (weights[i] * (value - mean)) ** 2));
  return { mean, variance: values.length > 1 ? squares * values.length / (values.length - 1) : NaN };
}

/** As in SQL, so that equal scores tie. @param {number} value */
export function rounded(value) {
  return Math.round(value * 1e12) / 1e12;
}

/** For the i-th lowest of n runs, the chance of being the highest of k drawn. @param {number} n @param {number} k */
function chancesHighest(n, k) {
  const chances = Array(n).fill(0);
  for (let i = n, chance = k / n; i >= k; chance *= (i - k) / (i - 1), i--) chances[i - 1] = chance;
  return chances;
}

/**
 * An entry's scores on some of the tasks.
 * @param {number[][]} runs Scores by run, then by task.
 * @param {number[]} tasks The positions of the chosen tasks.
 * @param {number[]} weights One for each chosen task; they add up to 1.
 * @param {number} k
 * @returns {Scores}
 */
export function scoresOn(runs, tasks, weights, k) {
  const n = runs.length, chances = chancesHighest(n, k);
  const runMeans = new Float64Array(n), column = new Float64Array(n);
  let solid = 0, ceiling = 0, any = 0, all = 0;
  const taskMeans = tasks.map((task, position) => {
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
  const { mean, variance } = meanOverTasks(taskMeans, weights);
  const [ci_low, ci_high] = wilson(mean, variance, tasks.length, n);
  return {
    solid: rounded(solid),
    worst: rounded(Math.min(...runMeans)),
    average: mean,
    best: rounded(Math.max(...runMeans)),
    ceiling: rounded(ceiling),
    ci_low,
    ci_high,
    pass_at_k: k > n ? null : rounded(any),
    pass_hat_k: k > n ? null : rounded(all),
  };
}

/** Wilson's interval on an effective size. @param {number} m @param {number} variance @param {number} tasks @param {number} runs */
function wilson(m, variance, tasks, runs) {
  if (tasks < 2) return [null, null];
  const episodes = tasks * runs, t = tQuantile(tasks - 1);
  const n = m === 0 || m === 1
    ? tasks
    : variance < 1e-20
    ? episodes
    : Math.min(m * (1 - m) / variance, episodes);
  const half = t * Math.sqrt(m * (1 - m) / n + t * t / (4 * n * n));
  return [-half, half].map((side) =>
    Math.min(1, Math.max(0, (m + t * t / (2 * n) + side) / (1 + t * t / n)))
  );
}
