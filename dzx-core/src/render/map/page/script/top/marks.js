// Paints entries: their signs, the areas of triggers and the lines of paths.

import { index, styleOf } from "dzx/data/index.js";
import { FONT, brush, circle, drawAt, fill, join, stroke, theme } from "dzx/top/brush.js";
import { camera, pixelOf, toPixel } from "dzx/top/camera.js";
import { flat, remembered, rotated } from "dzx/util.js";

const MOST_FILLED_AREAS = 25;
const THRONG = 2000;
/** The sign on a mark with a finding, the gravest first. */
export const LEVELS = [
  { level: "error", sign: "M-1.7-4v5m0 1.5v2M1.7-4v5m0 1.5v2", colour: "#c81e1e" },
  { level: "warning", sign: "M0-4v5m0 1.5v2", colour: "#a06a00" },
];

/** @type {(scene: Scene, mark: Mark) => boolean} Whether a mark is beside the point. */
export const isFaint = ({ stressed, selected }, mark) => stressed !== undefined && !stressed.has(mark) && !selected.includes(mark);

/**
 * @param {Scene} scene
 * @param {Placed[]} seen The marks that are in view.
 * @param {number} size
 */
export function drawMarks(scene, seen, size) {
  const shaped = scene.marks.filter((mark) => mark.volume || mark.points);
  // A filled area that covers the view would only tint it.
  const isBold = (/** @type {Placed} */ { volume }) => shaped.length <= MOST_FILLED_AREAS && Math.max(...flat(volume?.size ?? [0, 0, 0])) * camera.scale < camera.height / 5;
  for (const mark of shaped.toReversed()) drawShape(mark, mark, isBold(mark), isFaint(scene, mark) ? 0.25 : 1);
  for (const mark of uncovered(scene, seen).toReversed()) drawMark(mark, mark, size, isFaint(scene, mark));
  brush.globalAlpha = 1;
}

/**
 * In a throng, only the most important mark of each few pixels.
 * @type {(scene: Scene, marks: Placed[]) => Placed[]}
 */
function uncovered(scene, marks) {
  if (marks.length <= THRONG) return marks;
  const taken = new Set();
  return marks.filter((mark) => {
    const [x, y] = pixelOf(mark.pos);
    const cell = `${Math.floor(x / 9)} ${Math.floor(y / 9)} ${isFaint(scene, mark)}`;
    return mark.change || mark.findings || (!taken.has(cell) && taken.add(cell));
  });
}

const areaOf = remembered((/** @type {Pose} */ { pos, heading = 0, volume }) => {
  const [path, [x, , z]] = [new Path2D(), volume?.size ?? [0, 0, 0]];
  if (volume?.isRound) path.ellipse(pos[0], pos[2], x, z, (-heading * Math.PI) / 180, 0, 2 * Math.PI);
  else for (const [dx, dz] of [[-x, -z], [x, -z], [x, z], [-x, z]].map(([a, b]) => rotated([a, b], heading))) path.lineTo(pos[0] + dx, pos[2] + dz);
  path.closePath();
  return path;
});

/** @type {(pose: Pose, isClosed?: boolean) => Path2D} */
function routeOf({ pos, points = [], handles }, isClosed) {
  const path = new Path2D();
  path.moveTo(...flat(pos));
  for (let from = 0; from < points.length - (isClosed ? 0 : 1); from++) {
    const to = (from + 1) % points.length;
    if (handles) path.bezierCurveTo(...flat(handles[from][1]), ...flat(handles[to][0]), ...flat(points[to]));
    else path.lineTo(...flat(points[to]));
  }
  return path;
}
const ownRouteOf = remembered((/** @type {Placed} */ mark) => routeOf(mark, mark.isClosed));

/** @type {(mark: Placed, pose: Pose, isBold: boolean, strength?: number) => void} */
export function drawShape(mark, pose, isBold, strength = 1) {
  if (!pose.volume && !pose.points) return;
  const [colour, pixel] = [styleOf(mark).colour, 1 / camera.scale];
  if (pose.volume && Math.max(...flat(pose.volume.size)) < pixel) return;
  const shape = !pose.points ? areaOf(pose) : pose === mark ? ownRouteOf(mark) : routeOf(pose, mark.isClosed);
  drawAt(toPixel([0, 0]), camera.scale);
  brush.globalAlpha = strength * 0.14;
  if (isBold && !pose.points) fill(shape, colour);
  brush.globalAlpha = strength * (isBold ? 1 : 0.5);
  stroke(shape, colour, isBold ? 1.7 * pixel : pixel / devicePixelRatio);
  brush.fillStyle = colour;
  for (const [x, , z] of isBold ? (pose.points ?? []) : []) brush.fillRect(x - 2.5 * pixel, z - 2.5 * pixel, 5 * pixel, 5 * pixel);
}

/** @type {(mark: Mark, pose: Pose, size: number, isFaint?: boolean) => void} */
export function drawMark(mark, { pos, heading }, size, isFaint = false) {
  const [style, pixel] = [styleOf(mark), pixelOf(pos)];
  const scale = mark.change ? 1 : mark.badge === undefined ? size : Math.max(size, 0.85);
  const isPale = mark.change === "Removed" || (index.isCompared && !mark.change);
  brush.globalAlpha = isFaint ? 0.2 : isPale ? 0.55 : 1;
  if (heading !== undefined) {
    drawAt(pixel, mark.kind === "Spawn" ? scale * 1.3 : scale, heading);
    fill(index.pointer, `${theme().ink}c0`);
  }
  drawAt(pixel, scale, mark.kind === "Door" ? heading : 0);
  fill(style.glyph, style.colour);
  stroke(style.glyph, "#fff", 1);
  if (mark.badge !== undefined) {
    Object.assign(brush, { font: `700 10px ${FONT}`, fillStyle: "#fff" });
    brush.fillText(String(mark.badge), 0, 0.5, 14);
  }
  brush.globalAlpha = isFaint ? 0.2 : 1;
  drawSigns(mark, pixel, scale, mark.was && pixelOf(mark.was));
}

/**
 * The signs of a mark's change and of its worst finding.
 * @type {(mark: Mark, pixel: Point, scale: number, was?: Point) => void}
 */
export function drawSigns(mark, pixel, scale, was) {
  const change = mark.change && index.changes.find((it) => it.change === mark.change);
  if (change) {
    if (was) join(was, pixel, `${change.colour}90`);
    drawAt(pixel);
    stroke(circle(12), change.colour, 2);
    drawSign([pixel[0] + 10, pixel[1] - 10], change.sign, change.colour);
  }
  const worst = mark.findings && LEVELS.find(({ level }) => mark.findings?.some((it) => it.level === level));
  if (worst) drawSign([pixel[0] - 9 * scale, pixel[1] - 9 * scale], worst.sign, worst.colour, scale);
}

/** @type {(pixel: Point, sign: string, colour: string, scale?: number) => void} */
function drawSign(pixel, sign, colour, scale = 1) {
  drawAt(pixel, scale);
  fill(circle(6.5), colour);
  stroke(sign, "#fff", 1.7);
}
