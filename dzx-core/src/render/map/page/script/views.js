// Keeps the view that is shown up with the state, and acts on what it reports. See view.d.ts.

import { isPlaced, markAt } from "dzx/data/stage.js";
import { byId, element } from "dzx/dom.js";
import { movable, pivot, posesAfter } from "dzx/gesture.js";
import { complain, say } from "dzx/panel/status.js";
import { currentStorey, select, state, update, watch } from "dzx/state.js";
import { dotted, flat, remembered } from "dzx/util.js";

/** @type {Map<string, {view: () => View, button: HTMLElement}>} */
const views = new Map();
/** @type {View} */
let shown;
/** @type {Mode} */
let mode;

/** Sends `move` as the camera moves. */
export const camera = new EventTarget();
export const currentView = () => shown;

/** @type {ViewEvents} */
const events = {
  select(marks, { toggle, point } = {}) {
    const others = state.selected.filter((mark) => !marks.includes(mark));
    const isIn = others.length + marks.length === state.selected.length;
    say("");
    select(!toggle ? marks : isIn ? others : [...others, ...marks], point);
  },
  pickFloor(spot, { keep = false } = {}) {
    if (state.placing) return state.placing(spot, keep);
    say("");
    if (!keep) update({ selected: [], point: undefined, preview: new Map(), pin: spot });
  },
  hover(over) {
    const place = Array.isArray(over) ? over.map((part, at) => `${(over.length === 2 ? "xz" : "xyz")[at]} ${Math.round(part)}`) : undefined;
    const words = over && !Array.isArray(over) ? dotted([over.name, over.label ?? over.title]) : "";
    byId("hover").textContent = place?.join(", ") ?? words;
  },
  preview: (gesture) => update({ preview: gesture ? posesAfter(gesture) : new Map() }),
  commit: (gesture) => mode.commit(gesture),
  cameraMoved: () => camera.dispatchEvent(new Event("move")),
};

/** @type {(name: string, title: string, make: ViewMaker) => void} */
export function addView(name, title, make) {
  const button = element("button", { onclick: () => switchView(name) }, title);
  const made = remembered(() => make(events));
  views.set(name, { view: () => made(name), button });
  byId("views").append(button);
  byId("views").hidden = views.size < 2;
}

/**
 * Shows another view, or by default the next. It looks at the selection, or else at everything.
 * @param {string} [name]
 */
export function switchView(name) {
  const names = [...views.keys()];
  const before = shown;
  update({ view: name ?? names[(names.indexOf(state.view) + 1) % names.length] });
  if (shown !== before) frameSelection();
  shown.element.focus();
}

function mount() {
  try {
    const view = (views.get(state.view) ?? [...views.values()][0]).view();
    if (view !== shown) byId("view").replaceChildren((shown = view).element);
    // A view that is taken away is not told that the pointer has left it.
    events.hover(undefined);
    for (const [name, { button }] of views) button.ariaPressed = String(name === state.view);
  } catch (error) {
    update({ view: "map" });
    complain(error);
  }
}

/** @type {Pick<Scene, "lit" | "stressed" | "handles">} */
const derived = { lit: new Map(), stressed: undefined, handles: undefined };

function light() {
  /** @type {Map<Mark, string[]>} */
  const access = new Map();
  for (const user of state.flag?.users ?? []) {
    const mark = user.to && markAt(state.stage, user.to);
    if (mark) access.set(mark, [...new Set([...(access.get(mark) ?? []), ...user.access])]);
  }
  derived.lit = new Map([...access].map(([mark, deeds]) => [mark, deedOf(deeds)]));
  derived.stressed = state.flag ? new Set(access.keys()) : state.matches;
}

export const deedOf = (/** @type {string[]} */ access) => access.join(", ").toLowerCase() || "uses";

function placeHandles() {
  const [marks, at] = [movable(), pivot()];
  const isWhole = mode.canEdit && state.point === undefined;
  const canTurn = isWhole && (marks.length > 1 || marks.some((it) => it.canTurn || it.points));
  derived.handles = at && { pivot: at, canTurn, canScale: isWhole && marks.length === 1 && marks[0].canScale };
}

function show() {
  const { stage, ground, marks, regions, rooms, selected, point, preview, pin, area } = state;
  const isPlacing = state.placing !== undefined;
  shown.show({ stage, ground, marks, regions, rooms, selected, point, preview, pin, area, isPlacing, storey: currentStorey(), ...derived });
}

/** Shows where the content of the chosen room is, or of the whole stage. */
export function fit() {
  const [low, high] = (state.room === undefined ? undefined : state.ground.roomBounds[state.room]) ?? state.ground.bounds;
  const isInside = (/** @type {Placed} */ mark) => flat(mark.pos).every((part, axis) => low[axis] <= part && part <= high[axis]);
  const heights = state.marks.filter(isInside).map((mark) => mark.pos[1]).sort((a, b) => a - b);
  const skipped = Math.floor(heights.length / 20);
  shown.frame([low[0], heights.at(skipped) ?? 0, low[1]], [high[0], heights.at(-1 - skipped) ?? 0, high[1]]);
}

export function frameSelection() {
  const places = state.selected.filter(isPlaced).flatMap((mark) => mark.points ?? [mark.pos]);
  if (places.length === 0) return fit();
  const MARGIN = 700;
  /** @type {(pick: (a: number, b: number) => number, margin: number) => Position} */
  const corner = (pick, margin) => {
    const [x, y, z] = places.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1]), pick(a[2], b[2])]);
    return [x + margin, y, z + margin];
  };
  shown.frame(corner(Math.min, -MARGIN), corner(Math.max, MARGIN));
}

/** @param {Mode} chosen */
export function startViews(chosen) {
  mode = chosen;
  mount();
  watch(["view"], mount);
  watch(["stage", "flag", "matches"], light);
  watch(["selected", "point"], placeHandles);
  watch(["view", "marks", "selected", "point", "preview", "flag", "matches", "pin", "area", "placing"], show);
  byId("zoom-in").onclick = () => shown.zoom(1.5);
  byId("zoom-out").onclick = () => shown.zoom(1 / 1.5);
  byId("fit").onclick = fit;
}
