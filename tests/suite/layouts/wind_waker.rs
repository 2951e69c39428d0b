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
