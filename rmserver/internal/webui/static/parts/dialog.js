// @ts-check
// Asks before a change, and reports how it went.

import { codeOf, messageOf } from "../lib/api.js";
import { h, render, elementById } from "../lib/dom.js";
import { refresh } from "../lib/live.js";
import { button } from "./widgets.js";

/**
 * onConfirm gets the form's values and returns what to tell the user. If it fails, the
 * dialog stays open with the reason and with what they typed.
 * @param {{
 *   title: string, body: import("../lib/dom.js").Child, confirm?: string, danger?: boolean,
 *   onConfirm?: (values: Record<string, string>) => Promise<string>,
 * }} options
 */
export function openDialog({ title, body, confirm, danger, onConfirm }) {
  if (document.querySelector("dialog")) return;
  const problem = h("p.note.bad", { role: "alert" });
  let busy = false;

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    if (busy || !onConfirm) return;
    busy = true;
    dialog.ariaBusy = "true";
    try {
      const values = new FormData(/** @type {HTMLFormElement} */ (event.target));
      toast(await onConfirm(/** @type {Record<string, string>} */ (Object.fromEntries(values))));
      dialog.close();
      refresh();
    } catch (error) {
      if (dialog.open) render(problem, messageOf(error), codeOf(error) === "UNREACHABLE" && " The change may have been made.");
      else toast(messageOf(error));
    }
    busy = false;
    dialog.ariaBusy = "false";
  }

  const dialog = /** @type {HTMLDialogElement} */ (h("dialog", { "aria-label": title, onclose: () => dialog.remove() },
    h("form", { onsubmit: submit, autocomplete: "off" },
      h("h2", null, title), body, problem,
      h("footer", null,
        button(confirm ? "Cancel" : "Close", () => dialog.close()),
        confirm && h("button", { class: danger ? "primary danger" : "primary" }, confirm)))));
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input")?.select();
}

/** @param {string} text */
export function toast(text) {
  const note = h("p", null, text);
  elementById("toasts").append(note);
  setTimeout(() => note.remove(), 4000 + 60 * text.length);
}

/**
 * Opens a dialog once the data that it needs has loaded.
 * @template T
 * @param {Promise<T>} loading
 * @param {(value: T) => void} open
 */
export function whenLoaded(loading, open) {
  loading.then(open, (error) => toast(messageOf(error)));
}
