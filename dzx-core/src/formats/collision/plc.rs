//! A PLC: the surfaces of a KCL, or in Skyward Sword of a DZB.

use super::{
    geometry::{self, SURFACES},
    padding,
};
use crate::{
    Kind, Layout,
    formats::{
        error::Error,
        layout::{ChunkRange, MappedBytes},
    },
    model::schema::GameSchema,
};

/// The magic and the size of an entry, which the count follows.
const START: &[u8] = b"SPLC\0\x14";
const HEADER: usize = 8;
const ENTRY: usize = 0x14;

/// How many surfaces its header declares.
pub(super) fn count(file: &[u8]) -> Option<usize> {
    Some(u16::from_be_bytes(*file.strip_prefix(START)?.first_chunk()?).into())
}

/// Reads it as the game of `schemas` in which its surfaces are plainest.
pub(super) fn read(file: &[u8], schemas: &[&'static GameSchema]) -> Result<Layout, Error> {
    let other = || Error::File("it does not start as a PLC does, with SPLC and 0x14".into());
    let count = count(geometry::header(file, HEADER)?).ok_or_else(other)?;
    let end = HEADER + count * ENTRY;
    let overrun = || geometry::overrun("surfaces", count, HEADER, (file.len() - HEADER) / ENTRY);
    let rows = file.get(HEADER..end).ok_or_else(overrun)?;
    let read_as = |schema| {
        let mut layout = Layout::of(schema, Some(Kind::Plc));
        layout.chunks.push(geometry::table_chunk(&layout, SURFACES, rows.to_vec()));
        layout.notes.fill = padding::fill_of(&file[end..]);
        padding::note_ending(&mut layout.notes, file, end);
        layout
    };
    let oddness = |layout: &Layout| {
        let entries = layout.entries().map(|it| it.2);
        entries.flat_map(|it| it.fields().filter(move |field| !field.has_default(it.bytes))).count()
    };
    let others = schemas[1..].iter().copied().map(read_as);
    Ok(others.fold(read_as(schemas[0]), |best, other| std::cmp::min_by_key(best, other, oddness)))
}

pub(super) fn write(layout: &Layout) -> Result<MappedBytes, Error> {
    let rows = geometry::bytes_of(layout, SURFACES);
    let count = rows.len() / ENTRY;
    geometry::check_count("surfaces", count)
        .map_err(|why| geometry::fault(layout, SURFACES, why))?;
    let mut bytes = [START, &(count as u16).to_be_bytes(), rows].concat();
    let place = ChunkRange { header: 0..0, body: HEADER..bytes.len(), count: count as u32 };
    padding::write_ending(&mut bytes, &layout.notes);
    Ok(MappedBytes { bytes, places: vec![place; layout.chunks.len()] })
}
