//! Twilight Princess's parameters mean what the game's code reads in them.

use super::pack;
use crate::{build::layout::*, support::Scratch};

/// Whether `query` matches an actor with these parameters and this `rot.x`.
fn matches(name: &str, params: u32, rot_x: u16, query: &str) -> bool {
    let room = file(&[table("ACTR", &[actor(name, params, [0.0; 3], [rot_x, 0, 0])])]);
    let command = format!("find '{query}' room.dzr --game tp --count");
    let run = Scratch::with(&[("room.dzr", &room)]).dzx(&command);
    match run.stdout.trim() {
        "0" => false,
        "1" => true,
        _ => panic!("{run}"),
    }
}

#[test]
fn the_state_of_an_icicle_leaves_its_drop_table_alone() {
    let icicle = r#"(name: "Turara", params: (start_state: Fallen, drop_table: 0x12))"#;
    let file = pack(&format!(
        r#"(format: 2, game: TwilightPrincess, chunks: [(magic: "ACTR", entries: [{icicle}])])"#
    ));
    assert_eq!(word(entries(&file, "ACTR", 0x20)[0], 0x18) >> 16, 0x1201);
}

#[test]
fn a_drop_table_is_not_taken_for_an_item() {
    assert!(matches("Grass", 0x0001_FF00, 0, "drop_table = 1"));
    assert!(!matches("Grass", 0x0001_FF00, 0, "item = GreenRupee"));
}

#[test]
fn a_bulblin_has_no_exit_and_only_a_patrol_has_a_path() {
    assert!(!matches("E_rd", 0xFF00_1100, 3, "exit = 0 or path = 3"));
    assert!(matches("E_rd", 0xFF00_1107, 3, "path = 3"));
}

#[test]
fn an_unset_color_set_and_the_unread_last_byte_are_no_mistake() {
    let is_reported = |first: u8| {
        let sets = [&[first][..], &[0; 63], &[9]].concat();
        let stage = file(&[table("Env0", &[sets]), table("Col0", &[vec![0xFF; 12]])]);
        let run = Scratch::with(&[("stage.dzs", &stage)]).dzx("check stage.dzs --game tp");
        run.stdout.contains("color_sets")
    };
    assert_eq!([254, 255].map(is_reported), [true, false]);
}

#[test]
fn poison_fog_sends_link_through_an_exit() {
    assert!(matches("Mist", 0x0200_00FF, 0xFF, "exit = 2"));
    assert!(!matches("Mist", 0x0200_00FF, 0xFF, "spawn = 2"));
}

#[test]
fn a_tightrope_takes_its_whole_word_as_its_path() {
    let rope = r#"(name: "Crope", params: (path: 3))"#;
    let file = pack(&format!(
        r#"(format: 2, game: TwilightPrincess, chunks: [(magic: "ACTR", entries: [{rope}])])"#
    ));
    assert_eq!(word(entries(&file, "ACTR", 0x20)[0], 8), 3);
}
