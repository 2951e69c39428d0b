//! Which files of a folder are part of the game.

use super::*;
use crate::build::ocarina;

#[test]
fn spare_copies_are_named_and_not_edited() {
    let scratch = game();
    let copies = [
        "sea/Room0.arc.bak",
        "sea/Room0 - Copy.arc",
        "sea/Room0_orig.arc",
        "sea/backup/Room0.arc",
        "sea - Copy/Room0.arc",
    ];
    let copies = copies.map(|name| format!("game/res/Stage/{name}"));
    copies.iter().for_each(|name| scratch.write(name, archive(&[0.5])));
    let run = scratch.dzx("set game --where name=Bk --all pos.x=2 --in-place").ok();
    for name in &copies {
        assert!(run.stderr.contains(name), "{run}");
        assert_eq!(scratch.read(name), archive(&[0.5]));
    }
    assert_eq!(stored(&scratch, "game", 0), Some(archive(&[2.0])));
    // A copy that is named is edited.
    scratch.dzx(&format!("set {} --where name=Bk pos.x=3 --in-place", copies[0])).ok();
    assert_eq!(scratch.read(&copies[0]), archive(&[3.0]));
}

#[test]
fn a_stray_archive_beside_the_stages_hides_none_of_theirs() {
    let scratch = game();
    scratch.write("game/res/Stage/Room0.arc", archive(&[7.0]));
    scratch.dzx(&set("game", 0, 2.0, "--stage sea --in-place")).ok();
    assert_eq!(stored(&scratch, "game", 0), Some(archive(&[2.0])));
}

#[test]
fn text_that_notepad_renamed_is_read() {
    let scratch = dumped();
    scratch.edit(TEXTS[0], "0.5", "2.5");
    std::fs::rename(scratch.path(TEXTS[0]), scratch.path(&format!("{}.txt", TEXTS[0]))).unwrap();
    assert!(scratch.dzx("verify text --against game").exits(1).stdout.contains("2 of 3"));
    scratch.dzx("pack text --into game --in-place").ok();
    assert_eq!(stored(&scratch, "game", 0), Some(archive(&[2.5])));
}

#[test]
fn each_numbered_scene_folder_is_its_own_stage_with_its_own_budget() {
    let scratch = Scratch::new();
    let folders = [
        ("0x19 - Boss", "fast64_scene", "fast64_room_0"),
        ("0x4F - Tower", "scene", "room_0"),
        ("0x54 - Village", "fast64_scene", "fast64_room_0"),
    ];
    for (folder, scene, room) in folders {
        scratch.write(
            &format!("scene/{folder}/{scene}.zscene"),
            ocarina::scene(&[ocarina::dungeon(1)]),
        );
        scratch.write(&format!("scene/{folder}/{room}.zmap"), ocarina::room_of(&[], &[]));
    }
    let rows = scratch.dzx("objects scene --age adult --json").ok().json();
    let found =
        rows.iter().map(|it| (it["stage"].as_str().unwrap(), it["budget"].as_u64().unwrap()));
    let expected =
        [("0x19 - Boss", 0x10_6800), ("0x4F - Tower", 0x11_F800), ("0x54 - Village", 0xFA000)];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}
