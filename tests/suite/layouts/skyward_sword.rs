//! Skyward Sword's parameters mean what the game's code reads in them.

use crate::{build::layout::*, support::Scratch};

/// Whether `query` matches an actor with these parameter words and this `rot.z`.
fn matches(name: &str, params: [u32; 2], rot_z: u16, query: &str) -> bool {
    let actor = poke(&object(name, params, [0.0; 3], 0), 0x18, &rot_z.to_be_bytes());
    let room = bzs(&[], &[(0, &[table("OBJS", &[actor])])]);
    let run =
        Scratch::with(&[("room.bzs", &room)]).dzx(&format!("find '{query}' room.bzs --count"));
    match run.stdout.trim() {
        "0" => false,
        "1" => true,
        _ => panic!("{run}"),
    }
}

#[test]
fn a_goddess_chest_names_the_item_that_it_gives() {
    let gold_rupee = 0x1FF - 33;
    assert!(matches("TBox", [!0, !0], gold_rupee, "item_id = GoddessChestGoldRupee"));
    // The game reads all 16 bits of the cube's flag.
    assert!(matches("TBox", [!0, 0xFFFF_08E3], gold_rupee, "story_flag = 0x8E3"));
}

#[test]
fn a_chest_that_is_never_created_uses_no_flag() {
    assert!(matches("TBox", [0xF2AF_FFFF, !0], 10 << 9, "chest_flag = 10 and switch = 0x2A"));
    assert!(!matches("TBox", [0x02AF_FFFF, !0], 10 << 9, "chest_flag = 10 or switch = 0x2A"));
}

#[test]
fn the_top_byte_of_the_second_word_is_the_drop_table() {
    for name in ["Tubo", "Barrel", "MassTag", "EBc"] {
        assert!(matches(name, [0xFFFF_FFF0, 0x0BFF_FFFF], 0, "drop_table = Bombs"), "{name}");
    }
}

#[test]
fn the_first_switch_of_an_action_tag_disables_it() {
    let params = 0xFFC0_0004 | 0x12 << 6 | 0x34 << 14;
    assert!(matches("ActTag", [params, !0], 0, "disable_switch = 0x12 and enable_switch = 0x34"));
}

#[test]
fn enemies_refer_to_their_paths() {
    assert!(matches("EBc", [0xD980_500D | 7 << 15, !0], !0, "path = 7 and equipment = Bow"));
    // The Silent Realm's enemies use the second set of paths.
    assert!(matches("EPo", [0xFFFF_F07F, !0], 0, "second_path = 7"));
}

#[test]
fn a_skulltula_without_settings_uses_no_switch() {
    assert!(!matches("Est", [0xFFFF_FF00, !0], 0, "switch = 0xF0"));
}

#[test]
fn a_heart_container_uses_two_switches() {
    assert!(matches("HeartCo", [0xFFFF_6665, !0], 0, "switch = 0x65 and switch = 0x66"));
}
