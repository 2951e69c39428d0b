//! Format 1 keeps its meaning beside the current schemas, and its text can be upgraded.

use std::{fmt::Write, fs};

use dzx_core::{
    Game, Schemas,
    layout::EntryBuf,
    schema::{Field, GameSchema},
    text,
};

use super::{dump, edited, fixtures, pack, read};
use crate::{build::layout::*, repo, support::Scratch};

fn old_room(entries: &str) -> String {
    format!(
        "Layout(format: 1, game: WindWaker, kind: Room, chunks: [\n(magic: \"TGDR\", entries: [\n{entries}\n]),\n])\n"
    )
}

/// The first entry of a text's `TGDR`: its parameter word and its z angle.
fn door_words(text: &str, schemas: Schemas) -> (u32, u32) {
    let packed = text::pack("room.ron", text, schemas).unwrap_or_else(|error| panic!("{error}"));
    let door = entries(&packed.bytes, "TGDR", 0x24)[0];
    (word(door, 8), word(door, 0x1C) >> 16)
}

/// All that decides bytes, with no documentation.
fn meaning(schema: &'static GameSchema) -> Vec<String> {
    let describe = |fields: &[Field]| {
        let mut text = String::new();
        for field in fields.iter().flat_map(Field::scalars) {
            let place = (field.name(), field.bytes(), field.mask(), field.none(), field.allowed());
            write!(text, "{place:?}").unwrap();
            let mut tests: Vec<_> = field.conditions().collect();
            for it in field.references() {
                assert!(!(it.current_room || it.optional || it.shared), "a later key in {place:?}");
                let flags = (&it.access, &it.run_field, it.run, it.offset, it.save_slot);
                write!(text, "{:?}", (&it.role, &it.actors, it.below, &it.room_field, flags))
                    .unwrap();
                tests.extend(&it.when);
            }
            tests.iter().for_each(|test| write!(text, "{test};").unwrap());
        }
        text
    };
    let mut lines = Vec::new();
    for record in schema.records() {
        let default = EntryBuf::new(record);
        lines.push(format!(
            "{} {} {:?}",
            record.name(),
            describe(record.fields()),
            default.as_entry().bytes()
        ));
        for class in schema.classes().filter(|_| record.places_actors()) {
            lines.push(format!(
                "{} {:?} {}",
                class.name,
                class.category,
                describe(record.params_of(&class.name))
            ));
            for actor in &class.actors {
                let mut entry = default.clone();
                _ = entry.as_mut().set_actor(&actor.name);
                lines.push(format!(
                    "{} {:?} {:?}",
                    actor.name,
                    actor.placed_in,
                    entry.as_entry().bytes()
                ));
            }
        }
    }
    for values in schema.enums() {
        lines.extend(values.values().map(|it| format!("{} {} {}", values.name(), it.0, it.1)));
    }
    let stages = schema.stages().iter();
    lines.extend(
        stages.map(|it| {
            format!("{:?}", (&it.name, &it.title, it.save_slot, it.unused, it.room_count))
        }),
    );
    lines.sort();
    lines
}

/// Format 1 shares the items in `unchanged.ron` with the current schemas, so this guards them.
#[test]
fn format_1_means_what_it_did() {
    let digests = Game::ALL.map(|game| {
        let text = meaning(Schemas::builtin().game(game).in_format(1)).concat();
        let fnv = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        text.bytes().fold(0x811C_9DC5, fnv)
    });
    assert_eq!(
        digests,
        [926_532_632, 3_130_629_282, 113_347_408, 2_046_300_125],
        "copy the item as it was to format-1/schema.ron"
    );
}

#[test]
fn an_old_name_is_read_and_then_viewed_under_the_new_one() {
    let old = old_room(r#"(name: "door10", params: (switch_1: 0x21))"#);
    let parsed = text::read("room.ron", &old, Schemas::builtin()).unwrap();
    let door = parsed.layout.entries().next().unwrap().2;
    assert_eq!((parsed.format, door.number_named("front_switch")), (1, Some(0x21)));
    assert!(
        super::refusal(&edited(&old, "format: 1", "format: 2")).contains("no field `switch_1`")
    );
}

#[test]
fn an_edit_leaves_old_text_in_its_format() {
    let old = old_room(r#"(name: "door10", params: (switch_1: 0x21)), // mine"#);
    let mut layout = text::read("room.ron", &old, Schemas::builtin()).unwrap().layout;
    let doors = layout.table_or_add("TGDR", None).unwrap();
    doors.entry_mut(0).unwrap().set("front_switch", 0x22).unwrap().set("variant", 3).unwrap();
    let updated = String::from_utf8(text::update(old.as_bytes(), &layout).unwrap()).unwrap();
    assert_eq!(updated, edited(&old, "0x21", "0x22, arg_1: 3"));
}

/// It takes a parameter's, an enum's and a record's name that format 2 has built in, and tests and
/// annotates parameters that format 2 has renamed.
const TAKES_NAMES: &str = r#"Schema(format: 1, game: WindWaker,
    enums: [(name: "akabe_scale_mode", values: [(9, "Mine", "")])],
    records: [(name: "early_event", size: 2, fields: [(name: "mine", type: U16)])],
    chunks: [(magic: "MINE", record: "early_event")],
    classes: [(name: "d_a_door10", params: [
        (name: "variant", mask: 0xF0000000, values: "akabe_scale_mode", when: [(field: "switch_1", is: [5])]),
        (name: "switch_2", mask: 0x0FF00000, doc: "My words."),
    ])],
)"#;

#[test]
fn an_old_schema_keeps_names_that_are_now_built_in() {
    let schemas = Schemas::with_texts([("own.ron", TAKES_NAMES)]).unwrap();
    let schema = schemas.game(Game::WindWaker);
    assert_eq!(schema.mistakes(), [""; 0]);
    let old = old_room(r#"(name: "door10", params: (variant: Mine, switch_1: 5, arg_1: 7))"#);
    assert_eq!(door_words(&old, schemas), (0x9FFF_F005, 0x073F));

    let new = text::upgrade("", old.as_bytes(), schemas).unwrap().unwrap();
    let new = String::from_utf8(new).unwrap();
    assert!(new.contains("(variant: Mine,") && new.contains("builtin_variant: 7"), "{new}");
    assert_eq!(door_words(&new, schemas), (0x9FFF_F005, 0x073F));

    let layout = text::read("", &new, schemas).unwrap().layout;
    let door = layout.entries().next().unwrap().2;
    assert!(door.means(door.field("variant").unwrap()));
    assert_eq!(door.field("back_switch").unwrap().doc(), "My words.");
    assert_eq!(schema.enum_named("akabe_scale_mode").unwrap().number_of("Mine"), None);
    let mine = schema.chunks().find(|chunk| chunk.base() == "MINE").unwrap();
    assert_eq!(mine.records()[0].size(), 2);

    let current = edited(TAKES_NAMES, "format: 1", "format: 2");
    let refusal = Schemas::with_texts([("own.ron", &*current)]).unwrap_err().to_string();
    assert!(refusal.contains("already has a field `variant`"), "{refusal}");
}

#[test]
fn a_current_schema_serves_old_text_and_changes_none_of_it() {
    let own = r#"Schema(format: 2, game: WindWaker, classes: [(name: "d_a_door10", params: [
        (name: "glow", mask: 0xC0000000), (name: "arg_1", mask: 0x30000000),
    ])])"#;
    let schemas = Schemas::with_texts([("own.ron", own)]).unwrap();
    let old = old_room(r#"(name: "door10", params: (glow: 2, arg_1: 1))"#);
    assert_eq!(door_words(&old, schemas), (0x8FFF_F0FF, 0x013F));
}

#[test]
fn the_same_files_are_loaded_once() {
    let load = |text: &str| Schemas::with_texts([("own.ron", text)]).unwrap().game(Game::WindWaker);
    let again = TAKES_NAMES.to_owned();
    assert!(std::ptr::eq(load(TAKES_NAMES), load(&again)));
    assert!(!std::ptr::eq(load(TAKES_NAMES), load(&edited(TAKES_NAMES, "Mine", "Ours"))));
}

#[track_caller]
fn upgraded(old: &str) -> String {
    let new = text::upgrade("room.ron", old.as_bytes(), Schemas::builtin());
    let new = String::from_utf8(new.unwrap_or_else(|error| panic!("{error}")).unwrap()).unwrap();
    assert_eq!(pack(&new), pack(old));
    assert_eq!(text::upgrade("", new.as_bytes(), Schemas::builtin()), Ok(None));
    new
}

#[test]
fn every_frozen_text_upgrades_to_the_same_bytes() {
    let files = fs::read_dir(repo::path("tests/fixtures/format-1")).unwrap();
    for path in files.map(|it| it.unwrap().path()).filter(|path| path.is_file()) {
        let text = fs::read_to_string(&path).unwrap();
        upgraded(text.split("/* bytes").next().unwrap());
    }
}

#[test]
fn an_untouched_dump_upgrades_to_a_fresh_one() {
    for name in
        ["wind-waker-room", "twilight-princess-room", "skyward-sword-room", "bodies-reordered"]
    {
        let bytes = fixtures::named(name);
        let mut layout = read(&bytes);
        layout.set_format(1);
        assert_eq!(upgraded(&text::write(&layout, &Default::default())), dump(&bytes), "{name}");
    }
}

#[test]
fn an_upgrade_keeps_comments_spelling_and_encoding() {
    let old = old_room(
        "// The way out.\n(name: \"door10\", pos: (1, 2, 3), params: (\n    switch_1: 0x21, // opened by the torch\n    event_index: 3, // fanfare\n)),\n(NAME: \"door10\", params: 7, rot: (0, Deg(90), 0)), // plain\n(name: \"door10\", params: 7, rot: (0, 90.0, 0)),\n(name: \"bonbori\", params: (\n    rest: 0, // unlit\n), rot: (0, 90.0, 0)),",
    );
    let new = upgraded(&old);
    insta::assert_snapshot!(new);

    let utf16 = |text: &str| -> Vec<u8> {
        let text = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    assert_eq!(text::upgrade("", &utf16(&old), Schemas::builtin()), Ok(Some(utf16(&new))));
    let garbled = [b"// caf\xE9\n", old.as_bytes()].concat();
    let refusal = text::upgrade("", &garbled, Schemas::builtin()).unwrap_err();
    assert!(refusal.to_string().contains("cannot be upgraded"));
}

#[test]
fn the_command_upgrades_a_whole_tree_or_nothing() {
    let old = old_room(r#"(name: "door10", params: (switch_1: 0x21)), // mine"#);
    let patch = "Patch(format: 1, game: WindWaker, steps: [])";
    let scratch = Scratch::with(&[
        ("mod/Cove/Room0.arc/dzr/room.dzr.ron", old.as_bytes()),
        ("mod/Cove/Room1.arc/dzr/room.dzr.ron", edited(&old, "switch_1", "switch_9").as_bytes()),
        ("mod/Cove/Room2.arc/dzr/room.dzr", &pack(&old)),
        ("mod/patch.ron", patch.as_bytes()),
    ]);
    let before = scratch.files("mod");
    scratch.dzx("upgrade mod").fails("no field `switch_9`");
    assert_eq!(scratch.files("mod"), before);

    scratch.edit("mod/Cove/Room1.arc/dzr/room.dzr.ron", "switch_9", "switch_1");
    assert_eq!(scratch.dzx("upgrade mod -n").ok().stdout.lines().count(), 2);
    assert_eq!(scratch.text("mod/Cove/Room0.arc/dzr/room.dzr.ron"), old);
    assert_eq!(scratch.dzx("upgrade mod").ok().stdout, "upgraded 2 files to format 2\n");
    assert_eq!(scratch.text("mod/Cove/Room1.arc/dzr/room.dzr.ron"), upgraded(&old));
    for path in ["mod", "mod/patch.ron"] {
        assert!(scratch.dzx(&format!("upgrade {path}")).ok().stdout.contains("stay valid"));
    }
    assert_eq!((scratch.text("mod/patch.ron"), scratch.files("mod").len()), (patch.into(), 4));
}
