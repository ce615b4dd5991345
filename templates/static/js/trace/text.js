// Draws text: search matches marked, and long text cut short until it is asked for.

import { el } from "../lib/dom.js";
import { count } from "../lib/format.js";

const LINES = 12, CHARACTERS = 1400, AT_ONCE = 200_000, MOST_MARKS = 300;

/** @param {string} text @param {RegExp | null} pattern */
export function marked(text, pattern) {
  /** @type {(string | Node)[]} */
  const parts = [];
  let done = 0;
  for (const match of pattern ? text.matchAll(new RegExp(pattern, "gi")) : []) {
    parts.push(text.slice(done, match.index), el("mark", {}, match[0]));
    done = match.index + match[0].length;
    if (parts.length > 2 * MOST_MARKS) break;
  }
  return [...parts, text.slice(done)];
}

/** Code between backticks is set as code. All other Markdown stays as it was written. @param {string} text @param {RegExp | null} pattern */
function prose(text, pattern) {
  return text.split(/(```[^]*?```|`[^`\n]+`)/).flatMap((part, n) =>
    n % 2
      ? el("code", {}, marked(part.startsWith("```") ? part : part.slice(1, -1), pattern))
      : marked(part, pattern)
  );
}

/** The start and end of what to show at first: the top, or else around the first match. @param {string} text @param {RegExp | null} pattern */
function excerpt(text, pattern) {
  const endFrom = (/** @type {number} */ start) => {
    const end = start + text.slice(start, start + CHARACTERS).split("\n", LINES).join("\n").length;
    return text.length - end < 80 ? text.length : end;
  };
  const match = pattern?.exec(text), matchEnd = match ? match.index + match[0].length : 0;
  if (!match || matchEnd <= endFrom(0)) return [0, endFrom(0)];
  const before = text.slice(Math.max(0, match.index - 400), match.index).split("\n").slice(-4).join("\n");
  const start = match.index - before.length;
  return [start, Math.max(matchEnd, endFrom(start))];
}

/** @param {string} text @param {RegExp | null} pattern @param {{fromEnd?: boolean, isProse?: boolean}} options */
export function clipped(text, pattern, { fromEnd, isProse } = {}) {
  const tail = () =>
    text.length - text.slice(-2 * CHARACTERS).split("\n").slice(-2 * LINES).join("\n").length;
  const [start, end] = fromEnd && !pattern?.test(text) ? [tail(), text.length] : excerpt(text, pattern);
  const body = el("div", { class: "trace-text" });
  const draw = (/** @type {number} */ from, /** @type {number} */ to) =>
    body.replaceChildren(
      from ? "… " : "",
      ...(isProse && to - from < AT_ONCE ? prose : marked)(text.slice(from, to), pattern),
      to < text.length ? " …" : "",
    );
  draw(start, end);
  if (end - start === text.length) return [body];

  let opened = 0;
  const lines = text.length > AT_ONCE ? 0 : text.split("\n").length;
  const size = lines > LINES ? count(lines, "line") : count(text.length, "character");
  const label = `${text.length > AT_ONCE ? "Show more of" : "Show all"} ${size}`;
  const button = el("button", { type: "button", class: "trace-more", "aria-expanded": false }, label);
  button.addEventListener("click", () => {
    opened = opened >= text.length ? 0 : opened + Math.max(AT_ONCE, opened);
    draw(opened ? 0 : start, opened || end);
    button.textContent = opened >= text.length ? "Show less" : label;
    button.setAttribute("aria-expanded", String(opened > 0));
    if (!opened) button.scrollIntoView({ block: "nearest" });
  });
  return [body, button];
}
