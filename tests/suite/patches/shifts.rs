//! Indexes that would come to mean another entry, where one patch alone does not show it.

use dzx_core::{Project, convert::pack_into, diagnostic::Remedy};

use super::*;
use crate::build::collision::{Surface, dzb, slab};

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

#[test]
fn patches_from_diffs_do_not_strand_each_others_indexes_in_one_run_or_two() {
    let game = cave(&["a", "b"], 1);
    let insert = r#"Add(room: None, chunk: "EVNT", before: 0, entry: (name: "new"))"#;
    for (name, steps) in [("button", BUTTON), ("event", insert)] {
        game.0.write("edit.ron", patch(steps));
        game.0.dzx(&format!("apply game edit.ron -o {name}")).ok();
        game.0.dzx(&format!("diff game {name} --patch -o {name}.ron")).exits(1);
    }
    game.0.dzx("apply game event.ron -n").ok();
    game.0.dzx("apply game button.ron event.ron -n").fails("this conflicts with button.ron");
    game.0.dzx("apply game event.ron button.ron -n").fails("this conflicts with event.ron");
    game.0.dzx("apply game button.ron --in-place").ok();
    game.0.dzx("apply game event.ron -n").fails("2 entries match, but 1 is expected");
}

#[test]
fn a_lone_stage_file_is_checked_against_the_rooms_beside_it() {
    let insert = r#"add game/Cave/Stage.arc --chunk EVNT '(name: "new")' -n --before"#;
    let game = cave(&["a", "b"], 0);
    game.0.dzx(&format!("{insert} 0")).fails("Room0.arc/dzr/room.dzr points at it");
    game.0.dzx(&format!("{insert} 1")).ok();
    std::fs::remove_file(game.0.path("game/Cave/Room0.arc")).unwrap();
    game.0.dzx(&format!("{insert} 1")).fails("room 0 was not given");
}

/// A room with three exits, whose floor leads to the second, and its text in `text`.
fn room_with_a_floor() -> Scratch {
    let floor = dzb(1, &slab([0.0; 2], [9.0; 2], 0.0, Surface::exit(1)));
    let room =
        rarc(&[("dzr/room.dzr", &room_file(&[exits(&[5, 6, 7])])), ("dzb/room.dzb", &floor)]);
    let Game(scratch) = Game::new().stage("Cave", &[1], &[]);
    scratch.write("game/Cave/Room1.arc", room);
    scratch.dzx("dump game -o text").ok();
    scratch
}

#[test]
fn text_is_checked_against_the_collision_of_its_baseline() {
    let scratch = room_with_a_floor();
    let insert =
        |rest| scratch.dzx(&format!("add text --room 1 --chunk SCLS '()' -n --before {rest}"));
    insert("0").fails("was not given");
    assert!(insert("0 --baseline game").ok().stdout.contains("2 triangles: exit 1 → 2"));
    insert("2 --baseline game").ok();
}

#[test]
fn packing_refuses_text_that_moves_what_the_collision_points_at() {
    let packed = |edit: &str, rest: &str| {
        let scratch = room_with_a_floor();
        let (command, edit) = edit.split_once(' ').unwrap();
        scratch.dzx(&format!("{command} text --room 1 {edit} --in-place --assume-complete")).ok();
        scratch.dzx(&format!("pack text --into game -o mod {rest}"))
    };
    packed("add --chunk SCLS '()' --before 0", "").fails("cannot become 2: `exit` of SURF 0");
    packed("remove --where 'dest_room = 6'", "").fails("cannot be removed: `exit` of SURF 0");
    packed("remove --where 'dest_room = 6'", "--allow-shifts").ok();
    packed("remove --where 'dest_room = 7'", "").ok();
    packed("add --chunk SCLS '()' --before 2", "").ok();
    packed("set --where 'dest_room = 6' dest_room=9", "").ok();
}

#[test]
fn the_library_packs_a_shift_only_if_it_is_allowed() {
    let scratch = room_with_a_floor();
    scratch.dzx("remove text --room 1 --where 'dest_room = 6' --in-place --assume-complete").ok();
    let [text, game] = ["text", "game"].map(|it| Project::open(scratch.path(it)).unwrap());
    for allowed in [&[][..], &[Remedy::ConfirmTarget]] {
        let errors = pack_into(&text, &game, allowed).unwrap_err();
        assert_eq!(errors[0].remedy(), Some(Remedy::AllowShifts));
    }
    let packed = pack_into(&text, &game, &[Remedy::AllowShifts]).unwrap();
    assert_eq!(packed.iter().map(|it| it.tally.removed).sum::<usize>(), 1);
}

#[test]
fn packing_refuses_text_that_moves_an_event_unless_its_rooms_follow() {
    let Game(scratch) = cave(&["a", "b"], 1);
    let insert = |text| format!(r#"add {text} --chunk EVNT '(name: "new")' --before 0 --in-place"#);
    scratch.dzx("dump game -o text").ok();
    scratch.dzx(&insert("text --room none")).ok();
    scratch.dzx("pack text --into game -o mod").ok();
    scratch
        .dzx("pack text --into game --room none -o part")
        .fails("Room0.arc/dzr/room.dzr points at it");
    scratch.dzx("set text --where 'name = AND_SW2' rot.x=1 pos.y=5 --in-place").ok();
    scratch
        .dzx("pack text --into game -o stale")
        .fails("EVNT 1 in game/Cave/Stage.arc/dzs/stage.dzs cannot");
}
