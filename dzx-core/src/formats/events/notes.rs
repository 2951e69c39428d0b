//! The notes that restore a file which is not in Nintendo's arrangement.
//!
//! They say where each row lies and how the flags run, and keep the bytes that no script explains.
//! None of that changes what the game does. So they are followed while they still give a file that
//! means what the scripts say, and after any other edit the list is laid out afresh.

use super::{
    decode::{self, ReadingOrder},
    encode, script,
    tables::{EventFile, Section, Span},
};
use crate::{
    Layout,
    formats::error::Error,
    model::layout::{EventNotes, FileNotes, properties},
    util::bytes::fnv1a,
};

/// Runs of stray bytes are joined across gaps up to this long.
const MAX_GAP: usize = 64;

/// The notes with which `layout` is written as `file`, from which it was read in this `order`.
pub(super) fn restoring(
    layout: &Layout,
    file: &EventFile,
    order: &ReadingOrder,
) -> Result<FileNotes, Error> {
    let (header, size) = encode::usual_header(layout);
    let places = Section::ALL.into_iter().zip(&order.places).flat_map(|(section, spans)| {
        jumps(spans.iter().copied())
            .into_iter()
            .flat_map(move |[turn, index]| [section as u32, turn, index])
    });
    let spaced = jumps(order.flags.iter().copied());
    let dense = jumps(order.flags.iter().map(|flag| Span { len: 1, ..*flag }));
    let events = EventNotes {
        shape: Some(shape(layout)),
        tables: if file.header == header { Vec::new() } else { file.header.into() },
        places: places.collect(),
        dense_flags: dense.len() < spaced.len(),
        flags: if dense.len() < spaced.len() { dense } else { spaced }.concat(),
    };
    let size = (file.bytes.len() != size).then_some(file.bytes.len() as u32);
    let mut notes = FileNotes { events, size, ..FileNotes::default() };
    let (written, filled) =
        (encode::encode(layout, &notes, 0)?, encode::encode(layout, &notes, 0xFF)?);
    for at in (0..written.len()).filter(|&at| written[at] != file.bytes[at]) {
        // A run that covered a value would undo an edit of it.
        let is_free =
            |end: usize| at - end <= MAX_GAP && (end..at).all(|at| written[at] != filled[at]);
        match notes.data.last_mut() {
            Some((start, run)) if is_free(*start as usize + run.len()) => {
                run.extend_from_slice(&file.bytes[*start as usize + run.len()..=at]);
            }
            _ => notes.data.push((at as u32, vec![file.bytes[at]])),
        }
    }
    Ok(notes)
}

/// The file as the notes of `layout` arrange it, if it has any and that means the same as `usual`.
pub(super) fn follow(layout: &Layout, usual: &[u8]) -> Option<Vec<u8>> {
    layout.notes.events.shape.filter(|&noted| noted == shape(layout))?;
    let mut bytes = encode::encode(layout, &layout.notes, 0).ok()?;
    for (start, run) in &layout.notes.data {
        bytes.get_mut(*start as usize..)?.get_mut(..run.len())?.copy_from_slice(run);
    }
    let read =
        |bytes: &[u8]| Some(decode::decode(&EventFile::new(bytes).ok()?, layout.schema()).ok()?.0);
    read(&bytes)?.has_same_chunks(&read(usual)?).then_some(bytes)
}

/// Each turn at which a counter would not give the span's start, and that start.
fn jumps(spans: impl Iterator<Item = Span>) -> Vec<[u32; 2]> {
    let (mut jumps, mut next) = (Vec::new(), 0);
    for (Span { start, len }, turn) in spans.zip(0..) {
        jumps.extend((start != next).then_some([turn, start as u32]));
        next = start.wrapping_add(len as i32);
    }
    jumps
}

/// A digest of how many rows each part of the list takes.
fn shape(layout: &Layout) -> u32 {
    let mut counts = Vec::new();
    for event in script::events(layout) {
        counts.push(event.actors().len());
        counts.extend(event.actors().map(|actor| actor.actions().len()));
        for action in event.actions() {
            counts.push(action.property_count());
            let all = properties::of(action.properties());
            counts.extend(
                all.flat_map(|it| [Section::holding(it.stored) as usize, encode::rows_of(&it)]),
            );
        }
    }
    fnv1a(counts.into_iter().flat_map(|count| (count as u32).to_be_bytes()))
}
