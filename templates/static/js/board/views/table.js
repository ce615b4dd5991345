// A sheet as a sortable table. A row that a filter leaves out is hidden, and kept for its return.

import { showAllButton } from "../../lib/controls.js";
import { el } from "../../lib/dom.js";
import { showSort } from "../headings.js";
import { arrange, reveal } from "../keep.js";
import { tableFrame } from "./table_frame.js";

/** @import { Context } from "../context.js" */
/** @import { Column, Line, Sheet } from "../sheets.js" */

/** @typedef {ReturnType<typeof tableFrame> & {titles: string, rows: Map<string, HTMLTableRowElement>}} Table */

/** @type {Table | undefined} It serves for as long as the columns stay the same. */
let last;
/** @type {WeakMap<Element, string>} A row's figures change with the unit and the chosen tasks. */
const texts = new WeakMap();

/** @param {Context} context @param {Sheet} sheet @param {string} name @param {number} atFirst */
export function drawTable(context, sheet, name, atFirst = 100) {
  const { columns, lines } = sheet, titles = JSON.stringify(columns);
  if (last?.titles !== titles || !last.element.isConnected) {
    last = { ...tableFrame(context, columns, name), titles, rows: new Map() };
  }
  const table = last;
  showSort(table.head, context.state);
  showLines(table, { ...sheet, lines: lines.slice(0, atFirst) });
  const more = showAllButton(lines.length, atFirst, () => {
    showLines(table, sheet);
    return table.body.querySelectorAll("[data-entry]:not([hidden])")[atFirst].querySelector("a");
  });
  return [table.element, more];
}

/** @param {Table} table @param {Sheet} sheet */
function showLines({ rows, body, makeRoomFor }, { columns, lines, byBudget }) {
  /** @type {Set<Element>} */
  const order = new Set();
  const added = [];
  for (const line of lines) {
    const { entry: { settings: { budget } }, highlighted } = line.bar;
    if (byBudget) {
      const title = budget ? `Budget ${budget}` : "No budget";
      const heading = rows.get(title) ?? budgetRow(title, columns);
      rows.set(title, heading);
      order.add(heading);
    }
    const cells = line.cells(), text = JSON.stringify(cells);
    let row = rows.get(line.href);
    if (!row || texts.get(row) !== text) {
      row?.remove();
      rows.set(line.href, row = lineRow(line, cells, columns));
      texts.set(row, text);
      added.push(row);
    }
    row.classList.toggle("highlighted", highlighted);
    order.add(row);
  }
  for (const row of rows.values()) reveal(row, order.has(row));
  makeRoomFor(added);
  arrange(body, order);
}

/** @param {string} title @param {Column[]} columns */
function budgetRow(title, columns) {
  const cell = el("th", { scope: "row", colspan: columns.length }, el("span", {}, title));
  return el("tr", { class: "budget" }, cell);
}

/** @param {Line} line @param {string[]} cells @param {Column[]} columns */
function lineRow({ bar: { entry }, href }, cells, columns) {
  const who = el(
    "a",
    { class: "who", href },
    el("b", {}, entry.title),
    !!entry.subtitle && el("small", {}, el("i", { class: "dot" }), entry.subtitle),
  );
  return el(
    "tr",
    { class: `c${entry.colour}`, "data-entry": entry.id },
    el("th", { scope: "row" }, who),
    cells.map((text, i) => i > 0 && el("td", { class: !columns[i].left && "n" }, text)),
  );
}
