// The strokes that the map is painted with.

import { camera } from "dzx/top/camera.js";
import { remembered } from "dzx/util.js";

/** @typedef {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} Brush */

export const FONT = 'system-ui, "Segoe UI", Helvetica, Arial, sans-serif';
export const dark = matchMedia("(prefers-color-scheme: dark)");

/** @type {Brush} The one that is painting. */
export let brush;

const pathOf = remembered((/** @type {string} */ d) => new Path2D(d));

const themes = remembered((/** @type {boolean} */ isDark) => {
  const colour = (/** @type {string} */ name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  const [ink, paper, blank, accent] = ["ink", "paper", "blank", "accent"].map(colour);
  return { side: isDark ? 1 : 0, ink, paper, blank, accent };
});
export const theme = () => themes(dark.matches);

/**
 * Paints with this brush from now on, on a canvas of the view's size.
 * @param {Brush} chosen
 * @param {{width: number, height: number}} view
 */
export function begin(chosen, view = camera) {
  const [width, height] = [view.width, view.height].map((size) => Math.max(Math.round(size * devicePixelRatio), 1));
  if (chosen.canvas.width !== width || chosen.canvas.height !== height) Object.assign(chosen.canvas, { width, height });
  brush = Object.assign(chosen, { lineJoin: "bevel", textAlign: "center", textBaseline: "middle" });
  drawAt([0, 0]);
}

/**
 * Makes a pixel the origin, with this many pixels to the unit and this heading.
 * @param {Point} pixel
 */
export function drawAt([x, y], scale = 1, degrees = 0) {
  const [ratio, angle] = [devicePixelRatio, (degrees * Math.PI) / 180];
  const [cos, sin] = [Math.cos(angle) * scale * ratio, Math.sin(angle) * scale * ratio];
  brush.setTransform(cos, -sin, sin, cos, x * ratio, y * ratio);
}

/** @type {(path: string | Path2D, colour: string) => void} */
export function fill(path, colour) {
  brush.fillStyle = colour;
  brush.fill(typeof path === "string" ? pathOf(path) : path);
}

/** @type {(path: string | Path2D, colour: string, width: number) => void} */
export function stroke(path, colour, width) {
  brush.strokeStyle = colour;
  brush.lineWidth = width;
  brush.stroke(typeof path === "string" ? pathOf(path) : path);
}

export const circle = (/** @type {number} */ r) => `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** @type {(from: Point, to: Point, colour: string) => void} */
export function join(from, to, colour) {
  drawAt([0, 0]);
  brush.setLineDash([5, 4]);
  stroke(new Path2D(`M${from}L${to}`), colour, 2);
  brush.setLineDash([]);
}

/** @type {(pixel: Point, d: string, colour: string) => void} */
export function outlined(pixel, d, colour) {
  drawAt(pixel);
  stroke(d, theme().paper, 5);
  stroke(d, colour, 2);
}
