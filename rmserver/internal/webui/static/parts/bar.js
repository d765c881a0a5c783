// @ts-check
// The bar at the top: where to go, the theme, and who is signed in.

import { get } from "../lib/api.js";
import { h, render, elementById } from "../lib/dom.js";
import { href, route } from "../lib/route.js";
import { clearCredentials, saveCredentials, session } from "../lib/session.js";
import { openDialog } from "./dialog.js";
import { sections, showKeys } from "./keys.js";
import { toggleTheme } from "./theme.js";
import { button, field } from "./widgets.js";

export function drawBar() {
  const { caller } = session;
  const here = `/${route().path.split("/")[1]}`;
  render(elementById("bar"),
    caller && button("Skip to the content", () => elementById("page").focus(), "skip"),
    h("a.brand", { href: href("/") }, h("img", { src: "icon.svg", alt: "" }), "yarnform"),
    caller && h("nav.sections", { "aria-label": "Pages" }, sections.map(([path, name]) =>
      h("a", { href: href(path), "aria-current": path === here && "page" }, name))),
    h("div.tools", null,
      caller && h("span.pulse", null, location.host),
      caller && button("Keys", showKeys, "plain keys"),
      button("Theme", toggleTheme, "plain"),
      caller && h("span.user", { title: caller.user }, caller.user),
      caller && (caller.auth === "token" ? button("Sign out", signOut, "plain") : button("Change user", changeUser, "plain"))));
}

function signOut() {
  clearCredentials();
  location.reload();
}

function changeUser() {
  openDialog({
    title: "Act as another user",
    body: field("User", h("input", { name: "user", value: session.caller?.user, required: true }),
      "This server asks for no token, and believes the name."),
    confirm: "Change user",
    async onConfirm({ user }) {
      const before = session.credentials;
      session.credentials = { user };
      try {
        session.caller = (await get("/whoami")).caller;
      } catch (error) {
        session.credentials = before;
        throw error;
      }
      saveCredentials(true);
      drawBar();
      return `You now act as ${user}.`;
    },
  });
}
