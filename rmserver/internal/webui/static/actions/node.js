// @ts-check
// Takes a node out of service, or returns it.

import { put } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { openDialog } from "../parts/dialog.js";

/** @param {string} name @param {boolean} drain */
export function setDraining(name, drain) {
  openDialog({
    title: drain ? "Drain this node?" : "Return this node to service?",
    body: h("p", null, h("strong", null, name),
      drain ? " will be given no new containers. Those that it has run to their end." : " will be given containers again."),
    confirm: drain ? "Drain" : "Return",
    async onConfirm() {
      await put(`/nodes/${encodeURIComponent(name)}/state`, { state: drain ? "DECOMMISSIONING" : "RUNNING" });
      return drain ? `${name} takes no new containers.` : `${name} is back in service.`;
    },
  });
}
