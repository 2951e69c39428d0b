//! A modder's own schemas, laid over the built-in ones.

use dzx_core::{Schemas, binary, text};

use super::{dump, edited};
use crate::{build::layout::*, support::Scratch};

const OWN: &str = r#"Schema(
    format: 1,
    game: WindWaker,
    chunks: [(magic: "WARP", record: "warp", indexed: true)],
    records: [(name: "warp", size: 4, fields: [
        (name: "gate_switch", type: U8, none: 0xFF, refers: [(role: "switch", access: [Reads])]),
        (name: "tint", type: U8, parts: ["r", "g", "b"]),
    ])],
    enums: [(name: "item", values: [(0x07, "Quarter", "")])],
    classes: [
        (name: "d_a_tbox", params: [(name: "glow", mask: 0xF0000000)]),
        (name: "my_statue", title: "Statue", actors: [(name: "Statue")], params: [(name: "pose", mask: 0xF, default: 3)]),
    ],
)"#;

fn modded_room() -> Vec<u8> {
    let actors = [
        actor("takara3", 0xA00F_F000, [0.0; 3], [0, 0, 0x07FF]),
        actor("Statue", 0x12, [0.0; 3], [0; 3]),
    ];
    file(&[room_settings(), table("ACTR", &actors), chunk("WARP", 1, [0xFF, 1, 2, 3])])
}

#[test]
fn own_chunks_actors_fields_and_names_appear_in_dumps_and_pack_back() {
    let schemas = Schemas::with_texts([("own.ron", OWN)]).unwrap();
    let layout =
        binary::read(&modded_room(), &binary::Options { schemas, ..Default::default() }).unwrap();
    let text = text::write(&layout, &Default::default());
    assert_eq!(text::pack("room.ron", &text, schemas).unwrap().bytes, modded_room());
    insta::assert_snapshot!(text);
}

#[test]
fn text_from_before_a_field_was_named_packs_to_the_same_bytes() {
    let schemas = Schemas::with_texts([("own.ron", OWN)]).unwrap();
    assert_eq!(
        text::pack("room.ron", &dump(&modded_room()), schemas).unwrap().bytes,
        modded_room()
    );
}

#[test]
fn the_command_takes_a_folder_by_option_or_variable_however_its_files_were_saved() {
    let saved = format!("\u{FEFF}// Café\r\n{}", OWN.replace('\n', "\r\n").replace("    ", "\t"));
    let scratch = Scratch::with(&[
        ("room.dzr", &modded_room()),
        ("my schemas/deep/OWN.RON", saved.as_bytes()),
        ("my schemas/deep/._OWN.RON", b"\0\x05\x16\x07"),
    ]);
    let by_option = scratch.dzx("dump room.dzr --schemas 'my schemas'").ok().stdout;
    assert!(by_option.contains("glow: 10"));
    let by_variable = scratch
        .command(crate::support::DZX)
        .args(["dump", "room.dzr"])
        .env("DZX_SCHEMAS", "my schemas")
        .output()
        .unwrap();
    assert_eq!(by_variable.stdout, by_option.as_bytes());
    scratch.dzx("dump room.dzr --schemas missing").fails("missing");
}

fn refusal(edits: &[(&str, &str)]) -> String {
    let text = edits.iter().fold(OWN.to_owned(), |text, (old, new)| edited(&text, old, new));
    Schemas::with_texts([("own.ron", &*text)]).unwrap_err().to_string()
}

#[test]
fn every_mistake_of_meaning_is_located_in_one_run() {
    insta::assert_snapshot!(refusal(&[
        ("size: 4", "size: 8"),
        ("role: \"switch\"", "role: \"swich\""),
        ("record: \"warp\"", "record: \"wrap\""),
        ("\"Quarter\"", "\"None\""),
        ("name: \"glow\"", "name: \"item_id\""),
        ("default: 3", "default: 16"),
        ("(name: \"Statue\")", "(name: \"Bk\")"),
    ]));
}

#[test]
fn a_mistake_of_syntax_is_located() {
    insta::assert_snapshot!(
        [refusal(&[("indexed:", "indxed:")]), refusal(&[("format: 1", "format: 9")])].join("\n\n")
    );
}

#[test]
fn built_in_meanings_cannot_be_changed() {
    assert!(
        refusal(&[("magic: \"WARP\"", "magic: \"ACT3\"")])
            .contains("there is already a chunk `ACT3`")
    );
    assert!(refusal(&[("\"Quarter\"", "\"RedRupee\"")]).contains("`RedRupee` names two values"));
    let glow = "(name: \"glow\", mask: 0xF0000000";
    assert!(refusal(&[(glow, &format!("{glow}, default: 3"))]).contains("cannot have a `default`"));
    let again = "(name: \"opened_flag\", mask: 0xF80";
    Schemas::with_texts([("own.ron", &*edited(OWN, glow, again))]).unwrap();
    assert!(refusal(&[(glow, &format!("{again}, none: 31"))]).contains("already has a field"));
}

#[test]
fn what_only_built_in_schemas_can_say_is_refused() {
    assert!(
        refusal(&[("indexed: true", "command: (0x1B, Counted)")]).contains("can be a `command`")
    );
    let table =
        |path| Schemas::with_texts([(path, "[]")]).map(drop).map_err(|error| error.to_string());
    assert_eq!(table("mod/Wind-Waker/Tables/flags.ron"), Ok(()));
    assert!(
        table("mod/wind-waker/tables/rulez.ron").unwrap_err().contains("did you mean `rules`?")
    );
    assert!(table("mod/wind-waker/tables/files.ron").is_err());
}

#[test]
fn lists_cannot_nest_in_a_circle() {
    let list = r#"lists: [(name: "more", record: "warp", count: "gate_switch", offset: "gate_switch")], size: 4"#;
    assert!(refusal(&[("size: 4", list)]).contains("or in a circle"));
}
