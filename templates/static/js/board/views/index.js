// The board's views. A new one is a file beside this, a line here, and its word in state.js.
// export/image.js draws its sheet as its image, unless it is given a picture there.

import { AXES, OTHERS, valueOf } from "../../lib/metrics.js";
import { entriesSheet, runsSheet } from "../sheets.js";
import { columnsNote, drawColumns } from "./columns.js";
import { drawRows } from "./rows.js";
import { drawRuns } from "./runs.js";
import { drawScatter, scatterNote } from "./scatter.js";
import { drawTable } from "./table.js";

/** @import { Board } from "../../lib/data.js" */
/** @import { Context } from "../context.js" */
/** @import { Sheet } from "../sheets.js" */
/** @import { State } from "../state.js" */

/** @typedef {HTMLElement | (HTMLElement | false)[]} Drawn */
/**
 * @typedef {object} View
 * @property {string} title
 * @property {(context: Context, width: number) => Drawn | void} draw Nothing where it updates the page itself.
 * @property {(context: Context) => Sheet} sheet For exports.
 * @property {(context: Context) => string} [note] How to read it.
 * @property {boolean} [shaded] Whether it draws the metrics as shades.
 * @property {(board: Board) => boolean} [applies] Whether it has anything to show of a board.
 */

/** @type {Record<State["view"], View>} */
export const VIEWS = {
  rows: { title: "Rows", draw: drawRows, sheet: entriesSheet, shaded: true },
  columns: {
    title: "Columns",
    draw: drawColumns,
    sheet: entriesSheet,
    note: columnsNote,
    shaded: true,
  },
  scatter: {
    title: "Scatter",
    draw: drawScatter,
    sheet: entriesSheet,
    note: scatterNote,
    applies: ({ entries }) =>
      entries.some(({ metrics }) => [...AXES, ...OTHERS].some((x) => valueOf(x, metrics))),
  },
  table: {
    title: "Table",
    draw: (context) => drawTable(context, entriesSheet(context), "Entries"),
    sheet: entriesSheet,
  },
  runs: {
    title: "Runs",
    draw: drawRuns,
    sheet: runsSheet,
    applies: ({ entries }) => entries.some((entry) => !entry.reported),
  },
};
