//! ROMs as sources.

use dzx_core::{Project, Schemas};
use serde_json::json;

use super::findings;
use crate::{
    build::{
        archive::{Noise, set_word, word},
        ocarina::*,
    },
    support::Scratch,
};

fn rooms() -> Vec<Vec<u8>> {
    vec![room_of(&[0x0E], &[CHEST]), room_of(&[0x60, 0x14F, 0x1A0], &[ZELDA, 0x01E0])]
}

fn hack(compressed: bool) -> Rom {
    let sizes = [
        (1, 0x100),
        (3, 0x20),
        (0x0E, 0x30),
        (0x14, 0x50),
        (0x15, 0x40),
        (0x60, 0x60),
        (0x14F, 0x10),
        (0x1A0, 0x70),
    ];
    Rom {
        stamp: "98-10-21 04:56:31",
        compressed,
        objects: sizes.map(|(id, size)| (id, vec![0x55; size])).into(),
        actors: vec![
            (0, 2, 1),
            (CHEST, 11, 0x0E),
            (PLANE, 10, 1),
            (0xEE, 7, 0x15),
            (ZELDA, 4, 0x60),
            (0x01E0, 6, 0x0E),
        ],
        scenes: vec![(2, 21, dungeon(2), rooms()), (0x64, 0, dungeon(1), vec![room_of(&[], &[])])],
        extra_rows: 20,
    }
}

#[test]
fn every_byte_order_gives_the_same_files_compressed_or_not() {
    for rom in [hack(false), hack(true), Rom { stamp: "", ..hack(true) }] {
        // The name says nothing about the order.
        let scratch =
            Scratch::with(&[("a.z64", &rom.v64()), ("b.v64", &rom.n64()), ("c", &rom.z64())]);
        for name in ["a.z64", "b.v64", "c"] {
            let documents = Project::open(scratch.path(name)).unwrap().load().documents;
            let paths: Vec<_> = documents.iter().map(|it| it.location.tree_path()).collect();
            assert_eq!(paths[..3], ["bdan_room_0.zroom", "bdan_room_1.zroom", "bdan_scene.zscene"]);
            assert_eq!((paths.len(), &documents[1].original), (5, &rooms()[1]));
        }
        scratch.dzx("verify --strict c").ok();
    }
}

#[test]
fn sizes_and_profiles_are_the_roms() {
    let scratch = Scratch::with(&[("hack.z64", &hack(true).z64())]);
    let rows = scratch.dzx("objects hack.z64 --scene 2 --room 1 --json").ok().json();
    assert_eq!([&rows[0]["used"], &rows[1]["used"]], [&json!(0x240), &json!(0x250)]);
    assert!(
        scratch
            .dzx("objects hack.z64 --stage Jabu-Jabu")
            .stdout
            .contains("sizes from the ROM (ntsc-1.0)")
    );
    let found = findings(&scratch, "hack.z64");
    assert_eq!(found.len(), 2, "{found:?}");
    assert!(found[0].contains("En_Zl3 could leave matrices"));
    assert_eq!(found[1], "missing-object: 0x01E0 needs object_box, which is not loaded in room 1");
}

#[test]
fn a_retail_id_with_another_profile_is_custom_code() {
    let mut rom = hack(false);
    rom.actors[4].1 = 5;
    let run = Scratch::with(&[("hack.z64", &rom.z64())]).dzx("check hack.z64");
    assert!(
        !run.stdout.contains("segment-crash")
            && run.stderr.contains("can describe (in all that was read: En_Zl3)"),
        "{run}"
    );
}

#[test]
fn what_the_rom_lacks_is_reported() {
    let mut rom = hack(false);
    rom.scenes = vec![(0, 0, dungeon(1), vec![room_of(&[0x0E, 0x24], &[CHEST, 0x0037])])];
    let found = findings(&Scratch::with(&[("hack.z64", &rom.z64())]), "hack.z64");
    assert_eq!(
        found,
        [
            "unknown-object: the ROM has no object object_st",
            "unknown-actor: the ROM has no actor En_St"
        ]
    );
}

#[test]
fn a_rom_is_never_written_but_its_changed_files_are() {
    let rom = hack(true).z64();
    let scratch = Scratch::with(&[("hack.z64", &rom)]);
    scratch.dzx("dump hack.z64 -o text").ok();
    scratch.edit("text/bdan_room_0.zroom.ron", "(name: En_Box", "(name: En_Kusa), (name: En_Box");
    for to in ["--in-place", "-o new.z64", "-o new.N64", "-o new.iso"] {
        scratch.dzx(&format!("pack text --into hack.z64 {to}")).fails("the hack's own build");
    }
    scratch.dzx("pack text -o new.z64").fails("the hack's own build");
    scratch.dzx("pack text --into hack.z64 -o mod").ok();
    assert_eq!(
        Vec::from_iter(scratch.files("mod").into_keys()),
        ["bdan_room_0.zroom", "bdan_scene.zscene"]
    );
    assert_eq!(scratch.read("hack.z64"), rom);
    let new = findings(&scratch, "mod --baseline hack.z64");
    assert_eq!(new, ["unknown-actor: the ROM has no actor En_Kusa"]);
}

#[test]
fn other_and_damaged_roms_get_a_clear_error() {
    let rom = hack(true).z64();
    let with = |change: &dyn Fn(&mut Vec<u8>)| {
        let mut bytes = rom.clone();
        change(&mut bytes);
        Scratch::with(&[("a.z64", &bytes)]).dzx("verify a.z64")
    };
    with(&|rom| rom[0x3D] = b'S').fails("Majora's Mask");
    with(&|rom| rom.truncate(0x1100)).fails("no file table");
    with(&|rom| rom.truncate(rom.len() - 0x40)).fails("lies past its end");
    with(&|rom| set_word(rom, 0x1244, 0x7000_0000)).fails("more than the limit");
    // The first room follows the three system files, eight objects and six actors.
    let run = with(&|rom| {
        let stored = word(rom, 0x1200 + 17 * 16 + 8);
        rom[stored] = 0;
    });
    assert!(run.fails("bdan_room_0.zroom: the ROM is damaged").stdout.contains("4 of"));
    Scratch::new().dzx_with_input("list -", &rom).fails("cannot be read from a pipe");
}

#[test]
fn no_damage_to_the_tables_causes_a_panic() {
    let (rom, mut noise, scratch) = (hack(false).z64(), Noise(8), Scratch::new());
    let used: Vec<_> = (0x1200..rom.len())
        .step_by(4)
        .filter(|&at| ![0, 0x4102].contains(&word(&rom, at)))
        .collect();
    let mut opened = 0;
    for _ in 0..40 {
        let mut bytes = rom.clone();
        for _ in 0..12 {
            let value = [0, u32::MAX as usize, noise.below(rom.len()), noise.below(1 << 32)]
                [noise.below(4)];
            set_word(&mut bytes, used[noise.below(used.len())], value);
        }
        scratch.write("a.z64", bytes);
        let options = dzx_core::project::OpenOptions { schemas: Schemas::builtin(), game: None };
        let Ok(source) = Project::open_with(scratch.path("a.z64"), options) else { continue };
        opened += dzx_core::check::run(&source, &Default::default()).unwrap().layouts.len().min(1);
    }
    assert!(opened > 10, "{opened}");
}
