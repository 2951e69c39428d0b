// The pointer and the keys on the map.

import { spotAt } from "dzx/floor.js";
import { REACH, SNAP, followPointer } from "dzx/pointer.js";
import { pan, pixelOf, toWorld, zoom } from "dzx/top/camera.js";
import { knobsOf } from "dzx/top/selection.js";
import { distance, rotated } from "dzx/util.js";

export const HELP = /** @type {[string, string][]} */ ([
  ["Pan", "Drag the floor, or the arrows"],
  ["Zoom", "Wheel or pinch, or + and −"],
  ["Select", "Click, again for the next under it; or Enter under the cross"],
  ["Select several", "Shift with a click, a drag or Enter"],
  ["Pick the floor under an entry", "Alt with a click"],
  ["Move", "Drag what is selected"],
]);

/** @type {(pixel: Point) => Point} */
function wholePlace(pixel) {
  const [x, z] = toWorld(pixel);
  return [Math.round(x), Math.round(z)];
}

/**
 * The gesture of a drag from `start` to a pixel.
 * @type {(scene: Scene, grip: string, start: Point) => (pixel: Point, event: MouseEvent) => Gesture}
 */
function gestureOf({ handles, selected }, grip, start) {
  const pivot = handles?.pivot ?? [0, 0, 0];
  const [x, y] = pixelOf(pivot);
  const { heading = 0, volume } = selected.length === 1 ? selected[0] : {};
  if (grip === "turn") {
    return (pixel, { shiftKey }) => {
      const [angle, step] = [(Math.atan2(pixel[0] - x, pixel[1] - y) * 180) / Math.PI, shiftKey ? SNAP : 1];
      return { turn: Math.round(angle / step) * step - heading };
    };
  } else if (grip === "scale") {
    const own = (/** @type {Point} */ pixel) => rotated([pixel[0] - x, pixel[1] - y], -heading).map(Math.abs);
    const isEven = !volume || volume.isRound || Math.min(...own(start)) < REACH;
    return (pixel) => {
      const [wide, deep] = [0, 1].map((axis) => (isEven ? distance(pixel, [x, y]) / distance(start, [x, y]) : own(pixel)[axis] / own(start)[axis]));
      return { scale: [wide, volume ? 1 : wide, deep] };
    };
  }
  return (pixel) => {
    const to = wholePlace([x + pixel[0] - start[0], y + pixel[1] - start[1]]);
    return { slide: [to[0] - pivot[0], to[1] - pivot[2]] };
  };
}

/** @type {(host: Host, events: ViewEvents) => void} */
export function listen({ canvas, scene, moved, marquee }, events) {
  const shift = (/** @type {Point} */ by) => {
    pan(by);
    moved();
  };
  followPointer({
    canvas, scene, marquee, pixelOf,
    isSeen: () => true,
    spotAt: (pixel) => spotAt(wholePlace(pixel)),
    placeAt: toWorld,
    handleAt: (pixel) => Object.entries(knobsOf(scene())).find(([, knob]) => knob && distance(knob, pixel) <= REACH)?.[0],
    gestureOf: (grip, start) => gestureOf(scene(), grip, start),
    cameraDrag: () => (pixel, last) => shift([pixel[0] - last[0], pixel[1] - last[1]]),
    arrow: ([x, y]) => shift([-20 * x, -20 * y]),
    zoom(factor, pixel) {
      zoom(factor, pixel);
      moved();
    },
  }, events);
}
