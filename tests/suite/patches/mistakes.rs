//! Every failure points at the line of the patch, or the argument, that caused it.

use super::*;
use crate::build::layout::actor;

fn game() -> Game {
    let rupee = |x| actor("item", 0x00FF_FF01, [x, 0.0, 0.0], [0, 0, 0xFF]);
    let chest = actor("takara", 0xFF0F_F000, ORIGIN, [0, 0, 0x04FF]);
    Game::new().room("sea", 1, &[actors(&[rupee(0.0), rupee(1.0)]), table("TRES", &[chest])]).room(
        "sea",
        2,
        &[],
    )
}

fn errors(steps: &[&str]) -> String {
    let game = game();
    let before = game.0.files("game");
    let errors =
        steps.iter().map(|steps| game.apply(steps).exits(2).stderr.replace("  |\n", "")).collect();
    assert_eq!(game.0.files("game"), before);
    errors
}

#[test]
fn in_the_text() {
    insta::assert_snapshot!(errors(&[
        r#"Set(where: "name = item" new: ())"#,
        "Sett(new: ()),\nSet(were: \"\", new: ()),\nAdd(chunk: \"ACTR\"),\nIn(room: 1, room: 2, steps: [3])",
        r#"Remove(where: "name = item and positon > 3")"#,
        r#"Remove(room: Range(4, 2))"#,
        r#"Add(room: 1, chunk: "ACTR", entry: (name: "Bk", params: (weapon: Machette), pos: (1, 2)))"#,
        r#"Set(chunk: "TRES", new: (pos: Of("dor", "pos")))"#,
        r#"Set(chunk: "TRES", new: (pos: (x: Plus(1))))"#,
    ]));
}

#[test]
fn against_the_files() {
    insta::assert_snapshot!(errors(&[
        r#"Remove(where: "name = item")"#,
        r#"Remove(where: "name = item", count: 3)"#,
        r#"Remove(where: "name = Itme")"#,
        r#"Set(chunk: "TRES", old: (pos: (0, 0, 0), item_id: BlueRupee), new: (item_id: 1))"#,
        r#"Set(chunk: "TRES", new: (opened_flag: By(-1)))"#,
        r#"Set(chunk: "TRES", new: (rot: (0, 0, 0x0700)))"#,
        r#"Set(chunk: "TRES", new: (pos: (x: Free())))"#,
        r#"Add(chunk: "ACTR", entry: (name: "item"))"#,
        r#"Add(room: 1, chunk: "ACTR", layer: 12, entry: (name: "item"))"#,
        r#"For(rows: [(r: 1), (r: 3)], steps: [Find(room: Var("r"), count: All)])"#,
        r#"Replace(chunk: "TRES", actor: "Bk", keep: ["item"])"#,
    ]));
}

#[test]
fn a_step_that_touches_nothing_is_still_held_to_the_schemas() {
    let game = game();
    for (steps, words) in [
        (r#"Remove(where: (nmae: "item"), count: Any)"#, "did you mean `name`?"),
        (r#"Remove(where: (item_id: RedRupe), count: Any)"#, "RedRupee"),
        (r#"Find(chunk: "SCLS", where: (item_id: 1), count: 0)"#, "has a field `item_id`"),
        (r#"Find(chunk: "SCLS", where: "dest_rom = 1", count: Any)"#, "`dest_room`"),
        (r#"Set(where: (name: "Bk"), count: Any, new: (params: (wepon: 1)))"#, "`weapon`"),
        (r#"Set(when: false, where: "name = ", new: ())"#, "mod.ron:2"),
        (r#"Set(when: false, room: Range(3, 1), new: ())"#, "`room` cannot be"),
        (r#"Set(when: false, count: Some, new: ())"#, "`count` takes"),
        (r#"Set(when: false, new: (item_id: Var("prise")))"#, "no variable `prise`"),
        (r#"In(unless: true, steps: [Add(entry: (name: "Bk", params: (weapon: 4)))])"#, "`weapon`"),
        (r#"For(rows: [], steps: [Set(new: (item: Var("item")))])"#, "has a field `item`"),
    ] {
        game.apply(steps).fails(words);
    }
    for (steps, words) in [
        (r#"Remove(where: (name: "itme"), count: Any)"#, "did you mean \"item\"?"),
        (r#"Remove(where: "name = itme", count: Any)"#, "did you mean \"item\"?"),
        (r#"Remove(chunk: "ACRT", count: Any)"#, "no chunk ACRT"),
        (r#"Remove(stage: "Hyrlue", count: Any)"#, "did you mean \"Hyrule\"?"),
    ] {
        let run = game.apply(steps).ok();
        assert!(run.stderr.contains(words), "{run}");
    }
    let sound = r#"
        Set(where: (name: "Bk", index: 3), count: Any, old: (rot: (y: Deg(90))), new: (params: (rest: 0, weapon: Machete), pos: By(1, 0, 0))),
        For(rows: [], steps: [Set(chunk: "RPAT", list: "points", where: "index = $i", new: (pos: Var("at")))]),
        Add(when: false, chunk: "RPAT", entry: (closed: true, points: [(pos: (0, 0, 0))])),
        Add(when: false, chunk: "ACT1", entry: (name: "Bk", params: 0xFF00FF03, rot: (0, 0, 0))),
        Find(chunk: "EVNT", where: (name: "itme"), count: 0),
        RemoveChunk(when: false, chunk: "SCLS", old: (digest: 1))"#;
    assert_eq!(game.apply(sound).ok().stderr, "");
}

#[test]
fn a_new_chest_or_spawn_point_knows_its_room_and_a_new_exit_tells_its_index() {
    let game = game();
    let add = |rest: &str| game.0.dzx(&format!("add game --room 2 --in-place {rest}")).ok();
    game.0
        .dzx(r#"add game --room 2 -n --chunk TRES '(name: "takara")'"#)
        .fails("`opened_flag` is left");
    add(r#"--chunk TRES '(name: "takara", params: (opened_flag: 4))'"#);
    assert_eq!(
        add(r#"--chunk TRES '(name: "takara", params: (room_num: 0, opened_flag: 5))'"#).stderr,
        ""
    );
    add(r#"--chunk PLYR '(name: "Link")'"#);
    game.apply(r#"Copy(room: 1, chunk: "TRES", to: (room: 2))"#).ok();
    let rooms = game.entries("sea/Room2", "TRES", ACTOR).into_iter().map(|chest| chest[0x19]);
    assert_eq!(rooms.collect::<Vec<_>>(), [2, 0, 2]);
    assert_eq!(params(&game.entries("sea/Room2", "PLYR", ACTOR)[0]) & 0x3F, 2);

    let indexes = [0, 1].map(|_| add("--chunk SCLS '()' --json").json()[1]["chosen"].clone());
    assert_eq!(indexes, [0, 1]);
}

#[test]
fn an_actor_that_changes_class_starts_from_the_defaults() {
    let (bk, dek) =
        (actor("Bk", 0xFF00_8440, ORIGIN, [0, 7, 0xFF]), actor("itemDek", 2, ORIGIN, [0; 3]));
    let result = |steps: &str| {
        let game = Game::new().room("sea", 1, &[actors(&[bk.clone(), dek.clone()])]);
        game.apply(&format!(r#"In(chunk: "ACTR", steps: [{steps}])"#)).ok();
        game.entries("sea/Room1", "ACTR", ACTOR)
    };
    for (nth, name) in [(0, "mo2"), (1, "item")] {
        let replaced = result(&format!(r#"Replace(nth: {nth}, actor: "{name}")"#));
        assert_eq!(result(&format!(r#"Set(nth: {nth}, new: (name: "{name}"))"#)), replaced);
        assert_eq!(
            result(&format!(r#"Copy(nth: {nth}, new: (name: "{name}"))"#))[2],
            replaced[nth]
        );
    }
    assert_eq!(params(&result(r#"Set(nth: 1, new: (name: "item"))"#)[1]) >> 8 & 0xFFFF, 0xFFFF);
    assert_eq!(params(&result(r#"Set(nth: 1, exact: true, new: (name: "item"))"#)[1]), 2);
    assert_eq!(result(r#"Remove(nth: 0, blank: true), Set(nth: 0, new: (name: "Bk"))"#)[0], bk);
}

#[test]
fn an_index_does_not_go_to_another_file_unasked() {
    let game = Game::new().room("sea", 1, &[exits(&[5]), actors(&[warp(0)])]).room(
        "sea",
        2,
        &[exits(&[6])],
    );
    let copy =
        |new: &str| game.apply(&format!(r#"Copy(room: 1, chunk: "ACTR", to: (room: 2), {new})"#));
    copy("")
        .fails("`exit_index` of ACTR 0 \"Warpmj\" in game/sea/Room2.arc/dzr/room.dzr now counts");
    assert_eq!(copy("new: (exit_index: 0)").ok().stderr, "");
}

#[test]
fn a_chunk_that_was_empty_stays() {
    let game = Game::new().room("sea", 1, &[actors(&[])]);
    game.apply(r#"Add(chunk: "ACTR", entry: (name: "Bk")), Remove(where: "name = Bk")"#).ok();
    assert_eq!(game.layout("sea/Room1"), room_file(&[actors(&[])]));
}

#[test]
fn a_float_is_no_step_for_an_angle() {
    game().0.dzx("set game --where 'name = takara' rot.y+=90.0 -n").fails("Deg(90)");
}

#[test]
fn no_value_is_dropped_silently() {
    let game = game();
    game.0
        .dzx("set game --where 'name = takara' item_id=1 params.ITEM_ID=2 -n")
        .fails("given twice");
    game.apply(r#"Set(chunk: "TRES", new: (pos: (x: 1, x: 2)))"#).fails("`pos.x` is given twice");
    let add = |rest: &str| game.0.dzx(&format!("add game --room 2 --in-place {rest}")).ok().stderr;
    assert!(add("--chunk RPAT '(index: 3, points: [()])'").contains("its index will be 0, not 3"));
    assert_eq!(add("--chunk RPAT '(index: 1, points: [()])'"), "");
    assert!(add("--chunk RPPN '()'").contains("this belongs to no entry of RPAT"));
}

#[test]
fn a_patch_is_of_one_game_and_a_known_format() {
    let game = game();
    for (text, words) in [
        ("Patch(format: 99, novelty: 1)", "upgrade to read it"),
        ("Patch(game: WindWaker, steps: [])", "this patch has no `format`"),
        (
            "Patch(format: 1, game: TwilightPrincess, steps: [Find()])",
            "this patch is for TwilightPrincess",
        ),
        ("Layout(format: 1, game: WindWaker, chunks: [])", "this is a layout"),
        ("", "expected a value"),
        (&"(".repeat(99), "nest more than 32"),
    ] {
        game.0.dzx_with_input("apply game - -n", text.as_bytes()).fails(words);
    }
}

#[test]
fn on_the_command_line() {
    let game = game();
    let lines = [
        "set game --where 'name = takara' item_id=RedRupe -n",
        "set game --where 'name = takara' item_id -n",
        "set game --where 'name = takara' item_id=1",
        "remove game --where 'name = item' -n",
        "remove game --where 'chunk = FILI' --room 1 --blank -n",
        "add game --room 1 --chunk ACRT '()' -n",
        "add game --room 2 --chunk ACTR '(name: \"kusa1\")' -n",
    ];
    insta::assert_snapshot!(
        lines.map(|line| game.0.dzx(line).to_string().replace("  |\n", "")).concat()
    );
}

#[test]
fn a_command_takes_only_the_settings_of_its_action() {
    let finish = |action, setting| {
        let mut command = dzx_core::patch::Command::new(action);
        command.term(setting, "", "true");
        command.finish().map(drop).map_err(|mistakes| mistakes.to_string())
    };
    assert_eq!(finish("Remove", "blank"), Ok(()));
    assert!(finish("Set", "blank").unwrap_err().contains("`Set` has no setting `blank`"));
    assert!(finish("Set", "exact").unwrap_err().contains("`Set` needs `new`"));
    assert!(finish("Sit", "exact").unwrap_err().contains("there is no action `Sit`"));
}
