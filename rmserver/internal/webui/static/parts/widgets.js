// @ts-check
// The small pieces that every page is made of.

import { h } from "../lib/dom.js";
import { percent, humanize } from "../lib/format.js";
import { href, hrefWith, route } from "../lib/route.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {"run" | "wait" | "good" | "bad" | "idle"} Tone */

/** @param {string} title @param {Child} tools @param {...Child} body */
export function card(title, tools, ...body) {
  return h("section.card", { key: title, "aria-label": title }, h("header", null, h("h2", null, title), tools), body);
}

/** Says that there is nothing to show, and what to do about it. @param {string} title @param {...Child} advice */
export function empty(title, ...advice) {
  return h("div.empty", null, h("strong", null, title), h("p", null, advice));
}

/** @param {Tone} tone @param {string} text */
export function badge(tone, text) {
  return h("span.badge", { class: tone }, text);
}

/** @param {string} text @param {() => unknown} action @param {string} [kind] */
export function button(text, action, kind) {
  return h("button", { type: "button", key: text, class: kind, onclick: action }, text);
}

/** @param {number} part @param {number} whole @param {Tone} [tone] */
export function meter(part, whole, tone = "run") {
  return h("div.meter", { class: tone, "aria-hidden": "true" }, h("i", { style: { width: percent(part, whole) } }));
}

/**
 * Links that set one value of the address. The first is the default.
 * @param {string} label
 * @param {string} name
 * @param {[value: string, text: string][]} choices
 * @param {import("../lib/route.js").Query} [also] what each link changes besides
 */
export function tabs(label, name, choices, also) {
  const current = choices.find(([value]) => value === route().query[name]) ?? choices[0];
  return h("nav.tabs", { key: name, "aria-label": label }, choices.map((choice, i) =>
    h("a", { href: hrefWith({ ...also, [name]: i > 0 && choice[0] }), "aria-current": choice === current && "true" }, choice[1])));
}

/**
 * A value that is not among the choices is added to them.
 * @param {import("../lib/dom.js").Props} props
 * @param {string} value
 * @param {string[][]} choices pairs of a value and its text
 */
export function select(props, value, choices) {
  const all = choices.some(([v]) => v === value) ? choices : [...choices, [value, value]];
  return h("select", props, all.map(([v, text]) => h("option", { key: v, value: v, selected: v === value }, text)));
}

/** @param {string} label @param {Child} control @param {Child} [hint] */
export function field(label, control, hint) {
  return h("label.field", { key: label }, h("span", null, label), control, hint && h("small", null, hint));
}

/**
 * In a narrow window each row becomes a block, with the headings beside the cells.
 * @param {string} kind a class
 * @param {string[]} headings
 * @param {{ key: string, cells: Child[] }[]} rows
 */
export function table(kind, headings, rows) {
  return h("table", { class: kind },
    h("thead", null, h("tr", null, headings.map((text) => (text ? h("th", { scope: "col" }, text) : h("td"))))),
    h("tbody", null,
      rows.map(({ key, cells }) => h("tr", { key }, cells.map((cell, i) => h("td", { "data-heading": headings[i] }, cell))))));
}

/** @param {string} id @param {string} [name] */
export function appLink(id, name) {
  return h("a.name", { href: href(`/apps/${id}`), title: name || id, "data-row": true }, name || id);
}

/** @param {import("../lib/wire.js").App} app */
export function stateBadge(app) {
  if (app.state === "RUNNING") return badge("run", "Running");
  if (!app.finishedTime) return app.waitReason ? badge("wait", "Waiting") : badge("run", "Starting");
  if (app.finalStatus === "SUCCEEDED") return badge("good", "Succeeded");
  if (app.endReason === "KILLED") return badge("idle", "Killed");
  return badge("bad", app.state === "KILLED" && /TIME/.test(app.endReason ?? "") ? "Timed out" : "Failed");
}

/** A waiting application's reason, and the sentence with the numbers. @param {import("../lib/wire.js").App} app */
export function waitReason(app) {
  const text = app.diagnostics.replace(`${app.waitReason}: `, "");
  return app.waitReason && h("div.reason", { title: text }, h("strong", null, humanize(app.waitReason)), " ", text);
}
