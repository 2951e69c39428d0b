//! Any layout that is accepted is exact, and an edit of one chunk leaves the others alone.

#![no_main]

use dzx_core::{Game, Kind, Layout, Schemas, binary, layout::Chunk, text};
use dzx_fuzz::{assert_exact, assert_printable, read_as};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Choices come from a sum of the bytes, so that any real file is a seed as it stands.
    let choice: usize = bytes.iter().map(|&byte| usize::from(byte)).sum();
    let (game, kind) = (Game::ALL.get(choice % 5), Kind::ALL.get(choice % 7));
    let options = read_as(game.copied(), kind.copied(), Schemas::builtin());
    match binary::read(bytes, &options) {
        Ok(layout) => {
            assert_exact(&layout, bytes, options.schemas);
            assert_local(layout, choice);
        }
        Err(error) => assert_printable(&error),
    }
});

/// Doubles an entry. Unless that is refused, every chunk must read back as it was written.
fn assert_local(mut layout: Layout, choice: usize) -> Option<()> {
    let filled = |place: &usize| layout.chunks()[*place].entries().next().is_some();
    let places: Vec<_> = (0..layout.chunks().len()).filter(filled).collect();
    let edited = places[choice.checked_rem(places.len())?];
    let table = layout.chunks_mut()[edited].table_mut().unwrap();
    let entry = table.entry(choice % table.len()).unwrap().to_buf();
    table.push(entry.as_entry()).unwrap();

    let bytes = binary::write(&layout).ok()?;
    let options = read_as(Some(layout.game()), layout.kind(), Schemas::builtin());
    let again = binary::read(&bytes, &options).expect("the edited file can be read");
    ((again.game(), again.kind()) == (layout.game(), layout.kind())).then_some(())?;
    // One more point can be what flat paths lacked in order to be shown nested.
    let noted = |it: &Layout, note| it.oddities().iter().filter(|own| own.ends_with(note)).count();
    (noted(&again, "flat") >= noted(&layout, "flat")).then_some(())?;
    // With stray bytes after them, one more entry can fill the span exactly at another known size.
    let has_stray_bytes = noted(&layout, "after") + noted(&layout, "trailer") > 0;
    (!has_stray_bytes || noted(&again, "size") == noted(&layout, "size")).then_some(())?;
    let shown = |layout| text::write(layout, &Default::default());
    let chunks = || layout.chunks().iter().zip(again.chunks());
    assert!(
        layout.chunks().len() == again.chunks().len() && chunks().all(|(old, new)| same(old, new)),
        "written: {}\nread: {}",
        shown(&layout),
        shown(&again)
    );
    None
}

fn same(old: &Chunk, new: &Chunk) -> bool {
    let same_body = match (old.table(), old.hex()) {
        (Some(table), _) => new.table() == Some(table) || table.is_empty(),
        // Offsets in the bytes move with them, and a span takes in the padding after it.
        (_, Some((count, bytes))) => {
            new.hex().is_none_or(|new| new.0 == count && new.1.len() >= bytes.len())
        }
        _ => old.is_shared() == new.is_shared(),
    };
    old.name() == new.name() && same_body
}
