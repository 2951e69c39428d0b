//! A dump leaves out what says nothing, and is plain ASCII.

use dzx_core::{Game, Layout, Schemas, Value, binary, diff::Diff, text};

use super::{FULL, dump, fixtures, pack, read};
use crate::{build::layout::*, support::Scratch};

const LAMP: &str = r#"Schema(format: 2, game: WindWaker, classes: [(name: "lamp", title: "Lampe à huile", default_rest: [0xF0000000],
    actors: [(name: "MyLamp"), (name: "MyLamp2", defaults: [("lit", 1)])], params: [
    (name: "kind", mask: 0x3),
    (name: "lit", mask: 0x4, show: Bool),
    (name: "unused", mask: 0xF0, default: 0xF),
    (name: "timer", mask: 0xFF00, when: [(field: "kind", is: [1])]),
    (name: "switch", word: "rot.z", mask: 0xFF, none: 0xFF),
])])"#;

#[test]
fn only_what_says_something_is_written() {
    let schemas = Schemas::with_texts([("lamp.ron", LAMP)]).unwrap();
    let line = |name: &str, params, rot| {
        let bytes = file(&[room_settings(), table("ACTR", &[actor(name, params, [1.0; 3], rot)])]);
        let layout = binary::read(&bytes, &binary::Options { schemas, ..Default::default() });
        let text = text::write(&layout.unwrap(), &Default::default());
        assert_eq!(text::pack("", &text, schemas).unwrap().bytes, bytes);
        let rest = text.split_once(&format!("(name: {name:?}, pos: (1.0, 1.0, 1.0), ")).unwrap().1;
        rest.split_once("), // Lampe \\u{e0} huile\n").unwrap().0.to_owned()
    };
    assert_eq!(line("MyLamp", 0xF000_00F0, [0, 0, 0xFF]), "params: (kind: 0)");
    assert_eq!(line("MyLamp", 0xF000_00F1, [0, 0, 3]), "params: (kind: 1, timer: 0, switch: 3)");
    assert_eq!(line("MyLamp2", 0xF000_00F0, [0, 0, 0xFF]), "params: (kind: 0, lit: false)");
    assert_eq!(
        line("MyLamp", 0x0000_0204, [0, 0x4000, 0xFF]),
        "rot: (0, 0x4000, 0), params: (kind: 0, lit: true, unused: 0, timer: 2, rest: 0x00000000)"
    );
}

/// Each actor with its defaults, with each parameter in turn flipped, and with seeded noise.
#[test]
fn every_actor_comes_back_from_a_short_dump() {
    let mut seed = 1_u64;
    let mut random = move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 32) as i64
    };
    for game in Game::ALL {
        let mut layout = Layout::empty(Schemas::builtin(), game, None);
        let magic = if game == Game::SkywardSword { "OBJ " } else { "ACTR" };
        let table = layout.table_or_add(magic, None).unwrap();
        let record = table.record();
        for class in Schemas::builtin().game(game).classes() {
            class.actors.iter().for_each(|actor| _ = table.add_actor(&actor.name).unwrap());
            let Some(actor) = class.actors.first() else { continue };
            let words =
                ["params", "rot"].into_iter().flat_map(|it| record.field(it).unwrap().scalars());
            for field in words.chain(record.params_of(&class.name)) {
                let mut entry = table.add_actor(&actor.name).unwrap();
                let flipped = entry.as_entry().number(field).unwrap() ^ 1 << (random() % 32);
                for number in [0, 1, random() & 0xFF, random() & 0xFFFF, flipped] {
                    _ = entry.set_field(field, &Value::Int(number));
                }
            }
        }
        for entry in table.entries() {
            let line = text::write_entry(entry, None, 0, &Default::default());
            let read =
                text::read_entry(&line, record).unwrap_or_else(|it| panic!("{line}: {it:?}"));
            assert!(read.as_entry() == entry, "{line}");
        }
    }
}

#[test]
fn full_and_json_dumps_hold_every_field() {
    let bytes = fixtures::named("wind-waker-room");
    let scratch = Scratch::with(&[("room.dzr", &bytes)]);
    let [short, full, json] =
        ["", " --full", " --json"].map(|it| scratch.dzx(&format!("dump room.dzr{it}")).ok().stdout);
    assert_eq!(full, text::write(&read(&bytes), &FULL));
    for quiet in ["set_id", "unused", "switch_to_set"] {
        assert!(!short.contains(quiet) && full.contains(quiet) && json.contains(quiet), "{quiet}");
    }
    assert_eq!([pack(&short), pack(&full), pack(&json)], [&bytes; 3].map(Vec::clone));
}

#[test]
fn dumps_and_patches_are_ascii() {
    for (name, bytes) in fixtures::all() {
        let json = text::write(&read(&bytes), &text::Options { json: true, ..FULL });
        assert!(dump(&bytes).is_ascii() && json.is_ascii(), "{name}");
    }
    let japanese = file(&[table("ACTR", &[actor(b"\x82\xA0", 0, [0.0; 3], [0; 3])])]);
    assert!(dump(&japanese).contains(r#""\u{3042}""#));
    let (old, new) = (read(&file(&[table("ACTR", &[])])), read(&japanese));
    let printed = Diff::between(&old, &new).to_patch(&old, &new).unwrap().to_string();
    assert!(printed.is_ascii() && printed.contains(r"\u{3042}"), "{printed}");
}
