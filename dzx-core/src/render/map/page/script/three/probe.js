// What is under a pixel: the thing that is seen there, and the floor or wall that it stands for.

import { camera, nearLimit, rayThrough } from "dzx/three/camera.js";
import { LEEWAY } from "dzx/three/glyphs.js";
import { raycast } from "dzx/three/raycast.js";
import { UP, along, length, times, unit } from "dzx/three/vector.js";
import { minus } from "dzx/util.js";

/** A model and its collision may lie this far apart. */
const SLACK = 150;
/** The least upward part of the normal of a floor. The games' players slide off anything steeper. */
const FLOOR = 0.5;
/** What is dropped on a wall lands this far in front of it. */
const CLEARANCE = 40;

/**
 * @param {() => {drawn: Shown[], collision: Shown[]}} parts
 * @param {() => Scene} scene
 */
export function makeProbe(parts, scene) {
  const top = () => scene().storey?.top ?? Infinity;
  const solid = () => parts().collision.filter(({ part }) => part.material.isSolid);
  /** Leaves and bars are mostly holes, so they hide nothing. */
  const opaque = () => parts().drawn.filter(({ part: { material }, opacity }) => opacity === 1 && !material.isBlended && !material.cutoff);

  const seenAt = (/** @type {Point} */ pixel) => raycast(opaque(), rayThrough(pixel), top(), nearLimit());

  /** The collision of what is seen, and not an unseen barrier before it or a floor hidden behind it. */
  function surfaceAt(/** @type {Point} */ pixel) {
    const [ray, seen] = [rayThrough(pixel), seenAt(pixel)];
    if (!seen) return raycast(solid(), ray, top(), nearLimit());
    const slack = SLACK / Math.max(Math.abs(ray.direction[1]), 0.25);
    const close = raycast(solid(), ray, top(), Math.max(seen.distance - slack, 0), seen.distance + slack);
    return close ?? floorBelow(seen) ?? seen;
  }

  /** @type {(hit: Hit) => Hit | undefined} */
  const floorBelow = ({ pos, normal }) => raycast(solid(), { from: along(pos, normal, CLEARANCE), direction: times(UP, -1) }, top());

  /**
   * With nothing there, the place is on the level plane at `height`.
   * @type {(hit: Hit | undefined, pixel: Point, height: number) => Spot}
   */
  function spotOf(hit, pixel, height) {
    const { from, direction } = rayThrough(pixel);
    const toPlane = (height - from[1]) / direction[1];
    const pos = hit?.pos ?? along(from, direction, toPlane > 0 && toPlane < 50 * camera.distance ? toPlane : camera.distance);
    const hasFloor = hit?.shown.part.material.isSolid === true;
    const [x, z] = [Math.round(pos[0]), Math.round(pos[2])];
    // On a slope, the whole numbers beside the hit have another height.
    const rise = hit && hit.normal[1] >= FLOOR ? ((pos[0] - x) * hit.normal[0] + (pos[2] - z) * hit.normal[2]) / hit.normal[1] : 0;
    return { pos: [x, Math.round(100 * (pos[1] + rise)) / 100, z], room: hit?.shown.room ?? null, hasFloor };
  }

  const usualHeight = () => scene().handles?.pivot[1] ?? scene().marks.at(0)?.pos[1] ?? 0;

  return {
    seenAt,
    surfaceAt,
    /** The place on a floor or a wall. */
    spotAt: (/** @type {Point} */ pixel) => spotOf(surfaceAt(pixel), pixel, usualHeight()),
    /** Where something comes to stand that is dropped at a pixel. */
    floorAt(/** @type {Point} */ pixel) {
      const hit = surfaceAt(pixel);
      return spotOf(hit && hit.normal[1] < FLOOR ? (floorBelow(hit) ?? hit) : hit, pixel, usualHeight());
    },
    /** Whether an entry's sign there is drawn. */
    isSeen(/** @type {Position} */ pos) {
      const offset = minus(pos, camera.eye);
      return !raycast(opaque(), { from: camera.eye, direction: unit(offset) }, top(), nearLimit(), length(offset) * (1 - LEEWAY.share) - LEEWAY.units);
    },
  };
}

/** @typedef {ReturnType<typeof makeProbe>} Probe */
