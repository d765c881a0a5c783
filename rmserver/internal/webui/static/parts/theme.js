// @ts-check
// Light or dark: the system's choice, until the user makes another.

const key = "yarnform.theme";
const root = document.documentElement;

root.dataset.theme = localStorage.getItem(key) ?? "";

export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  localStorage.setItem(key, root.dataset.theme);
}
