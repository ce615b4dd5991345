// This module repeats `facts_of` of generator/analysis/comparison.py, and a test holds the two equal.

import { pairedGap, sum, taskMeans } from "../lib/statistics.js";

/** @typedef {Record<string, number>} Thresholds */

/**
 * Returns the numbers that the verdict's rules read, for `a` less `b`. Scores are by run and then by task.
 * @param {number[][]} a @param {number[][]} b @param {number[]} weights @param {Thresholds} thresholds
 */
export function factsOf(a, b, weights, { power, sign_test_tasks }) {
  const gap = pairedGap(taskMeans(a), taskMeans(b), weights);
  let tasks = null, runs = null;
  if (gap.difference && gap.standard_error === 0) tasks = sign_test_tasks;
  if (gap.difference && gap.standard_error) {
    const variance = gap.standard_error ** 2, target = (gap.difference / power) ** 2;
    const noiseA = noise(a, weights), noiseB = noise(b, weights);
    const room = target - Math.max(0, variance - noiseA / a.length - noiseB / b.length);
    tasks = Math.max(gap.tasks + 1, roundUp(gap.tasks * variance / target));
    runs = room > 1e-15 ? roundUp((noiseA + noiseB) / room) : null;
  }
  return {
    ...gap,
    fewest_runs: Math.min(a.length, b.length),
    runs_needed: runs,
    more_runs_a: runs && runs - a.length,
    more_runs_b: runs && runs - b.length,
    tasks_needed: tasks,
    tasks_roughly: tasks && roughly(tasks),
  };
}

/** Returns the variance of one run's score between reruns. @param {number[][]} runs @param {number[]} weights */
function noise(runs, weights) {
  const means = taskMeans(runs);
  const squares = runs.flatMap((run) => run.map((score, i) => (weights[i] * (score - means[i])) ** 2));
  return sum(squares) / Math.max(1, runs.length - 1);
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
