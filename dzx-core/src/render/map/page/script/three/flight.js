// Flies the camera while keys are held.

import { axes, camera } from "dzx/three/camera.js";
import { UP, along } from "dzx/three/vector.js";

/** @type {Record<string, Position | undefined>} To the right, up and forwards, by the key's place on the keyboard. */
const KEYS = { KeyW: [0, 0, 1], KeyS: [0, 0, -1], KeyA: [-1, 0, 0], KeyD: [1, 0, 0], KeyE: [0, 1, 0], KeyQ: [0, -1, 0] };
/** In units a second. Further from what it looks at, it covers that distance in a second. */
const SLOWEST = 700;
/** In seconds. A tap counts for this long, and no frame for much longer. */
const TAP = 0.04;

/**
 * @param {HTMLElement} canvas
 * @param {{start(): void, moved(): void}} hooks
 */
export function listenForFlight(canvas, { start, moved }) {
  /** @type {Set<Position>} */
  const held = new Set();
  /** @type {number | undefined} When the camera last moved, while it flies. */
  let last;

  /** @param {number} seconds */
  function fly(seconds) {
    const [{ right, forward }, step] = [axes(), Math.max(camera.distance, SLOWEST) * seconds];
    for (const [x, y, z] of held) camera.eye = along(along(along(camera.eye, right, x * step), UP, y * step), forward, z * step);
    moved();
  }

  function onFrame() {
    const now = performance.now();
    if (held.size > 0) fly(Math.min((now - (last ?? now)) / 1000, 3 * TAP));
    last = held.size > 0 ? now : undefined;
    if (held.size > 0) requestAnimationFrame(onFrame);
  }

  canvas.addEventListener("keydown", (event) => {
    const direction = KEYS[event.code];
    // macOS sends no keyup for a key that is let go while Command is down.
    if (event.metaKey) held.clear();
    if (!direction || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    event.preventDefault();
    if (held.has(direction)) return;
    held.add(direction);
    if (last === undefined) {
      start();
      last = performance.now();
      requestAnimationFrame(onFrame);
    }
    fly(TAP);
  });
  canvas.addEventListener("keyup", (event) => held.delete(KEYS[event.code] ?? UP));
  canvas.addEventListener("blur", () => held.clear());
}
