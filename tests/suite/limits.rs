//! Stated limits, each tried at its value and just past it.

use dzx_core::{Project, Schemas, binary, container::Archive, text};

use crate::{
    build::{archive, disc, layout::*, ocarina},
    support::Scratch,
};

pub fn schema(parts: &str) -> Result<Schemas, String> {
    let text = format!("Schema(format: 1, game: WindWaker, {parts})");
    Schemas::with_texts([("own.ron", &*text)]).map_err(|mistakes| mistakes.to_string())
}

pub fn many(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

/// Asserts that `attempt` succeeds with `most`, and with one more gives an error that has `words`.
#[track_caller]
fn limit<T, E: ToString>(most: usize, words: &str, attempt: impl Fn(usize) -> Result<T, E>) {
    let [within, past] =
        [most, most + 1].map(|it| attempt(it).err().map(|error| error.to_string()));
    assert_eq!(within, None, "{words}");
    assert!(past.as_ref().is_some_and(|error| error.contains(words)), "{words}: {past:?}");
}

#[test]
fn how_much_a_schema_defines() {
    let each = |most: usize, things: &str, item: fn(usize) -> String| {
        let define = |count| schema(&format!("{things}: [{}]", many(count, item)));
        limit(most, &format!("{most} {things}"), define);
    };
    each(256, "records", |n| {
        format!(r#"(name: "r{n}", size: 1, fields: [(name: "a", type: U8)])"#)
    });
    each(256, "chunks", |n| format!(r#"(magic: "Z{n:03}", record: "actor")"#));
    each(256, "roles", |n| format!(r#"(name: "r{n}", doc: "", target: Outside)"#));
    each(2048, "enums", |n| format!(r#"(name: "e{n}")"#));
    each(4096, "classes", |n| format!(r#"(name: "c{n}")"#));
    limit(16384, "16384 actors", |count| {
        let actors = many(count, |n| format!(r#"(name: "z{n}")"#));
        schema(&format!(r#"classes: [(name: "c", actors: [{actors}])]"#))
    });
}

#[test]
fn the_shape_of_a_record_or_class() {
    limit(255, "255 parts", |count| {
        let parts = many(count, |n| format!(r#""p{n}""#));
        let field = format!(r#"(name: "a", type: U8, parts: [{parts}])"#);
        schema(&format!(r#"records: [(name: "r", size: {count}, fields: [{field}])]"#))
    });
    limit(112, "112 fields", |count| {
        let params = many(count, |n| format!(r#"(name: "p{n}", mask: 1)"#));
        schema(&format!(r#"classes: [(name: "c", params: [{params}])]"#))
    });
    let record = |place: usize, lists: usize, item: &str| {
        let fields = many(2 * lists, |n| format!(r#"(name: "f{n}", type: U8)"#));
        let list = |n| {
            format!(r#"(name: "l{n}", record: "{item}", count: "f{n}", offset: "f{}")"#, lists + n)
        };
        format!(
            r#"(name: "r{place}", size: {}, fields: [{fields}], lists: [{}])"#,
            2 * lists,
            many(lists, list)
        )
    };
    limit(8, "8 lists", |count| schema(&format!("records: [{}]", record(0, count, "exit"))));
    limit(8, "more than 8 deep", |depth| {
        let item = |n| if n == 0 { "exit".into() } else { format!("r{}", n - 1) };
        schema(&format!("records: [{}]", many(depth, |n| record(n, 1, &item(n)))))
    });
}

#[test]
fn the_widest_record_is_exact() {
    let fields = many(112, |n| format!(r#"(name: "{}{n}", type: U8)"#, "f".repeat(1 + n % 20)));
    let record = format!(r#"(name: "wide", size: 112, fields: [{fields}])"#);
    let schemas =
        schema(&format!(r#"chunks: [(magic: "WIDE", record: "wide")], records: [{record}]"#))
            .unwrap();
    let bytes = file(&[table("WIDE", &[(100..212).collect()])]);
    let layout = binary::read(&bytes, &binary::Options { schemas, ..Default::default() }).unwrap();
    let text = text::write(&layout, &Default::default());
    assert!(text.contains("ffffffffffff111: 211)"), "{text}");
    assert_eq!(text::pack("", &text, schemas).unwrap().bytes, bytes);
}

#[test]
fn the_chunks_of_a_layout() {
    limit(16_384, "at most 16384 chunks", |count| {
        binary::read(&file(&vec![table("ACTR", &[]); count]), &Default::default())
    });
    limit(16_384, "at most 16384 chunks", |count| {
        let chunks = many(count, |_| r#"(magic: "ACTR", entries: [])"#.into());
        let text = format!("Layout(format: 2, game: WindWaker, kind: Room, chunks: [{chunks}])");
        text::read("", &text, Schemas::builtin())
    });
}

#[test]
fn the_items_of_a_list() {
    let list = format!("Patch(format: 2, game: WindWaker, steps: [{}])", "0,".repeat(1_000_001));
    let error = dzx_core::patch::Patch::read("p.ron", &list).err().unwrap().to_string();
    assert!(error.contains("at most 1000000 items"), "{}", &error[..200]);
}

#[test]
fn the_size_of_a_schema_file() {
    let empty = "Schema(format: 1, game: WindWaker, /**/)".len();
    limit(4 << 20, "4 MiB", |size| schema(&format!("/*{}*/", " ".repeat(size - empty))));
}

#[test]
fn the_length_of_a_path() {
    let name = |len: usize| format!("a/{}", "b".repeat(len - 2));
    for build in [archive::rarc, archive::u8_archive, archive::sarc] {
        limit(1024, "1024 bytes", |len| Archive::open(build(&[(&name(len), b"")])).map(drop));
    }
    limit(512, "512 bytes", |len| {
        let scratch = Scratch::with(&[("a.iso", &disc::gamecube("GZLE01", &[(&name(len), b"")]))]);
        Project::open(scratch.path("a.iso"))
    });
}

#[test]
fn the_depth_of_folders() {
    limit(64, "64 deep", |depth| {
        let scratch = Scratch::with(&[(&format!("{}room.dzr", "a/".repeat(depth)), &file(&[]))]);
        Project::open(scratch.path(""))?.single()
    });
}

#[test]
fn the_lists_and_commands_of_ocarina_of_time() {
    let grown = |bytes: Vec<u8>, magic: &str, len: usize| {
        let mut layout = binary::read(&bytes, &Default::default()).unwrap();
        let mut chunks = layout.chunks_mut().iter_mut();
        let table = chunks.find(|chunk| chunk.magic() == magic).unwrap().table_mut().unwrap();
        (table.len()..len).for_each(|_| _ = table.add());
        let written = binary::write(&layout)?;
        let read = binary::read(&written, &Default::default()).unwrap();
        assert!(read.chunks().iter().any(|chunk| chunk.entries().count() == len));
        Ok::<_, binary::Error>(())
    };
    let scene = || ocarina::scene(&[[ocarina::dungeon(1), vec![ocarina::exits(&[5])]].concat()]);
    limit(255, "the most is 255", |len| grown(ocarina::room_of(&[], &[9]), "ACTR", len));
    limit(31, "the most is 31", |len| grown(scene(), "EXIT", len));
    limit(128, "128", |count| {
        let echo = ocarina::Command::Plain([0x16, 0, 0, 0, 0, 0, 0, 1]);
        let commands = [vec![ocarina::actors(&[(9, 0)])], vec![echo; count - 2]].concat();
        let game = Some(dzx_core::Game::OcarinaOfTime);
        binary::read(&ocarina::room(&[commands]), &binary::Options { game, ..Default::default() })
    });
}
