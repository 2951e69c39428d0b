// The height of the floor, from the triangles that dzx found could be stood on.

/** @typedef {{height: number, isVoid: boolean}} Floor */

/** The meshes hold no finer heights than this gives. */
const roundedHeight = (/** @type {number} */ height) => Math.round(height * index.parts[1]) / index.parts[1];

/**
 * Every floor at a place in the chosen room, the highest first.
 * @param {Point} place
 */
function floorsAt([x, z]) {
  /** @type {Floor[]} */
  const found = [];
  for (const { vertices, triangles, isVoid } of meshesOf(state.stage).filter((it) => floorInRoom(it.room))) {
    /** @type {(from: number, to: number) => number} Twice the area between an edge and the place. */
    const weight = (from, to) =>
      (vertices[to + 2] - vertices[from + 2]) * (x - vertices[from]) - (vertices[to] - vertices[from]) * (z - vertices[from + 2]);
    for (let at = 0; at < triangles.length; at += 3) {
      const a = 3 * triangles[at], b = 3 * triangles[at + 1], c = 3 * triangles[at + 2];
      const u = weight(b, c), v = weight(c, a), w = weight(a, b);
      if (u < 0 || v < 0 || w < 0 || !(u + v + w > 0)) continue;
      const height = roundedHeight((u * vertices[a + 1] + v * vertices[b + 1] + w * vertices[c + 1]) / (u + v + w));
      if (!found.some((it) => Math.abs(it.height - height) < 0.015)) found.push({ height, isVoid });
    }
  }
  return found.sort((a, b) => b.height - a.height);
}

/**
 * Where an actor stands once it is moved to a place: on the floor nearest in height to its old
 * one, and as far above it as before. With no floor there it keeps its height.
 * @param {Position} from
 * @param {Point} place
 * @returns {{pos: Position, hasFloor: boolean}}
 */
function landing(from, place) {
  /** @type {(place: Point, height: number) => number | undefined} */
  const nearest = (where, height) =>
    floorsAt(where).filter((it) => !it.isVoid).map((it) => it.height).sort((a, b) => Math.abs(a - height) - Math.abs(b - height))[0];
  const before = nearest(flat(from), from[1]) ?? from[1];
  const after = nearest(place, before);
  const y = after === undefined ? from[1] : Math.fround(from[1] + (after - before));
  return { pos: [place[0], y, place[1]], hasFloor: after !== undefined };
}

/**
 * The shortest text that gives this 32-bit float, as layout text writes it.
 * @param {number} number
 */
function floatText(number) {
  const rounded = [1, 2, 3, 4, 5, 6, 7, 8].map((digits) => Number(number.toPrecision(digits)));
  const shortest = rounded.find((it) => Math.fround(it) === Math.fround(number)) ?? Number(number.toPrecision(9));
  return Number.isInteger(shortest) ? shortest.toFixed(1) : String(shortest);
}

/** @type {(pos: Position, isWhole?: boolean) => string} */
const positionText = (pos, isWhole) => `(${pos.map((part) => (isWhole ? Math.round(part) : floatText(part))).join(", ")})`;
