// @ts-check
// Builds DOM nodes, and updates the document to match. A string is always text.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | unknown[]} Child */
/**
 * Attributes. A name that begins with "on" takes a handler, and style takes an object.
 * key identifies an element across renders, so that it is reused when the list around it changes.
 * @typedef {Record<string, PropValue>} Props
 * @typedef {string | number | boolean | null | undefined | Record<string, string | number> | ((event: any) => unknown)} PropValue
 */

const svgTags = new Set(["svg", "path"]);

/** @type {WeakMap<Node, Record<string, unknown>>} */
const handlers = new WeakMap();

/**
 * @param {string} spec a tag and its classes, as in "p.note.quiet"
 * @param {Props | null} [props]
 * @param {...Child} children
 */
export function h(spec, props, ...children) {
  const [tag, ...classes] = spec.split(".");
  const el = /** @type {HTMLElement} */ (
    svgTags.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag)
  );
  /** @type {Record<string, unknown>} */
  const on = {};
  for (const [name, value] of Object.entries(props ?? {})) {
    if (value === false || value === null || value === undefined) continue;
    if (name.startsWith("on")) on[name] = value;
    else if (name === "style") for (const [k, v] of Object.entries(value)) el.style.setProperty(k, String(v));
    else if (name === "class") classes.push(String(value));
    else el.setAttribute(name === "key" ? "data-key" : name, value === true ? "" : String(value));
  }
  if (classes.length) el.setAttribute("class", classes.join(" "));
  setHandlers(el, on);
  for (const node of nodes(children)) el.append(node);
  return el;
}

/** @param {Node} el @param {Record<string, unknown>} on */
function setHandlers(el, on) {
  for (const name of Object.keys(handlers.get(el) ?? {})) Reflect.set(el, name, null);
  Object.assign(el, on);
  handlers.set(el, on);
}

/** @param {unknown[]} children @returns {Node[]} */
function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : document.createTextNode(String(child))));
}

/**
 * Makes the children of parent equal to those given. It changes only what differs,
 * so focus, selected text and scroll positions survive a refresh.
 * @param {Element} parent
 * @param {...Child} children
 */
export function render(parent, ...children) {
  const unused = Map.groupBy(parent.childNodes, matchKey);
  const wanted = nodes(children).map((fresh) => {
    const old = unused.get(matchKey(fresh))?.shift();
    if (old) update(old, fresh);
    return old ?? fresh;
  });
  for (const old of [...unused.values()].flat()) old.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node} node */
function matchKey(node) {
  return node instanceof Element ? `${node.nodeName} ${node.classList[0]} ${node.getAttribute("data-key")}` : node.nodeName;
}

/** @param {Node} old @param {Node} fresh */
function update(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    const [text, { data }] = /** @type {Text[]} */ ([old, fresh]);
    if (!data.startsWith(text.data)) text.data = data;
    else if (data.length > text.length) text.appendData(data.slice(text.length)); // keeps a selection in a growing log
    return;
  }
  const value = Reflect.get(fresh, "value"); // read first: rendering moves a select's options out of it
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The Content-Security-Policy refuses the style attribute, but not the object.
    if (name === "style") /** @type {HTMLElement} */ (old).style.cssText = value;
    else old.setAttribute(name, value);
  }
  setHandlers(old, handlers.get(fresh) ?? {});
  render(old, [...fresh.childNodes]);
  if ((old instanceof HTMLInputElement || old instanceof HTMLSelectElement) && old.value !== value) old.value = value;
}

/** Returns one of the elements of index.html. @param {string} id */
export function elementById(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
