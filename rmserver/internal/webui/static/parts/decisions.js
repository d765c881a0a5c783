// @ts-check
// One scheduling pass through the queue tree, in the order in which the scheduler tried things.

import { h } from "../lib/dom.js";
import { count, humanize } from "../lib/format.js";
import { hrefWith } from "../lib/route.js";
import { shortfallBar } from "./shortfall.js";
import { appLink, badge } from "./widgets.js";

/** @param {string} state @returns {import("./widgets.js").Tone} */
export function toneOf(state) {
  return state === "REJECTED" ? "bad" : state === "SKIPPED" ? "idle" : state === "RESERVED" ? "wait" : "good";
}

/** @param {import("../lib/wire.js").Allocation} allocation @param {Map<string, string>} names of applications, by id */
export function decisionTree({ root, finalAllocationState: state, updatedContainerId: container, partition }, names) {
  /** @param {import("../lib/wire.js").Activity} a @returns {HTMLElement} */
  const step = (a) => h("li", { key: a.name },
    h("div.step", { class: toneOf(a.allocationState) },
      h("header", null,
        a.appPriority === undefined
          ? h("a.name", { href: hrefWith({ queue: a.name, placement: "" }), title: `Show only ${a.name}` }, a.name)
          : appLink(a.name, names.get(a.name)),
        (a.count ?? 0) > 1 && h("span.quiet", null, `and ${count((a.count ?? 0) - 1)} more`),
        badge(toneOf(a.allocationState), humanize(a.allocationState)),
        a.reason && a.reason !== "NOTHING_PENDING" && h("code", null, a.reason),
        a.diagnostic && h(a.shortfall ? "p" : "span.quiet", null, a.diagnostic)),
      a.shortfall && shortfallBar(a.shortfall)),
    a.children && h("ul", null, a.children.map(step)));

  const outcome = container ? `Placed ${container}`
    : state === "RESERVED" ? "The node is held until there is room"
    : "Nothing more can be placed on the node";
  return h("div.descent", { key: state },
    h("h3", null, badge(toneOf(state), humanize(state)), outcome, partition && h("span.tag", null, partition)),
    h("ul.tree", null, step(root)));
}
