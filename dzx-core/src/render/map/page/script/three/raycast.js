// Finds where a ray meets the triangles that are drawn.

import { vertexAt } from "dzx/three/part.js";
import { along, cross, dot, times, unit } from "dzx/three/vector.js";
import { minus } from "dzx/util.js";

/** @type {(ray: Ray, sphere: Sphere, farthest: number) => boolean} */
function mayHit({ from, direction }, { centre, radius }, farthest) {
  const offset = minus(centre, from);
  const nearest = dot(offset, direction);
  return nearest > -radius && nearest < farthest + radius && dot(offset, offset) - nearest ** 2 <= radius ** 2;
}

/**
 * The nearest hit between two distances, and below the height `top`. A triangle's back is passed
 * through, as it is not drawn.
 * @type {(all: Shown[], ray: Ray, top: number, nearest?: number, farthest?: number) => Hit | undefined}
 */
export function raycast(all, ray, top, nearest = 0, farthest = Infinity) {
  const [[fromX, fromY, fromZ], [dx, dy, dz]] = [ray.from, ray.direction];
  /** @type {{shown: Shown, corners: Uint32Array} | undefined} */
  let found;
  for (const shown of all) {
    const { positions: p, indices, bounds, material } = shown.part;
    if (!indices || !mayHit(ray, bounds, farthest)) continue;
    // Möller and Trumbore's test, written out because it runs for every triangle as the pointer moves.
    for (let at = 0; at < indices.length; at += 3) {
      const a = 3 * indices[at], b = 3 * indices[at + 1], c = 3 * indices[at + 2];
      const bx = p[b] - p[a], by = p[b + 1] - p[a + 1], bz = p[b + 2] - p[a + 2];
      const cx = p[c] - p[a], cy = p[c + 1] - p[a + 1], cz = p[c + 2] - p[a + 2];
      const hx = dy * cz - dz * cy, hy = dz * cx - dx * cz, hz = dx * cy - dy * cx;
      const facing = bx * hx + by * hy + bz * hz;
      if (facing === 0 || (facing < 0 && !material.isDoubleSided)) continue;
      const sx = fromX - p[a], sy = fromY - p[a + 1], sz = fromZ - p[a + 2];
      const u = (sx * hx + sy * hy + sz * hz) / facing;
      if (u < -1e-9 || u > 1) continue;
      const qx = sy * bz - sz * by, qy = sz * bx - sx * bz, qz = sx * by - sy * bx;
      const v = (dx * qx + dy * qy + dz * qz) / facing, distance = (cx * qx + cy * qy + cz * qz) / facing;
      if (v < -1e-9 || u + v > 1 + 1e-9 || distance < nearest || distance >= farthest || fromY + dy * distance > top) continue;
      [found, farthest] = [{ shown, corners: indices.subarray(at, at + 3) }, distance];
    }
  }
  if (!found) return undefined;
  const { shown, corners } = found;
  const [a, b, c] = Array.from(corners, (corner) => vertexAt(shown.part.positions, corner));
  const front = unit(cross(minus(b, a), minus(c, a)));
  return { pos: along(ray.from, ray.direction, farthest), distance: farthest, normal: times(front, -Math.sign(dot(front, ray.direction))), shown };
}
