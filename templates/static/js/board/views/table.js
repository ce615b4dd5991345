// A sheet as a sortable table.

import { showAllButton } from "../../lib/controls.js";
import { el } from "../../lib/dom.js";
import { makeSortable, showSort } from "../headings.js";

/** @import { Context } from "../context.js" */
/** @import { Line, Sheet } from "../sheets.js" */

const LINES_AT_FIRST = 100;

/** @param {Context} context @param {Sheet} sheet @param {string} name */
export function drawTable(context, { columns, lines }, name) {
  /** @param {Line} line */
  const row = ({ bar: { entry, highlighted }, href, cells }) =>
    el(
      "tr",
      { class: `c${entry.colour}${highlighted ? " highlighted" : ""}`, "data-entry": entry.id },
      el(
        "th",
        { scope: "row" },
        el(
          "a",
          { class: "who", href },
          el("b", {}, entry.title),
          el("small", {}, el("i", { class: "dot" }), entry.subtitle),
        ),
      ),
      cells.map((text, i) => i > 0 && el("td", { class: !columns[i].left && "n" }, text)),
    );
  const head = el(
    "tr",
    {},
    columns.map(({ title, sort, left }) =>
      el("th", { scope: "col", class: !left && "n", "data-sort": sort }, title)
    ),
  );
  makeSortable(head, context);
  showSort(head, context.state);
  const body = el("tbody", {}, lines.slice(0, LINES_AT_FIRST).map(row));
  const more = showAllButton(lines.length, LINES_AT_FIRST, () => {
    for (const line of lines.slice(LINES_AT_FIRST)) body.append(row(line));
    return body.rows[LINES_AT_FIRST].querySelector("a");
  });
  return el(
    "div",
    {},
    el(
      "div",
      { class: "scroll", role: "region", "aria-label": name },
      el("table", { class: "sheet" }, el("thead", {}, head), body),
    ),
    more,
  );
}
