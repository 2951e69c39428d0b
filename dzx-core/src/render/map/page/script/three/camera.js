// A perspective camera, which orbits the place that it looks at, or flies.

import { UP, along, clamp, cross, dot, length, times, turned, unit } from "dzx/three/vector.js";
import { minus, plus } from "dzx/util.js";

/** The tangent of half the angle from the top of the view to its bottom. */
const SPREAD = Math.tan((25 * Math.PI) / 180);
const [NEAREST, FARTHEST] = [30, 5e6];
const STEEPEST = 89.5;

export const camera = {
  /** @type {Position} */
  eye: [0, 2000, 2000],
  /** In degrees. At 0 it looks towards −z, as the top of the map does. */
  yaw: 0,
  /** In degrees below the horizon. */
  pitch: 45,
  /** To the place that it orbits. This also sets how fast it flies. */
  distance: 3000,
  width: 1,
  height: 1,
};

/** @type {{yaw: number, pitch: number, right: Position, up: Position, forward: Position} | undefined} */
let known;

/** The directions of the view. */
export function axes() {
  const { yaw, pitch } = camera;
  if (known?.yaw !== yaw || known.pitch !== pitch) {
    const forward = turned([0, -Math.sin((pitch * Math.PI) / 180), -Math.cos((pitch * Math.PI) / 180)], yaw);
    const right = unit(cross(forward, UP));
    known = { yaw, pitch, right, up: cross(right, forward), forward };
  }
  return known;
}

/** How many pixels one unit takes, at a depth of one unit. */
export const focalLength = () => camera.height / 2 / SPREAD;
/** Nothing nearer is drawn. It follows the distance, so that depths stay apart over a whole sea. */
export const nearLimit = () => Math.max(camera.distance / 200, 5);
export const depthOf = (/** @type {Position} */ pos) => dot(minus(pos, camera.eye), axes().forward);
const target = () => along(camera.eye, axes().forward, camera.distance);

/** @returns {Point} */
export const middle = () => [camera.width / 2, camera.height / 2];

/** @type {(pos: Position) => Point} For a position in front of the camera. */
export function project(pos) {
  const [{ right, up }, offset, scale] = [axes(), minus(pos, camera.eye), focalLength() / depthOf(pos)];
  return [camera.width / 2 + dot(offset, right) * scale, camera.height / 2 - dot(offset, up) * scale];
}

export const pixelOf = (/** @type {Position} */ pos) => (depthOf(pos) > nearLimit() ? project(pos) : undefined);

/** @type {(pixel: Point) => Ray} */
export function rayThrough([x, y]) {
  const { right, up, forward } = axes();
  const across = plus(times(right, x - camera.width / 2), times(up, camera.height / 2 - y));
  return { from: camera.eye, direction: unit(along(across, forward, focalLength())) };
}

/** @param {Sphere} sphere */
export function isInView({ centre, radius }) {
  const [{ right, up, forward }, offset] = [axes(), minus(centre, camera.eye)];
  /** @type {(side: Position, spread: number) => boolean} */
  const isWithin = (side, spread) => Math.abs(dot(offset, side)) - dot(offset, forward) * spread <= radius * Math.hypot(1, spread);
  return dot(offset, forward) > -radius && isWithin(up, SPREAD) && isWithin(right, (SPREAD * camera.width) / camera.height);
}

/** From a position counted from the eye to clip space, by columns. There is no far limit. */
export function matrix() {
  const { right, up, forward } = axes();
  const [x, y] = [times(right, camera.height / camera.width / SPREAD), times(up, 1 / SPREAD)];
  return [...[0, 1, 2].flatMap((axis) => [x[axis], y[axis], forward[axis], forward[axis]]), 0, 0, -2 * nearLimit(), 0];
}

/** @type {(pos: Position, distance: number) => void} */
export function lookAt(pos, distance) {
  setDistance(distance);
  camera.eye = along(pos, axes().forward, -camera.distance);
}

/** It does not move the eye. */
export function setDistance(/** @type {number} */ distance) {
  camera.distance = clamp(distance, NEAREST, FARTHEST);
}

/** @type {(low: Position, high: Position) => void} As near as shows every corner of a box. */
export function frame(low, high) {
  const [centre, { right, up, forward }] = [times(plus(low, high), 0.5), axes()];
  const half = minus(high, centre);
  const corners = [-1, 1].flatMap((x) => [-1, 1].flatMap((y) => [-1, 1].map((z) => /** @type {Position} */ ([x * half[0], y * half[1], z * half[2]]))));
  const needed = (/** @type {Position} */ corner) =>
    Math.max((Math.abs(dot(corner, right)) * camera.height) / camera.width, Math.abs(dot(corner, up))) / SPREAD - dot(corner, forward);
  lookAt(centre, Math.max(...corners.map(needed), length(half), 500));
}

/** @type {(degrees: Point) => void} Turns the eye where it is. */
export function look([yaw, pitch]) {
  camera.yaw = (camera.yaw + yaw) % 360;
  camera.pitch = clamp(camera.pitch + pitch, -STEEPEST, STEEPEST);
}

/** @type {(degrees: Point) => void} */
export function orbit(degrees) {
  const pivot = target();
  look(degrees);
  lookAt(pivot, camera.distance);
}

/** @type {(pixels: Point) => void} What is at the camera's distance moves by so many pixels. */
export function pan([x, y]) {
  const [{ right, up }, scale] = [axes(), camera.distance / focalLength()];
  camera.eye = along(along(camera.eye, right, -x * scale), up, y * scale);
}

/** @type {(factor: number, pixel: Point) => void} What is at the pixel stays there. */
export function zoom(factor, pixel) {
  const { direction } = rayThrough(pixel);
  // At its nearest it goes on forwards, so that it can pass through a wall.
  const step = camera.distance * (1 - 1 / factor);
  if (camera.distance - step > FARTHEST) return;
  camera.eye = along(camera.eye, direction, step / dot(direction, axes().forward));
  setDistance(camera.distance - step);
}
