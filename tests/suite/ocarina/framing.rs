//! Scenes and rooms as text, and what an edit does to their bytes.

use dzx_core::{Game, Kind, Layout, Schemas, binary, text};

use crate::build::{
    archive::word,
    ocarina::{Command::*, *},
};

pub fn read(bytes: &[u8]) -> Layout {
    let options = binary::Options { likely_game: Some(Game::OcarinaOfTime), ..Default::default() };
    binary::read(bytes, &options).unwrap()
}

pub fn dump(bytes: &[u8]) -> String {
    text::write(&read(bytes), &text::Options::default())
}

fn pack(text: &str) -> Result<Vec<u8>, String> {
    let packed = text::pack("edited.ron", text, Schemas::builtin());
    packed.map(|packed| packed.bytes).map_err(|error| error.to_string())
}

/// Replaces the first `old` in the text of a file.
#[track_caller]
fn edit(bytes: &[u8], old: &str, new: &str) -> Result<Vec<u8>, String> {
    let text = dump(bytes);
    assert!(text.contains(old), "no {old:?} in\n{text}");
    pack(&text.replacen(old, new, 1))
}

fn count(bytes: &[u8], magic: &str, layer: u8) -> usize {
    let layout = read(bytes);
    layout.chunks()[layout.position(magic, Some(layer)).unwrap()].entries().count()
}

/// The offsets at which `new` differs from `old`, as far as `old` goes.
fn changed(old: &[u8], new: &[u8]) -> Vec<usize> {
    (0..old.len()).filter(|&at| old[at] != new[at]).collect()
}

pub fn village() -> Vec<u8> {
    let main = vec![
        Plain([0x15, 2, 0, 0, 0, 0, 0x13, 0x3C]),
        rooms(2),
        transitions(&[transition(0x0009, 0, 1, 0x0085)]),
        Collision(1),
        spawns(&[[0, 0], [1, 1]]),
        keep(2),
        Paths(vec![2, 0, 1]),
        players(2),
        exits(&[0x00CD, 0xC104, 0x0A52, 0x7FFF]),
        Plain([0x1F, 1, 2, 3, 4, 5, 6, 7]),
    ];
    let adult = vec![Shared(0x04), Shared(0x03), spawns(&[[0, 1]]), players(1), Shared(0x0D)];
    scene(&[main, vec![], adult, vec![]])
}

pub fn house() -> Vec<u8> {
    let placed = actors(&[(CHEST, 0x57C3), (ZELDA, 0x0021), (0x0245, 2)]);
    let main =
        vec![Plain([0x16, 0, 0, 0, 0, 0, 9, 4]), objects(&[0x000E, 0x0060, 0x0224]), placed, Mesh];
    room(&[main, vec![Shared(0x0A), Shared(0x0B), actors(&[(ZELDA, 0)])]])
}

#[test]
fn a_scene_and_a_room_read_as_entries() {
    insta::assert_snapshot!(dump(&village()) + &dump(&house()));
    for bytes in [village(), house()] {
        assert_eq!(pack(&dump(&bytes)).unwrap(), bytes);
        ron::from_str::<ron::Value>(&dump(&bytes)).unwrap();
    }
}

#[test]
fn the_kind_is_told_by_content_and_a_wrong_game_is_named() {
    let named = |game| binary::Options { game, kind: Some(Kind::Room), ..Default::default() };
    let layout = binary::read(&village(), &named(None)).unwrap();
    assert_eq!((layout.game(), layout.kind()), (Game::OcarinaOfTime, Some(Kind::Stage)));
    assert_eq!(layout.oddities(), [""; 0]);

    let error = binary::read(&house(), &named(Some(Game::WindWaker))).unwrap_err();
    assert!(error.to_string().contains("looks like OcarinaOfTime"), "{error}");
    let other = [words(&[1]), b"FILI".to_vec(), words(&[1, 16, 0, 0x1400_0000])].concat();
    let error = binary::read(&other, &named(Some(Game::OcarinaOfTime))).unwrap_err();
    assert!(error.to_string().contains("looks like WindWaker"), "{error}");
    let error = binary::read(&house()[..0x20], &named(Some(Game::OcarinaOfTime))).unwrap_err();
    assert!(error.to_string().contains("no command ends the header"), "{error}");
}

#[test]
fn every_name_stands_for_one_number_and_is_frozen() {
    let frozen = ["room", "scene"].map(|kind| {
        let name = format!("tests/fixtures/format-1/ocarina-of-time-{kind}-names.ron");
        std::fs::read_to_string(crate::repo::path(&name)).unwrap()
    });
    let words = frozen.iter().flat_map(|text| text.split([' ', ')']));
    let words: std::collections::HashSet<_> = words.collect();
    let schema = Schemas::builtin().game(Game::OcarinaOfTime);
    for values in schema.enums() {
        for (number, name, _) in values.values() {
            assert_eq!(values.number_of(name), Some(number), "{name}");
        }
    }
    for values in schema.in_format(1).enums() {
        for (_, name, _) in values.values() {
            assert!(words.contains(name), "{name}");
        }
    }
}

#[test]
fn a_changed_field_changes_only_its_bytes() {
    let new = edit(&house(), "opened_flag: 3", "opened_flag: 4").unwrap();
    let actors = word(&house(), 0x1C) & 0xFF_FFFF;
    assert_eq!((new.len(), changed(&house(), &new)), (house().len(), vec![actors + 15]));
}

#[test]
fn a_list_that_grows_is_appended_and_repointed() {
    let (old, row) = (house(), "(name: 0x0245");
    let new = edit(&old, row, &format!("(name: En_Ba), {row}")).unwrap();
    let was = word(&old, 0x1C) & 0xFF_FFFF;
    assert_eq!(new[0x18..0x20], words(&[0x0104_0000, 0x0300_0000 + old.len() as u32]));
    assert_eq!(new[old.len()..][..32], old[was..][..32]);
    assert_eq!(new[old.len() + 32..][..2], [0x00, 0xDE]);
    assert!(
        changed(&old, &new)
            .iter()
            .all(|it| (0x19..0x20).contains(it) || (was..was + 48).contains(it))
    );

    // Once at the end, it grows where it is.
    let again = edit(&new, row, &format!("(name: En_Bx), {row}")).unwrap();
    assert_eq!((word(&again, 0x1C), again.len()), (word(&new, 0x1C), new.len() + 16));
}

#[test]
fn a_list_that_shrinks_stays_and_zeroes_its_tail() {
    let old = room_of(&[0x0E, 0x60, 0x24], &[]);
    let new = edit(&old, "(object: object_zl2),", "").unwrap();
    let at = word(&old, 0x0C) & 0xFF_FFFF;
    assert_eq!(
        (new.len(), new[9], &new[at..at + 6]),
        (old.len(), 2, &[0, 0x0E, 0, 0x24, 0, 0][..])
    );
}

#[test]
fn editing_a_shared_list_leaves_the_other_layer_alone() {
    let new = edit(&house(), "object_zl2", "object_bxa").unwrap();
    let text = dump(&new);
    assert!(
        text.find("object_bxa") < text.find("layer: 1")
            && text.find("layer: 1") < text.find("object_zl2")
    );
    assert_eq!(changed(&house(), &new), [0x17]);
}

#[test]
fn lists_with_no_count_read_back_as_they_were_written() {
    let old = village();
    let cases = [
        ("SPWN", "(index: 1, player: 1, start_room: 1),", "", 1),
        ("SPWN", "start_room: 1),", "start_room: 1), (player: 0, start_room: 0),", 3),
        ("SPWN", "start_room: 1),", "start_room: 1), (player: 9, start_room: 9),", 3),
        ("EXIT", "ReturnGrotto),", "ReturnGrotto), (entrance: DekuTree_0),", 4),
        ("EXIT", "(index: 2, entrance: ReturnGrotto),", "", 2),
    ];
    for (magic, from, to, expected) in cases {
        assert_eq!(count(&edit(&old, from, to).unwrap(), magic, 0), expected, "{to}");
    }
    let mut layout = read(&old);
    layout.table_or_add("PATH", None).unwrap().remove(2).unwrap();
    let new = binary::write(&layout).unwrap();
    assert_eq!((count(&new, "PATH", 0), count(&new, "PATH", 2)), (2, 3));
}

#[test]
fn a_trailing_zero_is_an_exit_only_if_collision_uses_it() {
    for (used, expected) in [(0, 1), (1, 1), (2, 2)] {
        let bytes = scene(&[vec![rooms(1), exits(&[0x00CD, 0]), Collision(used)]]);
        assert_eq!(count(&bytes, "EXIT", 0), expected);
    }
}

#[test]
fn an_empty_list_does_not_take_the_bytes_of_the_next() {
    let bytes = scene(&[vec![rooms(1), exits(&[]), Paths(vec![]), spawns(&[[0, 0]]), players(1)]]);
    assert_eq!(["EXIT", "PATH", "SPWN"].map(|magic| count(&bytes, magic, 0)), [0, 0, 1]);
}

#[test]
fn the_mesh_makes_way_for_a_longer_main_header() {
    let old = room(&[vec![Mesh]]);
    let mut layout = read(&old);
    layout.table_or_add("OBJS", None).unwrap().add().set("object", "object_zl2").unwrap();
    layout.table_or_add("ACTR", None).unwrap().add_actor("En_Zl3").unwrap();
    let new = binary::write(&layout).unwrap();
    let follow = |at: usize| word(&new, at) & 0xFF_FFFF;
    let (head, table) = (follow(4), follow(follow(4) + 4));
    assert_eq!((word(&new, head), follow(head + 8)), (1 << 16, table + 8));
    assert_eq!((follow(table), new[0x24]), (0x24, 0xDF));
    assert_eq!((count(&new, "OBJS", 0), count(&new, "ACTR", 0)), (1, 1));

    layout.table_or_add("ECHO", None).unwrap().add();
    assert!(
        binary::write(&layout).unwrap_err().to_string().contains("`data` that dzx cannot move")
    );
}

#[test]
fn a_new_layer_gets_a_slot_for_every_layer() {
    let mesh =
        format!("(magic: \"MESH\", layer: 3, entries: [(address: {})]),", word(&house(), 0x24));
    let new = edit(&house(), "    ],\n    size", &format!("{mesh}],\n size")).unwrap();
    let slots = word(&new, 4) & 0xFF_FFFF;
    let present: Vec<_> = (0..19).filter(|slot| word(&new, slots + 4 * slot) != 0).collect();
    assert_eq!((present, count(&new, "MESH", 3), count(&new, "ACTR", 1)), (vec![0, 2], 1, 1));
}

#[test]
fn a_cut_file_does_not_grow_into_the_addresses_that_it_lost() {
    let whole = room(&[vec![actors(&[(CHEST, 0)]), objects(&[1; 16]), Mesh]]);
    let (row, more) = ("(name: En_Box", "(name: En_Kusa), (name: En_Box");
    let error = edit(&whole[..0x50], row, more).unwrap_err();
    assert!(error.contains("MESH: it reaches past the end"), "{error}");
    assert!(edit(&whole[..0x50], "opened_flag: 0", "opened_flag: 1").is_ok());
}

#[test]
fn what_cannot_be_written_is_refused() {
    let many = "(object: 1),".repeat(256);
    let cases = [
        (house(), "(object: 0x0224),", &*many, "the most is 255"),
        (house(), "(echo: 4),", "(echo: 4), (echo: 5)", "holds one entry"),
        (house(), "\"ACTR\", layer: 1", "\"ACTR\", layer: 2", "needs all of its chunks"),
        (house(), "\"ACTR\", layer: 1", "\"ACTR\", layer: 0", "leave `layer` out"),
        (house(), "\"ACTR\", layer: 1", "\"ACTR\", layer: 20", "the last layer is 19"),
        (house(), "(magic: \"ALTH\"", "// ", "finds layers through ALTH"),
        (house(), "\"ECHO\",", "\"ECHO\", order: 1,", "no meaning in this game"),
        (house(), "kind: Room,", "", "say `kind: Stage`"),
        (
            house(),
            "data: [",
            "data: [(at: 0, hex: \"0000\"), (at: 1, hex: \"00\"),",
            "overlaps another",
        ),
        (house(), "data: [", "data: [(at: 0xFFFFFFFF, hex: \"00\"),", "at most 16 MiB"),
        (house(), "En_Zl3", "En_Zl33", "did you mean"),
        (house(), "pos: (10,", "pos: (10.5,", "cannot be 10.5"),
        (village(), "ReturnGrotto", "0x8000", "at most 0x7FFF"),
    ];
    for (bytes, old, new, expected) in cases {
        let error = edit(&bytes, old, new).unwrap_err();
        assert!(error.contains(expected), "{new}: {error}");
    }
}

#[test]
fn a_list_that_moves_away_from_the_slots_uncovers_no_layer() {
    // The commands, one empty slot, two objects, what looks like a slot, and a header for it.
    let commands = [0x1800_0000, 0x0300_0020, 0x0B02_0000, 0x0300_0024, 0x0A00_0000, 0x0300_0038];
    let rest = [0x1400_0000, 0, 0, 0x000E_000F, 0x0300_002C, 0x1400_0000, 0, 0, 0, 0];
    let bytes = words(&[&commands[..], &rest].concat());
    let edited =
        edit(&bytes, "(object: object_box),", "(object: 1), (object: 2), (object: 3),").unwrap();
    assert!(read(&edited).chunks().iter().all(|chunk| chunk.layer().is_none()));
}

#[test]
fn a_cut_list_is_not_completed_with_an_appended_one() {
    // The actors would end 8 bytes past the end of the file.
    let commands = [0x0A00_0000, 0x0300_0024, 0x0B02_0000, 0x0300_0020, 0x0101_0000, 0x0300_0028];
    let bytes = words(&[&commands[..], &[0x1400_0000, 0, 0x000E_000F, 1, 2, 3]].concat());
    let refusal = edit(&bytes, "(object: object_box),", "(object: 1), (object: 2),").unwrap_err();
    assert!(refusal.contains("the file is cut short"), "{refusal}");
}

#[test]
fn an_empty_list_stays_one_when_the_header_grows_over_its_place() {
    let mut layout = dzx_core::binary::read(
        &room(&[vec![objects(&[5]), actors(&[(9, 0)]), Command::Mesh]]),
        &Default::default(),
    )
    .unwrap();
    layout.table_or_add("OBJS", None).unwrap().remove(0).unwrap();
    layout.table_or_add("WIND", None).unwrap().add();
    let bytes = dzx_core::binary::write(&layout).unwrap();
    assert_eq!(bytes.chunks(8).find(|command| command[0] == 0x0B).unwrap()[1..], [0; 7]);
}
