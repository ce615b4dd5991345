// The Study tab: shows the breakdown that the address names. The page already holds them all.

import { segments } from "../lib/controls.js";
import { byId } from "../lib/dom.js";
import { followAddress, toQuery } from "../lib/url.js";

/** @type {Record<string, string>} */
const BREAKDOWNS = { tier: "By tier", model: "By model", both: "By both" };

const address = followAddress({
  read(query) {
    const by = new URLSearchParams(query).get("by") ?? "";
    return { by: Object.hasOwn(BREAKDOWNS, by) ? by : "tier" };
  },
  write: ({ by }) => toQuery(by === "tier" ? [] : [["by", by]]),
  draw({ by }) {
    for (const panel of document.querySelectorAll("[data-by]")) {
      panel.toggleAttribute("hidden", panel.getAttribute("data-by") !== by);
    }
    choice.show(by);
  },
});

const choice = segments("Breakdown", BREAKDOWNS, (by) => address.update({ by }));
byId("breakdown").append(choice.element);
address.start();
