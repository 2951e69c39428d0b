//! What a mistake in layout text looks like to the person who made it.

use dzx_core::{Schemas, text};

use super::{dump, fixtures, pack, refusal, room};

#[test]
fn wrong_values() {
    insta::assert_snapshot!(refusal(&room(
        r#"(magic: "TRES", entries: [
    (name: "takara3", params: (opened_flag: 32, item_id: PeiceOfHeart)),
    (name: "takara_large", pos: (1, 2), rot: (0, 0x10000, 0)),
    (name: "é", pos: (1e39, 0, 0)),
    (name: "takara3", pos: (0, "up", 0), params: (room_num: 1.5, opened_flag: None)),
]),"#
    )));
}

#[test]
fn a_float_that_may_have_been_rounded_is_no_whole_number() {
    assert!(
        refusal(&room("(magic: \"MEMA\", entries: [(size: 16777217.0)])"))
            .contains("`size` cannot be")
    );
}

#[test]
fn wrong_names() {
    insta::assert_snapshot!(refusal(&room(
        r#"(magic: "TRES", entries: [
    (name: "takara3", position: (0, 0, 0), item_id: 1),
    (name: "takara3", params: (item: 1, opened_flag: 1, opened_flag: 2)),
    (name: "Bkk", params: (weapon: 1, is_green: true)),
]),
(magic: "actr", entries: []),
(magic: "ACTR", entrys: []),
(magic: "ACTR", layer: 3, entries: []),
(entries: []),"#
    )));
}

#[test]
fn slips_of_syntax_do_not_hide_later_mistakes() {
    insta::assert_snapshot!(refusal(&room(
        r#"(magic: "ACTR", entries: [
    (name: "Bk" pos: (0, 0, 0)),
    (name: "Bk", pos: (0, 0, 0),
    (name: "Bk")
    (name: “Bk”),
    (name: "Bk),
    (name: "Bk", pos: (12ab, 0, 0)),
    (name: "Bk", set_id: -1),
]),"#
    )));
}

#[test]
fn a_gap_in_an_indexed_table_is_one_mistake() {
    let exits = |indexes: &[&str]| {
        room(&format!(
            "(magic: \"SCLS\", entries: [\n{}]),",
            indexes.iter().map(|index| format!("    ({index}),\n")).collect::<String>()
        ))
    };
    assert_eq!(pack(&exits(&["index: 0", ""])), pack(&exits(&["index: 0", "index: 1"])));
    insta::assert_snapshot!(
        [
            refusal(&exits(&["index: 0", "index: 2", "index: 3"])),
            refusal(&exits(&["index: 0", "", "index: 1"])),
        ]
        .join("\n\n")
    );
}

#[test]
fn texts_that_cannot_be_followed() {
    let texts = [
        String::new(),
        "Layout(format: 9, game: WindWaker, chunks: [(new: 1)])".into(),
        "Layout(format: 1, game: WindWalker, chunks: [])".into(),
        "Layout(game: WindWaker, chunks: [])".into(),
        "Layout(format: 1, game: WindWaker, kind: Map, chunks: [])".into(),
        "Layout(format: 1, game: WindWaker, kind: Room, chunks: [\n(magic: \"ACTR\", entries: [\n".into(),
        room("<<<<<<< HEAD"),
        room("/* open"),
        room("(magic: \"XYZW\", hex: \"ABC\")"),
        room("") + "\nLayout()",
        r#"{"format": 1, "game": "WindWaker", "chunks": [{"magic": "ACTR", "entries": [{"nmae": "Bk"}]}]}"#.into(),
    ];
    insta::assert_snapshot!(texts.map(|text| refusal(&text)).join("\n\n"));
}

#[test]
fn a_field_of_another_case_is_refused() {
    let text = dump(&fixtures::named("twilight-princess-room"));
    let shot = text.lines().find(|line| line.contains("duration")).unwrap();
    let named = shot.replace("duration:", "name: \"a\", duration:");
    assert!(refusal(&text.replace(shot, &named)).contains("this entry has no `name`"));
}

#[test]
fn reading_stops_after_100_mistakes() {
    let report =
        refusal(&room(&format!("(magic: \"ACTR\", entries: [{}])", "(x: 1),\n".repeat(5000))));
    assert_eq!(report.matches("has no field `x`").count(), 100);
    assert!(report.contains("stopped here, after 100 mistakes"));
}

#[test]
fn control_characters_in_the_text_never_reach_the_terminal() {
    let report = refusal(&room(
        "(magic: \"ACTR\", entries: [(\"\x1B[2J\": 1, name: \x1B[31m)]), (magic: b\"\\x1b[2J\")",
    ));
    assert!(!report.contains('\x1B'), "{report:?}");
}

#[test]
fn warnings() {
    let text = room(
        r#"(magic: "ACTR", entries: [
    (name: "bk"),
    (name: "bk"),
    (name: ""),
    (name: "Zzyzx"),
]),
(magic: "SCLS", count: 2, hex: "00"),"#,
    );
    insta::assert_snapshot!(text::pack("room.ron", &text, Schemas::builtin()).unwrap().warnings);
}

#[test]
fn entries_that_the_game_never_reads_or_reads_past_draw_a_warning() {
    let warnings = |chunks: &str| {
        let packed = dzx_core::text::pack("room.ron", &room(chunks), Default::default());
        packed.unwrap().warnings.to_string()
    };
    let first = r#"(magic: "ACTR", label: "a", entries: [(name: "Bk")]),"#;
    let second = r#"(magic: "ACTR", entries: [(name: "Bk")])"#;
    assert!(warnings(&[first, second].concat()).contains("reads only the first ACTR"));
    assert_eq!(warnings(&[first, &second.replace("ACTR", "ACT0")].concat()), "");
    let sharing =
        |count: u8| warnings(&format!(r#"{first}(magic: "ACT0", count: {count}, shares: "a")"#));
    assert_eq!(sharing(1), "");
    assert!(sharing(2).contains("ACT0 has fewer bytes than its count needs"));
}

#[test]
fn a_point_cannot_be_slipped_in_among_those_of_flat_paths() {
    let text = super::dump(&super::fixtures::named("paths-share-points"));
    let points = &text[text.find("\"RPPN\"").unwrap()..];
    let line = points.lines().nth(1).unwrap();
    let doubled = super::edited(&text, line, &format!("{line}\n{line}"));
    assert!(refusal(&doubled).contains("this is entry 1, but it says 0"));
    let scratch = crate::support::Scratch::with(&[("room.ron", text.as_bytes())]);
    let remove = "remove room.ron --where 'chunk = RPPN and index = 0' -n --assume-complete";
    scratch.dzx(remove).fails("finds its points by their offsets");
}
