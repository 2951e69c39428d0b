//! A stored patch of format 1 gives the bytes that it always gave.

use super::*;
use crate::build::layout::{bzs, names, object};

fn format_1(steps: &str) -> String {
    patch(steps).replace("format: 2", "format: 1")
}

fn applied(name: &str, bytes: &[u8], patches: &[String]) -> Vec<u8> {
    let (scratch, mut line) = (Scratch::with(&[(name, bytes)]), format!("apply {name} -o -"));
    for (number, text) in patches.iter().enumerate() {
        scratch.write(&format!("{number}.ron"), text);
        line += &format!(" {number}.ron");
    }
    scratch.dzx(&(line + " --assume-complete")).ok().bytes
}

#[test]
fn a_new_name_keeps_the_bits_and_an_emptied_chunk_stays() {
    let room = |name, others: &[_]| {
        room_file(&[actors(&[actor(name, 2, ORIGIN, [0; 3])]), table("ACT0", others)])
    };
    let steps = r#"Set(where: "name = itemDek", new: (name: "item")), Remove(layer: 0)"#;
    assert_eq!(
        applied("room.dzr", &room("itemDek", &[warp(0)]), &[format_1(steps)]),
        room("item", &[])
    );
}

#[test]
fn a_name_matches_the_list_too_and_no_archive_is_listed() {
    let pot = |id| object("Tubo", [u32::MAX; 2], ORIGIN, id);
    let room = |pots: &[_]| bzs(&[], &[(0, &[names("OBJN", &["Tubo"]), table("OBJ ", pots)])]);
    let steps = r#"Find(where: "name = Tubo", count: 2), Find(where: (name: "Tubo"), count: 2), Copy(chunk: "OBJ ")"#;
    let text = format_1(steps).replace("WindWaker", "SkywardSword");
    assert_eq!(applied("room.bzs", &room(&[pot(0)]), &[text]), room(&[pot(0), pot(1)]));
}

#[test]
fn each_patch_of_a_stack_has_the_field_names_of_its_own_format() {
    let door = |params| room_file(&[actors(&[actor("door10", params, ORIGIN, [0; 3])])]);
    let set = |field: &str| format!(r#"Set(chunk: "ACTR", new: ({field}))"#);
    let (old, new) = (format_1(&set("switch_1: 5")), patch(&set("back_switch: 6")));
    for stack in [[old.clone(), new.clone()], [new, old]] {
        assert_eq!(applied("room.dzr", &door(0), &stack), door(0x0060_0005));
    }
}

#[test]
fn a_free_flag_for_a_lone_room_does_not_depend_on_its_neighbours() {
    let rupee = actor("item", 0x00FF_0001, ORIGIN, [0, 0, 0xFF]);
    let Game(scratch) = Game::new().stage("Cave", &[0, 1], &[]).room("Cave", 0, &[]).room(
        "Cave",
        1,
        &[actors(&[rupee])],
    );
    let add = r#"Add(chunk: "ACTR", entry: (name: "item", params: (item_pickup_flag: Free())))"#;
    for (text, flag) in [(format_1(add), 0), (patch(add), 1)] {
        scratch.write("mod.ron", text);
        let run = scratch.dzx("apply game/Cave/Room0.arc mod.ron --assume-complete -n --json").ok();
        assert_eq!(run.json()[1]["chosen"], flag);
    }
}
