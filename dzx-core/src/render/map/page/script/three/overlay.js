// What lies flat over the picture, and is never hidden by it: the selection, its handles, and names.

import { styleOf } from "dzx/data/index.js";
import { isPlaced } from "dzx/data/stage.js";
import { camera, depthOf, nearLimit, pixelOf, project } from "dzx/three/camera.js";
import { handlesOf } from "dzx/three/handles.js";
import { linesOf, wedgeLines } from "dzx/three/shapes.js";
import { along } from "dzx/three/vector.js";
import { FONT, brush, circle, drawAt, fill, join, outlined, stroke, theme } from "dzx/top/brush.js";
import { drawLabels } from "dzx/top/labels.js";
import { drawSigns, isFaint } from "dzx/top/marks.js";
import { BRACKETS, PIN, SQUARE, drawArea, drawKnob } from "dzx/top/selection.js";
import { minus } from "dzx/util.js";

const AXIS_COLOURS = ["#e5484d", "#30a46c", "#3b82f6"];
/** Each name costs a ray, so only so many of the nearest entries are tried. */
const MOST_NAMED = 80;
/** Entries that are further away are too crowded to name. */
const NAMING_DEPTH = 9000;

/** @type {(ends: Position[], colour: string) => void} Each line is cut off where it passes the camera. */
function drawLines(ends, colour) {
  const path = new Path2D();
  for (let at = 0; at < ends.length; at += 2) {
    const [near, far] = ends.slice(at, at + 2).sort((a, b) => depthOf(a) - depthOf(b));
    if (depthOf(far) <= nearLimit()) continue;
    const hidden = Math.max(nearLimit() - depthOf(near), 0);
    path.moveTo(...project(hidden > 0 ? along(near, minus(far, near), hidden / (depthOf(far) - depthOf(near))) : near));
    path.lineTo(...project(far));
  }
  drawAt([0, 0]);
  stroke(path, theme().paper, 3.5);
  stroke(path, colour, 2);
}

/** @type {(pos: Position | undefined, draw: (pixel: Point) => void) => void} */
function ifInFront(pos, draw) {
  const pixel = pos && pixelOf(pos);
  if (pixel) draw(pixel);
}

/** @param {Scene} scene */
export function drawSelection(scene) {
  const [{ accent, ink }, selected] = [theme(), scene.selected.filter(isPlaced)];
  for (const mark of scene.lit.size > 0 ? scene.marks.filter((it) => scene.lit.has(it) && it !== selected[0]) : []) {
    if (selected[0]) drawLines([selected[0].pos, mark.pos], accent);
    ifInFront(mark.pos, (pixel) => outlined(pixel, circle(14), accent));
  }
  for (const mark of selected) {
    const [pose, { glyph, colour }] = [scene.preview.get(mark) ?? mark, styleOf(mark)];
    drawLines([...linesOf(mark, pose), ...wedgeLines(pose)], colour);
    ifInFront(pose.pos, (pixel) => {
      if (pose !== mark) ifInFront(mark.pos, (from) => join(from, pixel, ink));
      drawAt(pixel);
      fill(glyph, colour);
      stroke(glyph, "#fff", 1);
      if (scene.point === undefined) outlined(pixel, BRACKETS, accent);
    });
    if (selected.length === 1) pose.points?.forEach((pos, at) => ifInFront(pos, (pixel) => drawKnob(pixel, circle(5), at === scene.point)));
  }
  if (scene.preview.size === 0 && !scene.isPlacing) drawHandles(scene);
  drawArea(scene.area ?? [], pixelOf);
  ifInFront(scene.pin?.pos, (pixel) => outlined(pixel, PIN, accent));
}

/** @param {Scene} scene */
function drawHandles(scene) {
  for (const { action, axis, line } of handlesOf(scene).toReversed()) {
    const colour = action === "turn" ? theme().accent : AXIS_COLOURS[axis];
    if (line.length > 1) outlined([0, 0], `M${line.join("L")}`, colour);
    drawAt(line[line.length - 1]);
    const knob = { move: circle(8), turn: circle(5.5), scale: SQUARE }[action];
    stroke(knob, theme().paper, 3);
    fill(knob, colour);
    Object.assign(brush, { font: `700 11px ${FONT}`, fillStyle: "#fff" });
    if (action === "move") brush.fillText("xyz"[axis], 0, 0);
  }
}

/** @type {(scene: Scene, isSeen: (pos: Position) => boolean) => void} */
export function drawNames(scene, isSeen) {
  const isOnScreen = (/** @type {Placed} */ { pos }) => pixelOf(pos)?.every((part, axis) => part > 0 && part < [camera.width, camera.height][axis]);
  const isStressed = (/** @type {Mark} */ mark) => mark === scene.selected[0] || scene.lit.has(mark);
  const rank = (/** @type {Placed} */ mark) => (isStressed(mark) ? 0 : depthOf(mark.pos) / (mark.change || mark.findings ? 100 : 1));
  const near = scene.marks.filter((mark) => rank(mark) < NAMING_DEPTH && !isFaint(scene, mark) && isOnScreen(mark));
  const tried = new Set(near.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_NAMED));
  const seen = near.filter((mark) => tried.has(mark) && (isStressed(mark) || isSeen(mark.pos)));
  for (const mark of seen) drawSigns(mark, project(mark.pos), 1, mark.was && pixelOf(mark.was));
  // The handles would cover the selection's name. A spawn's sign has no room for its id here, so it is named like the rest.
  const named = seen.filter((mark) => !scene.handles || mark !== scene.selected[0] || scene.lit.has(mark));
  drawLabels(scene, named.map((mark) => (mark.badge === undefined || isStressed(mark) ? mark : { ...mark, badge: undefined })), 1, { ...camera, pixelOf: project });
}
