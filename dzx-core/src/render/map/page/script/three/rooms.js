// Loads the models and the collision of the rooms that are shown, the nearest first.

import { roomScene } from "dzx/edit/server.js";
import { complain } from "dzx/panel/status.js";
import { camera } from "dzx/three/camera.js";
import { readGlb } from "dzx/three/gltf.js";
import { makePart } from "dzx/three/part.js";
import { distance, flat } from "dzx/util.js";

/** @typedef {"Model" | "Collision" | "Both"} Look */

/**
 * @typedef {object} Room
 * @property {number | null} number
 * @property {Part[]} [Model]
 * @property {Part[]} [Collision]
 * @property {Ground} [ground] What its collision was loaded for.
 */

/** How opaque collision is where it lies over a model. */
const OVERLAY = 0.5;

/** @param {() => void} loaded Is called as each arrives. */
export function makeRooms(loaded) {
  /** @type {Map<string, Room>} By the path of the room's file. */
  const rooms = new Map();
  /** @type {Scene | undefined} */
  let scene;
  let isLoading = false;

  const isShown = (/** @type {Room} */ { number }) => number === null || scene?.rooms.has(number);
  const release = (/** @type {Part[]} */ parts = []) => parts.forEach((part) => part.release());

  /** @type {(ground: Ground) => [string, Room] | undefined} */
  function nextDue(ground) {
    const away = (/** @type {Room} */ { number }) => {
      const [low, high] = (number === null ? undefined : ground.roomBounds[number]) ?? ground.bounds;
      return distance(flat(camera.eye), [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2]);
    };
    const due = [...rooms].filter(([, room]) => isShown(room) && (room.ground !== ground || !room.Model));
    return due.sort((a, b) => away(a[1]) - away(b[1])).at(0);
  }

  // One at a time, so that an edit never waits behind a whole sea.
  async function load() {
    isLoading = true;
    for (let due; scene && (due = nextDue(scene.ground)); ) {
      const [[path, room], { stage, ground }] = [due, scene];
      const kind = room.ground === ground ? "Model" : "Collision";
      const geometries = await roomScene(stage.id, path, kind).then(readGlb).catch((error) => void complain(error));
      if (rooms.get(path) !== room) continue;
      release(room[kind]);
      room[kind] = (geometries ?? []).map(makePart);
      if (kind === "Collision") room.ground = ground;
      loaded();
    }
    isLoading = false;
    loaded();
  }

  return {
    isLoading: () => isLoading,

    /** @param {Scene} next */
    show(next) {
      const files = next.stage.files.filter((file) => ["Room", "Stage", null].includes(file.kind));
      for (const [path, room] of rooms) {
        if (next.stage.id === scene?.stage.id && files.some((file) => file.path === path)) continue;
        [room.Model, room.Collision].forEach((parts) => release(parts));
        rooms.delete(path);
      }
      for (const { path, room } of files) rooms.set(path, rooms.get(path) ?? { number: room });
      scene = next;
      if (!isLoading && nextDue(next.ground)) void load();
    },

    /** What is drawn of the rooms, and all their collision. One without a model always shows that. */
    parts(/** @type {Look} */ look) {
      /** @type {Shown[][]} */
      const [drawn, collision] = [[], []];
      for (const { number: room, Model = [], Collision = [] } of [...rooms.values()].filter(isShown)) {
        const hasModel = look !== "Collision" && Model.length > 0;
        for (const part of hasModel ? Model : []) drawn.push({ part, room, opacity: 1 });
        for (const part of Collision) {
          collision.push({ part, room, opacity: 1 });
          if (!hasModel || look === "Both" || part.material.isExit) drawn.push({ part, room, opacity: hasModel ? OVERLAY : 1 });
        }
      }
      return { drawn, collision };
    },
  };
}
