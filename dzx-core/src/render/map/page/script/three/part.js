// Makes geometry ready to draw. Its triangles are sorted by size, so that from afar the small ones
// can be left out.

import { gl, texture, vertexArray } from "dzx/three/gl.js";
import { cross, length, times } from "dzx/three/vector.js";
import { minus, plus } from "dzx/util.js";

/** A triangle's class is the power of two above its width. */
const CLASSES = 20;

/** @type {(positions: Float32Array, vertex: number) => Position} */
export const vertexAt = (positions, vertex) => [positions[3 * vertex], positions[3 * vertex + 1], positions[3 * vertex + 2]];

const classOf = (/** @type {number} */ width) => Math.min(Math.max(Math.ceil(Math.log2(width)), 0), CLASSES - 1);

/** @type {(positions: Float32Array) => Sphere} */
function boundsOf(positions) {
  /** @type {Position[]} */
  const [low, high] = [[Infinity, Infinity, Infinity], [-Infinity, -Infinity, -Infinity]];
  positions.forEach((part, at) => {
    low[at % 3] = Math.min(low[at % 3], part);
    high[at % 3] = Math.max(high[at % 3], part);
  });
  return { centre: times(plus(low, high), 0.5), radius: length(minus(high, low)) / 2 };
}

/**
 * The indices with the largest triangles first, and for each class where those of its size end.
 * @type {(positions: Float32Array, indices: Uint32Array) => {sorted: Uint32Array, ends: number[]}}
 */
function bySize(positions, indices) {
  /** @type {number[][]} */
  const classes = Array.from({ length: CLASSES }, () => []);
  for (let at = 0; at < indices.length; at += 3) {
    const [a, b, c] = [vertexAt(positions, indices[at]), vertexAt(positions, indices[at + 1]), vertexAt(positions, indices[at + 2])];
    classes[classOf(Math.sqrt(length(cross(minus(b, a), minus(c, a)))))].push(indices[at], indices[at + 1], indices[at + 2]);
  }
  let end = 0;
  classes.reverse();
  return { sorted: Uint32Array.from(classes.flat()), ends: classes.map((own) => (end += own.length)).reverse() };
}

/**
 * @param {Geometry} geometry
 * @returns {Part}
 */
export function makePart(geometry) {
  const { positions, indices, material } = geometry;
  const triangles = indices && bySize(positions, indices);
  const vertices = vertexArray({ ...geometry, indices: triangles?.sorted });
  const picture = material.texture ? texture(material.texture.image, material.texture.wrap) : null;
  const bounds = boundsOf(positions);
  return {
    positions, indices, material, bounds,
    draw(finest) {
      const count = triangles ? triangles.ends[classOf(finest)] : bounds.radius > 4 * finest ? positions.length / 3 : 0;
      if (count === 0) return;
      vertices.bind();
      if (picture) gl.bindTexture(gl.TEXTURE_2D, picture);
      if (triangles) gl.drawElements(gl.TRIANGLES, count, gl.UNSIGNED_INT, 0);
      else gl.drawArrays(gl.LINES, 0, count);
    },
    release() {
      vertices.release();
      gl.deleteTexture(picture);
    },
  };
}
