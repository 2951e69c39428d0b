//! What another editor does to a file that it merely opens and saves.

use super::*;
use crate::build::layout::{Style, chunk, exit, paths, poke, room_table, scaled, table};

#[test]
fn padding_order_empty_chunks_and_merged_repeats_are_no_change() {
    let trigger = scaled(actor("TagEv", 0, [0.0; 3], [0; 3]), [10; 3]);
    let junk_after_name = poke(&crab(1.0), 5, b"xyz");
    let style = Style {
        order: vec![4, 3, 2, 1, 0],
        fill: 0,
        align: 32,
        trailer: b"tool".to_vec(),
        end_align: 4,
    };
    let old = style.file(&[
        table("SCLS", &[exit("sea", 1, 0)]),
        table("ACTR", &[junk_after_name]),
        table("TRES", &[]),
        table("SCOB", &[poke(&trigger, 35, &[0])]),
        table("ACTR", &[crab(2.0)]),
    ]);
    let new = [
        table("ACTR", &[crab(1.0), crab(2.0)]),
        table("SCOB", &[trigger]),
        table("SCLS", &[exit("sea", 1, 0)]),
    ];
    assert_eq!(Diff::between(&read(Game::WindWaker, &old), &room(&new)).to_string(), "");
}

#[test]
fn an_unknown_chunk_may_end_in_other_padding() {
    let (unknown, actors) = (chunk("XYZW", 1, [1, 2, 3, 4]), table("ACTR", &[crab(0.0)]));
    assert_eq!(shown(&[unknown.clone(), actors.clone()], &[actors.clone(), unknown.clone()]), "");
    let longer = chunk("XYZW", 1, [1, 2, 3, 4, 5, 5, 5, 5]);
    assert_eq!(shown(&[unknown, actors.clone()], &[longer, actors]), "~ XYZW (hex): 4 → 8 bytes\n");
}

/// The second path's points are stored before the first's.
pub fn paths_out_of_order(first: [f32; 3], second: [f32; 3]) -> [Chunk; 2] {
    let [mut heads, points] = paths(&[&[second], &[first]]);
    heads.body.rotate_left(12);
    [heads, points]
}

#[test]
fn points_stored_in_another_order_are_the_same_paths() {
    let [a, b, c] = [[1.0; 3], [2.0; 3], [2.0, 2.0, 3.0]];
    let old = paths_out_of_order(a, b);
    assert!(room(&old).oddities().contains(&"RPAT flat".to_owned()));
    assert_eq!(shown(&old, &paths(&[&[a], &[b]])), "");
    assert_eq!(shown(&old, &paths(&[&[a], &[c]])), "~ RPAT 1\n    ~ points 0: pos.z 2.0 → 3.0\n");
}

/// Two entries with one list of rooms.
pub fn shared_room_lists() -> Chunk {
    let mut chunk = room_table(&[&[0xC0, 0x01], &[0xC0, 0x01]]);
    chunk.body.copy_within(12..16, 20);
    chunk.body.truncate(26);
    chunk
}

#[test]
fn shared_room_lists_are_the_same_as_copies() {
    let old = [table("ACTR", &[crab(0.0)]), shared_room_lists()];
    assert_eq!(room(&old).hex_chunks().count(), 1);
    let saved = |second| [room_table(&[&[0xC0, 0x01], &[0xC0, second]]), old[0].clone()];
    assert_eq!(shown(&old, &saved(0x01)), "");
    assert_eq!(shown(&old, &[old[1].clone(), old[0].clone()]), "");
    assert_eq!(shown(&old, &saved(0x02)), "~ RTBL 1\n    ~ rooms 1: room_num 1 → 2\n");
}

#[test]
fn a_shared_body_is_the_same_as_a_copy() {
    let copies = [table("ACT0", &[crab(1.0)]), table("ACT1", &[crab(1.0)])];
    let bytes = file(&copies);
    let shared = read(Game::WindWaker, &poke(&bytes, 24, &bytes[12..16]));
    assert!(shared.chunks()[1].is_shared());
    assert!(Diff::between(&shared, &room(&copies)).is_empty());
    let one_moved = room(&[copies[0].clone(), table("ACT1", &[crab(2.0)])]);
    assert_eq!(Diff::between(&shared, &one_moved).to_string(), "~ ACT1 0 kani: pos.x 1.0 → 2.0\n");
}

#[test]
fn drift_is_told_from_a_turn_and_from_a_setting() {
    let is_drift = |name: &str, old: [u16; 3], new: [u16; 3]| {
        let [old, new] =
            [old, new].map(|rot| room(&[table("ACTR", &[actor(name, 0, [0.0; 3], rot)])]));
        let mut diff = Diff::between(&old, &new);
        assert!(!diff.is_empty());
        diff.drop_drift();
        diff.is_empty()
    };
    assert!(is_drift("kani", [0, 0x4000, 0], [0, 0x3FFF, 0]));
    assert!(is_drift("kani", [0, 0, 0], [0xFFFF, 1, 0]));
    assert!(is_drift("kani", [0, 0x6000, 0], [0x8000, 0x1FFF, 0x8000]));
    assert!(is_drift("takara", [0, 0x4000, 0x04FF], [0, 0x3FFF, 0x04FF]));
    assert!(!is_drift("kani", [0, 0x4000, 0], [0, 0x4003, 0]));
    assert!(!is_drift("kani", [0, 0x6000, 0], [0, 0x2000, 0]));
    assert!(!is_drift("takara", [0, 0, 0x04FF], [0, 0, 0x04FE]));
    let [old, new] = [[0, 0x4000, 0x04FF], [0, 0x3FFF, 0x07FF]]
        .map(|rot| room(&[table("TRES", &[actor("takara", 0, [0.0; 3], rot)])]));
    let mut diff = Diff::between(&old, &new);
    diff.drop_drift();
    assert_eq!(diff.to_string(), "~ TRES 0 takara: item_id RedRupee → PieceOfHeart\n");
    assert!(!is_drift("takara", [0, 0x6000, 0], [0x8000, 0x2000, 0x8000]));
}
