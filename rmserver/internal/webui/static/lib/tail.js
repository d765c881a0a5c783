// @ts-check
// Lists a container's logs, and follows the end of one.

import { codeOf, get, messageOf, request } from "./api.js";

const tailBytes = 256 * 1024;
const chunkBytes = 16 * 1024; // old output is dropped in chunks of about this size

/** @param {string} path @param {number} offset negative counts from the end @param {number} [limit] */
export async function readLog(path, offset, limit) {
  const response = await request("GET", path, { query: { offset, limit } });
  const [start, size] = ["X-Log-Offset", "X-Log-Size"].map((name) => Number(response.headers.get(name)));
  return { start, size, data: await response.arrayBuffer() };
}

/** Puts first the logs that say most. @param {string} name */
function rank(name) {
  return [/^stdout$/, /^stderr$/, /log$/, /^/].findIndex((pattern) => pattern.test(name));
}

export class LogNames {
  names = ["stdout", "stderr"];
  #busy = false;
  #done = false;

  /** @param {string} path */
  constructor(path) {
    this.path = path;
  }

  /** Resolves to false if an earlier call still waits for the node. @param {boolean} ended as for Tail.read */
  async read(ended) {
    if (this.#busy || this.#done) return this.#done;
    this.#busy = true;
    try {
      /** @type {{ files: { name: string }[] }} */
      const { files } = await get(this.path);
      this.names = files.map(({ name }) => name).sort((a, b) => rank(a) - rank(b));
      this.#done = ended;
    } catch (error) {
      this.#done = isFinal(error); // reading a log fails too, and shows why
    }
    this.#busy = false;
    return true;
  }
}

/** @param {unknown} error */
function isFinal(error) {
  return ["FORBIDDEN", "NOT_FOUND"].includes(codeOf(error));
}

export class Tail {
  /** The part of the log that is in memory, with the offset of each chunk. @type {{ start: number, text: string }[]} */
  chunks = [];
  problem = "";
  loaded = false;
  #next = 0;
  #decoder = new TextDecoder();
  #busy = false;
  #done = false;

  /** @param {string} path */
  constructor(path) {
    this.path = path;
  }

  /** Reads what is new. @param {boolean} ended whether the container had ended before this call */
  async read(ended) {
    if (this.#busy || this.#done) return;
    this.#busy = true;
    try {
      let part = await readLog(this.path, this.loaded ? this.#next : -tailBytes, tailBytes);
      if (this.loaded && part.size - part.start > tailBytes) part = await readLog(this.path, -tailBytes, tailBytes);
      this.#add(part.start, part.data);
      this.loaded = true;
      this.problem = "";
      this.#done = ended;
    } catch (error) {
      this.problem = messageOf(error);
      this.#done = isFinal(error);
    }
    this.#busy = false;
  }

  /** @param {number} start @param {ArrayBuffer} data */
  #add(start, data) {
    if (!data.byteLength) return;
    if (start !== this.#next) {
      this.chunks = [];
      this.#decoder = new TextDecoder();
    }
    this.#next = start + data.byteLength;
    // A terminal's colour codes would only be clutter here.
    const text = this.#decoder.decode(data, { stream: true }).replace(/\x1b\[[\d;?]*[A-Za-z]/g, "");
    const last = this.chunks.at(-1);
    if (last && start - last.start < chunkBytes) last.text += text;
    else this.chunks.push({ start, text });
    while (this.chunks.length > 1 && this.#next - this.chunks[1].start >= tailBytes) this.chunks.shift();
  }
}
