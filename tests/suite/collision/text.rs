//! Collision to text and back.

use dzx_core::{text, verify};

use super::*;
use crate::build::collision::{WATER, dzb_arranged, skyward_surface};

fn pond() -> Vec<([[f32; 3]; 3], Surface)> {
    let water = slab([0.0; 2], [90.0; 2], 20.0, Surface::flagged(WATER));
    [slab([0.0; 2], [90.0; 2], 0.0, Surface::exit(1)), water].concat()
}

/// The notes that the file needs. It must come back the same from RON and from JSON.
fn exact(game: Game, kind: Kind, file: &[u8]) -> Vec<String> {
    let layout = read(game, kind, file).unwrap();
    for json in [false, true] {
        let options = text::Options { json, ..Default::default() };
        assert_eq!(verify::round_trip(&layout, file, Schemas::builtin(), &options).unwrap(), None);
    }
    assert_eq!(layout.hex_chunks().count(), 0);
    layout.oddities()
}

#[test]
fn a_dump_has_groups_surfaces_and_geometry() {
    let scratch = Scratch::with(&[("room.dzb", &dzb(7, &pond()))]);
    insta::assert_snapshot!(scratch.dzx("dump room.dzb").ok().stdout);
}

#[test]
fn nintendos_arrangement_needs_no_notes() {
    assert_eq!(exact(WIND, Kind::Collision, &dzb(7, &pond())), [""; 0]);
    assert_eq!(exact(TWILIGHT, Kind::Collision, &dzb(7, &pond())), [""; 0]);
    assert_eq!(exact(TWILIGHT, Kind::Kcl, &plain_kcl(&hills(3))), [""; 0]);
    assert_eq!(exact(TWILIGHT, Kind::Plc, &plc(&[twilight_surface(1, Some(4))])), [""; 0]);
}

#[test]
fn any_other_arrangement_comes_back_and_stays_editable() {
    let plain = dzb(7, &pond());
    let groups = word(&plain, 0x24) as usize;
    let end = plain.iter().rposition(|&byte| byte != 0xFF).unwrap() + 1;
    let files = [
        dzb_arranged(7, &pond(), [5, 4, 3, 2, 1, 0], &[]),
        dzb_arranged(7, &pond(), [0, 1, 2, 3, 4, 5], b"odd gap"),
        [&plain[..], b"saved by some editor"].concat(),
        plain[..end].to_vec(),
        poke(&plain, end, &vec![0xDC; plain.len() - end]),
        poke(&plain, 0x30, &[0x80]),
        // The second group's name is the end of the first's.
        poke(&plain, groups + 0x34, &(word(&plain, groups) + 2).to_be_bytes()),
    ];
    for file in files {
        assert_ne!(exact(WIND, Kind::Collision, &file), [""; 0]);
        let scratch = Scratch::with(&[("room.dzb", &file)]);
        scratch.dzx("set room.dzb --where 'chunk = SURF and index = 0' exit=2 --in-place").ok();
        let edited = scratch.read("room.dzb");
        assert_eq!(file.iter().zip(&edited).filter(|(a, b)| a != b).count(), 1);
        scratch.dzx("add room.dzb --chunk SURF '(exit: 5)' --in-place").ok();
        scratch
            .dzx("set room.dzb --where 'chunk = GRUP and index = 0' name=renamed --in-place")
            .ok();
        let floor =
            view(&scratch.read("room.dzb")).floor_under([5.0, 99.0, 9.0]).map(|it| it.1.exit());
        assert_eq!(floor, Some(Some(2)));
        assert!(scratch.dzx("dump room.dzb").ok().stdout.contains("\"renamed\""));
    }
    exact(WIND, Kind::Collision, &dzb(0, &[]));
    exact(TWILIGHT, Kind::Kcl, &[&plain_kcl(&hills(1))[..], b"trailer"].concat());
    exact(TWILIGHT, Kind::Plc, &plc(&[[u32::MAX; 5]])[..28]);
}

#[test]
fn a_loose_files_game_is_told_from_its_surfaces() {
    let without_surfaces = poke(&dzb(0, &pond()), 0x28, &[0; 8]);
    let scratch = Scratch::with(&[
        ("a.plc", &plc(&[skyward_surface(None)])),
        ("b.plc", &plc(&[twilight_surface(2, None)])),
        ("c.dzb", &without_surfaces),
    ]);
    for (file, game) in [("a.plc", "Skyward"), ("b.plc", "Twilight"), ("c.dzb", "Skyward")] {
        assert!(scratch.dzx(&format!("dump {file}")).ok().stdout.contains(game), "{file}");
        scratch.dzx(&format!("verify --strict {file}")).ok();
    }
}

const BY_HAND: &str = r#"Layout(format: 2, game: WindWaker, kind: Collision, chunks: [
    (magic: "GRUP", entries: [(name: "room", room: 4), (name: "land", parent: 0), (name: "floor", parent: 1)]),
    (magic: "SURF", entries: [(material: Stone, exit: 3)]),
    (magic: "VERT", entries: [(pos: (0, 5, 0)), (pos: (0, 5, 90)), (pos: (90, 5, 0))]),
    (magic: "TRIS", entries: [(vertices: (0, 1, 2), surface: 0, group: 2)]),
])"#;

#[test]
fn text_that_is_written_by_hand_needs_no_tree() {
    let scratch = Scratch::with(&[("room.dzb.ron", BY_HAND.as_bytes())]);
    scratch.dzx("pack room.dzb.ron -o room.dzb").ok();
    let file = scratch.read("room.dzb");
    assert_eq!(exact(WIND, Kind::Collision, &file), [""; 0]);
    assert_eq!(word(&file, word(&file, 0x2C) as usize), 0x07F8_60FF);
    let collision = view(&file);
    let (height, floor) = collision.floor_under([9.0; 3]).unwrap();
    assert_eq!((height, floor.room(), floor.exit()), (5.0, Some(4), Some(3)));
}

#[test]
fn text_that_the_game_could_not_use_is_refused() {
    let cases = [
        ("(0, 1, 2)", "(0, 1, 3)", "triangle 0 names vertex 3, but there are only 3"),
        ("surface: 0", "surface: 1", "triangle 0 names surface 1"),
        ("group: 2", "group: 3", "triangle 0 names group 3"),
        ("(0, 5, 90)", "(0, inf, 90)", "vertex 1 is not a finite position"),
        ("parent: 0", "parent: 2", "or is above itself"),
        (", parent: 0", "", "the game would lose the triangles of group 2"),
        ("room: 4", "parent: 2", "a group with no parent"),
        ("\n])", "(magic: \"SCLS\", entries: [()])])", "SCLS: this kind of collision has no place"),
        ("\n])", "(magic: \"SURF\", entries: [()])])", "collision has each chunk once"),
    ];
    for (old, new, words) in cases {
        let scratch = Scratch::with(&[("room.dzb.ron", BY_HAND.replace(old, new).as_bytes())]);
        scratch.dzx("pack room.dzb.ron -o room.dzb").fails(words);
        assert!(!scratch.path("room.dzb").exists());
    }
}
