// Whole jobs in `dzx edit`, from above. Each ends with a look at what was saved.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { Session, launch } from "./session.js";

const browser = await launch();
after(() => browser.close());

const ISLAND = "text/Cove/Room0.arc/dzr/room.dzr.ron";

/** An editor on the example's archives, whose text is then what the test expects. */
async function editing(t, source = "game") {
  const user = new Session(t, browser);
  return [user, await user.startEditor(source)];
}

test("a drag moves, turns and scales, and a save changes only that", async (t) => {
  const [user] = await editing(t);
  const cave = fs.readFileSync(user.path("game/Cove/Room1.arc"));
  await user.pick("kotubo");
  await user.zoomClose();
  await user.drag(await user.pixel(), await user.pixel(75, 75));
  await user.pick("TagEv");
  const [x, y] = await user.pixel();
  await user.drag([x, y + 38], [x + 60, y]);
  await user.press("}");
  await user.save();
  user.edit(ISLAND, "(1350.0, 373.0, 750.0)", "(1425.0, 339.0, 825.0)");
  user.edit(ISLAND, "299.0, 150.0), params", "299.0, 150.0), rot: (0, 0x4000, 0), params");
  user.edit(ISLAND, "(25, 20, 25)", "(31, 25, 31)");
  user.dzx("verify", "text", "--against", "game");
  assert.deepEqual(fs.readFileSync(user.path("game/Cove/Room1.arc")), cave);
});

test("a chest from the palette gets a free flag and an item by its English name", async (t) => {
  const [user, page] = await editing(t);
  await user.pick("kotubo");
  await user.zoomClose();
  await page.locator("#add").click();
  await user.settle();
  await page.keyboard.type("metal chest");
  await page.locator("#offers .row", { hasText: "takara3" }).click();
  await page.mouse.click(...(await user.pixel(50, 50)));
  await user.settle();
  await page.getByLabel("item_id", { exact: true }).fill("piece of");
  await page.locator("#choices .row", { hasText: /^PieceOfHeart / }).click();
  await user.save();
  const query = "name = takara3 and item = PieceOfHeart and pos = (1400, 350.33, 800) and room = 0 and opened_flag != 1 and opened_flag != 2";
  assert.equal(user.dzx("find", query, "game", "--count"), "1\n");
});

test("the keyboard alone finds, edits, copies, deletes and saves, and comments stay", async (t) => {
  const user = new Session(t, browser);
  user.edit(ISLAND, "// Pig", "// my pig");
  const [before, page] = [user.read(ISLAND), await user.startEditor("text")];
  await user.press("/");
  await page.keyboard.type("name = Pig");
  await user.press("Enter", "[", "[", "[", "i");
  while ((await page.evaluate(() => document.activeElement.ariaLabel)) !== "pos.y") await user.press("Tab");
  await page.keyboard.type("250");
  await user.press("Enter", "Escape", "Control+d", "Delete", "/");
  await page.keyboard.type("crab");
  await user.press("Enter", "Delete", "Control+z", "Control+y", "Control+s");
  const expected = before.replace("230.0, 600.0), rot: (0, 0xE000, 0)", "250.0, 600.0)").replace(/ *\(name: "kani".*\n/, "");
  assert.equal(user.read(ISLAND), expected);
});

test("several entries move to a layer and take a value at once", async (t) => {
  const [user, page] = await editing(t);
  await user.pick("kotubo");
  await user.zoomClose();
  await user.press("Escape");
  await page.keyboard.down("Shift");
  await user.drag(await user.pixel(-40, -40), await user.pixel(180, 170));
  await page.keyboard.up("Shift");
  assert.equal(await user.text("#details h1"), "2 entries");
  await user.fill("dropped_item_id", "RedRupee");
  await page.getByLabel("Layer of the selection").selectOption("3");
  await user.save();
  assert.equal(user.dzx("find", "name = kotubo and layer = 3 and item = RedRupee", "game", "--count"), "2\n");
});

test("a path's points are dragged, added and removed", async (t) => {
  const [user, page] = await editing(t, "text");
  const before = user.read(ISLAND);
  await user.pick("Path 0");
  await user.zoomClose();
  await page.locator("#map").focus();
  await user.press("-", "-", "-");
  await user.drag(await user.pixel(450, -300), await user.pixel(450, -360));
  await user.press("Control+d", ".", ".", "Delete");
  await user.save();
  const points = (text) => text.match(/(?<=\(pos: \().*?(?=\), args)/g);
  const [old, now] = [points(before), points(user.read(ISLAND))];
  assert.deepEqual([now[0], ...now.slice(3)], [old[0], old[2], old[4], old[5]]);
  assert.match(now[1], /^-(30\d|29\d).0, [\d.]+, -2[01]\d.0$/);
  assert.match(now[2], /^-7\d.0, [\d.]+, -25\d.0$/);
});

test("a square of floor gets a new exit, whose spawn is picked from a list and followed", async (t) => {
  const [user, page] = await editing(t);
  fs.cpSync(user.path("game"), user.path("expected"), { recursive: true });
  await user.pick("kotubo");
  await user.zoomClose();
  const place = await user.pixel(50, 50);
  await page.mouse.click(...place);
  await page.getByLabel("How much of it changes").selectOption("50");
  await user.settle();
  await page.getByRole("button", { name: "New exit" }).click();
  assert.match(await user.text("#details h1"), /Exit 1/);
  await page.getByLabel("spawn_id", { exact: true }).click();
  await page.locator("#choices .row", { hasText: /^2 / }).click();
  await user.settle();
  await page.getByRole("button", { name: "Follow to Cove room 0, spawn 2" }).click();
  assert.match(await user.text("#details h1"), /Spawn 2/);
  await page.getByRole("button", { name: "Changes" }).click();
  assert.match(await user.text("#list"), /floor at \(1[34]\d\d, [^]*SCLS/);
  await user.save();

  const room = ["expected", "--room", "0", "--in-place"];
  user.dzx("add", ...room, "--chunk", "SCLS", '(dest_stage: "Cove", spawn_id: 2, dest_room: 0)');
  user.dzx("set", ...room, "--floor", "1400,350.33,800", "--radius", "50", "--cut", "exit=1");
  assert.deepEqual(fs.readFileSync(user.path("game/Cove/Room0.arc")), fs.readFileSync(user.path("expected/Cove/Room0.arc")));
});

test("findings come and go with an edit, a bad value is refused, and a flag shows its users", async (t) => {
  const [user, page] = await editing(t);
  await user.pick("Bk");
  await user.fill("path_index", "7");
  assert.match(await user.text("#details"), /Findings\s+(error|warning) .*7/i);
  await user.press("Control+z");
  assert.doesNotMatch(await user.text("#details"), /Findings/i);
  await user.fill("path_index", "999");
  assert.match(await user.text("#details small.error"), /999/);
  assert.ok(await page.locator("#save").isDisabled());

  await user.pick("Kbota_A");
  await page.getByRole("button", { name: "switch 0x10" }).click();
  await page.getByRole("button", { name: /^ATdoor/ }).click();
  await user.settle();
  await page.getByLabel("Take a free flag for switch_to_check").click();
  // One stage cannot show that a flag is free.
  await page.getByRole("button", { name: "Do it anyway" }).click();
  await user.save();
  assert.equal(user.dzx("find", "name = ATdoor and switch != 0x10 and switch != None", "game", "--count"), "1\n");
});

test("entries with no place, and events, have forms", async (t) => {
  const [user, page] = await editing(t);
  await user.search("chunk = STAG");
  await user.fill("start_hour", "18");
  await user.search("event = CoveView and chunk = EVTS");
  await page.getByText("More fields").click();
  await user.fill("priority", "77");
  await page.locator("#details summary", { hasText: /^0 / }).first().click();
  assert.match(await user.text("#details"), /actions/);
  await user.save();
  assert.equal(user.dzx("find", "start_hour = 18 or priority = 77", "game", "--include", "events", "--count"), "2\n");
});

test("unsaved work outlives a reload and a killed process, and joins a change from outside", async (t) => {
  const [user, page] = await editing(t, "text");
  await user.pick("takara3");
  await user.fill("item_id", "Heart");
  await page.reload();
  await page.locator("#saved", { hasText: "1 file unsaved" }).waitFor();
  await user.kill();
  await page.locator("#banner", { hasText: "has stopped" }).waitFor();

  const again = await user.startEditor("text");
  assert.match(await user.text("#status"), /from last time are back/);
  user.edit(ISLAND, '(name: "Bk"', '(name: "Stal"), // by hand\n(name: "Bk"');
  const outside = user.read(ISLAND);
  await again.locator("#list", { hasText: "Stal" }).waitFor();
  await user.save();
  assert.equal(user.read(ISLAND), outside.replace("RedRupee", "Heart"));
});

test("a game is saved as a new project, which Play builds and gives to Dolphin", async (t) => {
  const user = new Session(t, browser);
  fs.cpSync(user.path("game"), user.path("disc/files/res/Stage"), { recursive: true });
  fs.mkdirSync(user.path("disc/sys"));
  fs.writeFileSync(user.path("disc/sys/boot.bin"), "GZLE01".padEnd(0x440, "\0"));
  fs.writeFileSync(user.path("disc/sys/main.dol"), "");
  fs.writeFileSync((user.env.DZX_DOLPHIN = user.path("dolphin")), '#!/bin/sh\ncp "$2" started.json\n', { mode: 0o755 });
  const page = await user.startEditor("disc");
  await user.pick("takara3");
  await user.fill("item_id", "Heart");
  await page.locator("#play").click();
  await page.getByRole("button", { name: "Create and save" }).click();
  await page.locator("#status", { hasText: "started Dolphin" }).waitFor();
  assert.match(user.read("my-mod/files/res/Stage/Cove/Room0.arc/dzr/room.dzr.ron"), /item_id: Heart, room_num: 0/);
  assert.equal(user.dzx("find", "name = takara3 and item = Heart", "my-mod/.dzx/build", "--count"), "1\n");
  assert.match(user.read("started.json"), /dolphin-game-mod-descriptor/);
  user.dzx("verify", "text", "--against", "disc/files/res/Stage");

  await user.search("chunk = SCLS and room = 0");
  await user.fill("spawn_id", "9");
  await page.locator("#play").click();
  assert.match(await user.text("#status"), /The mod causes/);
});

test("a finding moves no field, and one on another entry is announced", async (t) => {
  const [user, page] = await editing(t);
  await user.pick("Bk");
  const place = () => page.getByLabel("path_index", { exact: true }).boundingBox();
  const before = await place();
  await user.fill("path_index", "7");
  assert.equal((await place()).y, before.y);

  await user.search("chunk = PLYR and room = 1 and spawn_id = 0");
  await user.fill("spawn_id", "77");
  assert.match(await user.text("#status"), /New error: .*no spawn id 0/);
  await page.getByRole("button", { name: "Show it" }).click();
  assert.match(await user.text("#details"), /Exit 0[^]*missing-spawn/);
});

test("English is understood, however fast it is typed", async (t) => {
  const [user, page] = await editing(t);
  await user.pick("takara3");
  await page.getByLabel("item_id", { exact: true }).fill("piece of heart");
  await user.press("Tab");
  await user.pick("takara2");
  await page.route("**/api", (route) => setTimeout(300).then(() => route.continue()), { times: 1 });
  await user.fill("item_id", "joy pend");
  await user.save();
  assert.equal(user.dzx("find", "name = takara3 and item = PieceOfHeart or name = takara2 and item = JoyPendant", "game", "--count"), "2\n");

  await page.locator("#add").click();
  await page.keyboard.type("floor switch");
  assert.match(await user.text("#offers"), /^Floor button/);
});

test("a query looks in this stage, and then in all", async (t) => {
  const user = new Session(t, browser);
  fs.cpSync(user.path("game/Cove"), user.path("game/Reef"), { recursive: true });
  const page = await user.startEditor("game");
  await page.locator("#search").fill("name = Pig");
  assert.equal(await user.text("#count"), "1 match in this stage");
  await page.getByRole("button", { name: "Search every stage" }).click();
  await user.pick("Reef");
  assert.match(await user.text("#details"), /Pig[^]*Reef\/Room0.arc/);
});

for (const [game, stage, room, chest] of [
  ["tp", "Isle/STG_00.arc/dzs/stage.dzs", "Isle/R00_00.arc/dzr/room.dzr", "tboxB0"],
  ["ss", "F000/F000_stg_l0.arc/dat/stage.bzs", "F000/F000_stg_l0.arc/rarc/F000_r00.arc/dat/room.bzs", "TBox"],
  ["oot", "ydan_scene.zscene", "ydan_room_0.zroom", "En_Box"],
]) {
  test(`in ${game}, a new chest and its copy each get a flag`, async (t) => {
    const user = new Session(t, browser);
    for (const [kind, file] of Object.entries({ stage, room })) {
      fs.mkdirSync(path.dirname(user.path(`${game}/${file}`)), { recursive: true });
      fs.writeFileSync(user.path(`${game}/${file}.ron`), user.dzx("new", kind, "--game", game));
    }
    const page = await user.startEditor(game, "--room", "0");
    await page.locator("#add").click();
    await user.settle();
    await page.keyboard.type(chest);
    await user.press("Enter", "Enter", "Control+d", "[");
    await user.save();
    const flags = user.dzx("find", `name = ${chest} and chest_flag < 32`, game, "--json").trim().split("\n").map((line) => JSON.parse(line).fields);
    assert.equal(flags.length, 2);
    assert.notDeepEqual(flags[0].params, flags[1].params);
  });
}
