//! `dzx objects`: what each room loads.

use serde_json::{Value, json};

use super::folder;
use crate::{
    build::ocarina::{Command::*, *},
    support::Scratch,
};

/// gameplay_keep, gameplay_dangeon_keep and the child, in NTSC 1.0.
const PERMANENT: u64 = 0x5BCE0 + 0x17AF0 + 0x2CF80;
/// What the adult has more than the child.
const GROWTH: u64 = 0xA880;
const BOX: u16 = 0x000E;
const TORCH: u16 = 0x00A4;
const REDEAD: u16 = 0x0098;

fn loads(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    scratch.dzx(&format!("objects --json {arguments}")).ok().json()
}

fn column(rows: &[Value], key: &str) -> Value {
    rows.iter().map(|row| row[key].clone()).collect()
}

#[test]
fn the_report_shows_slots_use_and_room_changes() {
    let rooms = [
        room_of(&[BOX, TORCH, REDEAD], &[CHEST, 0x005E, 0x0090]),
        room_of(&[BOX, REDEAD, 0x0300], &[]),
    ];
    let scratch = folder(&[dungeon(2)], &rooms);
    insta::assert_snapshot!(scratch.dzx("objects 0x02-Belly --age child --budget 0xB8000"));
}

#[test]
fn a_master_quest_room_uses_what_its_objects_add_up_to() {
    let objects = [0x36, 0x1E, 0x24, 0x39, 0x4A, 0x0E, 0xA4, 0x12B, 0xB7, 0x15C];
    let rows = loads(&folder(&[dungeon(1)], &[room_of(&objects, &[])]), ".");
    assert_eq!(column(&rows, "age"), json!(["child", "adult"]));
    assert_eq!(column(&rows, "used"), json!([0xC4E10, 0xCF690]));
    assert_eq!(
        ["room", "layer", "budget", "scene"].map(|key| rows[0][key].clone()),
        [0, 0, 0xFA000, 2]
    );
}

#[test]
fn the_budget_follows_the_scene_the_layer_and_the_version() {
    let header = dungeon(1);
    let scratch = folder(&[header.clone(), vec![], vec![], vec![], header], &[room_of(&[], &[])]);
    let budgets =
        |arguments| column(&loads(&scratch, &format!(". --age adult {arguments}")), "budget");
    assert_eq!(budgets("--scene 0x4F"), json!([0x11F800, 0xFA000]));
    assert_eq!(budgets("--scene 25 --game-version PAL-1.1"), json!([0x105800, 0x105800]));
    assert_eq!(budgets("--scene 0x4F --budget 4096"), json!([4096, 4096]));
    let used = column(&loads(&scratch, ". --age child --game-version gc-eu-mq"), "used");
    assert_eq!(used[0], PERMANENT - 0x5BCE0 + 0x567B0);
}

#[test]
fn addresses_are_given_for_the_version_whose_memory_is_known() {
    let mut deku_tree = scene(&[dungeon(1)]);
    deku_tree.resize(0xDA10, 0);
    let scratch = Scratch::with(&[
        ("ydan_scene.zscene", &deku_tree),
        ("ydan_room_0.zroom", &room_of(&[], &[])),
    ]);
    assert_eq!(
        loads(&scratch, "ydan_scene.zscene --game-version ntsc-1.0")[0]["address"],
        0x8027_CF70_u32
    );
    assert_eq!(loads(&scratch, "ydan_scene.zscene")[0]["address"], Value::Null);
}

#[test]
fn permanent_objects_load_in_the_order_of_their_commands() {
    let header = vec![rooms(1), spawns(&[[0, 0]]), players(1), keep(2)];
    let rows = loads(&folder(&[header], &[room_of(&[BOX, BOX], &[])]), ". --age adult");
    assert_eq!(column(rows[0]["slots"].as_array().unwrap(), "id"), json!([1, 0x14, 2, BOX, BOX]));
}

#[test]
fn each_file_picks_its_own_header_and_night_falls_back_on_day() {
    let header = |ids| vec![Mesh, objects(ids)];
    let with_day = room(&[header(&[]), vec![], header(&[BOX])]);
    let scratch = folder(&[dungeon(1), vec![], vec![], dungeon(1)], &[with_day]);
    let rows = loads(&scratch, ". --age adult");
    assert_eq!(column(&rows, "layer"), json!([0, 2, 3]));
    assert_eq!(column(&rows, "is_usual"), json!([false, true, true]));
    let with_box = PERMANENT + GROWTH + 0x6000;
    assert_eq!(column(&rows, "used"), json!([PERMANENT + GROWTH, with_box, with_box]));
}

#[test]
fn a_room_with_no_list_keeps_the_objects_of_the_one_before() {
    let scratch = folder(&[dungeon(2)], &[room_of(&[BOX], &[]), room(&[vec![Mesh]])]);
    let row = &loads(&scratch, ". --room 1 --age child")[0];
    assert_eq!((&row["inherits"], &row["used"]), (&json!(true), &json!(PERMANENT + 0x6000)));
}

#[test]
fn the_game_compares_past_the_end_of_a_shorter_list() {
    for (beyond, lingers) in [(TORCH, json!(["object_syokudai"])), (REDEAD, json!([]))] {
        let short = room(&[vec![List(0x0B, 1, halves(&[BOX, beyond])), Mesh]]);
        let scratch = folder(&[dungeon(2)], &[room_of(&[BOX, TORCH], &[]), short]);
        assert_eq!(loads(&scratch, ". --room 1")[0]["changes"][0]["lingers"], lingers);
    }
}

#[test]
fn sizes_come_from_the_rom_else_the_folder_else_the_tables() {
    let scratch = folder(&[dungeon(1)], &[room_of(&[BOX, TORCH, REDEAD, 0x0300], &[])]);
    let objects = vec![(1, vec![1; 0x20]), (BOX, vec![1; 0x30])];
    let scenes = vec![(0, 0, dungeon(1), vec![room_of(&[], &[])])];
    scratch.write("hack.z64", Rom { objects, scenes, ..Rom::default() }.z64());
    scratch.write("0x02-Belly/object_box.zobj", [1; 0x40]);
    scratch.write("0x02-Belly/object_syokudai", [1; 0x48]);
    scratch.write("own/ocarina-of-time/tables/objects.ron", "(sizes: [(0x0300, 0x70)])");
    let rows = loads(&scratch, "0x02-Belly/room_0.zroom --rom hack.z64 --schemas own");
    let slots = &rows[0]["slots"].as_array().unwrap()[3..];
    assert_eq!(column(slots, "size_from"), json!(["rom", "folder", "built_in", "own_table"]));
    assert_eq!(column(slots, "size"), json!([0x30, 0x48, 0xEFF0, 0x70]));
    assert_eq!(slots[2]["offset"].as_u64().unwrap() - slots[1]["offset"].as_u64().unwrap(), 0x50);
}

#[test]
fn a_z64rom_project_gives_sizes_profiles_and_its_budget() {
    let scratch = Scratch::with(&[
        ("z64project.toml", b"[project]"),
        ("rom/scene/0x6E-Cave/scene.zscene", &scene(&[dungeon(1)])),
        ("rom/scene/0x6E-Cave/room_0.zroom", &room_of(&[BOX, TORCH], &[0x0245])),
        ("rom/object/.vanilla/0x000E-Box/object.zobj", &[1; 0x10]),
        ("rom/object/.vanilla/0x00A4-Torch/object.zobj", &[1; 0x20]),
        ("rom/object/0x000E-Crate/object.zobj", &[1; 0x30]),
        (
            "rom/actor/0x0245-Gear/config.toml",
            b"\xEF\xBB\xBFvram_addr  = 0x80800000\r\ninit_vars = 0x80800004 # here\r\n",
        ),
        ("rom/actor/0x0245-Gear/overlay.zovl", &halves(&[0, 0, 0x0245, 0x0600, 0, 0, 0x0224, 0])),
    ]);
    for source in [".", "rom/scene", "rom/scene/0x6E-Cave/room_0.zroom"] {
        let row = &loads(&scratch, source)[0];
        assert_eq!(column(&row["slots"].as_array().unwrap()[3..], "size"), json!([0x30, 0x20]));
        assert_eq!((&row["scene"], &row["budget"]), (&json!(0x6E), &json!(0x20_0000)));
    }
    assert_eq!(
        super::findings(&scratch, "."),
        ["missing-object: 0x0245 needs 0x0224, which is not loaded in room 0"]
    );
}

#[test]
fn what_cannot_be_reported_on_is_refused() {
    let scratch = folder(&[dungeon(1)], &[room_of(&[], &[])]);
    scratch.write("0x03-Other/room_0.zroom", room_of(&[], &[]));
    scratch.write("own/ocarina-of-time/tables/actors.ron", "[(id: 1)]");
    assert_eq!(column(&loads(&scratch, ". --scene 3"), "has_scene"), json!([false, false]));
    scratch.dzx("objects . --scene 4").fails("no room of scene 0x04");
    scratch.dzx("objects . --room 7").fails("no room fits");
    scratch.dzx("objects . --scene 256").fails("out of range");
    scratch.dzx("objects . --game-version ntsc").fails("ntsc-1.0");
    scratch.dzx("objects . --rom 0x03-Other/room_0.zroom").fails("not a Nintendo 64 ROM");
    scratch.dzx("objects missing.zobj").fails("missing.zobj");
    scratch.dzx("objects . --schemas own").fails("category");
    scratch.dzx("check . --schemas own").fails("category");
}
