// The map: the stage from above, with x to the right and z downwards.

import { element } from "dzx/dom.js";
import { FONT, begin, brush, dark, drawAt, outlined, stroke, theme } from "dzx/top/brush.js";
import { camera, frame, isInView, limitedScale, middle, pixelOf, roundStep, toPixel, toWorld, zoom } from "dzx/top/camera.js";
import { HELP, listen } from "dzx/top/input.js";
import { drawLabels } from "dzx/top/labels.js";
import { drawMarks } from "dzx/top/marks.js";
import { CROSS, drawMarquee, drawSelection } from "dzx/top/selection.js";
import { drawFloor } from "dzx/top/tiles.js";
import { flat } from "dzx/util.js";

/** So many marks in view take longer than a frame, so a picture of them moves until the view rests. */
const SLOW_CROWD = 300;
/** In milliseconds. */
const REST = 120;
/** In pixels to the unit. From further away, neighbours cannot be told apart. */
const NEAR = 0.05;

const canvas = element("canvas", { id: "map", tabIndex: 0, role: "application", ariaLabel: "Map" });
const scaleBar = element("div", { id: "scale", ariaLabel: "Scale" });
const screen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
const overlay = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));

/** @type {Scene} */
let scene;
/** @type {Bounds | undefined} */
let marquee;
/** @type {typeof camera | undefined} The camera of the picture of marks that the overlay holds. */
let pictured;
let isFrameDue = false;
let restTimer = 0;

function redraw() {
  if (!isFrameDue) requestAnimationFrame(draw);
  isFrameDue = true;
}

function redrawMarks() {
  pictured = undefined;
  redraw();
}

function draw() {
  isFrameDue = false;
  if (!scene || !canvas.isConnected) return;
  begin(screen);
  brush.fillStyle = theme().blank;
  brush.fillRect(0, 0, camera.width, camera.height);
  if (!scene.ground.heights) drawGrid();
  const isFloorWhole = drawFloor(scene);
  const isStale = drawCrowd();
  drawSelection(scene);
  if (marquee) drawMarquee(marquee);
  if (canvas.matches(":focus-visible")) outlined(middle(), CROSS, theme().ink);
  clearTimeout(restTimer);
  if (isStale) restTimer = setTimeout(redrawMarks, REST);
  if (!isFloorWhole) redraw();
  canvas.ariaBusy = String(isStale || !isFloorWhole);

  const step = roundStep(90);
  scaleBar.style.width = `${step * camera.scale}px`;
  if (scaleBar.textContent !== `${step} units`) scaleBar.textContent = `${step} units`;
}

/** Says whether what it drew is an old picture. */
function drawCrowd() {
  if (!pictured) {
    const seen = scene.marks.filter((mark) => isInView(pixelOf(mark.pos), 20));
    const size = seen.length <= 150 ? 1 : seen.length <= 600 ? 0.8 : 0.55;
    if (seen.length >= SLOW_CROWD) {
      pictured = { ...camera };
      begin(overlay);
      brush.clearRect(0, 0, camera.width + 1, camera.height + 1);
    }
    drawMarks(scene, seen, size);
    drawLabels(scene, seen, size, { ...camera, pixelOf });
    begin(screen);
  }
  if (!pictured) return false;
  drawAt(toPixel([pictured.x, pictured.z]), camera.scale / pictured.scale);
  brush.drawImage(overlay.canvas, -camera.width / 2, -camera.height / 2, camera.width, camera.height);
  return JSON.stringify(pictured) !== JSON.stringify(camera);
}

function drawGrid() {
  const [step, lines] = [roundStep(90), new Path2D()];
  const [low, high] = [toWorld([0, 0]), toWorld([camera.width, camera.height])];
  Object.assign(brush, { font: `11px ${FONT}`, fillStyle: theme().ink, globalAlpha: 0.65 });
  for (const axis of [0, 1]) {
    for (let value = Math.ceil(low[axis] / step) * step; value < high[axis]; value += step) {
      const at = Math.round(toPixel([value, value])[axis]) + 0.5;
      lines.addPath(new Path2D(axis ? `M0 ${at}h${camera.width}` : `M${at} 0v${camera.height}`));
      brush.fillText(`${axis ? "z" : "x"} ${value}`, axis ? 34 : at, axis ? at - 7 : 10);
    }
  }
  brush.globalAlpha = 0.13;
  stroke(lines, theme().ink, 1);
  brush.globalAlpha = 1;
}

function measure() {
  if (canvas.isConnected) Object.assign(camera, { width: canvas.clientWidth, height: canvas.clientHeight });
}

/** @type {ViewMaker} */
export function mapView(events) {
  const moved = () => {
    redraw();
    events.cameraMoved();
  };
  /** @param {() => void} change */
  const jump = (change) => {
    measure();
    change();
    redrawMarks();
    events.cameraMoved();
  };
  const showMarquee = (/** @type {Bounds | undefined} */ corners) => {
    marquee = corners;
    redraw();
  };
  listen({ canvas, scene: () => scene, moved, marquee: showMarquee }, events);
  for (const name of ["focus", "blur"]) canvas.addEventListener(name, redraw);
  dark.addEventListener("change", redrawMarks);
  new ResizeObserver(() => jump(() => {})).observe(canvas);
  return {
    element: Object.assign(element("div", {}, canvas, scaleBar), { focus: () => canvas.focus() }),
    help: HELP,
    show(next) {
      const isAlike = scene?.marks === next.marks && scene.stressed === next.stressed && scene.selected === next.selected;
      scene = next;
      if (isAlike) redraw();
      else redrawMarks();
    },
    frame: (low, high) => jump(() => frame(flat(low), flat(high))),
    centre: ([x, , z]) => jump(() => Object.assign(camera, { x, z, scale: Math.max(camera.scale, NEAR) })),
    zoom: (factor) => jump(() => zoom(factor)),
    step: ([x, y]) => [x * roundStep(8), y * roundStep(8)],
    camera: () => [camera.x, camera.z, camera.scale].map((it) => Number(it.toPrecision(7))),
    setCamera: ([x, z, scale]) => jump(() => Object.assign(camera, { x, z, scale: limitedScale(scale) })),
  };
}
