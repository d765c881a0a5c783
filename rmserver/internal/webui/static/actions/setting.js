// @ts-check
// Changes the scheduler's setting that a diagnosis names.

import { get, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { whenLoaded, openDialog } from "../parts/dialog.js";
import { field } from "../parts/widgets.js";

/** @typedef {import("../lib/wire.js").Diagnosis} Diagnosis */

/** @param {string} key */
export function settingName(key) {
  return key.endsWith("monitor.enable") ? "preemption" : key.slice(key.lastIndexOf(".") + 1);
}

/**
 * Proposes a value that lets the application start.
 * @param {string} key
 * @param {string} current empty if the key is not set
 * @param {Diagnosis} diagnosis
 * @param {string} label that the application asks for
 */
function proposeValue(key, current, { shortfall, position = 1 }, label) {
  const needed = shortfall ? shortfall.used + shortfall.asked : 0;
  const scaled = (parseFloat(current) * needed) / (shortfall?.limit ?? 0);
  /** @type {(maximum: number) => string} */
  const upTo = (maximum) => String(scaled > 0 ? Math.min(Math.ceil(100 * scaled) / 100, maximum) : maximum);
  switch (settingName(key)) {
    case "max-parallel-apps":
      return String(needed + position - 1); // the applications ahead of it start first
    case "maximum-capacity": {
      const amount = shortfall?.resource === "vcores"
        ? /(vcores *= *)\d+(?= *[,\]])/i
        : /(memory(?:-mb)? *= *)\d+(?:[MGT]i)?(?= *[,\]])/i;
      return amount.test(current) ? current.replace(amount, (_, name) => name + needed) : String(Math.ceil(Number(upTo(100))));
    }
    case "maximum-am-resource-percent":
      return upTo(1);
    case "minimum-user-limit-percent":
      return "100";
    case "user-limit-factor":
      return scaled > 0 ? upTo(1000) : "-1";
    case "node-locality-delay":
      return "-1";
    case "accessible-node-labels":
      return [current.trim(), label].filter(Boolean).join(",");
    case "preemption":
      return "true";
    default:
      return current;
  }
}

/** @param {string} key @param {Diagnosis} diagnosis @param {string} label */
export function changeSetting(key, diagnosis, label) {
  /** @returns {Promise<{ value: string, version: number }>} */
  const read = async () => {
    const conf = await get("/scheduler-conf");
    const property = conf.property.find((/** @type {{ name: string }} */ p) => p.name === key);
    return { value: property?.value ?? "", version: conf.versionID ?? 0 };
  };
  whenLoaded(read(), ({ value: shown }) => openDialog({
    title: `Change ${settingName(key)}`,
    body: [
      h("p", null, h("code", null, key)),
      field("Value", h("input", { name: "value", value: proposeValue(key, shown, diagnosis, label), required: true }),
        shown ? `It is ${shown}.` : "It is not set, so a default applies."),
      h("p.note.wait", null,
        "This holds for every application under the setting. If Terraform manages it, the next apply will put the old value back."),
    ],
    confirm: "Change",
    async onConfirm({ value }) {
      const latest = await read();
      if (latest.value !== shown) {
        shown = latest.value;
        throw new Error(`Someone has just set it to "${shown}". Choose Change again to replace that.`);
      }
      const body = { "global-updates": { entry: [{ key, value }] } };
      const reply = await request("PUT", "/scheduler-conf", { body, headers: { "If-Match": `"${latest.version}"` } });
      const warnings = (await reply.json()).split("\n").slice(1);
      return [`${settingName(key)} is ${value}.`, ...warnings].join(" ");
    },
  }));
}
