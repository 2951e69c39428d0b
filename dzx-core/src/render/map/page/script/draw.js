// Paints the canvas.

/** @typedef {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} Brush */

const screenBrush = /** @type {Brush} */ (canvas.getContext("2d", { alpha: false }));
const overlayBrush = /** @type {Brush} */ (new OffscreenCanvas(1, 1).getContext("2d"));
/** The one that is painting. */
let context = screenBrush;
const dark = matchMedia("(prefers-color-scheme: dark)");
const pathOf = remembered((/** @type {string} */ d) => new Path2D(d));
const FONT = 'system-ui, "Segoe UI", Helvetica, Arial, sans-serif';
const MOST_LABELS = 90;
const MOST_FILLED_AREAS = 25;
const THRONG = 2000;
/** The sign on a mark with a finding, the gravest first. */
const LEVELS = [
  { level: "error", sign: "M-1.7-4v5m0 1.5v2M1.7-4v5m0 1.5v2", colour: "#c81e1e" },
  { level: "warning", sign: "M0-4v5m0 1.5v2", colour: "#a06a00" },
];
/** So many marks in view take longer than a frame, so a picture of them moves until the view rests. */
const SLOW_CROWD = 800;
/** In milliseconds. */
const REST = 120;
let isFrameDue = false;
/** @type {typeof view | undefined} The view of that picture, which the overlay holds. */
let pictured;
let restTimer = 0;

const themes = remembered((/** @type {boolean} */ isDark) => {
  const colour = (/** @type {string} */ name) => getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
  const [ink, paper, blank, accent] = ["ink", "paper", "blank", "accent"].map(colour);
  return { side: isDark ? 1 : 0, ink, paper, blank, accent };
});
const theme = () => themes(dark.matches);

function redraw() {
  pictured = undefined;
  redrawMoved();
}

/** For when the marks are as they were. */
function redrawMoved() {
  if (!isFrameDue) requestAnimationFrame(draw);
  isFrameDue = true;
}

/**
 * Makes a pixel the origin, with this many pixels to the unit and this heading.
 * @param {Point} pixel
 */
function drawAt([x, y], scale = 1, degrees = 0) {
  const [ratio, angle] = [devicePixelRatio, (degrees * Math.PI) / 180];
  const [cos, sin] = [Math.cos(angle) * scale * ratio, Math.sin(angle) * scale * ratio];
  context.setTransform(cos, -sin, sin, cos, x * ratio, y * ratio);
}

/** @type {(d: string, colour: string | CanvasPattern) => void} */
function fill(d, colour) {
  context.fillStyle = colour;
  context.fill(pathOf(d));
}

/** @type {(path: string | Path2D, colour: string, width: number) => void} */
function stroke(path, colour, width) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke(typeof path === "string" ? pathOf(path) : path);
}

const circle = (/** @type {number} */ r) => `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** @type {(from: Point, to: Point, colour: string, dashes?: number[]) => void} */
function join(from, to, colour, dashes = [5, 4]) {
  drawAt([0, 0]);
  context.setLineDash(dashes);
  stroke(new Path2D(`M${from}L${to}`), colour, 2);
  context.setLineDash([]);
}

/** @param {Brush} brush */
function begin(brush) {
  const [width, height] = [view.width, view.height].map((size) => Math.round(size * devicePixelRatio));
  if (brush.canvas.width !== width || brush.canvas.height !== height) Object.assign(brush.canvas, { width, height });
  context = Object.assign(brush, { lineJoin: "bevel", textAlign: "center", textBaseline: "middle" });
  drawAt([0, 0]);
}

function draw() {
  isFrameDue = false;
  begin(screenBrush);
  context.fillStyle = theme().blank;
  context.fillRect(0, 0, view.width, view.height);
  if (!currentStage().heights) drawGrid();
  const isFloorWhole = drawFloor();
  if (!pictured) drawMarks();
  const isStale = pictured !== undefined && JSON.stringify(pictured) !== JSON.stringify(view);
  if (pictured) {
    drawAt(toPixel([pictured.x, pictured.z]), view.scale / pictured.scale);
    context.drawImage(overlayBrush.canvas, -view.width / 2, -view.height / 2, view.width, view.height);
  }
  if (canvas.matches(":focus-visible")) outlined(middle(), "M-24 0h14M10 0h14M0-24v14M0 10v14", theme().ink);
  clearTimeout(restTimer);
  if (isStale) restTimer = setTimeout(redraw, REST);
  if (!isFloorWhole) redrawMoved();
  canvas.ariaBusy = String(isStale || !isFloorWhole);

  const [bar, step] = [byId("scale", HTMLElement), roundStep(90)];
  bar.style.width = `${step * view.scale}px`;
  if (bar.textContent !== `${step} units`) bar.textContent = `${step} units`;
}

function drawMarks() {
  const placed = state.marks.filter(isPlaced);
  const seen = placed.filter((mark) => isInView(toPixel(flat(mark.pos)), 20));
  const size = seen.length <= 150 ? 1 : seen.length <= 600 ? 0.8 : 0.55;
  if (seen.length >= SLOW_CROWD) {
    pictured = { ...view };
    begin(overlayBrush);
    context.clearRect(0, 0, view.width + 1, view.height + 1);
  }
  drawShapes(placed);
  for (const mark of uncovered(seen).toReversed()) drawMark(mark, toPixel(flat(mark.pos)), size);
  context.globalAlpha = 1;
  drawHighlights(placed);
  drawLabels(seen, size);
  context = screenBrush;
}

/**
 * In a throng, only the most important mark of each few pixels.
 * @param {Placed[]} marks
 */
function uncovered(marks) {
  if (marks.length <= THRONG) return marks;
  const taken = new Set();
  return marks.filter((mark) => {
    const [x, y] = toPixel(flat(mark.pos));
    const cell = `${Math.floor(x / 9)} ${Math.floor(y / 9)} ${isFaint(mark)}`;
    return mark.change || mark.findings || mark === state.selected || (!taken.has(cell) && taken.add(cell));
  });
}

function drawGrid() {
  const [step, lines] = [roundStep(90), new Path2D()];
  const [low, high] = [toWorld([0, 0]), toWorld([view.width, view.height])];
  Object.assign(context, { font: `11px ${FONT}`, fillStyle: theme().ink, globalAlpha: 0.65 });
  for (const axis of [0, 1]) {
    for (let value = Math.ceil(low[axis] / step) * step; value < high[axis]; value += step) {
      const at = Math.round(toPixel([value, value])[axis]) + 0.5;
      lines.addPath(new Path2D(axis ? `M0 ${at}h${view.width}` : `M${at} 0v${view.height}`));
      context.fillText(`${axis ? "z" : "x"} ${value}`, axis ? 34 : at, axis ? at - 7 : 10);
    }
  }
  context.globalAlpha = 0.13;
  stroke(lines, theme().ink, 1);
  context.globalAlpha = 1;
}

/**
 * Whether a mark is beside the point: not selected, and not lit or matched when others are.
 * @param {Mark} mark
 */
function isFaint(mark) {
  if (mark === state.selected) return false;
  if (state.flag) return !state.lit.has(mark);
  return state.matches ? !state.matches.has(mark) : false;
}

/** @param {Placed[]} marks */
function drawShapes(marks) {
  const [shaped, pixel] = [marks.filter((mark) => mark.shape), 1 / view.scale];
  drawAt(toPixel([0, 0]), view.scale);
  for (const mark of shaped.toReversed()) {
    const isBold = mark === state.selected || shaped.length <= MOST_FILLED_AREAS;
    const [shape, colour, strength] = [mark.shape ?? "", styleOf(mark).colour, isFaint(mark) ? 0.25 : 1];
    context.globalAlpha = strength * 0.14;
    if (isBold && !mark.points) fill(shape, colour);
    context.globalAlpha = strength * (isBold ? 1 : 0.5);
    stroke(shape, colour, isBold ? 1.7 * pixel : pixel / devicePixelRatio);
    context.fillStyle = colour;
    for (const [x, , z] of isBold ? (mark.points ?? []) : []) context.fillRect(x - 2.5 * pixel, z - 2.5 * pixel, 5 * pixel, 5 * pixel);
  }
}

/** @type {(mark: Mark, pixel: Point, size: number) => void} */
function drawMark(mark, pixel, size) {
  const style = styleOf(mark);
  const scale = mark.change || mark === state.selected ? 1 : mark.badge === undefined ? size : Math.max(size, 0.85);
  const isSame = index.isCompared && (!mark.change || mark.change === "Removed");
  context.globalAlpha = isFaint(mark) ? 0.2 : isSame ? 0.55 : 1;
  if (mark.heading !== undefined) {
    drawAt(pixel, mark.kind === "Spawn" ? scale * 1.3 : scale, mark.heading);
    fill(index.pointer, `${theme().ink}c0`);
  }
  drawAt(pixel, scale, mark.kind === "Door" ? mark.heading : 0);
  fill(style.glyph, style.colour);
  stroke(style.glyph, "#fff", 1);
  if (mark.badge !== undefined) {
    Object.assign(context, { font: `700 10px ${FONT}`, fillStyle: "#fff" });
    context.fillText(String(mark.badge), 0, 0.5, 14);
  }
  context.globalAlpha = isFaint(mark) ? 0.2 : 1;
  const change = mark.change && index.changes.find((it) => it.change === mark.change);
  if (change) {
    if (mark.was) join(toPixel(flat(mark.was)), pixel, change.colour);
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

/** @type {(pixel: Point, d: string, colour: string) => void} */
function outlined(pixel, d, colour) {
  drawAt(pixel);
  stroke(d, theme().paper, 5);
  stroke(d, colour, 2);
}

/**
 * The selection and its move, the users of the lit flag and the copied place.
 * @param {Placed[]} marks
 */
function drawHighlights(marks) {
  const { ink, accent } = theme();
  const from = state.selected?.pos && toPixel(flat(state.selected.pos));
  for (const mark of marks.filter((it) => state.lit.has(it) && it !== state.selected)) {
    if (from) join(from, toPixel(flat(mark.pos)), accent);
    outlined(toPixel(flat(mark.pos)), circle(14), accent);
  }
  if (from) outlined(from, "M-15-15h30v30h-30z", ink);
  if (from && state.selected && state.moved) {
    join(from, toPixel(flat(state.moved)), ink);
    drawMark(state.selected, toPixel(flat(state.moved)), 1);
  }
  if (state.pin) outlined(toPixel(flat(state.pin)), `${circle(5)}M-6-6l-4-4M6 6l4 4M-6 6l-4 4M6-6l4-4`, accent);
}

const textWidth = remembered((/** @type {string} */ text) => context.measureText(text).width);

/**
 * Writes names where there is room, so that none covers a mark or another name.
 * @type {(marks: Placed[], size: number) => void}
 */
function drawLabels(marks, size) {
  const CELL = 4;
  const columns = Math.ceil(view.width / CELL) + 1;
  const taken = new Uint8Array(columns * (Math.ceil(view.height / CELL) + 1));
  /** @type {(middle: Point, half: Point) => Uint8Array[]} The rows of cells under a box. */
  const rowsUnder = ([x, y], [halfWidth, halfHeight]) => {
    const [left, right] = [x - halfWidth, x + halfWidth].map((it) => Math.min(Math.max(Math.floor(it / CELL), 0), columns - 1));
    const rows = [];
    for (let row = Math.max(Math.floor((y - halfHeight) / CELL), 0); row * CELL <= y + halfHeight; row++) {
      rows.push(taken.subarray(row * columns + left, row * columns + right + 1));
    }
    return rows;
  };
  const isStressed = (/** @type {Mark} */ mark) => mark === state.selected || state.lit.has(mark) || Boolean(mark.change);
  const radius = (/** @type {Mark} */ mark) => (isStressed(mark) ? 15 : 8 * size);
  const strong = marks.filter((mark) => !isFaint(mark));
  for (const mark of strong) rowsUnder(toPixel(flat(mark.pos)), [radius(mark), radius(mark)]).forEach((row) => row.fill(1));

  drawAt([0, 0]);
  Object.assign(context, { font: `11px ${FONT}`, fillStyle: theme().ink, strokeStyle: theme().paper, lineWidth: 3, lineJoin: "round" });
  /** @type {{text: string, at: Point}[]} */
  const written = [];
  const others = strong.filter((mark) => !isStressed(mark) && mark.badge === undefined).slice(0, 5 * MOST_LABELS);
  for (const mark of [...strong.filter(isStressed), ...others]) {
    if (written.length === MOST_LABELS) break;
    const [deed, [x, y]] = [state.lit.get(mark), toPixel(flat(mark.pos))];
    const text = deed ? `${mark.name} ${deed}` : (mark.label ?? mark.name);
    if (!isStressed(mark) && written.some((it) => it.text === text && distance(it.at, [x, y]) < 110)) continue;
    /** @type {Point} */
    const half = [textWidth(text) / 2, 6];
    const [dx, dy] = half.map((it) => it + radius(mark) + CELL + 2);
    /** @type {Point[]} */
    const sides = [[x + dx, y], [x - dx, y], [x, y + dy], [x, y - dy]];
    const isFree = (/** @type {Point} */ it) =>
      isInView([it[0] - half[0], it[1]], -6) && isInView([it[0] + half[0], it[1]], -6) && !rowsUnder(it, half).some((row) => row.includes(1));
    const at = sides.find(isFree);
    if (!at) continue;
    rowsUnder(at, [half[0] + 4, half[1]]).forEach((row) => row.fill(1));
    written.push({ text, at });
    context.strokeText(text, ...at);
    context.fillText(text, ...at);
  }
}
