// @ts-check
// Why an application waits, with a button for each remedy.

import { kill, move, changePriority } from "../actions/application.js";
import { setDraining } from "../actions/node.js";
import { resubmit } from "../actions/resubmit.js";
import { changeSettings, settingNames } from "../actions/setting.js";
import { now } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { parseExpiry, size, roundedDuration, humanize } from "../lib/format.js";
import { href } from "../lib/route.js";
import { session } from "../lib/session.js";
import { shortfallBar } from "./shortfall.js";
import { appLink, badge, button, table } from "./widgets.js";

/** @typedef {import("../lib/wire.js").App} App */
/** @typedef {import("../lib/wire.js").Blocker} Blocker */
/** @typedef {import("../lib/wire.js").Diagnosis} Diagnosis */
/** @typedef {import("../lib/wire.js").Remedy} Remedy */

/** @param {App} app @param {Diagnosis} d */
export function diagnosisCard(app, d) {
  const position = d.position ? h("span.quiet", null, `Number ${d.position} in line`) : null;
  return h("section.card.verdict.wait", { key: "diagnosis", "aria-label": "Why it waits" },
    h("header", null,
      h("h2", null, `Why it waits: ${humanize(d.reason ?? "")}`),
      d.waitingHelps ? position : badge("bad", "Waiting will not help")),
    h("p.lead", null, d.message),
    d.shortfall && shortfallBar(d.shortfall),
    h("ul.remedies", { "aria-label": "What would help" }, d.remedies?.map((remedy, i) =>
      h("li", { key: remedyKey(remedy) }, h("p", null, remedy.text), action(app, d, remedy, i === 0 && remedy.starts ? "primary" : "")))),
    d.blockers && table("blockers", ["In its way", "User", "Holds", "Deadline", ""], d.blockers.map((b) => ({
      key: b.applicationId,
      cells: [
        appLink(b.applicationId, b.name), h("span.cut", null, b.user), holdings(b),
        parseExpiry(b.expiryTime) ? `in ${roundedDuration(parseExpiry(b.expiryTime) - now())}` : "none",
        b.applicationId !== app.id && button("Kill", () => kill({ ...b, id: b.applicationId }), "danger small"),
      ],
    }))));
}

/** What a blocker's containers hold and, apart from that, what is reserved for it. @param {Blocker} blocker */
function holdings({ held, reserved }) {
  if (!reserved) return size(held);
  const allocated = { memory: held.memory - reserved.memory, vCores: held.vCores - reserved.vCores };
  return allocated.memory ? `${size(allocated)} (another ${size(reserved)} reserved)` : `nothing yet (${size(reserved)} reserved)`;
}

/** A row keeps its key, and so the focus, while the proposed value changes. @param {Remedy} remedy */
function remedyKey({ kind, nodeId, settings }) {
  return [kind, nodeId, settings?.[0].key].join(" ");
}

/**
 * Returns the control that follows a remedy, with the values that the server gave.
 * @param {App} app @param {Diagnosis} d @param {Remedy} remedy @param {string} style
 */
function action(app, { blockers = [] }, remedy, style) {
  const { settings = [], nodeId = "", applicationIds = [] } = remedy;
  const admin = session.caller?.admin;
  switch (remedy.kind) {
    case "SET":
      return admin
        ? button(`Change ${settingNames(settings)}`, () => changeSettings(settings), style)
        : h("span.quiet", null, "Only an administrator can change the setting.");
    case "RESUME_NODE":
      return admin
        ? button(`Return ${nodeId}`, () => setDraining(nodeId, false), style)
        : h("span.quiet", null, "Only an administrator can return the node.");
    case "RESUBMIT":
      return button("Submit it again, changed", () => resubmit(app, remedy), style);
    case "MOVE":
      return button("Move to another queue", () => move(app, remedy.queue), style);
    case "PRIORITY":
      return button("Raise its priority", () => changePriority(app, remedy.priority), style);
    case "KILL": {
      const victims = applicationIds.map((id) => ({ name: "", user: "", ...blockers.find((b) => b.applicationId === id), id }));
      return admin || victims.every((victim) => victim.user === session.caller?.user)
        ? button(victims.length > 1 ? "Kill them" : "Kill it", () => kill(...victims), "danger")
        : h("span.quiet", null, "Only a queue's administrator can kill another user's application.");
    }
    case "ADD_NODE":
    case "REPAIR_NODE":
      return h("a.button", { href: href("/") }, "See the nodes");
    default:
      return null;
  }
}
