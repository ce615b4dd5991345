// A sheet as a sortable table.

import { el } from "../../lib/dom.js";
import { fixed } from "../../lib/format.js";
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
  const more = el("button", { type: "button", class: "button" }, `Show all ${fixed(lines.length, 0)}`);
  more.addEventListener("click", () => {
    for (const line of lines.slice(LINES_AT_FIRST)) body.append(row(line));
    body.rows[LINES_AT_FIRST].querySelector("a")?.focus();
    more.parentElement?.remove();
  });
  return el(
    "div",
    {},
    el(
      "div",
      { class: "scroll", role: "region", "aria-label": name },
      el("table", { class: "sheet" }, el("thead", {}, head), body),
    ),
    lines.length > LINES_AT_FIRST && el("p", { class: "view-note" }, more),
  );
}
