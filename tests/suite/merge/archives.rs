use super::*;
use crate::build::{
    archive::{rarc, read_rarc, yaz0},
    layout::{actor, file, table},
};

/// A room of crabs at these heights, and other members.
fn room(heights: [f32; 2], others: &[(&str, &[u8])]) -> Vec<u8> {
    let crab = |(x, y)| actor("kani", u32::MAX, [x, y, 0.0], [0; 3]);
    let layout = file(&[table("ACTR", &[(0.0, heights[0]), (500.0, heights[1])].map(crab))]);
    rarc(&[&[("dzr/room.dzr", &layout[..])], others].concat())
}

fn merged(versions: [Vec<u8>; 3], code: i32) -> (Vec<u8>, Run) {
    let scratch = Scratch::new();
    ["base", "ours", "theirs"]
        .iter()
        .zip(versions)
        .for_each(|(side, it)| scratch.write(&format!("{side}/Room0.arc"), it));
    let run = scratch
        .dzx("merge base/Room0.arc ours/Room0.arc theirs/Room0.arc --in-place --json")
        .exits(code);
    (scratch.read("ours/Room0.arc"), run)
}

#[test]
fn layouts_merge_by_meaning_and_other_members_whole() {
    let (a, b, c) = ("bdl/a.bdl", "bdl/b.bdl", "bdl/c.bdl");
    let base = room([0.0, 0.0], &[(a, b"a"), (b, b"b"), (c, b"c")]);
    let ours = room([1.0, 0.0], &[(a, b"our a"), (b, b"b"), (c, b"c")]);
    let theirs = room([0.0, 2.0], &[(a, b"a"), (b, b"their b"), ("bdl/d.bdl", b"d")]);
    let both = room([1.0, 2.0], &[(a, b"our a"), (b, b"their b"), ("bdl/d.bdl", b"d")]);
    let (bytes, _) = merged([base.clone(), ours.clone(), theirs.clone()], 0);
    assert_eq!(read_rarc(&bytes), read_rarc(&both));
    let (packed, _) = merged([base, ours, theirs].map(|it| yaz0(&it)), 0);
    assert_eq!(dzx_core::container::decompress(&packed).unwrap().to_vec(), bytes);
}

#[test]
fn a_conflict_keeps_ours_and_is_listed() {
    let model = |bytes: &'static [u8]| [("bdl/model.bdl", bytes)];
    let sides = [
        room([0.0, 0.0], &model(b"a")),
        room([1.0, 0.0], &model(b"b")),
        room([2.0, 3.0], &model(b"c")),
    ];
    let (bytes, run) = merged(sides, 1);
    assert_eq!(bytes, room([1.0, 3.0], &model(b"b")));
    insta::assert_snapshot!(run.stdout, @r#"
    {"file":"ours/Room0.arc/bdl/model.bdl","subject":"","why":"both changed it"}
    {"file":"ours/Room0.arc/dzr/room.dzr","subject":"ACTR 0 \"kani\"","why":"both changed `pos.y`"}
    "#);
}

#[test]
fn patches_from_two_diffs_stack() {
    let scratch = example();
    for (side, field, stage) in [("a", "pos.y=5", "sea"), ("b", "weapon=LitStick", "Asoko")] {
        scratch.dzx(&format!("set game --room 0 --where 'name = Bk' {field} -o {side}")).ok();
        scratch
            .dzx(&format!(
                "add {side} --room 0 --chunk SCLS '(dest_stage: \"{stage}\")' --in-place"
            ))
            .ok();
        scratch.write(
            &format!("{side}.ron"),
            scratch.dzx(&format!("diff game {side} --patch")).stdout,
        );
    }
    scratch.dzx("apply game a.ron b.ron -o both").ok();
    scratch.dzx("set a --where 'name = Bk' weapon=LitStick --in-place").ok();
    scratch.dzx("add a --room 0 --chunk SCLS '(dest_stage: \"Asoko\")' --in-place").ok();
    assert_eq!(scratch.read("both/Cove/Room0.arc"), scratch.read("a/Cove/Room0.arc"));
}
