// The rows of the side lists. A list is one stop for Tab, and the arrows move within it.

import { index, styleOf } from "dzx/data/index.js";
import { refOf } from "dzx/data/stage.js";
import { element, linkButton, picture, small } from "dzx/dom.js";
import { visit } from "dzx/navigate.js";
import { select, state } from "dzx/state.js";
import { circle } from "dzx/top/brush.js";
import { LEVELS } from "dzx/top/marks.js";
import { dotted } from "dzx/util.js";

const PAGE = 200;

/** @type {WeakMap<Element, Mark>} */
const marksOfRows = new WeakMap();

export const kindIcon = (/** @type {KindStyle} */ style) => picture({ d: style.glyph, fill: style.colour, stroke: "#fff" });

export const signIcon = (/** @type {{sign: string, colour: string}} */ { sign, colour }) =>
  picture({ d: circle(7), fill: colour }, { d: sign, fill: "none", stroke: "#fff", "stroke-width": "1.7" });

/** @type {(name: string | undefined) => SVGElement | undefined} The sign of a change, or of a finding's level. */
export function signNamed(name) {
  const sign = index.changes.find((it) => it.change === name) ?? LEVELS.find((it) => it.level === name);
  return sign && signIcon(sign);
}

/** @type {(onclick: (event: MouseEvent) => void, ...children: import("dzx/dom.js").Child[]) => HTMLElement} */
export const row = (onclick, ...children) => element("button", { className: "row", tabIndex: -1, onclick }, ...children);

/** @type {(name: string, words: string) => HTMLElement} */
export const rowText = (name, words) => element("span", { title: dotted([name, words]) }, name, " ", small(words === name ? "" : words));

/** What to say of a mark beside its name. A chunk's title says nothing new of `Exit 0`. */
export const wordsFor = (/** @type {Mark} */ { label, title, chunk }) => label ?? (title === chunk.title ? "" : title);

/** @type {(stage: Stage, mark: Mark, where?: string) => HTMLElement} */
export function markRow(stage, mark, where) {
  const onclick = (/** @type {MouseEvent} */ event) => {
    if (stage.id !== state.stage.id || !(event.shiftKey || event.ctrlKey || event.metaKey)) return void visit(refOf(stage, mark));
    select(state.selected.includes(mark) ? state.selected.filter((it) => it !== mark) : [...state.selected, mark]);
  };
  const level = LEVELS.find((it) => mark.findings?.some(({ level }) => level === it.level))?.level;
  const made = row(onclick, kindIcon(styleOf(mark)), rowText(mark.name, dotted([wordsFor(mark), where])), signNamed(level), signNamed(mark.change));
  made.ariaCurrent = String(state.selected.includes(mark));
  marksOfRows.set(made, mark);
  return made;
}

/**
 * Rows for the first few items, and a button for more.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} rowOf
 * @returns {HTMLElement[]}
 */
export function paged(items, rowOf, least = 0) {
  const count = Math.max(PAGE, least);
  const more = row(() => {
    const rows = paged(items.slice(count), rowOf);
    more.replaceWith(...rows);
    rows[0].focus();
  }, element("span", { className: "link" }, `Show more of ${items.length - count}`));
  return [...items.slice(0, count).map(rowOf), ...(items.length > count ? [more] : [])];
}

/** @param {HTMLElement} list */
export function markSelectedRows(list) {
  const selected = new Set(state.selected);
  for (const each of list.querySelectorAll(".row")) {
    const mark = marksOfRows.get(each);
    if (mark) each.ariaCurrent = String(selected.has(mark));
  }
  list.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
}

/** @type {(list: HTMLElement) => HTMLElement[]} */
export const rowsOf = (list) =>
  [.../** @type {NodeListOf<HTMLElement>} */ (list.querySelectorAll("summary, .row"))].filter((it) => it.checkVisibility());

/**
 * Replaces the rows of a list, and keeps the focus at its place among them.
 * @type {(list: HTMLElement, rows: Node[]) => void}
 */
export function refill(list, rows) {
  const at = list.contains(document.activeElement) ? rowsOf(list).findIndex((it) => it === document.activeElement) : -1;
  list.replaceChildren(...rows);
  if (at >= 0) (rowsOf(list).at(at) ?? list).focus({ preventScroll: true });
}

/** @type {(list: HTMLElement, above: HTMLElement) => void} */
export function useArrows(list, above) {
  list.addEventListener("keydown", (event) => {
    if (event.shiftKey || event.altKey) return;
    const [rows, { key, target }] = [rowsOf(list), event];
    const at = rows.findIndex((it) => it === target);
    const group = target instanceof HTMLElement ? target.closest("details") : null;
    if (key === "ArrowDown") rows.at(at + 1)?.focus();
    else if (key === "ArrowUp") (rows[at - 1] ?? above).focus();
    else if (key === "Home" || key === "End") rows.at(key === "Home" ? 0 : -1)?.focus();
    else if (group && (key === "ArrowLeft" || key === "ArrowRight")) {
      group.querySelector("summary")?.focus();
      group.open = key === "ArrowRight";
    } else return;
    event.preventDefault();
  });
}

export const linkTo = (/** @type {Link} */ { text, to }) => (to ? linkButton(text, () => visit(to)) : text);

/** `Room 44 · Outset Island`, `Stage file` and so on. */
export function fileTitle(/** @type {{kind?: string | null, room: number | null, path: string}} */ { kind, room, path }, rooms = state.stage.rooms) {
  const what = { Stage: "Stage file", Room: "", Kcl: "Collision", Plc: "Surfaces" }[kind ?? ""] ?? kind;
  return dotted([room !== null && `Room ${room}`, what || rooms.find(([known]) => known === room)?.[1]]) || path.slice(path.lastIndexOf("/") + 1);
}
