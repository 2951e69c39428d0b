//! Removing from and inserting into tables that others point into.

use super::*;
use crate::build::{
    collision::{Surface, dzb, slab},
    layout::{chunk, paths},
};

#[test]
fn indexes_hold_still_while_a_patch_runs() {
    let at = |x| actor("kusax1", 0, [x, 0.0, 0.0], [0; 3]);
    let game = Game::new().room("sea", 1, &[actors(&[at(0.0), at(1.0), at(2.0)])]);
    game.apply(r#"Remove(chunk: "ACTR", where: "index = 0"), Set(chunk: "ACTR", where: (index: 2), new: (pos: (x: 9)))"#).ok();
    assert_eq!(game.entries("sea/Room1", "ACTR", ACTOR), [at(1.0), at(9.0)]);
    game.apply(
        r#"Remove(chunk: "ACTR", where: (index: 0)), Remove(chunk: "ACTR", where: (index: 0))"#,
    )
    .fails("no entry matches");
}

#[test]
fn what_points_past_a_removed_or_inserted_entry_follows() {
    let game = Game::new().room("sea", 1, &[exits(&[5, 6, 7]), actors(&[warp(1), warp(2)])]);
    let run = game.0.dzx("remove game --where 'chunk = SCLS and index = 0' --in-place").ok();
    assert!(run.stdout.contains("0 added, 2 changed, 1 removed"));
    assert_eq!(game.layout("sea/Room1"), room_file(&[exits(&[6, 7]), actors(&[warp(0), warp(1)])]));

    game.apply(
        r#"Add(chunk: "SCLS", before: 1, label: "new", entry: (dest_stage: "sea", dest_room: 8)),
           Add(chunk: "ACTR", entry: (name: "Warpmj", params: (exit_index: Index("new")))),
           Move(chunk: "SCLS", where: (index: 0), to: (), before: 3)"#,
    )
    .ok();
    let expected = [exits(&[8, 7, 6]), actors(&[warp(2), warp(1), warp(0)])];
    assert_eq!(game.layout("sea/Room1"), room_file(&expected));
}

#[test]
fn an_entry_in_use_goes_only_with_its_user() {
    let game = Game::new().room("sea", 1, &[exits(&[5, 6]), actors(&[warp(1)])]);
    let exit = r#"Remove(chunk: "SCLS", where: (index: 1))"#;
    game.apply(exit)
        .fails("`exit_index` of ACTR 0 \"Warpmj\" in game/sea/Room1.arc/dzr/room.dzr points at it");
    game.apply(r#"RemoveChunk(chunk: "SCLS")"#).fails("points at it");
    game.apply(&format!(r#"{exit}, Set(where: "name = Warpmj", new: (exit_index: 0))"#)).ok();
    assert_eq!(game.layout("sea/Room1"), room_file(&[exits(&[5]), actors(&[warp(0)])]));
    game.apply(r#"RemoveChunk(chunk: "SCLS"), Remove(where: "name = Warpmj")"#).ok();
    assert_eq!(game.layout("sea/Room1"), room_file(&[]));
}

#[test]
fn renumbering_can_be_turned_off() {
    let game = Game::new().room("sea", 1, &[exits(&[5, 6]), actors(&[warp(0), warp(1)])]);
    game.apply(r#"Remove(chunk: "SCLS", where: (index: 0), renumber: false)"#).ok();
    assert_eq!(game.layout("sea/Room1"), room_file(&[exits(&[6]), actors(&[warp(0), warp(1)])]));
}

#[test]
fn rooms_follow_the_stage_file_even_when_narrowed_to_it() {
    let stage = || {
        Game::new().stage("Cave", &[0, 1], &[events(&["a", "b", "c"])]).room(
            "Cave",
            0,
            &[starter(2)],
        )
    };
    let line =
        "remove game --stage Cave --room none --where 'chunk = EVNT and index = 0' --in-place";
    let lacking = stage();
    lacking.0.dzx(line).fails("room 1 was not given");
    lacking.0.dzx(&format!("{line} --assume-complete")).ok();
    assert_eq!(lacking.layout("Cave/Room0"), room_file(&[starter(1)]));
    stage().room("Cave", 1, &[starter(0)]).0.dzx(line).fails("Room1.arc/dzr/room.dzr points at it");

    let game = stage().room("Cave", 1, &[starter(1)]).room("Other", 0, &[starter(2)]);
    game.0.dzx(line).ok();
    assert_eq!(game.layout("Cave/Room0"), room_file(&[starter(1)]));
    assert_eq!(game.layout("Cave/Room1"), room_file(&[starter(0)]));
    assert_eq!(game.layout("Other/Room0"), room_file(&[starter(2)]));
}

#[test]
fn rooms_follow_from_another_folder_but_not_from_another_copy() {
    let cave = [events(&["a", "b"])];
    let line =
        "remove game --member mod/Cave/Stage.arc/dzs/stage.dzs --where 'name = a' --in-place";
    let apart = Game::new().stage("mod/Cave", &[0], &cave).room("pack/Cave", 0, &[starter(1)]);
    apart.0.dzx(line).ok();
    assert_eq!(apart.layout("pack/Cave/Room0"), room_file(&[starter(0)]));

    let copy = |game: Game, name| game.stage(name, &[0], &cave).room(name, 0, &[starter(1)]);
    for [edited, other] in [["mod/Cave", "old/Cave"], ["Cave-b/Cave", "Cave-a/Cave"]] {
        let copies = copy(copy(Game::new(), edited), other);
        copies.0.dzx(&line.replace("mod/Cave", edited)).ok();
        assert_eq!(copies.layout(&format!("{edited}/Room0")), room_file(&[starter(0)]));
        assert_eq!(copies.layout(&format!("{other}/Room0")), room_file(&[starter(1)]));
    }
}

#[test]
fn collision_is_never_left_pointing_at_another_entry() {
    let layout = room_file(&[exits(&[5, 6, 7]), actors(&[warp(1)])]);
    let floor = dzb(1, &slab([0.0; 2], [9.0; 2], 0.0, Surface::exit(1)));
    let archive = rarc(&[("dzr/room.dzr", &layout), ("dzb/room.dzb", &floor)]);
    let scratch = Scratch::with(&[("Room1.arc", &archive), ("loose/room.dzr", &layout)]);
    let remove = |source: &str, index: u8| {
        scratch.dzx(&format!("remove {source} --where 'chunk = SCLS and index = {index}' -n"))
    };
    assert!(remove("Room1.arc", 0).ok().stdout.contains("2 triangles: exit 1 → 0"));
    remove("Room1.arc", 2).ok();
    remove("loose/room.dzr", 0).fails("the collision of loose/room.dzr was not given");
    assert!(remove("loose/room.dzr --assume-complete", 0).ok().stdout.contains("exit_index 1 → 0"));
    remove("loose/room.dzr", 1).fails("points at it");
    scratch.write("loose/room.dzb", &floor);
    remove("loose/room.dzr", 0).fails("the collision of loose/room.dzr points at it");
    scratch.write("loose/room.dzb", b"cut short");
    remove("loose/room.dzr", 0).fails("the collision of loose/room.dzr");
}

#[test]
fn a_table_that_the_game_counts_by_room_keeps_its_order() {
    let game = Game::new()
        .stage("Cave", &[0], &[chunk("EnvR", 2, [[0; 8], [1; 8]].concat())])
        .room("Cave", 0, &[]);
    game.apply(r#"Remove(chunk: "EnvR", where: (index: 0))"#)
        .fails("the game picks it by room number");
    game.apply(r#"Remove(chunk: "EnvR", where: (index: 1))"#).ok();
}

#[test]
fn a_labels_index_is_not_left_behind_in_unknown_bits() {
    Game::new()
        .room("sea", 1, &[exits(&[5]), actors(&[actor("Oyashi", 0, ORIGIN, [0; 3])])])
        .apply(
            r#"Remove(chunk: "SCLS"), Add(chunk: "SCLS", label: "new", entry: ()),
               Set(where: "name = Oyashi", new: (params: Index("new")))"#,
        )
        .fails("this index changes when the patch ends");
}

#[test]
fn the_points_of_a_path_are_edited_one_by_one_or_whole() {
    let at = |x: f32| [x, 0.0, 0.0];
    let game = Game::new().room("sea", 1, &paths(&[&[at(0.0), at(1.0), at(2.0)], &[at(7.0)]]));
    game.apply(
        r#"In(chunk: "RPAT", steps: [
               Remove(where: "list = points and pos.x = 0"),
               Set(where: (index: 0), list: "points", item: 1, old: (pos: (x: 2)), new: (pos: (x: By(1)))),
               Add(where: (index: 0), list: "points", before: 1, entry: (pos: (2.5, 0, 0))),
               Set(where: (index: 1), new: (points: [(pos: (8, 0, 0)), (pos: (9, 0, 0))])),
           ])"#,
    )
    .ok();
    game.0.dzx("set game --where 'chunk = RPAT and index = 1' points.1.pos.x-=4 --in-place").ok();
    let expected = paths(&[&[at(1.0), at(2.5), at(3.0)], &[at(8.0), at(5.0)]]);
    assert_eq!(game.layout("sea/Room1"), room_file(&expected));
}

#[test]
fn a_label_stays_on_its_item_when_others_come_and_go() {
    use crate::build::layout::paths;
    let game = |xs: &[f32]| {
        let points: Vec<_> = xs.iter().map(|&x| [x, 0.0, 0.0]).collect();
        Game::new().room("Cave", 0, &paths(&[&points]))
    };
    let steps = |between: &str| {
        format!(
            r#"In(chunk: "RPAT", steps: [Find(list: "points", item: 1, label: "mine"), {between},
                Set(where: Label("mine"), new: (pos: (x: 9)))])"#
        )
    };
    for (between, xs) in [
        (r#"Remove(list: "points", item: 0)"#, &[9.0, 3.0][..]),
        (r#"Remove(list: "points", item: 2)"#, &[1.0, 9.0]),
        (r#"Add(list: "points", before: 1, entry: ())"#, &[1.0, 0.0, 9.0, 3.0]),
    ] {
        let edited = game(&[1.0, 2.0, 3.0]);
        edited.apply(&steps(between)).ok();
        assert_eq!(edited.layout("Cave/Room0"), game(xs).layout("Cave/Room0"), "{between}");
    }
    game(&[1.0, 2.0, 3.0]).apply(&steps(r#"Remove(list: "points", item: 1)"#)).fails("removed");
}

#[test]
fn each_holder_of_a_labels_index_has_to_be_renumbered() {
    let game = || {
        let exits = table("SCLS", &[exit("a", 0, 0), exit("b", 0, 0)]);
        Game::new().room("Cave", 0, &[exits])
    };
    let find = r#"Find(where: "dest_stage = b", label: "b")"#;
    let known = r#"Add(chunk: "ACTR", entry: (name: "Warpmj", params: (exit_index: Index("b"))))"#;
    let unknown = r#"Add(chunk: "ACTR", entry: (name: "Oyashi", params: Index("b")))"#;
    let insert = r#"Add(chunk: "SCLS", before: Index("b"), entry: (dest_stage: "new"))"#;
    game().apply(&[find, insert].join(",")).ok();
    game().apply(&[find, known, insert].join(",")).ok();
    game().apply(&[find, known, unknown, insert].join(",")).fails("this index changes");
}
