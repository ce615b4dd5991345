// Among an episode's facts: its ruling, its flags, and how the agent worked.

import { el } from "../lib/dom.js";

/** @import { Episode } from "./store.js" */
/** @import { Child } from "../lib/dom.js" */
/** @typedef {(step: string, words: string) => Child} StepLink */

/** @param {Episode} episode */
export function ruling({ ruling, words, original_words }) {
  const verdict = `The maintainer's ruling: ${words}. Recorded: ${original_words}.`;
  return ruling && el("p", { class: "notice" }, el("b", {}, verdict), ` ${ruling}`);
}

/** @param {Episode} episode @param {StepLink} link */
export function flags({ flags }, link) {
  const lines = flags.map(({ title, step, evidence, dismissed }) =>
    el(
      "li",
      {},
      el("span", { class: dismissed ? "badge" : "badge warn" }, title),
      " ",
      step !== null && link(step, `Step ${step}`),
      " ",
      el("samp", {}, evidence),
      dismissed && el("small", {}, el("b", {}, "Dismissed."), ` ${dismissed}`),
    )
  );
  return lines.length > 0 && el("ul", { class: "trace-flags", "aria-label": "Flags" }, lines);
}

/** @param {Episode} episode @param {StepLink} link */
export function process({ process: done, markers }, link) {
  if (!done) return null;
  /** @param {string} name @param {(Child | Child[])[]} value */
  const fact = (name, ...value) => el("div", {}, el("dt", {}, name), el("dd", {}, ...value));
  const found = markers.flatMap(({ marker, step }, n) => [n > 0 && ", ", link(step, marker)]);
  return el(
    "dl",
    { class: "trace-process" },
    fact("Turns", done.turns),
    fact("Tool calls", done.tool_calls),
    fact("Failed", done.failed_calls, done.failed_calls > 0 && ` (${done.recovered_calls} recovered)`),
    fact("Repeated commands", done.repeated_commands),
    fact("Interventions", done.interventions),
    done.libraries.length > 0 && fact("Imports", done.libraries.join(", ")),
    found.length > 0 && fact("Markers", found),
  );
}
