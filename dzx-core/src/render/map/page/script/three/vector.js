// Arithmetic on positions and directions, beyond that of util.js.

import { plus, rotated } from "dzx/util.js";

/** @type {Position} */
export const UP = [0, 1, 0];

/** @type {(a: Position, factor: number) => Position} */
export const times = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];

/** @type {(a: Position, b: Position) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Position, b: Position) => Position} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

export const length = (/** @type {Position} */ a) => Math.sqrt(dot(a, a));
export const unit = (/** @type {Position} */ a) => times(a, 1 / length(a));

/** @type {(from: Position, direction: Position, amount: number) => Position} */
export const along = (from, direction, amount) => plus(from, times(direction, amount));

/** @type {(a: Position, degrees: number) => Position} About the vertical, as a heading turns an actor. */
export function turned([x, y, z], degrees) {
  const [turnedX, turnedZ] = rotated([x, z], degrees);
  return [turnedX, y, turnedZ];
}

/** @type {(number: number, least: number, most: number) => number} */
export const clamp = (number, least, most) => Math.min(Math.max(number, least), most);
