// The board and its runs as rows and columns: what the tables show, and what the exports hold.

import { applies, entryHref, nameOf } from "../lib/data.js";
import { capitalised, duration, incomplete, points, rank, tokens, UNKNOWN } from "../lib/format.js";
import { intervalText, scoreText } from "./context.js";
import { selectRuns } from "./select.js";
import { AMOUNTS } from "./usage.js";

/** @import { Usage } from "../lib/data.js" */
/** @import { Context } from "./context.js" */
/** @import { Bar } from "./select.js" */

/** @typedef {{title: string, sort?: string, left?: boolean}} Column */
/** @typedef {Record<string, string | number | boolean | null>} Facts Unformatted, for a CSV file. */
/** @typedef {{bar: Bar, href: string, cells: string[], facts: () => Facts}} Line The first cell names the entry. */
/** @typedef {{columns: Column[], lines: Line[], byBudget?: boolean}} Sheet */

/** @type {Column[]} */
const USAGE_COLUMNS = [
  { title: "Input", sort: "input" },
  { title: "Output", sort: "output" },
  { title: "Time", sort: "time" },
  { title: "Cost", sort: "cost" },
];

/** @param {Usage} usage */
function usageCells(usage) {
  const mark = incomplete(usage.token_coverage);
  return [
    tokens(usage.input_tokens) + mark,
    tokens(usage.output_tokens) + mark,
    duration(usage.seconds) + incomplete(usage.time_coverage),
    AMOUNTS.cost.text(usage),
  ];
}

/** @param {Context} context @param {Bar} bar @param {Facts} own @param {Usage} usage @returns {Facts} */
function facts({ board }, { entry }, own, usage) {
  const names = /** @type {const} */ ([
    "episodes",
    "timeouts",
    "unscored",
    "input_tokens",
    "cached_tokens",
    "output_tokens",
    "token_coverage",
    "cost_usd",
    "cost_estimated",
    "cost_coverage",
    "seconds",
    "time_coverage",
  ]);
  return {
    entry_id: entry.id,
    name: nameOf(entry),
    ...own,
    ...Object.fromEntries(names.map((name) => [name, usage[name]])),
    ...Object.fromEntries(
      board.settings.map((
        { name },
      ) => [board.named.includes(name) ? name : `set.${name}`, entry.settings[name] ?? null]),
    ),
  };
}

/** @param {Context} context @param {Sheet} sheet @returns {Sheet} */
function applicable({ board }, { columns, lines }) {
  const kept = columns.map(({ sort }) => applies(board, sort ?? ""));
  if (!kept.includes(false)) return { columns, lines };
  return {
    columns: columns.filter((_, i) => kept[i]),
    lines: lines.map((line) => ({ ...line, cells: line.cells.filter((_, i) => kept[i]) })),
  };
}

/** @param {Context} context @returns {Sheet} */
export function entriesSheet(context) {
  const { board, state, selection } = context;
  /** @type {Column[]} */
  const columns = [
    { title: "Entry", sort: "name", left: true },
    { title: "Rank" },
    ...state.metrics.map((metric) => ({ title: capitalised(metric), sort: metric })),
    { title: "95% interval" },
    { title: `pass^${board.k}`, sort: "pass_hat_k" },
    { title: `pass@${board.k}`, sort: "pass_at_k" },
    { title: "Runs", sort: "runs" },
    { title: "Timeouts", sort: "timeouts" },
    ...USAGE_COLUMNS,
  ];
  const lines = selection.bars.map((bar) => {
    const m = bar.metrics,
      scores = /** @type {const} */ ([...state.metrics, "ci_low", "ci_high", "pass_hat_k", "pass_at_k"]);
    const cells = [
      nameOf(bar.entry),
      rank(m),
      ...state.metrics.map((metric) => scoreText(context, m[metric])),
      intervalText(context, m),
      scoreText(context, m.pass_hat_k),
      scoreText(context, m.pass_at_k),
      String(m.runs),
      `${points(m.timeouts / m.episodes || 0)}%`,
      ...usageCells(m),
    ];
    const own = () => ({
      rank_low: m.rank_low,
      rank_high: m.rank_high,
      runs: m.runs,
      tasks: selection.tasks.length,
      ...Object.fromEntries(scores.map((name) => [name, m[name]])),
      k: board.k,
    });
    return { bar, href: entryHref(bar.entry), cells, facts: () => facts(context, bar, own(), m) };
  });
  const byBudget = new Set(board.entries.map((entry) => entry.settings.budget)).size > 1;
  return { ...applicable(context, { columns, lines }), byBudget };
}

/** @param {Context} context @returns {Sheet} */
export function runsSheet(context) {
  /** @type {Column[]} */
  const columns = [
    { title: "Entry", sort: "name", left: true },
    { title: "Run", left: true },
    { title: "Started (UTC)", sort: "date", left: true },
    { title: "Score", sort: "score" },
    { title: "Solved", sort: "solved" },
    { title: "Timeouts", sort: "timeouts" },
    { title: "Unscored", sort: "unscored" },
    ...USAGE_COLUMNS,
  ];
  const lines = selectRuns(context.selection, context.state).map(({ bar, run, position }) => {
    const { id, started, counted, score, solved } = run;
    const cells = [
      nameOf(bar.entry),
      counted ? `${position}` : `${position}, not counted`,
      started ?? UNKNOWN,
      points(score),
      ...[solved, run.timeouts, run.unscored].map(String),
      ...usageCells(run),
    ];
    return {
      bar,
      href: `runs/${id}.html`,
      cells,
      facts: () => facts(context, bar, { run_id: id, started, counted, score, solved }, run),
    };
  });
  return applicable(context, { columns, lines });
}
