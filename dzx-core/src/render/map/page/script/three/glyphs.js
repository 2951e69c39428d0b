// Draws each entry's sign as the map has it, at one size, unless something stands in front of it.

import { index, rankOf } from "dzx/data/index.js";
import { camera, matrix } from "dzx/three/camera.js";
import { gl, program, texture, vertexArray } from "dzx/three/gl.js";
import { isFaint } from "dzx/top/marks.js";

/** The side of a sign's square, in the units of its outline and in the pixels of the sheet of signs. */
const [SIDE, CELL] = [20, 64];

/** A sign is drawn this much nearer than its entry, so that the floor under it does not hide it. */
export const LEEWAY = { units: 90, share: 0.03 };

// `uv` holds the sign's place on the sheet, and its opacity.
const VERTEX = `
  uniform mat4 view;
  uniform vec3 eye;
  uniform float size;
  in vec3 position;
  in vec2 uv;
  out vec2 own;
  void main() {
    vec3 fromEye = position - eye;
    float away = length(fromEye);
    float nearer = max(away * ${1 - LEEWAY.share} - ${LEEWAY.units}.0, away / 2.0);
    gl_Position = view * vec4(fromEye * (nearer / away), 1.0);
    gl_PointSize = size * clamp(pow(4000.0 / away, 0.3), 0.45, 1.0);
    own = uv;
  }`;

const FRAGMENT = `
  uniform sampler2D sheet;
  in vec2 own;
  out vec4 result;
  void main() {
    result = texture(sheet, vec2((own.x + gl_PointCoord.x) / ${index.kinds.length}.0, gl_PointCoord.y));
    result.a *= own.y;
  }`;

function sheetOfSigns() {
  const sheet = new OffscreenCanvas(CELL * index.kinds.length, CELL);
  const brush = /** @type {OffscreenCanvasRenderingContext2D} */ (sheet.getContext("2d"));
  index.kinds.forEach(({ glyph, colour }, place) => {
    brush.setTransform(CELL / SIDE, 0, 0, CELL / SIDE, (place + 0.5) * CELL, CELL / 2);
    Object.assign(brush, { fillStyle: colour, strokeStyle: "#fff", lineWidth: 1.2 });
    brush.fill(new Path2D(glyph));
    brush.stroke(new Path2D(glyph));
  });
  return texture(sheet, [gl.CLAMP_TO_EDGE, gl.CLAMP_TO_EDGE]);
}

export function makeGlyphs() {
  const [use, sheet] = [program(VERTEX, FRAGMENT), sheetOfSigns()];
  /** @type {ReturnType<typeof vertexArray> | undefined} */
  let vertices;
  let count = 0;
  return {
    /** @param {Scene} scene */
    update(scene) {
      const marks = scene.marks.toReversed();
      const opacity = (/** @type {Mark} */ mark) => (isFaint(scene, mark) ? 0.2 : mark.change === "Removed" ? 0.55 : 1);
      vertices?.release();
      vertices = vertexArray({
        positions: new Float32Array(marks.flatMap((mark) => mark.pos)),
        uvs: new Float32Array(marks.flatMap((mark) => [rankOf(mark.kind), opacity(mark)])),
      });
      count = marks.length;
    },
    /** Draws the `most` important. Call it after the parts are drawn, which leaves blending on. */
    draw(/** @type {number} */ most) {
      const uniform = use();
      gl.uniformMatrix4fv(uniform("view"), false, matrix());
      gl.uniform3fv(uniform("eye"), camera.eye);
      gl.uniform1f(uniform("size"), (SIDE * gl.drawingBufferHeight) / camera.height);
      gl.bindTexture(gl.TEXTURE_2D, sheet);
      vertices?.bind();
      gl.drawArrays(gl.POINTS, Math.max(count - most, 0), Math.min(count, most));
    },
  };
}
