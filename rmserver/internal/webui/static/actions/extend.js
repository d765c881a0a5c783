// @ts-check
// Moves a deadline.

import { now, put } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, parseExpiry, dateTime, parseDuration } from "../lib/format.js";
import { openDialog } from "../parts/dialog.js";
import { field } from "../parts/widgets.js";
import { managedNote } from "./managed.js";

/** @type {Record<string, string>} */
export const timeoutNames = { LIFETIME: "Lifetime", QUEUE_TIME: "Queue timeout", RUN_TIME: "Run timeout" };

/**
 * The total length of a timeout, or 0 for none.
 * @param {import("../lib/wire.js").App} app
 * @param {import("../lib/wire.js").Timeout} timeout
 */
export function timeoutLength(app, timeout) {
  return timeout.totalSeconds ? timeout.totalSeconds * 1000 : Math.max(parseExpiry(timeout.expiryTime) - app.startedTime, 0);
}

/**
 * The request names the new total, so sending it twice extends once.
 * @param {import("../lib/wire.js").App} app
 * @param {import("../lib/wire.js").Timeout} timeout
 */
export function extend(app, timeout) {
  const { type } = timeout;
  const name = timeoutNames[type].toLowerCase();
  const length = timeoutLength(app, timeout);
  openDialog({
    title: length ? `Extend the ${name}` : `Set a ${name}`,
    body: [
      field(length ? "Add" : "End it after a further", h("input", { name: "more", value: "1h" }),
        `${length ? `It is ${duration(length)} in all. ` : ""}Write it as 90s, 1h30m or 2d.`),
      length > 0 && h("label.check", null, h("input", { type: "checkbox", name: "unlimited" }), "Remove the limit instead"),
      managedNote(app, type, length ? "an extension" : "a limit"),
    ],
    confirm: length ? "Extend" : "Set",
    async onConfirm({ more, unlimited }) {
      const limit = unlimited
        ? { expiryTime: "UNLIMITED" }
        : { totalSeconds: Math.round((length || now() - app.startedTime) + parseDuration(more)) / 1000 };
      const set = (await put(`/apps/${app.id}/timeout`, { timeout: { type, ...limit } })).timeout;
      const at = parseExpiry(set.expiryTime);
      const until = at ? `, until ${dateTime(at)}` : "";
      return set.warning ?? (unlimited ? `The ${name} is removed.` : `The ${name} is ${duration(timeoutLength(app, set))}${until}.`);
    },
  });
}
