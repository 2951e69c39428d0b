//! Steps that add and remove whole members, and the listing of all members.

use super::*;
use crate::build::{
    archive::{Files, lz11, read_u8, u8_archive},
    disc,
};

const NEW_ROOM: &str = r#"Layout(format: 2, game: WindWaker, kind: Room, chunks: [
    (magic: "ACTR", entries: [(name: "Bk", pos: (1, 2, 3), params: 7)]),
])"#;

fn cave() -> Game {
    let game = Game::new().stage("Cave", &[0, 1], &[exits(&[1, 2])]).room("Cave", 1, &[]);
    let room = room_file(&[actors(&[warp(1)])]);
    game.0.write(
        "game/Cave/Room0.arc",
        rarc(&[("bdl/model.bdl", b"model"), ("dzr/room.dzr", &room)]),
    );
    game
}

fn paths(files: Files) -> Vec<String> {
    files.into_iter().map(|file| file.0).collect()
}

fn members(game: &Game, archive: &str) -> Vec<String> {
    paths(read_rarc(&game.0.read(&format!("game/{archive}.arc"))))
}

#[test]
fn members_come_and_go_beside_edits_of_the_same_archive() {
    let game = cave();
    let run = game.apply(
        r#"In(stage: "Cave", room: 0, steps: [
            AddMember(path: "bdl/a.bdl", from: "Cave/Room0.arc/bdl/model.bdl"),
            RemoveMember(path: "BDL/model.bdl"),
            Set(where: "name = Warpmj", new: (params: 0)),
        ]),
        AddMember(stage: "Cave", room: 1, path: "bdl", from: (room: 0, path: "bdl")),
        RemoveMember(path: "Cave/Room1.arc/nothing", count: Any),"#,
    );
    assert!(
        run.ok()
            .stdout
            .contains("Cave/Room0.arc/bdl/a.bdl: added from Cave/Room0.arc/bdl/model.bdl")
    );
    assert_eq!(members(&game, "Cave/Room0"), ["bdl/a.bdl", "dzr/room.dzr"]);
    assert_eq!(params(&game.entries("Cave/Room0", "ACTR", ACTOR)[0]), 0);
    assert_eq!(
        read_rarc(&game.0.read("game/Cave/Room1.arc"))[0],
        ("bdl/model.bdl".into(), b"model".into())
    );
}

#[test]
fn later_steps_edit_the_layouts_that_were_added() {
    let game = cave();
    game.apply(&format!(
        r#"AddMember(stage: "Hole", path: "Room0.arc/dzr/room.dzr", layout: {NEW_ROOM}),
        AddMember(stage: "Hole", path: "Room5.arc", from: "Cave/Room0.arc"),
        Set(stage: "Hole", room: 0, where: "name = Bk", new: (params: 8)),
        Set(stage: "Hole", room: 5, where: "name = Warpmj", new: (params: 9)),"#
    ))
    .ok();
    let first = |archive| params(&game.entries(archive, "ACTR", ACTOR)[0]);
    assert_eq!(["Hole/Room0", "Hole/Room5", "Cave/Room0"].map(first), [8, 9, 1]);
    assert_eq!(members(&game, "Hole/Room5"), ["bdl/model.bdl", "dzr/room.dzr"]);
}

#[test]
fn a_whole_file_is_removed_or_replaced() {
    let game = cave();
    game.apply(r#"RemoveMember(path: "Cave/Room1.arc"), AddMember(path: "Cave/Room1.arc", from: "Cave/Room0.arc"),"#).ok();
    assert_eq!(game.0.read("game/Cave/Room1.arc"), game.0.read("game/Cave/Room0.arc"));
    game.0.write("mod.ron", patch(r#"RemoveMember(stage: "Cave", path: "Room1.arc"),"#));
    game.0.dzx("apply game mod.ron -o mod").fails("cannot remove it from the game");
    game.0.dzx("apply game mod.ron --in-place").ok();
    assert!(!game.0.path("game/Cave/Room1.arc").exists());
}

#[test]
fn a_lone_archive_and_an_image_take_the_same_steps() {
    let game = cave();
    let files =
        game.0.files("game").into_iter().map(|(path, bytes)| (format!("res/Stage/{path}"), bytes));
    let files: Vec<_> = files.collect();
    let listed: Vec<_> = files.iter().map(|(path, bytes)| (&**path, &**bytes)).collect();
    game.0.write("game.iso", disc::gamecube("GZLE01", &listed));
    game.0.write(
        "lone.ron",
        patch(r#"RemoveMember(stage: "Cave", room: 0, path: "bdl/model.bdl"),"#),
    );
    game.0.dzx("apply game/Cave/Room0.arc lone.ron -o Room0.arc").ok();
    assert_eq!(paths(read_rarc(&game.0.read("Room0.arc"))), ["dzr/room.dzr"]);

    let steps = r#"RemoveMember(stage: "Cave", path: "Room1.arc"),
        AddMember(stage: "Bay", path: "Stage.arc", from: (stage: "Cave", path: "Stage.arc")),"#;
    game.0.write("disc.ron", patch(steps));
    game.0.dzx("apply game.iso lone.ron disc.ron -o mod.iso").ok();
    let expected = [
        ("res/Stage/Bay/Stage.arc".to_owned(), game.0.read("game/Cave/Stage.arc")),
        ("res/Stage/Cave/Room0.arc".to_owned(), game.0.read("Room0.arc")),
        ("res/Stage/Cave/Stage.arc".to_owned(), game.0.read("game/Cave/Stage.arc")),
    ];
    assert_eq!(disc::read_gamecube(&game.0.read("mod.iso")), expected.into());
}

#[test]
fn an_object_archive_moves_between_the_layers_of_skyward_sword() {
    let harp = u8_archive(&[("g3d/model.brres", b"harp")]);
    let scratch = Scratch::with(&[
        ("game/Stage/F000/F000_stg_l0.arc.LZ", &lz11(&u8_archive(&[("oarc/Bed.arc", b"bed")]))),
        (
            "game/Stage/F000/F000_stg_l4.arc.LZ",
            &lz11(&u8_archive(&[("oarc/Harp.arc", &harp), ("dat/x", b"x")])),
        ),
    ]);
    let steps = r#"In(stage: "F000", steps: [
        RemoveMember(path: "F000_stg_l4.arc.LZ/oarc/Harp.arc"),
        AddMember(path: "F000_stg_l0.arc.LZ/oarc/Harp.arc", from: (path: "F000_stg_l4.arc.LZ/oarc/Harp.arc")),
    ])"#;
    scratch.write("mod.ron", patch(steps).replace("WindWaker", "SkywardSword"));
    scratch.dzx("apply game mod.ron -o mod").ok();
    let layer =
        |number| read_u8(&scratch.read(&format!("mod/Stage/F000/F000_stg_l{number}.arc.LZ")));
    assert_eq!(layer(0), [("oarc/Bed.arc".into(), b"bed".into()), ("oarc/Harp.arc".into(), harp)]);
    assert_eq!(paths(layer(4)), ["dat/x"]);

    let listed = scratch.dzx("list mod/Stage/F000/F000_stg_l0.arc.LZ --all --json").ok().json();
    let listed: Vec<_> = listed.iter().map(|it| format!("{} {}", it["path"], it["size"])).collect();
    assert_eq!(
        listed,
        [r#""oarc/Bed.arc" 3"#, r#""oarc/Harp.arc" 100"#, r#""oarc/Harp.arc/g3d/model.brres" 4"#]
    );
}

#[test]
fn a_diff_carries_the_layouts_that_come_and_go() {
    let (old, new) =
        (cave(), cave().room("Cave", 2, &[actors(&[warp(0)])]).stage("Hole", &[0], &[]));
    std::fs::remove_file(new.0.path("game/Cave/Room1.arc")).unwrap();
    new.0
        .files("game")
        .into_iter()
        .for_each(|(path, bytes)| old.0.write(&format!("new/{path}"), bytes));
    old.0.dzx("dump game -o text").ok();
    old.0.write("mod.ron", old.0.dzx("diff game new --whole --patch").exits(1).stdout);
    for source in ["game", "text"] {
        old.0.dzx(&format!("apply {source} mod.ron --in-place")).ok();
        old.0.dzx(&format!("diff {source} new --whole")).ok();
    }
    assert_eq!(
        Vec::from_iter(old.0.files("game").into_keys()),
        Vec::from_iter(new.0.files("game").into_keys())
    );
    assert_eq!(old.layout("Cave/Room2"), new.layout("Cave/Room2"));
}

#[test]
fn every_failing_step_is_reported_with_its_line() {
    let game = cave();
    let before = game.0.files("game");
    let steps = r#"Find(where: "name = Nobody", label: "lost"),
        Set(where: Label("lost"), new: (params: 1)),
        AddMember(path: "Cave/Room0.arc/bdl/model.bdl", from: "Cave/Room1.arc"),
        AddMember(path: "Cave/Room0.arc/bdl/new.bdl", from: "Cave/Room1.arc/bdl"),
        RemoveMember(stage: "Cave", room: 0, path: "bdl/modl.bdl"),
        RemoveMember(path: "../outside"),
        Set(stage: "Cave", room: 0, where: "name = Warpmj", new: (params: 0)),
        RemoveMember(path: "Cave/Room0.arc"),
        AddMember(path: "Cave/Stage.arc/dzs/b.dzs", layout: Layout(format: 2, game: WindWaker, kind: Room, chunks: [])),
        For(rows: [(room: 7), (room: 0), (room: 8)], steps: [Find(stage: "Cave", room: Var("room"), chunk: "FILI")]),"#;
    game.0.write("first.ron", patch(steps));
    game.0.write("second.ron", patch(r#"Remove(where: "name = Nobody"),"#));
    let run = game.0.dzx("apply game first.ron second.ron --in-place --json").exits(2);
    let show = |it: &serde_json::Value| {
        format!("{}:{}:{} {}\n", it["file"], it["line"], it["column"], it["message"])
    };
    insta::assert_snapshot!(run.json().iter().map(show).collect::<String>());
    assert_eq!(run.stderr.matches("error: ").count(), run.json().len());
    assert!(game.0.files("game") == before);
}
