//! Half-typed text, the places of fields, and saving a text with its comments.

use dzx_core::{Layout, Schemas, binary, patch::Term, text};
use proptest::{collection::vec, prelude::*, sample::Index};

use super::{dump, edited, fixtures, pack, read};
use crate::repo::seeded;

const ROOM: &str = r#"// 森 by the shore
Layout(
    format: 1,
    game: WindWaker,
    kind: Room,
    chunks: [
        (magic: "ACTR", entries: [
            (name: "kotubo", params: 0x00000001, pos: (1.0, 2.0, 3.0)), // first
            // about the second
            (name: "Bk", params: 0x00000002, pos: (4.0, 5.0, 6.0), rot: (0, Deg(90), 0)), // second
            (name: "kusax1", params: 0x00000003, pos: (7.0, 8.0, 9.0)), // third
        ]),
        (magic: "TRES", entries: [
            (name: "takara", params: (item_id: PieceOfHeart), pos: (0.5, 0.0, 0.0)),
        ]), // the prize
        (magic: "RPAT", entries: [
            (index: 0, points: [
                (pos: (10.0, 0.0, 0.0)),
                (pos: (20.0, 21.0, 22.0)), // the turn
            ]),
        ]),
        (magic: "RPPN"),
    ],
)
"#;

fn layout_of(text: &str) -> Layout {
    text::read("room.ron", text, Schemas::builtin()).unwrap_or_else(|it| panic!("{it}")).layout
}

fn saved(text: &str, edit: impl FnOnce(&mut Layout)) -> String {
    let mut layout = layout_of(text);
    edit(&mut layout);
    String::from_utf8(text::update(text.as_bytes(), &layout).unwrap()).unwrap()
}

#[test]
fn one_slip_is_one_error_and_the_rest_is_read() {
    let second = r#"(name: "Bk", params: 0x00000002, pos: (4.0, 5.0, 6.0), rot: (0, Deg(90), 0)),"#;
    for typed in [
        r#"(name: "B"#,
        r#"(name: "#,
        r#"(name: "Bk", po"#,
        r#"(name: "Bk", po),"#,
        r#"(na pos: (4.0, 5.0, 6.0)),"#,
        r#"(name: "Bk", pos: ("#,
        r#"(name: "Bk", pos: (4.0, 5.0"#,
        r#"(name: "Bk", rot: (0, Deg("#,
        r#"(name: , pos: (4.0, 5.0, 6.0)),"#,
        r#"(name: pos: (4.0, 5.0, 6.0)),"#,
        r#"(name: "Bk" pos: (4.0, 5.0, 6.0)),"#,
        r#"(name: "Bk", pos: (4.0, 5.0, 6.0, rot: (0, 0, 0)),"#,
        r#"(name: "Bk", pos: (4.0, 5.0, 6.0),"#,
        r#"(name: "Bk", pos: (4.0, 5.0, 6.0))"#,
        r#"(name: "Bk", pos: (4.0, 5.0, 6.0))),"#,
        r#"(name: "Bk", pos: (4.0, 5.0, 6.0)),,"#,
        r#"(name: “Bk”),"#,
        r#"(name: "Bk", pos: (4.0, 5x, 6.0)),"#,
        r#"(name: "Bk", nonsense: 1),"#,
    ] {
        let text = edited(ROOM, second, typed).replace(" // second", "");
        let (parsed, errors) = text::read_partial(&text, Schemas::builtin());
        assert_eq!(errors.len(), 1, "{typed}: {errors:?}");
        let line = text[..errors[0].span.start].matches('\n').count();
        assert_eq!(line, 9, "{typed}: {errors:?}");
        let layout = parsed.unwrap().layout;
        let counts: Vec<_> = layout.chunks().iter().map(|it| it.entries().count()).collect();
        assert_eq!(counts, [3, 1, 1, 0], "{typed}");
        let third = layout.chunks()[0].entries().nth(2).unwrap();
        assert_eq!(third.position(), Some([7.0, 8.0, 9.0]), "{typed}");
        let span = text::Spans::new(&text, &layout).find(0, Some(2), &[], Some("pos.y"));
        assert_eq!(&text[span], "8.0", "{typed}");
    }
}

#[test]
fn a_text_cut_short_or_without_a_bracket_gives_what_it_has() {
    let cut = &ROOM[..ROOM.find("(name: \"takara").unwrap()];
    let unclosed = edited(ROOM, "        ]),\n        (magic: \"TRES", "        (magic: \"TRES");
    for (text, chunks) in [(cut, 2), (&unclosed, 4)] {
        let (parsed, errors) = text::read_partial(text, Schemas::builtin());
        let layout = parsed.unwrap().layout;
        assert_eq!((errors.len(), layout.chunks().len()), (1, chunks), "{errors:?}");
        assert_eq!(layout.chunks()[0].entries().count(), 3);
    }
}

#[test]
fn every_field_has_a_span() {
    let layout = layout_of(ROOM);
    let spans = text::Spans::new(ROOM, &layout);
    let at = |chunk, entry, items, field| &ROOM[spans.find(chunk, entry, items, field)];
    assert_eq!(at(1, None, &[], None), "\"TRES\"");
    assert_eq!(at(0, Some(1), &[], Some("name")), "\"Bk\"");
    assert_eq!(at(0, Some(1), &[], Some("pos")), "(4.0, 5.0, 6.0)");
    assert_eq!(at(0, Some(1), &[], Some("rot.y")), "Deg(90)");
    assert_eq!(at(1, Some(0), &[], Some("item_id")), "PieceOfHeart");
    assert_eq!(at(1, Some(0), &[], Some("params.item_id")), "PieceOfHeart");
    assert_eq!(at(2, Some(0), &[("points", 1)], Some("pos.z")), "22.0");
    // What the text leaves out gives the word that holds it, or else the entry.
    let first = layout.chunks()[0].entries().nth(1).unwrap().all_params()[0].name();
    assert_eq!(at(0, Some(1), &[], Some(first)), "0x00000002");
    assert_eq!(at(2, Some(0), &[("points", 0)], Some("nonsense")), "(pos: (10.0, 0.0, 0.0))");
    assert_eq!(at(9, Some(0), &[], None), "[");

    let json = text::write(&layout, &text::Options { json: true, ..Default::default() });
    let span = text::Spans::new(&json, &layout).find(2, Some(0), &[("points", 1)], Some("pos.y"));
    assert_eq!(&json[span], "21.0");
}

#[test]
fn a_comment_follows_its_entry() {
    let text = saved(ROOM, |layout| {
        let actors = layout.table_or_add("ACTR", None).unwrap();
        actors.remove(0).unwrap();
        actors.entry_mut(0).unwrap().set("pos.y", 50.0).unwrap();
        let third = actors.remove(1).unwrap();
        actors.add_actor("Pig").unwrap();
        layout.table_or_add("ACTR", Some(1)).unwrap().push(third.as_entry()).unwrap();
    });
    let line = |name: &str| text.lines().find(|line| line.contains(name)).unwrap();
    assert!(line("\"Bk\"").ends_with("(4.0, 50.0, 6.0), rot: (0, Deg(90), 0)), // second"));
    assert!(line("kusax1").ends_with("// third") && !line("\"Pig\"").contains("third"), "{text}");
    assert!(text.contains("// about the second") && !text.contains("// first"));

    let swapped = saved(ROOM, |layout| layout.chunks_mut().swap(0, 1));
    assert!(swapped.find("TRES") < swapped.find("ACTR"));
    assert_eq!(swapped.matches("//").count(), ROOM.matches("//").count(), "{swapped}");
}

#[test]
fn saving_keeps_the_encoding_and_refuses_what_it_would_garble() {
    let mut layout = layout_of(ROOM);
    layout.table_or_add("ACTR", None).unwrap().entry_mut(2).unwrap().set("pos.x", 70.0).unwrap();
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{FEFF}{text}")
            .replace('\n', "\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    assert_eq!(text::update(&utf16(ROOM), &layout), Ok(utf16(&edited(ROOM, "7.0", "70.0"))));
    let refusal = |stored: &[u8]| text::update(stored, &layout).unwrap_err().to_string();
    assert!(refusal(&[b"// \x90\x58\n", ROOM.as_bytes()].concat()).contains("save it as UTF-8"));
    assert!(refusal(&ROOM.as_bytes()[..200]).contains("has mistakes"));
}

/// Notes, hex and the kind of file change too.
#[test]
fn any_text_can_be_brought_to_any_layout() {
    let all = fixtures::all();
    for (from, to) in all.iter().zip(all.iter().cycle().skip(1)) {
        let stored = format!("// mine\n{}", dump(&from.1));
        let updated = text::update(stored.as_bytes(), &read(&to.1));
        let updated = updated.unwrap_or_else(|error| panic!("{} to {}: {error}", from.0, to.0));
        assert!(updated.starts_with(b"// mine\n") && pack(&text::decode(&updated)) == to.1);
    }
}

fn assert_nested(term: &Term, text: &str) {
    let span = term.span();
    assert!(text.get(span.clone()).is_some(), "{span:?} of {text:?}");
    let mut end = span.start;
    for child in term.children() {
        assert!(end <= child.span().start && child.span().end <= span.end, "{span:?} of {text:?}");
        end = child.span().end;
        assert_nested(child, text);
    }
}

const TOKENS: &str = r##"(\(|\)|\[|\]|\{|\}|,|:|"|r#|//|/\*|\*/|\\|\n|\r|\t| |é|森|\x00|<|#!|a: |"B": |Deg\(|None|-1|0x){0,40}"##;

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_text_parses_with_nested_spans(noise in TOKENS, at: Index, len in 0..30_usize, within in 0..3) {
        let json = || text::write(&layout_of(ROOM), &text::Options { json: true, ..Default::default() });
        let mut text = match within { 0 => String::new(), 1 => ROOM.to_owned(), _ => json() };
        let start = text.floor_char_boundary(at.index(text.len() + 1));
        text.replace_range(start..text.floor_char_boundary(start + len), &noise);
        let (tree, syntax_errors) = Term::parse(&text);
        assert_nested(&tree, &text);
        let (parsed, errors) = text::read_partial(&text, Schemas::builtin());
        prop_assert!(parsed.is_some() || !errors.is_empty());
        prop_assert!(syntax_errors.iter().chain(&errors).all(|it| text.get(it.span.clone()).is_some()));
        if let Some(parsed) = parsed {
            let span = text::Spans::new(&text, &parsed.layout).find(0, Some(1), &[], Some("pos.x"));
            prop_assert!(text.get(span).is_some());
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Each actor has its number in its comment, its parameters and its height.
    #[test]
    fn updating_keeps_comments_and_packs_to_the_edited_bytes(
        edits in vec((0..5, any::<Index>(), any::<Index>()), 1..6),
        newline in prop::sample::select(&["\n", "\r\n"][..]),
    ) {
        let actor = |it| format!("\t\t(name:\"kotubo\",  params: {it}, pos: (0, {it}, 0)), // #{it}\n");
        let actors: String = (1..9).map(actor).collect();
        let text = format!("/* top */ Layout(format: 2, game: WindWaker, kind: Room, chunks: [\n\t(magic: \"ACTR\", entries: [\n{actors}\t]),\n])\n");
        let text = text.replace('\n', newline);
        let mut layout = layout_of(&text);
        let table = layout.table_or_add("ACTR", None).unwrap();
        for (edit, from, to) in edits {
            let (from, to) = (from.index(table.len()), to.index(table.len()));
            match edit {
                0 => _ = table.entry_mut(from).unwrap().set("pos.x", 0.5 + to as f32).unwrap(),
                1 => _ = table.entry_mut(from).unwrap().set("rot.y", 1 + to as i32).unwrap(),
                2 => _ = table.remove(from).unwrap(),
                3 => _ = table.add_actor("Pig").unwrap(),
                _ => {
                    let entry = table.remove(from).unwrap();
                    table.insert(to, entry.as_entry()).unwrap();
                }
            }
        }
        let heights: Vec<_> = table.entries().map(|it| it.position().unwrap()[1] as u8).collect();
        let updated = String::from_utf8(text::update(text.as_bytes(), &layout).unwrap()).unwrap();
        prop_assert_eq!(pack(&updated), binary::write(&layout).unwrap());
        prop_assert!(updated.starts_with("/* top */") && updated.matches('\n').count() == updated.matches(newline).count());
        let number = |line: &str| line.split_once("// #").map_or(0, |it| it.1.parse().unwrap());
        let comments: Vec<u8> = updated.lines().filter(|it| it.contains("name:")).map(number).collect();
        prop_assert_eq!(comments, heights, "{}", updated);
    }
}
