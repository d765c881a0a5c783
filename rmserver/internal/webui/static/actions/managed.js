// @ts-check
// Warns of a change that Terraform would undo.

import { h } from "../lib/dom.js";

/**
 * @param {import("../lib/wire.js").App} app
 * @param {string} setting queue, priority, or the type of a timeout
 * @param {string} change what the user is about to do, as in "an extension"
 */
export function managedNote(app, setting, change) {
  const by = Object.entries(app.managedBy ?? {}).find(([, settings]) => settings.includes(setting))?.[0];
  return by && h("p.note.wait", null, `Terraform manages this: the next apply will undo ${change}. To keep it, edit the `,
    h("code", null, by), " too.");
}
