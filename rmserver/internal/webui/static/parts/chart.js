// @ts-check
// A chart of figures over time. The lines are SVG that stretches; all text is HTML, which does not.

import { now } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { timeOfDay, count, duration, percent } from "../lib/format.js";
import { draw } from "../lib/live.js";

/** Where the pointer is, from 0 to 1. All charts share it, so that they can be compared. @type {number | undefined} */
let cursor;

const timeCeilings = [
  10, 20, 50, 100, 200, 500,
  ...[1, 2, 4, 10, 20, 30, 60, 120, 240, 600, 1200, 1800, 3600, 7200, 14_400, 43_200].map((s) => s * 1000),
];

/** A round figure above the peak, whose half is round too. @param {number} peak @param {boolean} time */
function ceiling(peak, time) {
  const day = 86_400_000;
  if (time) return timeCeilings.find((ms) => ms > peak) ?? Math.ceil(peak / day) * day;
  const power = 10 ** Math.floor(Math.log10(Math.max(peak, 1)));
  return power * ([2, 4, 6, 8].find((n) => n * power > peak) ?? 10);
}

/**
 * A figure below 0 is unknown, and leaves a gap.
 * @param {{
 *   trend: import("../lib/wire.js").Trend, spanMs: number, series: [field: string, label: string][], time?: boolean, tall?: boolean,
 * }} options
 */
export function chart({ trend: { sample: samples, stepMs }, spanMs, series, time = false, tall }) {
  const end = samples.at(-1)?.time ?? now();
  // A server that has just started has little history, which is stretched to the whole width.
  const span = Math.min(Math.max(end - (samples[0]?.time ?? end), 60_000), spanMs);
  const start = end - span;
  const top = ceiling(Math.max(0, ...samples.flatMap((s) => series.map(([field]) => s[field]))), time);
  const format = time ? duration : count;

  const pointed = start + (cursor ?? 1) * span;
  const shown = samples.findLast((s) => s.time <= pointed + stepMs / 2);

  /** @param {string} field @param {number} i */
  function line(field, i) {
    /** @type {number[][][]} */
    const runs = [];
    samples.forEach((s, n) => {
      if (s[field] < 0) return;
      if (n === 0 || samples[n - 1][field] < 0) runs.push([]);
      runs.at(-1)?.push([(100 * (s.time - start)) / span, 100 - (100 * s[field]) / top].map((v) => Number(v.toFixed(2))));
    });
    return [
      h("path.area", { class: `series${i}`, d: runs.map((run) => `M${run[0][0]},100L${run.join("L")}V100Z`).join("") }),
      h("path.line", { class: `series${i}`, d: runs.map((run) => `M${run.join("L")}h0`).join("") }),
    ];
  }

  /** @param {number | undefined} at */
  function point(at) {
    cursor = at === undefined ? at : Math.min(Math.max(at, 0), 1);
    draw();
  }

  return h("figure.chart", { class: tall && "tall" },
    h("figcaption.legend", null,
      series.map(([field, label], i) => h("span", null,
        h("i.swatch", { class: `series${i}` }), label, h("b", null, shown && shown[field] >= 0 ? format(shown[field]) : "–"))),
      cursor !== undefined && shown && h("time", null, timeOfDay(shown.time))),
    h("div.scale", null, [top, top / 2, 0].map((value) => h("span", null, value ? format(value) : "0"))),
    h("div.plot", {
      tabindex: 0, role: "img",
      "aria-label": `${series.map(([, label]) => label).join(", ")} over ${duration(span)}. The arrow keys move through time.`,
      onpointermove: (event) => point(event.offsetX / event.currentTarget.clientWidth),
      onpointerleave: () => point(undefined),
      onblur: () => queueMicrotask(() => point(undefined)), // it may be losing the focus to a redraw
      onkeydown: ({ key }) => {
        if (key === "ArrowLeft") point((cursor ?? 1) - 0.02);
        if (key === "ArrowRight") point((cursor ?? 1) + 0.02);
      },
    },
      h("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, series.map(([field], i) => line(field, i)).reverse()),
      !samples.some((s) => s[series[0][0]] >= 0) && h("p", null, h("span", null, "Nothing in this time")),
      cursor !== undefined && shown && h("i.cursor", { style: { left: percent(shown.time - start, span) } })),
    h("div.axis", null, [0, 1, 2, 3].map((i) => h("span", null, timeOfDay(start + (span * i) / 3, span < 600_000)))));
}
