//! The command, on files and on trees.

use insta::assert_snapshot;

use super::*;
use crate::{
    build::{
        archive::rarc,
        disc::gamecube,
        layout::{Style, chunk, paths, room_settings, stage_settings, table},
    },
    support::Scratch,
};

fn with_chest(item: u8) -> Vec<u8> {
    file(&[room_settings(), table("TRES", &[chest(item, 0.0)])])
}

fn room_archive(item: u8) -> Vec<u8> {
    rarc(&[("dzr/room.dzr", &with_chest(item))])
}

/// A disc, the same stages as a folder, and a mod that changes one room.
fn game_and_mod() -> Scratch {
    let (stage, room) =
        (rarc(&[("dzs/stage.dzs", &file(&[stage_settings(1)]))]), room_archive(RED_RUPEE));
    let files = [
        ("res/Stage/sea/Room1.arc", &room[..]),
        ("res/Stage/sea/Room44.arc", &room),
        ("res/Stage/sea/Stage.arc", &stage),
    ];
    let scratch = Scratch::with(&[
        ("game.iso", &gamecube("GZLE01", &files)),
        ("mod/res/Stage/sea/Room44.arc", &room_archive(PIECE_OF_HEART)),
    ]);
    files.iter().for_each(|(name, bytes)| scratch.write(&format!("game/{name}"), bytes));
    scratch
}

#[test]
fn layouts_that_mean_the_same_print_nothing() {
    let chunks = [room_settings(), table("TRES", &[chest(RED_RUPEE, 0.0)])];
    let repadded = Style { fill: 0, align: 32, ..Style::default() }.file(&chunks);
    let scratch = Scratch::with(&[("a.dzr", &file(&chunks)), ("b.dzr", &repadded)]);
    scratch.dzx("dump a.dzr -o a.ron").ok();
    for line in ["diff a.dzr b.dzr", "diff a.ron b.dzr", "diff a.dzr b.dzr --json"] {
        let run = scratch.dzx(line).ok();
        assert_eq!(run.stdout + &run.stderr, "");
    }
    scratch.dzx_with_input("diff a.dzr -", &with_chest(1)).exits(1);
}

#[test]
fn a_mod_is_compared_only_where_it_has_files() {
    let scratch = game_and_mod();
    scratch.dzx("dump mod/res/Stage/sea/Room44.arc -o edited.ron").ok();
    scratch.dzx("diff game.iso game").ok();
    let lines = [
        "diff game.iso mod",
        "diff mod game.iso",
        "diff game.iso edited.ron --stage sea --room 44",
        "diff game.iso edited.ron",
    ];
    assert_snapshot!(lines.map(|line| scratch.dzx(line).to_string()).join("\n"));
}

#[test]
fn layouts_come_and_go_where_the_sources_can_tell() {
    let scratch = game_and_mod();
    let changes = |line| {
        let objects =
            scratch.dzx(line).exits(1).json().into_iter().filter(|it| it["chunk"].is_null());
        objects
            .map(|it| format!("{} {}", it["change"].as_str().unwrap(), it["room"]))
            .collect::<Vec<_>>()
    };
    scratch.write("mod/res/Stage/sea/Room2.arc", room_archive(1));
    assert_eq!(changes("diff game mod --json"), ["added 2"]);
    assert_eq!(changes("diff game mod --json --whole"), ["added 2", "removed 1", "removed null"]);
    let patch = scratch.dzx("diff game mod --patch").exits(1).stdout;
    assert!(
        patch
            .contains(r#"AddMember(stage: "sea", path: "Room2.arc/dzr/room.dzr", layout: Layout("#)
    );

    let (room, stage) = (with_chest(1), file(&[stage_settings(1)]));
    scratch.write("two.arc", rarc(&[("dzr/room.dzr", &room), ("dzs/stage.dzs", &stage)]));
    scratch.write("one.arc", rarc(&[("dzr/room.dzr", &room)]));
    assert_eq!(changes("diff two.arc one.arc --json"), ["removed null"]);
}

#[test]
fn a_bad_file_is_named_and_is_not_taken_as_removed() {
    let scratch = game_and_mod();
    scratch.write("mod/res/Stage/sea/Room1.arc", &room_archive(1)[..80]);
    let run = scratch.dzx("diff game mod --whole").fails("Room1.arc");
    assert!(run.stdout.contains("PieceOfHeart") && !run.stdout.contains(": removed"), "{run}");
    scratch.dzx("diff game mod --patch -o out.ron").fails("Room1.arc");
    assert!(!scratch.path("out.ron").exists());
    scratch.dzx("diff game missing").fails("missing");
    scratch.dzx("diff - -").fails("only one of A and B");
    scratch.dzx("new --game ss room -o ss.ron").ok();
    scratch.dzx("diff mod/res/Stage/sea/Room44.arc ss.ron").fails("it is a SkywardSword layout");
}

#[test]
fn json_has_a_line_for_each_change() {
    let side = |hex, point, actors: &[Chunk]| {
        file(&[&[chunk("XYZW", 1, [hex; 4])], &paths(&[&[[point, 0.0, 0.0]]])[..], actors].concat())
    };
    let old = side(1, 1.0, &[table("ACTR", &[crab(1.0)]), table("TRES", &[chest(RED_RUPEE, 0.0)])]);
    let new = side(2, 2.0, &[table("TRE2", &[chest(PIECE_OF_HEART, 0.0)])]);
    let scratch = Scratch::with(&[("a.dzr", &old), ("b.dzr", &new)]);
    assert_snapshot!(scratch.dzx("diff a.dzr b.dzr --json"));
}

#[test]
fn drift_is_shown_unless_it_is_waived() {
    let turned = |y| file(&[table("ACTR", &[actor("kani", 0, [0.0; 3], [0, y, 0])])]);
    let scratch = Scratch::with(&[("a.dzr", &turned(0x4000)), ("b.dzr", &turned(0x3FFF))]);
    assert!(scratch.dzx("diff a.dzr b.dzr").exits(1).stderr.contains("--ignore-drift"));
    scratch.dzx("diff a.dzr b.dzr --ignore-drift").ok();
}

#[test]
fn a_mod_becomes_a_patch_that_remakes_it() {
    let scratch = game_and_mod();
    scratch.dzx("diff game.iso mod --patch -o mod.ron").exits(1);
    assert_snapshot!(scratch.text("mod.ron"));
    assert_eq!(scratch.dzx("diff game.iso mod --patch").stdout, scratch.text("mod.ron"));
    scratch.dzx("apply game mod.ron -o again").ok();
    assert_eq!(scratch.read("again/res/Stage/sea/Room44.arc"), room_archive(PIECE_OF_HEART));

    scratch.dzx("diff mod game.iso --patch -o mod.ron").fails("--force");
    scratch.dzx("diff mod game.iso --patch -o mod.ron --force").exits(1);
    scratch.dzx("diff game.iso mod --patch -o game.iso --force").fails("also an input");
}

#[test]
fn a_patch_names_files_that_have_no_stage_or_room() {
    let [red, heart] = [RED_RUPEE, PIECE_OF_HEART].map(with_chest);
    let scratch = Scratch::with(&[
        ("a/x.dzr", &red),
        ("a/y.dzr", &red),
        ("b/x.dzr", &red),
        ("b/y.dzr", &heart),
    ]);
    scratch.dzx("diff a b --patch -o p.ron").exits(1);
    assert_eq!(scratch.dzx("diff a b/y.dzr --member y.dzr --patch").stdout, scratch.text("p.ron"));
    scratch.dzx("apply a p.ron --in-place").ok();
    assert_eq!(scratch.files("a"), scratch.files("b"));
}

#[test]
fn mods_of_one_room_each_pair_only_if_it_is_the_same_room() {
    let scratch = game_and_mod();
    scratch.write("other/res/Stage/sea/Room1.arc", room_archive(RED_RUPEE));
    let added = scratch.dzx("diff mod other").exits(1).stdout;
    assert!(added.starts_with("other/res/Stage/sea/Room1.arc/dzr/room.dzr: added"), "{added}");
    scratch.dzx("diff mod other/res/Stage/sea/Room1.arc").fails("the same stage and room");
    let files = "mod/res/Stage/sea/Room44.arc other/res/Stage/sea/Room1.arc";
    assert!(scratch.dzx(&format!("diff {files}")).exits(1).stdout.contains("item_id"));
}

#[test]
fn a_layout_that_a_mod_has_packed_and_as_text_counts_once() {
    let scratch = game_and_mod();
    let [there, back] = ["game.iso mod", "mod game.iso"].map(|sides| format!("diff {sides}"));
    let both =
        || [format!("{there} --patch"), back.clone()].map(|it| scratch.dzx(&it).exits(1).stdout);
    let before = both();
    scratch.dzx("dump mod -o mod/text").ok();
    assert_eq!(both(), before);
    scratch.edit("mod/text/res/Stage/sea/Room44.arc/dzr/room.dzr.ron", "PieceOfHeart", "BlueRupee");
    scratch.dzx(&format!("{there} --patch")).fails("in different ways");
}

#[test]
fn a_patch_reaches_a_room_and_then_its_map_file() {
    let scratch = Scratch::new();
    for (kind, name) in [("room", "R00_00/room.dzr"), ("map", "STG_00/room0.dzs")] {
        let text = scratch.dzx(&format!("new {kind} --game tp")).ok().stdout;
        for side in ["a", "b"] {
            scratch.write(&format!("{side}/D_MN01/{name}.ron"), &text);
        }
    }
    scratch.dzx("add b --all --chunk TRES '(pos: (1, 2, 3))' --in-place").ok();
    scratch.dzx("diff a b --patch -o p.ron").exits(1);
    scratch.dzx("apply a p.ron --in-place").ok();
    scratch.dzx("diff a b").ok();
}

#[test]
fn a_patch_leaves_out_no_flag_of_an_actor_whose_parameters_overlap() {
    let scratch = Scratch::new();
    scratch.dzx("new --game tp -o a.ron").ok();
    scratch.dzx(r#"add a.ron --chunk ACTR '(name: "carry06", params: 0xFFFF3F00)' -o b.ron"#).ok();
    scratch.dzx("diff a.ron b.ron --patch -o p.ron").exits(1);
    assert_eq!(scratch.dzx("apply a.ron p.ron --in-place").ok().stderr, "");
}
