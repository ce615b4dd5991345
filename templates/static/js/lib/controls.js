// Controls that show a piece of state. Each returns its element and a `show` to call when that changes.

import { el } from "./dom.js";

/** @template T @typedef {{element: HTMLElement, show: (value: T) => void}} Control */

/**
 * One of a few choices, all in sight.
 * @template {string} T
 * @param {string} label @param {Record<T, string>} choices @param {(value: T) => void} choose
 * @returns {Control<T>}
 */
export function segments(label, choices, choose) {
  const buttons = /** @type {T[]} */ (Object.keys(choices))
    .map((value) => el("button", { type: "button", value, onclick: () => choose(value) }, choices[value]));
  return {
    element: el("div", { class: "segments", role: "group", "aria-label": label }, buttons),
    show: (value) =>
      buttons.forEach((button) => button.setAttribute("aria-pressed", String(button.value === value))),
  };
}

/**
 * One of several choices, in a list.
 * @template {string} T
 * @param {string} label @param {Record<T, string> | T[][]} choices As pairs, each is a value and its text.
 * @param {(value: T) => void} choose
 * @returns {Control<T>}
 */
export function dropList(label, choices, choose) {
  const pairs = Array.isArray(choices) ? choices : Object.entries(choices);
  const list = el(
    "select",
    { "aria-label": label, onchange: () => choose(/** @type {T} */ (list.value)) },
    pairs.map(([value, text]) => el("option", { value }, String(text))),
  );
  return { element: el("label", { class: "field" }, label, list), show: (value) => list.value = value };
}

/** @param {string} label @param {(text: string) => void} type @returns {Control<string>} */
export function searchBox(label, type) {
  const box = el("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    oninput: () => type(box.value),
  });
  return {
    element: box,
    show(text) {
      if (box.value !== text) box.value = text;
    },
  };
}

/**
 * For a long list of which only the start is drawn; false where that is all of it.
 * @param {number} total @param {number} drawn @param {() => HTMLElement | null} drawAll Returns what to focus.
 */
export function showAllButton(total, drawn, drawAll) {
  const onclick = () => {
    drawAll()?.focus();
    note.remove();
  };
  const button = el("button", { type: "button", class: "link", onclick }, `Show all ${total}`);
  const note = el("p", { class: "view-note" }, `These are the first ${drawn}. `, button);
  return total > drawn && note;
}

/** A button that opens `body` below its toolbar. @param {string} label @param {HTMLElement} body */
export function dropdown(label, body) {
  const summary = el("summary", { class: "button" }, label);
  const details = el("details", { class: "dropdown" }, summary, body);
  /** @param {Event} event */
  const closeFromOutside = ({ target }) =>
    details.open &&= target instanceof Node && details.contains(target);
  document.addEventListener("pointerdown", closeFromOutside);
  document.addEventListener("focusin", (event) => event.target !== document.body && closeFromOutside(event));
  details.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !details.open) return;
    details.open = false;
    summary.focus();
  });
  return details;
}
