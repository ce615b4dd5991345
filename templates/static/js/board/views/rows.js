// The default view: one row an entry. The build wrote the first rows; this adds, orders, hides and updates them.

import { showAllButton } from "../../lib/controls.js";
import { loaded } from "../../lib/data.js";
import { BAR_KEYS } from "../../lib/metrics.js";
import { byId, el } from "../../lib/dom.js";
import { capitalised } from "../../lib/format.js";
import { countsTasks, tickText } from "../context.js";
import { mainPart, shownFigures } from "../figures.js";
import { makeSortable, showSort } from "../headings.js";
import { keepOnly, reveal } from "../keep.js";
import { SORTS } from "../select.js";
import { addGrip, budgetRow, emptyRow, placeFigures, rewrite } from "./row.js";

/** @import { Entry } from "../../lib/data.js" */
/** @import { Context } from "../context.js" */
/** @import { Figure } from "../figures.js" */
/** @import { Row } from "./row.js" */

/** @type {Map<string, Row>} */
const rows = new Map();
/** @type {Map<string, HTMLElement>} */
const budgetRows = new Map();
/** This names the columns that the headings have now. The build wrote the default ones. */
let headed = "";
/** The page holds this many rows, which is as many as the build wrote until the reader asks for all. */
let room = 0;

/** @param {Context} context */
function adopt(context) {
  /** @type {Map<string, Entry>} The rows are those of the board's own metric. */
  const entries = new Map(loaded("board").entries.map((/** @type {Entry} */ entry) => [entry.id, entry]));
  for (const element of /** @type {HTMLCollectionOf<HTMLElement>} */ (byId("rows-body").children)) {
    const entry = entries.get(element.dataset.entry ?? "");
    if (entry) rows.set(entry.id, { element: addGrip(element, entry), metrics: entry.metrics, layout: "" });
    else budgetRows.set(element.dataset.budget ?? "", element);
  }
  room = rows.size;
  makeSortable(byId("rows"), context);
}

/** Lists the bars that get a row. Those that a link points at have one wherever they stand. @param {Context} context */
function barsWithRows({ state, selection: { all, bars } }) {
  const moved = new Set(state.moves.map(([id]) => id));
  return all.length <= room
    ? all
    : bars.filter((bar, n) => n < room || bar.highlighted || moved.has(bar.entry.id));
}

/** @param {Context} context */
export function drawRows(context) {
  const { state, selection } = context, table = byId("rows");
  if (!room) adopt(context);
  const left = BAR_KEYS.filter((metric) => !state.metrics.includes(metric)).map((metric) => `no-${metric}`);
  const classes = [...left, ...state.metrics.length === 1 ? ["one-metric"] : []].join(" ");
  if (table.className !== classes) table.className = classes;
  const figures = shownFigures(context), part = mainPart(state);
  const layout = [
    state.by,
    countsTasks(context) && `of ${selection.tasks.length} tasks`,
    part !== "average" && part,
    ...figures.map((f) => f.key),
  ]
    .filter(Boolean).join();
  if (layout !== headed) writeHeadings(context, figures);
  headed = layout;
  showSort(table.firstElementChild ?? table, state);

  const shown = new Set(selection.bars),
    budgets = new Set(selection.bars.map(({ entry }) => entry.settings.budget ?? ""));
  /** @type {Set<Element>} */
  const order = new Set();
  for (const bar of barsWithRows(context)) {
    const { id, settings: { budget = "" } } = bar.entry;
    if (budgetRows.size) {
      const heading = budgetRows.get(budget) ?? budgetRow(budget);
      budgetRows.set(budget, heading);
      reveal(heading, budgets.has(budget));
      order.add(heading);
    }
    const row = rows.get(id) ?? emptyRow(context, bar.entry);
    rows.set(id, row);
    order.add(row.element);
    reveal(row.element, shown.has(bar));
    row.element.classList.toggle("highlighted", bar.highlighted);
    if (shown.has(bar) && (row.metrics !== bar.metrics || row.layout !== layout)) {
      rewrite(context, row, bar, figures);
      row.layout = layout;
    }
  }
  keepOnly(byId("rows-body"), order);
  const more = showAllButton(selection.bars.length, room, () => {
    const next = selection.bars[room];
    room = Infinity;
    drawRows(context);
    return rows.get(next.entry.id)?.element.querySelector("a") ?? null;
  });
  byId("more-rows").replaceChildren(more || "");
}

/** @param {Context} context @param {Figure[]} figures */
function writeHeadings(context, figures) {
  const head = byId("rows").children[0], part = mainPart(context.state), role = "columnheader";
  const words = part !== "average"
    ? capitalised(part)
    : countsTasks(context)
    ? "Tasks"
    : context.board.scale.title;
  head.querySelector(".score")?.replaceWith(el("div", { class: "score", role, "data-sort": part }, words));
  const headings = figures.map(({ key, title, meaning }) =>
    el("div", { class: "v extra", role, title: meaning, "data-sort": key in SORTS && key }, title)
  );
  placeFigures(head, headings);
  head.querySelectorAll(".axis span").forEach((tick, i) => tick.textContent = tickText(context, i / 4));
  makeSortable(head, context);
  byId("rows").style.setProperty("--figures", String(figures.length));
}
