// The height of the floor, from the triangles that dzx found could be stood on.

import { index } from "dzx/data/index.js";
import { currentStorey, showsRoom, state } from "dzx/state.js";
import { distance, flat } from "dzx/util.js";

/** @typedef {{height: number, isVoid: boolean, room: number | null}} Floor */

/** A floor that is within this of another's height goes on from it. */
const STEP = 300;
/** An actor may be sunk this far into the floor that it stands on. */
const SUNK = 50;

/** The meshes hold no finer heights than this gives. */
const roundedHeight = (/** @type {number} */ height) => Math.round(height * index.parts[1]) / index.parts[1];

/**
 * Every floor at a place in the rooms that are shown, the highest first.
 * @param {Point} place
 */
export function floorsAt([x, z]) {
  /** @type {Floor[]} */
  const found = [];
  for (const { vertices, triangles, isVoid, room, bounds: [low, high] } of state.ground.meshes()) {
    if (x < low[0] || x > high[0] || z < low[1] || z > high[1] || !showsRoom(room)) continue;
    /** @type {(from: number, to: number) => number} Twice the area between an edge and the place. */
    const weight = (from, to) =>
      (vertices[to + 2] - vertices[from + 2]) * (x - vertices[from]) - (vertices[to] - vertices[from]) * (z - vertices[from + 2]);
    for (let at = 0; at < triangles.length; at += 3) {
      const a = 3 * triangles[at], b = 3 * triangles[at + 1], c = 3 * triangles[at + 2];
      const u = weight(b, c), v = weight(c, a), w = weight(a, b);
      if (u < 0 || v < 0 || w < 0 || !(u + v + w > 0)) continue;
      const height = roundedHeight((u * vertices[a + 1] + v * vertices[b + 1] + w * vertices[c + 1]) / (u + v + w));
      if (!found.some((it) => Math.abs(it.height - height) < 0.015)) found.push({ height, isVoid, room });
    }
  }
  return found.sort((a, b) => b.height - a.height);
}

/** The floors at a place that the chosen storey does not cut away. */
const shownFloorsAt = (/** @type {Point} */ place) => floorsAt(place).filter((it) => it.height < (currentStorey()?.top ?? Infinity));

/** @type {(pos: Position) => Floor | undefined} The floor that something there stands on, or flies over. */
export const floorUnder = (pos) => floorsAt(flat(pos)).find((it) => !it.isVoid && it.height <= pos[1] + SUNK);

/**
 * The floor that is seen from above at a place. With none, the height is that of the nearest entry.
 * @type {(place: Point) => Spot}
 */
export function spotAt(place) {
  const floor = shownFloorsAt(place).at(0);
  if (floor) return { pos: [place[0], floor.height, place[1]], room: floor.room, hasFloor: true };
  const away = (/** @type {Placed} */ mark) => distance(flat(mark.pos), place);
  const nearest = state.marks.length > 0 ? state.marks.reduce((a, b) => (away(a) <= away(b) ? a : b)) : undefined;
  return { pos: [place[0], nearest?.pos[1] ?? 0, place[1]], room: nearest?.rooms[0] ?? null, hasFloor: false };
}

/**
 * Where something stands once it has slid to a place: over the floor that is seen there, as far
 * above it as before. What starts under a roof stays under it while its own floor goes on.
 * @type {(from: Position, place: Point) => Position}
 */
export function landing(from, place) {
  const solid = (/** @type {Point} */ where) => shownFloorsAt(where).filter((it) => !it.isVoid);
  const [before, floors] = [floorUnder(from)?.height ?? from[1], solid(place)];
  const isCovered = (solid(flat(from)).at(0)?.height ?? before) > before;
  const after = (isCovered ? floors.findLast((it) => Math.abs(it.height - before) < STEP) : undefined) ?? floors.at(0);
  return [place[0], after ? Math.fround(from[1] + (after.height - before)) : from[1], place[1]];
}
