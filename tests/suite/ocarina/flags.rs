//! A scene's flags are in the save slot of its id.

use super::folder;
use crate::build::ocarina::*;

#[test]
fn the_folder_tells_the_save_slot() {
    let scratch = folder(&[dungeon(1)], &[room_of(&[], &[CHEST])]);
    let run = scratch.dzx("flags . --kind chest --json").ok();
    assert_eq!(run.json()[0]["stage_id"], 2);
    // It takes the place of the retail scene 2, which is thus not missed.
    let free = scratch.dzx("flags . --kind chest --free").ok();
    assert!(free.stdout.contains("slot 2") && !free.stderr.contains("save slot"), "{free}");
}

#[test]
fn a_listed_room_that_was_not_given_is_named() {
    let free = folder(&[dungeon(2)], &[room_of(&[], &[])]).dzx("flags . --free").ok();
    assert!(free.stderr.contains("room 1 of 0x02-Belly"), "{free}");
}
