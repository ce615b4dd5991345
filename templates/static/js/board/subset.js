// This panel chooses which tasks the scores are computed on.

import { searchBox } from "../lib/controls.js";
import { el } from "../lib/dom.js";
import { lazyPanel } from "./filters.js";
import { toggled } from "./state.js";

/** @import { Page } from "./context.js" */

/** @param {Page} page */
export function subsetControl(page) {
  const { tasks } = page.board;
  return lazyPanel("Tasks", page, (body) => {
    /** @param {"tasks" | "categories"} key @param {string} value @param {number} [size] */
    const choice = (key, value, size) => {
      const box = el("input", {
        type: "checkbox",
        value,
        onchange: () => page.update({ [key]: toggled(page.current()[key], value) }),
      });
      return {
        box,
        key,
        label: el("label", { title: value }, box, el("span", {}, value), size && el("small", {}, size)),
      };
    };
    const categories = [...new Set(tasks.flatMap((task) => task.category ?? []))].sort()
      .map((name) => choice("categories", name, tasks.filter((task) => task.category === name).length));
    const singles = tasks.map(({ name }) => choice("tasks", name));

    const search = searchBox("Find tasks", (text) => {
      for (const { box, label } of singles) {
        label.hidden = !box.value.toLowerCase().includes(text.trim().toLowerCase());
      }
    });
    /** @param {string} text @param {() => void} onclick */
    const button = (text, onclick) => el("button", { type: "button", class: "button", onclick }, text);
    const listed = () => singles.filter(({ label }) => !label.hidden).map(({ box }) => box.value);
    body.append(
      el(
        "div",
        { class: "toolbar" },
        search.element,
        button("Choose those listed", () => page.update({ tasks: [...page.current().tasks, ...listed()] })),
        button("Use all tasks", () => page.update({ tasks: [], categories: [] })),
      ),
      el(
        "div",
        { class: "choices" },
        categories.length > 0 &&
          el("fieldset", {}, el("legend", {}, "Categories"), categories.map(({ label }) => label)),
        el("fieldset", { class: "long" }, el("legend", {}, "Tasks"), singles.map(({ label }) => label)),
      ),
    );
    return (state) =>
      [...categories, ...singles].forEach(({ box, key }) => box.checked = state[key].includes(box.value));
  });
}
