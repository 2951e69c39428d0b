//! A stored patch of format 1 gives the bytes that it always gave. The expected values here were
//! confirmed with the release that wrote format 1.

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
