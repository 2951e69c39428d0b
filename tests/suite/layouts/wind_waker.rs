//! The Wind Waker's parameters mean what the game's code reads in them.

use crate::{build::layout::*, support::Scratch};

/// Whether `query` matches an actor with these parameters and this `rot.z`.
fn matches(name: &str, params: u32, rot_z: u16, query: &str) -> bool {
    let room = file(&[table("ACTR", &[actor(name, params, [0.0; 3], [0, 0, rot_z])])]);
    let run = Scratch::with(&[("room.dzr", &room)])
        .dzx(&format!("find '{query}' room.dzr --game ww --count"));
    match run.stdout.trim() {
        "0" => false,
        "1" => true,
        _ => panic!("{run}"),
    }
}

#[test]
fn an_ordinary_pot_has_no_behavior_and_ignores_its_switch() {
    assert!(matches("kotubo", 0x707F_FF3F, 0x12, "behavior_type = None"));
    assert!(!matches("kotubo", 0x707F_FF3F, 0x12, "switch = 0x12"));
    assert!(matches("kotubo", 0x707F_C03F, 0x12, "switch = 0x12"));
}

#[test]
fn a_pot_that_drops_nothing_uses_no_item_flag() {
    assert!(matches("kotubo", 0x7005_FF01, 0xFF, "item_flag = 5"));
    assert!(!matches("kotubo", 0x7005_FF3F, 0xFF, "item_flag = 5"));
}

#[test]
fn the_scene_of_the_wind_temple_lift_names_no_event() {
    assert!(matches("Hbrf1", 0x0001_000A, 0, "scene = 1"));
    assert!(!matches("Hbrf1", 0x0001_000A, 0, "event = 1"));
}

#[test]
fn a_coffin_reads_only_one_switch() {
    assert!(matches("MKanoke", 0x0034_1200, 0, "switch = 0x12"));
    assert!(!matches("MKanoke", 0x0034_1200, 0, "switch = 0x34"));
}

#[test]
fn an_item_on_display_has_options() {
    assert!(matches("SPitem", 0x0000_0148, 0, "options = 1"));
}

/// How an actor with these parameters and this `rot.z` uses switch 0x12.
fn access(name: &str, params: u32, rot_z: u16) -> Vec<String> {
    let room = file(&[table("ACTR", &[actor(name, params, [0.0; 3], [0, 0, rot_z])])]);
    let scratch = Scratch::with(&[("room.dzr", &room)]);
    let uses = scratch.dzx("flags room.dzr --game ww --kind switch --flag 0x12 --json").json();
    uses.iter()
        .flat_map(|found| found["access"].as_array().unwrap())
        .map(|access| access.as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_barred_door_waits_for_its_switch_and_a_locked_one_sets_it() {
    for (name, locked) in [("door10", 0x400), ("door12", 0x100), ("doorKD", 0x200)] {
        assert_eq!(access(name, 0x0FFF_F012, 0xFFFF), ["reads"], "{name}");
        assert_eq!(access(name, 0x0FFF_F012 | locked, 0xFFFF), ["reads", "sets"], "{name}");
        assert_eq!(access(name, 0x012F_F0FF, 0xFFFF), ["reads"], "the back of {name}");
    }
}

#[test]
fn a_block_writes_its_switch_only_if_it_has_a_path() {
    assert_eq!(access("osiBLK0", 0x817F_123F, 0xFFFF), ["reads"]);
    assert_eq!(access("osiBLK0", 0x817F_123F, 0xFF00), ["reads", "sets", "clears"]);
}

#[test]
fn a_button_that_stays_down_never_clears_its_switch() {
    assert_eq!(access("Kbota_A", 0x0000_12FF, 0), ["reads", "sets"]);
    assert_eq!(access("Kbota_A", 0x0100_12FF, 0), ["reads", "sets", "clears"]);
}

#[test]
fn a_small_rock_ignores_its_switch() {
    assert!(!matches("koisi1", 0x707F_123F, 0, "switch = 0x12"));
    assert!(matches("koisi1", 0x727F_123F, 0, "switch = 0x12"));
}

#[test]
fn a_raft_follows_no_path() {
    assert!(!matches("Ikada", 0, 0, "path = 0"));
    assert!(matches("ikada_h", 1, 0, "path = 0"));
}

#[test]
fn a_pool_of_lava_reads_half_of_its_parameters() {
    assert!(matches("magma", 0xFFFF_0002, 0, "path = 2"));
    assert!(matches("magma", 0x0000_FFFD, 0, "bubble_path = -3"));
    assert!(!matches("magma", 0x0000_FFFD, 0, "path < 0"));
}
