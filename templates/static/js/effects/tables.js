// Draws the Effects tab, as templates/effects.html does for its default view.

import { entryHref, episodeHref } from "../lib/data.js";
import { el, svg } from "../lib/dom.js";
import { capitalised, percent, UNKNOWN } from "../lib/format.js";
import { chart } from "./chart.js";
import { catalogue, episodesHref } from "./figures.js";

/** @import { Board } from "../lib/data.js" */
/** @import { Figure, Figures, Row } from "./figures.js" */

/** @param {Board} board @param {Figures} figures */
export function drawEffects(board, figures) {
  const { title, meaning, missing } = figures.metric;
  const over = missing === "unknown"
    ? "Lower is better. Means are over delivered tables only, and † marks one that leaves episodes out."
    : "An undelivered table counts as 0.";
  return [
    el("h2", {}, `${title} against budget`),
    el("p", { class: "lead" }, `${meaning} ${over}`),
    el("div", { class: "card curves" }, chart(figures), byBudget(figures)),
    el("h2", {}, `${title} by family`),
    el("p", { class: "lead" }, "A family is a kind of workflow. “All” weighs the tasks as the board does."),
    byFamily(figures),
    el("h2", {}, "Choosing measurements, or reading them?"),
    el(
      "p",
      { class: "lead" },
      "Each agent's measurements are also given to the same three estimators. Along a row, a gain over " +
        "Submitted is what the agent lost in reading them. Down an estimator's column, only the choice of " +
        "measurements differs.",
    ),
    byInference(board, figures),
  ];
}

/** @param {Figures} figures */
function byBudget(figures) {
  const { rows, methods, budgets } = figures;
  const lines = methods.map((method) => {
    const own = rows.filter((row) => row.method === method);
    const cells = budgets.map((budget) => {
      const row = own.find((row) => row.budget === budget);
      return row ? cell(figures, row.all, episodesHref(row.entry)) : el("td", { class: "n" }, UNKNOWN);
    });
    return el("tr", {}, name(own[0]), cells);
  });
  const titles = budgets.map((budget, i) => i ? String(budget) : `Budget ${budget}`);
  return table("budget", "scroll", titles, [el("tbody", {}, lines)]);
}

/** @param {Figures} figures */
function byFamily(figures) {
  const { families, mean } = figures;
  const titles = ["All", ...families.map((family) => capitalised(family.replaceAll("_", " ").toLowerCase()))];
  return grouped("family", figures, titles, ({ entry, all }) => [
    cell(figures, all, episodesHref(entry)),
    ...families.map((family) => cell(figures, mean(entry, "submitted", family), episodesHref(entry, family))),
  ]);
}

/** @param {Board} board @param {Figures} figures */
function byInference(board, figures) {
  const { families, mean, metric, tasks, text } = figures, inferences = Object.keys(catalogue.inferences);
  const titles = [...Object.values(catalogue.inferences).map(([title]) => title), "Largest gain"];
  const first = tasks.find((task) => catalogue.families[task] === families[0]) ?? 0;
  return grouped("inference", figures, titles, ({ entry, all }) => {
    const href = episodeHref(board, entry.runs.filter((run) => run.counted)[0], first);
    const means = inferences.map((inference) => mean(entry, inference));
    const gains = means
      .map(({ value }) => ((value ?? 0) - (all.value ?? 0)) * (metric.better === "lower" ? -1 : 1));
    const gain = text(Math.max(...gains)), signed = (metric.better === "lower" ? "−" : "+") + gain;
    return [
      ...means.map((figure, i) => cell(figures, figure, `${href}&inference=${inferences[i]}`)),
      // Means over different episodes cannot be subtracted.
      el("td", { class: "n" }, all.covers < 1 - 1e-6 ? UNKNOWN : gain === text(0) ? "none" : signed),
    ];
  });
}

/** @param {string} by @param {Figures} figures @param {string[]} titles @param {(row: Row) => Element[]} cells */
function grouped(by, { rows, budgets }, titles, cells) {
  const bodies = budgets.toReversed().map((budget) =>
    el(
      "tbody",
      {},
      el(
        "tr",
        { class: "budget" },
        el("th", { scope: "rowgroup", colspan: titles.length + 1 }, `Budget ${budget}`),
      ),
      rows.filter((row) => row.budget === budget).map((row) =>
        el(
          "tr",
          { "data-entry": row.entry.id, class: row.highlighted && "highlighted" },
          name(row),
          cells(row),
        )
      ),
    )
  );
  return table(by, "card scroll", titles, bodies);
}

/** @param {string} by @param {string} look @param {string[]} titles @param {Element[]} bodies */
function table(by, look, titles, bodies) {
  const headings = ["Method", ...titles].map((title, i) =>
    el("th", { scope: "col", class: i > 0 && "n" }, title)
  );
  return el(
    "div",
    { class: look, role: "region", "aria-label": `By ${by}` },
    el("table", { id: `by-${by}`, class: "figures" }, el("thead", {}, el("tr", {}, headings)), bodies),
  );
}

/** @param {Row} row */
function name({ entry, method }) {
  return el(
    "th",
    { scope: "row" },
    el(
      "a",
      { class: `method c${method.colour} dash${method.dash}`, href: entryHref(entry) },
      svg(
        "svg",
        { "aria-hidden": true },
        svg("line", { x2: "100%", y1: "50%", y2: "50%" }),
        svg("rect", { width: 10, height: 10, x: "50%", y: "50%" }),
      ),
      el("span", {}, el("b", {}, method.title), " ", el("small", {}, method.subtitle)),
    ),
  );
}

/** @param {Figures} figures @param {Figure} figure @param {string} href */
function cell({ metric, text }, { value, covers }, href) {
  const tint = metric.bounds[1] === null ? "" : ` tint${Math.min(4, Math.floor((value ?? 0) * 5))}`;
  const title = covers < 1 - 1e-6 && `Delivered: ${percent(covers)} of episodes, by weight`;
  return el("td", { class: `n${tint}` }, el("a", { href, title }, title && "† ", text(value)));
}
