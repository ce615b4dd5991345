// Which of a study's episodes an address means. generator/pages/study_episodes.py writes the data.

/** @typedef {{title: string, model: string, tier: string, ids: string[]}} Series */
/** @typedef {{id: string, position: number, counted: boolean, entry: string, revision: string, series: number}} Run */

/**
 * @typedef {object} Catalogue
 * @property {string[]} revisions
 * @property {Series[]} series
 * @property {Run[]} runs
 * @property {{name: string, slug: string, graded: boolean}[]} tasks
 * @property {{score: number, look: string, words: string, traced: boolean}[]} marks
 * @property {string[]} episodes Files of rows.
 * @property {string[]} answers Files of texts.
 * @property {number} answersAFile
 * @property {{name: string, file: string}[]} markers Each file has a step, or 0, for every row.
 */

/** @typedef {number | null} Amount */
/**
 * @typedef {[run: number, task: number, mark: number, error: number, time: Amount, tokens: Amount,
 *   turns: Amount, interventions: Amount, answer: number, digest: string]} Row
 */
/** @typedef {ReturnType<typeof episodeOf>} Episode */

export const AMOUNTS = /** @type {const} */ (["time", "tokens", "turns", "interventions"]);

/** @param {Catalogue} study @param {Row} row @param {number} position */
export function episodeOf(study, row, position) {
  const [run, task, mark, error, time, tokens, turns, interventions, answer, digest] = row;
  const facts = { position, error, time, tokens, turns, interventions, answer, digest };
  return { run: study.runs[run], task: study.tasks[task], mark: study.marks[mark], ...facts };
}

/**
 * Those with the largest amount first, where the address names one.
 * @param {Catalogue} study @param {Episode[]} episodes @param {URLSearchParams} query
 * @param {(string | 0)[]} steps Of the marker that the address names.
 */
export function select(study, episodes, query, steps) {
  /** @param {string} key @param {string[]} values */
  const allows = (key, ...values) => !query.has(key) || query.getAll(key).some((v) => values.includes(v));
  const counted = new Set(study.runs.filter((r) => r.counted).map((r) => `${r.series} ${r.revision}`));
  const runs = new Set(study.runs.filter((run) => {
    const { model, tier, ids } = study.series[run.series];
    return (run.counted || query.get("runs") === "all") &&
      allows("revision", run.revision) && allows("entry", run.entry) &&
      allows("model", model) && allows("tier", tier) && allows("like", ...ids) &&
      (!query.has("paired") ||
        query.getAll("revision").every((name) => counted.has(`${run.series} ${name}`)));
  }));
  const measure = query.get("measure"), amount = AMOUNTS.find((name) => name === measure);
  const found = episodes.filter((episode) =>
    runs.has(episode.run) && allows("task", episode.task.name) && allows("answer", episode.digest) &&
    (!query.has("marker") || steps[episode.position]) &&
    (measure !== "success" || episode.task.graded) && (measure !== "errors" || episode.error) &&
    (!amount || episode[amount] !== null)
  );
  return amount ? found.sort((a, b) => (b[amount] ?? 0) - (a[amount] ?? 0)) : found;
}
