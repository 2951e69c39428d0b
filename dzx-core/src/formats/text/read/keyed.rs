//! Entries with a key, which tells what the items of their lists mean.

use std::ops::Range;

use super::{Reader, Seen, properties::read_properties};
use crate::{
    model::{
        layout::{EntryMut, properties},
        schema::{Field, Record},
    },
    syntax::cursor::{Cursor, Syntax},
    util::bytes::until_nul,
};

/// Most events have no more actors than this, and most actors no more actions.
const USUAL_LEN: usize = 4;

/// Reads one list of `entry`. `item` reads each of its items.
pub(super) fn read_list(
    reader: &mut Reader,
    entry: &mut EntryMut,
    (list, seen): (usize, Seen),
    item: impl Fn(&mut Reader, EntryMut) -> Syntax<()>,
) -> Syntax<()> {
    let record = entry.record;
    let Some(key) = record.key() else { return reader.cursor.skip_value() };
    if !is_given(record, key, seen) {
        _ = read_ahead(reader.cursor.clone(), key, entry.bytes);
    }
    let (key, items) = (until_nul(&entry.bytes[key.bytes()]), &mut entry.lists[list]);
    if record.lists()[list].is_properties() {
        let owner = std::mem::take(&mut reader.owner);
        let read = read_properties(reader, record.schema(), [&owner, key]);
        reader.owner = owner;
        return read.map(|read| *items = read);
    } else if record.lists()[list].holds_names() {
        return reader.list(|reader| item(reader, items.add_blank()));
    }
    items.reserve(USUAL_LEN);
    reader.within(key, |reader| reader.list(|reader| item(reader, items.add_blank())))
}

/// Stores the key that follows the value at `ahead`. Its mistakes are reported when it is reached.
fn read_ahead(mut ahead: Cursor, key: &Field, bytes: &mut [u8]) -> Option<()> {
    loop {
        ahead.skip_value().ok()?;
        ahead.eat(b',');
        if ahead.key().ok()?.name.eq_ignore_ascii_case(key.name()) {
            return key.set(bytes, &ahead.value().ok()?).ok();
        }
    }
}

/// Fills in what the text leaves out and the key decides.
#[inline(never)]
pub(super) fn settle(reader: &mut Reader, entry: &mut EntryMut, seen: Seen, span: &Range<usize>) {
    let (record, schema) = (entry.record, entry.record.schema());
    let Some(field) = record.key() else { return };
    if !is_given(record, field, seen) {
        let help = format!("write `{}: \"…\"`", field.name());
        reader.problem(
            span.start..span.start + 1,
            format!("this {} has no name", field.name()),
            Some(help),
        );
    }
    let key = until_nul(&entry.bytes[field.bytes()]);
    for (list, items) in record.lists().iter().zip(entry.lists.iter_mut()) {
        if list.is_properties() && items.is_empty() {
            *items = properties::table(schema, [&reader.owner, key], &[]);
        }
    }
    if let Some(field) = record.fields().iter().find(|it| it.name() == "type")
        && !is_given(record, field, seen)
        && let Some(performer) = schema.performer(&String::from_utf8_lossy(key))
    {
        field.bits.set(entry.bytes, performer.about.usual_type.into());
    }
}

fn is_given(record: &Record, field: &Field, seen: Seen) -> bool {
    record
        .fields()
        .iter()
        .position(|it| std::ptr::eq(it, field))
        .is_some_and(|place| seen.has(place))
}
