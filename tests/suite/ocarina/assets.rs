//! The bytes of a scene or room that are not layout survive every edit.

use dzx_core::{Kind, Layout, Schemas, binary, text};

use super::framing::{dump, house, read, village};
use crate::{
    build::{
        archive::word,
        ocarina::{Command::*, *},
    },
    support::Scratch,
};

const TWO: [(u16, u16); 2] = [(0x000A, 1), (0x000A, 2)];

fn bytes(layout: &Layout) -> Vec<u8> {
    binary::write(layout).unwrap()
}

fn packed(text: &str) -> Layout {
    text::pack("room.ron", text, Schemas::builtin()).unwrap_or_else(|it| panic!("{it}")).layout
}

fn without_last(mut layout: Layout, magic: &str) -> Layout {
    let table = layout.table_or_add(magic, None).unwrap();
    table.remove(table.len() - 1).unwrap();
    layout
}

fn overruns(layout: &Layout) -> Vec<(usize, usize, String)> {
    binary::overruns(layout, &bytes(layout))
        .into_iter()
        .map(|it| (it.chunk, it.index, it.into))
        .collect()
}

/// The first command's count is one too high.
fn miscounted(mut file: Vec<u8>) -> Vec<u8> {
    file[1] += 1;
    file
}

#[test]
fn removing_an_entry_that_lies_on_other_data_leaves_that_data() {
    // Vertices follow the actors, and only a display list points at them.
    let mut drawn = room(&[vec![actors(&TWO)]]);
    let vertices = drawn.len();
    drawn.extend([7; 32]);
    drawn.extend(words(&[0x0100_2004, 0x0300_0000 | vertices as u32, 0xDF00_0000, 0]));
    let cases = [
        (room(&[vec![actors(&TWO), Mesh]]), "ACTR", 2, "MESH"),
        (room(&[vec![actors(&[]), Mesh]]), "ACTR", 0, "MESH"),
        (room(&[vec![objects(&[1, 2]), Mesh]]), "OBJS", 2, "MESH"),
        (room(&[vec![objects(&[1, 2]), actors(&TWO), Mesh]]), "OBJS", 2, "ACTR"),
        (scene(&[vec![players(1), Collision(0), rooms(1)]]), "PLYR", 1, "COLL"),
        (drawn, "ACTR", 2, "MESH"),
    ];
    for (sound, magic, index, other) in cases {
        assert_eq!(overruns(&read(&sound)), []);
        let broken = miscounted(sound.clone());
        for layout in [read(&broken), packed(&dump(&broken))] {
            assert_eq!(overruns(&layout), [(0, index, format!("the data of {other}"))]);
            assert_eq!(bytes(&layout), broken);
            assert_eq!(bytes(&without_last(layout, magic)), sound, "{magic} into {other}");
        }
    }
    assert_eq!([overruns(&read(&house())), overruns(&read(&village()))], [[], []]);
}

/// Format 1 dumps hold the start of the mesh only as the last actor.
#[test]
fn an_older_text_gains_the_data_that_its_last_entry_hid() {
    let old = r#"Layout(format: 1, game: OcarinaOfTime, kind: Room, chunks: [
        (magic: "ACTR", at: 0x18, entries: [
            (name: 0x0001, pos: (0, 0x0300, 0x0024), rot: (0x0300, 0x002C, 0x0300), params: 0x002C),
        ]),
        (magic: "MESH", entries: [(address: 0x03000018)]),
    ], size: 0x40, data: [(at: 0x28, hex: "00000000DF000000")])"#;
    let edited = without_last(packed(old), "ACTR");
    let saved = text::update(old.as_bytes(), &edited).unwrap();
    assert_eq!(bytes(&packed(&text::decode(&saved))), room(&[vec![actors(&[]), Mesh]]));
}

#[test]
fn text_packed_into_a_room_exported_again_leaves_its_mesh() {
    let mut text = packed(&dump(&room(&[vec![actors(&TWO), Mesh]])));
    text.table_or_add("ACTR", None).unwrap().add_actor("En_Kusa").unwrap();
    let mut exported = room(&[vec![Mesh, actors(&TWO[..1])]]);
    let size = exported.len();
    exported.extend([0xAB; 32]);

    let target = read(&exported);
    assert!(binary::assets_differ(&text, &target));
    let merged = bytes(&binary::with_assets_of(&text, &target).unwrap().unwrap());
    let mesh = 0x18..0x18 + 28;
    assert_eq!((word(&merged, 12), &merged[mesh.clone()]), (0x0300_0018, &exported[mesh]));
    assert_eq!(merged[size..size + 32], [0xAB; 32]);
    let merged = read(&merged);
    assert_eq!(merged.chunk("ACTR").unwrap().table(), text.chunk("ACTR").unwrap().table());
    assert!(!binary::assets_differ(&merged, &target));

    let with_cutscene = read(&room(&[vec![Mesh, List(0x17, 0, vec![1; 8])]]));
    for (text, target) in [(&text, &with_cutscene), (&with_cutscene, &target)] {
        let refusal = binary::with_assets_of(text, target).unwrap_err().to_string();
        assert!(refusal.contains("has a CUTS"), "{refusal}");
    }
}

#[test]
fn pack_into_never_brings_an_old_mesh_back() {
    let old = room(&[vec![actors(&TWO), Mesh]]);
    let exported = [room(&[vec![actors(&TWO), Mesh]]), vec![0xAB; 32]].concat();
    let scratch = Scratch::with(&[("room_0.zroom", &exported)]);
    scratch.write("old.ron", dump(&old));
    let run = scratch.dzx("pack old.ron --into room_0.zroom --in-place").ok();
    assert!(run.stderr.contains("keeps its own mesh"), "{run}");
    assert_eq!(scratch.read("room_0.zroom"), exported);

    scratch.write("old.ron", text::write(&without_last(read(&old), "ACTR"), &Default::default()));
    scratch.dzx("pack old.ron --into room_0.zroom --in-place").ok();
    assert_eq!(scratch.read("room_0.zroom"), bytes(&without_last(read(&exported), "ACTR")));

    scratch.write("room_0.zroom", room(&[vec![Mesh, List(0x17, 0, vec![1; 8])]]));
    scratch.dzx("pack old.ron --into room_0.zroom --in-place").fails("has a CUTS");
}

#[test]
fn a_file_is_named_by_its_extension_unless_it_is_a_layout() {
    let scratch = Scratch::with(&[("a.zobj", &[0; 64]), ("b.zobj", &house())]);
    scratch.write("a.c", "/* A room */ SceneCmd commands[];");
    scratch.write("c.ZOBJ", [0; 64]);
    scratch.dzx("dump a.zobj").fails("this is an Ocarina of Time object, not a layout");
    scratch.dzx("list a.c").fails("this is C source");
    scratch.dzx("dump c.ZOBJ").fails("this is an Ocarina of Time object");
    scratch.dzx("dump b.zobj").ok();
}

#[test]
fn no_edit_of_the_layout_counts_as_a_change_of_assets() {
    let tight = room(&[vec![Mesh, actors(&TWO)]]);
    let edits = [
        (house(), "ACTR"),
        (house(), "OBJS"),
        (village(), "EXIT"),
        (village(), "SPWN"),
        (village(), "PATH"),
        (tight, "WIND"),
    ];
    for (file, magic) in edits {
        let (old, mut grown) = (read(&file), read(&file));
        grown.table_or_add(magic, None).unwrap().add();
        let shrunk = old.chunk(magic).map(|_| without_last(old.clone(), magic));
        for new in shrunk.into_iter().chain([grown]).map(|it| read(&bytes(&it))) {
            assert!(!binary::assets_differ(&old, &new), "{magic}");
            assert!(binary::with_assets_of(&old, &new).unwrap().is_none());
        }
    }
    let mut repainted = house();
    *repainted.iter_mut().find(|byte| **byte == 0xDF).unwrap() = 0xE7;
    assert!(binary::assets_differ(&read(&house()), &read(&repainted)));
}

#[test]
fn a_room_that_is_only_a_mesh_is_exact_and_takes_no_command() {
    let bare = words(&[1 << 16, 0x0300_000C, 0x0300_0014, 0x0300_0018, 0, 0, 0xDF << 24, 0]);
    let mut layout = binary::read(&bare, &Default::default()).unwrap();
    assert_eq!((layout.kind(), layout.chunks().len()), (Some(Kind::Room), 0));
    assert_eq!(bytes(&packed(&dump(&bare))), bare);
    layout.add_chunk("ACTR", None).unwrap();
    assert!(binary::write(&layout).is_err());
}

#[test]
fn a_header_whose_end_has_stray_bytes_takes_a_new_command() {
    let mut file = room(&[vec![Mesh]]);
    file[9] = 1;
    let mut layout = read(&file);
    layout.table_or_add("ACTR", None).unwrap().add_actor("En_Kusa").unwrap();
    let file = bytes(&layout);
    assert_eq!([file[0], file[8], file[16], file[17]], [0x0A, 0x01, 0x14, 0x01]);
}
