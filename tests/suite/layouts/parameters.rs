//! Parameters are named bit fields laid over a base.

use dzx_core::{Game, Layout, Schemas, text};

use super::{FULL, dump, edited, pack, refusal, room};
use crate::build::layout::*;

fn placed(entry: &str) -> String {
    room(&format!("(magic: \"ACTR\", entries: [{entry}]),"))
}

/// The parameter word and the three angles that an entry packs to.
#[track_caller]
fn words(entry: &str) -> (u32, [u16; 3]) {
    let file = pack(&placed(entry));
    let entry = entries(&file, "ACTR", 0x20)[0];
    (word(entry, 8), [0x18, 0x1A, 0x1C].map(|at| (word(entry, at) >> 16) as u16))
}

#[test]
fn named_fields_land_in_their_bits() {
    let chest = r#"(name: "takara3", rot: (0x0100, 0x4000, 0), params: (behavior_type: 1, opened_flag: 4, appear_condition_switch: 0x2A, chest_type: 2, room_num: 44, switch_to_set: None, item_id: PieceOfHeart, rest: 0xFF000000))"#;
    assert_eq!(words(chest), (0xFF22_A201, [0x012C, 0x4000, 0x07FF]));
}

#[test]
fn an_omitted_switch_is_none_whether_or_not_a_base_is_given() {
    for entry in [r#"(name: "takara3")"#, r#"(name: "takara3", rot: (0, 1, 0), params: (rest: 0))"#]
    {
        let (params, rot) = words(entry);
        assert_eq!((params >> 12 & 0xFF, rot[2] & 0xFF), (0xFF, 0xFF), "{entry}");
    }
}

#[test]
fn a_plain_word_makes_the_angles_plain_too() {
    assert_eq!(
        words(r#"(name: "takara3", params: 0xFF00FF03, rot: (44, -1, 0x0700))"#),
        (0xFF00_FF03, [44, 0xFFFF, 0x0700])
    );
}

#[test]
fn a_base_bit_under_a_field_is_refused_by_the_fields_name() {
    assert!(
        refusal(&placed(r#"(name: "takara3", params: (rest: 0x80))"#))
            .contains("`rest` sets bits 0x80, which belong to `opened_flag`")
    );
    assert!(
        refusal(&placed(r#"(name: "takara3", rot: (0, 0, 0x100), params: (item_id: 1))"#))
            .contains("`rot.z` sets bits 0x100, which belong to `item_id`")
    );
}

#[test]
fn a_base_bit_never_joins_the_default_of_an_overlapping_field() {
    let text = placed(r#"(name: "LTag0", params: (type: 0, rest: 0x4))"#);
    assert!(refusal(&text).contains("which belong to `disable_switch`"));
}

#[test]
fn turning_an_actor_keeps_its_other_angles() {
    let room = |y| {
        file(&[table(
            "ACTR",
            &[
                actor("takara3", 0, [0.0; 3], [0xAB2C, y, 0x07FF]),
                actor("Ykgr", 0, [0.0; 3], [0x1234, y, 0x4321]),
            ],
        )])
    };
    assert_eq!(pack(&dump(&room(0x1111)).replace("0x1111", "Deg(-90)")), room(0xC000));
}

const OVERLAPPING: &str = r#"Schema(format: 1, game: WindWaker, classes: [(name: "gate", actors: [(name: "Gate"), (name: "Gate2", defaults: [("mode", 2)])], params: [
    (name: "mode", mask: 0x3),
    (name: "timer", mask: 0xFF00, when: [(field: "mode", is: [1])]),
    (name: "key", mask: 0x0FFF00, none: 0xFFF, when: [(field: "mode", is: [2])]),
])])"#;

#[test]
fn of_fields_that_overlap_a_dump_shows_one_and_pack_takes_any_that_agree() {
    let schemas = Schemas::with_texts([("gate.ron", OVERLAPPING)]).unwrap();
    let pack = |entry: &str| text::pack("room.ron", &placed(entry), schemas);
    let shown = |entry: &str| {
        let packed = pack(entry).unwrap();
        let text = text::write(&packed.layout, &FULL);
        assert_eq!(text::pack("room.ron", &text, schemas).unwrap().bytes, packed.bytes);
        text.split("params: (").nth(1).unwrap().split(')').next().unwrap().to_owned()
    };
    let gate = |params: &str| format!("(name: \"Gate\", params: {params})");
    assert_eq!(shown(&gate("0x031201")), "mode: 1, timer: 18, rest: 0x00030000");
    assert_eq!(shown(&gate("0x031202")), "mode: 2, key: 786, rest: 0x00000000");
    assert_eq!(shown(&gate("0x000000")), "mode: 0, timer: 0, rest: 0x00000000");
    assert_eq!(
        shown(&gate("(mode: 2, timer: 0x12, key: 0x312)")),
        "mode: 2, key: 786, rest: 0x00000000"
    );
    assert_eq!(shown(&gate("(mode: 2, rest: 0)")), "mode: 2, key: None, rest: 0x00000000");
    assert_eq!(shown("(name: \"Gate2\")"), "mode: 2, key: None, rest: 0x00000000");
    let clash = pack(&edited(&gate("(timer: 0x12, key: 0x312)"), "0x312", "0x313")).unwrap_err();
    assert!(clash.to_string().contains("`key` and `timer` share bits, and disagree"));
}

#[test]
fn deleting_any_one_parameter_from_a_dump_gives_it_its_default() {
    for (game, magic) in
        [(Game::WindWaker, "ACTR"), (Game::TwilightPrincess, "ACTR"), (Game::SkywardSword, "OBJ ")]
    {
        let schema = Schemas::builtin().game(game);
        let mut layout = Layout::empty(Schemas::builtin(), game, None);
        let table = layout.table_or_add(magic, None).unwrap();
        for actor in schema.classes().flat_map(|class| class.actors.first()) {
            let entry = table.add_actor(&actor.name).unwrap();
            let (entry, record) = (entry.as_entry(), entry.as_entry().record());
            let line = text::write_entry(entry, None, 0, &FULL);
            for field in entry.params() {
                let given = format!("{}: {}, ", field.name(), field.spell(&entry.value(field)));
                let without = line.replacen(&format!("({given}"), "(", 1).replacen(
                    &format!(" {given}"),
                    " ",
                    1,
                );
                assert_ne!(without, line);
                match text::read_entry(&without, record) {
                    Ok(read) => assert!(read.as_entry() == entry, "{without}"),
                    // A wider field that it hid is then left out too, and the base may have its bits.
                    Err(mistakes) => assert!(
                        entry.all_params().len() > entry.params().count()
                            && mistakes[0].message.contains("which belong to"),
                        "{without}"
                    ),
                }
            }
        }
    }
}
