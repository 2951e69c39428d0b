//! Bodies go where Nintendo puts them, unless the text says otherwise.

use dzx_core::{Schemas, binary, text};

use super::{dump, edited, pack, read, room};
use crate::build::layout::*;

/// Retail headers are in this order, and retail bodies have `SHIP` before `PLYR`.
fn chunks() -> [Chunk; 4] {
    [
        room_settings(),
        table("PLYR", &[spawn(0, 0, [0.0; 3])]),
        table("ACTR", &[actor("kusax1", 0, [0.0; 3], [0; 3])]),
        chunk("SHIP", 1, [7; 16]),
    ]
}

fn stored(order: [usize; 4]) -> Vec<u8> {
    Style { order: order.into(), ..Style::default() }.file(&chunks())
}

const RETAIL: [usize; 4] = [0, 3, 1, 2];

#[test]
fn each_order_gets_the_fewest_notes() {
    for (order, notes) in [(RETAIL, 0), ([0, 1, 2, 3], 1), ([3, 2, 1, 0], 4)] {
        let text = dump(&stored(order));
        assert_eq!(text.matches("order: ").count(), notes, "{text}");
        assert_eq!(pack(&text), stored(order));
    }
}

#[test]
fn format_1_stores_bodies_in_the_order_of_the_headers() {
    let body = r#"(magic: "ACTR", entries: [(name: "kusax1")]), (magic: "SHIP", entries: [()])"#;
    let is_in_order = |text: &str| headers(&pack(text)).is_sorted_by_key(|header| header.2);
    assert!(!is_in_order(&room(body)));
    assert!(is_in_order(&edited(&room(body), "format: 2", "format: 1")));
}

#[test]
fn a_new_chunk_goes_where_nintendo_would_put_it() {
    let [settings, spawns, actors, ship] = chunks();
    let mut layout = read(&file(&[settings, spawns, actors]));
    let whole = read(&file(&[room_settings(), ship]));
    let mooring = whole.chunk("SHIP").unwrap().entries().next().unwrap();
    layout.table_or_add("SHIP", None).unwrap().push(mooring).unwrap();
    assert_eq!(binary::write(&layout).unwrap(), stored(RETAIL));
}

#[test]
fn another_format_keeps_the_order_and_leaves_no_notes_behind() {
    for order in [RETAIL, [0, 1, 2, 3], [3, 2, 1, 0]] {
        let mut layout = read(&stored(order));
        layout.set_format(1);
        let old = text::write(&layout, &Default::default());
        assert!(old.contains("format: 1") && !old.contains("header_order"));
        assert_eq!(text::pack("", &old, Schemas::builtin()).unwrap().bytes, stored(order));
        layout.set_format(2);
        assert_eq!(text::write(&layout, &Default::default()), dump(&stored(order)));
    }
}
