// @ts-check
// What an application asks for cannot be changed, so it is submitted again with another size or label.

import { get, put, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { href } from "../lib/route.js";
import { session } from "../lib/session.js";
import { childTag } from "../parts/children.js";
import { whenLoaded, openDialog } from "../parts/dialog.js";
import { field } from "../parts/widgets.js";
import { timeoutLength } from "./extend.js";

/** With these tags Terraform would take the copy for the job that it declares, and adopt it. */
const adoptionTag = /^terraform-(key|job):/;

/**
 * The submission with all that has been changed in the application since.
 * @param {any} submission
 * @param {import("../lib/wire.js").App} app
 */
function copyOf(submission, app) {
  /** @type {import("../lib/wire.js").Timeout[]} */
  const submitted = submission.timeouts?.timeout ?? [];
  const timeouts = app.timeouts.timeout.filter(({ fromQueue }) => !fromQueue).map((timeout) => {
    const { type, expiryTime } = timeout;
    const length = timeoutLength(app, timeout);
    const sameInstant = type === "LIFETIME" && submitted.some((t) => t.type === type && t.expiryTime === expiryTime);
    return length && !sameInstant ? { type, totalSeconds: length / 1000 } : { type, expiryTime };
  });
  return {
    ...submission,
    queue: app.queue,
    priority: app.priority,
    graceSeconds: app.graceSeconds,
    timeouts: { timeout: timeouts },
    "application-tags": { tag: app.applicationTags.split(",").filter((tag) => tag && !adoptionTag.test(tag) && !childTag.test(tag)) },
  };
}

/** @param {import("../lib/wire.js").App} app @param {import("../lib/wire.js").Remedy} remedy */
export function resubmit(app, { resource: proposed, nodeLabel = "" }) {
  whenLoaded(get(`/apps/${app.id}/submission`), ({ submission }) => {
    /** @type {(name: string, value?: number) => HTMLElement} */
    const amount = (name, value) => h("input", { name, type: "number", min: 1, required: true, value });
    let id = ""; // kept over retries, so that there is never a second copy
    let original = app;
    openDialog({
      title: "Submit it again, changed",
      body: [
        field("Memory in MB", amount("memory", proposed?.memory), `It asks for ${submission.resource.memory}.`),
        field("Vcores", amount("vcores", proposed?.vCores), `It asks for ${submission.resource.vCores}.`),
        field("Node label", h("input", { name: "label", value: nodeLabel }),
          app.appNodeLabelExpression
            ? `It asks for ${app.appNodeLabelExpression}. Leave this empty for a node without a label.`
            : ""),
        h("label.check", null, h("input", { type: "checkbox", name: "replace", checked: true }), "Kill the original"),
        h("p.note.wait", null,
          `The copy runs this command as ${session.caller?.user}, without any secret variables of the original: `,
          h("code", null, submission["am-container-spec"].commands.command),
          app.managedBy?.yarn_application &&
            " Terraform manages the original and will not know the copy, so edit the yarn_application instead if you can."),
      ],
      confirm: "Submit",
      async onConfirm({ memory, vcores, label, replace }) {
        if (!id) original = (await get(`/apps/${app.id}`)).app;
        if (original.launchTime) {
          throw new Error("The original has started meanwhile, so a copy would run the command twice.");
        }
        id ||= (await (await request("POST", "/apps/new-application")).json())["application-id"];
        const resource = { memory: Number(memory), vCores: Number(vcores) };
        const changes = { "application-id": id, resource, "app-node-label-expression": label };
        await request("POST", "/apps", { body: { ...copyOf(submission, original), ...changes } });
        if (replace) await put(`/apps/${app.id}/state`, { state: "KILLED", diagnostics: `It was submitted again as ${id}.` });
        location.hash = href(`/apps/${id}`);
        return `Submitted as ${id}.`;
      },
    });
  });
}
