// @ts-check
// The URL fragment holds all the state of a page, so any view can be shared.

/** @typedef {Record<string, string | number | false | null | undefined>} Query */

export function route() {
  const [, path, search] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { path: path || "/", query: Object.fromEntries(new URLSearchParams(search)) };
}

/** Writes the values that are set, with a leading ? if there are any. @param {Query} query */
export function queryString(query) {
  const set = Object.entries(query).filter(([, value]) => value || value === 0);
  return set.length ? `?${new URLSearchParams(set.map(([name, value]) => [name, String(value)]))}` : "";
}

/** @param {string} path @param {Query} [query] */
export function href(path, query = {}) {
  return `#${path}${queryString(query)}`;
}

/** Links to the current page with some values changed. @param {Query} changes */
export function hrefWith(changes) {
  const { path, query } = route();
  return href(path, { ...query, ...changes });
}

/** @param {Query} changes */
export function navigateWith(changes) {
  location.hash = hrefWith(changes);
}
