// The 3D view: the rooms' models or collision, and the entries in them.

import { element } from "dzx/dom.js";
import { camera, depthOf, focalLength, frame, lookAt, middle, setDistance, zoom } from "dzx/three/camera.js";
import { startWebGl } from "dzx/three/gl.js";
import { makeGlyphs } from "dzx/three/glyphs.js";
import { HELP, listen } from "dzx/three/input.js";
import { drawNames, drawSelection } from "dzx/three/overlay.js";
import { makePace } from "dzx/three/pace.js";
import { makeProbe } from "dzx/three/probe.js";
import { makeRenderer } from "dzx/three/renderer.js";
import { makeRooms } from "dzx/three/rooms.js";
import { shapesOf } from "dzx/three/shapes.js";
import { clamp } from "dzx/three/vector.js";
import { begin, brush, dark, outlined, theme } from "dzx/top/brush.js";
import { CROSS, drawMarquee } from "dzx/top/selection.js";
import { rotated } from "dzx/util.js";

/** @typedef {import("dzx/three/rooms.js").Look} Look */

/** @type {Look[]} */
const LOOKS = ["Model", "Collision", "Both"];
/** A draft has this share of the pixels each way, and only so many of the most important signs. */
const [DRAFT_SIZE, DRAFT_SIGNS] = [0.5, 600];
/** From further away, neighbours cannot be told apart. */
const NEAR = 2500;

const canvas = element("canvas", { id: "scene", tabIndex: 0, role: "application", ariaLabel: "3D view" });
const overlay = element("canvas", { id: "scene-overlay" });
const caption = element("div", { id: "surface", ariaHidden: "true" });
const buttons = LOOKS.map((it) => element("button", { ariaPressed: String(it === LOOKS[0]) }, it));

/** @type {Scene} */
let scene;
let look = LOOKS[0];
/** @type {Bounds | undefined} */
let marquee;
/** @type {ReturnType<typeof startGraphics> | undefined} None while the browser has taken WebGL away. */
let graphics;
let isFrameDue = false;
/** Otherwise only the overlay has changed. */
let isPictureDue = false;
let isDraft = false;

const pace = makePace(() => (isDraft ? redraw() : redrawOverlay()));
const probe = makeProbe(() => graphics?.rooms.parts(look) ?? { drawn: [], collision: [] }, () => scene);

/** All that lives on the graphics card. */
function startGraphics() {
  /** @type {Shown[]} */
  const shapes = [];
  return { render: makeRenderer(), glyphs: makeGlyphs(), rooms: makeRooms(redraw), shapes };
}

function redrawOverlay() {
  if (!isFrameDue) requestAnimationFrame(draw);
  isFrameDue = true;
  canvas.ariaBusy = "true";
}

function redraw() {
  isPictureDue = true;
  redrawOverlay();
}

/** @param {Look} chosen */
function setLook(chosen) {
  look = chosen;
  buttons.forEach((button, at) => (button.ariaPressed = String(LOOKS[at] === look)));
}

function draw() {
  isFrameDue = false;
  if (!scene || !graphics || !canvas.isConnected) return;
  begin(/** @type {CanvasRenderingContext2D} */ (overlay.getContext("2d")), camera);
  if (isPictureDue) {
    isDraft = pace.wantsDraft();
    const [width, height] = [overlay.width, overlay.height].map((size) => Math.ceil(size * (isDraft ? DRAFT_SIZE : 1)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const shapes = graphics.shapes.filter(({ part }) => !isDraft || part.material.isBold);
    graphics.render([...graphics.rooms.parts(look).drawn, ...shapes], theme().blank, scene.storey?.top ?? Infinity);
    graphics.glyphs.draw(isDraft ? DRAFT_SIGNS : Infinity);
    pace.drew();
    isPictureDue = false;
  }
  brush.clearRect(0, 0, camera.width + 1, camera.height + 1);
  if (!pace.isMoving() && scene.preview.size === 0 && !marquee) drawNames(scene, probe.isSeen);
  drawSelection(scene);
  if (marquee) drawMarquee(marquee);
  if (canvas.matches(":focus-visible")) outlined(middle(), CROSS, theme().ink);
  canvas.ariaBusy = String(pace.isMoving() || graphics.rooms.isLoading());
}

/** @type {(next: Scene, before?: Scene) => void} */
function show(next, before) {
  scene = next;
  if (!graphics) return;
  graphics.rooms.show(next);
  if (before?.rooms !== next.rooms) pace.forget();
  if (before?.marks === next.marks && before.stressed === next.stressed && before.rooms === next.rooms) return redrawOverlay();
  for (const { part } of graphics.shapes) part.release();
  graphics.shapes = shapesOf(next);
  graphics.glyphs.update(next);
  redraw();
}

/** A step of about ten pixels, along whichever of x and z is nearest to a direction on the screen. */
function step(/** @type {Point} */ direction) {
  const depth = scene.handles ? Math.abs(depthOf(scene.handles.pivot)) : camera.distance;
  const least = (10 * depth) / focalLength();
  const size = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((it) => it >= least) ?? 1000;
  const [x, z] = rotated(direction, 90 * Math.round(camera.yaw / 90));
  return /** @type {Point} */ ([Math.round(x) * size, Math.round(z) * size]);
}

/** @type {ViewMaker} */
export function threeView(events) {
  startWebGl(canvas);
  graphics = startGraphics();
  const moved = () => {
    pace.moved();
    redraw();
    events.cameraMoved();
  };
  /** @param {() => void} change */
  const jump = (change) => {
    if (canvas.isConnected) Object.assign(camera, { width: Math.max(canvas.clientWidth, 1), height: Math.max(canvas.clientHeight, 1) });
    change();
    moved();
  };
  listen({
    canvas, moved, probe,
    scene: () => scene,
    marquee(corners) {
      marquee = corners;
      redrawOverlay();
    },
    nextLook: () => jump(() => setLook(LOOKS[(LOOKS.indexOf(look) + 1) % LOOKS.length])),
    describe: (words) => (caption.textContent = words),
  }, events);
  buttons.forEach((button, at) => (button.onclick = () => jump(() => setLook(LOOKS[at]))));
  for (const name of ["focus", "blur"]) canvas.addEventListener(name, redrawOverlay);
  canvas.addEventListener("webglcontextlost", (event) => {
    event.preventDefault();
    graphics = undefined;
  });
  canvas.addEventListener("webglcontextrestored", () => {
    graphics = startGraphics();
    show(scene);
  });
  dark.addEventListener("change", redraw);
  new ResizeObserver(() => canvas.isConnected && jump(() => {})).observe(canvas);

  const looks = element("div", { id: "looks", className: "tools" }, element("div", { className: "joined" }, ...buttons));
  return {
    element: Object.assign(element("div", {}, canvas, overlay, looks, caption), { focus: () => canvas.focus() }),
    help: HELP,
    show: (next) => show(next, scene),
    frame: (low, high) => jump(() => frame(low, high)),
    centre: (pos) => jump(() => lookAt(pos, Math.min(camera.distance, NEAR))),
    zoom: (factor) => jump(() => zoom(factor, middle())),
    step,
    camera: () => [...camera.eye, camera.yaw, camera.pitch, camera.distance, LOOKS.indexOf(look)].map((it) => Number(it.toFixed(2))),
    setCamera: ([x, y, z, yaw, pitch, distance, chosen]) => jump(() => {
      Object.assign(camera, { eye: [x, y, z], yaw, pitch: clamp(pitch, -89.5, 89.5) });
      setDistance(distance);
      setLook(LOOKS[chosen] ?? look);
    }),
  };
}
