//! Any list that can be read comes back byte for byte, and any other is refused with its cause.

use dzx_core::{Schemas, text, verify};

use super::{Dice, door, dump, edited, gift, pack, plain, try_pack, try_read};
use crate::build::{
    events::{
        ACTIONS, ACTORS, Action, EVENTS, Event, FLOATS, PROPERTIES, STRINGS, Value, action, actor,
        changed, event, join, list, tables,
    },
    layout::{poke, word},
};

fn with_words(edits: &[(usize, usize, usize, i32)]) -> Vec<u8> {
    changed(&[door(), gift()], edits)
}

fn beside_door(other: Event) -> Vec<u8> {
    list(&[door(), other])
}

fn with_action(action: Action) -> Vec<u8> {
    beside_door(event("odd", &[(0, 0)], [actor("CAMERA", 2, [action])]))
}

/// Lists in Nintendo's arrangement that say odd things.
fn unusual() -> Vec<(&'static str, Vec<u8>)> {
    let pause = || action("PAUSE");
    let clashing =
        [actor("A.B", 0, [action("C")]), actor("A", 0, [action("B.C"), action("D").after(1, 0)])];
    vec![
        ("no actors", beside_door(event("nobody", &[], []))),
        ("no actions", beside_door(event("idle", &[], [actor("Link", 0, [])]))),
        ("one name twice", beside_door(door())),
        (
            "one actor twice",
            beside_door(event(
                "twins",
                &[(1, 0)],
                [0, 1].map(|_| actor("Bk", 0, [action("WAIT")])),
            )),
        ),
        ("names that run together", beside_door(event("dots", &[(0, 0)], clashing))),
        (
            "names that fill their fields",
            beside_door(event([b'n'; 32], &[(0, 0)], [actor([b'a'; 32], 0, [action([b'c'; 32])])])),
        ),
        (
            "Shift-JIS",
            beside_door(event(
                b"\x83e\x83X",
                &[(0, 0)],
                [actor(b"\x95\x94", 0, [action(b"\x89\xAE\xFF")])],
            )),
        ),
        ("a property twice", with_action(pause().int("Timer", 1).int("Timer", 2).int("timer", 3))),
        ("no values", with_action(pause().with("Fovy", Value::Ints(vec![])))),
        (
            "other types",
            with_action(
                pause()
                    .int("Fovy", 60)
                    .float("Timer", 1.0)
                    .text("Eye", "x")
                    .vector("Trim", [0.0; 3]),
            ),
        ),
        (
            "lists",
            with_action(
                pause()
                    .with("Own", Value::Ints(vec![1, 2, 3]))
                    .with("Eyes", Value::Vectors(vec![[1.0; 3]; 3])),
            ),
        ),
        (
            "odd property names",
            with_action(pause().int("a b.c", 1).int("", 2).int("_41", 3).int("1st", 4)),
        ),
        (
            "empty and long text",
            with_action(
                pause().text("Trim", "").text("Target", [b'x'; 300]).text("Name", b"\xFF\x01"),
            ),
        ),
        ("a text that just fits its room", with_action(pause().text("Trim", [b'x'; 63]))),
        ("a text with no room for its NUL", with_action(pause().text("Trim", [b'x'; 64]))),
        ("type 2", with_words(&[(PROPERTIES, 1, 0x24, 2)])),
        (
            "odd floats",
            with_words(&[(FLOATS, 1, 0, 0x7FA0_0001), (FLOATS, 2, 0, i32::MIN), (FLOATS, 3, 0, 1)]),
        ),
        ("a wait after a blank", with_words(&[(ACTIONS, 2, 0x2C, 3)])),
        ("a wait for another event", with_words(&[(ACTIONS, 5, 0x28, 3)])),
        ("an odd tag", with_words(&[(ACTIONS, 1, 0x20, 9)])),
        ("a shared flag", with_words(&[(ACTIONS, 2, 0x34, 3), (ACTIONS, 1, 0x28, 3)])),
    ]
}

/// Lists that are stored in another way.
fn rearranged() -> Vec<(&'static str, Vec<u8>)> {
    let (both, usual) = (tables(&[door(), gift()], 1), [0, 1, 2, 3, 4, 5, 6]);
    vec![
        ("tables reversed", join(&both, [6, 5, 4, 3, 2, 1, 0], &[])),
        ("padding", join(&both, usual, b"This is padding.")),
        ("bytes in the header", poke(&plain(), 0x3C, &[1, 2, 3, 4])),
        ("flags without properties", join(&tables(&[door(), gift()], 0), usual, &[])),
        (
            "flags from a gap",
            with_words(&[(EVENTS, 1, 0x80, -1), (EVENTS, 1, 0x84, -1), (ACTIONS, 0, 0x34, 9000)]),
        ),
        ("orphans", with_words(&[(EVENTS, 1, 0x7C, 1)])),
        ("a shared actor", with_words(&[(EVENTS, 1, 0x30, 1)])),
        ("a shared string", with_words(&[(PROPERTIES, 5, 0x28, 1), (PROPERTIES, 5, 0x2C, 7)])),
        (
            "work space",
            with_words(&[(EVENTS, 1, 0x98, 7), (ACTORS, 0, 0x38, 7), (PROPERTIES, 0, 0x3C, 7)]),
        ),
        (
            "stale indexes",
            with_words(&[(EVENTS, 1, 0x20, 9), (ACTORS, 2, 0x24, 9), (ACTIONS, 4, 0x24, 9)]),
        ),
        ("bytes after a name", with_words(&[(EVENTS, 1, 8, 0x6F6C_6400)])),
    ]
}

#[track_caller]
fn assert_exact(name: &str, bytes: &[u8]) {
    let layout = try_read(bytes).unwrap();
    for (json, full) in [(false, false), (false, true), (true, true)] {
        let options = text::Options { json, full, ..Default::default() };
        let trip = verify::round_trip(&layout, bytes, Schemas::builtin(), &options);
        assert_eq!(trip.map_err(|it| it.to_string()), Ok(None), "{name}");
    }
}

#[test]
fn nintendos_arrangement_needs_no_notes() {
    for (name, bytes) in unusual().into_iter().chain([("plain", plain()), ("empty", list(&[]))]) {
        assert_exact(name, &bytes);
        assert_eq!(try_read(&bytes).unwrap().oddities(), [""; 0], "{name}");
    }
}

#[test]
fn any_other_arrangement_gets_notes() {
    for (name, bytes) in rearranged().into_iter().chain([("all zeros", vec![0; 0x40])]) {
        assert_exact(name, &bytes);
        assert!(try_read(&bytes).unwrap().oddities().contains(&"shape".into()), "{name}");
    }
    let winditor = join(&tables(&[door(), gift()], 0), [0, 1, 2, 3, 4, 5, 6], &[]);
    assert_eq!(try_read(&winditor).unwrap().oddities(), ["shape", "dense_flags"]);
}

#[test]
fn changing_a_value_changes_only_its_bytes() {
    for (name, bytes) in unusual().into_iter().chain(rearranged()) {
        let at = bytes.windows(4).position(|it| it == 1234.5_f32.to_be_bytes()).unwrap();
        let moved = pack(&edited(&dump(&bytes), "1234.5", "99.25"));
        assert_eq!(moved, poke(&bytes, at, &99.25_f32.to_be_bytes()), "{name}");
    }
}

#[test]
fn an_edit_that_the_notes_cannot_hold_lays_the_list_out_afresh() {
    let mut longer = gift();
    longer.actors[1].actions.push(action("WAIT"));
    let padded = join(&tables(&[door(), gift()], 0), [6, 5, 4, 3, 2, 1, 0], b"padding!");
    let line = "(action: \"GETITEM\", waits: [\"Link.001wait#2\"]),";
    let text = edited(&dump(&padded), line, &format!("{line} (action: \"WAIT\"),"));
    assert_eq!(pack(&text), list(&[door(), longer]));

    // Two properties shared this float, and now differ.
    let shared = with_words(&[(PROPERTIES, 4, 0x28, 3)]);
    let mut wider = door();
    wider.actors[0].actions[0].properties[1].1 = Value::Floats(vec![75.0]);
    assert_eq!(pack(&edited(&dump(&shared), "Fovy: 60.0", "Fovy: 75")), list(&[wider, gift()]));
}

#[test]
fn a_long_list_keeps_its_flags_within_the_games() {
    // Each takes 15 numbers, which makes more than 10,240 in all.
    let bytes = list(&vec![door(); 700]);
    assert_exact("past the last flag", &bytes);
    let text = dump(&bytes);
    let note = text.lines().find(|line| line.contains("shape:")).unwrap();
    let renumbered = pack(&edited(&text, note, ""));
    let actions = &renumbered[0x40 + 700 * (0xB0 + 2 * 0x50)..][..700 * 4 * 0x50];
    assert!(actions.chunks(0x50).all(|row| word(row, 0x34) < 0x2800));
    assert_eq!(dump(&renumbered), edited(&text, &format!("{note}\n"), ""));
}

#[test]
fn damage_is_refused_with_its_cause() {
    let cases = [
        (plain()[..0x30].to_vec(), "within the header"),
        (plain()[..0x300].to_vec(), "counts 10 actions at 0x2e0, but the file has 768 bytes"),
        (poke(&plain(), 0x14, &i32::MAX.to_be_bytes()), "counts 2147483647 actions"),
        (poke(&plain(), 4, &[0xFF; 4]), "counts -1 events"),
        (with_words(&[(EVENTS, 0, 0x7C, 21)]), "\"door\" counts 21 actors"),
        (with_words(&[(EVENTS, 0, 0x30, 4)]), "index 4 of the actors, but there are 4"),
        (with_words(&[(ACTIONS, 1, 0x3C, 0)]), "\"CAMERA\" has actions that loop"),
        (with_words(&[(PROPERTIES, 2, 0x30, 0)]), "\"FIXEDFRM\" has properties that loop"),
        (with_words(&[(PROPERTIES, 0, 0x2C, 0x2000_0000)]), "\"Eye\" takes 1610612736 floats"),
        (with_words(&[(PROPERTIES, 0, 0x24, 5)]), "has the type 5"),
        (with_words(&[(STRINGS, 0, 12, 0x4141_4141)]), "never ends"),
    ];
    for (bytes, cause) in cases {
        let error = try_read(&bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "no {cause:?} in {error:?}");
    }
}

#[test]
fn rows_that_are_shared_without_end_are_refused() {
    let values = action("PAUSE").with("Fovys", Value::Floats(vec![0.0; 2000]));
    let big = event("big", &[], [actor("CAMERA", 2, [values])]);
    let all: Vec<_> = [big].into_iter().chain(vec![event("user", &[], []); 200]).collect();
    let edits = (1..=200).flat_map(|row| [(EVENTS, row, 0x7C, 1), (EVENTS, row, 0x2C, 0)]);
    let error = try_read(&changed(&all, &Vec::from_iter(edits))).unwrap_err();
    assert!(error.to_string().contains("past the limit of 16 MiB"), "{error}");
}

#[test]
fn mutated_bytes_are_exact_or_refused() {
    let (mut dice, mut accepted) = (Dice(18), 0);
    for round in 0..600 {
        let mut bytes = plain();
        for _ in 0..=dice.below(4) {
            let word = [dice.below(12) as i32, -1, dice.below(1 << 31) as i32][dice.below(3)];
            bytes = poke(&bytes, dice.below(bytes.len() / 4) * 4, &word.to_be_bytes());
        }
        if try_read(&bytes).is_ok() {
            assert_exact(&format!("round {round}"), &bytes);
            accepted += 1;
        }
    }
    assert!(accepted > 300, "{accepted}");
}

#[test]
fn mutated_text_packs_to_a_readable_list_or_is_refused() {
    let seeds = [dump(&plain()), dump(&rearranged()[5].1), dump(&unusual()[9].1)];
    let words = [
        "",
        "0",
        "-1",
        "[]",
        "()",
        "\"\"",
        "None",
        "Int(1)",
        "4294967295",
        "\"flag 3\"",
        "(1, 2, 3)",
        "label",
        "#",
    ];
    let (mut dice, mut accepted) = (Dice(81), 0);
    for round in 0..900 {
        let mut pieces: Vec<_> = seeds[round % 3]
            .split_inclusive([' ', ',', '(', ')', '[', ']'])
            .map(String::from)
            .collect();
        let (at, from) = (dice.below(pieces.len()), dice.below(pieces.len()));
        let mark = pieces[at].pop().unwrap();
        pieces[at] =
            [words[dice.below(words.len())].into(), pieces[from].clone()][dice.below(2)].clone();
        pieces[at].push(mark);
        if let Ok(bytes) = try_pack(&pieces.concat()) {
            assert_exact(&format!("round {round}"), &bytes);
            accepted += 1;
        }
    }
    assert!(accepted > 20, "{accepted}");
}
