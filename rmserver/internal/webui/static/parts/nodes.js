// @ts-check
// The nodes, those that are not in service first.

import { setDraining } from "../actions/node.js";
import { h } from "../lib/dom.js";
import { count, memory, plural } from "../lib/format.js";
import { href, hrefWith, route } from "../lib/route.js";
import { session } from "../lib/session.js";
import { badge, button, card, empty, meter } from "./widgets.js";

const maxNodes = 24;

/** @type {Record<string, [import("./widgets.js").Tone, string]>} */
const stateBadges = {
  LOST: ["bad", "Lost"], UNHEALTHY: ["bad", "Unhealthy"], DECOMMISSIONING: ["wait", "Draining"], DECOMMISSIONED: ["idle", "Drained"],
};

/** @param {import("../lib/wire.js").ClusterNode[]} nodes */
export function nodesCard(nodes) {
  if (!nodes.length) {
    return card("Nodes", null, empty("No node has joined", "Nothing can run until one does. Start one with ",
      h("code", null, `rmserver node --server ${location.origin} --data-dir DIR`), "."));
  }
  const sorted = nodes.toSorted((a, b) => Number(b.state in stateBadges) - Number(a.state in stateBadges));
  const shown = route().query.nodes === "all" ? sorted : sorted.slice(0, maxNodes);
  const serving = nodes.filter((n) => n.state === "RUNNING").length;
  return card("Nodes",
    [
      h("span.quiet", null, `${count(serving)} of ${count(nodes.length)} in service`),
      shown.length < nodes.length && h("a", { href: hrefWith({ nodes: "all" }) }, "Show all"),
    ],
    h("ul.nodes", null, shown.map(node)));
}

/** @param {import("../lib/wire.js").ClusterNode} n */
function node(n) {
  const { usedResource: used, totalResource: total } = n;
  const draining = n.state.startsWith("DECOMMISSION");
  return h("li", { key: n.id },
    h("header", null,
      h("a.name", { href: href("/activities", { node: n.id }), title: `${n.id} in ${n.rack}` }, n.id),
      n.nodeLabels?.map((label) => h("span.tag", null, label)),
      n.state in stateBadges && badge(...stateBadges[n.state]),
      n.isolationProblem && badge("wait", "Administrators only"),
      session.caller?.admin && (draining || n.state === "RUNNING") &&
        button(draining ? "Return" : "Drain", () => setDraining(n.id, !draining), "plain")),
    meter(used.memory, total.memory), h("span", null, `${memory(used.memory)} of ${memory(total.memory)}`),
    meter(used.vCores, total.vCores), h("span", null, `${count(used.vCores)} of ${plural(total.vCores, "vcore")}`),
    h("footer", null, n.healthReport || plural(n.numContainers, "container"),
      ` · ${isolation(n)}`,
      n.reservedFor && [" · ", h("a", { href: href(`/apps/${n.reservedFor}`) }, "reserved")]));
}

/** @param {import("../lib/wire.js").ClusterNode} n */
function isolation(n) {
  if (n.isolationProblem) {
    return `no isolation: ${n.isolationProblem}`;
  }
  return n.isolation === "WAIVED" ? "isolation waived" : "isolated";
}
