// Every run of the entries that are shown, under their totals.

import { scoresOf } from "../../lib/data.js";
import { el } from "../../lib/dom.js";
import { count, fixed, FORMATS, percent, UNKNOWN } from "../../lib/format.js";
import { AXES, coverageOf, isEstimate, valueOf } from "../../lib/metrics.js";
import { sum } from "../../lib/numbers.js";
import { runsSheet } from "../sheets.js";
import { drawTable } from "./table.js";

/** @import { Context } from "../context.js" */

const RUNS_AT_FIRST = 30;

/** @param {Context} context */
export function drawRuns(context) {
  const { bars, tasks } = context.selection;
  const runs = bars.flatMap(({ entry }) => entry.runs), scores = bars.flatMap(({ entry }) => scoresOf(entry));
  const solved = tasks.map((task) => scores.reduce((times, run) => times + Number(run[task] === 1), 0));
  const episodes = sum(runs.map((run) => run.episodes));
  /** @param {string} title @param {string} value @param {string} note */
  const figure = (title, value, note) =>
    el("div", {}, el("dt", {}, title), el("dd", {}, el("b", {}, value), el("small", {}, note)));
  /** @param {string} title @param {(times: number) => boolean} test */
  const tally = (title, test) =>
    figure(title, fixed(solved.filter(test).length, 0), `of ${count(tasks.length, "task")}`);
  const totals = AXES.map((metric) => {
    const known = sum(runs.map((run) => coverageOf(metric, run) * run.episodes)) / episodes || 0;
    const values = runs.flatMap((run) => valueOf(metric, run) ?? []);
    const estimate = runs.some((run) => isEstimate(metric, run)) ? "~" : "";
    return figure(
      `${metric.title} in ${
        values.length && values.length < runs.length ? count(values.length, "run") : "all"
      }`,
      values.length ? estimate + FORMATS[metric.unit](sum(values)) : UNKNOWN,
      `known for ${percent(Math.round(known * 1e6) / 1e6)} of episodes`,
    );
  });
  const figures = [
    figure("Runs", fixed(runs.length, 0), `${fixed(scores.length, 0)} counted`),
    ...!context.board.kind.has_passes ? [] : [
      tally("Always solved", (times) => times === scores.length),
      tally("Solved at least once", (times) => times > 0),
      tally("Never solved", (times) => times === 0),
    ],
  ];
  return [
    el("dl", { class: "stats padded totals" }, figures, totals),
    ...drawTable(context, runsSheet(context), "Runs", RUNS_AT_FIRST),
  ];
}
