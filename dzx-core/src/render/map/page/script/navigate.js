// Goes to stages and entries. The page's address holds all that is chosen, so Back and reload keep it.

import { index, summaryOf } from "dzx/data/index.js";
import { keyOf, markAt, refOf } from "dzx/data/stage.js";
import { byId } from "dzx/dom.js";
import { complain, say } from "dzx/panel/status.js";
import { inChosenLayer, inShownRoom, onChosenStorey, select, state, update, watch } from "dzx/state.js";
import { turns } from "dzx/util.js";
import { camera, currentView, fit } from "dzx/views.js";

/** Browsers limit how often the address may change. In milliseconds. */
const PAUSE = 150;
/** More selected entries than this would make the address too long. */
const MOST_KEPT = 20;

/** @type {Source} */
let source;
let timer = 0;
let isTravelling = false;
const startJourney = turns();

function address() {
  const { stage, room, storey, layer, hidden, search, view, selected } = state;
  const parts = { stage: stage.id, room, floor: storey, layer: layer === null ? "none" : layer, hide: [...hidden].join(" "), search, view, camera: currentView().camera() };
  const known = Object.entries(parts).filter(([, value]) => value !== undefined && value !== "").map(([name, value]) => [name, String(value)]);
  return `#${new URLSearchParams([...known, ...selected.slice(0, MOST_KEPT).map((mark) => ["entry", keyOf(refOf(stage, mark))])])}`;
}

function record() {
  clearTimeout(timer);
  if (!isTravelling && state.stage.id && location.hash !== address()) history.replaceState(null, "", address());
}

function recordSoon() {
  clearTimeout(timer);
  timer = setTimeout(record, PAUSE);
}

/**
 * Shows a stage, and then calls `arrive`, unless the user has gone elsewhere meanwhile.
 * @type {(id: string, arrive: (isElsewhere: boolean) => void, isNewPlace: boolean) => Promise<void>}
 */
async function travel(id, arrive, isNewPlace) {
  const [isLatest, isElsewhere] = [startJourney(), id !== state.stage.id];
  if (isNewPlace) record();
  isTravelling = true;
  say("");
  try {
    if (isElsewhere) {
      byId("main").ariaBusy = "true";
      const [stage, ground] = await Promise.all([source.stage(id), source.ground(id)]);
      if (!isLatest()) return;
      const hidden = new Set([...state.hidden].filter((it) => it.startsWith("kind:")));
      const cleared = { room: undefined, storey: undefined, layer: undefined, point: undefined, pin: undefined, placing: undefined };
      update({ stage, ground, hidden, selected: [], preview: new Map(), ...cleared });
    }
    arrive(isElsewhere);
    history[isNewPlace && location.hash !== address() ? "pushState" : "replaceState"](null, "", address());
  } catch (error) {
    complain(error);
    byId("stage", HTMLSelectElement).value = state.stage.id;
  } finally {
    if (isLatest()) {
      isTravelling = false;
      byId("main").ariaBusy = "false";
    }
  }
}

/** @type {(stage: string, room?: number) => Promise<void>} */
export function visitPlace(stage, room) {
  return travel(stage, () => {
    update({ room, selected: state.selected.filter((mark) => room === undefined || mark.rooms.includes(room)) });
    fit();
  }, true);
}

/**
 * Selects an entry and brings it into view, in a way that the browser's Back button undoes.
 * @param {Ref} ref
 */
export function visit(ref) {
  return travel(ref[0], (isElsewhere) => {
    const [mark, room] = [markAt(state.stage, ref), state.room];
    if (mark) reveal(mark, isElsewhere);
    if (isElsewhere || room !== state.room) fit();
    select(mark ? [mark] : []);
    if (mark?.pos) currentView().centre(mark.pos);
  }, true);
}

/**
 * Undoes whatever choice hides an entry.
 * @param {Mark} mark
 */
export function reveal(mark, choosesRoom = false) {
  const own = [`kind:${mark.kind}`, `layer:${mark.chunk.layer}`, ...mark.rooms.map((room) => `room:${room}`)];
  const room = mark.rooms.find((it) => state.stage.rooms.some(([known]) => known === it));
  update({
    hidden: own.some((it) => state.hidden.has(it)) ? new Set([...state.hidden].filter((it) => !own.includes(it))) : state.hidden,
    room: choosesRoom || (state.room !== undefined && !inShownRoom(mark)) ? room : state.room,
    layer: inChosenLayer(mark) ? state.layer : undefined,
    storey: onChosenStorey(mark) ? state.storey : undefined,
  });
}

function followAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const numberIn = (/** @type {string} */ name) => (/^\d+$/.test(parts.get(name) ?? "") ? Number(parts.get(name)) : undefined);
  const named = summaryOf(parts.get("stage") ?? "");
  return travel(named?.id ?? index.start.stage, () => {
    const room = named ? numberIn("room") : index.start.room;
    update({
      room: state.stage.rooms.find(([known]) => known === room)?.[0],
      storey: numberIn("floor"),
      layer: parts.get("layer") === "none" ? null : numberIn("layer"),
      hidden: new Set(parts.get("hide")?.split(" ")),
      search: parts.get("search") ?? "",
      view: parts.get("view") ?? "map",
    });
    select(parts.getAll("entry").flatMap((key) => state.stage.byKey.get(key) ?? []));
    const numbers = (parts.get("camera") ?? "").split(",").map(parseFloat);
    if (numbers.length === currentView().camera().length && numbers.every(Number.isFinite)) currentView().setCamera(numbers);
    else fit();
  }, false);
}

/** @param {Source} chosen */
export function startNavigation(chosen) {
  source = chosen;
  watch(["room", "storey", "layer", "hidden", "view"], record);
  watch(["search", "selected"], recordSoon);
  camera.addEventListener("move", recordSoon);
  addEventListener("popstate", followAddress);
  addEventListener("beforeunload", record);
  return followAddress();
}
