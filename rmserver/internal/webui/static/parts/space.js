// @ts-check
// Warns on every page while the server's store is short of space.

import { get, messageOf } from "../lib/api.js";
import { elementById, render } from "../lib/dom.js";

const intervalMs = 5000;

const effects = new Map([
  ["LOW", "The server refuses new work."],
  ["CRITICAL", "The server refuses new work, and allocates no containers."],
  ["FULL", "The server can store nothing, and only serves reads."],
]);

export async function watchStoreSpace() {
  // The page's own requests report a server that does not answer.
  const info = document.hidden ? undefined : await get("/info").catch(() => undefined);
  if (info) {
    const { state, report } = info.clusterInfo.storeSpace ?? {};
    const effect = effects.get(state);
    render(elementById("space-banner"), effect ? `${effect} ${messageOf(report)}` : "");
  }
  setTimeout(watchStoreSpace, intervalMs);
}
