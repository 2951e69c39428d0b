// The pointer and the keys in the 3D view.

import { followPointer } from "dzx/pointer.js";
import { depthOf, look, middle, orbit, pan, pixelOf, setDistance, zoom } from "dzx/three/camera.js";
import { listenForFlight } from "dzx/three/flight.js";
import { dragOf, handleAt, handlesOf, nameOf } from "dzx/three/handles.js";

/** @typedef {import("dzx/three/probe.js").Probe} Probe */

/** In degrees. */
const [TURN_PER_PIXEL, TURN_PER_KEY] = [0.3, 7.5];
const [MIDDLE_BUTTON, RIGHT_BUTTON] = [1, 2];

export const HELP = /** @type {[string, string][]} */ ([
  ["Orbit", "Drag, or the arrows"],
  ["Pan", "Drag with the middle button, or with Control"],
  ["Zoom", "Wheel or pinch, or + and −"],
  ["Fly", "W, A, S and D; Q and E for down and up; drag with the right button to look around"],
  ["Model or collision", "C"],
  ["Select", "Click, again for the next under it; or Enter under the cross"],
  ["Select several", "Shift with a click, a drag or Enter"],
  ["Drop on the floor", "Drag what is selected; or P, for the floor under the pointer or the cross"],
  ["Move, turn, scale", "Drag an arrow, the ring or a square. Shift snaps, or scales evenly"],
]);

/**
 * @param {Host & {probe: Probe, nextLook(): void, describe(surface: string): void}} host
 * @param {ViewEvents} events
 */
export function listen({ canvas, scene, moved, marquee, probe, nextLook, describe }, events) {
  /** @type {Point | undefined} Where the pointer is, unless keys have moved the camera since. */
  let pointer;

  /** Makes the camera's moves fit what is at a pixel. */
  const focusOn = (/** @type {Point} */ pixel) => {
    const hit = probe.seenAt(pixel);
    if (hit) setDistance(depthOf(hit.pos));
  };
  /** With the selection in the middle, the camera orbits that, even if it is in the air or behind a wall. */
  const focusOnMiddle = () => {
    const pivot = scene().handles?.pivot;
    const isCentred = pivot && pixelOf(pivot)?.every((part, axis) => Math.abs(part - middle()[axis]) < 2);
    if (isCentred) setDistance(depthOf(pivot));
    else focusOn(middle());
  };

  /** @type {Surface["cameraDrag"]} */
  function cameraDrag(start, { button, ctrlKey, metaKey }) {
    const isPan = button === MIDDLE_BUTTON || ctrlKey || metaKey;
    if (isPan) focusOn(start);
    else focusOnMiddle();
    return (pixel, last) => {
      const [x, y] = [pixel[0] - last[0], pixel[1] - last[1]];
      if (isPan) pan([x, y]);
      else (button === RIGHT_BUTTON ? look : orbit)([-x * TURN_PER_PIXEL, y * TURN_PER_PIXEL]);
      moved();
    };
  }

  followPointer({
    canvas, scene, marquee, pixelOf, cameraDrag,
    isSeen: probe.isSeen,
    spotAt: (pixel) => (scene().isPlacing ? probe.floorAt(pixel) : probe.spotAt(pixel)),
    placeAt(pixel) {
      const hit = probe.surfaceAt(pixel);
      describe(hit?.shown.part.material.isSolid ? hit.shown.part.material.name : "");
      return hit?.pos;
    },
    handleAt(pixel) {
      const handle = handleAt(scene(), pixel);
      return handle && nameOf(handle);
    },
    gestureOf(grip, start) {
      const handle = handlesOf(scene()).find((it) => nameOf(it) === grip);
      if (handle) return dragOf(scene(), handle, start);
      // One of several may be what is held, so the pivot keeps its place beside the pointer.
      const { handles, selected, point } = scene();
      const isOne = point !== undefined || (selected.length === 1 && !selected[0].points);
      const from = (!isOne && handles && pixelOf(handles.pivot)) || start;
      return ([x, y]) => ({ drop: probe.floorAt([x + from[0] - start[0], y + from[1] - start[1]]).pos });
    },
    arrow([x, y]) {
      focusOnMiddle();
      orbit([x * TURN_PER_KEY, -y * TURN_PER_KEY]);
      pointer = undefined;
      moved();
    },
    zoom(factor, pixel) {
      if (`${pixel}` === `${middle()}`) focusOnMiddle();
      else focusOn(pixel);
      zoom(factor, pixel);
      moved();
    },
  }, events);

  const start = () => {
    focusOn(middle());
    pointer = undefined;
  };
  listenForFlight(canvas, { start, moved });
  canvas.addEventListener("pointermove", (event) => (pointer = [event.offsetX, event.offsetY]));
  canvas.addEventListener("pointerleave", () => {
    pointer = undefined;
    describe("");
  });
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    if (event.key.toLowerCase() === "c") nextLook();
    else if (event.key.toLowerCase() === "p" && scene().handles) events.commit({ drop: probe.floorAt(pointer ?? middle()).pos });
    else return;
    event.preventDefault();
  });
}
