//! The framing of `.dzr` and `.dzs`: a count, then headers with offsets from the start of the file.

use std::io::Cursor;

use binrw::{BinRead, BinWrite};

use super::{
    HEADER_SIZE, Header, Options, ReadError, WriteError, Written, bodies::Reader, detect,
    writer::Writer,
};
use crate::{
    Layout,
    model::schema::{Framing, Magic},
};

const COUNT_SIZE: usize = 4;

#[derive(BinRead, BinWrite)]
#[brw(big)]
struct ChunkHeader {
    magic: [u8; 4],
    count: u32,
    offset: u32,
}

pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Layout, ReadError> {
    let headers = headers(bytes)?;
    let table_end = COUNT_SIZE + HEADER_SIZE * headers.len();
    detect::read_as_best_fit(bytes, &headers, Framing::Dzx, options, |layout| {
        let mut reader = Reader::new(bytes, layout);
        reader.root(&headers, table_end)?;
        Ok(reader.finish())
    })
}

fn headers(bytes: &[u8]) -> Result<Vec<Header>, ReadError> {
    let (len, mut cursor) = (bytes.len(), Cursor::new(bytes));
    let count = i32::read_be(&mut cursor)
        .map_err(|_| if len == 0 { ReadError::Empty } else { ReadError::NoCount(len) })?;
    let needed =
        |count: i32| COUNT_SIZE as u64 + HEADER_SIZE as u64 * u64::from(count.cast_unsigned());
    let cut = || ReadError::TableCut { at: 0, count: count.into(), needed: needed(count), len };
    if needed(count) > len as u64 {
        return Err(match count {
            _ if bytes.starts_with(b"version https://git-lfs") => ReadError::LfsPointer,
            _ if needed(count.swap_bytes()) <= len as u64 => ReadError::LittleEndian,
            ..0 => ReadError::NegativeCount(count),
            _ => cut(),
        });
    }
    let mut headers = Vec::with_capacity(count as usize);
    for _ in 0..count {
        let ChunkHeader { magic, count, offset } =
            ChunkHeader::read(&mut cursor).map_err(|_| cut())?;
        headers.push(Header {
            magic: Magic(magic),
            count,
            offset,
            start: offset as usize,
            filler: None,
        });
    }
    Ok(headers)
}

pub(super) fn write(layout: &Layout) -> Result<Written, WriteError> {
    if let Some(place) = layout.chunks.iter().position(|chunk| chunk.slot.is_some()) {
        return Err(WriteError::chunk(layout, place, "in this game the magic names the layer"));
    }
    let mut writer = Writer::new(layout)?;
    writer.out.extend((layout.chunks.len() as u32).to_be_bytes());
    writer.table(None, |Header { magic, count, offset, .. }, out| {
        ChunkHeader { magic: magic.0, count, offset }.write(out).ok()
    })?;
    writer.finish()
}
