//! Edits in memory: handles, the history, the edited view, and saving more than once.

use dzx_core::{
    Project, Session, Value,
    diagnostic::Cause,
    patch::{Options, Patch, Term},
    project::Selection,
    session::{Edit, EntryHandle},
};
use proptest::prelude::*;

use super::*;
use crate::support::example;

fn cove() -> (Scratch, Session) {
    let scratch = example();
    let session = Session::open(scratch.path("game")).unwrap();
    (scratch, session)
}

fn is_removed(session: &Session, entry: &EntryHandle) -> bool {
    session.entry(entry).is_err_and(|error| matches!(*error.cause, Cause::Removed(_)))
}

fn state(session: &Session) -> Vec<Vec<u8>> {
    session.unsaved().unwrap().into_iter().map(|change| change.bytes).collect()
}

#[test]
fn a_session_writes_what_the_command_writes() {
    let (scratch, mut game) = cove();
    for chest in game.find("chunk = TRES").unwrap() {
        game.set(&chest, "item_id", "JoyPendant").unwrap();
    }
    let room = game.room("Cove", 0).unwrap();
    let fields = [("name", "Bk".into()), ("pos", [0, 500, 0].into()), ("weapon", "Machete".into())];
    game.add(room, "ACTR", fields).unwrap();
    game.save(scratch.path("mine")).unwrap();

    let steps = r#"Set(where: "chunk = TRES", count: All, new: (item_id: JoyPendant)),
        Add(room: 0, chunk: "ACTR", entry: (name: "Bk", pos: (0, 500, 0), params: (weapon: Machete)))"#;
    scratch.write("mod.ron", patch(steps));
    scratch.dzx("apply game mod.ron -o theirs").ok();
    assert_eq!(scratch.files("mine"), scratch.files("theirs"));
}

#[test]
fn handles_keep_their_entries_through_renumbering_and_undo() {
    let files = Game::new().room("sea", 1, &[exits(&[5, 6, 7]), actors(&[warp(1), warp(2)])]);
    let mut game = Session::open(files.0.path("game")).unwrap();
    let (exits, warps) = (game.find("chunk = SCLS").unwrap(), game.find("name = Warpmj").unwrap());
    game.remove(&exits[0]).unwrap();
    assert!(is_removed(&game, &exits[0]));
    assert!(game.set(&exits[0], "dest_room", 1).is_err());
    assert_eq!(game.entry(&exits[2]).unwrap().index, 1);
    assert_eq!(game.get(&warps[1], "exit_index").unwrap(), Value::Int(1));

    let before = state(&game);
    let refusal = game.remove(&exits[1]).unwrap_err().to_string();
    assert!(refusal.ends_with("points at it; change or remove that first"), "{refusal}");
    assert_eq!((state(&game), game.history()), (before, (1, 0)));

    assert!(game.undo() && !game.undo());
    assert_eq!(game.get(&exits[0], "dest_room").unwrap(), Value::Int(5));
    assert!(state(&game).is_empty());
    assert!(game.redo() && is_removed(&game, &exits[0]));
}

#[test]
fn the_handle_of_an_undone_entry_never_means_a_later_one() {
    let (_scratch, mut game) = cove();
    let room = game.room("Cove", 0).unwrap();
    for chunk in ["ACTR", "ACT7"] {
        let first = game.add(room, chunk, [("name", "Bk".into())]).unwrap();
        game.undo();
        game.add(room, chunk, [("name", "Bk".into())]).unwrap();
        assert!(is_removed(&game, &first));
    }
}

#[test]
fn handles_follow_moves_and_keep_their_items() {
    let (_scratch, mut game) = cove();
    let bat = &game.find("name = keeth").unwrap()[0];
    game.run(Edit::new("Move").on(bat).with("to", Term::fields([("room", 1.into())]))).unwrap();
    assert_eq!(game.entry(bat).unwrap().place.room, Some(1));
    assert!(game.find("name = keeth and room = 1").unwrap().contains(bat));
    let last = &game.find("name = keeth and room = 0").unwrap()[0];
    game.run(Edit::new("Move").on(last).with("to", Term::fields::<&str>([])).with("before", 0))
        .unwrap();
    game.remove(last).unwrap();
    assert!(is_removed(&game, last));

    let path = &game.find("chunk = RPAT").unwrap()[0];
    let [first, second] = [0, 1].map(|index| game.item(path, "points", index).unwrap());
    let position = game.get(&second, "pos").unwrap().into_owned();
    game.remove(&first).unwrap();
    assert!(is_removed(&game, &first));
    assert_eq!(game.entry(&second).unwrap().item_path(), [("points", 0)]);
    assert_eq!(game.get(&second, "pos").unwrap(), position);
    game.set(path, "points", Term::read("[(pos: (1, 2, 3))]").unwrap()).unwrap();
    assert!(is_removed(&game, &second));
    assert!(game.undo() && game.undo());
    assert_eq!(game.entry(&second).unwrap().item_path(), [("points", 1)]);
}

#[test]
fn free_flags_see_earlier_edits() {
    let (_scratch, mut game) = cove();
    game.assume_complete(true);
    let room = game.room("Cove", 0).unwrap();
    let flags = [(); 2].map(|()| {
        let fields = [("name", "takara".into()), ("opened_flag", Term::call("Free", []))];
        let chest = game.add(room, "TRES", fields).unwrap();
        game.get(&chest, "opened_flag").unwrap().into_owned()
    });
    assert_eq!(flags, [Value::Int(3), Value::Int(4)]);
}

#[test]
fn the_edited_project_shows_what_is_not_saved() {
    let (scratch, mut game) = cove();
    let before = scratch.files("game");
    let count = |project: &Project| -> usize {
        project.load().documents.iter().map(|it| it.layout.entries().count()).sum()
    };
    let bat = &game.find("name = keeth").unwrap()[0];
    game.remove(bat).unwrap();
    assert_eq!(count(&game.project().unwrap()), count(game.source()) - 1);
    assert_eq!(scratch.files("game"), before);
}

#[test]
fn saving_in_place_can_be_repeated_and_undone() {
    let scratch = example();
    let room = "text/Cove/Room0.arc/dzr/room.dzr.ron";
    scratch.edit(room, "chunks: [", "chunks: [ // mine");
    std::fs::create_dir(scratch.path("mod")).unwrap();
    let open = |name| Project::open(scratch.path(name)).unwrap();
    let over = open("mod").over(&open("game"), &Selection::default());
    for (project, folder) in [(open("text"), "text"), (over, "mod"), (open("game"), "game")] {
        let (before, mut game) = (scratch.files(folder), Session::new(project).unwrap());
        let chest = &game.find("name = takara3").unwrap()[0];
        for item in ["JoyPendant", "PieceOfHeart"] {
            game.set(chest, "item_id", item).unwrap();
            assert_eq!(game.changes().unwrap()[0].tally.changed, 1);
            assert_eq!(game.save_in_place().unwrap().files.len(), 1);
            assert!(game.changes().unwrap().is_empty());
            scratch.dzx(&format!("find 'name = takara3 and item_id = {item}' {folder}")).ok();
        }
        assert!(game.undo() && game.undo());
        game.save_in_place().unwrap();
        let original = || [("Cove/Room0.arc".into(), scratch.read("game/Cove/Room0.arc"))].into();
        assert_eq!(scratch.files(folder), if folder == "mod" { original() } else { before });
    }
}

#[test]
fn a_file_that_changed_outside_is_not_overwritten() {
    for is_saved in [false, true] {
        let (scratch, mut game) = cove();
        let chest = &game.find("name = takara3").unwrap()[0];
        if is_saved {
            game.set(chest, "pos.y", 1).unwrap();
            game.save_in_place().unwrap();
        }
        game.set(chest, "pos.y", 2).unwrap();
        scratch.dzx("set game --where 'name = takara3' pos.x=7 --in-place").ok();
        assert!(matches!(*game.save_in_place().unwrap_err().cause, Cause::Stale));
    }
}

const STEPS: [&str; 8] = [
    r#"Remove(room: 0, chunk: "ACTR", nth: 1)"#,
    r#"Add(room: 1, chunk: "ACT4", entry: (name: "Bk"))"#,
    r#"Set(where: "name = takara3", new: (pos: By(0, 1, 0)))"#,
    r#"Move(chunk: "ACT1", nth: 0, to: (room: 1))"#,
    r#"Add(room: 0, chunk: "SCLS", before: 0, entry: (dest_stage: "sea"))"#,
    r#"Remove(chunk: "RPAT", nth: 0, list: "points", item: 0)"#,
    r#"Set(room: 0, chunk: "ACTR", count: All, new: (pos: (x: 1))), Find(where: "name = none")"#,
    r#"RemoveChunk(room: 1, chunk: "ACT4")"#,
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(22),
        ..ProptestConfig::default()
    })]

    #[test]
    fn undo_and_redo_pass_through_every_state(
        edits in prop::collection::vec((0..STEPS.len(), 1..=2_u32), 1..12),
    ) {
        let mut game = Session::open(crate::repo::path("examples/game")).unwrap();
        let mut states = vec![state(&game)];
        for (step, format) in edits {
            let text = patch(STEPS[step]).replace("format: 2", &format!("format: {format}"));
            match game.apply(&[Patch::read("step.ron", &text).unwrap()], &Options::default()) {
                Ok(_) if game.history().0 == states.len() => states.push(state(&game)),
                _ => prop_assert_eq!(&state(&game), states.last().unwrap()),
            }
        }
        for expected in states.iter().rev().skip(1) {
            prop_assert!(game.undo());
            prop_assert_eq!(&state(&game), expected);
        }
        for expected in &states[1..] {
            prop_assert!(game.redo());
            prop_assert_eq!(&state(&game), expected);
        }
    }
}
