//! Several patches in one run, free flags, and what is read and written.

use super::*;
use crate::build::{
    archive::{expanded, yaz0},
    disc::{gamecube, read_gamecube},
    layout::{actor, exit},
};

fn rupee(item: u32, flag: u32, x: f32) -> Vec<u8> {
    actor("item", 0x03FF_8000 | flag << 8 | item, [x, 0.0, 0.0], [0, 0, 0xFF])
}

fn game() -> Game {
    Game::new().stage("Cave", &[0], &[]).room(
        "Cave",
        0,
        &[actors(&[rupee(1, 0, 0.0), rupee(2, 1, 1.0)])],
    )
}

fn both(game: &Game, first: &str, second: &str) -> Run {
    game.0.write("a.ron", patch(first));
    game.0.write("b.ron", patch(second));
    game.0.dzx("apply game a.ron b.ron --room 0 --in-place")
}

const RED: &str = r#"Set(where: "item_id = GreenRupee", new: (item_id: RedRupee))"#;
const FIRST: &str = r#"chunk: "ACTR", where: "index = 0""#;

#[test]
fn patches_that_claim_different_things_stack() {
    let game = game();
    both(&game, RED, &format!("Set({FIRST}, new: (pos: (x: 5), item_id: RedRupee))")).ok();
    assert_eq!(game.entries("Cave/Room0", "ACTR", ACTOR), [rupee(4, 0, 5.0), rupee(2, 1, 1.0)]);
    let knowing = format!("Set({FIRST}, old: (item_id: GreenRupee), new: (item_id: BlueRupee))");
    both(&game, &format!("Set({FIRST}, new: (item_id: GreenRupee))"), &knowing).ok();
}

#[test]
fn conflicts_name_both_patches_and_write_nothing() {
    let flag = |x| {
        format!(
            r#"Add(chunk: "ACTR", entry: (name: "item", pos: ({x}, 0, 0), params: (item_pickup_flag: 5)))"#
        )
    };
    let (game, remove) = (game(), format!("Remove({FIRST})"));
    let before = game.0.files("game");
    let pairs = [
        (RED, &*format!("Set({FIRST}, new: (item_id: BlueRupee))")),
        (RED, &format!("Set({FIRST}, old: (item_id: GreenRupee), new: (item_id: BlueRupee))")),
        (RED, &RED.replace("RedRupee", "Heart")),
        (RED, &remove),
        (RED, &format!(r#"Replace({FIRST}, actor: "Bk")"#)),
        (&remove, RED),
        (&flag(1), &flag(2)),
    ]
    .map(|(a, b)| both(&game, a, b).exits(2).stderr);
    insta::assert_snapshot!(pairs.concat());
    assert_eq!(game.0.files("game"), before);
}

#[test]
fn each_patch_gets_free_flags_of_its_own() {
    let add = r#"Add(chunk: "TRES", entry: (name: "takara", params: (opened_flag: Free()))),
                 Add(chunk: "ACTR", entry: (name: "item", params: (item_pickup_flag: Free())))"#;
    let game = game().stage("Mate", &[0], &[]).room("Mate", 0, &[actors(&[rupee(1, 2, 0.0)])]);
    game.0.write("a.ron", patch(add));
    let run = game.0.dzx("apply game a.ron a.ron --stage Cave --room 0 --in-place --json").ok();
    let chosen = run.json().into_iter().filter(|line| line["field"] == "item_pickup_flag");
    assert_eq!(chosen.map(|line| line["chosen"].clone()).collect::<Vec<_>>(), [3, 4]);
    assert_eq!(
        game.entries("Cave/Room0", "ACTR", ACTOR)[2..],
        [rupee(1, 3, 0.0), rupee(1, 4, 0.0)]
    );
}

#[test]
fn a_run_of_free_switches_has_no_used_one_in_it() {
    let waits = |switch: u32| actor("item", switch << 16 | 0xFF01, ORIGIN, [0, 0, 0xFF]);
    let game = Game::new().stage("Cave", &[0], &[]).room("Cave", 0, &[actors(&[waits(3)])]);
    game.apply(
        r#"In(room: 0, chunk: "ACTR", steps: [
               Add(entry: (name: "AND_SW2", params: (num_switches_to_check: 3, first_switch_to_check: Free("all"), switch_to_set: Free()))),
               Add(entry: (name: "item", params: (enable_spawn_switch: Sum(Free("all"), 2)))),
           ])"#,
    )
    .ok();
    let placed = game.entries("Cave/Room0", "ACTR", ACTOR);
    assert_eq!([params(&placed[1]), params(&placed[2])], [0x0401_0003, 0x0306_FF01]);
}

#[test]
fn a_free_flag_is_none_that_a_later_step_or_patch_writes_out() {
    let add = |flag: &str| {
        format!(
            r#"Add(room: 0, chunk: "ACTR", label: "it", entry: (name: "item", params: (item_pickup_flag: {flag}))),"#
        )
    };
    let raw = r#"Add(room: 0, chunk: "ACTR", entry: (name: "item", params: 0x00FF0301)),"#;
    let copy = r#"Copy(where: Label("it")),"#;
    for (patches, flags) in [
        (vec![add("Free()") + &add("2") + raw], vec![4, 2, 3]),
        (vec![add("Free()"), add("2"), add("Free()")], vec![3, 2, 4]),
        // What takes the choice over follows it, and is no clash.
        (
            vec![
                add(r#"Free("a")"#)
                    + copy
                    + &add(r#"Of("it", "item_pickup_flag")"#)
                    + &add(r#"Free("a")"#)
                    + &add("2"),
            ],
            vec![3, 3, 3, 3, 2],
        ),
    ] {
        let (game, mut line) = (game(), "apply game --in-place".to_owned());
        for (number, steps) in patches.iter().enumerate() {
            game.0.write(&format!("{number}.ron"), patch(steps));
            line += &format!(" {number}.ron");
        }
        game.0.dzx(&line).ok();
        let added = game.entries("Cave/Room0", "ACTR", ACTOR).split_off(2);
        assert_eq!(added.iter().map(|it| params(it) >> 8 & 0x7F).collect::<Vec<_>>(), flags);
    }
}

#[test]
fn a_mod_takes_its_free_flags_from_its_baseline_too() {
    let game = game().room("Cave", 1, &[actors(&[rupee(1, 3, 0.0)])]);
    let add = r#"--room 0 --chunk ACTR '(name: "item", params: (item_pickup_flag: Free()))'"#;
    game.0.dzx(&format!("add game {add} -o mod")).ok();
    game.0.dzx(&format!("add mod {add} --in-place")).fails("--baseline");
    let run = game.0.dzx(&format!("add mod {add} --in-place --baseline game")).ok();
    assert!(run.stdout.contains("chose item_flag 0x04"), "{run}");
}

#[test]
fn no_flag_is_called_free_from_part_of_a_game() {
    let line = "set game/Cave/Room0.arc --where 'item_id = BlueRupee' 'item_pickup_flag=Free()' -n";
    let Game(alone) = game();
    std::fs::remove_file(alone.path("game/Cave/Stage.arc")).unwrap();
    alone
        .dzx(line)
        .fails("which item_flag is free cannot be told: the stage file of Cave was not given");
    assert!(
        game()
            .0
            .dzx(&format!("{line} --assume-complete"))
            .ok()
            .stdout
            .contains("chose item_flag 0x02")
    );
}

#[test]
fn a_miss_in_one_file_leaves_every_file_alone() {
    let game = game().room("Cave", 1, &[actors(&[rupee(1, 3, 0.0)])]);
    let before = game.0.files("game");
    game.apply(&format!(r#"In(room: 1, steps: [{RED}]), Remove(room: 0, where: "name = Bk")"#))
        .fails("mod.ron:2");
    game.0.dzx("remove game --where 'name = item' --all --dry-run").ok();
    assert_eq!(game.0.files("game"), before);
}

#[test]
fn only_the_files_that_a_step_names_are_read() {
    let game = game();
    game.0.write("game/Cave/Room7.arc", b"RARC, cut short");
    game.apply(&format!(r#"In(stage: "Cave", room: 0, steps: [{RED}])"#)).ok();
    game.0.dzx("remove game --room 0 --where 'item_id = RedRupee' --in-place").ok();
    game.0.dzx("remove game --where 'item_id = BlueRupee' --in-place").fails("Room7.arc");
}

#[test]
fn a_patch_fits_a_room_whose_indexes_differ_and_a_file_with_no_name() {
    let room =
        |first: &[Vec<u8>], item| room_file(&[actors(&[first, &[rupee(item, 0, 0.0)]].concat())]);
    let scratch =
        Scratch::with(&[("us.dzr", &room(&[], 1)), ("pal.dzr", &room(&[rupee(2, 1, 0.0)], 1))]);
    scratch.write("mod.ron", patch(&format!(r#"In(stage: "sea", room: 44, steps: [{RED}])"#)));
    scratch.write("two.ron", patch(r#"Find(room: 1, count: All), Find(room: 2, count: All)"#));
    assert_eq!(scratch.dzx("apply us.dzr mod.ron -o -").ok().bytes, room(&[], 4));
    assert_eq!(scratch.dzx("apply pal.dzr mod.ron -o -").ok().bytes, room(&[rupee(2, 1, 0.0)], 4));
    scratch.dzx("apply us.dzr two.ron -n").fails("no layout for room 2");
}

#[test]
fn a_disc_keeps_its_compression_and_its_other_members() {
    let archive = |items: &[Vec<u8>]| {
        let room = room_file(&[actors(items)]);
        rarc(&[
            ("brk/model.brk", b"one"),
            ("dzr/model.brk", b"two"),
            ("dzr/room.dzr", &room),
            ("zzz/last.bin", b"three"),
        ])
    };
    let path = "res/Stage/sea/Room11.arc";
    let scratch = Scratch::with(&[(
        "game.iso",
        &gamecube("GZLE01", &[(path, &yaz0(&archive(&[rupee(1, 0, 0.0)])))]),
    )]);
    scratch.dzx(r#"add game.iso --chunk ACTR '(name: "item", params: (item_pickup_flag: 1))' -o mod.iso"#).ok();
    let written = read_gamecube(&scratch.read("mod.iso")).remove(path).unwrap();
    assert!(written.starts_with(b"Yaz0"));
    assert_eq!(
        read_rarc(&expanded(&written)),
        read_rarc(&archive(&[rupee(1, 0, 0.0), rupee(1, 1, 0.0)]))
    );
}

#[test]
fn an_error_that_the_edit_causes_is_shown_and_still_written() {
    let game = game();
    let run = game.0.dzx(r#"add game --room 0 --chunk EVNT '(name: "Halt")' --in-place"#).ok();
    assert!(run.stderr.contains("EVNT"), "{run}");
    assert_eq!(game.entries("Cave/Room0", "EVNT", 0x18).len(), 1);
}

#[test]
fn a_position_that_an_earlier_patch_gave_to_another_entry_is_a_conflict() {
    let game = || {
        let exits = table("SCLS", &["a", "b", "c", "d"].map(|stage| exit(stage, 0, 0)));
        let rupees = [0, 1, 2, 3].map(|x| rupee(1, x, x as f32));
        Game::new().stage("Cave", &[0], &[]).room("Cave", 0, &[exits, actors(&rupees)])
    };
    let earlier = r#"Remove(where: "name = item and pos.x = 1"), Remove(where: "dest_stage = b")"#;
    let set = |selector: &str| format!(r#"Set(chunk: "ACTR", {selector}, new: (pos: (y: 1)))"#);
    let warp = |exit: &str| {
        format!(r#"Add(chunk: "ACTR", entry: (name: "Warpmj", params: (exit_index: {exit})))"#)
    };
    let conflicting = [
        set("where: (index: 2)"),
        set(r#"where: "index = 1""#),
        set("nth: 2"),
        set("nearest: (1.1, 0, 0)"),
        r#"Add(chunk: "SCLS", before: 2, entry: ())"#.to_owned(),
        warp("2"),
    ];
    for later in conflicting {
        both(&game(), earlier, &later).fails("this conflicts with a.ron:2");
    }
    let unaffected = [
        set("where: (index: 0)"),
        set(r#"where: "pos.x = 3""#),
        set("nth: 0"),
        set("nearest: (3, 0, 0)"),
        warp("0"),
        format!(r#"Find(where: "dest_stage = c", label: "c"), {}"#, warp(r#"Index("c")"#)),
    ];
    for later in unaffected {
        both(&game(), earlier, &later).ok();
    }

    let earlier = r#"Add(chunk: "SCLS", entry: ()), Add(chunk: "ACTR", before: 2, entry: (name: "item", pos: (9, 0, 0)))"#;
    let own_exit = |index: &str| {
        format!(r#"Add(chunk: "SCLS", label: "e", entry: (dest_room: 1)), {}"#, warp(index))
    };
    let conflicting = [
        set("nth: 2"),
        set("nth: 3"),
        set("nearest: (9, 0, 0)"),
        r#"Remove(where: "chunk = SCLS and index = 4")"#.to_owned(),
    ];
    for later in conflicting {
        both(&game(), earlier, &later).fails("this conflicts with a.ron:2");
    }
    both(&game(), earlier, r#"Find(chunk: "SCLS", count: 4)"#).ok();
    let own = game();
    both(&own, earlier, &own_exit("4")).ok();
    own.0.dzx("find 'name = Warpmj and exit_index = 5' game").ok();
    for later in [own_exit(r#"Index("e")"#), warp("3"), set("nth: 1"), set(r#"where: "pos.x = 9""#)]
    {
        both(&game(), earlier, &later).ok();
    }
}

#[test]
fn a_free_flag_is_chosen_among_those_that_are_free_at_its_step() {
    let add = r#"Add(room: 0, chunk: "ACTR", entry: (name: "item", params: (item_pickup_flag: Free()))),"#;
    let game = Game::new().stage("Cave", &[0], &[]);
    let game = game.room("Cave", 0, &[actors(&[rupee(1, 0, 0.0), rupee(1, 1, 0.0)])]);
    game.apply(
        &[add, r#"Set(where: "item_pickup_flag = 1", new: (item_pickup_flag: 9)),"#, add].concat(),
    )
    .ok();
    let placed = game.entries("Cave/Room0", "ACTR", ACTOR);
    assert_eq!(placed.iter().map(|it| params(it) >> 8 & 0x7F).collect::<Vec<_>>(), [0, 9, 2, 1]);
}
