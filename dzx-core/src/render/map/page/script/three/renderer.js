// Draws parts: the opaque ones, and then from far to near those that can be seen through.

import { camera, depthOf, focalLength, isInView, matrix } from "dzx/three/camera.js";
import { gl, program, turn } from "dzx/three/gl.js";

/** Triangles that are narrower than so many pixels are left out. */
const FINEST = 1;
/** WebGL's lines are one pixel wide, so a bold one is drawn at these offsets. */
const BOLD = [[0, 0], [1, 0], [0, 1]];

// Positions count from the eye, since those far out at sea are too large to multiply precisely.
const VERTEX = `
  uniform mat4 view;
  uniform vec3 eye;
  uniform vec2 shift;
  in vec3 position;
  in vec4 colour;
  in vec2 uv;
  out vec3 fromEye;
  out vec4 tint;
  out vec2 texel;
  void main() {
    fromEye = position - eye;
    tint = vec4(pow(colour.rgb, vec3(1.0 / 2.2)), colour.a);
    texel = uv;
    gl_Position = view * vec4(fromEye, 1.0);
    gl_Position.xy += shift * gl_Position.w;
  }`;

const FRAGMENT = `
  uniform sampler2D picture;
  uniform vec4 paint;
  uniform float cutoff, ceiling;
  uniform bool isTextured, isShaded;
  in vec3 fromEye;
  in vec4 tint;
  in vec2 texel;
  out vec4 result;
  void main() {
    result = paint * tint;
    if (isTextured) result *= texture(picture, texel);
    if (isShaded) {
      vec3 normal = normalize(cross(normalize(dFdx(fromEye)), normalize(dFdy(fromEye))));
      result.rgb *= 0.68 + 0.32 * dot(normal, vec3(0.48, 0.8, 0.36));
    }
    if (result.a < cutoff || fromEye.y > ceiling) discard;
  }`;

/** @type {(css: string) => Colour} From `#rrggbb`. */
export function colourOf(css) {
  const part = (/** @type {number} */ at) => parseInt(css.slice(at, at + 2), 16) / 255;
  return [part(1), part(3), part(5), 1];
}

/** Gives the function that draws a frame. What lies above the height `top` is cut away. */
export function makeRenderer() {
  const use = program(VERTEX, FRAGMENT);

  /** @type {(all: Shown[], background: string, top: number) => void} */
  return (all, background, top) => {
    const uniform = use();
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clearColor(...colourOf(background));
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.vertexAttrib4f(1, 1, 1, 1, 1);
    gl.uniformMatrix4fv(uniform("view"), false, matrix());
    gl.uniform3fv(uniform("eye"), camera.eye);
    gl.uniform1f(uniform("ceiling"), Math.min(top - camera.eye[1], 1e30));

    const finest = (FINEST * Math.max(camera.height / gl.drawingBufferHeight, 1)) / focalLength();
    const isClear = (/** @type {Shown} */ { part, opacity }) => part.material.isBlended || opacity < 1;
    const seen = all.filter(({ part }) => isInView(part.bounds));
    const clear = seen.filter(isClear).sort((a, b) => b.opacity - a.opacity || depthOf(b.part.bounds.centre) - depthOf(a.part.bounds.centre));
    for (const [list, isBlended] of /** @type {const} */ ([[seen.filter((it) => !isClear(it)), false], [clear, true]])) {
      turn(gl.BLEND, isBlended);
      gl.depthMask(!isBlended);
      // What is blended often lies exactly on something else.
      turn(gl.POLYGON_OFFSET_FILL, isBlended);
      gl.polygonOffset(-1, -2);
      for (const { part, opacity } of list) {
        const [{ colour: [r, g, b, alpha], ...material }, { centre, radius }] = [part.material, part.bounds];
        turn(gl.CULL_FACE, !material.isDoubleSided);
        gl.uniform4f(uniform("paint"), r, g, b, alpha * opacity);
        gl.uniform1f(uniform("cutoff"), material.cutoff ?? 0);
        gl.uniform1i(uniform("isTextured"), Number(material.texture !== undefined));
        gl.uniform1i(uniform("isShaded"), Number(material.isShaded === true));
        for (const [x, y] of material.isBold ? BOLD : [[0, 0]]) {
          gl.uniform2f(uniform("shift"), (2 * x) / gl.drawingBufferWidth, (2 * y) / gl.drawingBufferHeight);
          part.draw(finest * Math.max(depthOf(centre) - radius, 1));
        }
      }
    }
  };
}
