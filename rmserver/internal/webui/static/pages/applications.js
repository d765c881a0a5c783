// @ts-check
// The list of applications. The server searches, filters and pages; the browser holds one page at a time.

import { getApps, getQueues, now } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { parseExpiry, dateTime, size, roundedDuration, duration } from "../lib/format.js";
import { refresh } from "../lib/live.js";
import { navigateWith, href, hrefWith, route } from "../lib/route.js";
import { appLink, empty, select, stateBadge, table, tabs, waitReason } from "../parts/widgets.js";

/** @typedef {import("../lib/wire.js").App} App */

const pageSize = 50;

/** The tabs, and what each asks of the API. @type {[string, string, import("../lib/route.js").Query][]} */
const states = [
  ["", "All", {}],
  ["ACCEPTED", "Waiting", { waiting: "true" }],
  ["RUNNING", "Running", { states: "RUNNING" }],
  ["FINISHED", "Succeeded", { finalStatus: "SUCCEEDED" }],
  ["FAILED", "Failed", { finalStatus: "FAILED" }],
  ["KILLED", "Killed", { finalStatus: "KILLED" }],
];

/** @returns {import("../lib/live.js").Page} */
export function applicationsPage() {
  /** @type {string[] | undefined} */
  let queues;
  /** The link to the previous page, by the link to each page that the user has reached. @type {Map<string, string>} */
  const previousPages = new Map();
  let debounceTimer = 0;

  /** @param {string} name @param {string} placeholder */
  const textBox = (name, placeholder) => h("input", {
    id: name, key: name, type: "search", placeholder, "aria-label": placeholder, value: route().query[name] ?? "", maxlength: 200,
    oninput(event) {
      history.replaceState(null, "", hrefWith({ [name]: event.target.value, before: "" }));
      clearTimeout(debounceTimer);
      debounceTimer = setTimeout(refresh, 150);
    },
  });

  return async () => {
    const { search, user, queue = "", state, before } = route().query;
    const [found, paths] = await Promise.all([
      getApps({
        ...states.find(([name]) => name === state)?.[2], search, user: user?.trim(), queue,
        before: /^application_\d+_\d+$/.test(before) && before, limit: pageSize + 1,
      }),
      queues ?? getQueues().then((all) => all.map((q) => q.queuePath)),
    ]);
    queues = paths;
    const apps = found.slice(0, pageSize);
    const older = found.length > pageSize && hrefWith({ before: apps.at(-1)?.id });
    if (older) previousPages.set(older, hrefWith({}));
    const newer = before && previousPages.get(hrefWith({}));

    return () => ({
      title: "Applications",
      body: [
        h("div.heading", null, h("h1", null, "Applications"),
          tabs("State", "state", states.map(([name, text]) => [name, text]), { before: "" })),
        h("div.filters", { role: "search" },
          textBox("search", "Search by name, id, user, queue or tag"),
          select({ "aria-label": "Queue", onchange: (event) => navigateWith({ queue: event.target.value, before: "" }) },
            queue, [["", "All queues"], ...paths.map((path) => [path, path])]),
          textBox("user", "User")),
        h("div.card", null, apps.length
          ? table("apps", ["Application", "State", "", "Queue", "User", "Submitted", "Duration", "Deadline"], apps.map(row))
          : emptyState(Boolean(search || user || queue || state || before))),
        (before || older) && h("nav.pager", { "aria-label": "Pages of the list" },
          before && h("a.button", { key: "newest", href: hrefWith({ before: "" }), onclick: toTop }, "Newest"),
          newer && h("a.button", { key: "newer", href: newer, onclick: toTop }, "Newer"),
          older && h("a.button", { key: "older", href: older, onclick: toTop }, "Older")),
      ],
    });
  };
}

function toTop() {
  scrollTo(0, 0);
}

/** @param {boolean} filtered */
function emptyState(filtered) {
  return filtered
    ? empty("No application matches", "Try fewer words, or ", h("a", { href: href("/apps") }, "clear the filters"), ".")
    : empty("No applications yet", "Try ", h("code", null, "rmserver run -- echo hello"),
      ", or apply a yarn_application with Terraform.");
}

/** @param {App} app */
function row(app) {
  const deadline = Math.min(...app.timeouts.timeout.map((t) => parseExpiry(t.expiryTime) || Infinity));
  const note = app.finishedTime
    ? app.finalStatus !== "SUCCEEDED" && app.diagnostics
    : size({ memory: app.allocatedMB, vCores: app.allocatedVCores });
  return {
    key: app.id,
    cells: [
      [appLink(app.id, app.name), h("div.id", null, app.id)],
      stateBadge(app),
      waitReason(app) || (note && h("div.reason", { title: note }, note)),
      h("a.cut", { href: hrefWith({ queue: app.queue, before: "" }), title: app.queue, tabindex: -1 }, app.queue),
      h("a.cut", { href: hrefWith({ user: app.user, before: "" }), title: app.user, tabindex: -1 }, app.user),
      dateTime(app.startedTime),
      app.finishedTime ? duration(app.finishedTime - app.startedTime) : roundedDuration(now() - app.startedTime),
      !app.finishedTime && deadline < Infinity && `in ${roundedDuration(deadline - now())}`,
    ],
  };
}
