// @ts-check
// One application: why it waits or how it ended, its timeline, its deadlines and its logs.

import { kill, move, changePriority } from "../actions/application.js";
import { codeOf, get, messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, dateTime, size, humanize } from "../lib/format.js";
import { href } from "../lib/route.js";
import { session } from "../lib/session.js";
import { childrenCard, getChildren, parentOf } from "../parts/children.js";
import { deadlinesCard } from "../parts/deadlines.js";
import { diagnosisCard } from "../parts/diagnosis.js";
import { logViewer } from "../parts/logs.js";
import { timelineCard } from "../parts/timeline.js";
import { appLink, badge, button, card, stateBadge } from "../parts/widgets.js";
import { missingPage } from "./missing.js";

/** @typedef {import("../lib/wire.js").App} App */
/** @typedef {import("../lib/wire.js").FullAttempt} FullAttempt */

/** @param {string} id @returns {import("../lib/live.js").Page} */
export function applicationPage(id) {
  const path = `/apps/${id}`;
  const logs = logViewer();
  /** Attempts that have ended, and need not be fetched again. @type {Map<string, FullAttempt>} */
  const finishedAttempts = new Map();
  /** @type {import("../lib/live.js").Page | undefined} */
  let missing;
  /** @type {Promise<string> | undefined} */
  let command;

  /** Only its owner or an administrator may read a submission, so others make no request. @param {App} app */
  async function readCommand(app) {
    if (!session.caller?.admin && session.caller?.user !== app.user) return "";
    return get(`${path}/submission`).then(({ submission }) => submission["am-container-spec"].commands.command, () => "");
  }

  /** @param {import("../lib/wire.js").Attempt} attempt @returns {Promise<FullAttempt>} */
  async function withContainers(attempt) {
    const full = finishedAttempts.get(attempt.appAttemptId) ??
      { ...attempt, containers: (await get(`${path}/appattempts/${attempt.appAttemptId}/containers`)).container ?? [] };
    if (full.finishedTime && full.containers.every((/** @type {import("../lib/wire.js").Container} */ c) => c.finishedTime)) {
      finishedAttempts.set(attempt.appAttemptId, full);
    }
    return full;
  }

  /** @returns {Promise<import("../lib/live.js").View>} */
  async function load() {
    /** @type {{ app: App }} */
    const { app } = await get(path);
    const [{ state }, { diagnosis }, { waitTime }, attempts, commandText, children] = await Promise.all([
      get(`${path}/state`), get(`${path}/diagnosis`), get(`${path}/wait-time`),
      get(`${path}/appattempts`).then((reply) => Promise.all(reply.appAttempts.appAttempt.map(withContainers))),
      (command ??= readCommand(app)), getChildren(app),
    ]);
    logs.follow(attempts.flatMap((a) => a.containers));
    const changeable = !app.finishedTime && state !== "KILLING";
    return () => ({
      title: app.name || id,
      body: [
        h("div.heading", null,
          h("div.subject", null,
            h("h1", null, h("bdi", null, app.name || id), state === "KILLING" ? badge("idle", "Stopping") : stateBadge(app)),
            h("div.id", null, id)),
          h("div.buttons", null,
            app.trackingUI === "ApplicationMaster" &&
              h("a.button", { href: app.trackingUrl, target: "_blank", rel: "noopener noreferrer" }, "Job's own page"),
            h("a.button", { href: href("/activities", { app: id }) }, "Activities"),
            changeable && [button("Move", () => move(app)), button("Priority", () => changePriority(app)),
              button("Kill", () => kill(app), "danger")])),
        h("div.columns.aside", null,
          h("div.stack", null, diagnosis.reason ? diagnosisCard(app, diagnosis) : outcome(app), timelineCard(app, attempts),
            childrenCard(app, children), logs.card(app)),
          h("div.stack", null, deadlinesCard(app, changeable), details(app, waitTime, commandText))),
      ],
    });
  }

  return () => missing?.() ?? load().catch((error) => {
    if (!["NOT_FOUND", "INVALID"].includes(codeOf(error))) throw error;
    missing = missingPage("There is no such application", messageOf(error));
    return missing();
  });
}

/** @param {App} app */
function outcome(app) {
  if (!app.diagnostics || app.waitReason) return null;
  const tone = app.finalStatus === "SUCCEEDED" ? "good" : app.endReason === "KILLED" ? "idle" : "bad";
  return h("section.card.verdict", { key: "outcome", class: tone },
    h("header", null, h("h2", null, "How it ended"), app.endReason && h("code", null, app.endReason)),
    h("p.diagnostics", null, app.diagnostics));
}

/** @param {App} app @param {{ amWaitMs: number, containerWaitMs: number }} wait @param {string} command */
function details(app, wait, command) {
  const tags = app.applicationTags.split(",").filter(Boolean);
  const parent = parentOf(app);
  const facts = {
    Parent: parent && appLink(parent),
    User: h("a", { href: href("/apps", { user: app.user }) }, app.user),
    Queue: h("a", { href: href("/apps", { queue: app.queue }) }, app.queue),
    Priority: String(app.priority),
    Holds: app.runningContainers > 0 && size({ memory: app.allocatedMB, vCores: app.allocatedVCores }),
    "Node label": app.appNodeLabelExpression,
    Submitted: dateTime(app.startedTime),
    "Wait to start": wait.amWaitMs >= 0 && duration(wait.amWaitMs),
    "Container wait": wait.containerWaitMs > 0 && duration(wait.containerWaitMs),
    Ended: app.finishedTime > 0 && `${dateTime(app.finishedTime)} · ${humanize(app.endReason ?? app.state)}`,
    "Exit code": app.exitCode?.toString(),
    Type: app.applicationType,
    Tags: tags.length > 0 && tags.map((tag) => h("a.tag", { href: href("/apps", { search: tag }) }, tag)),
    "Managed by": Object.keys(app.managedBy ?? {}).length > 0 && "Terraform",
    Command: command && h("code", null, command),
  };
  return card("Details", null,
    h("dl.facts", null,
      Object.entries(facts).map(([name, value]) => value && [h("dt", { key: name }, name), h("dd", { key: name }, value)])));
}
