// Which part of the world the canvas shows.

const canvas = byId("map", HTMLCanvasElement);
/** How near a pixel must be to a mark to hit it. */
const REACH = 11;
/** `scale` is in pixels to the unit, and x and z are in the middle. */
const view = { x: 0, z: 0, scale: 1, width: canvas.clientWidth, height: canvas.clientHeight };

/** @type {(place: Point) => Point} */
const toPixel = ([x, z]) => [(x - view.x) * view.scale + view.width / 2, (z - view.z) * view.scale + view.height / 2];
/** @type {(pixel: Point) => Point} */
const toWorld = ([x, y]) => [(x - view.width / 2) / view.scale + view.x, (y - view.height / 2) / view.scale + view.z];
/** @type {() => Point} */
const middle = () => [view.width / 2, view.height / 2];
/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
/** @type {(pixel: Point, margin: number) => boolean} */
const isInView = ([x, y], margin) => x > -margin && y > -margin && x < view.width + margin && y < view.height + margin;

/**
 * The least of 1, 2, 5, 10 and so on, in world units, that spans so many pixels.
 * @param {number} pixels
 */
function roundStep(pixels) {
  const least = Math.max(pixels / view.scale, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((digit) => digit * power >= least) ?? 10) * power;
}

/** @param {Point} pixels */
function pan([x, y]) {
  view.x -= x / view.scale;
  view.z -= y / view.scale;
  redrawMoved();
}

/**
 * Zooms about a pixel, which stays where it is.
 * @param {number} factor
 */
function zoom(factor, about = middle()) {
  const place = toWorld(about);
  view.scale = Math.min(Math.max(view.scale * factor, 1e-6), 20);
  const [x, y] = toPixel(place);
  pan([about[0] - x, about[1] - y]);
}

/** Shows the chosen room, or the whole stage. */
function fit() {
  let [low, high] = currentStage().bounds;
  const ground = shownRegions().filter((it) => it.paint === "Ground" && it.room !== null).flatMap((it) => it.bounds);
  const isNear = (/** @type {Point} */ place) => place.every((part, axis) => low[axis] <= part && part <= high[axis]);
  const places = [...ground, ...state.marks.filter(isPlaced).map((mark) => flat(mark.pos)).filter(isNear)];
  if (controls.room.value && places.length > 0) {
    low = places.reduce((a, b) => [Math.min(a[0], b[0]), Math.min(a[1], b[1])]);
    high = places.reduce((a, b) => [Math.max(a[0], b[0]), Math.max(a[1], b[1])]);
  }
  const fits = [view.width, view.height].map((size, axis) => Math.max(size - 80, 80) / Math.max(high[axis] - low[axis], 1000));
  Object.assign(view, { x: (low[0] + high[0]) / 2, z: (low[1] + high[1]) / 2, scale: Math.min(...fits) });
  redraw();
}

/**
 * The marks at a pixel, the nearest first.
 * @param {Point} pixel
 */
function marksAt(pixel) {
  const away = (/** @type {Placed} */ mark) => distance(toPixel(flat(mark.pos)), pixel);
  return state.marks.filter(isPlaced).filter((mark) => away(mark) <= REACH).sort((a, b) => away(a) - away(b));
}
