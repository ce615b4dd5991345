// Puts the chosen view on the page, keeping the reader's place in it.

import { byId, el } from "../lib/dom.js";
import { NO_CHOICES } from "./filters.js";
import { keepOnly } from "./keep.js";
import { VIEWS } from "./views/index.js";

/** @import { Context } from "./context.js" */

/** @param {Context} context @param {number} width */
export function showView(context, width) {
  const stage = byId("view"), view = VIEWS[context.state.view];
  const focused = document.activeElement, key = focused?.getAttribute("data-focus");
  const scrolled = stage.querySelector(".scroll")?.scrollLeft;

  stage.hidden = false; // A view may measure what it draws.
  const drawn = context.selection.bars.length ? view.draw(context, width) : nothing(context);
  const note = drawn && context.selection.bars.length > 0 && view.note?.(context);
  byId("rows").hidden = byId("more-rows").hidden = !!drawn;
  stage.hidden = !drawn;
  const parts = [drawn || [], note ? el("p", { class: "view-note" }, note) : []].flat();
  keepOnly(stage, new Set(parts.filter((part) => part !== false)));

  if (scrolled) stage.querySelector(".scroll")?.scrollTo(scrolled, 0);
  if (key && document.activeElement !== focused) {
    const twin = (drawn ? stage : byId("rows")).querySelector(`[data-focus="${CSS.escape(key)}"]`);
    /** @type {HTMLElement | null} */ (twin)?.focus();
  }
}

/** @param {Context} context */
function nothing({ update }) {
  const reset = el(
    "button",
    { type: "button", class: "button", onclick: () => update(NO_CHOICES) },
    "Show all entries",
  );
  return el("div", { class: "empty" }, el("h2", {}, "No entry matches"), reset);
}
