// The floor is painted into square tiles, so that a pan only has to paint those that come into view.

/** @typedef {{look: string, scale: number, isSlow: boolean, tiles: Map<string, OffscreenCanvas>}} Sheet */

/** In device pixels. */
const TILE_SIZE = 256;
/** Milliseconds of a frame after which no more tiles are painted. */
const TILE_TIME = 12;
/** @type {Sheet} */
let sheet = { look: "", scale: 0, isSlow: false, tiles: new Map() };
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

const pathsOf = remembered((/** @type {Region} */ region) => {
  const { rings, rims } = /** @type {Outline} */ (outlinesOf(state.stage).get(region));
  return { area: joined(rings), rim: joined(rims.map((line) => [line])) };
});

const hatchTile = remembered((/** @type {Hatch} */ hatch) => {
  const brush = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(index.tile, index.tile).getContext("2d"));
  brush.strokeStyle = hatch.ink;
  brush.stroke(new Path2D(hatch.strokes));
  return /** @type {CanvasPattern} */ (brush.createPattern(brush.canvas, "repeat"));
});

/** @type {(regions: Region[], corner: Point, scale: number) => OffscreenCanvas} */
function paintTile(regions, corner, scale) {
  const brush = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(TILE_SIZE, TILE_SIZE).getContext("2d", { willReadFrequently: true }));
  const [low, high] = [-2, TILE_SIZE + 2].map((offset) => corner.map((part) => (part + offset) / scale));
  const [pixel, first] = [devicePixelRatio / scale, currentStorey()?.first ?? -Infinity];
  brush.setTransform(scale, 0, 0, scale, -corner[0], -corner[1]);
  brush.lineJoin = "bevel";
  for (const region of regions) {
    if ([0, 1].some((axis) => region.bounds[0][axis] > high[axis] || region.bounds[1][axis] < low[axis])) continue;
    const [{ area, rim }, strength] = [pathsOf(region), (region.tier ?? first) < first ? 0.25 : 1];
    const hatch = index.hatches.find((it) => it.paint === region.paint);
    const colour = hatch ? hatch.fill[theme().side] : index.ramps[theme().side][region.shade];
    Object.assign(brush, { fillStyle: colour, globalAlpha: strength * (hatch?.opacity ?? 1) }).fill(area);
    if (hatch) {
      hatchTile(hatch).setTransform({ a: pixel, d: pixel });
      Object.assign(brush, { fillStyle: hatchTile(hatch), globalAlpha: strength }).fill(area);
      if (hatch.paint === "Exit") Object.assign(brush, { strokeStyle: hatch.ink, lineWidth: pixel }).stroke(area);
    } else {
      // One device pixel wide, which is drawn fastest. The first hides the seams between shades.
      Object.assign(brush, { strokeStyle: colour, lineWidth: 1 / scale }).stroke(area);
      Object.assign(brush, { strokeStyle: theme().ink, globalAlpha: strength / 2 }).stroke(rim);
    }
  }
  // Reading makes the browser paint now, while the time is counted.
  brush.getImageData(0, 0, 1, 1);
  return brush.canvas;
}

/** Says whether it had time for all that is in view. */
function drawFloor() {
  const [regions, scale, deadline] = [shownRegions(), view.scale * devicePixelRatio, performance.now() + TILE_TIME];
  const look = [state.stage, dark.matches, devicePixelRatio, ...[controls.room, controls.storey, controls.layer].map((it) => it.value)].join();
  // While a zoom goes on, slow tiles would be painted only to be thrown away.
  let mayPaint = !(sheet.scale !== scale && standIn?.look === look && standIn.isSlow);
  if (sheet.look !== look || sheet.scale !== scale) sheet = { look, scale, isSlow: false, tiles: new Map() };
  const origin = toPixel([0, 0]).map((part) => Math.round(part * devicePixelRatio));
  const [columns, rows] = [canvas.width, canvas.height].map((size, axis) => {
    const [first, last] = [0, size - 1].map((edge) => Math.floor((edge - origin[axis]) / TILE_SIZE));
    return Array.from({ length: last - first + 1 }, (_, step) => (first + step) * TILE_SIZE);
  });
  const away = (/** @type {Point} */ [x, y]) => distance([x + origin[0], y + origin[1]], [(canvas.width - TILE_SIZE) / 2, (canvas.height - TILE_SIZE) / 2]);
  const corners = rows.flatMap((y) => columns.map((x) => /** @type {Point} */ ([x, y]))).sort((a, b) => away(a) - away(b));
  const missing = new Path2D();
  let isWhole = true;
  context.setTransform(1, 0, 0, 1, origin[0], origin[1]);
  for (const corner of regions.length > 0 ? corners : []) {
    let tile = sheet.tiles.get(`${corner}`);
    if (!tile && mayPaint) {
      tile = paintTile(regions, corner, scale);
      mayPaint = performance.now() < deadline;
      sheet.isSlow ||= !mayPaint;
    }
    if (tile) {
      // It goes last, so that the first is the one longest out of view.
      sheet.tiles.delete(`${corner}`);
      sheet.tiles.set(`${corner}`, tile);
      context.drawImage(tile, ...corner);
    } else {
      missing.rect(...corner, TILE_SIZE, TILE_SIZE);
      isWhole = false;
    }
  }
  for (const key of sheet.tiles.keys()) if (sheet.tiles.size > 3 * corners.length) sheet.tiles.delete(key);
  if (isWhole) standIn = sheet;
  else if (standIn !== sheet && standIn?.look === look) drawStretched(standIn, missing);
  return isWhole;
}

/** @type {(old: Sheet, within: Path2D) => void} */
function drawStretched(old, within) {
  context.save();
  context.clip(within);
  context.scale(sheet.scale / old.scale, sheet.scale / old.scale);
  for (const [corner, tile] of old.tiles) context.drawImage(tile, .../** @type {Point} */ (corner.split(",").map(Number)));
  context.restore();
}
