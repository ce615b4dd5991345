// What every part of the board is handed when it draws.

import { fixed, points, UNKNOWN } from "../lib/format.js";

/** @import { Board } from "../lib/data.js" */
/** @import { Selection } from "./select.js" */
/** @import { State } from "./state.js" */

/** @typedef {{board: Board, current: () => State, update: (change: Partial<State>, gesture?: string) => void}} Page */
/** @typedef {Page & {state: State, selection: Selection}} Context */

/** A score in the chosen unit. @param {Context} context @param {number | null} fraction */
export function scoreText({ state, selection }, fraction) {
  if (state.unit === "percent" || fraction === null) return fraction === null ? UNKNOWN : points(fraction);
  return fixed(fraction * selection.tasks.length, 1).replace(/\.0$/, "");
}

/** A mark on the axis of scores. @param {Context} context @param {number} fraction */
export function tickText(context, fraction) {
  return context.state.unit === "percent" ? `${fixed(fraction * 100, 0)}%` : scoreText(context, fraction);
}

/** @param {Context} context @param {{ci_low: number | null, ci_high: number | null}} metrics */
export function intervalText(context, { ci_low, ci_high }) {
  return ci_low === null ? UNKNOWN : `${scoreText(context, ci_low)}–${scoreText(context, ci_high)}`;
}
