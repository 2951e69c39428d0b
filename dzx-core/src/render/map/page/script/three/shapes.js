// The shapes of entries: a wedge that shows the facing, a trigger's volume and a path's line.

import { styleOf } from "dzx/data/index.js";
import { makePart } from "dzx/three/part.js";
import { colourOf } from "dzx/three/renderer.js";
import { times, turned } from "dzx/three/vector.js";
import { isFaint } from "dzx/top/marks.js";
import { grouped, plus } from "dzx/util.js";

/** @type {Position[]} It stands on the origin and points along +z. */
const WEDGE = [[-22, 0, -22], [22, 0, -22], [0, 0, 60], [0, 40, -12]];
const WEDGE_FACES = [0, 1, 2, 0, 2, 3, 2, 1, 3, 1, 0, 3];
const WEDGE_EDGES = [0, 1, 1, 2, 2, 0, 0, 3, 1, 3, 2, 3];
const ROUND_SIDES = 32;
const CURVE_STEPS = 12;
/** Entries are drawn in batches of a square this wide, so that those out of view cost nothing. */
const BATCH = 50_000;
/** More volumes and paths than this are drawn faintly, so that the room can be seen between them. */
const MOST_BOLD = 8;

/** @type {(pose: Pose, offset: Position) => Position} */
const placed = ({ pos, heading = 0 }, offset) => plus(pos, turned(offset, heading));

/** @type {(points: Position[]) => Position[]} A line through points, as the two ends of each piece. */
export const pieces = (points) => points.slice(1).flatMap((point, at) => [points[at], point]);

/** @type {(sides: number) => Point[]} The first comes again at the end. */
export const ring = (sides) => Array.from({ length: sides + 1 }, (_, at) => [Math.sin((2 * Math.PI * at) / sides), Math.cos((2 * Math.PI * at) / sides)]);

/** @type {(pose: Pose, volume: Volume) => Position[]} */
function volumeLines(pose, { isRound, size: [width, height, depth] }) {
  const outline = isRound ? ring(ROUND_SIDES) : [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]];
  const [bottom, top] = [0, height].map((y) => outline.map(([x, z]) => placed(pose, [x * width, y, z * depth])));
  const posts = [0, 1, 2, 3].map((quarter) => (quarter * (outline.length - 1)) / 4);
  return [...pieces(bottom), ...pieces(top), ...posts.flatMap((at) => [bottom[at], top[at]])];
}

/** @type {(pose: Pose, isClosed?: boolean) => Position[]} */
function routeLines({ points = [], handles }, isClosed) {
  const stops = [...points.keys(), ...(isClosed ? [0] : [])];
  if (!handles) return pieces(stops.map((at) => points[at]));
  return stops.slice(1).flatMap((to, from) => {
    const controls = [points[from], handles[from][1], handles[to][0], points[to]];
    const curve = (/** @type {number} */ t) => controls.map((it, n) => times(it, [1, 3, 3, 1][n] * t ** n * (1 - t) ** (3 - n))).reduce(plus);
    return pieces(Array.from({ length: CURVE_STEPS + 1 }, (_, step) => curve(step / CURVE_STEPS)));
  });
}

/** @type {(mark: Mark, pose: Pose) => Position[]} The two ends of each line of its volume or its path. */
export const linesOf = (mark, pose) => (pose.volume ? volumeLines(pose, pose.volume) : routeLines(pose, mark.isClosed));

/** @type {(pose: Pose) => Position[]} */
export const wedgeLines = (pose) => (pose.heading === undefined ? [] : WEDGE_EDGES.map((at) => placed(pose, WEDGE[at])));

/** @type {(marks: Placed[], verticesOf: (mark: Placed) => Position[]) => Pick<Geometry, "positions" | "colours">} */
function coloured(marks, verticesOf) {
  /** @type {number[][]} */
  const [positions, colours] = [[], []];
  for (const mark of marks) {
    const colour = colourOf(styleOf(mark).colour).map((part) => 65535 * part ** 2.2);
    for (const vertex of verticesOf(mark)) {
      positions.push(...vertex);
      colours.push(...colour);
    }
  }
  return { positions: new Float32Array(positions), colours: new Uint16Array(colours) };
}

/**
 * @param {Scene} scene
 * @returns {Shown[]}
 */
export function shapesOf(scene) {
  const batchOf = (/** @type {Placed} */ { pos }) => `${Math.round(pos[0] / BATCH)} ${Math.round(pos[2] / BATCH)}`;
  const batches = grouped(scene.marks.filter((mark) => !isFaint(scene, mark) && mark.change !== "Removed"), batchOf);
  const isBold = scene.marks.filter((mark) => (mark.volume || mark.points) && !isFaint(scene, mark)).length <= MOST_BOLD;
  /** @type {Geometry[]} */
  const all = [...batches.values()].flatMap((marks) => {
    const facing = marks.filter((mark) => mark.heading !== undefined);
    const indices = new Uint32Array(facing.flatMap((_, at) => WEDGE_FACES.map((corner) => WEDGE.length * at + corner)));
    return [
      { ...coloured(facing, (mark) => WEDGE.map((it) => placed(mark, it))), indices, material: { name: "", colour: [1, 1, 1, 1], isShaded: true } },
      { ...coloured(marks, (mark) => linesOf(mark, mark)), material: { name: "", colour: [1, 1, 1, isBold ? 1 : 0.6], isBlended: true, isBold } },
    ];
  });
  return all.filter((it) => it.positions.length > 0).map((it) => ({ part: makePart(it), room: null, opacity: 1 }));
}
