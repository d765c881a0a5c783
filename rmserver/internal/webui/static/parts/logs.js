// @ts-check
// The live log of one container.

import { messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { draw } from "../lib/live.js";
import { navigateWith, route } from "../lib/route.js";
import { LogNames, readLog, Tail } from "../lib/tail.js";
import { toast } from "./dialog.js";
import { containerName } from "./timeline.js";
import { button, card, empty, select, tabs } from "./widgets.js";

/** @typedef {import("../lib/wire.js").Container} Container */

/** The most containers in the drop-down list. The others are reached from the timeline. */
const maxContainers = 200;

export function logViewer() {
  /** @type {Container[]} */
  let all = [];
  /** @type {{ container: Container, files: LogNames, name: string, tail: Tail } | undefined} */
  let shown;

  /** Shows the log that the URL names, or else the container's first. @param {Container} container @param {LogNames} files */
  function choose(container, files) {
    const name = files.names.find((n) => n === route().query.log) ?? files.names[0];
    const path = `${files.path}/${encodeURIComponent(name)}`;
    shown = { container, files, name, tail: shown?.tail.path === path ? shown.tail : new Tail(path) };
    return shown.tail;
  }

  return {
    /**
     * Reads new output of the log that the URL names. The page does not wait for it, since a node may be slow.
     * @param {Container[]} containers
     */
    follow(containers) {
      all = containers;
      const { query } = route();
      const container = all.find((c) => c.containerId === query.container) ?? all.findLast((c) => c.containerId.endsWith("_000001"));
      if (!container) return;
      const [path, ended] = [`/containers/${container.containerId}/logs`, container.finishedTime > 0];
      const files = shown?.files.path === path ? shown.files : new LogNames(path);
      choose(container, files);
      files.read(ended).then(async (answered) => {
        if (answered && shown?.files === files) await choose(shown.container, files).read(ended);
        draw();
      });
    },

    /** @param {import("../lib/wire.js").App} app */
    card(app) {
      if (!shown) {
        return card("Logs", null, app.finishedTime
          ? empty("No logs", "The application ended before it was given a container.")
          : empty("No logs yet", "They appear here as soon as its first container starts."));
      }
      const { container, files, name, tail } = shown;
      const other = files.names.find((n) => n !== name);
      const choices = [...new Set([...all.slice(0, maxContainers), container])]
        .map((c) => [c.containerId, `${containerName(c)}, attempt ${Number(c.containerId.split("_").at(-2))}`]);
      return card("Logs",
        [
          all.length > 1 && select(
            { "aria-label": "Container", onchange: (event) => navigateWith({ container: event.target.value }) }, container.containerId, choices),
          tabs("Log", "log", files.names.map((n) => [n, n])),
          tail.chunks.length > 0 && button("Download", () => download(tail.path, `${container.containerId}.${name}.log`), "small"),
        ],
        tail.problem && h("p.note.bad", null, tail.problem),
        tail.chunks[0]?.start > 0 && h("p.quiet", null, "This is the end of the log. Download it to read all that the node keeps."),
        tail.chunks.length > 0
          ? h("div.log", { key: tail.path, tabindex: 0, role: "region", "aria-label": name },
            h("pre", null, tail.chunks.map(({ start, text }) => h("span", { key: start }, text))))
          : tail.loaded &&
            empty(`Nothing on ${name}${container.finishedTime ? "" : " yet"}`, other ? `Try ${other}.` : "It is the container's only log."));
    },
  };
}

/** @param {string} path @param {string} fileName */
async function download(path, fileName) {
  try {
    let part = await readLog(path, 0);
    const [parts, end] = [[part.data], part.size];
    while (part.data.byteLength && part.start + part.data.byteLength < end) {
      part = await readLog(path, part.start + part.data.byteLength);
      parts.push(part.data);
    }
    const url = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
    h("a", { href: url, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  } catch (error) {
    toast(messageOf(error));
  }
}
