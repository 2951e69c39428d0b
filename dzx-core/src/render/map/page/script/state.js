// What the user has chosen, and what follows from it. Parts of the page watch it, not each other.

import { rankOf } from "dzx/data/index.js";
import { isPlaced } from "dzx/data/stage.js";

export const state = {
  /** @type {Stage} */
  stage: { id: "", files: [], rooms: [], layers: [], marks: [], findings: [], byKey: new Map() },
  /** @type {Ground} */
  ground: { bounds: [[0, 0], [0, 0]], roomBounds: {}, storeys: [], heights: null, regions: [], meshes: () => [] },
  /** @type {number | undefined} */
  room: undefined,
  /** @type {number | undefined} The place of the chosen floor among the ground's storeys. */
  storey: undefined,
  /** @type {number | null | undefined} `null` is only what always loads. */
  layer: undefined,
  /** @type {Set<string>} Such as `kind:Plant`, `room:3` and `layer:2`. */
  hidden: new Set(),
  view: "map",
  search: "",
  /** @type {Set<Mark> | undefined} What the search finds in this stage. */
  matches: undefined,
  /** @type {Mark[]} */
  selected: [],
  /** @type {number | undefined} */
  point: undefined,
  /** @type {Map<Mark, Pose>} */
  preview: new Map(),
  /** @type {{name: string, users: FlagUser[]} | undefined} The flag whose users are lit. */
  flag: undefined,
  /** @type {Spot | undefined} */
  pin: undefined,
  /** @type {Position[][] | undefined} The triangles around the pin that an edit is meant for. */
  area: undefined,
  /** @type {((spot: Spot, keep: boolean) => void) | undefined} What the next click on the floor does. */
  placing: undefined,

  // What the choices leave.
  /** @type {Mark[]} */
  listed: [],
  /** @type {Placed[]} The most important first. */
  marks: [],
  /** @type {Region[]} Those below the chosen floor stay, to be drawn faintly. */
  regions: [],
  /** @type {Set<number>} */
  rooms: new Set(),
};

/** @typedef {typeof state} State */

/** @type {[(keyof State)[], () => void][]} */
const watchers = [];

/**
 * Calls `react` whenever one of these parts has changed.
 * @type {(keys: (keyof State)[], react: () => void) => void}
 */
export function watch(keys, react) {
  watchers.push([keys, react]);
}

/** @param {Partial<State>} changes */
export function update(changes) {
  const before = { ...state };
  const changed = (/** @type {(keyof State)[]} */ keys) => keys.some((key) => state[key] !== before[key]);
  Object.assign(state, changes);
  if (changed(["pin"])) state.area = undefined;
  if (changed(["ground", "room", "storey", "layer", "hidden"]) || `${before.stage.rooms}` !== `${state.stage.rooms}`) {
    state.rooms = new Set(state.stage.rooms.map(([room]) => room).filter(showsRoom));
    state.regions = state.ground.regions.filter(showsRegion);
  }
  if (changed(["stage", "regions"])) {
    state.listed = state.stage.marks.filter(showsMark);
    state.marks = state.listed.filter(isPlaced).sort((a, b) => rankOf(a.kind) - rankOf(b.kind));
  }
  const due = watchers.filter(([keys]) => changed(keys));
  for (const [, react] of due) react();
}

/** @type {() => Storey | undefined} */
export const currentStorey = () => (state.storey === undefined ? undefined : state.ground.storeys[state.storey]);

/** What has no room serves them all. */
export const showsRoom = (/** @type {number | null} */ room) =>
  room === null || (state.room === undefined ? !state.hidden.has(`room:${room}`) : room === state.room);

export const inShownRoom = (/** @type {Mark} */ { rooms }) => rooms.length === 0 || rooms.some(showsRoom);

export const inChosenLayer = (/** @type {Mark} */ { chunk }) => state.layer === undefined || !chunk.layers || chunk.layers.includes(state.layer);

/** @param {Mark} mark */
export function onChosenStorey({ tier }) {
  const storey = currentStorey();
  return !storey || tier === undefined || (storey.first <= tier && tier <= storey.last);
}

/** @param {Mark} mark */
function showsMark(mark) {
  const isHidden = state.hidden.size > 0 && (state.hidden.has(`kind:${mark.kind}`) || state.hidden.has(`layer:${mark.chunk.layer}`));
  return !isHidden && inShownRoom(mark) && inChosenLayer(mark) && onChosenStorey(mark);
}

/** @param {Region} region */
function showsRegion({ room, layer, tier }) {
  const last = currentStorey()?.last ?? Infinity;
  return showsRoom(room) && (layer === null || state.layer === undefined || layer === state.layer) && (tier ?? last) <= last;
}

/** @type {(marks: Mark[], point?: number) => void} */
export function select(marks, point) {
  update({ selected: marks, point, pin: undefined, preview: new Map() });
}
