//! BFRES of the Wii U: models and textures, which dzx leaves alone, and embedded files.
//!
//! Every offset counts from its own position, and zero points nowhere.

use binrw::{BinRead, Endian::Big};
use encoding_rs::UTF_8;

use super::{
    Error, Format,
    table::{Extent, Rewritten, Table, check_declared_size, read, span},
};

const HEADER_LEN: usize = 0x6C;
const ENTRY_LEN: usize = 16;
const FILE_RECORD_LEN: usize = 8;
const FILE_SIZE_AT: usize = 0x0C;
const STRINGS_AT: usize = 0x1C;
const GROUPS_AT: usize = 0x20;
const EMBEDDED_GROUP_AT: usize = 0x4C;
/// A group's length and count, and the root of its search tree.
const GROUP_HEADER_LEN: usize = 0x18;
const ENTRY_NAME_AT: usize = 8;
const ENTRY_FILE_AT: usize = 12;
const FILE_RECORD_SIZE_AT: usize = 4;

#[derive(BinRead)]
struct Header {
    #[br(pad_before = 8)]
    byte_order: u16,
    #[br(pad_before = 2)]
    file_size: u32,
    alignment: u32,
    #[br(pad_before = 4)]
    strings_size: u32,
    strings: i32,
    groups: [i32; 12],
    #[br(pad_before = 22)]
    embedded_count: u16,
}

#[derive(BinRead)]
struct Entry {
    #[br(pad_before = 8)]
    name: i32,
    file: i32,
}

#[derive(BinRead)]
struct EmbeddedFile {
    data: i32,
    size: u32,
}

fn follow(field: usize, offset: i32) -> Result<usize, Error> {
    field
        .checked_add_signed(offset as isize)
        .ok_or(Error::Damaged { offset: field, cause: "an offset points before the start" })
}

pub(super) fn read_table(file: &[u8], len: usize) -> Result<Table, Error> {
    let header: Header = read(file, "the BFRES header", 0..HEADER_LEN, Big)?;
    if header.byte_order != 0xFEFF {
        return Err(Error::ForeignBfres);
    }
    check_declared_size(file, len, header.file_size)?;
    let alignment = header.alignment.clamp(32, 0x2000).next_power_of_two() as usize;
    let mut table = Table::new(Format::Bfres, len, Big, 0..header.file_size as usize, alignment);
    table.claim(file, "the BFRES header", 0..HEADER_LEN)?;
    let strings = span(follow(STRINGS_AT, header.strings)?, header.strings_size as usize);
    table.claim(file, "the BFRES string table", strings)?;
    for (field, offset) in (GROUPS_AT..).step_by(4).zip(header.groups) {
        table.claim(file, "a BFRES group", span(follow(field, offset)?, GROUP_HEADER_LEN))?;
    }

    let [.., embedded] = header.groups;
    if embedded == 0 {
        return Ok(table);
    }
    let first = follow(EMBEDDED_GROUP_AT, embedded)? + GROUP_HEADER_LEN;
    let entries = span(first, usize::from(header.embedded_count) * ENTRY_LEN);
    table.claim(file, "the BFRES table of embedded files", entries.clone())?;
    for at in entries.step_by(ENTRY_LEN) {
        let entry: Entry = read(file, "a BFRES entry", span(at, ENTRY_LEN), Big)?;
        let path = table.path(file, "", follow(at + ENTRY_NAME_AT, entry.name)?, UTF_8)?;
        let record = follow(at + ENTRY_FILE_AT, entry.file)?;
        let stored: EmbeddedFile =
            read(file, "a BFRES file record", span(record, FILE_RECORD_LEN), Big)?;
        table.claim(file, "a BFRES file record", span(record, FILE_RECORD_LEN))?;
        let range = span(follow(record, stored.data)?, stored.size as usize);
        table.add(file, path, Extent { range, record, is_compressed: false })?;
    }
    Ok(table)
}

/// Where the file's last run of embedded files starts, with only padding among and after them.
///
/// Anything before this may be followed by model or texture data, whose offsets dzx cannot update.
pub(super) fn movable_from(file: &[u8], table: &Table) -> usize {
    let mut ranges: Vec<_> = table.extents.iter().map(|extent| &extent.range).collect();
    ranges.sort_by_key(|range| (range.start, range.end));
    let is_padding = |gap: &[u8]| gap.len() < table.alignment && gap.iter().all(|&byte| byte == 0);
    let mut start = file.len();
    for range in ranges.into_iter().rev() {
        if range.start < table.tables_end || !file.get(range.end..start).is_some_and(is_padding) {
            break;
        }
        start = range.start;
    }
    start
}

pub(super) fn update_table(table: &Table, new: &mut Rewritten) {
    new.grow(FILE_SIZE_AT, new.total_growth());
    for (extent, place) in new.moved(table) {
        new.set(FILE_SIZE_AT, new.get(FILE_SIZE_AT).max(place.end));
        new.set(extent.record, place.start.wrapping_sub(extent.record));
        new.set(extent.record + FILE_RECORD_SIZE_AT, place.len());
    }
}
