// What a run uses: the three amounts that a chart can set beside the score.

import { cost, dollars, duration, incomplete, tokens } from "../lib/format.js";
import { totalTokens } from "./select.js";

/** @import { Usage } from "../lib/data.js" */

/**
 * @typedef {object} Amount
 * @property {string} title
 * @property {(usage: Usage) => number | null} of
 * @property {(usage: Usage) => number} coverage
 * @property {(usage: Usage) => string} text With its marks for an estimate and for missing episodes.
 * @property {(value: number) => string} plain
 */

/** @type {Record<"cost" | "tokens" | "time", Amount>} */
export const AMOUNTS = {
  cost: {
    title: "Cost a run",
    of: (u) => u.cost_usd,
    coverage: (u) => u.cost_coverage,
    text: cost,
    plain: dollars,
  },
  tokens: {
    title: "Tokens a run",
    of: totalTokens,
    coverage: (u) => u.token_coverage,
    text: (u) => tokens(totalTokens(u)) + incomplete(u.token_coverage),
    plain: tokens,
  },
  time: {
    title: "Agent time a run",
    of: (u) => u.seconds,
    coverage: (u) => u.time_coverage,
    text: (u) => duration(u.seconds) + incomplete(u.time_coverage),
    plain: duration,
  },
};
