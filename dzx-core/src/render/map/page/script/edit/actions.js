// What can be done to the selection.

import { refOf } from "dzx/data/stage.js";
import { act, edit } from "dzx/edit/sync.js";
import { floorUnder, floorsAt } from "dzx/floor.js";
import { layersText, movable, posesAfter, remarksOn } from "dzx/gesture.js";
import { addShortcuts } from "dzx/keys.js";
import { select, state } from "dzx/state.js";
import { counted, flat, floatText, minus, plus } from "dzx/util.js";
import { currentView } from "dzx/views.js";

/** @typedef {import("dzx/panel/status.js").Offer} Offer */

/** In degrees. */
const TURN = 15;
const GROWTH = 1.25;
/** How many steps of the view a copy lies from its original. */
const ASIDE = 3;

/** What a mod has removed is shown, but is no longer there to edit. */
export const editable = () => state.selected.filter((mark) => mark.change !== "Removed");
const refsOf = (/** @type {Mark[]} */ marks) => marks.map((mark) => refOf(state.stage, mark));
export const nameOf = (/** @type {Mark[]} */ marks) => (marks.length === 1 ? marks[0].name : `${marks.length} entries`);

/** @type {(mark: Mark, pose?: Partial<Pose>) => object} Only what differs. */
function poseRequest(mark, { pos, heading, scale, points } = {}) {
  const entry = refOf(state.stage, mark);
  return points ? { entry, points } : { entry, pos, scale, heading: heading === mark.heading ? undefined : heading };
}

/** @type {(verb: string, poses: Map<Mark, Partial<Pose>>) => Action | undefined} */
const place = (verb, poses) =>
  poses.size > 0 ? edit(`${verb} of ${nameOf([...poses.keys()])}`, { type: "place", poses: [...poses].map((it) => poseRequest(...it)) }) : undefined;

/**
 * Makes an offer that holds only while the stage is as it is now.
 * @type {(text: string, make: () => Action | undefined) => Offer}
 */
function offer(text, make) {
  const { stage } = state;
  return [text, () => act(() => (state.stage === stage ? make() : undefined))];
}

/**
 * What there is to say once one entry has moved, and what can be done about it.
 * @type {(before: Mark) => [string, Offer[]]}
 */
function remarks(before) {
  const [mark] = movable();
  if (!mark || mark.points || `${mark.pos}` === `${before.pos}`) return ["", []];
  const { floor, room, copies, otherFloors } = remarksOn(before, mark.pos);
  const [x, y, z] = mark.pos;
  const hasFloors = state.ground.meshes().length > 0;
  const words = [
    hasFloors && !floor && "There is no floor under it.",
    room !== undefined && `It now stands in room ${room}, but loads with room ${mark.chunk.file.room}.`,
    copies.length > 0 && `It had ${counted(copies.length, "copy", "copies")} on ${layersText(copies)}.`,
    otherFloors.length > 0 && "There are other floors here.",
  ];
  const offers = otherFloors.slice(0, 4).map(({ height }) =>
    offer(`Put it at y ${floatText(height)}`, () => place("move", new Map([[mark, { pos: [x, height + y - (floor?.height ?? y), z], heading: mark.heading }]]))));
  if (copies.length > 0) offers.unshift(offer("Move those too", () => place("move", new Map(copies.map((copy) => [copy, { pos: mark.pos, heading: copy.heading }])))));
  if (room !== undefined) offers.unshift(offer(`Give it to room ${room}`, () => toRoom([mark], room)));
  return [words.filter(Boolean).join(" "), offers];
}

/** @param {Gesture} gesture */
export function commit(gesture) {
  /** @type {Mark[]} */
  let before = [];
  const make = () => {
    before = movable();
    return place("turn" in gesture ? "turn" : "scale" in gesture ? "scaling" : "move", posesAfter(gesture));
  };
  void act(make, () => (before.length === 1 ? remarks(before[0]) : undefined));
}

export function dropToFloor() {
  /** @type {(pos: Position) => Position} */
  const grounded = (pos) => [pos[0], (floorUnder(pos) ?? floorsAt(flat(pos)).findLast((it) => !it.isVoid))?.height ?? pos[1], pos[2]];
  const pose = (/** @type {Placed} */ { pos, heading, points }) =>
    ({ pos: grounded(pos), heading, points: points?.map((it, at) => (state.point === undefined || state.point === at ? grounded(it) : it)) });
  void act(() => place("drop", new Map(movable().map((mark) => [mark, pose(mark)]))));
}

/** The list of the selected path that holds its points. */
const POINTS = "points";

/** Adds a point to the selected path: halfway from the selected point to the next, or beyond the last. */
export function addPoint() {
  let after = 0;
  const make = () => {
    const [path] = editable();
    if (!path?.points) return undefined;
    after = state.point ?? path.points.length - 1;
    const [at, next] = [path.points[after], path.points[after + 1] ?? (path.isClosed && after > 0 ? path.points[0] : undefined)];
    const [dx, dy, dz] = (next ? minus(next, at) : minus(at, path.points[after - 1] ?? minus(at, [400, 0, 0]))).map((it) => Math.round(it / 2));
    return edit(`new point of ${path.name}`, { type: "addItem", entry: refOf(state.stage, path), items: [], list: POINTS, after, pos: plus(at, [dx, dy, dz]) });
  };
  void act(make, () => select(state.selected, after + 1));
}

export function duplicate() {
  if (state.point !== undefined) return addPoint();
  void act(() => {
    const [marks, poses] = [editable(), posesAfter({ slide: currentView().step([ASIDE, 0]) })];
    return marks.length > 0 ? edit(`copy of ${nameOf(marks)}`, { type: "duplicate", poses: marks.map((mark) => poseRequest(mark, poses.get(mark))) }) : undefined;
  });
}

export function remove() {
  let what = "";
  const make = () => {
    const [marks, { point }] = [editable(), state];
    what = point === undefined ? nameOf(marks) : `point ${point} of ${nameOf(marks)}`;
    return marks.length > 0 ? edit(`removal of ${what}`, { type: "remove", entries: refsOf(marks), items: point === undefined ? [] : [[POINTS, point]] }) : undefined;
  };
  void act(make, () => [`Removed ${what}.`, [offer("Undo", () => ({ type: "undo" }))]]);
}

/** @param {number | null} layer */
export function setLayer(layer) {
  return act(() => {
    const marks = editable().filter((mark) => mark.chunk.canLayer && mark.chunk.layer !== layer);
    return marks.length > 0 ? edit(`new layer of ${nameOf(marks)}`, { type: "setLayer", entries: refsOf(marks), layer }) : undefined;
  });
}

/** @type {(marks: Mark[], room: number | null) => Action | undefined} */
const toRoom = (marks, room) => (marks.length > 0 ? edit(`new room of ${nameOf(marks)}`, { type: "setRoom", entries: refsOf(marks), room }) : undefined);

export const setRoom = (/** @type {number | null} */ room) => act(() => toRoom(editable().filter((mark) => mark.chunk.file.room !== room), room));

export function startActions() {
  const raise = (/** @type {number} */ sign) => () => commit({ move: [0, sign * Math.round(Math.hypot(...currentView().step([1, 0]))), 0] });
  const grow = (/** @type {number} */ by) => () => commit({ scale: [by, by, by] });
  addShortcuts(
    { does: "Raise, lower", shown: "Shift with Page Up, Page Down", keys: { "Shift+PageUp": raise(1), "Shift+PageDown": raise(-1) } },
    { does: "Drop onto the floor", shown: "G", keys: { g: dropToFloor } },
    { does: "Turn", shown: "Drag the round knob; [ and ]", keys: { "[": () => commit({ turn: TURN }), "]": () => commit({ turn: -TURN }) } },
    { does: "Scale", shown: "Drag the square knob; { and }", keys: { "{": grow(1 / GROWTH), "}": grow(GROWTH) } },
    { does: "Go along a path's points", shown: ", and .", keys: { ",": () => stepAlong(-1), ".": () => stepAlong(1) } },
    { does: "Duplicate, or add a point", shown: "Ctrl+D", keys: { "Control+d": duplicate } },
    { does: "Delete", shown: "Delete", keys: { Delete: remove, Backspace: remove } },
  );
}

/** @param {number} by */
function stepAlong(by) {
  const count = state.selected.length === 1 ? (state.selected[0].points?.length ?? 0) : 0;
  if (count > 0) select(state.selected, ((state.point ?? (by > 0 ? -1 : 0)) + by + count) % count);
}
