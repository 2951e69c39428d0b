//! An entry's bytes without those that mean nothing.

use std::ops::Range;

use crate::{
    model::{
        layout::Entry,
        schema::{Field, Record, Shape},
    },
    util::bytes::until_nul,
};

/// Schemas call filler `pad`. What is merely not known to be read has another name, and counts.
pub(crate) fn is_padding(field: &Field) -> bool {
    field.name() == "pad" || field.name().starts_with("pad_")
}

/// Appends the entry and its lists, with 0 for padding and for what follows the end of a text.
pub(crate) fn write(entry: Entry, out: &mut Vec<u8>) {
    let start = out.len();
    out.extend_from_slice(entry.bytes());
    if let Some(set) = &entry.record().properties {
        // Their names and types are in their record, and not in their bytes.
        for slot in &set.slots {
            out.extend(slot.name.bytes().chain([0, slot.stored as u8]));
            out.extend((slot.count as u32).to_be_bytes());
        }
        return;
    }
    let bytes = &mut out[start..];
    for field in entry.fields() {
        if is_padding(field) && field.mask().is_some() {
            field.bits.put(bytes, 0);
        } else if is_padding(field) {
            bytes[field.bytes()].fill(0);
        } else if field.shape() == Shape::Text {
            let text = &mut bytes[field.bytes()];
            let len = until_nul(text).len();
            text[len..].fill(0);
        }
    }
    for list in entry.lists {
        out.extend((list.len() as u32).to_be_bytes());
        list.entries().for_each(|item| write(item, out));
    }
}

/// The contents of each of `entries`, which are kept in `buffer`.
pub(super) fn of_all<'b>(entries: &[Entry], buffer: &'b mut Vec<u8>) -> Vec<&'b [u8]> {
    let mut ranges = Vec::with_capacity(entries.len());
    for &entry in entries {
        let start = buffer.len();
        write(entry, buffer);
        ranges.push(start..buffer.len());
    }
    ranges.into_iter().map(|range| &buffer[range]).collect()
}

/// The bytes of a record's position; empty if it has none.
pub(crate) fn position_bytes(record: &Record) -> Range<usize> {
    record.field("pos").map_or(0..0, Field::bytes)
}
