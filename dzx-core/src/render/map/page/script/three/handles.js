// The handles that move, turn and scale the selection. They keep one size on the screen.

import { REACH, SNAP } from "dzx/pointer.js";
import { depthOf, focalLength, pixelOf, project, rayThrough } from "dzx/three/camera.js";
import { ring } from "dzx/three/shapes.js";
import { along, clamp, dot, turned } from "dzx/three/vector.js";
import { distance, minus } from "dzx/util.js";

/**
 * @typedef {object} Handle
 * @property {"move" | "turn" | "scale"} action
 * @property {number} axis 0 is x, 1 is y and 2 is z.
 * @property {Position} direction
 * @property {Point[]} line What is drawn and can be taken hold of. Its knob is at the end.
 */

// In pixels from the pivot.
const [ARROW_START, ARROW_END, RING, KNOB] = [22, 90, 60, 115];
/** A move goes in steps of so many units while Shift is held. */
const GRID = 50;

/** @type {Position[]} */
const AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

export const nameOf = (/** @type {Handle} */ { action, axis }) => `${action} ${"xyz"[axis]}`;

/** @type {(scene: Scene) => number} */
const headingOf = ({ selected }) => (selected.length === 1 ? (selected[0].heading ?? 0) : 0);

/**
 * @param {Scene} scene
 * @returns {Handle[]}
 */
export function handlesOf(scene) {
  const { handles, selected } = scene;
  const centre = handles && pixelOf(handles.pivot);
  if (!handles || !centre) return [];
  const unitsPerPixel = depthOf(handles.pivot) / focalLength();
  /** @type {(direction: Position, pixels: number) => Point} */
  const at = (direction, pixels) => project(along(handles.pivot, direction, pixels * unitsPerPixel));
  /** @type {Handle[]} */
  const all = AXES.map((direction, axis) => ({ action: "move", axis, direction, line: [at(direction, ARROW_START), at(direction, ARROW_END)] }));
  for (const axis of !handles.canScale ? [] : selected[0].volume ? [0, 1, 2] : [1]) {
    // The level ones point away from the arrows.
    const direction = turned(AXES[axis], headingOf(scene) + 180);
    all.push({ action: "scale", axis, direction, line: [at(direction, axis === 1 ? KNOB : ARROW_END)] });
  }
  // One that points at the camera could only be dragged wildly.
  const usable = all.filter(({ line }) => distance(line[line.length - 1], centre) > ARROW_START);
  const line = ring(48).map(([x, z]) => at(turned([x, 0, z], headingOf(scene)), RING));
  return handles.canTurn ? [...usable, { action: "turn", axis: 1, direction: AXES[1], line }] : usable;
}

/** @type {(pixel: Point, from: Point, to: Point) => number} */
function distanceToSegment([x, y], [fromX, fromY], [toX, toY]) {
  const [dx, dy] = [toX - fromX, toY - fromY];
  const share = clamp(((x - fromX) * dx + (y - fromY) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return Math.hypot(x - fromX - share * dx, y - fromY - share * dy);
}

/** @type {(scene: Scene, pixel: Point) => Handle | undefined} */
export function handleAt(scene, pixel) {
  const centre = scene.handles && pixelOf(scene.handles.pivot);
  if (!centre || distance(centre, pixel) <= REACH + 4) return undefined;
  const away = (/** @type {Handle} */ { line }) => Math.min(...line.map((to, at) => distanceToSegment(pixel, line[Math.max(at - 1, 0)], to)));
  return handlesOf(scene).filter((it) => away(it) <= REACH - 2).sort((a, b) => away(a) - away(b)).at(0);
}

/**
 * How far along a line through the pivot it comes nearest to the ray through a pixel.
 * @type {(pivot: Position, direction: Position, pixel: Point) => number}
 */
function reachAlong(pivot, direction, pixel) {
  const ray = rayThrough(pixel);
  const [offset, slant] = [minus(ray.from, pivot), dot(direction, ray.direction)];
  return (dot(offset, direction) - slant * dot(offset, ray.direction)) / Math.max(1 - slant ** 2, 1e-4);
}

/** @type {(pivot: Position, pixel: Point) => number} The heading of a pixel from the pivot, on the level plane through that. */
function bearing(pivot, pixel) {
  const { from, direction } = rayThrough(pixel);
  const [x, , z] = minus(along(from, direction, Math.min(Math.abs((pivot[1] - from[1]) / direction[1]), 1e9)), pivot);
  return (Math.atan2(x, z) * 180) / Math.PI;
}

/** @type {(scene: Scene, handle: Handle, start: Point) => (pixel: Point, event: MouseEvent) => Gesture} */
export function dragOf(scene, { action, axis, direction }, start) {
  const pivot = scene.handles?.pivot ?? [0, 0, 0];
  const [heading, { volume }] = [headingOf(scene), scene.selected[0]];
  const first = action === "turn" ? bearing(pivot, start) : reachAlong(pivot, direction, start);
  /** @type {(number: number, step: number) => number} */
  const rounded = (number, step) => Math.round(number / step) * step;
  return (pixel, { shiftKey }) => {
    if (action === "turn") return { turn: rounded(heading + bearing(pivot, pixel) - first, shiftKey ? SNAP : 1) - heading };
    const reach = reachAlong(pivot, direction, pixel);
    if (action === "move") return { move: along([0, 0, 0], direction, rounded(pivot[axis] + reach - first, shiftKey ? GRID : 1) - pivot[axis]) };
    const factor = (/** @type {number} */ own) => {
      const follows = own === axis || !volume || shiftKey || (volume.isRound && own !== 1 && axis !== 1);
      return follows ? Math.max(reach / first, 0.01) : 1;
    };
    return { scale: [factor(0), factor(1), factor(2)] };
  };
}
