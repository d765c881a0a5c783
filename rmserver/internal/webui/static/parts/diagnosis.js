// @ts-check
// Why an application waits, with a button for each remedy.

import { kill, move, changePriority } from "../actions/application.js";
import { resubmit } from "../actions/resubmit.js";
import { changeSetting, settingName } from "../actions/setting.js";
import { now } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { parseExpiry, size, roundedDuration, humanize } from "../lib/format.js";
import { href } from "../lib/route.js";
import { session } from "../lib/session.js";
import { shortfallBar } from "./shortfall.js";
import { appLink, badge, button, table } from "./widgets.js";

/** @typedef {import("../lib/wire.js").App} App */
/** @typedef {import("../lib/wire.js").Diagnosis} Diagnosis */

/** @param {App} app @param {Diagnosis} d */
export function diagnosisCard(app, d) {
  return h("section.card.verdict.wait", { key: "diagnosis", "aria-label": "Why it waits" },
    h("header", null,
      h("h2", null, `Why it waits: ${humanize(d.reason ?? "")}`),
      d.waitingHelps ? h("span.quiet", null, `Number ${d.position} in line`) : badge("bad", "Waiting will not help")),
    h("p.lead", null, d.message),
    d.shortfall && shortfallBar(d.shortfall),
    h("p", null, d.remedy),
    h("div.buttons", null, remedies(app, d)),
    d.blockers && table("blockers", ["In its way", "User", "Holds", "Deadline", ""], d.blockers.map((b) => ({
      key: b.applicationId,
      cells: [
        appLink(b.applicationId, b.name), h("span.cut", null, b.user), size(b.held),
        parseExpiry(b.expiryTime) ? `in ${roundedDuration(parseExpiry(b.expiryTime) - now())}` : "none",
        b.applicationId !== app.id && button("Kill", () => kill({ ...b, id: b.applicationId }), "danger small"),
      ],
    }))));
}

/** @param {App} app @param {Diagnosis} d */
function remedies(app, d) {
  const { reason = "", setting } = d;
  const causedByQueue = ["MAX_PARALLEL_APPS", "AM_LIMIT", "QUEUE_MAX_CAPACITY", "USER_LIMIT"].includes(reason) ||
    (["AM_DEADLOCK", "NO_ROOM_FOR_WORKERS"].includes(reason) && Boolean(setting));
  const causedByRequest = ["NO_MATCHING_LABEL", "TOO_LARGE_FOR_ANY_NODE", "CLUSTER_FULL"].includes(reason) ||
    (reason === "QUEUE_MAX_CAPACITY" && !d.waitingHelps);
  const admin = session.caller?.admin;
  return [
    setting && admin &&
      button(`Change ${settingName(setting)}`, () => changeSetting(setting, d, app.appNodeLabelExpression), "primary"),
    (causedByQueue || setting?.endsWith("accessible-node-labels")) && button("Move to another queue", () => move(app)),
    d.waitingHelps && (d.position ?? 0) > 1 && button("Raise its priority", () => changePriority(app)),
    causedByRequest && !app.launchTime &&
      button("Submit it again, changed", () => resubmit(app, d), d.waitingHelps || setting ? "" : "primary"),
    ["NO_NODES", "NO_MATCHING_LABEL", "NO_ISOLATION", "AM_DEADLOCK"].includes(reason) &&
      h("a.button", { href: href("/") }, "See the nodes"),
    setting && !admin && h("span.quiet", null, "Only an administrator can change the setting."),
  ];
}
