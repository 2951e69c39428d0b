import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";

import { Session, launch } from "./session.js";

const browser = await launch();
after(() => browser.close());

const CHEST_GOLD = [0xe8, 0xa2, 0x00];
const ISLAND = "text/Cove/Room0.arc/dzr/room.dzr.ron";

test("it loads in light and in dark, and zooms and pans", async (t) => {
  const user = new Session(t, browser);
  const page = await user.open("game");
  assert.equal(await page.title(), "Cove · dzx map");
  await page.getByRole("button", { name: "Show" }).click();
  assert.match(await user.text("#legend"), /Spawn[^]*Water[^]*Lava[^]*Void[^]*Exit floor[^]*Height/);
  await page.keyboard.press("Escape");
  const corner = [300, 110];
  assert.ok((await user.colour(corner))[0] > 200);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.ok((await user.colour(corner))[0] < 50);

  const placeAt = async (pixel) => {
    await page.mouse.move(...pixel);
    return user.text("#hover");
  };
  const before = await placeAt([400, 200]);
  assert.equal(await user.text("#scale"), "1000 units");
  await page.mouse.wheel(0, -600);
  await page.locator("#scale", { hasText: "200 units" }).or(page.locator("#scale", { hasText: "500 units" })).waitFor();
  await placeAt([401, 200]);
  assert.equal(await placeAt([400, 200]), before);
  await user.drag([400, 200], [480, 260]);
  await placeAt([481, 260]);
  assert.equal(await placeAt([480, 260]), before);
});

test("the floor keeps up with pans, zooms and choices", async (t) => {
  const user = new Session(t, browser);
  const page = await user.open("game");
  await user.pick("Fkeeth");
  const floor = async () => user.colour(await user.pixel(0, 0).then(([x, y]) => [x + 25, y + 25]));
  await user.zoomClose();
  const near = await floor();
  assert.ok(near[0] > near[2] + 60, `${near} is not lava`);
  await page.locator("#map").focus();
  for (const key of ["ArrowLeft", "ArrowRight"]) for (let step = 0; step < 20; step++) await page.keyboard.press(key);
  assert.deepEqual(await floor(), near);
  await page.locator("#storey").selectOption({ index: (await page.locator("#storey option").count()) - 1 });
  assert.notDeepEqual(await floor(), near);
});

test("a crowd moves with a pan, and is drawn anew when the view rests", async (t) => {
  const user = new Session(t, browser);
  const grass = Array.from({ length: 900 }, (_, at) => `(name: "kusax1", pos: (${2000 + at}, 0, 2000)),`);
  user.edit(ISLAND, '(name: "kani"', `${grass.join("")}(name: "kani"`);
  const page = await user.open("text");
  await user.pick("takara3");
  const [x, y] = await user.pixel();
  await page.locator("#map").focus();
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowUp");
  assert.deepEqual(await user.colour([x + 20, y + 20]), CHEST_GOLD);
  assert.notDeepEqual(await user.colour([x, y]), CHEST_GOLD);
});

test("a click shows an entry's fields and findings", async (t) => {
  const user = new Session(t, browser);
  user.edit(ISLAND, "path_index: 0", "path_index: 7");
  const page = await user.open("text");
  await user.pick("takara3");
  assert.deepEqual(await user.colour(await user.pixel()), CHEST_GOLD);
  await page.mouse.click(...(await user.pixel(450, 750)));
  const details = await user.text("#details");
  assert.match(details, /Bk[^]*Bokoblin[^]*ACTR 0 in Cove\/Room0.arc/);
  assert.match(details, /Findings\s+(error|warning) .*7/i);
  assert.match(details, /path_index: path 7 \(missing\)/);
  assert.match(details, /weapon\s+Machete/);
});

test("the choices of room, floor and layer, and the search, narrow the entries", async (t) => {
  const user = new Session(t, browser);
  const page = await user.open("game");
  const has = async (...names) => {
    const listed = await user.text("#list");
    return names.map((name) => listed.includes(name));
  };
  await page.locator("#layer").selectOption("1");
  assert.deepEqual(await has("Pig", "keeth Keese", "takara3"), [false, true, true]);
  await page.locator("#storey").selectOption({ label: "Below 500" });
  assert.deepEqual(await has("takara3", "takara2"), [false, true]);
  await page.locator("#room").selectOption("0");
  assert.deepEqual(await has("takara2", "kotubo"), [false, true]);
  await page.locator("#search").fill("ITEM_ID:piece");
  assert.equal(await user.text("#count"), "1 match");
  await page.keyboard.press("Enter");
  assert.match(await user.text("#details h1"), /takara2/);
  assert.equal(await page.locator("#room").inputValue(), "1");
});

test("an exit leads to its spawn in another stage, and Back returns", async (t) => {
  const user = new Session(t, browser);
  fs.cpSync(user.path("text/Cove"), user.path("text/Reef"), { recursive: true });
  user.edit(ISLAND, '"Cove", spawn_id: 0, dest_room: 1', '"Reef", spawn_id: 2, dest_room: 0');
  const page = await user.open("text");
  await user.pick("to Reef");
  await page.getByRole("button", { name: "Follow to Reef room 0, spawn 2" }).click();
  assert.match(await user.text("#details"), /Spawn 2[^]*PLYR 2 in Reef\/Room0.arc/);
  await page.mouse.move(...(await user.pixel()));
  assert.match(await user.text("#hover"), /^Spawn 2/);
  await page.goBack();
  await page.locator("#details", { hasText: "SCLS 0 in Cove/Room0.arc" }).waitFor();
});

test("a switch lights up who sets and who reads it", async (t) => {
  const user = new Session(t, browser);
  const page = await user.open("game");
  await user.pick("Kbota_A");
  await page.getByLabel("Zoom out").click();
  await page.getByLabel("Zoom out").click();
  const [reader, bystander] = [await user.pixel(-200, -1000), await user.pixel(-6300, 300)];
  assert.deepEqual(await user.colour(bystander), CHEST_GOLD);
  await page.getByRole("button", { name: "switch 0x10" }).click();
  await user.settle();
  const users = await page.locator("#details ul ul li").allInnerTexts();
  assert.deepEqual(users, [
    "reads, sets Kbota_A switch_to_set, Cove room 1",
    "reads ATdoor switch_to_check, Cove room 1",
    "reads takara2 appear_condition_switch, Cove room 1",
  ]);
  assert.deepEqual(await user.colour([reader[0] + 3, reader[1] + 2]), CHEST_GOLD);
  assert.notDeepEqual(await user.colour(bystander), CHEST_GOLD);
});

test("a click on the floor copies its true position", async (t) => {
  const user = new Session(t, browser);
  const page = await user.open("game");
  // Two pots stand at the ends of one edge of the floor: (1350, 373, 750) and (1500, 305, 900).
  await user.pick("kotubo");
  await user.zoomClose();
  await page.mouse.click(...(await user.pixel(50, 50)));
  assert.equal(await user.copied(), "pos: (1400.0, 350.33, 800.0)");

  await user.pick(/^Spawn 0/);
  await page.mouse.click(...(await user.pixel(0, -50)));
  assert.equal(await user.copied(), "pos: (150.0, 60.0, 1050.0)");
  assert.match(await user.text("#status"), /Other floors here: y -\d+/);
});

test("the command from a drag moves that actor and nothing else", async (t) => {
  const user = new Session(t, browser);
  fs.cpSync(user.path("game"), user.path("original"), { recursive: true });
  await user.open("game");
  await user.pick("kotubo");
  await user.zoomClose();
  await user.drag(await user.pixel(), await user.pixel(75, 75));
  user.paste(await user.copied());
  user.edit(ISLAND, "(1350.0, 373.0, 750.0)", "(1425.0, 339.0, 825.0)");
  user.dzx("verify", "text", "--against", "game");

  const page = await user.open("game", "--baseline", "original");
  await page.locator("#search").fill("moved");
  assert.equal(await user.text("#count"), "1 match");
});

test("the keyboard alone finds, moves and copies", async (t) => {
  const user = new Session(t, browser);
  const page = await user.open("game");
  await page.keyboard.press("/");
  await page.keyboard.type("fkeeth");
  await user.press("Enter", "Escape", "Enter", ...Array(4).fill("Shift+ArrowLeft"));
  // It flew 350 above the bed of the lava, and is now over a floor at 50.
  assert.match(await user.copied(), /name = 'Fkeeth' and .*" "pos=\(4300.0, 400.0, -100.0\)"/);
  for (const key of ["ArrowLeft", "ArrowLeft", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  assert.match(await user.copied(), /^pos: \(4\d\d\d.0, 50.0, -100.0\)$/);
});

test("odd names stay text, on the page and in a shell", async (t) => {
  const user = new Session(t, browser);
  const [top, stage] = ["-a $(touch x) `touch y` it's ’;! \\", "<b>'\"$x"];
  user.edit("text/Cove/Stage.arc/dzs/stage.dzs.ron", "CoveView", "</script><b>");
  user.edit(ISLAND, '"kani"', '"<b>$x\'"');
  fs.renameSync(user.path("text/Cove"), user.path(`text/${stage}`));
  fs.renameSync(user.path("text"), user.path(top));
  const page = await user.open("--", top);
  assert.equal(await user.text("#details h1"), stage);
  await user.pick("</script><b>");
  assert.equal(await page.locator("b").count(), 0);

  // The second command still finds it, where the first has put it.
  for (const [shell, x] of [["sh", -700], ["bash", -650]]) {
    await user.pick("<b>$x'");
    await user.zoomClose();
    await user.drag(await user.pixel(), await user.pixel(x + 750, 0));
    user.paste(await user.copied(), shell);
    const text = fs.readFileSync(user.path(`${top}/${stage}/Room0.arc/dzr/room.dzr.ron`), "utf8");
    assert.ok(text.includes(`pos: (${x}.0, 365.0, 600.0)`), text);
  }
  assert.deepEqual(fs.readdirSync(user.folder).sort(), [top, ".dzx", "game", "map.html"]);
});

test("Back and reload keep the room, the layer, the search and the camera", async (t) => {
  const user = new Session(t, browser);
  const page = await user.open("game");
  await page.locator("#room").selectOption("0");
  await page.locator("#layer").selectOption("0");
  await page.getByLabel("Zoom in").click();
  await user.drag([400, 200], [470, 280]);
  await page.locator("#search").fill("takara2");
  const seen = async () => {
    await user.settle();
    await page.mouse.move(601, 400);
    await page.mouse.move(600, 400);
    const values = await Promise.all(["room", "layer", "search"].map((id) => page.locator(`#${id}`).inputValue()));
    return [...values, await user.text("#scale"), await user.text("#hover")];
  };
  const before = await seen();
  await user.pick("takara2");
  assert.equal(await page.locator("#room").inputValue(), "1");
  await page.goBack();
  assert.deepEqual(await seen(), before);
  await page.reload();
  await page.locator("#main[aria-busy=false]").waitFor();
  assert.deepEqual(await seen(), before);
});

test("a command from an old page moves no namesake, and a pan moves nothing", async (t) => {
  const user = new Session(t, browser);
  const page = await user.open("game");
  await user.pick("kotubo");
  await user.zoomClose();
  await user.press("Escape");
  await user.drag(await user.pixel(), await user.pixel(75, 75));
  assert.equal(await page.locator("#output").inputValue(), "");

  await user.pick("kotubo");
  await user.drag(await user.pixel(), await user.pixel(75, 75));
  const command = await user.copied();
  user.dzx("remove", "game", "--where", "name = Bk and room = 0", "--in-place");
  assert.throws(() => user.paste(command), /match/);
  await user.press("Escape");
  assert.equal(await user.text("#status"), "");
});

test("a drop lands on the floor that is shown, and tells of rooms and copies", async (t) => {
  const user = new Session(t, browser);
  user.dzx("add", "game", "--room", "0", "--chunk", "ACTR", "--layer", "1", '(name: "Pig", pos: (1800, 230, 600))', "--in-place");
  await user.open("game");
  await user.pick("Pig");
  // The pier at (150, 60, 1050) hides a lower floor.
  await user.drag(await user.pixel(), await user.pixel(150 - 1800, 1100 - 600));
  assert.match(await user.copied(), /"pos=\(1\d\d.0, 60.0, 1[01]\d\d.0\)"/);
  assert.match(await user.text("#status"), /copies on layer 1 stay/);
  await user.drag(await user.pixel(), await user.pixel(5100 - 1800, -900 - 600));
  assert.match(await user.text("#status"), /lands in room 1/);
});

test("the search takes fields by name, numbers exactly, and finds places", async (t) => {
  const user = new Session(t, browser);
  fs.cpSync(user.path("text/Cove"), user.path("text/sea"), { recursive: true });
  fs.renameSync(user.path("text/sea/Room1.arc"), user.path("text/sea/Room44.arc"));
  user.edit(ISLAND, "spawn_id: 2", "spawn_id: 100");
  const page = await user.open("text");
  const found = async (text) => {
    await page.locator("#search").fill(text);
    await user.settle();
    return page.locator("#list .row").allInnerTexts();
  };
  assert.match((await found("name: Bk"))[0], /^Bk Bokoblin/);
  assert.deepEqual((await found("spawn_id: 1")).filter((row) => row.includes("100")), []);
  assert.match((await found("spawn_id: 0x64"))[0], /^Spawn 100/);
  assert.deepEqual((await found("exit")).filter((row) => row.includes("Exits")), []);
  assert.match((await found("Outset"))[0], /Outset Island/);
  await user.press("ArrowDown", "Enter");
  assert.deepEqual([await page.locator("#stage").inputValue(), await page.locator("#room").inputValue()], ["sea", "44"]);
});

test("a mod's page says which stages have changed", async (t) => {
  const user = new Session(t, browser);
  for (const name of ["Atoll", "Reef"]) fs.cpSync(user.path("game/Cove"), user.path(`game/${name}`), { recursive: true });
  fs.cpSync(user.path("game"), user.path("original"), { recursive: true });
  user.dzx("set", "game", "--stage", "Reef", "--where", "name = takara3", "item_id=Heart", "--in-place");
  const page = await user.open("game", "--baseline", "original");
  assert.deepEqual(await page.locator("#stage option").allInnerTexts(), ["Atoll", "Cove", "Reef · 1 change"]);
  await page.locator("#stage").selectOption("Atoll");
  await page.getByRole("button", { name: "Changes" }).click();
  await user.pick("RedRupee → Heart");
  assert.match(await user.text("#details"), /takara3[^]*Reef\/Room0.arc/);
});
