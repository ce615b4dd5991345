// A benchmark's board: joins the address, the controls and the views.

import { displayControl } from "../board/display.js";
import { chipsControl, filtersControl, searchControl } from "../board/filters.js";
import { showNotices } from "../board/notices.js";
import { select } from "../board/select.js";
import { readState, writeState } from "../board/state.js";
import { drawRows } from "../board/views/rows.js";
import { loaded } from "../lib/data.js";
import { byId, el } from "../lib/dom.js";
import { followAddress } from "../lib/url.js";

const board = loaded("board");
const address = followAddress({
  read: (query) => readState(board, query),
  write: (state) => writeState(board, state),
  draw(state) {
    const context = { ...page, state, selection: select(board, state) };
    for (const control of [...toolbar, chips, display]) control.show(state);
    showNotices(context);
    drawRows(context);
  },
});
const page = { board, current: address.current, update: address.update };
const toolbar = [searchControl(page), filtersControl(page)],
  chips = chipsControl(page),
  display = displayControl(page);
byId("controls").append(el("div", { class: "toolbar" }, toolbar.map((c) => c.element)), chips.element);
byId("chart-bar").append(display.element);
address.start();
