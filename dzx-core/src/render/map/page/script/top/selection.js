// What lies over the map: the selection with its handles, the users of a flag, and the picked place.

import { isPlaced } from "dzx/data/stage.js";
import { brush, circle, drawAt, fill, join, outlined, stroke, theme } from "dzx/top/brush.js";
import { camera, isInView, pixelOf } from "dzx/top/camera.js";
import { drawMark, drawShape } from "dzx/top/marks.js";
import { flat, rotated } from "dzx/util.js";

/** How far the knob that turns is from the pivot, in pixels. */
const RING = 38;
export const SQUARE = "M-4.5-4.5h9v9h-9z";
export const BRACKETS = "M-15-7v-8h8M7-15h8v8M15 7v8h-8M-7 15h-8v-8";
export const PIN = `${circle(5)}M-6-6l-4-4M6 6l4 4M-6 6l-4 4M6-6l4-4`;
/** Shows where Enter clicks. */
export const CROSS = "M-24 0h14M10 0h14M0-24v14M0 10v14";

/**
 * Where the knobs are that turn and scale the selection.
 * @type {(scene: Scene) => {turn?: Point, scale?: Point}}
 */
export function knobsOf({ handles, selected, preview }) {
  if (!handles) return {};
  const [x, y] = pixelOf(handles.pivot);
  const { heading = 0, volume } = selected.length === 1 ? (preview.get(selected[0]) ?? selected[0]) : {};
  /** @type {(offset: Point) => Point} */
  const at = (offset) => {
    const [dx, dy] = rotated(offset, heading);
    return [x + dx, y + dy];
  };
  const [width, depth] = flat(volume?.size ?? [0, 0, 0]).map((size) => size * camera.scale);
  const isLarge = Math.max(width, depth) > 16;
  /** @type {Point} */
  const edge = !isLarge ? [RING, 0] : volume?.isRound ? [width, 0] : [width, depth];
  return { turn: handles.canTurn ? at([0, RING]) : undefined, scale: handles.canScale ? at(edge) : undefined };
}

/** @type {(pixel: Point, d: string, isChosen?: boolean) => void} */
export function drawKnob(pixel, d, isChosen = false) {
  drawAt(pixel);
  fill(d, isChosen ? theme().accent : theme().paper);
  stroke(d, theme().accent, 2);
}

/** @param {Scene} scene */
export function drawSelection(scene) {
  const { accent, ink } = theme();
  const selected = scene.selected.filter(isPlaced);
  for (const mark of scene.lit.size > 0 ? scene.marks.filter((it) => scene.lit.has(it) && it !== selected[0]) : []) {
    if (selected[0]) join(pixelOf(selected[0].pos), pixelOf(mark.pos), accent);
    outlined(pixelOf(mark.pos), circle(14), accent);
  }
  for (const mark of selected) {
    const pose = scene.preview.get(mark) ?? mark;
    if (!pose.points && !isInView(pixelOf(pose.pos), camera.width)) continue;
    drawShape(mark, pose, true);
    brush.globalAlpha = 1;
    if (pose !== mark) join(pixelOf(mark.pos), pixelOf(pose.pos), ink);
    drawMark(mark, pose, 1);
    brush.globalAlpha = 1;
    if (scene.point === undefined) outlined(pixelOf(pose.pos), BRACKETS, accent);
    if (selected.length === 1) pose.points?.forEach((pos, at) => drawKnob(pixelOf(pos), circle(5), at === scene.point));
  }
  const { turn, scale } = knobsOf(scene);
  const isMoving = selected.some((mark) => `${scene.preview.get(mark)?.pos ?? mark.pos}` !== `${mark.pos}`);
  if (turn && scene.handles && !isMoving) {
    drawAt(pixelOf(scene.handles.pivot));
    stroke(circle(RING), `${accent}70`, 1.5);
    drawKnob(turn, circle(5.5), true);
  }
  if (scale && !isMoving) drawKnob(scale, SQUARE);
  drawArea(scene.area ?? [], pixelOf);
  if (scene.pin) outlined(pixelOf(scene.pin.pos), PIN, accent);
}

/** @type {(triangles: Position[][], pixelOf: (pos: Position) => Point | undefined) => void} */
export function drawArea(triangles, pixelOf) {
  const path = new Path2D();
  for (const corners of triangles.map((it) => it.map(pixelOf))) {
    if (!corners.includes(undefined)) path.addPath(new Path2D(`M${corners.join("L")}z`));
  }
  drawAt([0, 0]);
  fill(path, `${theme().accent}50`);
  stroke(path, `${theme().accent}a0`, 0.75);
}

/** @param {Bounds} corners The box that is being dragged over entries. */
export function drawMarquee([from, to]) {
  const box = new Path2D();
  box.rect(...from, to[0] - from[0], to[1] - from[1]);
  drawAt([0, 0]);
  fill(box, `${theme().accent}22`);
  stroke(box, theme().accent, 1);
}
