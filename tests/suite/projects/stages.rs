//! New stages and rooms, and the example dungeon.

use super::*;
use crate::{
    build::{
        archive::expanded,
        walk::{self, Tree},
    },
    support::{DZX, Run, stand_in},
};

const CRYPT: &str = "mod/files/res/Stage/Crypt";

/// A project whose game also has the default events, a door and a piece of Outset Island.
fn with_stand_in() -> Scratch {
    let scratch = Scratch::new();
    stand_in(&scratch, "game.iso");
    scratch.dzx("init game.iso mod").ok();
    scratch
}

fn new(scratch: &Scratch, what: &str) -> Run {
    scratch.dzx(&format!("new {what} --project mod"))
}

/// Builds the project, and gives the members of one of its archives.
fn built(scratch: &Scratch, archive: &str) -> BTreeMap<String, Vec<u8>> {
    scratch.dzx("build mod -o out").ok();
    members(&scratch.read(&format!("out/res/Stage/{archive}.arc")))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in\n{text}"));
}

fn ground(members: &BTreeMap<String, Vec<u8>>, x: f64, z: f64) -> Option<f64> {
    let point = [x, 60.0, z];
    walk::ground(&walk::Dzb::new(&members["dzb/room.dzb"]).all(), point)
}

#[test]
fn a_new_stage_has_all_that_the_loader_needs_and_none_of_the_game() {
    let scratch = with_stand_in();
    new(&scratch, "stage Crypt").ok();
    let mut inside = scratch.command(DZX);
    inside.current_dir(scratch.path(CRYPT)).args(["new", "room", "2"]);
    Run::of("dzx new room 2".into(), &mut inside, b"").ok();
    assert!(
        scratch.files("mod/files").keys().all(|name| name.ends_with(".ron") || name == ".gitkeep")
    );
    assert_has(&scratch.dzx("check mod").ok().stdout, &["0 new errors"]);

    let game = disc::read_gamecube(&scratch.read("game.iso"));
    let (stage, room) = (built(&scratch, "Crypt/Stage"), built(&scratch, "Crypt/Room2"));
    let events = &members(&game["res/Stage/Cave08/Stage.arc"])["dat/event_list.dat"];
    assert_eq!(&stage["dat/event_list.dat"], events);
    assert_eq!(ground(&room, 900.0, -900.0), Some(0.0));
    let dump = |what: &str| scratch.dzx(&format!("dump out/res/Stage/Crypt/{what}")).ok().stdout;
    assert_has(
        &dump("Stage.arc"),
        &["(room_num: 2, visible: true)", "(index: 2, color_sets", "save_slot: 15"],
    );
    assert_has(&dump("Room2.arc"), &["spawn_id: 0, room: 2"]);
    assert_has(&dump("Room2.arc --member room.dzb"), &["room: 2", "room_list: 2"]);
}

#[test]
fn a_clone_of_a_stage_leads_to_itself_and_keeps_the_projects_edits() {
    let scratch = project();
    scratch.dzx(RAISE).ok();
    scratch.write("mod/files/res/Stage/Cove/Room1.arc/bdl/model.bdl", "model");
    new(&scratch, "stage Crypt --from cove").ok();
    assert_eq!(scratch.dzx("find 'dest_stage = Cove' mod --stage Crypt").code, 1);
    assert_has(
        &scratch.text(&format!("{CRYPT}/Room0.arc/dzr/room.dzr.ron")),
        &["dest_stage: \"Crypt\"", ", 160.0, "],
    );
    assert_has(&scratch.text(&format!("{CRYPT}/Stage.arc/dzs/stage.dzs.ron")), &["save_slot: 15"]);
    // A room's text finds its floors in the archive that is copied.
    let check = scratch.dzx("check mod").ok().to_string();
    assert!(!check.contains("floor") && !check.contains("collision"), "{check}");
    let room = built(&scratch, "Crypt/Room1");
    assert_eq!(room["dzb/room.dzb"], members(&game()[ROOM_1])["dzb/room.dzb"]);
    assert_eq!(room["bdl/model.bdl"], b"model");
}

#[test]
fn a_clone_of_a_room_has_its_own_number_and_flags() {
    let scratch = with_stand_in();
    new(&scratch, "stage Crypt").ok();
    for number in [3, 4] {
        new(&scratch, &format!("room {number} --from Cove/1")).ok();
    }
    let text = |path: &str| scratch.text(&format!("{CRYPT}/{path}.ron"));
    let [first, second] = [3, 4].map(|room| text(&format!("Room{room}.arc/dzr/room.dzr")));
    assert_has(
        &first,
        &["room: 3", "room_num: 3", "opened_flag: 2,", "switch_to_set: 0x10", "event_index: 0"],
    );
    assert_has(
        &second,
        &["room: 4", "room_num: 4", "switch_to_set: 0x01", "appear_condition_switch: 0x01"],
    );
    assert!(!second.contains("opened_flag: 2,"), "{second}");
    assert_has(&text("Room4.arc/dzb/room.dzb"), &["room: 4", "room_list: 4"]);
    assert_eq!(text("Stage.arc/dat/event_list.dat").matches("event: \"ChestAppears\"").count(), 1);
    assert_has(
        &text("Stage.arc/dzs/stage.dzs"),
        &["\"ChestAppears\"", "(room_num: 4, visible: true)"],
    );
}

#[test]
fn a_clone_of_a_room_has_the_collision_that_a_mesh_gave_it() {
    let scratch = with_stand_in();
    new(&scratch, "stage Crypt").ok();
    let floor = format!("{CRYPT}/Room0.arc/dzb/room.dzb");
    scratch.dzx(&format!("dump {floor}.ron -o floor.glb")).ok();
    std::fs::remove_file(scratch.path(&format!("{floor}.ron"))).unwrap();
    scratch.write(&format!("{floor}.glb"), scratch.read("floor.glb"));
    new(&scratch, "room 1 --from 0").ok();
    assert_eq!(
        names(scratch.files(&format!("{CRYPT}/Room1.arc"))),
        ["dzb/room.dzb.ron", "dzr/room.dzr.ron"]
    );
    assert_eq!(ground(&built(&scratch, "Crypt/Room1"), 0.0, 500.0), Some(0.0));
    let text = scratch.dzx("dump out/res/Stage/Crypt/Room1.arc --member room.dzb").ok().stdout;
    assert_has(&text, &["room: 1", "room_list: 1"]);
}

#[test]
fn a_new_room_leaves_a_room_list_to_the_floor_that_picks_it() {
    let scratch = with_stand_in();
    new(&scratch, "stage Crypt").ok();
    let add = r#"Add(stage: "Crypt", chunk: "RTBL", room: None, entry: (reverb: 9, rooms: [(room_num: 0)]))"#;
    patch(&scratch, "list.ron", add);
    scratch.dzx("apply mod mod/patches/list.ron").ok();
    scratch.edit(&format!("{CRYPT}/Room0.arc/dzb/room.dzb.ron"), "room_list: 0", "room_list: 1");
    new(&scratch, "room 1").ok();
    assert_has(&scratch.text(&format!("{CRYPT}/Room1.arc/dzb/room.dzb.ron")), &["room_list: 2"]);
    assert_has(&scratch.text(&format!("{CRYPT}/Stage.arc/dzs/stage.dzs.ron")), &["reverb: 9"]);
    assert_has(&scratch.dzx("check mod").ok().stdout, &["0 new errors"]);
}

#[test]
fn checks_see_the_members_that_a_project_gives_an_archive() {
    let scratch = with_stand_in();
    new(&scratch, "stage Crypt").ok();
    let chunks = r#"(magic: "TGDR", entries: [(name: "door10")]),
        (magic: "MEMA", entries: [(size: 0x4000)]), (magic: "MECO", entries: [(room_num: 0, block: 0)]),
        // Dungeons"#;
    scratch.edit(&format!("{CRYPT}/Stage.arc/dzs/stage.dzs.ron"), "// Dungeons", chunks);
    assert_has(&scratch.dzx("check mod").exits(1).stdout, &["missing-door-model"]);
    scratch.write(&format!("{CRYPT}/Stage.arc/bdl/door10.bdl"), "door");
    scratch.dzx("check mod").ok();
    scratch.write(&format!("{CRYPT}/Room0.arc/bdl/model.bdl"), [0; 0x8000]);
    assert_has(&scratch.dzx("check mod").stdout, &["memory block 0 has 16384"]);
}

#[test]
fn a_shared_patch_names_what_the_project_copies_and_holds_none_of_it() {
    let scratch = with_stand_in();
    new(&scratch, "stage Crypt").ok();
    new(&scratch, "room 1 --from Cove/1").ok();
    scratch.dzx("diff mod --patch -o shared.ron").exits(1);
    let text = scratch.text("shared.ron");
    assert_has(&text, &[&format!("from: \"{ROOM_1}\""), "event: \"ChestAppears\""]);
    for absent in ["DEFAULT_TALK", "kotubo", "incomplete"] {
        assert!(!text.contains(absent), "{absent} in\n{text}");
    }
    scratch.dzx("apply game.iso shared.ron -o applied").ok();
    for name in ["Stage", "Room0", "Room1"] {
        let applied = members(&scratch.read(&format!("applied/res/Stage/Crypt/{name}.arc")));
        assert!(applied == built(&scratch, &format!("Crypt/{name}")), "{name}");
    }
}

#[test]
fn twilight_princess_gets_its_own_files() {
    let scratch = Scratch::new();
    scratch.dzx("new stage --game twilight-princess -o stage.ron").ok();
    scratch.dzx("pack stage.ron -o stage.dzs").ok();
    let stage =
        rarc(&[("dat/polygon.dat", b"sounds"), ("dzs/stage.dzs", &scratch.read("stage.dzs"))]);
    scratch.write("game.iso", disc::gamecube("GZ2E01", &[("res/Stage/D_MN05/STG_00.arc", &stage)]));
    scratch.dzx("init game.iso mod").ok();
    new(&scratch, "stage Crypt").ok();
    new(&scratch, "room 1").ok();
    new(&scratch, "room 12 --from 1").ok();
    assert_has(&scratch.dzx("check mod").ok().stdout, &["0 new errors and 0 new warnings"]);
    let maps =
        ["dat/polygon.dat", "dzs/room0.dzs", "dzs/room1.dzs", "dzs/room12.dzs", "dzs/stage.dzs"];
    assert_eq!(names(built(&scratch, "Crypt/STG_00")), maps);
    assert_eq!(
        names(built(&scratch, "Crypt/R12_00")),
        ["dzr/room.dzr", "kcl/room.kcl", "plc/room.plc"]
    );
    let archive = scratch.read("out/res/Stage/Crypt/R12_00.arc");
    assert_ne!(expanded(&archive), archive);
    assert_has(
        &scratch.dzx("dump out/res/Stage/Crypt/R12_00.arc --member room.plc").ok().stdout,
        &["room: 12"],
    );
}

#[test]
fn what_cannot_be_made_says_why_and_writes_nothing() {
    let scratch = project();
    let before = scratch.files("mod");
    for (what, words) in [
        ("stage Catacombs", "up to 7 letters"),
        ("stage ../x", "up to 7 letters"),
        ("stage con", "cannot be called"),
        ("stage COVE", "there already"),
        ("stage Crypt --from Nowhere", "Nowhere"),
        ("room 1", "which stage"),
        ("room 1 --stage Cove", "there already"),
        ("room 63 --stage Cove", "from 0 to 62"),
        ("room two --stage Cove", "no room"),
        ("room 2 --stage Cove --from 7", "no such room"),
    ] {
        new(&scratch, what).fails(words);
    }
    assert!(scratch.files("mod") == before);
    scratch.dzx("new stage Crypt").fails("dzx init");
}

#[test]
fn a_projects_patches_add_and_remove_members() {
    let scratch = project();
    manifest(&scratch, r#"patches: ["patches/members.ron"],"#);
    let steps = format!(
        r#"AddMember(path: "{ROOM_1}/bmg/text.bmg", from: "{MESSAGES}/zel_00.bmg"),
        RemoveMember(path: "{MESSAGES}/color.bmc"),
        Set(stage: "Cove", room: 1, chunk: "PLYR", new: (pos: (y: 7))),"#
    );
    patch(&scratch, "members.ron", &steps);
    assert_eq!(built(&scratch, "Cove/Room1")["bmg/text.bmg"], b"hello");
    assert_eq!(names(members(&scratch.read(&format!("out/{MESSAGES}")))), ["zel_00.bmg"]);
    assert_has(&scratch.dzx(&format!("dump out/{ROOM_1}")).ok().stdout, &["(3900.0, 7.0, 300.0)"]);

    // Applied once, the patch becomes lines of the manifest, and builds the same.
    manifest(&scratch, "");
    scratch.dzx("apply mod mod/patches/members.ron").ok();
    scratch.dzx("build mod -o again").ok();
    assert!(scratch.files("again/res") == scratch.files("out/res"));
}

#[test]
fn the_example_dungeon_passes_every_check_and_has_floors_throughout() {
    let scratch = with_stand_in();
    let example = repo::path("examples/dungeon");
    for entry in walkdir::WalkDir::new(&example).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(&example).unwrap().to_string_lossy();
        if name.ends_with(".ron") {
            scratch.write(&format!("mod/{name}"), std::fs::read(entry.path()).unwrap());
        }
    }
    assert_has(&scratch.dzx("check mod").ok().stdout, &["0 new errors and 0 new warnings"]);
    let stage = ["bdl/door10.bdl", "dat/event_list.dat", "dzb/door10.dzb", "dzs/stage.dzs"];
    assert_eq!(names(built(&scratch, "Crypt/Stage")), stage);
    for room in 0..3 {
        let members = built(&scratch, &format!("Crypt/Room{room}"));
        let depths = (0..12).map(|step| f64::from(1150 - 1200 * room - 100 * step));
        depths.for_each(|z| assert_eq!(ground(&members, 0.0, z), Some(0.0), "room {room} at {z}"));
    }
    scratch.dzx("find 'event = KeyAppears' out").ok();
    scratch.dzx("find 'dest_stage = Crypt' out --stage sea").ok();
    assert_has(&new(&scratch, "stage Two --from Crypt").ok().stderr, &["the project's patches"]);
}
