//! Patches as text and as values, and what their steps mean for one layout.

use dzx_core::{Game, Kind, Layout, binary, diff::Diff, patch::Patch};
use proptest::prelude::*;

use super::{ACTOR, ORIGIN, actors, patch, room_file};
use crate::{
    build::layout::{actor, chunk, entries, scaled, table},
    repo,
    support::Scratch,
};

fn read(bytes: &[u8]) -> Layout {
    let options = binary::Options {
        game: Some(Game::WindWaker),
        kind: Some(Kind::Room),
        ..Default::default()
    };
    binary::read(bytes, &options).unwrap()
}

fn applied(bytes: &[u8], text: &str) -> Vec<u8> {
    let mut layout = read(bytes);
    let patch = Patch::read("mod.ron", text).unwrap_or_else(|error| panic!("{error}"));
    patch.apply_to(&mut layout).unwrap_or_else(|error| panic!("{error}"));
    binary::write(&layout).unwrap()
}

fn grass(x: f32) -> Vec<u8> {
    actor("kusax1", 0, [x, 0.0, 0.0], [0; 3])
}

#[test]
fn a_written_patch_is_valid_ron_and_reads_back() {
    let old = read(&room_file(&[]));
    let new = read(&room_file(&[chunk("XYZW", 1, [7; 16]), actors(&[grass(f32::NAN)])]));
    let text = Diff::between(&old, &new).to_patch(&old, &new).unwrap().to_string();
    ron::from_str::<ron::Value>(&text).unwrap();
    assert!(Diff::between(&read(&applied(&room_file(&[]), &text)), &new).is_empty());
}

#[test]
fn json_and_any_way_of_saving_mean_the_same() {
    let ron = patch(r#"Set(where: "name = kusax1", new: (pos: (x: By(2)), rot: (y: Deg(90))))"#);
    let json = r#"{"format": 1, "game": "WindWaker", "steps": [
        {"Set": {"where": {"name": "kusax1"}, "new": {"pos.x": {"By": 2}, "rot": {"y": {"Deg": 90}}}}}]}"#;
    let shouted = format!(
        "\u{FEFF}#![enable(implicit_some)]\r\n// é\r\n{}",
        ron.replace("Set(where", "\tSET(Where").replace('\n', "\r\n")
    );
    let expected = room_file(&[actors(&[actor("kusax1", 0, [3.0, 0.0, 0.0], [0, 0x4000, 0])])]);
    let scratch = Scratch::with(&[("room.dzr", &room_file(&[actors(&[grass(1.0)])]))]);
    let wide: Vec<u8> = shouted.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for text in [ron.as_bytes(), json.as_bytes(), shouted.as_bytes(), &wide] {
        assert_eq!(scratch.dzx_with_input("apply room.dzr - -o -", text).ok().bytes, expected);
    }
}

#[test]
fn steps_run_as_written() {
    let steps = r#"Add(chunk: "ACTR", entry: (name: "kusax1", params: 0)),
                   Set(where: "name = kusax1", label: "it", new: (pos: (x: 4))),
                   Move(where: Label("it"), to: (layer: 0))"#;
    let expected = room_file(&[table("ACT0", &[grass(4.0)])]);
    assert_eq!(applied(&room_file(&[]), &patch(steps)), expected);
}

#[test]
fn no_layer_is_not_layer_0_nor_any_layer() {
    let room = |x: [f32; 3]| {
        room_file(
            &[("ACTR", x[0]), ("ACT0", x[1]), ("ACT1", x[2])]
                .map(|(magic, x)| table(magic, &[grass(x)])),
        )
    };
    for (layer, moved) in [
        ("", [1.0, 0.0, 0.0]),
        ("layer: None,", [1.0, 0.0, 0.0]),
        ("layer: 0,", [0.0, 1.0, 0.0]),
        ("layer: Any,", [1.0; 3]),
        ("layer: [None, 1],", [1.0, 0.0, 1.0]),
    ] {
        let step = format!(r#"Set(chunk: "ACTR", {layer} count: All, new: (pos: (x: 1)))"#);
        assert_eq!(applied(&room([0.0; 3]), &patch(&step)), room(moved), "{layer}");
    }
}

#[test]
fn a_heading_changes_without_the_parameters_beside_it() {
    let chest = |heading| {
        room_file(&[table("TRES", &[actor("takara", 0xFF0F_F000, ORIGIN, [44, heading, 0x07FF])])])
    };
    for new in ["rot: (y: 0x8000)", "rot: (0, Deg(180), 0)", "rot: By(0, -0xC000, 0)"] {
        assert_eq!(
            applied(&chest(0x4000), &patch(&format!(r#"Set(chunk: "TRES", new: ({new}))"#))),
            chest(0x8000)
        );
    }
    let raw = patch(r#"Set(chunk: "TRES", new: (params: 0xFF0FF000, rot: (44, 1, 0x07FF)))"#);
    assert_eq!(applied(&chest(0), &raw), chest(1));
}

#[test]
fn the_first_of_two_scaled_entries_changes_alone_under_every_magic() {
    for magic in ["SCOB", "SCO3", "TGSC", "TGDR", "DOOR"] {
        let room = |x| {
            room_file(&[table(
                magic,
                &[scaled(grass(x), [1, 2, 3]), scaled(grass(9.0), [4, 5, 6])],
            )])
        };
        let step = format!(r#"Set(chunk: "{magic}", nth: 0, new: (pos: (x: 1)))"#);
        assert_eq!(applied(&room(0.0), &patch(&step)), room(1.0));
    }
}

#[test]
fn options_choose_steps_and_fill_queries() {
    let scratch = Scratch::with(&[("room.dzr", &room_file(&[actors(&[grass(1.0), grass(2.0)])]))]);
    scratch.write(
        "mod.ron",
        r#"Patch(format: 1, game: WindWaker, variables: (mow: false, mode: Easy, x: 1), steps: [
               Remove(when: "mow", where: "pos.x = $x"),
               Set(unless: (mode: Easy), where: "pos.x = 2", new: (pos: (x: Var("x")))),
           ])"#,
    );
    for (options, left) in [
        ("", &[1.0, 2.0][..]),
        ("--var mow=true --var x=2", &[1.0]),
        ("--var MODE=Hard --var x=7", &[1.0, 7.0]),
    ] {
        let run = scratch.dzx(&format!("apply room.dzr mod.ron -o - {options}")).ok();
        assert_eq!(
            entries(&run.bytes, "ACTR", ACTOR),
            left.iter().copied().map(grass).collect::<Vec<_>>()
        );
    }
    scratch.dzx("apply room.dzr mod.ron -n --var mov=true").fails("did you mean `mow`?");
}

#[test]
fn whole_chunks_come_and_go() {
    let old = room_file(&[chunk("XYZW", 1, [7; 28])]);
    let steps = r#"RemoveChunk(chunk: "XYZW", old: (digest: 0x42846979)),
           AddChunk(body: (magic: "XYZW", count: 2, hex: "05060708")),
           AddChunk(body: (magic: "ACTR", entries: [(name: "kusax1", params: 0)]))"#;
    let new = applied(&old, &patch(steps));
    assert_eq!(new, room_file(&[chunk("XYZW", 2, [5, 6, 7, 8]), actors(&[grass(0.0)])]));
    let mut again = read(&new);
    assert!(Patch::read("mod.ron", &patch(steps)).unwrap().apply_to(&mut again).is_err());
    assert_eq!(binary::write(&again).unwrap(), new);
}

#[test]
fn a_magic_may_be_any_bytes() {
    let steps = patch(r#"RemoveChunk(chunk: b"\x00A\\\xfe")"#);
    assert_eq!(applied(&room_file(&[chunk(b"\0A\\\xFE", 1, [7; 28])]), &steps), room_file(&[]));
}

#[test]
fn a_moved_entry_counts_as_one_change() {
    let steps =
        patch(r#"Move(where: "pos.x = 1", to: (layer: 0)), Move(layer: 0, to: (layer: 1))"#);
    let mut room = read(&room_file(&[actors(&[grass(1.0), grass(2.0)])]));
    let tally = Patch::read("mod.ron", &steps).unwrap().apply_to(&mut room).unwrap();
    assert_eq!(tally.to_string(), "0 added, 1 changed, 0 removed");
}

#[test]
fn a_modders_own_field_can_be_set() {
    let scratch = Scratch::with(&[(
        "room.dzr",
        &room_file(&[actors(&[actor("Mine", 0xFF, ORIGIN, [0; 3])])]),
    )]);
    scratch.write(
        "own/mine.ron",
        r#"Schema(format: 1, game: WindWaker, classes: [(name: "mine", actors: [(name: "Mine")], params: [(name: "mood", mask: 0xF00)])])"#,
    );
    let run = scratch.dzx("set room.dzr --schemas own --where 'mood = 0' mood=3 -o -").ok();
    assert_eq!(run.bytes, room_file(&[actors(&[actor("Mine", 0x3FF, ORIGIN, [0; 3])])]));
}

proptest! {
    #![proptest_config(repo::seeded(48))]

    /// Exact values are looked up in an index, which every kind of step has to keep true.
    #[test]
    fn the_nth_of_twins_is_the_one_that_a_plain_search_finds(
        start in prop::collection::vec(0..3_u8, 0..12),
        edits in prop::collection::vec((0..3_u8, 0..3_u8, 0..3_u8, 0..12_usize), 0..24),
    ) {
        let room = |all: &[u8]| room_file(&[actors(&all.iter().map(|&x| grass(x.into())).collect::<Vec<_>>())]);
        let (mut model, mut steps) = (start.clone(), Vec::new());
        for (action, x, new, nth) in edits {
            let twins: Vec<_> = (0..model.len()).filter(|&place| model[place] == x).collect();
            let Some(nth) = nth.checked_rem(twins.len()) else { continue };
            let which = format!(r#"where: (name: "kusax1", pos: ({x}, 0, 0)), nth: {nth}, count: {}"#, twins.len());
            match action {
                0 => _ = model.remove(twins[nth]),
                1 => model[twins[nth]] = new,
                _ => model.push(new),
            }
            let new = format!("new: (pos: (x: {new}))");
            steps.push([format!("Remove({which})"), format!("Set({which}, {new})"), format!("Copy({which}, {new})")][usize::from(action)].clone());
        }
        let expected = if model.is_empty() && !start.is_empty() { room_file(&[]) } else { room(&model) };
        prop_assert_eq!(applied(&room(&start), &patch(&steps.join(",\n"))), expected);
    }

    #[test]
    fn a_damaged_patch_never_panics(at in 0..400_usize, cut in 0..6_usize, with in "[(){}\\[\\],:\"$é0A-]{0,2}") {
        let mut text = patch(
            r#"For(rows: [(n: 0)], steps: [Copy(chunk: "ACTR", where: "pos.x = $n", label: "a", new: (pos: By(1, 2, 3)))]),
               Add(chunk: "TRES", before: 0, entry: (name: "takara", params: (opened_flag: Sum(Free("f", 2), 1)))),
               Replace(chunk: "ACTR", nth: 1, actor: "Bk", keep: ["path"], new: (params: Masked(0xF0, 0x10)))"#,
        );
        let at = at % (text.len() - cut);
        text.replace_range(at..at + cut, &with);
        let mut layout = read(&room_file(&[actors(&[grass(0.0)])]));
        let result = Patch::read("mod.ron", &text).map_err(Into::into).and_then(|it| it.apply_to(&mut layout));
        prop_assert!(result.is_ok() || result.is_err_and(|error| error.to_string().contains("mod.ron:")));
    }
}
