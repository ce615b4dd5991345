// The controls that both panes share: search, the kind of step, and the run to compare with.

import { searchBox, segments } from "../lib/controls.js";
import { el } from "../lib/dom.js";
import { SHOWS } from "./select.js";
import { runs } from "./store.js";

/** @import { Address } from "./pane.js" */
/** @import { State } from "./state.js" */
/** @import { Listing } from "./store.js" */

/** @param {HTMLElement} toolbar @param {Address} address */
export function tools(toolbar, address) {
  const top = { step: "", vs_step: "" };
  const search = searchBox("Search steps", (q) => address.update({ q, ...top }, "search"));
  const kinds = segments("Steps to show", SHOWS, (show) => address.update({ show, ...top }));
  const onchange = () => address.update({ vs: picker.value, vs_step: "" });
  const picker = el("select", { "aria-label": "Compare with", onchange });
  search.element.title = "Press / to search, and J or K to move between steps";
  toolbar.append(search.element, kinds.element, picker);
  return {
    search: search.element,

    /** @param {State} state */
    show(state) {
      search.show(state.q);
      kinds.show(/** @type {keyof SHOWS} */ (Object.hasOwn(SHOWS, state.show) ? state.show : ""));
    },

    /** Offers the other runs that have a trace of the task. @param {State} state @param {Map<string, Listing>} listings */
    offer(state, listings) {
      const others = [...runs.values()]
        .filter(({ id }) => id === state.vs || (id !== state.run && listings.get(id)?.traced));
      picker.replaceChildren(
        el("option", { value: "" }, runs.has(state.vs) ? "No comparison" : "Compare with…"),
        ...others.map(({ id, entry, position }) => {
          const name = [entry.title, entry.subtitle, `run ${position}`].filter(Boolean).join(" · ");
          const words = listings.get(id)?.words ?? "no trace";
          return el("option", { value: id, selected: id === state.vs }, `${name}: ${words}`);
        }),
      );
      picker.hidden = !others.length;
    },
  };
}
