// @ts-check
// The countdown to each of an application's deadlines.

import { extend, timeoutLength, timeoutNames } from "../actions/extend.js";
import { managedNote } from "../actions/managed.js";
import { now } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, parseExpiry, dateTime } from "../lib/format.js";
import { button, card, meter } from "./widgets.js";

/** Writes 1:02:03, with the days before it if there are any. @param {number} ms */
function countdown(ms) {
  const days = Math.floor(ms / 86_400_000);
  return (days ? `${days}d ` : "") + new Date(ms).toISOString().slice(11, 19).replace(/^0/, "");
}

/** @param {import("../lib/wire.js").App} app @param {boolean} live */
export function deadlinesCard(app, live) {
  return card("Deadlines", null, app.timeouts.timeout.map((timeout) => {
    const { type, fromQueue } = timeout;
    const [at, length] = [parseExpiry(timeout.expiryTime), timeoutLength(app, timeout)];
    const left = Math.max(at - now(), 0);
    const counts = live && at > 0;
    const met = type === "QUEUE_TIME" && !at;
    const tone = left < length / 10 ? "bad" : left < length / 4 ? "wait" : "run";
    const status = counts ? `ends ${dateTime(at)}`
      : app.endReason === type ? "ran out"
      : met ? "it started in time"
      : live && "counts from the first launch";
    return h("div.deadline", { key: type },
      h("div", null,
        h("h3", null, timeoutNames[type]),
        counts
          ? h("div.figure", { role: "timer", class: tone }, countdown(left))
          : h("div.figure.still", null, length ? duration(length) : "No limit")),
      live && !met && button(length ? "Extend" : "Set", () => extend(app, timeout)),
      counts && meter(left, length, tone),
      length > 0 && h("small", null,
        [counts && `${duration(length)} in all`, status, fromQueue && `set by ${fromQueue}`].filter(Boolean).join(" · ")),
      live && !met && length > 0 && managedNote(app, type, "an extension"));
  }));
}
