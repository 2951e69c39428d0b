// Reads a stage's floor, from the streams of numbers that page/floors.rs writes and describes.

import { index } from "dzx/data/index.js";

const signed = (/** @type {number} */ number) => (number % 2 ? -(number + 1) / 2 : number / 2);

class Stream {
  /** @param {string} base64 */
  constructor(base64) {
    this.bytes = atob(base64);
    this.at = 0;
  }

  number() {
    for (let number = 0, worth = 1; ; worth *= 128) {
      const byte = this.bytes.charCodeAt(this.at++);
      number += (byte & 127) * worth;
      if (!(byte & 128)) return number;
    }
  }

  /**
   * @template T
   * @param {() => T} read
   */
  list(read) {
    return Array.from({ length: this.number() }, read);
  }
}

/**
 * @param {any} json
 * @returns {Ground}
 */
export function readGround({ outlines, meshes, ...about }) {
  /** @type {Mesh[] | undefined} */
  let read;
  return { ...about, regions: withOutlines(about.regions, new Stream(outlines)), meshes: () => (read ??= readMeshes(new Stream(meshes))) };
}

/** @type {(regions: Region[], stream: Stream) => Region[]} */
function withOutlines(regions, stream) {
  const at = [0, 0];
  /** @type {Int32Array[]} */
  const known = [];
  /** @returns {Line} */
  const line = () => {
    const code = stream.number();
    if (code > 0) return { points: known[(code >> 1) - 1], isReversed: code % 2 === 1 };
    const points = new Int32Array(2 * stream.number());
    for (let place = 0; place < points.length; place++) points[place] = at[place % 2] += signed(stream.number());
    known.push(points);
    return { points, isReversed: false };
  };
  return regions.map((region) => ({ ...region, rings: stream.list(() => stream.list(line)), rims: stream.list(line) }));
}

/** @param {Stream} stream */
function readMeshes(stream) {
  const meshes = [];
  while (stream.at < stream.bytes.length) meshes.push(readMesh(stream));
  return meshes;
}

/** @type {(stream: Stream) => Mesh} */
function readMesh(stream) {
  const [room, isVoid, triangles] = [stream.number() - 1, stream.number() === 1, new Uint32Array(3 * stream.number())];
  const vertices = [0, 0, 0];
  let [from, to, ways] = [0, 0, 0];
  const corner = () => {
    const code = stream.number();
    const old = (code >> 2) - 1;
    ways = code & 3;
    if (old >= 0) return (old % 2 ? to : from) + signed(old >> 1);
    for (let axis = 0; axis < 3; axis++) vertices.push(vertices[3 * from + axis] + signed(stream.number()));
    return vertices.length / 3 - 1;
  };
  /** @type {Point[]} */
  const edges = [];
  for (let at = 0; at < triangles.length; at += 3) {
    if (edges.length === 0) {
      [from, to] = [corner(), from];
      edges.push([from, corner()]);
    }
    [from, to] = /** @type {Point} */ (edges.pop());
    const third = corner();
    triangles.set([from, to, third], at);
    if (ways & 1) edges.push([third, to]);
    if (ways & 2) edges.push([from, third]);
  }
  const units = vertices.map((it, at) => it / index.parts[at % 3]);
  return { room: room < 0 ? null : room, isVoid, triangles, vertices: units, bounds: boundsOf(units) };
}

/** @type {(vertices: number[]) => Bounds} The first vertex is only the origin. */
function boundsOf(vertices) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (let at = 3; at < vertices.length; at += 3) {
    left = Math.min(left, vertices[at]);
    right = Math.max(right, vertices[at]);
    top = Math.min(top, vertices[at + 2]);
    bottom = Math.max(bottom, vertices[at + 2]);
  }
  return [[left, top], [right, bottom]];
}
