//! Text as people and their tools save it packs to the same bytes.

use dzx_core::{Value, text};

use super::{dump, edited, fixtures, pack, read};

#[test]
fn spacing_comments_case_and_encoding_change_nothing() {
    let bytes = fixtures::named("wind-waker-room");
    let clean = dump(&bytes);
    let variants = [
        format!("\u{FEFF}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("    ", "\t").replace('\n', " \n\n"),
        clean.replace(", ", "\u{A0},\n").replace(": ", " /* é /* nested */ */ : "),
        clean.replace("// ", "// (\"["),
        format!("// Café\n#![enable(implicit_some)]\n{}", clean.trim_start_matches("Layout")),
        clean
            .replace("name:", "Name:")
            .replace("None", "none")
            .replace("WindWaker", "windwaker")
            .replace("PieceOfHeart", "PIECEOFHEART")
            .replace("0x", "0X"),
        edited(&clean, "(name: \"Bk\"", "Actor(r#name: r#\"Bk\"#"),
        edited(&clean, "(1234.5, 0.0, -50.0)", "[+1_234.50, 0x0, -5e1,]"),
        edited(&clean, "spawn_id: 1", "spawn_id: Some(0b1)"),
        edited(&clean, "0x4000", "Deg(90.0)"),
        edited(&edited(&clean, "format: 2", "format: 2.0"), "index: 0", "index: 0.0"),
        edited(&clean, "\"sea\"", "\"s\\u{65}a\""),
    ];
    for text in variants {
        assert!(text != clean && text::is_text(text.as_bytes()), "{text}");
        assert_eq!(pack(&text), bytes, "{text}");
    }
    let utf16: Vec<u8> =
        format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(pack(&text::decode(&utf16)), bytes);
    assert!(super::refusal(&text::decode(&utf16[2..])).contains("save it as UTF-8"));
    assert_eq!(pack(&text::decode(&[b"// caf\xE9\n", clean.as_bytes()].concat())), bytes);
}

#[test]
fn json_survives_tools_that_sort_keys_and_reprint_numbers() {
    for (name, bytes) in fixtures::all() {
        let text = text::write(
            &read(&bytes),
            &text::Options { json: true, raw_params: false, full: false },
        );
        let mut json: serde_json::Value = serde_json::from_str(&text).unwrap();
        json.sort_all_objects();
        assert_eq!(pack(&json.to_string().replace(".0,", ",")), bytes, "{name}");
        assert_eq!(pack(&format!("{json:#}")), bytes, "{name}");
    }
}

#[test]
fn what_steers_the_entries_may_follow_them() {
    let bytes = fixtures::named("hd-lighting");
    let text = dump(&bytes)
        .replace("size: 0x6C, ", "")
        .replace("]),\n        (magic: \"Virt\"", "], size: 0x6C),\n(magic: \"Virt\"");
    assert_eq!(pack(&text), bytes);
}

#[test]
fn values_read_as_they_print() {
    let floats = [
        0x15AE_43FD,
        1,
        0x8000_0000,
        0x7FA0_0001,
        0xFF80_0000,
        0x4B80_0000,
        0x4F00_0000,
        0x5A0E_1BCA,
    ]
    .map(|bits| Value::Float(f32::from_bits(bits)));
    let others = [
        Value::None,
        true.into(),
        (-7).into(),
        "a\"\\テ".into(),
        Value::Bytes(b"\0\xFF'\"".into()),
        Value::Degrees(22.5),
        [1, 2].into(),
    ];
    for value in floats.into_iter().chain(others) {
        assert_eq!(text::read_value(&value.to_string()), Ok(value.clone()));
    }
}

#[test]
fn line_ends_change_neither_a_schema_nor_the_line_of_a_mistake() {
    for end in ["\n", "\r\n", "\r"] {
        let schema = |last: &str| {
            let text = ["// Mine", "Schema(format: 2,", "game: WindWaker, // too", last].join(end);
            dzx_core::Schemas::with_texts([("own.ron", &*text)])
        };
        schema(")").unwrap();
        assert!(schema("oops)").unwrap_err().to_string().contains("own.ron:4:1"), "{end:?}");
        let report = super::refusal(&super::room("// none\n(oops: 1)").replace('\n', end));
        assert!(report.contains("room.ron:3:2"), "{report}");
    }
}
