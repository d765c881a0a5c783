// @ts-check
// Calls the REST API, and tracks the server's clock.

import { queryString } from "./route.js";
import { session } from "./session.js";

const base = new URL("../ws/v1/cluster", location.href).href;
const requestTimeoutMs = 30_000;

/** An error with the server's code, or UNREACHABLE if there was no answer, or STANDBY if the request was redirected. */
class ApiError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {unknown} error */
export function codeOf(error) {
  return error instanceof ApiError ? error.code : "";
}

/** Makes a sentence of an error. @param {unknown} error */
export function messageOf(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.replace(/^[a-z]+(?= )/, (word) => word[0].toUpperCase() + word.slice(1)).replace(/([^.])$/, "$1.");
}

let skewMs = 0;

/** The server's time, so that a countdown is right on a machine whose clock is not. */
export function now() {
  return Date.now() + skewMs;
}

/**
 * @param {string} method
 * @param {string} path
 * @param {{ query?: import("./route.js").Query, body?: unknown, headers?: Record<string, string> }} [options]
 */
export async function request(method, path, { query, body, headers } = {}) {
  const { token, user } = session.credentials;
  const sent = Date.now();
  const response = await fetch(base + path + queryString({ ...query, "user.name": user }), {
    method,
    cache: "no-store",
    redirect: "manual",
    signal: AbortSignal.timeout(requestTimeoutMs),
    body: JSON.stringify(body),
    headers: {
      ...headers,
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(body ? { "Content-Type": "application/json" } : {}),
    },
  }).catch(() => {
    throw new ApiError("UNREACHABLE",
      `The server at ${location.host} does not answer. Check that rmserver serve is running and that you can reach it.`);
  });
  if (response.type === "opaqueredirect") {
    throw new ApiError("STANDBY", "This server is a standby now. Reload the page to go to the active one.");
  }
  // The header is in whole seconds, so it only bounds the skew.
  const date = Date.parse(response.headers.get("Date") ?? "");
  if (date) skewMs = Math.min(Math.max(skewMs, date - Date.now()), date + 1000 - sent);
  if (response.ok) return response;

  const refusal = (await response.json().catch(() => ({}))).RemoteException;
  throw new ApiError(refusal?.code ?? "UNREACHABLE",
    refusal?.message ?? `Something in front of the server answered ${response.status}. Check the proxy.`);
}

/** @param {string} path @param {import("./route.js").Query} [query] @returns {Promise<any>} */
export async function get(path, query) {
  return (await request("GET", path, { query })).json();
}

/** @param {string} path @param {unknown} body @returns {Promise<any>} */
export async function put(path, body) {
  return (await request("PUT", path, { body })).json();
}

/** @param {import("./route.js").Query} query @returns {Promise<import("./wire.js").App[]>} */
export async function getApps(query) {
  return (await get("/apps", query)).apps.app ?? [];
}

/** @returns {Promise<import("./wire.js").ClusterNode[]>} */
export async function getNodes() {
  return (await get("/nodes")).nodes.node ?? [];
}

/** Returns every queue, each before its children. @returns {Promise<import("./wire.js").Queue[]>} */
export async function getQueues() {
  /** @type {(q: import("./wire.js").Queue) => import("./wire.js").Queue[]} */
  const flatten = (q) => [q, ...(q.queues?.queue ?? []).flatMap(flatten)];
  return flatten((await get("/scheduler")).scheduler.schedulerInfo);
}
