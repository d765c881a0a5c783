// @ts-check
// Signs the user in, and shows the page that the address names.

import { drawBar } from "./parts/bar.js";
import { activitiesPage } from "./pages/activities.js";
import { applicationPage } from "./pages/application.js";
import { applicationsPage } from "./pages/applications.js";
import { overviewPage } from "./pages/overview.js";
import { signIn } from "./pages/signin.js";
import { missingPage } from "./pages/missing.js";
import { listenForKeys } from "./parts/keys.js";
import { watchStoreSpace } from "./parts/space.js";
import { refresh, show } from "./lib/live.js";
import { route } from "./lib/route.js";

/** @param {string} path */
function pageAt(path) {
  const id = /^\/apps\/(\w+)$/.exec(path)?.[1];
  if (id) return applicationPage(id);
  const pages = new Map([["/", overviewPage], ["/apps", applicationsPage], ["/activities", activitiesPage]]);
  return (pages.get(path) ?? missingPage)();
}

await signIn();

let shownPath = "";
function showRoute() {
  const { path } = route();
  if (path === shownPath) return refresh();
  if (shownPath) {
    document.querySelector("dialog")?.close();
    document.getElementById("page")?.focus();
    scrollTo(0, 0);
  }
  shownPath = path;
  drawBar();
  show(pageAt(path));
}
addEventListener("hashchange", showRoute);
listenForKeys();
watchStoreSpace();
showRoute();
