// @ts-check
// Who the user is. A token stays in this tab, or in this browser if they ask.

const key = "yarnform.credentials";

export const session = {
  /** @type {{ token?: string, user?: string }} */
  credentials: JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "{}"),
  /** Unset until the server has accepted the credentials. @type {import("./wire.js").Caller | undefined} */
  caller: undefined,
};

/** @param {boolean} remember whether to keep them after the tab is closed */
export function saveCredentials(remember) {
  (remember ? localStorage : sessionStorage).setItem(key, JSON.stringify(session.credentials));
}

export function clearCredentials() {
  sessionStorage.removeItem(key);
  localStorage.removeItem(key);
}
