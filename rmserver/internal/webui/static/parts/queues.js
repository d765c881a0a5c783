// @ts-check
// The queue tree. Every bar is drawn to the scale of the whole cluster, so they can be compared.

import { h } from "../lib/dom.js";
import { count, memory, percent, humanize } from "../lib/format.js";
import { draw } from "../lib/live.js";
import { navigateWith, href, route } from "../lib/route.js";
import { badge, card, select, table, tabs } from "./widgets.js";

/** @typedef {import("../lib/wire.js").Queue} Queue */

/** A tree with more queues than this starts folded. */
const foldThreshold = 30;

/** The parents that the user has folded or unfolded. @type {Map<string, boolean>} */
const unfolded = new Map();

/** @param {Queue[]} queues each before its children */
export function queuesCard(queues) {
  const { resource, label = "" } = route().query;
  const [field, format] = resource === "vcores"
    ? /** @type {const} */ (["vCores", count])
    : /** @type {const} */ (["memory", memory]);
  const labels = queues[0].capacities.queueCapacitiesByPartition.map((p) => p.partitionName);

  /** @param {Queue} q */
  function amounts(q) {
    const limits = q.capacities.queueCapacitiesByPartition.find((p) => p.partitionName === label);
    const usage = q.resources.resourceUsagesByPartition.find((p) => p.partitionName === label);
    const [held, reserved, pending, guarantee, maximum] =
      [usage?.used, usage?.reserved, usage?.pending, limits?.effectiveMinResource, limits?.effectiveMaxResource]
        .map((size) => size?.[field] ?? 0);
    return { used: held - reserved, pending, guarantee, maximum }; // a reserved container still counts as pending
  }
  const whole = amounts(queues[0]).maximum;

  /** @param {Queue} q @param {number} depth @returns {{ key: string, cells: import("../lib/dom.js").Child[] }[]} */
  function rows(q, depth) {
    const { used, pending, guarantee, maximum } = amounts(q);
    const open = unfolded.get(q.queuePath) ?? (depth === 0 || queues.length <= foldThreshold);
    const fold = () => {
      unfolded.set(q.queuePath, !open);
      draw();
    };
    const cells = [
      h("div.branch", { style: { "--depth": depth } },
        q.queues
          ? h("button.fold",
            { type: "button", "aria-label": `Queues in ${q.queuePath}`, "aria-expanded": String(open), onclick: fold })
          : h("i.fold"),
        h("a.name", { href: href("/apps", { queue: q.queuePath }), title: q.queuePath }, q.queueName),
        q.state !== "RUNNING" && badge("idle", humanize(q.state))),
      h("div.share",
        { role: "img", "aria-label": `Uses ${format(used)}; guaranteed ${format(guarantee)}; at most ${format(maximum)}` },
        Object.entries({ maximum, guarantee, borrowed: used, used: Math.min(used, guarantee) })
          .map(([part, amount]) => h(`i.${part}`, { style: { width: percent(amount, whole) } }))),
      h(used ? "b" : "span.quiet", null, format(used)),
      format(guarantee),
      format(maximum),
      pending
        ? h("a.pending", { href: href("/activities", { queue: q.queuePath }), title: "See how the scheduler decided" },
          format(pending))
        : h("span.quiet", null, "–"),
    ];
    return [{ key: q.queuePath, cells }, ...(open ? q.queues?.queue ?? [] : []).flatMap((child) => rows(child, depth + 1))];
  }

  return card("Queues",
    [
      h("div.legend", null, [["used", "Used"], ["borrowed", "Borrowed"], ["guarantee", "Guarantee"], ["maximum", "Maximum"]]
        .map(([part, text]) => h("span", null, h("i.swatch", { class: part }), text))),
      labels.length > 1 && select({ "aria-label": "Node label", onchange: (event) => navigateWith({ label: event.target.value }) },
        label, labels.map((name) => [name, name || "No label"])),
      tabs("Resource", "resource", [["memory", "Memory"], ["vcores", "Vcores"]]),
    ],
    table("queues", ["Queue", "", "Used", "Guarantee", "Maximum", "Pending"], rows(queues[0], 0)));
}
