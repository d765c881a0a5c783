// @ts-check
// Finds out who the user is, and asks for a token if the server wants one.

import { codeOf, get, messageOf } from "../lib/api.js";
import { h, render, elementById } from "../lib/dom.js";
import { clearCredentials, saveCredentials, session } from "../lib/session.js";
import { drawBar } from "../parts/bar.js";
import { field } from "../parts/widgets.js";

/** Returns once the server knows the user. The URL is kept, so a shared link still opens its page. */
export async function signIn() {
  drawBar();
  while (!session.caller) {
    try {
      const { auth } = await get("/auth");
      render(elementById("error-banner"));
      if (auth === "token" && !session.credentials.token) await askForToken("");
      else await identify();
    } catch (error) {
      if (codeOf(error) === "UNAUTHENTICATED") {
        clearCredentials();
        await askForToken("The server no longer takes your token. Sign in with another.");
      } else {
        render(elementById("error-banner"), `${messageOf(error)} This page keeps trying.`);
        await new Promise((resolve) => setTimeout(resolve, 2000));
      }
    }
  }
}

async function identify() {
  const { caller } = await get("/whoami");
  if (!caller.user) throw new Error("That is a node's token. Sign in with a user's.");
  session.caller = caller;
}

/** @param {string} why @returns {Promise<void>} */
function askForToken(why) {
  return new Promise((resolve) => {
    const problem = h("p.note.bad", { role: "alert" }, why);
    const input = h("input", { name: "token", type: "password", required: true, autocomplete: "current-password" });

    /** @param {SubmitEvent} event */
    async function submit(event) {
      event.preventDefault();
      const values = new FormData(/** @type {HTMLFormElement} */ (event.target));
      const token = String(values.get("token")).trim();
      const wrong = "The server does not take that token. Check that it is whole, has not expired, and is for this server.";
      if (!/^[ -~]+$/.test(token)) return render(problem, wrong); // no header could carry it
      session.credentials = { token };
      try {
        await identify();
        saveCredentials(values.has("remember"));
        resolve();
      } catch (error) {
        render(problem, codeOf(error) === "UNAUTHENTICATED" ? wrong : messageOf(error));
      }
    }

    document.title = "Sign in · yarnform";
    render(elementById("page"), h("form.card.signin", { onsubmit: submit },
      h("h1", null, "Sign in"),
      field("Token", input, ["Use the one that your administrator gave you, or the file ", h("code", null, "token"),
        " in the server's data directory."]),
      h("label.check", null, h("input", { type: "checkbox", name: "remember" }), "Stay signed in on this browser"),
      problem,
      h("button.primary", null, "Sign in")));
    input.focus();
  });
}
