// The episodes behind one figure of a study, a page at a time.

import { load } from "../lib/chunks.js";
import { loaded } from "../lib/data.js";
import { byId, el } from "../lib/dom.js";
import { capitalised, count, duration, tokens, UNKNOWN } from "../lib/format.js";
import { toQuery } from "../lib/url.js";
import { AMOUNTS, episodeOf, select } from "../study/select.js";

/** @import { Catalogue, Episode } from "../study/select.js" */

const A_PAGE = 100;
const MEASURES = new Map([
  ["success", "graded tasks"],
  ["errors", "did not finish"],
  ["time", "slowest first"],
  ...AMOUNTS.slice(1).map((name) => /** @type {const} */ ([name, `most ${name} first`])),
]);

/** @type {Catalogue} */
const study = loaded("catalogue");
const query = new URLSearchParams(location.search);

/** The choices of the address, in words. */
function chosen() {
  /** @param {string} id */
  const title = (id) => study.series.find(({ ids }) => ids.includes(id))?.title ?? `no entry “${id}”`;
  const words = [
    ...["revision", "model", "tier", "task", "marker"].filter((key) => query.has(key))
      .map((key) => `${key} ${query.getAll(key).map((value) => value || "not set").join(" and ")}`),
    ...[...query.getAll("entry"), ...query.getAll("like")].map(title),
    query.has("paired") && "paired entries",
    query.has("answer") && "one answer",
    MEASURES.get(query.get("measure") ?? ""),
    query.get("runs") === "all" ? "all runs" : "counted runs",
  ];
  return words.filter(Boolean).join(" · ");
}

/** @param {Episode} episode @param {string | 0 | undefined} step */
async function row({ run, task, mark, ...episode }, step) {
  const file = Math.floor(episode.answer / study.answersAFile);
  const answer = (await load(`answers-${file}`, study.answers[file]))[episode.answer % study.answersAFile];
  const trace = `trace.html${toQuery([["run", run.id], ["task", task.name]])}`;
  const href = !mark.traced
    ? `runs/${run.id}.html#task-${task.slug}`
    : trace + (step ? `&step=${encodeURIComponent(step)}` : "");
  const amounts = [duration(episode.time), tokens(episode.tokens), episode.turns, episode.interventions];
  const result = task.graded ? mark.words : mark.words.replace("unscored", "ungraded");
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, el("a", { href }, task.name, step ? `, step ${step}` : "")),
    el("td", {}, run.revision),
    el("td", {}, `${study.series[run.series].title} · run ${run.position}`),
    el("td", {}, task.graded && el("i", { class: `cell ${mark.look}` }), result),
    amounts.map((amount) => el("td", { class: "n" }, amount ?? UNKNOWN)),
    el("td", { class: "words" }, answer ?? UNKNOWN),
  );
}

/** @param {number} page @param {string} text */
function pageLink(page, text) {
  const others = [...query].filter(([key]) => key !== "page");
  return el("a", { class: "button", href: toQuery([...others, ["page", String(page)]]) }, text);
}

async function draw() {
  const marker = study.markers.findIndex(({ name }) => name === query.get("marker"));
  const [steps, ...files] = await Promise.all([
    marker < 0 ? [] : load(`marker-${marker}`, study.markers[marker].file),
    ...study.episodes.map((file, n) => load(`episodes-${n}`, file)),
  ]);
  const found = select(study, files.flat().map((row, n) => episodeOf(study, row, n)), query, steps);
  const pages = Math.ceil(found.length / A_PAGE);
  const page = Math.max(1, Math.min(pages, parseInt(query.get("page") ?? "") || 1));
  const shown = found.slice((page - 1) * A_PAGE, page * A_PAGE);
  const rows = await Promise.all(shown.map((episode) => row(episode, steps[episode.position])));
  byId("found").textContent = count(found.length, "episode");
  byId("chosen").textContent = capitalised(chosen());
  if (!rows.length) return;
  const titles = ["task", "revision", "run", "result", ...AMOUNTS, "answer"].map((name) =>
    el("th", { scope: "col", class: AMOUNTS.some((amount) => amount === name) && "n" }, capitalised(name))
  );
  const table = el("table", {}, el("thead", {}, el("tr", {}, titles)), el("tbody", {}, rows));
  byId("list").append(el("div", { class: "card scroll", role: "region", "aria-label": "Episodes" }, table));
  if (pages < 2) return;
  const before = page > 1 && pageLink(page - 1, "Previous"),
    after = page < pages && pageLink(page + 1, "Next");
  byId("list").append(el("p", { class: "actions study-pages" }, before, `Page ${page} of ${pages}`, after));
}

draw().catch((error) => byId("chosen").textContent = `The list cannot be shown: ${error.message}.`);
