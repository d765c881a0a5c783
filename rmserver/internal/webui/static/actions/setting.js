// @ts-check
// Changes the scheduler's settings that a remedy names.

import { get, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { whenLoaded, openDialog } from "../parts/dialog.js";
import { field } from "../parts/widgets.js";

/** @typedef {import("../lib/wire.js").Setting} Setting */

/** @param {string} key */
function settingName(key) {
  return key.endsWith("monitor.enable") ? "preemption" : key.slice(key.lastIndexOf(".") + 1);
}

/** @param {Setting[]} settings */
export function settingNames(settings) {
  return [...new Set(settings.map(({ key }) => settingName(key)))].join(" and ");
}

/** @param {Setting[]} settings with the values to propose */
export function changeSettings(settings) {
  /** @returns {Promise<{ values: string[], version: number }>} */
  const read = async () => {
    const conf = await get("/scheduler-conf");
    const stored = new Map(conf.property.map((/** @type {{ name: string, value: string }} */ p) => [p.name, p.value]));
    return { values: settings.map(({ key }) => stored.get(key) ?? ""), version: conf.versionID ?? 0 };
  };
  whenLoaded(read(), ({ values: shown }) => openDialog({
    title: `Change ${settingNames(settings)}`,
    body: [
      settings.map(({ key, value }, i) => [
        h("p", null, h("code", null, key)),
        field(`Value of ${settingName(key)}`, h("input", { name: `value${i}`, value, required: true }),
          shown[i] ? `It is ${shown[i]}.` : "It is not set, so a default applies."),
      ]),
      h("p.note.wait", null,
        "This holds for every application under the setting. If Terraform manages it, the next apply will put the old value back."),
    ],
    confirm: "Change",
    async onConfirm(form) {
      const latest = await read();
      const changed = latest.values.findIndex((value, i) => value !== shown[i]);
      if (changed >= 0) {
        shown = latest.values;
        const name = settingName(settings[changed].key);
        throw new Error(`Someone has just set ${name} to "${shown[changed]}". Choose Change again to replace that.`);
      }
      const entry = settings.map(({ key }, i) => ({ key, value: form[`value${i}`] }));
      const body = { "global-updates": { entry } };
      const reply = await request("PUT", "/scheduler-conf", { body, headers: { "If-Match": `"${latest.version}"` } });
      const warnings = (await reply.json()).split("\n").slice(1);
      return [...entry.map(({ key, value }) => `${settingName(key)} is ${value}.`), ...warnings].join(" ");
    },
  }));
}
