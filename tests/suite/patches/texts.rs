//! Edits of layout text keep all that they do not concern.

use proptest::prelude::*;

use super::*;
use crate::{
    build::layout::{actor, exit, paths},
    repo,
};

const WRITTEN: &str = r#"// My room.
Layout(format: 1, game: WindWaker, kind: Room, chunks: [
	(magic: "SCLS", entries: [(index: 0, dest_stage: "a"), (index: 1, dest_stage: "b") /* last */]),
	(magic: "RPAT", entries: [
		(points: [
			(pos: (0, 0, 0)), // start
			(pos: (1, 0, 0)), // middle
			(pos: (2, 0, 0))  // end
		]),
	]),
	(magic: "ACTR", entries: [
		// The guard.
		Actor(
			name: "Bk",   // fierce
			pos: (1,2,  3e0),
			params: ( weapon: Machete /* sharp */, path_index: 0 ),
		),
		(name: "Warpmj", params: 0x1, rot: (0, Deg(90), 0)), // raw
		// About the grass.
		(name: "kusax1"), // goes with its line
		(name: "item") // Item
	]),
	(magic: "TRES", entries: []),
	(magic: "ACT1"),
])
"#;

const STEPS: &str = r#"
    Set(where: "name = Bk", new: (pos: (y: By(0.5)), is_green: true, path_index: None)),
    Remove(where: "name = kusax1"),
    Remove(chunk: "SCLS", where: (index: 0)),
    Add(chunk: "SCLS", entry: (dest_stage: "c")),
    Remove(chunk: "RPAT", list: "points", item: 1),
    Add(chunk: "RPAT", list: "points", entry: (pos: (3, 0, 0))),
    Replace(where: "name = item", actor: "Oyashi"),
    Add(chunk: "TRES", entry: (name: "Oyashi")),
    Add(chunk: "ACTR", layer: 1, entry: (name: "Oyashi")),
    Add(chunk: "ACTR", layer: 0, entry: (name: "Oyashi"))"#;

fn edited(name: &str, text: &[u8], steps: &str) -> Vec<u8> {
    let scratch = Scratch::with(&[(name, text), ("mod.ron", patch(steps).as_bytes())]);
    scratch.dzx(&format!("apply {name} mod.ron --in-place --assume-complete")).ok();
    scratch.read(name)
}

#[test]
fn comments_and_spacing_stay() {
    insta::assert_snapshot!(
        String::from_utf8(edited("room.ron", WRITTEN.as_bytes(), STEPS)).unwrap()
    );
}

#[test]
fn line_ends_marks_and_encodings_stay() {
    let plain = String::from_utf8(edited("room.ron", WRITTEN.as_bytes(), STEPS)).unwrap();
    let ways: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for save in ways {
        assert_eq!(edited("room.ron", &save(WRITTEN), STEPS), save(&plain));
    }
    let scratch = Scratch::with(&[("room.ron", &[b"// caf\xE9\n", WRITTEN.as_bytes()].concat())]);
    scratch.dzx("remove room.ron --where 'name = item' --in-place").fails("save it as UTF-8");
}

#[test]
fn json_on_one_line_stays_so() {
    let json = |entries: &str| {
        format!(
            r#"{{"format":1,"game":"WindWaker","chunks":[{{"magic":"ACTR","entries":[{entries}]}}]}}"#
        )
    };
    let old = json(r#"{"name":"Bk","pos":[1,2,3]},{"name":"item"}"#);
    let steps =
        r#"Remove(where: "name = item"), Set(chunk: "ACTR", new: (pos: (z: 4), set_id: 2))"#;
    let new = json(r#"{"name":"Bk","pos":[1,2,4.0], "set_id": 2}"#);
    assert_eq!(String::from_utf8(edited("room.json", old.as_bytes(), steps)).unwrap(), new);
}

#[test]
fn a_moved_entry_takes_its_comments_along() {
    let room = |chunks: &str| {
        format!("Layout(format: 1, game: WindWaker, kind: Room, chunks: [\n{chunks}\n])\n")
    };
    let own = room(
        r#"(magic: "ACTR", entries: [
            (name: "a//b", /* odd */ pos: (0, 0, 0)), // the guard
        ]),
        (magic: "ACT1", entries: [(name: "Pig")]),
        (magic: "ACT2"),"#,
    );
    let other = room("(magic: \"ACTR\", entries: [\n]),");
    for (to, file, comment) in [
        ("layer: 0", "Room0", "// odd; the guard\n"),
        ("layer: 1", "Room0", "/* odd; the guard */"),
        ("layer: 2", "Room0", "// odd; the guard\n"),
        ("room: 1", "Room1", "// odd; the guard\n"),
    ] {
        let steps = patch(&format!(r#"Move(room: 0, chunk: "ACTR", to: ({to}))"#));
        let scratch = Scratch::with(&[
            ("sea/Room0/room.dzr.ron", own.as_bytes()),
            ("sea/Room1/room.dzr.ron", other.as_bytes()),
            ("mod.ron", steps.as_bytes()),
        ]);
        scratch.dzx("apply sea mod.ron --in-place").ok();
        let text = scratch.text(&format!("sea/{file}/room.dzr.ron"));
        assert!(text.contains(comment) && text.matches("guard").count() == 1, "{to}:\n{text}");
    }
}

const EDITS: [&str; 14] = [
    r#"Remove(chunk: "ACTR", nth: 0, count: Any)"#,
    r#"Remove(chunk: "ACTR", nth: 1, count: Any)"#,
    r#"Remove(chunk: "ACTR", count: Any)"#,
    r#"Remove(chunk: "ACTR", nth: 0, count: Any, blank: true)"#,
    r#"Add(chunk: "ACTR", entry: (name: "takara", params: (opened_flag: 1)))"#,
    r#"Add(chunk: "ACTR", before: 0, entry: (name: "Bk"))"#,
    r#"Move(chunk: "ACTR", nth: 0, count: Any, to: (layer: 4))"#,
    r#"Move(chunk: "SCLS", nth: 1, count: Any, to: (), before: 0)"#,
    r#"Replace(chunk: "ACTR", nth: 0, count: Any, actor: "Salvage", new: (salvage_type: 2))"#,
    r#"Set(chunk: "ACTR", count: Any, new: (params: 0xFFFFFF00, pos: By(1, 0, 0)))"#,
    r#"Add(chunk: "SCLS", before: 0, entry: (dest_stage: "new"))"#,
    r#"Add(chunk: "RPAT", entry: (points: [(pos: (5, 5, 5))]))"#,
    r#"Remove(chunk: "RPAT", where: (index: 0), list: "points")"#,
    r#"Add(chunk: "RPAT", where: (index: 0), list: "points", before: 0, entry: ())"#,
];

proptest! {
    #![proptest_config(repo::seeded(16))]

    #[test]
    fn an_edited_dump_is_the_dump_of_the_edited_file(
        edits in prop::collection::vec(prop::sample::select(&EDITS[..]), 1..6),
        json: bool,
    ) {
        let [routes, points] = paths(&[&[ORIGIN, [1.0; 3]]]);
        let placed = [actor("Warpmj", 1, ORIGIN, [0; 3]), actor("item", 0x00FF_FF01, ORIGIN, [0, 0, 0xFF])];
        let room = room_file(&[table("SCLS", &[exit("a", 0, 0), exit("b", 0, 0)]), routes, points, actors(&placed)]);
        let (name, option) = if json { ("room.json", "--json") } else { ("room.ron", "") };
        let dump = |bytes: &[u8]| Scratch::with(&[("room.dzr", bytes)]).dzx(&format!("dump room.dzr --game ww {option}")).ok().stdout;
        let steps = edits.join(",\n");
        let text = String::from_utf8(edited(name, dump(&room).as_bytes(), &steps)).unwrap();
        let binary = edited("room.dzr", &room, &steps);
        let packed = Scratch::with(&[(name, text.as_bytes())]).dzx(&format!("pack {name} -o -")).ok().bytes;
        prop_assert_eq!(&packed, &binary);
        prop_assert!(!json || serde_json::from_str::<serde_json::Value>(&text).is_ok(), "{}", text);
        // Apart from the order of parameters, and the brackets of a list that was emptied.
        let words = |text: &str| {
            let words = text.split(|c: char| !c.is_alphanumeric() && c != '.');
            let mut words: Vec<_> = words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
            words.sort();
            words
        };
        prop_assert_eq!(words(&text), words(&dump(&binary)), "{}", text);
    }
}
