//! What is particular to the other games.

use super::*;
use crate::build::{
    layout::{Style, actor, bzs, chunk, names, object},
    ocarina::{self, dungeon, exits, room_of, scene},
};

fn pot(id: u16) -> Vec<u8> {
    object("Tubo", [u32::MAX; 2], ORIGIN, id)
}

fn skyward() -> Scratch {
    let layer = [names("OBJN", &["Tubo"]), table("OBJ ", &[pot(0), pot(7)])];
    Scratch::with(&[("room.bzs", &bzs(&[], &[(0, &layer)]))])
}

fn found(scratch: &Scratch, query: &str, field: &str) -> Vec<serde_json::Value> {
    let lines = scratch.dzx(&format!("find '{query}' room.bzs --json")).ok().json();
    lines.iter().map(|line| line["fields"][field].clone()).collect()
}

#[test]
fn a_new_actor_of_skyward_sword_gets_an_id_and_its_code() {
    let scratch = skyward();
    let add = |rest: &str| scratch.dzx(&format!("add room.bzs --chunk OBJ --in-place {rest}"));
    insta::assert_snapshot!(add(r#"--layer 2 '(name: "Barrel")'"#).ok().stdout);
    add(r#"'(name: "Tubo")'"#).ok();
    add(r#"--layer 0 '(name: "Barrel", set_id: 30)'"#).ok();
    assert_eq!(found(&scratch, "chunk = OBJ", "set_id"), [0, 7, 9, 30, 8]);
    assert_eq!(found(&scratch, "chunk = OBJN and layer = 0", "name"), ["Tubo", "Barrel"]);
    assert_eq!(found(&scratch, "chunk = OBJN and layer = 2", "name"), ["Barrel"]);
}

#[test]
fn collision_that_is_there_and_cannot_be_read_stops_a_renumbering() {
    let room = bzs(&[table("SCEN", &[vec![0; 0x28], vec![0; 0x28]])], &[]);
    let scratch = Scratch::with(&[("dat/room.bzs", &room)]);
    let remove = || scratch.dzx("remove dat/room.bzs --where 'chunk = SCEN and index = 0' -n");
    remove().fails("the collision of dat/room.bzs was not given");
    scratch.write("dat/room_n.plc", b"SPLC");
    remove().fails("the collision of dat/room.bzs cannot be read");
}

#[test]
fn a_copy_gets_a_new_id_and_a_moved_actor_keeps_its_own() {
    let scratch = skyward();
    let steps = r#"Copy(where: "set_id = 0"), Move(where: "set_id = 7", to: (layer: 1)), Copy(where: "set_id = 0", exact: true, to: (layer: 3))"#;
    scratch.write("mod.ron", patch(steps).replace("WindWaker", "SkywardSword"));
    scratch.dzx("apply room.bzs mod.ron --in-place").ok();
    let listed = || names("OBJN", &["Tubo"]);
    let layers: [(usize, &[Chunk]); 3] = [
        (0, &[listed(), table("OBJ ", &[pot(0), pot(8)])]),
        (1, &[listed(), table("OBJ ", &[pot(7)])]),
        (3, &[table("OBJ ", &[pot(0)])]),
    ];
    assert_eq!(scratch.read("room.bzs"), bzs(&[], &layers));
}

#[test]
fn a_name_means_the_actor_unless_the_query_asks_for_the_list() {
    let scratch = skyward();
    let count = |query: &str| found(&scratch, query, "name").len();
    assert_eq!(["name = Tubo", "name ~ T*", "name = Tubo and chunk != SOBJ"].map(count), [2; 3]);
    assert_eq!(["name = Tubo and chunk = OBJN", "chunk = OBJN"].map(count), [1; 2]);
    assert_eq!(["name = Tubo and chunk ~ OBJ*", "layer = 0"].map(count), [3; 2]);
    scratch.dzx("set room.bzs --where 'name = Tubo' --count 2 pos.x=1 -n").ok();
    let steps =
        r#"Find(where: (name: "Tubo"), count: 2), Find(chunk: "OBJN", where: "name = Tubo")"#;
    scratch.write("mod.ron", patch(steps).replace("WindWaker", "SkywardSword"));
    scratch.dzx("apply room.bzs mod.ron -n").ok();
}

#[test]
fn adding_and_removing_restores_the_bytes() {
    let twilight =
        Style::twilight_room().file(&[table("ACTe", &[actor("Grass", 0, ORIGIN, [0; 3])])]);
    for (name, bytes, chunk, entry, query) in [
        ("ww.dzr", room_file(&[]), "ACTR --layer 3", r#"(name: "Bk")"#, "name = Bk"),
        ("ww.dzr", room_file(&[]), "RPAT", "(points: [(), ()])", "chunk = RPAT"),
        ("tp.dzr", twilight, "ACTR", r#"(name: "ClearB")"#, "name = ClearB"),
        ("ss.bzs", skyward().read("room.bzs"), "OBJS", r#"(name: "Tubo")"#, "chunk = OBJS"),
    ] {
        let scratch = Scratch::with(&[(name, &bytes)]);
        let edit = |line: String| scratch.dzx(&format!("{line} --in-place --assume-complete")).ok();
        edit(format!("add {name} --chunk {chunk} '{entry}'"));
        edit(format!("remove {name} --where '{query}'"));
        if name == "ss.bzs" && scratch.read(name) != bytes {
            edit(format!("remove {name} --where 'chunk = ARCN' --all"));
        }
        assert_eq!(scratch.read(name), bytes, "{name} {chunk}");
    }
}

#[test]
fn a_new_actor_has_its_archives_listed_where_they_load_with_it() {
    let scratch = skyward();
    scratch.write(
        "own/mine.ron",
        r#"Schema(format: 2, game: SkywardSword, classes: [
        (name: "mine", actors: [(name: "Mine")], needs: [(what: Archives(["MineA", "MineB"]))])])"#,
    );
    for layer in [2, 0, 0, 3] {
        let add = r#"--schemas own --chunk OBJ '(name: "Mine")' --in-place"#;
        scratch.dzx(&format!("add room.bzs --layer {layer} {add}")).ok();
    }
    let listed = |layer| found(&scratch, &format!("chunk = ARCN and layer = {layer}"), "name");
    assert_eq!([listed(0), listed(2)], [["MineA", "MineB"]; 2]);
    assert!(!scratch.dzx("dump room.bzs").ok().stdout.contains(r#""ARCN", layer: 3"#));
}

#[test]
fn a_new_actor_of_ocarina_has_its_object_listed_once() {
    let scratch = Scratch::with(&[("room.zroom", &room_of(&[0x13], &[0x19]))]);
    for name in ["En_Firefly", "En_Firefly", "En_Niw", "En_Light"] {
        scratch
            .dzx(&format!("add room.zroom --chunk ACTR '(name: {name}, params: 0)' --in-place"))
            .ok();
    }
    let listed = scratch.dzx("find 'chunk = OBJS' room.zroom --json").ok().json();
    let names: Vec<_> = listed.iter().map(|it| it["fields"]["object"].clone()).collect();
    assert_eq!(names, ["object_niw", "object_firefly"]);
}

#[test]
fn twilight_princess_has_layer_14() {
    let room = |entries: &[Vec<u8>]| Style::twilight_room().file(&[table("ACTe", entries)]);
    let [clear, other] = ["ClearB", "Grass"].map(|name| actor(name, 0, ORIGIN, [0; 3]));
    let scratch = Scratch::with(&[("room.dzr", &room(&[clear, other.clone()]))]);
    let run = scratch.dzx("remove room.dzr --game tp --where 'layer = 14 and name = ClearB' -o -");
    assert_eq!(run.ok().bytes, room(&[other]));
}

#[test]
fn lighting_is_renumbered_within_its_own_layer() {
    let stage = |first: u8| {
        let colours =
            |magic, palette| chunk(magic, 1, [[palette; 8], [0; 8]].concat()[..12].to_vec());
        let palettes =
            |magic, count: u8| chunk(magic, count.into(), vec![0; 0x34 * usize::from(count)]);
        file(&[
            colours("Col0", 1),
            palettes("PAL0", 2),
            colours("Col1", first),
            palettes("PAL1", first + 1),
        ])
    };
    let scratch = Scratch::with(&[("stage.dzs", &stage(1))]);
    let run = scratch.dzx("remove stage.dzs --game tp --where 'chunk = PAL1 and index = 0' -o -");
    assert_eq!(run.ok().bytes, stage(0));
}

#[test]
fn ocarina_of_time_takes_actors_by_name_and_whole_positions() {
    let scratch = Scratch::with(&[
        ("room.zroom", &room_of(&[], &[0x0A])),
        ("scene.zscene", &scene(&[[dungeon(1), vec![exits(&[1, 2])]].concat()])),
    ]);
    scratch.write(
        "mod.ron",
        patch(r#"Copy(chunk: "ACTR", new: (pos: (x: By(5)))), Remove(chunk: "ACTR", nth: 0)"#)
            .replace("WindWaker", "OcarinaOfTime"),
    );
    let moved = scratch.dzx("apply room.zroom mod.ron -o -").ok().bytes;
    let mut expected = ocarina::actor(0x0A, 0);
    expected[3] += 5;
    assert!(moved.windows(16).any(|entry| entry == expected));
    scratch
        .dzx("set room.zroom --where 'chunk = ACTR' pos.x+=0.5 -n")
        .fails("cannot change by 0.5");
    scratch.dzx("add room.zroom --chunk ACTR --layer 2 '()' -n").fails("layer 2 has no header");
    scratch
        .dzx("remove scene.zscene --where 'chunk = EXIT and index = 0' -n")
        .fails("the game picks it by");
}
