// Draws one experiment episode under one inference.

import { el, svg } from "../lib/dom.js";
import { count, fixed, points, UNKNOWN } from "../lib/format.js";
import { across } from "../lib/plot.js";
import { effectsOf, inWords, letter, maskOf } from "./grid.js";
import { profiles, scatter } from "./plots.js";
import { catalogue } from "./store.js";

/** @import { Episode, Grade, Run, Task } from "./store.js" */

/** @param {Run} run @param {Task} task @param {Episode} episode @param {Grade} grade */
export function drawEpisode(run, task, episode, grade) {
  const effects = effectsOf(task.truth, grade.predictions, episode.purchases);
  /** @param {string} title @param {Element[]} parts */
  const section = (title, ...parts) => el("section", {}, el("h2", {}, title), parts);
  const key = el(
    "ul",
    { class: "key" },
    el("li", {}, el("i", { class: "spot hollow" }), "true"),
    grade.predictions && el("li", {}, el("i", { class: "spot" }), "predicted"),
    el("li", {}, `${effects[0].length} backgrounds, in order of true effect`),
  );
  return [
    el("section", { class: "card summary", "aria-label": "Metrics" }, metrics(grade)),
    el(
      "div",
      { class: "halves" },
      el(
        "div",
        {},
        grade.predictions && section("Predicted against true effects", scatter(effects)),
        section(grade.choice ? "Chosen against best" : "The best configuration", choice(task, grade)),
      ),
      section(
        `Bought ${episode.purchases.length} of ${count(run.entry.budget, "measurement")}`,
        purchases(task, episode),
      ),
    ),
    el("div", { class: "heading-row" }, el("h2", {}, "Each option across backgrounds"), key),
    el(
      "div",
      { id: "profiles", class: effects.length % 3 ? "" : "thirds" },
      profiles(effects, task),
    ),
  ];
}

/** @param {Grade} grade */
function metrics(grade) {
  const figures = Object.entries(catalogue.metrics).map(([name, { title, meaning, unit }]) => {
    const value = grade[name];
    const text = typeof value === "boolean"
      ? value ? "Yes" : "No"
      : value === null
      ? UNKNOWN
      : unit === "number"
      ? fixed(value, 4)
      : `${points(value)}%`;
    return el("div", { title: meaning }, el("dt", {}, title), el("dd", {}, el("b", {}, text)));
  });
  return el("dl", { class: "stats" }, figures);
}

/** @param {string} mask */
function switches(mask) {
  return el(
    "span",
    { class: "switches", role: "img", "aria-label": inWords(mask), "data-mask": mask },
    [...mask].map((digit, option) => el("i", { class: digit === "1" && "on" }, letter(option))),
  );
}

/** @param {string} id @param {string[]} titles @param {(string | Element)[][]} rows Numbers start at the third cell. */
function table(id, titles, rows) {
  /** @param {"th" | "td"} tag @param {(string | Element)[]} cells */
  const row = (tag, cells) => el("tr", {}, cells.map((cell, i) => el(tag, { class: i > 1 && "n" }, cell)));
  return el(
    "div",
    { class: "card scroll", tabindex: 0, role: "region", "aria-label": id },
    el(
      "table",
      { id },
      el("thead", {}, row("th", titles)),
      el("tbody", {}, rows.map((cells) => row("td", cells))),
    ),
  );
}

/** @param {Task} task @param {Episode} episode */
function purchases({ truth }, episode) {
  const low = Math.min(...truth), range = Math.max(...truth) - low;
  const masks = [maskOf(truth, 0), maskOf(truth, truth.length - 1), ...episode.purchases];
  const rows = masks.map((mask, n) => {
    const utility = truth[parseInt(mask, 2)];
    const place = svg(
      "svg",
      { class: "place-in-range", "aria-hidden": true },
      svg("line", { x2: "100%", y1: "50%", y2: "50%" }),
      svg("circle", { cx: across(range ? (utility - low) / range : 0.5), cy: "50%", r: 4 }),
    );
    return [n < 2 ? "free" : String(n - 1), switches(mask), fixed(utility, 4), place];
  });
  return table("purchases", ["Order", "Options on", "Utility", "Worst to best"], rows);
}

/** @param {Task} task @param {Grade} grade */
function choice({ truth }, { choice, predictions, exact_optimum }) {
  const chosen = choice === null ? null : parseInt(choice, 2);
  const best = chosen !== null && exact_optimum ? chosen : truth.indexOf(Math.max(...truth));
  /** @param {string} title @param {number} index */
  const row = (title, index) => [
    title,
    switches(maskOf(truth, index)),
    fixed(truth[index], 4),
    predictions ? fixed(predictions[index], 4) : UNKNOWN,
  ];
  const rows = [...chosen === null ? [] : [row("Chosen", chosen)], row("Best", best)];
  return table("choice", ["Which", "Options on", "Utility", "Predicted"], rows);
}
