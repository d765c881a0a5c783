// @ts-check
// The applications that a job has submitted, and the job that submitted an application. A tag ties them together.

import { getApps, now } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, roundedDuration } from "../lib/format.js";
import { href } from "../lib/route.js";
import { appLink, card, stateBadge, table } from "./widgets.js";

/** @typedef {import("../lib/wire.js").App} App */

export const childTag = /^child-of:(application_\d+_\d+)$/;

const shown = 20;

/** @param {App} app */
export function parentOf(app) {
  return app.applicationTags.split(",").map((tag) => childTag.exec(tag)?.[1]).find(Boolean);
}

/** Returns the newest, and one more if there are more than a card shows. @param {App} app @returns {Promise<App[]>} */
export async function getChildren(app) {
  return app.submitsApplications ? getApps({ applicationTags: `child-of:${app.id}`, limit: shown + 1 }) : [];
}

/** @param {App} app @param {App[]} children */
export function childrenCard(app, children) {
  const all = children.length > shown && h("a.button", { href: href("/apps", { search: `child-of:${app.id}` }) }, "All");
  return children.length > 0 && card("Children", all,
    table("children", ["Application", "State", "Duration"], children.slice(0, shown).map((child) => ({
      key: child.id,
      cells: [
        appLink(child.id, child.name),
        stateBadge(child),
        child.finishedTime ? duration(child.finishedTime - child.startedTime) : roundedDuration(now() - child.startedTime),
      ],
    }))));
}
