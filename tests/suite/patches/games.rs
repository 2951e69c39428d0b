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
    assert!(remove().ok().stderr.contains("could not be checked"));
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
