// Runs before the page is drawn: marks that scripts work, and applies the reader's choice of theme.

const root = document.documentElement;
root.classList.add("js");

/** Storage can be refused; the system's theme then holds. @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

withStorage((storage) => {
  const chosen = storage.getItem("theme");
  if (chosen) root.dataset.theme = chosen;
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || !target.closest("#theme")) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  root.dataset.theme = theme;
  withStorage((storage) => theme === system ? storage.removeItem("theme") : storage.setItem("theme", theme));
  document.dispatchEvent(new Event("themechange"));
});
