//! An entry's bytes without those that mean nothing.

use std::ops::Range;

use crate::model::{
    layout::Entry,
    schema::{Field, Record, Shape},
};

/// Schemas call filler `pad`. What is merely not known to be read has another name, and counts.
pub(crate) fn is_padding(field: &Field) -> bool {
    field.name() == "pad" || field.name().starts_with("pad_")
}

/// Appends the entry and its lists, with 0 for padding and for what follows the end of a text.
pub(crate) fn write(entry: Entry, out: &mut Vec<u8>) {
    let start = out.len();
    out.extend_from_slice(entry.bytes());
    let bytes = &mut out[start..];
    for field in entry.fields() {
        if is_padding(field) && field.mask().is_some() {
            field.bits.put(bytes, 0);
        } else if is_padding(field) {
            bytes[field.bytes()].fill(0);
        } else if field.shape() == Shape::Text {
            bytes[field.bytes()]
                .iter_mut()
                .skip_while(|byte| **byte != 0)
                .for_each(|byte| *byte = 0);
        }
    }
    for list in entry.lists {
        out.extend((list.len() as u32).to_be_bytes());
        list.entries().for_each(|item| write(item, out));
    }
}

/// The contents of several entries.
#[derive(Default)]
pub(crate) struct Contents {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Contents {
    pub fn of(entries: &[Entry]) -> Self {
        let mut contents = Self::default();
        for &entry in entries {
            write(entry, &mut contents.bytes);
            contents.ends.push(contents.bytes.len());
        }
        contents
    }

    pub fn get(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start..self.ends[index]]
    }
}

/// The bytes of a record's position; empty if it has none.
pub(crate) fn position_bytes(record: &Record) -> Range<usize> {
    record.field("pos").map_or(0..0, Field::bytes)
}
