// @ts-check
// How the scheduler decides (YARN-4091): the pass that it would make now, and its latest placements.

import { codeOf, get, getApps, getNodes, getQueues, messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dateTime, size, humanize } from "../lib/format.js";
import { navigateWith, href, hrefWith, route } from "../lib/route.js";
import { decisionTree, toneOf } from "../parts/decisions.js";
import { badge, card, empty, field, select } from "../parts/widgets.js";

/** @typedef {import("../lib/wire.js").Pass} Pass */

const maxApps = 200;
const maxPlacements = 20;

/** Identifies a placement in the URL. @param {Pass} pass */
function keyOf(pass) {
  return pass.allocations?.[0].updatedContainerId ?? `${pass.nodeId}@${pass.timestamp}`;
}

/** @param {import("../lib/wire.js").Activity} step @returns {string} the application at the end of a placement */
function allocatedApp(step) {
  const next = step.children?.at(-1);
  return next ? allocatedApp(next) : step.name;
}

/** @returns {import("../lib/live.js").Page} */
export function activitiesPage() {
  /** @type {import("../lib/wire.js").Queue[] | undefined} */
  let cachedQueues;
  /** The placement that is shown, which the server may forget while it is being read. @type {Pass | undefined} */
  let chosen;

  return async () => {
    const { node = "", queue = "", app = "", placement } = route().query;
    const [pass, nodes, queues, waiting, latest] = await Promise.all([
      getPass(node, queue, app), getNodes(), cachedQueues ?? getQueues(), getApps({ waiting: "true", limit: maxApps }),
      getApps({ limit: maxApps }),
    ]);
    cachedQueues = queues;
    const names = new Map([...waiting, ...latest].map((a) => [a.id, a.name]));
    const recent = (pass.recent ?? []).toReversed();
    chosen = [...recent, ...(chosen ? [chosen] : [])].find((p) => keyOf(p) === placement);
    const shown = chosen ?? pass;

    /** @type {(label: string, name: string, value: string, any: string, choices: string[][]) => HTMLElement} */
    const picker = (label, name, value, any, choices) =>
      field(label, select({ name, onchange: (event) => navigateWith({ [name]: event.target.value, placement: "" }) }, value,
        [["", any], ...choices]));

    return () => ({
      title: "Activities",
      body: [
        h("div.heading", null, h("h1", null, "Activities")),
        h("div.filters", null,
          picker("Node", "node", node, "The next to be offered", nodes.map((n) => [n.id, n.id])),
          picker("Queue", "queue", queue, "All queues", queues.map((q) => [q.queuePath, q.queuePath])),
          picker("Application", "app", app, "All applications",
            [...names].map(([id, name]) => [id, `${name.slice(0, 60)} (${id.split("_")[2]})`]))),
        h("div.columns.aside", null,
          card("Decision tree",
            shown.availableResource && h("span.quiet", null,
              `${shown.nodeId} · ${size(shown.availableResource)} free · ${shown === pass ? "now" : dateTime(shown.timestamp)}`),
            placement && shown === pass &&
              h("p.note.wait", null, "The placement in this link is no longer among the recent ones. This is the present pass."),
            shown.allocations?.map((allocation) => decisionTree(allocation, names)) ?? emptyState(shown, app)),
          card("Recent placements", shown !== pass && h("a", { href: hrefWith({ placement: "" }) }, "Back to now"),
            recent.length
              ? h("ul.placements", null, recent.slice(0, maxPlacements).map((p) => placementItem(p, names, keyOf(p) === placement)))
              : empty("None yet", "Each container that is placed shows here, with the decisions that led to it."))),
      ],
    });
  };
}

/**
 * Fetches a scheduling pass. An invalid filter gives an empty pass with the reason as its diagnostic.
 * @param {string} node @param {string} queue @param {string} app
 * @returns {Promise<Pass>}
 */
async function getPass(node, queue, app) {
  try {
    return (await get("/scheduler/activities", { nodeId: node, queue, applicationId: app })).activities;
  } catch (error) {
    if (!["INVALID", "UNKNOWN_QUEUE"].includes(codeOf(error))) throw error;
    return { timestamp: 0, diagnostic: messageOf(error) };
  }
}

/** @param {Pass} pass @param {string} app */
function emptyState(pass, app) {
  if (pass.diagnostic) {
    return empty("There is no pass to show", messageOf(pass.diagnostic), " ",
      h("a", { href: href("/activities") }, "Clear the filters"), ".");
  }
  return empty("This pass does not reach it",
    "It asks for nothing on this node, or a queue above it was refused first. Choose another node or a recent placement",
    app && [", or ", h("a", { href: href(`/apps/${app}`) }, "read its diagnosis")], ".");
}

/** @param {Pass} pass @param {Map<string, string>} names @param {boolean} current */
function placementItem(pass, names, current) {
  const [{ root, finalAllocationState: state }] = pass.allocations ?? [];
  const id = allocatedApp(root);
  return h("li", { key: keyOf(pass) },
    h("a", { href: hrefWith({ placement: keyOf(pass) }), "aria-current": current && "true", "data-row": true },
      h("span.name", null, names.get(id) || id), badge(toneOf(state), humanize(state.split("_")[0])),
      h("small.cut", null, `on ${pass.nodeId}`), h("small", null, dateTime(pass.timestamp))));
}
