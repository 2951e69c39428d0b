//! Which entries pair, and how their differences read.

use dzx_core::diff::{ChangeKind, EntryPos, Pairs};
use insta::assert_snapshot;

use super::*;
use crate::build::{
    archive::Noise,
    layout::{Be, bzs, chunk, exit, names, object, paths, room_table, spawn, table},
};

#[test]
fn an_edit_shows_by_field_whatever_became_of_the_indexes() {
    let old = [table("TRES", &[chest(1, 0.0), chest(RED_RUPEE, 100.0), chest(2, 200.0)])];
    let new = [table("TRES", &[chest(PIECE_OF_HEART, 100.0), chest(2, 200.0), chest(1, 0.0)])];
    assert_eq!(shown(&old, &new), "~ TRES 1 takara: item_id RedRupee → PieceOfHeart\n");
    let pairs = Pairs::between(&room(&old), &room(&new));
    let spot = |index| EntryPos { chunk: 0, index };
    assert_eq!([0, 1, 2].map(|at| pairs.new_of(spot(at))), [2, 0, 1].map(|at| Some(spot(at))));
    assert_eq!(pairs.old_of(spot(0)), Some(spot(1)));
    assert_eq!(pairs.old_of(spot(3)), None);
}

#[test]
fn actors_come_go_move_and_change_class() {
    let pig = actor("Pig", 0xFF00_0000, [30.0, 0.0, 0.0], [0; 3]);
    let palm = actor("Oyashi", 1, [9.0, 9.0, 9.0], [0; 3]);
    let old = [
        table("ACTR", &[crab(10.0), crab(20.0), crab(30.0), guard(0, 40.0), chest(1, 50.0), palm]),
        table("ACT5", &[guard(1, 60.0)]),
    ];
    let new = [
        table("ACTR", &[guard(2, 60.0), crab(21.0), crab(11.0), pig]),
        table("ACT2", &[guard(0, 40.0), actor("Ajav", 2, [1.0; 3], [0; 3])]),
        table("TRES", &[chest(1, 50.0)]),
    ];
    assert_snapshot!(shown(&old, &new));
}

#[test]
fn twins_keep_their_places_and_their_number_counts() {
    let twins = |count| vec![crab(1.0); count];
    let mut one_moved = twins(4);
    one_moved[1] = crab(2.0);
    let old = [table("ACTR", &twins(4))];
    assert_eq!(shown(&old, &[table("ACTR", &one_moved)]), "~ ACTR 1 kani: pos.x 1.0 → 2.0\n");
    let fewer = Diff::between(&room(&old), &room(&[table("ACTR", &twins(2))]));
    assert_eq!(fewer.tally().to_string(), "0 added, 0 changed, 2 removed");
}

#[test]
fn spawns_pair_by_their_id() {
    let old = [table("PLYR", &[spawn(0, 1, [0.0; 3]), spawn(1, 1, [5.0; 3])])];
    let new = [table("PLYR", &[spawn(1, 1, [0.0; 3]), spawn(0, 1, [5.0; 3])])];
    assert_snapshot!(shown(&old, &new), @r"
    ~ PLYR 0 Link: pos (0.0, 0.0, 0.0) → (5.0, 5.0, 5.0)
    ~ PLYR 1 Link: pos (5.0, 5.0, 5.0) → (0.0, 0.0, 0.0)
    ");
}

#[test]
fn a_new_index_is_a_change_where_others_point_by_position() {
    let [a, b, c] = [exit("sea", 1, 0), exit("Cave", 0, 0), exit("Hut", 0, 2)];
    let against = |new: &[&Vec<u8>]| {
        let new: Vec<_> = new.iter().copied().cloned().collect();
        shown(&[table("SCLS", &[a.clone(), b.clone(), c.clone()])], &[table("SCLS", &new)])
    };
    let far = exit("Tower", 9, 9);
    let cases = [
        ("swapped", against(&[&b, &a, &c])),
        ("first removed", against(&[&b, &c])),
        ("inserted", against(&[&a, &b, &far, &c])),
        ("last retargeted, and one like it appended", against(&[&a, &b, &far, &exit("Hut", 0, 3)])),
    ];
    assert_snapshot!(cases.map(|(name, lines)| format!("{name}:\n{lines}")).join("\n"));
}

#[test]
fn order_counts_where_only_the_first_entry_does() {
    let settings = |level| Be::new().u32(0).f32s(&[level]).0;
    let old = [table("FILI", &[settings(1.0), settings(2.0)])];
    assert_eq!(
        shown(&old, &[table("FILI", &[settings(2.0), settings(1.0)])]),
        "> FILI 0: now FILI 1\n"
    );
}

#[test]
fn list_items_show_one_by_one() {
    let [a, b, c, d] = [1.0, 2.0, 3.0, 4.0].map(|x| [x, 0.0, 0.0]);
    let with_rooms = |routes: &[&[[f32; 3]]], rooms: &[&[u8]]| {
        [&paths(routes)[..], &[room_table(rooms)]].concat()
    };
    let old = with_rooms(&[&[a, b, c], &[a, b, c, d], &[d, c]], &[&[0xC0, 0x01]]);
    let new = with_rooms(&[&[a, d, b, c], &[b, c, [4.0, 8.0, 0.0]], &[c, d]], &[&[0xC0, 0x81]]);
    assert_snapshot!(shown(&old, &new));
}

#[test]
fn a_chunk_kept_as_bytes_shows_its_first_difference() {
    let old =
        [chunk("XYZW", 1, [1, 2, 3, 4]), chunk("GONE", 2, [5; 8]), table("ACTR", &[crab(0.0)])];
    let new =
        [chunk("XYZW", 2, [1, 9, 3, 9]), chunk("CAME", 1, [5; 4]), table("ACTR", &[crab(0.0)])];
    assert_snapshot!(shown(&old, &new), @r"
    ~ XYZW (hex): count 1 → 2, byte 0x1 0x02 → 0x09, and 1 more
    - GONE (hex): count 2, 8 bytes
    + CAME (hex): count 1, 4 bytes
    ");
}

#[test]
fn skyward_sword_names_the_layer() {
    let pot = [
        table("OBJ ", &[object("Tubo", [u32::MAX; 2], [0.0; 3], 1)]),
        names("OBJN", &["Tubo", "Bomb"]),
    ];
    let rest = [names("OBJN", &["Bomb"])];
    let [old, new] = [bzs(&[], &[(0, &pot)]), bzs(&[], &[(0, &rest), (3, &pot[..1])])];
    let diff = Diff::between(&read(Game::SkywardSword, &old), &read(Game::SkywardSword, &new));
    assert_snapshot!(diff, @r#"
    > OBJ (layer 0) 0 Tubo: now OBJ (layer 3) 0
    - OBJN (layer 0) 0: (name: "Tubo")
    "#);
}

#[test]
fn no_bit_of_an_actor_is_hidden() {
    for entry in [chest(1, 5.0), guard(0, 5.0), crab(5.0)] {
        let name_end = entry.iter().position(|&byte| byte == 0).unwrap();
        for bit in (0..8 * entry.len()).filter(|bit| !(name_end + 1..8).contains(&(bit / 8))) {
            let mut flipped = entry.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            let lines =
                shown(&[table("ACTR", std::slice::from_ref(&entry))], &[table("ACTR", &[flipped])]);
            assert!(lines.starts_with("~ ACTR 0") && lines.contains('→'), "bit {bit}: {lines}");
        }
    }
}

/// Too many look alike to be compared each with each.
#[test]
fn a_crowd_that_moved_pairs_in_any_order() {
    const COUNT: usize = 1000;
    let mut noise = Noise(1);
    let crowd =
        |shift: f32| (0..COUNT).map(|at| crab(10.0 * at as f32 + shift)).collect::<Vec<_>>();
    let mut shuffled = crowd(0.5);
    (1..COUNT).for_each(|at| shuffled.swap(at, noise.below(at + 1)));
    let diff =
        Diff::between(&room(&[table("ACTR", &crowd(0.0))]), &room(&[table("ACTR", &shuffled)]));
    assert_eq!(diff.changes.len(), COUNT);
    for change in &diff.changes {
        let field = &serde_json::to_value(change).unwrap()["fields"][0];
        let step = field["new"].as_f64().unwrap() - field["old"].as_f64().unwrap();
        assert_eq!((change.kind(), step), (ChangeKind::Changed, 0.5));
    }
}
