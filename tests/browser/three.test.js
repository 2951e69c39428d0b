// The editor's 3D view, in the room of arena.js.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";

import { Arena, GROUND, assertNear, hueOf } from "./arena.js";
import { launch } from "./session.js";

const browser = await launch({ webgl: true });
after(() => browser.close());

const [CHEST, POT, TRIGGER] = [[0, 0, 0], [-600, 0, 300], [600, 0, 600]];
/** It stands under the platform. */
const PIG = [1000, 0, -1100];

test("collision is coloured by surface, and a model takes its place", async (t) => {
  const user = new Arena(t, browser);
  user.dzx("init", "game", "mod");
  fs.cpSync(new URL("../fixtures/lawn.bmd", import.meta.url), user.path("mod/files/Cove/Room0.arc/bmd/model.bmd"));
  const page = await user.start("mod");
  const places = { lawn: [-300, 0, -500], platform: [1200, 300, -1300], pool: [-1200, 50, -1000], exit: [-200, 5, 900] };
  const hues = async () => Promise.all((await user.coloursAt(...Object.values(places))).map(hueOf));
  // The model's texture is yellow and its vertices are cyan. An exit's floor shows through it.
  assert.deepEqual((await user.coloursAt(places.lawn))[0], [0, 255, 0]);
  assert.deepEqual((await hues()).slice(1, 3), ["grey", "grey"]);
  assert.notDeepEqual((await user.coloursAt(places.exit))[0], [0, 255, 0]);

  await page.getByRole("button", { name: "Collision" }).click();
  assert.deepEqual(await hues(), ["grey", "red", "blue", "magenta"]);
  await page.mouse.move(...(await user.pixelOf(places.platform)));
  assert.equal(await user.text("#surface"), "wood");
  assert.match(await user.text("#hover"), /, y 300, /);
  await page.reload();
  await page.getByRole("button", { name: "Collision", pressed: true }).waitFor();

  await page.locator("#room").selectOption("1");
  await user.look();
  assert.deepEqual(await hues(), ["grey", "grey", "grey", "grey"]);
});

test("the place under the pointer is not carried into the other view", async (t) => {
  const user = new Arena(t, browser);
  const page = await user.start();
  await page.mouse.move(...(await user.pixelOf([-300, 0, -500])));
  assert.match(await user.text("#hover"), /, y 0, /);
  await user.press("v");
  assert.equal(await user.text("#hover"), "");
});

test("facings, volumes and paths are drawn, unless their kind is hidden", async (t) => {
  const user = new Arena(t, browser);
  const page = await user.start();
  const isMarked = async (pos) => (await user.coloursAround(pos)).some((it) => hueOf(it) !== "grey");
  await user.look([0, 400, 400]);
  // The chest faces +x.
  assert.deepEqual([await isMarked([40, 5, 0]), await isMarked([-45, 5, 0]), await isMarked([0, 5, 45])], [true, false, false]);

  await user.look();
  const [rim, route] = [[800, 300, 600], [-500, 100, -300]];
  assert.deepEqual([await isMarked(rim), await isMarked(route)], [true, true]);
  await page.getByRole("button", { name: "Show" }).click();
  await page.getByRole("checkbox", { name: "Trigger" }).uncheck();
  await page.keyboard.press("Escape");
  assert.deepEqual([await isMarked(rim), await isMarked(route)], [false, true]);
});

test("a drag drops on the floor that is seen, and the save holds nothing else", async (t) => {
  const user = new Arena(t, browser);
  await user.start();
  await user.click(PIG);
  assert.doesNotMatch(await user.text("#details"), /Pig/);

  await user.click(CHEST);
  await user.carry(CHEST, [1200, 300, -1000]);
  await user.click(POT);
  await user.carry(POT, [-400, 400, -2000]);
  await user.click(TRIGGER);
  await user.carry(TRIGGER, [-1200, GROUND, -900]);
  const [chest, pot, trigger] = await user.saved("takara3", "kotubo", "TagEv");
  assertNear(chest.pos, [1200, 300, -1000]);
  // It falls from the wall, and sinks through the water.
  assertNear(pot.pos, [-400, GROUND, -1960]);
  assertNear(trigger.pos, [-1200, GROUND, -900]);
  assert.deepEqual([chest.pos[1], pot.pos[1], trigger.pos[1]], [300, GROUND, GROUND]);
  user.assertSavedAs({ takara3: [`pos=(${chest.pos})`], kotubo: [`pos=(${pot.pos})`], TagEv: [`pos=(${trigger.pos})`] });
});

test("the handles move along one axis, turn and scale", async (t) => {
  const user = new Arena(t, browser);
  const page = await user.start();
  await user.click(TRIGGER);
  const reach = await user.unitsPerPixel(TRIGGER);
  await user.carry([600, 115 * reach, 600], [600, 230 * reach, 600]);

  await user.click(CHEST);
  const unit = await user.unitsPerPixel(CHEST);
  await page.keyboard.down("Shift");
  await user.carry([-42 * unit, 0, 42 * unit], [-300, 0, -300]);
  await user.carry([0, 80 * unit, 0], [10, 80 * unit + 200, 0]);
  await page.keyboard.up("Shift");

  await user.click(POT);
  const [x, y] = await user.pixelOf(POT);
  await page.mouse.move(x + 80, y);
  await page.mouse.down();
  await page.mouse.move(x + 200, y, { steps: 2 });
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await user.saved();
  user.assertSavedAs({ takara3: ["pos.y=200", "rot.y=0"], TagEv: ["scale.y=60"] });
});

test("several entries, a path's point and a new actor", async (t) => {
  const user = new Arena(t, browser);
  const page = await user.start();
  await page.keyboard.down("Shift");
  await user.drag(await user.pixelOf([-750, 0, -100]), await user.pixelOf([150, 0, 450]));
  await page.keyboard.up("Shift");
  assert.match(await user.text("#details"), /2 entries/);
  await user.press("]");

  await user.click([-200, 100, -300]);
  await user.carry([-200, 100, -300], [700, 300, -700]);
  await user.press("Escape", "n");
  await page.keyboard.type("ootubo1");
  await user.press("Enter");
  await user.click([1300, 300, -700]);
  const [chest, pot, added] = await user.saved("takara3", "kotubo", "ootubo1");
  assertNear(chest.pos, [29, 0, 83]);
  assertNear(pot.pos, [-629, 0, 217]);
  assertNear(added.pos, [1300, 300, -700]);
  const points = user.entry("chunk = RPAT").points.map((it) => it.pos);
  assert.deepEqual(points[0], [-800, 100, -300]);
  assertNear(points[1], [700, 300, -700]);
});

test("a whole job by keyboard", async (t) => {
  const user = new Arena(t, browser);
  await user.start();
  await user.look([0, 2000, 2000]);
  await user.press("Enter");
  assert.match(await user.text("#details"), /takara3/);
  // After a quarter orbit, the screen's right is the game's -z.
  await user.press(...Array(12).fill("ArrowRight"), "Shift+ArrowRight", "Shift+PageUp", "[", "[", "[", "[", "[", "[");
  await user.saved();
  user.assertSavedAs({ takara3: ["pos=(0, 50, -50)", "rot.y=0x8000"] });

  await user.look([1000, 1300, 200]);
  await user.press("p", "Control+d", "Control+z");
  await user.saved();
  user.assertSavedAs({ takara3: ["pos=(1000, 300, -800)", "rot.y=0x8000"] });
});

test("the camera orbits, zooms, flies and looks around", async (t) => {
  const user = new Arena(t, browser);
  const page = await user.start();
  const spot = [-300, 0, -600];
  await user.look([-300, 2000, 1400]);
  const middle = await user.pixelOf(spot);
  await user.drag([middle[0] - 100, middle[1] + 200], [middle[0] + 100, middle[1] + 240]);
  assertNear((await user.camera()).slice(3, 5), [-60, 57], 0.1);
  assertNear(await user.pixelOf(spot), middle, 1);

  const [pixel, far] = [await user.pixelOf(CHEST), await user.unitsPerPixel(CHEST)];
  await page.mouse.move(...pixel);
  await page.mouse.wheel(0, -300);
  assertNear(await user.pixelOf(CHEST), pixel, 2);
  assertNear([await user.unitsPerPixel(CHEST)], [far / 2], 0.1);

  await user.look([0, 2000, 2000]);
  await user.press("w");
  const [x, y, z] = await user.camera();
  assert.ok(x === 0 && y < 2000 && y === z, `${[x, y, z]} is not straight ahead`);
  await page.mouse.move(...middle);
  await page.mouse.down({ button: "right" });
  await page.mouse.move(middle[0] + 100, middle[1], { steps: 2 });
  await page.mouse.up({ button: "right" });
  assertNear((await user.camera()).slice(0, 5), [x, y, z, -30, 45], 0.1);
});

test("collision that Blender exports into the project shows up", async (t) => {
  const user = new Arena(t, browser);
  user.dzx("init", "game", "mod");
  const page = await user.start("mod");
  const hue = async () => hueOf((await user.coloursAt([-300, 0, -500]))[0]);
  assert.equal(await hue(), "grey");
  user.writeGltf("mod/files/Cove/Room0.arc/dzb/room.dzb.gltf", { grass: [[-900, 0, -900], [900, 0, 900]] });
  for (const start = Date.now(); (await hue()) !== "green"; ) assert.ok(Date.now() - start < 30_000, "the old floor stays");

  // A graphics card may be taken away at any time.
  await page.locator("#scene").evaluate(async (canvas) => {
    const loser = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
    const heard = (name, cause) => new Promise((done) => canvas.addEventListener(name, () => requestAnimationFrame(done)) ?? cause());
    await heard("webglcontextlost", () => loser.loseContext());
    await heard("webglcontextrestored", () => loser.restoreContext());
  });
  assert.equal(await hue(), "green");
});

test("without WebGL it says so, and the map still edits", async (t) => {
  const plain = await launch();
  const user = new Arena(t, plain);
  t.after(() => plain.close());
  const page = await user.startEditor("game");
  await page.getByRole("button", { name: "3D" }).click();
  assert.match(await user.text("#status"), /needs WebGL 2/);
  await page.evaluate((hash) => (document.location.hash = hash), "stage=Cove&view=3d&camera=0,2000,2000,0,45,3000,0");
  await user.pick("takara3");
  await page.locator("#map").focus();
  await user.press("]");
  await user.saved();
  user.assertSavedAs({ takara3: ["rot.y=0x3555"] });
});
