// Changes a list of elements in place. One that stays where it is keeps its layout, which is most of its cost.

/** Puts `order` into `parent`, and passes over its other children. @param {Element} parent @param {Set<Element>} order */
export function arrange(parent, order) {
  let next = parent.firstElementChild;
  for (const element of order) {
    while (next && !order.has(next)) next = next.nextElementSibling;
    if (element === next) next = element.nextElementSibling;
    else parent.insertBefore(element, next);
  }
}

/** Makes `order` the only children of `parent`. @param {Element} parent @param {Set<Element>} order */
export function keepOnly(parent, order) {
  for (const child of [...parent.children]) if (!order.has(child)) child.remove();
  arrange(parent, order);
}

/** A hidden row is only collapsed, so screen readers are told too. @param {HTMLElement} row @param {boolean} shown */
export function reveal(row, shown) {
  if (row.hidden !== shown) return;
  row.hidden = !shown;
  row.ariaHidden = shown ? null : "true";
}
