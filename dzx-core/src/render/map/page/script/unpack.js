// Reads the streams of numbers that page/floors.rs writes and describes.

/** @typedef {{rings: Line[][], rims: Line[]}} Outline */
/** @typedef {{points: Int32Array, isReversed: boolean}} Line Each point is an x and a z. */
/** @typedef {{room: number | null, isVoid: boolean, vertices: number[], triangles: Uint32Array}} Mesh */

const signed = (/** @type {number} */ number) => (number % 2 ? -(number + 1) / 2 : number / 2);

class Stream {
  /** @param {string} id */
  constructor(id) {
    this.bytes = atob(byId(id, HTMLScriptElement).text);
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

/** The outline of each region of a stage. */
const outlinesOf = remembered((/** @type {number} */ stage) => {
  const [stream, at] = [new Stream(`outlines-${stage}`), [0, 0]];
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
  /** @type {() => Outline} */
  const outline = () => ({ rings: stream.list(() => stream.list(line)), rims: stream.list(line) });
  return new Map(stageAt(stage).regions.map((region) => [region, outline()]));
});

const meshesOf = remembered((/** @type {number} */ stage) => {
  const stream = new Stream(`meshes-${stage}`);
  /** @type {Mesh[]} */
  const meshes = [];
  while (stream.at < stream.bytes.length) meshes.push(readMesh(stream));
  return meshes;
});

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
  return { room: room < 0 ? null : room, isVoid, triangles, vertices: vertices.map((it, at) => it / index.parts[at % 3]) };
}
