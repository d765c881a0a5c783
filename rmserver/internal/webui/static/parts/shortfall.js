// @ts-check
// The numbers behind a refusal: what is used and what is asked for, against the limit.

import { h } from "../lib/dom.js";
import { count, percent, plural } from "../lib/format.js";

/** @param {import("../lib/wire.js").Shortfall} shortfall */
export function shortfallBar({ resource, used, asked, limit }) {
  if (resource === "nodes") return null;
  /** Megabytes are not rounded, because the last few may be what is missing. @param {number} n */
  const format = (n) => (resource === "memory_mb" ? `${count(n)} MB` : plural(n, resource.replace(/s$/, "")));
  const whole = Math.max(used + asked, limit);
  return h("div.shortfall", null,
    h("div.share", { "aria-hidden": "true" },
      h("i.asked", { style: { width: percent(used + asked, whole) } }),
      h("i.used", { style: { width: percent(used, whole) } }),
      h("i.limit", { style: { width: percent(limit, whole) } })),
    h("div.legend", null, Object.entries({ used, asked, limit }).map(([part, amount]) =>
      h("span", null, h("i.swatch", { class: part }), part, h("b", null, format(amount))))));
}
