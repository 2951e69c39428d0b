// The floor is painted into square tiles, so that a pan only has to paint those that come into view.

import { index } from "dzx/data/index.js";
import { brush, dark, theme } from "dzx/top/brush.js";
import { camera, toPixel } from "dzx/top/camera.js";
import { distance, remembered } from "dzx/util.js";

/** @typedef {{regions: Region[], look: string, scale: number, isSlow: boolean, tiles: Map<string, OffscreenCanvas>}} Sheet */

/** In device pixels. */
const TILE_SIZE = 256;
/** Milliseconds of a frame after which no more tiles are painted. */
const TILE_TIME = 12;
/** @type {Sheet} */
let sheet = { regions: [], look: "", scale: 0, isSlow: false, tiles: new Map() };
/** @type {Sheet | undefined} The last that filled the view. Stretched, it stands in for tiles to come. */
let standIn;

/**
 * Each shape's lines start where the last ends.
 * @param {Line[][]} shapes
 */
function joined(shapes) {
  const path = new Path2D();
  for (const lines of shapes) {
    for (const line of lines) {
      const { points, isReversed } = line;
      const [first, step] = isReversed ? [points.length - 2, -2] : [0, 2];
      if (line === lines[0]) path.moveTo(points[first], points[first + 1]);
      for (let at = first + step; at >= 0 && at < points.length; at += step) path.lineTo(points[at], points[at + 1]);
    }
  }
  return path;
}

const pathsOf = remembered((/** @type {Region} */ { rings, rims }) => ({ area: joined(rings), rim: joined(rims.map((line) => [line])) }));

const hatchTile = remembered((/** @type {Hatch} */ hatch) => {
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(index.tile, index.tile).getContext("2d"));
  pen.strokeStyle = hatch.ink;
  pen.stroke(new Path2D(hatch.strokes));
  return /** @type {CanvasPattern} */ (pen.createPattern(pen.canvas, "repeat"));
});

/** @type {(scene: Scene, corner: Point, scale: number) => OffscreenCanvas} */
function paintTile({ regions, storey }, corner, scale) {
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(TILE_SIZE, TILE_SIZE).getContext("2d", { willReadFrequently: true }));
  const [low, high] = [-2, TILE_SIZE + 2].map((offset) => corner.map((part) => (part + offset) / scale));
  const [pixel, first] = [devicePixelRatio / scale, storey?.first ?? -Infinity];
  pen.setTransform(scale, 0, 0, scale, -corner[0], -corner[1]);
  pen.lineJoin = "bevel";
  for (const region of regions) {
    if ([0, 1].some((axis) => region.bounds[0][axis] > high[axis] || region.bounds[1][axis] < low[axis])) continue;
    const [{ area, rim }, strength] = [pathsOf(region), (region.tier ?? first) < first ? 0.25 : 1];
    const hatch = index.hatches.find((it) => it.paint === region.paint);
    const colour = hatch ? hatch.fill[theme().side] : index.ramps[theme().side][region.shade];
    Object.assign(pen, { fillStyle: colour, globalAlpha: strength * (hatch?.opacity ?? 1) }).fill(area);
    if (hatch) {
      hatchTile(hatch).setTransform({ a: pixel, d: pixel });
      Object.assign(pen, { fillStyle: hatchTile(hatch), globalAlpha: strength }).fill(area);
      if (hatch.paint === "Exit") Object.assign(pen, { strokeStyle: hatch.ink, lineWidth: pixel }).stroke(area);
    } else {
      // One device pixel wide, which is drawn fastest. The first hides the seams between shades.
      Object.assign(pen, { strokeStyle: colour, lineWidth: 1 / scale }).stroke(area);
      Object.assign(pen, { strokeStyle: theme().ink, globalAlpha: strength / 2 }).stroke(rim);
    }
  }
  // Reading makes the browser paint now, while the time is counted.
  pen.getImageData(0, 0, 1, 1);
  return pen.canvas;
}

/**
 * Says whether it had time for all that is in view.
 * @param {Scene} scene
 */
export function drawFloor(scene) {
  const [regions, scale, deadline] = [scene.regions, camera.scale * devicePixelRatio, performance.now() + TILE_TIME];
  const look = `${dark.matches} ${devicePixelRatio}`;
  const isAlike = (/** @type {Sheet | undefined} */ other) => other?.regions === regions && other.look === look;
  // While a zoom goes on, slow tiles would be painted only to be thrown away.
  let mayPaint = !(sheet.scale !== scale && isAlike(standIn) && standIn?.isSlow);
  if (!isAlike(sheet) || sheet.scale !== scale) sheet = { regions, look, scale, isSlow: false, tiles: new Map() };
  const origin = toPixel([0, 0]).map((part) => Math.round(part * devicePixelRatio));
  const { canvas } = brush;
  const [columns, rows] = [canvas.width, canvas.height].map((size, axis) => {
    const [first, last] = [0, size - 1].map((edge) => Math.floor((edge - origin[axis]) / TILE_SIZE));
    return Array.from({ length: last - first + 1 }, (_, step) => (first + step) * TILE_SIZE);
  });
  const away = (/** @type {Point} */ [x, y]) => distance([x + origin[0], y + origin[1]], [(canvas.width - TILE_SIZE) / 2, (canvas.height - TILE_SIZE) / 2]);
  const corners = rows.flatMap((y) => columns.map((x) => /** @type {Point} */ ([x, y]))).sort((a, b) => away(a) - away(b));
  const missing = new Path2D();
  let isWhole = true;
  brush.setTransform(1, 0, 0, 1, origin[0], origin[1]);
  for (const corner of regions.length > 0 ? corners : []) {
    let tile = sheet.tiles.get(`${corner}`);
    if (!tile && mayPaint) {
      tile = paintTile(scene, corner, scale);
      mayPaint = performance.now() < deadline;
      sheet.isSlow ||= !mayPaint;
    }
    if (tile) {
      // It goes last, so that the first is the one longest out of view.
      sheet.tiles.delete(`${corner}`);
      sheet.tiles.set(`${corner}`, tile);
      brush.drawImage(tile, ...corner);
    } else {
      missing.rect(...corner, TILE_SIZE, TILE_SIZE);
      isWhole = false;
    }
  }
  for (const key of sheet.tiles.keys()) if (sheet.tiles.size > 3 * corners.length) sheet.tiles.delete(key);
  if (isWhole) standIn = sheet;
  else if (standIn && standIn !== sheet && isAlike(standIn)) drawStretched(standIn, missing);
  return isWhole;
}

/** @type {(old: Sheet, within: Path2D) => void} */
function drawStretched(old, within) {
  brush.save();
  brush.clip(within);
  brush.scale(sheet.scale / old.scale, sheet.scale / old.scale);
  for (const [corner, tile] of old.tiles) brush.drawImage(tile, .../** @type {Point} */ (corner.split(",").map(Number)));
  brush.restore();
}
