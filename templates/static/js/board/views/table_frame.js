// The headings of a table, and the widths of its columns.
//
// A browser lays out every cell of a table again when one row comes or goes. So only the headings are laid out
// as a table, above an unseen sample of each column's texts, and each row is a grid that takes their widths.

import { byId, el } from "../../lib/dom.js";
import { makeSortable } from "../headings.js";

/** @import { Page } from "../context.js" */
/** @import { Column } from "../sheets.js" */

/** @param {Page} page @param {Column[]} columns @param {string} name */
export function tableFrame(page, columns, name) {
  const headings = columns.map(({ title, sort, left }) =>
    el("th", { scope: "col", class: !left && "n", "data-sort": sort }, title)
  );
  const head = el("tr", {}, headings), body = el("tbody");
  makeSortable(head, page);
  const samples = columns.map(() => el("td")), sampled = columns.map(() => new Set());
  const table = el(
    "table",
    { class: "sheet" },
    el("thead", {}, head, el("tr", { class: "samples", "aria-hidden": true }, samples)),
    body,
  );
  const element = el("div", { class: "scroll", role: "region", "aria-label": name }, table);
  byId("view").replaceChildren(element);

  function fit() {
    body.style.gridTemplateColumns = headings.map((th) => `${th.getBoundingClientRect().width}px`).join(" ");
  }
  const resizing = new ResizeObserver(fit);
  for (const heading of headings) resizing.observe(heading);

  /** Call it before adding the rows, so that they are laid out only once. @param {HTMLTableRowElement[]} rows */
  function makeRoomFor(rows) {
    for (const cell of rows.flatMap((row) => [...row.cells])) {
      // All digits are equally wide, so a few samples stand for a whole column.
      const column = cell.cellIndex, shape = cell.textContent?.replace(/\d/g, "0");
      if (sampled[column].has(shape)) continue;
      sampled[column].add(shape);
      samples[column].append(el("div", {}, cell.firstChild?.cloneNode(true)));
    }
    if (rows.length) fit();
  }
  return { element, head, body, makeRoomFor };
}
