//! Any event list that is accepted comes back exactly through text, and takes an edit.

#![no_main]

use dzx_core::{Game, Kind, Schemas, binary, diff::Diff};
use dzx_fuzz::{assert_exact, assert_printable, read_as};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let schemas = Schemas::builtin();
    let options = read_as(Some(Game::WindWaker), Some(Kind::Events), schemas);
    let mut layout = match binary::read(bytes, &options) {
        Ok(layout) => layout,
        Err(error) => return assert_printable(&error),
    };
    assert_exact(&layout, bytes, schemas);
    layout.table_or_add("EVTS", None).unwrap().add();
    let longer = binary::read(&binary::write(&layout).unwrap(), &options).unwrap();
    // A list that is laid out anew loses the stray bytes between its tables.
    let changes = Diff::between(&layout, &longer).changes;
    assert!(changes.iter().all(|change| change.to_string().contains("assets:")));
});
