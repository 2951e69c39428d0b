// Lists to choose from by typing and with the arrows.

import { byId, element } from "dzx/dom.js";
import { rowText } from "dzx/panel/rows.js";
import { turns } from "dzx/util.js";

const MOST_SHOWN = 300;

/**
 * The items whose words hold all those of `text`: first those that are just that, then those that start with it.
 * @template T
 * @param {T[]} items
 * @param {string} text
 * @param {(item: T) => string[]} wordsOf
 */
export function filtered(items, text, wordsOf) {
  const whole = text.trim().toLowerCase();
  const ranked = items.map((item) => {
    const own = wordsOf(item).map((it) => it.toLowerCase());
    const fits = whole.split(/\s+/).every((word) => own.some((it) => it.includes(word)));
    const isWord = own.some((it) => ` ${it} `.includes(` ${whole} `));
    return { item, rank: !fits ? -1 : own.includes(whole) ? 0 : isWord ? 1 : own.some((it) => it.startsWith(whole)) ? 2 : 3 };
  });
  return whole ? ranked.filter((it) => it.rank >= 0).sort((a, b) => a.rank - b.rank).map((it) => it.item) : items;
}

/**
 * A list whose focus stays in a box of text.
 * @template T
 */
export class Listbox {
  /** @type {T[]} */
  items = [];
  at = -1;

  /**
   * @param {HTMLElement} list
   * @param {HTMLElement} input
   * @param {{row(item: T): (Node | string)[], pick(item: T): void, show(item: T | undefined): void}} hooks
   */
  constructor(list, input, hooks) {
    this.list = list;
    this.input = input;
    this.hooks = hooks;
  }

  /** @type {(items: T[], at: number) => void} */
  fill(items, at) {
    this.items = items.slice(0, Math.max(MOST_SHOWN, at + 20));
    const rows = this.items.map((item, place) => {
      const [onclick, onpointermove] = [() => this.hooks.pick(item), () => this.hooks.show(item)];
      return element("div", { id: `${this.list.id}-${place}`, className: "row", role: "option", onclick, onpointermove }, ...this.hooks.row(item));
    });
    const rest = items.length > rows.length ? `Type to find ${items.length - rows.length} more.` : items.length === 0 ? "Nothing fits." : "";
    this.list.replaceChildren(...rows, element("p", { className: "empty" }, rest));
    this.list.onmousedown = (event) => event.preventDefault();
    this.list.scrollTop = 0;
    this.highlight(at);
  }

  /** @param {number} at */
  highlight(at) {
    this.list.children[this.at]?.removeAttribute("aria-selected");
    this.at = at < this.items.length ? at : -1;
    const row = this.list.children[this.at];
    row?.setAttribute("aria-selected", "true");
    row?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", row?.id ?? "");
    this.hooks.show(this.items[this.at]);
  }

  /**
   * Says whether it took the key.
   * @param {KeyboardEvent} event
   */
  key(event) {
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
    if (by) this.highlight(Math.min(Math.max(this.at + by, 0), this.items.length - 1));
    else if (event.key === "Enter" && this.at >= 0) this.hooks.pick(this.items[this.at]);
    else return false;
    event.preventDefault();
    return true;
  }
}

const popup = byId("choices");
const startOpening = turns();
/** @type {Listbox<Choice> | undefined} */
let open;

export const isOpening = () => popup.ariaBusy === "true";

export function closeChoices() {
  startOpening();
  popup.togglePopover(false);
  popup.ariaBusy = "false";
  if (open) open.input.ariaExpanded = "false";
  open = undefined;
}

/** @type {(event: KeyboardEvent) => boolean} Whether the open list took the key. */
export function choicesKey(event) {
  if (!open || event.key !== "Escape") return open?.key(event) ?? false;
  event.preventDefault();
  closeChoices();
  return true;
}

/** Text needs no quotes in a form. */
const unquoted = (/** @type {Choice} */ { value }) => value.replace(/^"([^"\\]*)"$/, "$1");

/**
 * Opens the list of values under a box of text. It holds those that fit what has been typed.
 * @param {HTMLInputElement} input
 * @param {Promise<Choice[]>} choices
 * @param {{pick(text: string): void, explain(choice: Choice): void}} hooks
 */
export async function openChoices(input, choices, { pick, explain }) {
  const isLatest = startOpening();
  popup.ariaBusy = "true";
  const all = await choices.catch(() => []);
  if (!isLatest()) return;
  if (document.activeElement !== input || all.length === 0) return closeChoices();
  const { top, bottom, right } = input.getBoundingClientRect();
  const isAbove = innerHeight - bottom < 300 && top > 300;
  Object.assign(popup.style, {
    top: isAbove ? "auto" : `${bottom + 2}px`,
    bottom: isAbove ? `${innerHeight - top + 2}px` : "auto",
    right: `${Math.max(innerWidth - right - 30, 8)}px`,
  });
  popup.togglePopover(true);
  popup.ariaBusy = "false";
  input.ariaExpanded = "true";
  /** @type {Listbox<Choice>} */
  const list = new Listbox(popup, input, { row: (it) => [rowText(unquoted(it), it.label === it.value ? "" : it.label)], pick: (it) => pick(unquoted(it)), show: (it) => it && explain(it) });
  const isTyped = input.value !== input.defaultValue;
  const items = isTyped ? filtered(all, input.value, (it) => [unquoted(it), it.label]) : all;
  const exact = items.findIndex((it) => unquoted(it) === input.value);
  // A number means itself, even if it is part of a longer one.
  list.fill(items, exact < 0 && isTyped && Number.isNaN(Number(input.value)) ? 0 : exact);
  open = list;
}
