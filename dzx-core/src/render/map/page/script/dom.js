// Makes elements. Names from files are only ever text nodes.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {T} */ (found);
}

/** @type {(children: Child[]) => (Node | string)[]} */
export const present = (children) => children.flatMap((child) => (child ? [child] : []));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...present(children));
  return made;
}

/** @param {Record<string, string>[]} paths The attributes of each. */
export function picture(...paths) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "-10 -10 20 20");
  svg.ariaHidden = "true";
  for (const attributes of paths) {
    const path = svg.appendChild(document.createElementNS(namespace, "path"));
    for (const [name, value] of Object.entries(attributes)) path.setAttribute(name, value);
  }
  return svg;
}

const ICONS = {
  add: "M-5 0h10M0-5v10",
  close: "M-4-4l8 8M4-4l-8 8",
  copy: "M-2-2h8v8h-8zM-6 2v-8h8",
  down: "M-4-2l4 4 4-4",
  floor: "M0-7v9M-4-2l4 4 4-4M-7 6h14",
  play: "M-4-6l10 6-10 6z",
  redo: "M3-6l4 4-4 4M7-2h-9a4 4 0 0 0 0 8h3",
  remove: "M-6-4h12M-2-4v-2h4v2M-4.5-4l.7 10h7.6l.7-10",
  undo: "M-3-6l-4 4 4 4M-7-2h9a4 4 0 0 1 0 8h-3",
};

/** @param {keyof typeof ICONS} name */
export const icon = (name) => picture({ d: ICONS[name], class: "stroke" });

/** @type {(name: keyof typeof ICONS, label: string, onclick: () => void) => HTMLButtonElement} */
export const iconButton = (name, label, onclick) => element("button", { className: "icon", title: label, ariaLabel: label, onclick }, icon(name));

/** @type {(text: string, onclick: () => void) => HTMLButtonElement} */
export const linkButton = (text, onclick) => element("button", { className: "link", onclick }, text);

export const small = (/** @type {string} */ text) => element("small", {}, text);
export const item = (/** @type {Child[]} */ ...children) => element("li", {}, ...children);

/** @type {(title: string, items: Node[]) => HTMLElement | undefined} */
export const section = (title, items) =>
  items.length > 0 ? element("section", {}, element("h2", {}, title), element("ul", {}, ...items)) : undefined;

/** Whether a key that is pressed here is text. */
export const takesText = (/** @type {EventTarget | null} */ target) =>
  target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type !== "checkbox");

let pointerUp = Promise.resolve();
addEventListener("pointerdown", (event) => {
  if (event.target instanceof HTMLCanvasElement || event.target instanceof HTMLSelectElement) return;
  pointerUp = new Promise((done) => {
    for (const name of ["pointerup", "pointercancel", "blur"]) addEventListener(name, () => setTimeout(done), { once: true });
  });
});

/** Waits for a press to end. A button that is replaced while it is held would never be clicked. */
export const released = () => pointerUp;
