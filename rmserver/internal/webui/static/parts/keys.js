// @ts-check
// Keyboard shortcuts. Everything that they reach is also reached with Tab.

import { h } from "../lib/dom.js";
import { href, route } from "../lib/route.js";
import { openDialog } from "./dialog.js";
import { toggleTheme } from "./theme.js";

export const sections = [["/", "Overview"], ["/apps", "Applications"], ["/activities", "Activities"]];

/** @type {{ key: string, does: string, action: () => unknown }[]} */
const shortcuts = [
  ...sections.map(([path, does], i) => ({ key: String(i + 1), does, action: () => (location.hash = href(path)) })),
  { key: "/", does: "Search applications", action: search },
  { key: "j", does: "Next application in the list", action: () => step(1) },
  { key: "k", does: "Previous application", action: () => step(-1) },
  { key: "t", does: "Light or dark", action: toggleTheme },
  { key: "?", does: "This list", action: showKeys },
];

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    if (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement) {
      if (event.key === "Escape") {
        event.preventDefault(); // which would empty a search box
        event.target.blur();
      }
      return;
    }
    const shortcut = shortcuts.find(({ key }) => key === event.key);
    if (!shortcut) return;
    event.preventDefault();
    shortcut.action();
  });
}

export function showKeys() {
  openDialog({
    title: "Keys",
    body: h("dl.shortcuts", null, shortcuts.map(({ key, does }) => [h("dt", null, h("kbd", null, key)), h("dd", null, does)])),
  });
}

function search() {
  const focus = () => document.getElementById("search")?.focus();
  if (route().path === "/apps") return focus();
  location.hash = href("/apps");
  new MutationObserver((_, observer) => {
    if (!document.getElementById("search")) return;
    observer.disconnect();
    focus();
  }).observe(document.body, { childList: true, subtree: true });
}

/** @param {number} by */
function step(by) {
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-row]")]);
  rows[Math.max(rows.findIndex((row) => row === document.activeElement) + by, 0)]?.focus();
}
