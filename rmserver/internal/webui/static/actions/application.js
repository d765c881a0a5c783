// @ts-check
// The changes that can be made to a live application.

import { getQueues, put } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { whenLoaded, openDialog } from "../parts/dialog.js";
import { field, select } from "../parts/widgets.js";
import { managedNote } from "./managed.js";

/** @typedef {import("../lib/wire.js").App} App */

/** @param {...{ id: string, name: string, user: string }} apps */
export function kill(...apps) {
  openDialog({
    title: apps.length > 1 ? "Kill these applications?" : "Kill this application?",
    body: [
      apps.map(({ id, name, user }) =>
        h("p", null, h("strong", null, name || id), ", submitted by ", h("bdi", null, user),
          ", ends for good. Its processes get SIGTERM, and SIGKILL after the grace period.")),
      field("Note", h("input", { name: "diagnostics", maxlength: 1000 }), "Optional. Its owner finds this in the diagnostics."),
    ],
    confirm: "Kill",
    danger: true,
    async onConfirm({ diagnostics }) {
      const results = [];
      for (const { id, name } of apps) {
        const { state } = await put(`/apps/${id}/state`, { state: "KILLED", diagnostics });
        results.push(state.startsWith("KILL") ? `Killed ${name || id}.` : `${name || id} had already ended.`);
      }
      return results.join(" ");
    },
  });
}

/** @param {App} app @param {string} [proposed] */
export function move(app, proposed) {
  whenLoaded(getQueues(), (queues) => {
    const others = queues
      .filter((q) => !q.queues && q.state === "RUNNING" && q.queuePath !== app.queue)
      .map((q) => [q.queuePath, q.queuePath]);
    const title = "Move to another queue";
    if (!others.length) {
      const body = h("p", null, "No other queue takes applications. Add one with the resource ", h("code", null, "yarn_queue"), ".");
      return openDialog({ title, body });
    }
    openDialog({
      title,
      body: [
        field("Queue", select({ name: "queue" }, proposed ?? others[0][0], others),
          `It is in ${app.queue}. Its containers, priority and deadlines go with it.`),
        managedNote(app, "queue", "a move"),
      ],
      confirm: "Move",
      onConfirm: async ({ queue }) => `The application is in ${(await put(`/apps/${app.id}/queue`, { queue })).queue}.`,
    });
  });
}

/** @param {App} app @param {number} [proposed] */
export function changePriority(app, proposed = app.priority) {
  openDialog({
    title: "Change the priority",
    body: [
      field("Priority", h("input", { name: "priority", type: "number", value: proposed, required: true }),
        `It is ${app.priority}. Within a queue, the higher goes first.`),
      managedNote(app, "priority", "a change of priority"),
    ],
    confirm: "Set priority",
    async onConfirm(values) {
      const asked = Number(values.priority);
      const { priority } = await put(`/apps/${app.id}/priority`, { priority: asked });
      return `The priority is ${priority}${priority < asked ? ", the most that the cluster allows" : ""}.`;
    },
  });
}
