// The configurations of a workflow and the effects between them, as in runner/experiments/grid.py.

/** @typedef {{option: number, background: string, truth: number, predicted: number | null, measured: boolean}} Effect */

/** @param {number} option */
export function letter(option) {
  return String.fromCharCode(65 + option);
}

/** Option A is the leftmost digit. @param {number[]} table @param {number} index */
export function maskOf(table, index) {
  return index.toString(2).padStart(Math.log2(table.length), "0");
}

/** @param {string} mask */
export function inWords(mask) {
  const on = [...mask].flatMap((digit, option) => digit === "1" ? [letter(option)] : []);
  return on.length ? `${on.join(", ")} on` : "all off";
}

/**
 * By option, its effect in every background, the lowest true one first.
 * @param {number[]} truth @param {number[] | null} predictions @param {string[]} purchases @returns {Effect[][]}
 */
export function effectsOf(truth, predictions, purchases) {
  const known = new Set([0, truth.length - 1, ...purchases.map((mask) => parseInt(mask, 2))]);
  return Array.from({ length: Math.log2(truth.length) }, (_, option) => {
    const bit = truth.length >> (option + 1);
    return [...truth.keys()].filter((off) => !(off & bit)).map((off) => ({
      option,
      background: maskOf(truth, off),
      truth: truth[off + bit] - truth[off],
      predicted: predictions && predictions[off + bit] - predictions[off],
      measured: known.has(off) && known.has(off + bit),
    })).sort((a, b) => a.truth - b.truth);
  });
}
