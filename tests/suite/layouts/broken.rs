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
    assert_eq!(binary::write(&layout), Err(binary::WriteError::TooLarge));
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
