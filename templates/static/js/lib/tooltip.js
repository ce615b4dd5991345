// One floating box of details, for whatever is under the pointer or has the keyboard's focus.

import { el } from "./dom.js";

/** @typedef {{title: string, subtitle: string, facts: [string, string][]}} Tip */

const box = el("div", { class: "tooltip", role: "tooltip", hidden: true });

/** @param {HTMLElement} area @param {(target: Element, x: number) => Tip | undefined} describe */
export function addTooltips(area, describe) {
  /** @param {EventTarget | null} target @param {number} x @param {number} y */
  function show(target, x, y) {
    const tip = target instanceof Element ? describe(target, x) : undefined;
    box.hidden = !tip;
    if (!tip) return;
    const facts = tip.facts.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]);
    box.replaceChildren(el("b", {}, tip.title), el("br"), el("small", {}, tip.subtitle), el("dl", {}, facts));
    const { width, height } = box.getBoundingClientRect();
    box.style.left = `${Math.max(4, x + width + 24 < innerWidth ? x + 16 : x - width - 16)}px`;
    box.style.top = `${Math.max(4, Math.min(y + 16, innerHeight - height - 8))}px`;
  }
  const hide = () => box.hidden = true;

  area.append(box);
  area.addEventListener(
    "pointermove",
    (e) => e.pointerType === "mouse" && !e.buttons ? show(e.target, e.clientX, e.clientY) : hide(),
  );
  area.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof Element) || !target.matches(":focus-visible")) return;
    const { right, top } = target.getBoundingClientRect();
    show(target, right, top);
  });
  for (const event of ["pointerleave", "focusout"]) area.addEventListener(event, hide);
  addEventListener("scroll", hide, { passive: true });
  addEventListener("keydown", ({ key }) => key === "Escape" && hide());
}
