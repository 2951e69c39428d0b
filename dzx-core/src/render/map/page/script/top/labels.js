// The names on the map.

import { FONT, brush, drawAt, theme } from "dzx/top/brush.js";
import { isFaint } from "dzx/top/marks.js";
import { distance, remembered } from "dzx/util.js";

const MOST_LABELS = 90;

const textWidth = remembered((/** @type {string} */ text) => brush.measureText(text).width);

/**
 * Writes names where there is room, so that none covers a mark or another name.
 * @type {(scene: Scene, marks: Placed[], size: number, view: {width: number, height: number, pixelOf(pos: Position): Point}) => void}
 */
export function drawLabels(scene, marks, size, { width, height, pixelOf }) {
  const MARGIN = 6;
  const CELL = 4;
  const columns = Math.ceil(width / CELL) + 1;
  const taken = new Uint8Array(columns * (Math.ceil(height / CELL) + 1));
  /** @type {(middle: Point, half: Point) => Uint8Array[]} The rows of cells under a box. */
  const rowsUnder = ([x, y], [halfWidth, halfHeight]) => {
    const [left, right] = [x - halfWidth, x + halfWidth].map((it) => Math.min(Math.max(Math.floor(it / CELL), 0), columns - 1));
    const rows = [];
    for (let row = Math.max(Math.floor((y - halfHeight) / CELL), 0); row * CELL <= y + halfHeight; row++) {
      rows.push(taken.subarray(row * columns + left, row * columns + right + 1));
    }
    return rows;
  };
  const isStressed = (/** @type {Mark} */ mark) => mark === scene.selected[0] || scene.lit.has(mark) || Boolean(mark.change);
  const radius = (/** @type {Mark} */ mark) => (isStressed(mark) ? 15 : 8 * size);
  const strong = marks.filter((mark) => !isFaint(scene, mark));
  for (const mark of strong) rowsUnder(pixelOf(mark.pos), [radius(mark), radius(mark)]).forEach((row) => row.fill(1));

  drawAt([0, 0]);
  Object.assign(brush, { font: `11px ${FONT}`, fillStyle: theme().ink, strokeStyle: theme().paper, lineWidth: 3, lineJoin: "round" });
  /** @type {{text: string, at: Point}[]} */
  const written = [];
  const others = strong.filter((mark) => !isStressed(mark) && mark.badge === undefined).slice(0, 5 * MOST_LABELS);
  for (const mark of [...strong.filter(isStressed), ...others]) {
    if (written.length === MOST_LABELS) break;
    const [deed, [x, y]] = [scene.lit.get(mark), pixelOf(mark.pos)];
    const text = deed ? `${mark.name} ${deed}` : (mark.label ?? mark.name);
    if (!isStressed(mark) && written.some((it) => it.text === text && distance(it.at, [x, y]) < 110)) continue;
    /** @type {Point} */
    const half = [textWidth(text) / 2, 6];
    const [dx, dy] = half.map((it) => it + (mark === scene.selected[0] && scene.handles?.canTurn ? 40 : radius(mark)) + CELL + 2);
    /** @type {Point[]} */
    const sides = [[x + dx, y], [x - dx, y], [x, y + dy], [x, y - dy]];
    const fits = (/** @type {Point} */ [left, top]) => Math.min(left - half[0], width - left - half[0], top, height - top) >= MARGIN;
    const isFree = (/** @type {Point} */ it) => fits(it) && !rowsUnder(it, half).some((row) => row.includes(1));
    const at = sides.find(isFree);
    if (!at) continue;
    rowsUnder(at, [half[0] + 4, half[1]]).forEach((row) => row.fill(1));
    written.push({ text, at });
    brush.strokeText(text, ...at);
    brush.fillText(text, ...at);
  }
}
