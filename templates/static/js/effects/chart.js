// A metric against budget, with a line for each method.

import { svg } from "../lib/dom.js";
import { across, plot, roundScale, up } from "../lib/plot.js";
import { episodesHref } from "./figures.js";

/** @import { Scale } from "../lib/plot.js" */
/** @import { Figures } from "./figures.js" */

/** @type {Scale} */
const SHARES = {
  ticks: [0, 0.25, 0.5, 0.75, 1],
  share: (value) => value,
  text: (value) => `${value * 100}%`,
};

/** @param {Figures} figures */
export function chart({ metric, rows, methods, budgets }) {
  const span = Math.max(...budgets) - budgets[0];
  /** @type {Scale} */
  const x = { ticks: budgets, share: (budget) => span ? (budget - budgets[0]) / span : 0.5, text: String };
  const y = metric.bounds[1] === null ? roundScale(rows.map((row) => row.all.value ?? 0)) : SHARES;
  const curves = methods.map((method) => {
    const dots = rows.filter((row) => row.method === method && row.all.value !== null).reverse()
      .map(({ entry, budget, all }) => ({
        entry,
        cx: across(x.share(budget)),
        cy: up(y.share(all.value ?? 0)),
      }));
    return svg(
      "g",
      { class: `curve c${method.colour} dash${method.dash}` },
      dots.slice(1).map(({ cx, cy }, i) => svg("line", { x1: dots[i].cx, y1: dots[i].cy, x2: cx, y2: cy })),
      dots.map(({ entry, cx, cy }) =>
        svg(
          "a",
          { href: episodesHref(entry), tabindex: -1, "data-entry": entry.id },
          svg("rect", { width: 10, height: 10, x: cx, y: cy }),
        )
      ),
    );
  });
  return plot(x, y, "Budget: measurements beyond the two free ones", curves);
}
