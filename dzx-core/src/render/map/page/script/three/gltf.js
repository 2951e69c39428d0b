// Reads the GLB files that dzx makes of a room. It is no general reader of glTF.

import { turned } from "dzx/three/vector.js";
import { plus, remembered } from "dzx/util.js";

/**
 * @typedef {object} Document
 * @property {{mesh?: number, translation?: Position, rotation?: [number, number, number, number]}[]} [nodes]
 * @property {{primitives: {attributes: Record<string, number>, indices: number, material: number}[]}[]} meshes
 * @property {StoredMaterial[]} materials
 * @property {{source: number, sampler: number}[]} textures
 * @property {{wrapS: number, wrapT: number}[]} samplers
 * @property {{bufferView: number}[]} [images]
 * @property {{bufferView: number, componentType: number}[]} accessors
 * @property {{byteOffset: number, byteLength: number}[]} bufferViews
 */

/**
 * @typedef {object} StoredMaterial
 * @property {string} name
 * @property {{baseColorFactor?: Colour, baseColorTexture?: {index: number}}} pbrMetallicRoughness
 * @property {string} [alphaMode]
 * @property {number} [alphaCutoff]
 * @property {boolean} [doubleSided]
 * @property {object} [extensions] Only an unlit material has any.
 * @property {{solid: boolean, exit: boolean}} [extras]
 */

const UNSIGNED_SHORT = 5123;

const toSrgb = (/** @type {number} */ part) => (part <= 0.0031308 ? 12.92 * part : 1.055 * part ** (1 / 2.4) - 0.055);

/**
 * @param {ArrayBuffer} file
 * @returns {Promise<Geometry[]>}
 */
export async function readGlb(file) {
  const jsonLength = new DataView(file).getUint32(12, true);
  /** @type {Document} */
  const json = JSON.parse(new TextDecoder().decode(new Uint8Array(file, 20, jsonLength)));
  const bytesOf = (/** @type {{bufferView: number}} */ { bufferView }) => {
    const { byteOffset, byteLength } = json.bufferViews[bufferView];
    return file.slice(28 + jsonLength + byteOffset, 28 + jsonLength + byteOffset + byteLength);
  };
  const decode = (/** @type {{bufferView: number}} */ image) =>
    createImageBitmap(new Blob([bytesOf(image)]), { premultiplyAlpha: "none", colorSpaceConversion: "none" });
  const images = await Promise.all((json.images ?? []).map(decode));
  const textureAt = remembered((/** @type {number} */ place) => {
    const { source, sampler } = json.textures[place];
    return { image: images[source], wrap: /** @type {Point} */ ([json.samplers[sampler].wrapS, json.samplers[sampler].wrapT]) };
  });

  /** @type {(stored: StoredMaterial) => Material} */
  const materialOf = ({ name, pbrMetallicRoughness: { baseColorFactor: [r, g, b, alpha] = [1, 1, 1, 1], baseColorTexture }, ...rest }) => ({
    name,
    colour: [toSrgb(r), toSrgb(g), toSrgb(b), alpha],
    texture: baseColorTexture && textureAt(baseColorTexture.index),
    cutoff: rest.alphaCutoff,
    isBlended: rest.alphaMode === "BLEND",
    isDoubleSided: rest.doubleSided,
    isShaded: !rest.extensions,
    isSolid: rest.extras?.solid,
    isExit: rest.extras?.exit,
  });

  // Only a node with no children is ever moved, and it turns only about the vertical.
  return (json.nodes ?? []).flatMap(({ mesh, translation, rotation = [0, 0, 0, 1] }) =>
    (mesh === undefined ? [] : json.meshes[mesh].primitives).map(({ attributes, indices, material }) => {
      const data = (/** @type {number} */ accessor) => bytesOf(json.accessors[accessor]);
      const positions = new Float32Array(data(attributes.POSITION));
      if (translation) place(positions, translation, (360 / Math.PI) * Math.atan2(rotation[1], rotation[3]));
      const isShort = json.accessors[indices].componentType === UNSIGNED_SHORT;
      return {
        positions,
        indices: isShort ? Uint32Array.from(new Uint16Array(data(indices))) : new Uint32Array(data(indices)),
        colours: "COLOR_0" in attributes ? new Uint16Array(data(attributes.COLOR_0)) : undefined,
        uvs: "TEXCOORD_0" in attributes ? new Float32Array(data(attributes.TEXCOORD_0)) : undefined,
        material: materialOf(json.materials[material]),
      };
    }));
}

/** @type {(positions: Float32Array, origin: Position, heading: number) => void} */
function place(positions, origin, heading) {
  for (let at = 0; at < positions.length; at += 3) {
    positions.set(plus(origin, turned([positions[at], positions[at + 1], positions[at + 2]], heading)), at);
  }
}
