// @ts-check
// An application's attempts and containers along one axis, with waiting and running apart.

import { now } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { timeOfDay, count, duration, percent, plural, size, humanize } from "../lib/format.js";
import { hrefWith, route } from "../lib/route.js";
import { card } from "./widgets.js";

/** @typedef {import("../lib/wire.js").Container} Container */
/** @typedef {import("../lib/wire.js").FullAttempt} FullAttempt */
/**
 * A row waits from requested to allocated, and runs from then until ended.
 * A time of 0 has not come yet or, for requested, is unknown.
 * @typedef {{
 *   key: string, label: import("../lib/dom.js").Child, requested: number, allocated: number, ended: number,
 *   note: string, diagnostics?: string, failed?: boolean,
 * }} Row
 */

const maxRows = 40;

/** @param {Container} c */
export function containerName(c) {
  return c.instance ? `Instance ${c.instance}` : `Container ${Number(c.containerId.split("_").at(-1))}`;
}

/** @param {FullAttempt} attempt @param {string} finalStatus the application's @returns {Row[]} */
function rowsOf(attempt, finalStatus) {
  const { containers } = attempt;
  // FINISHED says only that the last attempt ran to its end, not whether it succeeded.
  const state = attempt.appAttemptState === "FINISHED" && finalStatus !== "UNDEFINED" ? finalStatus : attempt.appAttemptState;
  const firstAllocated = containers[0]?.startedTime ?? 0;
  /** When each instance last lost its container. @type {Map<number, number>} */
  const lost = new Map();
  return [
    {
      key: attempt.appAttemptId, label: h("b", null, `Attempt ${attempt.id}`), requested: attempt.startTime,
      allocated: firstAllocated, ended: attempt.finishedTime,
      note: state === "SCHEDULED" ? "Waiting" : humanize(state), diagnostics: attempt.diagnostics, failed: state === "FAILED",
    },
    ...containers.map((c, i) => {
      // The other instances of a command are requested when the first is allocated.
      // The time of an ApplicationMaster's request is not recorded.
      const requested = i === 0 ? attempt.startTime : c.instance ? lost.get(c.instance) ?? firstAllocated : 0;
      if (c.instance) lost.set(c.instance, c.finishedTime);
      const status = c.containerExitStatus;
      const end = status >= 0 ? `exit ${status}` : status === -102 ? "preempted" : "stopped";
      return {
        key: c.containerId, requested, allocated: c.startedTime, ended: c.finishedTime,
        label: h("a.inner", { href: hrefWith({ container: c.containerId }), title: `Show the logs of ${c.containerId}` },
          containerName(c)),
        note: c.finishedTime ? `${end} · ${c.nodeId}` : c.nodeId, diagnostics: c.diagnosticsInfo,
        failed: c.finishedTime > 0 && status !== 0,
      };
    }),
  ];
}

/** @param {import("../lib/wire.js").App} app @param {FullAttempt[]} attempts */
export function timelineCard(app, attempts) {
  const [start, end] = [app.startedTime, app.finishedTime || now()];
  const firstAllocated = attempts.at(-1)?.containers[0]?.startedTime;
  /** @type {Row[]} */
  const pending = !firstAllocated ? [] : (app.resourceRequests ?? []).map((r) => ({
    key: `ask ${r.allocationRequestId}`, label: h("span.inner", null, `${count(r.numContainers)} pending`),
    requested: r.allocationRequestId < 0 ? firstAllocated : 0, allocated: 0, ended: 0, note: size(r.capability),
  }));
  const rows = [...attempts.flatMap((a) => rowsOf(a, app.finalStatus)), ...pending];
  const from = Math.max(Math.min(Number(route().query.row) || 0, rows.length - 1), 0);
  const visibleRows = rows.slice(from, from + maxRows);

  /** @type {(kind: string, verb: string, from: number, to: number) => HTMLElement} */
  const span = (kind, verb, from, to) => h("i", {
    class: kind, role: "img", title: `${verb} ${duration(to - from)}`,
    style: { left: percent(from - start, end - start), width: percent(to - from, end - start) },
  });

  return card("Timeline",
    h("div.legend", null, [["waiting", "Waiting"], ["running", "Running"], ["failed", "Ran, then failed"]]
      .map(([kind, text]) => h("span", null, h("i.swatch", { class: kind }), text))),
    h("ol.timeline", null,
      visibleRows.map(({ key, label, requested, allocated, ended, note, diagnostics, failed }) => h("li", { key },
        label,
        h("div.lane", null,
          requested > 0 && span("waiting", "Waited", requested, allocated || ended || end),
          allocated > 0 && span(failed ? "failed" : "running", "Ran", allocated, ended || end)),
        h("span.cut", { title: diagnostics ?? note }, note))),
      h("li", { key: "axis", "aria-hidden": "true" }, h("span"),
        h("div.axis", null, h("span", null, timeOfDay(start)), h("span", null, `+${duration((end - start) / 2)}`),
          h("span", null, `+${duration(end - start)}`)))),
    rows.length > maxRows && h("nav.pager", { "aria-label": "Rows of the timeline" },
      h("span.quiet", null, `${count(from + 1)} to ${count(Math.min(from + maxRows, rows.length))} of ${plural(rows.length, "row")}`),
      from > 0 && h("a.button", { key: "earlier", href: hrefWith({ row: Math.max(from - maxRows, 0) }) }, "Earlier"),
      from + maxRows < rows.length && h("a.button", { key: "later", href: hrefWith({ row: from + maxRows }) }, "Later")));
}
