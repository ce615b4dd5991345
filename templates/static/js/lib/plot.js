// Axes for plots that fill their frame. Places are percentages, so a plot needs no redrawing to resize.

import { el, svg } from "./dom.js";
import { fixed } from "./format.js";

/** @typedef {{ticks: number[], share: (value: number) => number, text: (value: number) => string}} Scale */

/** From one round number to another, around `values` and 0. @param {number[]} values @returns {Scale} */
export function roundScale(values) {
  const low = Math.min(0, ...values), high = Math.max(low + 1e-6, 0, ...values);
  const power = Math.floor(Math.log10((high - low) / 5));
  const times = [1, 2, 5].find((n) => n * 10 ** power >= (high - low) / 5) ?? 10, step = times * 10 ** power;
  const first = Math.floor(low / step), steps = Math.ceil(high / step) - first;
  return {
    ticks: Array.from({ length: steps + 1 }, (_, i) => (first + i) * step),
    share: (value) => (value / step - first) / steps,
    text: (value) => value ? fixed(value, Math.max(0, -power - (times === 10 ? 1 : 0))) : "0",
  };
}

/** @param {number} share From the left. */
export function across(share) {
  return `${(100 * share).toFixed(2)}%`;
}

/** @param {number} share From the bottom. */
export function up(share) {
  return across(1 - share);
}

/** @param {Scale} x @param {Scale} y @param {string} caption Below the plot. @param {Element[]} shapes */
export function plot(x, y, caption, shapes) {
  const rules = y.ticks.flatMap((tick) => {
    const at = up(y.share(tick));
    return [
      svg("line", { class: tick ? "rule" : "rule zero", x2: "100%", y1: at, y2: at }),
      svg("text", { class: "y", x: -8, y: at }, y.text(tick)),
    ];
  });
  const marks = x.ticks.map((tick) =>
    svg("text", { x: across(x.share(tick)), y: "100%", dy: 18 }, x.text(tick))
  );
  const below = svg("text", { x: "50%", y: "100%", dy: 38 }, caption);
  return el("div", { class: "plot-frame" }, svg("svg", { "aria-hidden": true }, rules, marks, below, shapes));
}
