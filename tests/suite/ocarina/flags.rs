//! A scene's flags are in the save slot of its id, and its actors' settings say which are taken.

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

/// The switches that are not free in a room with just this actor, apart from the reserved 0x3F.
fn taken_by(id: u16, params: u16) -> Vec<i64> {
    let scratch = folder(&[dungeon(1)], &[room(&[vec![actors(&[(id, params)])]])]);
    let free = scratch.dzx("flags . --free --room 0 --json").ok().json();
    let is_free = |flag: &i64| free.iter().any(|row| row["flag"] == *flag);
    assert!(!is_free(&0x3F));
    (0..0x3F).filter(|flag| !is_free(flag)).collect()
}

#[test]
fn a_switch_is_taken_only_by_the_settings_that_use_it() {
    const FLAME: u16 = 0x0008;
    const TORCH: u16 = 0x005E;
    const ROCK: u16 = 0x014E;
    assert_eq!(taken_by(FLAME, 0x0C50), [5]);
    assert!(taken_by(FLAME, 0x0050).is_empty());
    assert_eq!(taken_by(TORCH, 0x1007), [7]);
    assert!(taken_by(TORCH, 0x2407).is_empty());
    // A silver rock's switch lies in two runs of bits.
    assert_eq!(taken_by(ROCK, 0x5081), [0x16]);
    assert!(taken_by(ROCK, 0x5080).is_empty());
}

#[test]
fn switches_that_no_field_shows_are_taken() {
    const TEMPLE_WATER: u16 = 0x0065;
    const BLOCK_TIMER: u16 = 0x01B4;
    assert_eq!(taken_by(TEMPLE_WATER, 0xFF00), [0x1C, 0x1D, 0x1E]);
    assert_eq!(taken_by(TEMPLE_WATER, 0x1804), [0x18]);
    assert_eq!(taken_by(BLOCK_TIMER, 0x1002), [0x10, 0x11, 0x12]);
}

#[test]
fn any_six_bits_of_an_unknown_actor_may_be_a_switch() {
    // Switch 5 lies across the two bytes.
    assert_eq!(taken_by(0x0300, 0x0140), [1, 2, 5, 10, 16, 20, 32, 40]);
    assert_eq!(taken_by(0x0300, 0xFFFF), [0; 0]);
}

#[test]
fn an_owl_in_a_cutscene_takes_no_switch() {
    const OWL: u16 = 0x014D;
    assert_eq!(taken_by(OWL, 0x0045), [5]);
    assert!(taken_by(OWL, 0x0005).is_empty());
}

/// Whether `query` matches this actor.
fn matches(id: u16, params: u16, query: &str) -> bool {
    let scratch = folder(&[dungeon(1)], &[room(&[vec![actors(&[(id, params)])]])]);
    let run = scratch.dzx(&format!("find '{query}' . --count"));
    run.stdout.trim().parse::<u32>().unwrap_or_else(|_| panic!("{run}")) > 0
}

#[test]
fn a_pot_has_an_item_flag_only_if_it_drops_a_pickup() {
    const POT: u16 = 0x0111;
    let has_flag = |drop: u16| {
        let scratch = folder(&[dungeon(1)], &[room(&[vec![actors(&[(POT, 5 << 9 | drop)])]])]);
        !scratch.dzx("flags . --kind item --json").json().is_empty()
    };
    // A heart, a fairy, and the first number that is no pickup.
    assert_eq!([0x03, 0x12, 0x1A].map(has_flag), [true, false, false]);
}

#[test]
fn bits_that_only_drawing_or_other_actors_read_have_names() {
    const FAIRY_BEAM: u16 = 0x0184;
    const BOMBCHU: u16 = 0x00DA;
    assert!(matches(FAIRY_BEAM, 1, "color = Cyan"));
    assert!(matches(BOMBCHU, 1, "state = Explosion"));
}
