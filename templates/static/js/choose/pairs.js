// Chooses a cheap-first pair on some tasks and scores it on the others. It touches no element.

import { sum } from "../lib/numbers.js";

/** @import { Tasks } from "../lib/samples.js" */

/** @typedef {{passes: number[], costs: number[]}} Player Each task has a share of passes and a mean cost. */
/** @typedef {{first: number, second: number | null, scores: number[], costs: number[]}} Plan Its means are by round. */

const FOLDS = 10;
export const FEWEST_TASKS = 20;

/** Deals the tasks into folds, the same way at every visit. A family stays together. @param {number[]} clusters */
function dealt(clusters) {
  let seed = 1;
  const order = [...new Set(clusters)].map((cluster) => ({ cluster, draw: seed = seed * 48271 % 2147483647 }))
    .sort((a, b) => a.draw - b.draw);
  const folds = new Map(order.map(({ cluster }, i) => [cluster, i % FOLDS]));
  return clusters.map((cluster) => folds.get(cluster) ?? 0);
}

/** Plays a task with `a`, and a share of its failures with `b`. @param {Player} a @param {Player} b @param {number} share @param {number} task */
function played(a, b, share, task) {
  const handedOn = share * (1 - a.passes[task]);
  return {
    score: a.passes[task] + handedOn * b.passes[task],
    cost: a.costs[task] + handedOn * b.costs[task],
  };
}

/**
 * Returns null where no pair is within the budget. Without a budget, a pair may cost what the best entry does.
 * @param {Player[]} players @param {Tasks} tasks
 * @param {number | null} budget This is in dollars a task.
 * @param {number} noticed This share of the first entry's failures goes on to the second.
 */
export function cheapFirst(players, { weights, clusters }, budget, noticed) {
  const foldOf = dealt(clusters), folds = [...new Set(foldOf)].sort((a, b) => a - b);
  // Each round of choosing leaves out one fold. The last leaves out an empty one, and so sees all tasks.
  const sizes = [...folds.map((fold) => foldOf.filter((own) => own === fold).length), 0];

  /** @param {number} first @param {number | null} second @returns {Plan} */
  const plan = (first, second) => {
    const scores = sizes.map(() => 0), costs = sizes.map(() => 0);
    const a = players[first], b = players[second ?? first], share = second === null ? 0 : noticed;
    for (let task = 0; task < weights.length; task++) {
      const { score, cost } = played(a, b, share, task);
      scores[foldOf[task]] += weights[task] * score;
      costs[foldOf[task]] += cost;
    }
    const score = sum(scores), cost = sum(costs);
    return {
      first,
      second,
      scores: scores.map((own) => score - own),
      costs: costs.map((own, fold) => (cost - own) / (weights.length - sizes[fold])),
    };
  };
  const singles = players.map((_, i) => plan(i, null));
  /** @param {number} first @param {number} second @param {number} round */
  const isCheapFirst = (first, second, round) => singles[first].costs[round] <= singles[second].costs[round];
  const pairs = players.flatMap((_, i) =>
    [...players.keys()].filter((j) => i !== j && sizes.some((_, round) => isCheapFirst(i, j, round)))
      .map((j) => plan(i, j))
  );

  /** @param {number} round */
  const choose = (round) => {
    /** Where nothing is within the limit, the cheapest stands in. @param {Plan[]} all @param {number} limit */
    const best = (all, limit) => {
      const over = (/** @type {Plan} */ own) => Math.max(0, own.costs[round] - limit - 1e-12);
      const found = all.reduce((a, b) => {
        const gain = Math.round((b.scores[round] - a.scores[round]) * 1e12);
        return (over(a) - over(b) || gain || a.costs[round] - b.costs[round]) > 0 ? b : a;
      });
      return { plan: found, fits: !over(found) };
    };
    const single = best(singles, budget ?? Infinity);
    const cheapOnesFirst = pairs.filter(({ first, second }) => isCheapFirst(first, second ?? 0, round));
    return { single, pair: best(cheapOnesFirst, budget ?? single.plan.costs[round]) };
  };

  const overall = choose(folds.length);
  if (!overall.pair.fits) return null;
  const rounds = folds.map((fold) => choose(fold));
  /** @param {"single" | "pair"} kind */
  const heldOut = (kind) => {
    const { first, second } = overall[kind].plan, chosen = rounds.map((round) => round[kind].plan);
    const plays = foldOf.map((fold, task) => {
      const { first, second } = chosen[fold];
      return played(players[first], players[second ?? first], second === null ? 0 : noticed, task);
    });
    const scores = plays.map(({ score }) => score);
    return {
      first,
      second: second ?? first,
      scores,
      score: sum(scores.map((score, task) => score * weights[task])),
      cost: sum(plays.map(({ cost }) => cost)) / weights.length,
      agreeing: chosen.filter((own) => own === overall[kind].plan).length,
    };
  };
  return { single: heldOut("single"), pair: heldOut("pair"), rounds: rounds.length };
}
