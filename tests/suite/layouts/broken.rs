//! Bytes that are no layout, and the limits.

use dzx_core::{Schemas, binary, text};

use super::{dump, fixtures, pack, read, refusal, room};
use crate::build::layout::*;

#[test]
fn each_broken_file_names_its_cause() {
    let (plain, nested) =
        (fixtures::named("wind-waker-room"), fixtures::named("skyward-sword-room"));
    let cases: [(&str, Vec<u8>); 14] = [
        ("empty", Vec::new()),
        ("three bytes", plain[..3].to_vec()),
        ("cut in the headers", plain[..20].to_vec()),
        ("huge count", poke(&plain, 0, &[0x7F, 0xFF, 0xFF, 0xFF])),
        ("negative count", poke(&plain, 0, &[0xFF; 4])),
        ("little-endian", poke(&plain, 0, &[8, 0, 0, 0])),
        ("offset past the end", poke(&plain, 24, &[0, 1, 0, 0])),
        ("Git LFS pointer", b"version https://git-lfs.github.com/spec/v1\n".to_vec()),
        ("too large", vec![0; binary::MAX_SIZE + 1]),
        ("nested, cut in the root", nested[..8].to_vec()),
        ("nested, cut in the nodes", nested[..30].to_vec()),
        ("nested, root points at itself", poke(&nested, 8, &[0; 4])),
        ("nested, root points past the end", poke(&nested, 8, &[0xFF; 4])),
        ("nested, node points past the end", poke(&nested, 20, &[0xFF; 4])),
    ];
    let report = cases.map(|(name, bytes)| {
        format!("{name}: {}\n", binary::read(&bytes, &Default::default()).unwrap_err())
    });
    insta::assert_snapshot!(report.concat());
}

#[test]
fn a_layout_at_the_size_limit_is_read_and_cannot_grow() {
    let largest = file(&[chunk("XYZW", 1, vec![7; binary::MAX_SIZE - 16])]);
    let mut layout = read(&largest);
    assert!(binary::write(&layout).unwrap() == largest);
    layout.add_chunk("ACTR", None).unwrap();
    assert_eq!(binary::write(&layout), Err(binary::Error::TooLarge));
}

#[test]
fn text_past_its_size_limit_is_refused_unread() {
    let error =
        text::read("big.ron", &" ".repeat(text::MAX_SIZE + 1), Schemas::builtin()).unwrap_err();
    assert!(error.to_string().contains("at most 256 MiB"));
}

#[test]
fn brackets_nest_up_to_32_deep() {
    let nested = |depth: usize| format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
    assert!(text::read_value(&nested(32)).is_ok());
    assert!(text::read_value(&nested(33)).unwrap_err()[0].message.contains("more than 32 deep"));
    assert!(
        refusal(&room(&format!("(magic: {}", "[".repeat(100_000)))).contains("more than 32 deep")
    );
}

#[test]
fn text_stays_in_proportion_however_many_headers_share_a_body() {
    let mut chunks = vec![chunk("ACTR", 500, []); 2000];
    chunks.push(table("ACTR", &vec![fixtures::enemy(); 500]));
    let bytes = file(&chunks);
    let text = dump(&bytes);
    assert!(text.len() < 12 * bytes.len(), "{} bytes of text", text.len());
    assert!(pack(&text) == bytes);
}

#[test]
fn a_list_too_long_for_its_count_is_refused() {
    let rooms = |count: usize| {
        room(&format!("(magic: \"RTBL\", entries: [(rooms: [{}])])", "(),".repeat(count)))
    };
    pack(&rooms(255));
    assert!(refusal(&rooms(256)).contains("entry 0 has 256 `rooms`, and the most is 255"));
}

#[test]
fn a_file_of_another_type_is_named() {
    let words = |words: &[u32]| {
        words.iter().fold(Be::new(), |it, &word| it.u32(word)).bytes(&[0x7F; 900]).0
    };
    let cases = [
        (words(&[3, 0x34, 1, 0x58]), "collision (DZB)"),
        (words(&[0x38, 0x5C, 0x8C, 0xAC]), "collision (KCL)"),
        (b"J3D2bdl4\0\0\0\x20".to_vec(), "a model"),
        (b"\x89PNG\r\n\x1A\n\0\0\0\r".to_vec(), "an image"),
        (b"// A room\n#include \"ultra64.h\"\n".to_vec(), "C source"),
        (b"Remember the milk.\n".to_vec(), "text"),
    ];
    for (bytes, what) in cases {
        let error = binary::read(&bytes, &Default::default()).unwrap_err().to_string();
        assert!(error.starts_with(&format!("this is {what}")), "{error}");
    }
}

/// Three retail test stages have the first, and one has the second.
#[test]
fn a_null_offset_and_early_events_are_entries() {
    let event =
        |next| Be::new().bytes(&[next]).text("MapToolCamera", 15).bytes(&[2, 0x14, 0, 0xFF]).0;
    let chunks = [chunk("LBNK", 12, []), table("EVNT", &[event(1), event(2), event(0xFF)])];
    let bytes = poke(&file(&chunks), 12, &[0; 4]);
    let options = binary::Options { game: Some(dzx_core::Game::WindWaker), ..Default::default() };
    let mut layout = binary::read(&bytes, &options).unwrap();
    assert_eq!(layout.hex_chunks().count(), 0);
    assert_eq!(layout.chunk("EVNT").unwrap().entries().count(), 3);
    assert_eq!(pack(&text::write(&layout, &Default::default())), bytes);

    let old = format!(
        r#"Layout(format: 1, game: WindWaker, kind: Room, chunks: [
            (magic: "LBNK", offset: 0x00, count: 12, hex: ""), (magic: "EVNT", count: 3, hex: "{}")])"#,
        hex::encode(&bytes[28..88])
    );
    assert_eq!(pack(&old), bytes);

    layout.table_or_add("LBNK", None).unwrap().add();
    let again = binary::read(&binary::write(&layout).unwrap(), &options).unwrap();
    assert_eq!(again.chunk("LBNK").unwrap().entries().count(), 1);
}
