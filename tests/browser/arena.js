// The example game with a room 0 of simple shapes, and a user who works it in the 3D view.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import path from "node:path";

import { Session } from "./session.js";

export const GROUND = 0;

/** Each surface is one rectangle, from its least corner to its greatest. It faces up, or else towards +z. */
const SURFACES = {
  stone: [[-3000, GROUND, -3000], [3000, GROUND, 3000]],
  wood: [[500, 300, -1500], [1500, 300, -500]],
  metal: [[-3000, GROUND, -2000], [3000, 1000, -2000]],
  water: [[-1600, 50, -1500], [-900, 50, -600]],
  "exit 0": [[-400, 5, 800], [0, 5, 1000]],
};

const ENTRIES = `
  (magic: "RPAT", entries: [(points: [(pos: (-800, 100, -300)), (pos: (-200, 100, -300))])]),
  (magic: "RPPN"),
  (magic: "ACTR", entries: [(name: "kotubo", pos: (-600, 0, 300)), (name: "Pig", pos: (1000, 0, -1100))]),
  (magic: "SCOB", entries: [(name: "TagEv", pos: (600, 0, 600), scale: (20, 30, 20))]),
  (magic: "TRES", entries: [(name: "takara3", pos: (0, 0, 0), rot: (0, 0x4000, 0))]),
])`;

const ROOM = "Cove/Room0.arc";
const TEXT = `text/${ROOM}/dzr/room.dzr.ron`;

/** A pixel is about five units wide. */
export function assertNear(actual, expected, slack = 12) {
  assert.ok(expected.every((part, at) => Math.abs(actual[at] - part) <= slack), `${actual} is not near ${expected}`);
}

export function hueOf([r, g, b]) {
  if (Math.max(r, g, b) - Math.min(r, g, b) < 25) return "grey";
  if (Math.min(r, b) > g + 60) return "magenta";
  return r > Math.max(g, b) ? "red" : g > b ? "green" : "blue";
}

export class Arena extends Session {
  constructor(test, browser) {
    super(test, browser);
    fs.writeFileSync(this.path(TEXT), this.read(TEXT).split('(magic: "RPAT"')[0] + ENTRIES);
    this.writeGltf("room.gltf", SURFACES);
    this.dzx("pack", TEXT, "--into", `game/${ROOM}`, "--in-place", "--allow-shifts");
    this.dzx("pack", "room.gltf", "--into", `game/${ROOM}`, "--in-place");
    fs.cpSync(this.path("game"), this.path("before"), { recursive: true });
  }

  writeGltf(name, surfaces) {
    const corners = Object.values(surfaces).flatMap(([[x, y, z], [farX, farY, farZ]]) =>
      (y === farY ? [x, y, z, x, y, farZ, farX, y, z, farX, y, farZ] : [x, y, z, farX, y, z, x, farY, z, farX, farY, z]));
    const [bytes, names] = [Buffer.from(new Float32Array(corners).buffer), Object.keys(surfaces)];
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), JSON.stringify({
      asset: { version: "2.0" },
      scenes: [{ nodes: [0] }],
      nodes: [{ mesh: 0 }],
      meshes: [{ primitives: names.map((_, at) => ({ attributes: { POSITION: at }, material: at, mode: 5 })) }],
      materials: names.map((name) => ({ name })),
      accessors: names.map((_, at) => ({ bufferView: 0, byteOffset: 48 * at, componentType: 5126, count: 4, type: "VEC3" })),
      bufferViews: [{ buffer: 0, byteLength: bytes.length }],
      buffers: [{ byteLength: bytes.length, uri: `data:application/octet-stream;base64,${bytes.toString("base64")}` }],
    }));
  }

  async start(source = "game") {
    await this.startEditor(source, "--room", "0");
    await this.press("v");
    await this.look();
    return this.page;
  }

  /** The numbers of the camera in the page's address: the eye, yaw, pitch, distance and look. */
  async camera() {
    await this.settle();
    // The address follows the camera after a pause, and at once when the page is about to be left.
    const hash = await this.page.evaluate(() => document.defaultView.dispatchEvent(new document.defaultView.Event("beforeunload")) && document.location.hash);
    return new URLSearchParams(hash.slice(1)).get("camera").split(",").map(Number);
  }

  /** Puts the eye somewhere, looking towards -z and half way down. */
  async look(eye = [0, 3000, 2600]) {
    const numbers = [...eye, 0, 45, 3000, (await this.camera())[6]];
    await this.page.evaluate((hash) => (document.location.hash = hash), this.page.url().split("#")[1].replace(/camera=[^&]*/, `camera=${numbers}`));
    await this.settle();
  }

  /** A position's distances to the right of the eye, above it and before it, and the view's box and focal length. */
  async #seen(pos) {
    const [camera, box] = [await this.camera(), await this.page.locator("#scene").boundingBox()];
    const [x, y, z] = pos.map((part, axis) => part - camera[axis]);
    const [yaw, pitch, half] = [camera[3], camera[4], 25].map((degrees) => (degrees * Math.PI) / 180);
    const [right, ahead] = [x * Math.cos(yaw) - z * Math.sin(yaw), -x * Math.sin(yaw) - z * Math.cos(yaw)];
    const [up, depth] = [y * Math.cos(pitch) + ahead * Math.sin(pitch), ahead * Math.cos(pitch) - y * Math.sin(pitch)];
    return { right, up, box, scale: box.height / 2 / Math.tan(half) / depth };
  }

  async pixelOf(pos) {
    const { right, up, box, scale } = await this.#seen(pos);
    return [box.x + box.width / 2 + right * scale, box.y + box.height / 2 - up * scale];
  }

  async unitsPerPixel(pos) {
    return 1 / (await this.#seen(pos)).scale;
  }

  async click(pos) {
    await this.page.mouse.click(...(await this.pixelOf(pos)));
    await this.settle();
  }

  async carry(from, to) {
    await this.drag(await this.pixelOf(from), await this.pixelOf(to));
  }

  /** The red, green and blue of the pixels in a square of the screen around a position. */
  async coloursAround(pos, side = 5) {
    const [x, y] = (await this.pixelOf(pos)).map((part) => Math.round(part - side / 2));
    const png = await this.page.screenshot({ clip: { x, y, width: side, height: side } });
    return this.page.evaluate(async ([bytes, side]) => {
      const brush = document.createElement("canvas").getContext("2d");
      brush.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      const { data } = brush.getImageData(0, 0, side, side);
      return Array.from({ length: side * side }, (_, at) => [...data.slice(4 * at, 4 * at + 3)]);
    }, [[...png], side]);
  }

  async coloursAt(...positions) {
    const colours = [];
    for (const pos of positions) colours.push(...(await this.coloursAround(pos, 1)));
    return colours;
  }

  entry(query) {
    return JSON.parse(this.dzx("find", query, `game/${ROOM}`, "--json")).fields;
  }

  /** Saves, and reads the actors with these names from the archive. */
  async saved(...names) {
    await this.press("Control+s");
    assert.equal(await this.text("#saved"), "");
    return names.map((name) => this.entry(`name = ${name}`));
  }

  /** The saved room has the bytes that `dzx set` gives it. */
  assertSavedAs(edits) {
    fs.cpSync(this.path("before"), this.path("expected"), { recursive: true });
    for (const [name, fields] of Object.entries(edits)) this.dzx("set", `expected/${ROOM}`, "--where", `name = ${name}`, ...fields, "--in-place");
    assert.equal(this.dzx("dump", `game/${ROOM}`), this.dzx("dump", `expected/${ROOM}`));
    this.dzx("diff", "game", "expected");
  }
}
