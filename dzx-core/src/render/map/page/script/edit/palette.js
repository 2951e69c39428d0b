// Adds an actor or another entry: it is chosen from a list, and then placed with a click.

import { styleOf } from "dzx/data/index.js";
import { byId, element, icon } from "dzx/dom.js";
import { Listbox, filtered } from "dzx/edit/combobox.js";
import { ask } from "dzx/edit/server.js";
import { act, edit } from "dzx/edit/sync.js";
import { addShortcuts } from "dzx/keys.js";
import { kindIcon, rowText } from "dzx/panel/rows.js";
import { complain, say } from "dzx/panel/status.js";
import { state, update } from "dzx/state.js";
import { dotted, minus, remembered } from "dzx/util.js";
import { currentView } from "dzx/views.js";

const [dialog, search] = [byId("palette", HTMLDialogElement), byId("palette-search", HTMLInputElement)];

/** @type {(stage: string) => Promise<Offer[]>} What the retail game never places comes last. */
const offersFor = remembered(async (stage) => {
  /** @type {Offer[]} */
  const offers = await ask("palette", { stage });
  return offers.sort((a, b) => Number(b.isUsual) - Number(a.isUsual) || a.title.localeCompare(b.title));
});
/** @type {Offer[]} */
let offers = [];
/** @type {Offer[]} The latest first. */
let recent = [];

/** @type {Listbox<Offer>} */
const list = new Listbox(byId("offers"), search, {
  row: (it) => [kindIcon(styleOf(it)), rowText(it.title || (it.actor ?? ""), dotted([it.actor ?? it.chunk, !it.isUsual && "unused"]))],
  pick: choose,
  show: (it) => (byId("offer-doc").textContent = it?.doc ?? ""),
});

function fill() {
  const all = [...new Set([...recent.filter((it) => offers.includes(it)), ...offers])];
  // Of those that fit, one that the stage already has is most often meant, and then the plainest title.
  const [text, present] = [search.value.trim().toLowerCase(), new Set(state.stage.marks.map((mark) => mark.name))];
  const rank = (/** @type {Offer} */ { title, actor, isUsual }) =>
    (title.toLowerCase().includes(text) ? title.length : 200) + (present.has(actor ?? "") ? 0 : 50) + (isUsual ? 0 : 200);
  if (text) all.sort((a, b) => rank(a) - rank(b));
  const fitting = (/** @type {string} */ words) => filtered(all, words, (it) => [it.title, it.actor ?? it.chunk, styleOf(it).title]);
  const whole = fitting(text);
  // The user may know it by another name, as a floor switch for a floor button.
  list.fill(whole.length > 0 ? whole : [...new Set(text.split(/\s+/).flatMap(fitting))], 0);
}

async function openPalette() {
  search.value = "";
  dialog.showModal();
  dialog.ariaBusy = "true";
  offers = await offersFor(state.stage.id).catch((error) => (complain(error), []));
  dialog.ariaBusy = "false";
  fill();
}

/** Where one floor serves all rooms, the nearest entry tells the room. */
function roomAt(/** @type {Spot} */ { pos, room }) {
  const away = (/** @type {Placed} */ mark) => Math.hypot(...minus(mark.pos, pos));
  const roomed = state.marks.filter((mark) => mark.chunk.file.room !== null);
  return room ?? state.room ?? roomed.sort((a, b) => away(a) - away(b)).at(0)?.chunk.file.room;
}

/** @param {Offer} offer */
function choose(offer) {
  const { title, actor, chunk, hasPos } = offer;
  /** @type {(room: number | null | undefined, pos?: Position) => Action} */
  const addition = (room, pos) => edit(`new ${actor ?? title}`, { type: "add", chunk, title, actor, room, layer: state.layer, pos });
  recent = [offer, ...recent.filter((it) => it !== offer)].slice(0, 8);
  dialog.close();
  currentView().element.focus();
  if (!hasPos) return void act(() => addition(state.room ?? state.selected.at(0)?.chunk.file.room ?? state.pin?.room));
  const placing = (/** @type {Spot} */ spot, /** @type {boolean} */ keep) => {
    if (!keep) update({ placing: undefined });
    void act(() => addition(roomAt(spot), spot.pos), () => [spot.hasFloor ? "" : "No floor is known there, so check its height.", []]);
  };
  update({ placing });
  say(`Click where it goes: ${title || actor}. Hold Shift to place several; Escape cancels.`);
}

export function startPalette() {
  byId("tools").append(element("button", { id: "add", className: "primary", title: "Add an actor or another entry (N)", onclick: openPalette }, icon("add"), "Add"));
  addShortcuts({ does: "Add an actor or another entry", shown: "N, then a click or Enter", keys: { n: openPalette, Insert: openPalette } });
  search.oninput = fill;
  search.addEventListener("keydown", (event) => list.key(event));
  dialog.onclick = (event) => event.target === dialog && dialog.close();
}
