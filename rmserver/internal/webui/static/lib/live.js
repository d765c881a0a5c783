// @ts-check
// Keeps the page that is shown up to date: polls its data, and redraws it each second.

import { codeOf, messageOf } from "./api.js";
import { h, render, elementById } from "./dom.js";
import { timeOfDay } from "./format.js";

/**
 * A page loads its data, and returns the function that draws it.
 * @typedef {() => { title: string, body: import("./dom.js").Child }} View
 * @typedef {() => Promise<View>} Page
 */

const intervalMs = 2000;

/** @type {Page | undefined} */
let page;
/** @type {View | undefined} */
let view;
let loadedAt = 0;
let latestLoadId = 0; // the results of earlier loads are dropped
let timer = 0;

/** @param {Page} next */
export function show(next) {
  page = next;
  view = undefined;
  render(elementById("page"), h("p.loading", null, "Loading…"));
  refresh();
}

export function draw() {
  if (!view) return;
  const { title, body } = view();
  document.title = `${title} · yarnform`;
  render(elementById("page"), body);
}

/** Loads the page now, and schedules the next load. */
export async function refresh() {
  if (!page) return;
  clearTimeout(timer);
  latestLoadId += 1;
  const loadId = latestLoadId;
  const startedAt = performance.now();
  try {
    const loaded = await page();
    if (loadId !== latestLoadId) return;
    view = loaded;
    loadedAt = Date.now();
    showError("");
  } catch (error) {
    if (loadId !== latestLoadId) return;
    // A reload asks for a token, or follows the standby to the active server.
    if (["UNAUTHENTICATED", "STANDBY"].includes(codeOf(error))) return location.reload();
    if (!codeOf(error)) reportError(error);
    showError(`${messageOf(error)} ${view ? `What you see is from ${timeOfDay(loadedAt)}. ` : ""}This page keeps trying.`);
    if (!view) render(elementById("page"));
  }
  // A slow server is polled less often, and a hidden tab does not poll.
  const pause = Math.min(Math.max(intervalMs, 4 * (performance.now() - startedAt)), 15_000);
  timer = setTimeout(() => document.hidden || refresh(), pause);
  draw();
}

/** @param {string} message */
function showError(message) {
  document.body.classList.toggle("stale", message !== "");
  render(elementById("error-banner"), message);
}

setInterval(() => document.hidden || draw(), 1000);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
