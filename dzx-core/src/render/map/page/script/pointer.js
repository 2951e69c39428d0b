// What the pointer and Enter do in any view: select, drag handles, and move the camera.

import { distance } from "dzx/util.js";

/** How near a pixel must be to a mark to hit it. */
export const REACH = 11;
/** A turn goes in steps of so many degrees while Shift is held. */
export const SNAP = 15;
/** A press that moves fewer pixels than this is a click. */
const SLIP = 4;

/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {(surface: Surface, pos: Position, pixel: Point) => number} In pixels. */
function away(surface, pos, pixel) {
  const own = surface.pixelOf(pos);
  return own ? distance(own, pixel) : Infinity;
}

/** @type {(surface: Surface, pixel: Point) => Placed[]} The nearest first. */
function marksAt(surface, pixel) {
  const { marks, selected } = surface.scene();
  const near = marks.filter((mark) => away(surface, mark.pos, pixel) <= REACH && (selected.includes(mark) || surface.isSeen(mark.pos)));
  return near.sort((a, b) => away(surface, a.pos, pixel) - away(surface, b.pos, pixel));
}

/** @type {(surface: Surface, mark: Mark | undefined, pixel: Point) => number | undefined} */
function pointAt(surface, mark, pixel) {
  const all = mark?.points?.map((pos) => away(surface, pos, pixel)) ?? [];
  const least = Math.min(...all);
  return least <= REACH ? all.indexOf(least) : undefined;
}

/**
 * What a drag from a pixel takes hold of. Only what is selected can be dragged, so a pan never moves an entry.
 * @type {(surface: Surface, pixel: Point) => string | undefined}
 */
function gripAt(surface, pixel) {
  const scene = surface.scene();
  if (!scene.handles || scene.isPlacing) return undefined;
  const handle = surface.handleAt(pixel);
  if (handle) return handle;
  const point = scene.selected.length === 1 ? pointAt(surface, scene.selected[0], pixel) : undefined;
  // The first point of a path stands for all of it, until it is selected itself.
  if (point !== undefined && (point > 0 || scene.point !== undefined)) return "point";
  return scene.selected.some((mark) => mark.pos && away(surface, mark.pos, pixel) <= REACH + 4) ? "selection" : undefined;
}

/** @type {(surface: Surface, events: ViewEvents, start: Point, event: MouseEvent) => Drag} */
function dragFrom(surface, events, start, event) {
  const grip = event.button === 0 ? gripAt(surface, start) : undefined;
  if (grip) {
    const { selected } = surface.scene();
    if (grip === "point") events.select(selected, { point: pointAt(surface, selected[0], start) });
    const gesture = surface.gestureOf(grip, start);
    return { move: (pixel, _, event) => events.preview(gesture(pixel, event)), end: (pixel, event) => events.commit(gesture(pixel, event)) };
  } else if (event.button === 0 && event.shiftKey && !surface.scene().isPlacing) {
    const end = (/** @type {Point} */ pixel) => {
      const isInside = (/** @type {Placed} */ { pos }) =>
        surface.pixelOf(pos)?.every((part, axis) => (part - start[axis]) * (part - pixel[axis]) <= 0) && surface.isSeen(pos);
      const { marks, selected } = surface.scene();
      events.select([...new Set([...selected, ...marks.filter((mark) => mark.change !== "Removed" && isInside(mark))])]);
    };
    return { move: (pixel) => surface.marquee([start, pixel]), end };
  }
  return { move: surface.cameraDrag(start, event) };
}

/**
 * Selects what is at a pixel, or the next if several are there; or else, and always with Alt, picks the floor.
 * @type {(surface: Surface, events: ViewEvents, pixel: Point, held: {shiftKey: boolean, altKey: boolean}) => void}
 */
function click(surface, events, pixel, { shiftKey: withShift, altKey }) {
  const scene = surface.scene();
  const [{ selected }, isPlacing] = [scene, scene.isPlacing || altKey];
  const marks = isPlacing ? [] : marksAt(surface, pixel);
  const point = selected.length === 1 && !isPlacing && !withShift ? pointAt(surface, selected[0], pixel) : undefined;
  if (point !== undefined && point !== scene.point) return events.select(selected, { point });
  if (marks.length > 0 && withShift) return events.select([marks[0]], { toggle: true });
  if (marks.length > 0) return events.select([marks[(marks.findIndex((it) => selected.length === 1 && it === selected[0]) + 1) % marks.length]]);
  const isHit = (/** @type {Placed} */ mark) => mark.points?.some((pos) => away(surface, pos, pixel) <= REACH && surface.isSeen(pos));
  const path = isPlacing ? undefined : scene.marks.find(isHit);
  if (path) events.select([path], { point: pointAt(surface, path, pixel) });
  else events.pickFloor(surface.spotAt(pixel), { keep: withShift });
}

/** @type {(surface: Surface, events: ViewEvents) => void} */
export function followPointer(surface, events) {
  const { canvas, scene } = surface;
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
    const mark = scene().isPlacing ? undefined : marksAt(surface, pixel).at(0);
    canvas.style.cursor = scene().isPlacing ? "copy" : gripAt(surface, pixel) ? "move" : mark ? "pointer" : "";
    events.hover(mark ?? surface.placeAt(pixel));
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
      surface.zoom(distance(pixel, other) / Math.max(distance(last, other), 1), other);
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
    else if (ended?.event.button === 0) click(surface, events, ended.start, event);
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId) && callOff());
  canvas.addEventListener("pointerleave", () => events.hover(undefined));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    surface.zoom(2 ** (-pixels / (event.ctrlKey ? 100 : 300)), pixelAt(event));
  }, { passive: false });

  canvas.addEventListener("keydown", (event) => {
    const [{ key, shiftKey }, arrow] = [event, ARROWS[event.key]];
    /** @type {Point} */
    const middle = [canvas.clientWidth / 2, canvas.clientHeight / 2];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Escape" && press?.drag) callOff();
    else if (key === "Enter" || key === " ") click(surface, events, middle, event);
    else if (arrow && !shiftKey) surface.arrow(arrow);
    else if (["+", "=", "-"].includes(key)) surface.zoom(key === "-" ? 1 / 1.5 : 1.5, middle);
    else return;
    event.preventDefault();
  });
}
