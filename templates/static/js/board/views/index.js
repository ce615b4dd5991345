// The board's views. A new one is a file beside this, a line here, and its word in state.js.

import { rowsPicture, sheetPicture } from "../export/pictures.js";
import { entriesSheet, runsSheet } from "../sheets.js";
import { columnsNote, columnsPicture, drawColumns } from "./columns.js";
import { drawRows } from "./rows.js";
import { drawRuns } from "./runs.js";
import { drawScatter, scatterNote, scatterPicture } from "./scatter.js";
import { drawTable } from "./table.js";

/** @import { Context } from "../context.js" */
/** @import { Sheet } from "../sheets.js" */
/** @import { State } from "../state.js" */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {(context: Context, width: number) => HTMLElement | void} draw Nothing where it updates the page itself.
 * @property {(context: Context) => SVGSVGElement} picture For an exported image.
 * @property {(context: Context) => Sheet} sheet For exported text.
 * @property {(context: Context) => string} [note] How to read it.
 * @property {boolean} [shaded] Whether it draws the metrics as shades.
 */

/** @type {Record<State["view"], View>} */
export const VIEWS = {
  rows: { title: "Rows", draw: drawRows, picture: rowsPicture, sheet: entriesSheet, shaded: true },
  columns: {
    title: "Columns",
    draw: drawColumns,
    picture: columnsPicture,
    sheet: entriesSheet,
    note: columnsNote,
    shaded: true,
  },
  scatter: {
    title: "Scatter",
    draw: drawScatter,
    picture: scatterPicture,
    sheet: entriesSheet,
    note: scatterNote,
  },
  table: {
    title: "Table",
    draw: (context) => drawTable(context, entriesSheet(context), "Entries"),
    picture: (context) => sheetPicture(entriesSheet(context)),
    sheet: entriesSheet,
  },
  runs: {
    title: "Runs",
    draw: drawRuns,
    picture: (context) => sheetPicture(runsSheet(context)),
    sheet: runsSheet,
  },
};
