// @ts-check
// The cluster at a glance.

import { get, getApps, getNodes, getQueues, now } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, duration, memory, plural, roundedDuration } from "../lib/format.js";
import { href, route } from "../lib/route.js";
import { chart } from "../parts/chart.js";
import { nodesCard } from "../parts/nodes.js";
import { queuesCard } from "../parts/queues.js";
import { appLink, card, empty, meter, tabs, waitReason } from "../parts/widgets.js";

/** @typedef {import("../lib/dom.js").Child} Child */

const maxWaiters = 5;

/** @type {[string, string][]} */
const spans = [["15", "15m"], ["60", "1h"], ["360", "6h"], ["1440", "24h"]];

/** @returns {import("../lib/live.js").Page} */
export function overviewPage() {
  return async () => {
    const minutes = Number((spans.find(([value]) => value === route().query.minutes) ?? spans[0])[0]);
    const [{ clusterMetrics }, { waitTime }, { trend }, queues, nodes, waiters] = await Promise.all([
      get("/metrics"), get("/scheduler/wait-time"), get("/metrics/trend", { minutes }), getQueues(), getNodes(),
      getApps({ waiting: "true", limit: maxWaiters }),
    ]);
    const waiting = Object.values(waitTime.waitersByReason ?? {}).reduce((sum, n) => sum + n, 0);
    return () => ({
      title: "Overview",
      body: [
        h("h1.unseen", null, "Overview"),
        tiles(clusterMetrics, waitTime, waiting),
        h("div.columns", null,
          h("div.stack", null, queuesCard(queues), waitersCard(waiters, waiting, clusterMetrics.appsSubmitted > 0)),
          h("div.stack", null, charts(trend, minutes * 60_000))),
        nodesCard(nodes),
      ],
    });
  };
}

/**
 * @param {Record<string, number>} m the cluster's metrics
 * @param {{ p50Ms: number, p95Ms: number, windowSeconds: number, oldestWaiter?: { applicationId: string, waitMs: number } }} wait
 * @param {number} waiting
 */
function tiles(m, wait, waiting) {
  /** @type {(label: string, figure: Child, detail: Child, tone?: string) => HTMLElement} */
  const tile = (label, figure, detail, tone) =>
    h("div.card.tile", { key: label, class: tone }, h("h2", null, label), h("div.figure", null, figure),
      h("div.detail", null, detail));
  /** @type {(label: string, used: number, total: number, format: (n: number) => string) => HTMLElement} */
  const gauge = (label, used, total, format) =>
    tile(label, [format(used), h("small", null, ` of ${format(total)}`)], meter(used, total));
  const oldest = wait.oldestWaiter;
  return h("div.tiles", null,
    tile("Running", h("a", { href: href("/apps", { state: "RUNNING" }) }, count(m.appsRunning)),
      `in ${plural(m.containersAllocated, "container")}`),
    tile("Waiting", h("a", { href: href("/apps", { state: "ACCEPTED" }) }, count(waiting)),
      oldest
        ? h("a", { href: href(`/apps/${oldest.applicationId}`) }, `longest for ${roundedDuration(oldest.waitMs)}`)
        : "nothing is held up",
      oldest && "wait"),
    tile("Wait to start, p95", wait.p95Ms < 0 ? "–" : duration(wait.p95Ms), `over the last ${duration(wait.windowSeconds * 1000)}`),
    gauge("Memory", m.allocatedMB, m.totalMB, memory),
    gauge("Vcores", m.allocatedVirtualCores, m.totalVirtualCores, count));
}

/** @param {import("../lib/wire.js").App[]} apps @param {number} total @param {boolean} used whether anything was ever submitted */
function waitersCard(apps, total, used) {
  if (!apps.length) {
    return card("Waiting now", null, used
      ? empty("Nothing is waiting", "An application that cannot be placed shows here, with the reason.")
      : empty("Nothing has been submitted yet", "Try ", h("code", null, "rmserver run -- echo hello"),
        ", or apply a yarn_application with Terraform."));
  }
  return card("Waiting now", total > apps.length && h("a", { href: href("/apps", { state: "ACCEPTED" }) }, `All ${count(total)}`),
    h("ul.waiters", null, apps.map((app) => h("li", { key: app.id },
      appLink(app.id, app.name), waitReason(app),
      h("span.quiet", { title: "Since its submission" }, roundedDuration(now() - app.startedTime))))));
}

/** @param {import("../lib/wire.js").Trend} trend @param {number} spanMs */
function charts(trend, spanMs) {
  return [
    card("Wait to start", tabs("Time span", "minutes", spans),
      chart({ trend, spanMs, time: true, tall: true, series: [["p50Ms", "p50"], ["p95Ms", "p95"], ["p99Ms", "p99"]] })),
    card("Backlog", null,
      chart({ trend, spanMs, series: [["backlog", "Scheduler events"], ["pendingContainers", "Pending containers"]] })),
    card("Heartbeat intervals", null,
      chart({ trend, spanMs, time: true, series: [["nodeIntervalMs", "Nodes"], ["masterIntervalMs", "Masters"]] })),
  ];
}
