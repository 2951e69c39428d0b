//! Inputs that the targets in `tests/fuzz` found, and others that once took quadratic time.

use dzx_core::{Schemas, container::Archive, text};

use crate::{
    build::{archive, layout::*},
    limits::{many, schema},
};

fn room(game: &str, chunks: &str) -> String {
    format!("Layout(format: 1, game: {game}, kind: Room, chunks: [{chunks}])")
}

#[track_caller]
fn refusal(text: &str) -> String {
    text::pack("room.ron", text, Schemas::builtin()).expect_err("the text was packed").to_string()
}

#[test]
fn a_plain_member_marked_as_compressed_takes_no_contents_that_would_be_expanded() {
    let file = poke(&archive::rarc(&[("a", b"plain")]), 0x64, &[archive::MRAM | archive::YAZ0]);
    let opened = Archive::open(file).unwrap();
    let error = opened.replace(&[(0, &archive::yaz0(b"other"))]).unwrap_err();
    assert!(error.to_string().contains("did not read back"), "{error}");
    assert_eq!(archive::read_rarc(&opened.replace(&[(0, b"other")]).unwrap())[0].1, b"other");
}

#[test]
fn many_chunks_of_paths_get_one_pool() {
    const PATHS: usize = 16_000;
    let text = room("WindWaker", &r#"(magic: "RPAT", entries: [(points: [()])]),"#.repeat(PATHS));
    let headers = headers(&text::pack("room.ron", &text, Schemas::builtin()).unwrap().bytes);
    assert_eq!(headers.len(), PATHS + 1);
    assert_eq!((&headers[PATHS].0, headers[PATHS].1), (b"RPPN", PATHS as u32));
}

#[test]
fn layers_are_never_written_twice() {
    let chunks = r#"(magic: "LAY "), (magic: "OBJ ", layer: 1), (magic: "LAY ")"#;
    assert!(refusal(&room("SkywardSword", chunks)).contains("an earlier chunk holds the layers"));
}

#[test]
fn an_unclosed_string_in_a_skipped_value_is_one_mistake() {
    for opening in [r#"\""#, r##"r#"" "##, r##"br#"" "##] {
        let report = refusal(&room("WindWaker", &format!("(x: {})", opening.repeat(200_000))));
        assert_eq!(report.matches("error: ").count(), 1, "{opening}");
    }
}

#[test]
fn lists_that_could_not_be_exact_are_refused() {
    let with_lists = |lists: &[&str]| {
        let list = |n: usize| format!(r#"(name: "l", record: "exit", {})"#, lists[n]);
        let fields =
            r#"(name: "n", type: U8), (name: "o", type: U8), (name: "t", type: U8, count: 2)"#;
        let lists = many(lists.len(), list);
        schema(&format!(r#"records: [(name: "r", size: 4, fields: [{fields}], lists: [{lists}])]"#))
    };
    let sound = r#"count: "n", offset: "o""#;
    with_lists(&[sound]).unwrap();
    assert!(with_lists(&[sound, sound]).unwrap_err().contains("two lists are named `l`"));
    for list in [
        r#"count: "n", offset: "n""#,
        r#"count: "t.0", offset: "o""#,
        r#"count: "n", offset: "o", when: [(field: "n", not: [0])]"#,
    ] {
        assert!(with_lists(&[list]).unwrap_err().contains("two fields of their own"), "{list}");
    }
}

#[test]
fn only_a_built_in_chunk_holds_layers() {
    let report = schema(r#"chunks: [(magic: "MINE", storage: Layers)]"#).unwrap_err();
    assert!(report.contains("only a built-in chunk can hold layers"), "{report}");
}

#[test]
fn a_schema_full_of_mistakes_reports_a_hundred() {
    let values = many(5000, |n| format!(r#"({n}, "{n}", "")"#));
    let report = schema(&format!(r#"enums: [(name: "e", values: [{values}])]"#)).unwrap_err();
    assert_eq!(report.matches("cannot name a value").count(), 100);
}

#[test]
fn a_stale_offset_of_an_empty_map_does_not_cut_the_entries_that_grow_over_it() {
    let text = r#"(format: 1, game: TwilightPrincess, kind: Map, chunks: [
        (magic: "TRES", entries: [(), ()]), (magic: "MPAT", offset: 0x35, entries: [])])"#;
    let bytes = text::pack("room0.ron", text, Schemas::builtin()).unwrap().bytes;
    let (game, kind) = (Some(dzx_core::Game::TwilightPrincess), Some(dzx_core::Kind::Map));
    let options = dzx_core::binary::Options { game, kind, ..Default::default() };
    let read = dzx_core::binary::read(&bytes, &options).unwrap();
    assert_eq!(read.chunks()[0].entries().count(), 2);
}
