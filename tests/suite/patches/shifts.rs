//! Indexes that would come to mean another entry, where one patch alone does not show it.

use super::*;

fn cave(names: &[&str], event: u16) -> Game {
    Game::new().stage("Cave", &[0], &[events(names)]).room("Cave", 0, &[starter(event)])
}

fn both(game: &Game, first: &str, second: &str) -> Run {
    game.0.write("a.ron", patch(first));
    game.0.write("b.ron", patch(second));
    game.0.dzx("apply game a.ron b.ron --in-place")
}

const BUTTON: &str = r#"Add(room: 0, chunk: "ACTR", entry: (name: "AND_SW2", params: 0xFFFF0002, rot: (1, 0, 0xFF)))"#;

#[test]
fn a_later_patch_renumbers_an_index_that_an_earlier_one_wrote_or_is_refused() {
    let insert = |rest| {
        format!(r#"Add(room: None, chunk: "EVNT", before: 0, entry: (name: "new"), {rest})"#)
    };
    let game = cave(&["a", "b"], 0);
    let pointed = r#"Set(room: 0, chunk: "ACTR", new: (rot: (x: 1)))"#;
    let whole = r#"RemoveChunk(room: None, chunk: "EVNT", renumber: false)"#;
    for first in [BUTTON, pointed] {
        for second in [&insert("renumber: false"), whole] {
            both(&game, first, second).fails("this conflicts with a.ron:2: this shifts EVNT 1");
        }
    }
    both(&game, BUTTON, &insert("")).ok();
    let events = game.entries("Cave/Room0", "ACTR", ACTOR).into_iter().map(|it| it[0x19]);
    assert_eq!(events.collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_labels_index_in_unknown_bits_stops_a_later_patch_too() {
    let game = Game::new().room("sea", 1, &[exits(&[5, 6])]);
    let first = r#"Find(where: "dest_room = 6", label: "b"), Add(chunk: "ACTR", entry: (name: "Mine", params: Index("b")))"#;
    both(&game, first, r#"Remove(where: "dest_room = 5")"#).fails("this conflicts with a.ron:2");
}
