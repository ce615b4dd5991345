// Column headings that sort.

import { el } from "../lib/dom.js";
import { resorted, sortOf } from "./select.js";

/** @import { Page } from "./context.js" */
/** @import { State } from "./state.js" */

/** Turns the text of each `[data-sort]` in `container` into a button. @param {Element} container @param {Page} page */
export function makeSortable(container, page) {
  for (const heading of container.querySelectorAll("[data-sort]")) {
    const key = heading.getAttribute("data-sort") ?? "";
    const onclick = () => page.update(resorted(page.current(), key));
    heading.replaceChildren(
      el(
        "button",
        { type: "button", class: "sorter", "data-focus": `sort ${key}`, onclick },
        heading.textContent,
      ),
    );
  }
}

/** @param {Element} container @param {State} state */
export function showSort(container, state) {
  const { key, ascending } = sortOf(state);
  for (const heading of container.querySelectorAll("[data-sort]")) {
    if (heading.getAttribute("data-sort") === key) {
      heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    } else heading.removeAttribute("aria-sort");
  }
}
