// The pointer and the keys on the map.

import { spotAt } from "dzx/floor.js";
import { middle, pan, pixelOf, toWorld, zoom } from "dzx/top/camera.js";
import { knobsOf } from "dzx/top/selection.js";
import { distance, rotated } from "dzx/util.js";

/**
 * What the input works on.
 * @typedef {object} Surface
 * @property {HTMLCanvasElement} canvas
 * @property {() => Scene} scene
 * @property {() => void} moved Call it when the camera has.
 * @property {(corners: Bounds | undefined) => void} marquee
 */

/**
 * What a drag does as it goes on, and at its end.
 * @typedef {{move(pixel: Point, last: Point, event: MouseEvent): void, end?(pixel: Point, event: MouseEvent): void}} Drag
 */

/** How near a pixel must be to a mark to hit it. */
const REACH = 11;
/** A press that moves fewer pixels than this is a click. */
const SLIP = 4;
/** In degrees, while Shift is held. */
const SNAP = 15;

/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const HELP = /** @type {[string, string][]} */ ([
  ["Pan", "Drag the floor, or the arrows"],
  ["Zoom", "Wheel or pinch, or + and −"],
  ["Select", "Click, again for the next under it; or Enter under the cross"],
  ["Select several", "Shift with a click, a drag or Enter"],
  ["Move", "Drag what is selected"],
]);

/** @type {(scene: Scene, pixel: Point) => Placed[]} The nearest first. */
function marksAt(scene, pixel) {
  const away = (/** @type {Placed} */ mark) => distance(pixelOf(mark.pos), pixel);
  return scene.marks.filter((mark) => away(mark) <= REACH).sort((a, b) => away(a) - away(b));
}

/** @type {(mark: Mark | undefined, pixel: Point) => number | undefined} */
function pointAt(mark, pixel) {
  const away = mark?.points?.map((pos) => distance(pixelOf(pos), pixel)) ?? [];
  const least = Math.min(...away);
  return least <= REACH ? away.indexOf(least) : undefined;
}

/** @type {(pixel: Point) => Point} */
function wholePlace(pixel) {
  const [x, z] = toWorld(pixel);
  return [Math.round(x), Math.round(z)];
}

/**
 * What a drag from a pixel takes hold of. Only what is selected can be dragged, so a pan never moves an entry.
 * @type {(scene: Scene, pixel: Point) => "turn" | "scale" | "point" | "selection" | undefined}
 */
function gripAt(scene, pixel) {
  if (!scene.handles || scene.isPlacing) return undefined;
  const [{ turn, scale }, { selected }] = [knobsOf(scene), scene];
  const isOn = (/** @type {Mark} */ mark) => mark.pos && distance(pixelOf(mark.pos), pixel) <= REACH + 4;
  if (turn && distance(turn, pixel) <= REACH) return "turn";
  if (scale && distance(scale, pixel) <= REACH) return "scale";
  const point = selected.length === 1 ? pointAt(selected[0], pixel) : undefined;
  // The first point of a path stands for all of it, until it is selected itself.
  if (point !== undefined && (point > 0 || scene.point !== undefined)) return "point";
  return selected.some(isOn) ? "selection" : undefined;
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

/** @type {(surface: Surface, events: ViewEvents, start: Point, event: MouseEvent) => Drag} */
function dragFrom(surface, events, start, { button, shiftKey }) {
  const grip = button === 0 ? gripAt(surface.scene(), start) : undefined;
  if (grip) {
    const { selected } = surface.scene();
    if (grip === "point") events.select(selected, { point: pointAt(selected[0], start) });
    const gesture = gestureOf(surface.scene(), grip, start);
    return { move: (pixel, _, event) => events.preview(gesture(pixel, event)), end: (pixel, event) => events.commit(gesture(pixel, event)) };
  } else if (button === 0 && shiftKey && !surface.scene().isPlacing) {
    const end = (/** @type {Point} */ pixel) => {
      const isInside = (/** @type {Placed} */ mark) => pixelOf(mark.pos).every((part, axis) => (part - start[axis]) * (part - pixel[axis]) <= 0);
      const { marks, selected } = surface.scene();
      events.select([...new Set([...selected, ...marks.filter((mark) => mark.change !== "Removed" && isInside(mark))])]);
    };
    return { move: (pixel) => surface.marquee([start, pixel]), end };
  }
  return {
    move(pixel, last) {
      pan([pixel[0] - last[0], pixel[1] - last[1]]);
      surface.moved();
    },
  };
}

/**
 * Selects what is at a pixel, or the next if several are there; or else picks the floor.
 * @type {(scene: Scene, events: ViewEvents, pixel: Point, withShift: boolean) => void}
 */
function click(scene, events, pixel, withShift) {
  const { selected, isPlacing } = scene;
  const marks = isPlacing ? [] : marksAt(scene, pixel);
  const point = selected.length === 1 && !isPlacing && !withShift ? pointAt(selected[0], pixel) : undefined;
  if (point !== undefined && point !== scene.point) return events.select(selected, { point });
  if (marks.length > 0 && withShift) return events.select([marks[0]], { toggle: true });
  if (marks.length > 0) return events.select([marks[(marks.findIndex((it) => selected.length === 1 && it === selected[0]) + 1) % marks.length]]);
  const path = isPlacing ? undefined : scene.marks.find((mark) => pointAt(mark, pixel) !== undefined);
  if (path) events.select([path], { point: pointAt(path, pixel) });
  else events.pickFloor(spotAt(wholePlace(pixel)), { keep: withShift });
}

/** @type {(surface: Surface, events: ViewEvents) => void} */
export function listen(surface, events) {
  const { canvas, scene, moved } = surface;
  /** @type {Map<number, Point>} Where each finger or button that is down was last. */
  const pointers = new Map();
  /** @type {{start: Point, event: MouseEvent, drag?: Drag} | undefined} */
  let press;

  /** @type {(event: MouseEvent) => Point} */
  const pixelAt = (event) => {
    const box = canvas.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const callOff = () => {
    if (press?.drag?.end) events.preview(undefined);
    press = undefined;
    surface.marquee(undefined);
  };
  const hover = (/** @type {Point} */ pixel) => {
    const [mark, [x, z]] = [scene().isPlacing ? undefined : marksAt(scene(), pixel).at(0), toWorld(pixel)];
    canvas.style.cursor = scene().isPlacing ? "copy" : gripAt(scene(), pixel) ? "move" : mark ? "pointer" : "";
    events.hover(mark ?? [x, 0, z]);
  };

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelAt(event));
    if (pointers.size > 1) callOff();
    else press = { start: pixelAt(event), event };
  });
  canvas.addEventListener("pointermove", (event) => {
    const [pixel, last] = [pixelAt(event), pointers.get(event.pointerId)];
    if (!last) return hover(pixel);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      zoom(distance(pixel, other) / Math.max(distance(last, other), 1), other);
      moved();
    } else if (press && (press.drag || distance(pixel, press.start) >= SLIP)) {
      press.drag ??= dragFrom(surface, events, press.start, press.event);
      press.drag.move(pixel, last, event);
    } else {
      return;
    }
    pointers.set(event.pointerId, pixel);
  });
  canvas.addEventListener("pointerup", (event) => {
    const ended = pointers.delete(event.pointerId) ? press : undefined;
    press = undefined;
    surface.marquee(undefined);
    if (ended?.drag) ended.drag.end?.(pixelAt(event), event);
    else if (ended?.event.button === 0) click(scene(), events, ended.start, event.shiftKey);
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId) && callOff());
  canvas.addEventListener("pointerleave", () => events.hover(undefined));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    zoom(2 ** (-pixels / (event.ctrlKey ? 100 : 300)), pixelAt(event));
    moved();
  }, { passive: false });

  canvas.addEventListener("keydown", (event) => {
    const [{ key, shiftKey }, arrow] = [event, ARROWS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Escape" && press?.drag) callOff();
    else if (key === "Enter" || key === " ") click(scene(), events, middle(), shiftKey);
    else if (arrow && !shiftKey) pan([-20 * arrow[0], -20 * arrow[1]]);
    else if (["+", "=", "-"].includes(key)) zoom(key === "-" ? 1 / 1.5 : 1.5);
    else return;
    event.preventDefault();
    moved();
  });
}
