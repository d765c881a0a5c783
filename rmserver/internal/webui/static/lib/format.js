// @ts-check
// Formats numbers and times for display, and parses the durations that users type.

const units = /** @type {const} */ ([["d", 86_400_000], ["h", 3_600_000], ["m", 60_000], ["s", 1000]]);

/** @param {number} n */
export function count(n) {
  return n.toLocaleString("en-US", { maximumFractionDigits: 1 });
}

/** @param {number} n @param {string} noun */
export function plural(n, noun) {
  return `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** Writes the two largest units, as in 1h 5m. @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return ms > 0 ? `${Math.round(ms)}ms` : "0s";
  if (ms < 10_000) return `${count(Math.floor(ms / 100) / 10)}s`;
  const first = units.findIndex(([, size]) => ms >= size);
  return units
    .slice(first, first + 2)
    .map(([name, size], i) => /** @type {const} */ ([Math.floor((i ? ms % units[first][1] : ms) / size), name]))
    .filter(([n]) => n > 0)
    .map((part) => part.join(""))
    .join(" ");
}

/** Like duration, but rounded down to the second, for a value that is redrawn each second. @param {number} ms */
export function roundedDuration(ms) {
  return duration(Math.floor(ms / 1000) * 1000);
}

/** Reads 90s, 1h30m or 1.5d as milliseconds. @param {string} text */
export function parseDuration(text) {
  const parts = new RegExp(`^${units.map(([name]) => `(?:(\\d*\\.?\\d+) *${name} *)?`).join("")}$`, "i").exec(text.trim());
  const ms = units.reduce((sum, [, size], i) => sum + Number(parts?.[i + 1] ?? 0) * size, 0);
  if (ms < 1) throw new Error(`"${text}" is not a length of time. Write it with units, as in 90s, 1h30m or 2d.`);
  return Math.round(ms);
}

/** @param {number} mb */
export function memory(mb) {
  if (mb < 1024) return `${count(mb)} MB`;
  return mb < 1024 ** 2 ? `${count(mb / 1024)} GB` : `${count(mb / 1024 ** 2)} TB`;
}

/** @param {import("./wire.js").Size} s */
export function size(s) {
  return `${memory(s.memory)}, ${plural(s.vCores, "vcore")}`;
}

/** @param {number} at @param {boolean} [seconds] */
export function timeOfDay(at, seconds = true) {
  return new Date(at).toLocaleTimeString([], {
    hour: "2-digit", minute: "2-digit", second: seconds ? "2-digit" : undefined, hourCycle: "h23",
  });
}

/** Writes the day too, unless it is today. @param {number} at */
export function dateTime(at) {
  const [then, today] = [new Date(at), new Date()];
  if (then.toDateString() === today.toDateString()) return timeOfDay(at);
  const year = then.getFullYear() === today.getFullYear() ? undefined : "numeric";
  return `${then.toLocaleDateString([], { year, month: "short", day: "numeric" })} ${timeOfDay(at, false)}`;
}

/** Returns the timestamp of an expiry time, or 0 for UNLIMITED. @param {string} text */
export function parseExpiry(text) {
  return Date.parse(text.replace(/([+-]\d\d)(\d\d)$/, "$1:$2")) || 0;
}

/** Turns a constant such as CLUSTER_FULL into words. @param {string} code */
export function humanize(code) {
  return (code[0] + code.slice(1).toLowerCase().replaceAll("_", " ")).replace(/^Am /, "AM ");
}

/** A CSS percentage from 0 to 100. @param {number} part @param {number} whole */
export function percent(part, whole) {
  return `${(whole > 0 ? 100 * Math.min(Math.max(part / whole, 0), 1) : 0).toFixed(2)}%`;
}
