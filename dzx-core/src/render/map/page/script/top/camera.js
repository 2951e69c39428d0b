// Which part of the world the map shows.

/** `scale` is in pixels to the unit, and x and z are in the middle. */
export const camera = { x: 0, z: 0, scale: 1, width: 1, height: 1 };

/** @type {(place: Point) => Point} */
export const toPixel = ([x, z]) => [(x - camera.x) * camera.scale + camera.width / 2, (z - camera.z) * camera.scale + camera.height / 2];
/** @type {(pos: Position) => Point} */
export const pixelOf = (pos) => toPixel([pos[0], pos[2]]);
/** @type {(pixel: Point) => Point} */
export const toWorld = ([x, y]) => [(x - camera.width / 2) / camera.scale + camera.x, (y - camera.height / 2) / camera.scale + camera.z];
/** @type {() => Point} */
export const middle = () => [camera.width / 2, camera.height / 2];
/** @type {(pixel: Point, margin: number) => boolean} */
export const isInView = ([x, y], margin) => x > -margin && y > -margin && x < camera.width + margin && y < camera.height + margin;

export const limitedScale = (/** @type {number} */ scale) => Math.min(Math.max(scale, 1e-6), 20);

/**
 * The least of 1, 2, 5, 10 and so on, in world units, that spans so many pixels.
 * @param {number} pixels
 */
export function roundStep(pixels) {
  const least = Math.max(pixels / camera.scale, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((digit) => digit * power >= least) ?? 10) * power;
}

/** @param {Point} pixels */
export function pan([x, y]) {
  camera.x -= x / camera.scale;
  camera.z -= y / camera.scale;
}

/**
 * Zooms about a pixel, which stays where it is.
 * @param {number} factor
 */
export function zoom(factor, about = middle()) {
  const place = toWorld(about);
  camera.scale = limitedScale(camera.scale * factor);
  const [x, y] = toPixel(place);
  pan([about[0] - x, about[1] - y]);
}

/** @type {(low: Point, high: Point) => void} */
export function frame(low, high) {
  const fits = [camera.width, camera.height].map((size, axis) => Math.max(size - 80, 80) / Math.max(high[axis] - low[axis], 1000));
  Object.assign(camera, { x: (low[0] + high[0]) / 2, z: (low[1] + high[1]) / 2, scale: Math.min(...fits) });
}
