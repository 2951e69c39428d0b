// The plumbing of WebGL: programs, buffers and textures.

import { remembered } from "dzx/util.js";

/** @type {WebGL2RenderingContext} */
export let gl;

/** Every program has its attributes at these places. */
const ATTRIBUTES = /** @type {const} */ (["position", "colour", "uv"]);

/** @param {HTMLCanvasElement} canvas */
export function startWebGl(canvas) {
  const context = canvas.getContext("webgl2", { alpha: false });
  if (!context) throw new Error("The 3D view needs WebGL 2, which this browser lacks or has turned off.");
  gl = context;
}

/**
 * Gives a function that makes the program current, and gives the places of its uniforms.
 * @type {(vertex: string, fragment: string) => () => (uniform: string) => WebGLUniformLocation | null}
 */
export function program(vertex, fragment) {
  const made = gl.createProgram();
  for (const [kind, source] of /** @type {const} */ ([[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]])) {
    const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
    gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
    gl.compileShader(shader);
    gl.attachShader(made, shader);
  }
  ATTRIBUTES.forEach((name, place) => gl.bindAttribLocation(made, place, name));
  gl.linkProgram(made);
  if (!gl.getProgramParameter(made, gl.LINK_STATUS)) throw new Error(`The 3D view cannot start: ${gl.getProgramInfoLog(made)}`);
  const uniform = remembered((/** @type {string} */ name) => gl.getUniformLocation(made, name));
  return () => {
    gl.useProgram(made);
    return uniform;
  };
}

/**
 * Copies vertices to the graphics card.
 * @param {Omit<Geometry, "material">} geometry
 */
export function vertexArray({ positions, colours, uvs, indices }) {
  const array = gl.createVertexArray();
  /** @type {WebGLBuffer[]} */
  const buffers = [];
  /** @type {(target: number, data: ArrayBufferView) => void} */
  const store = (target, data) => {
    buffers.push(gl.createBuffer());
    gl.bindBuffer(target, buffers[buffers.length - 1]);
    gl.bufferData(target, data, gl.STATIC_DRAW);
  };
  gl.bindVertexArray(array);
  [positions, colours, uvs].forEach((data, place) => {
    if (!data) return;
    store(gl.ARRAY_BUFFER, data);
    gl.enableVertexAttribArray(place);
    gl.vertexAttribPointer(place, [3, 4, 2][place], data === colours ? gl.UNSIGNED_SHORT : gl.FLOAT, data === colours, 0, 0);
  });
  if (indices) store(gl.ELEMENT_ARRAY_BUFFER, indices);
  return {
    bind: () => gl.bindVertexArray(array),
    release() {
      gl.deleteVertexArray(array);
      for (const buffer of buffers) gl.deleteBuffer(buffer);
    },
  };
}

/** @type {(image: TexImageSource, wrap: number[]) => WebGLTexture} */
export function texture(image, [wrapS, wrapT]) {
  const made = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, made);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
  gl.generateMipmap(gl.TEXTURE_2D);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, wrapS);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, wrapT);
  return made;
}

/** @type {(capability: number, isOn: boolean | undefined) => void} */
export const turn = (capability, isOn) => (isOn ? gl.enable(capability) : gl.disable(capability));
