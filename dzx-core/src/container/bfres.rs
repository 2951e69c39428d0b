//! BFRES of the Wii U: models and textures, which dzx leaves alone, and embedded files.
//!
//! Every offset counts from its own position, and zero points nowhere.

use binrw::{BinRead, Endian::Big};
use encoding_rs::UTF_8;

use super::{
    Error,
    rewritten::Rewritten,
    table::{Extent, Member, Record, Table, check_declared_size, span},
};

const FILE_SIZE_AT: usize = 0x0C;
const STRINGS_AT: usize = 0x1C;
const GROUPS_AT: usize = 0x20;
const EMBEDDED_GROUP_AT: usize = 0x4C;
/// A group's length and count, and the root of its search tree.
const GROUP_HEADER_SIZE: usize = 0x18;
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

impl Record for Header {
    const NAME: &str = "the BFRES header";
    const SIZE: usize = 0x6C;
}

#[derive(BinRead)]
struct Entry {
    #[br(pad_before = 8)]
    name: i32,
    file: i32,
}

impl Record for Entry {
    const NAME: &str = "a BFRES entry";
    const SIZE: usize = 16;
}

#[derive(BinRead)]
struct EmbeddedFile {
    data: i32,
    size: u32,
}

impl Record for EmbeddedFile {
    const NAME: &str = "a BFRES file record";
    const SIZE: usize = 8;
}

fn follow(field: usize, offset: i32) -> Result<usize, Error> {
    field
        .checked_add_signed(offset as isize)
        .ok_or(Error::Damaged { offset: field, cause: "an offset points before the start" })
}

pub(super) fn read_table(file: &[u8]) -> Result<Table, Error> {
    let header = Header::at(file, 0, Big)?;
    if header.byte_order != 0xFEFF {
        return Err(Error::ForeignBfres);
    }
    check_declared_size(file, header.file_size)?;
    let alignment = header.alignment.clamp(32, 0x2000).next_power_of_two() as usize;
    let mut table = Table::new(Big, 0..header.file_size as usize, alignment);
    table.claim(file, Header::NAME, 0..Header::SIZE)?;
    let strings = span(follow(STRINGS_AT, header.strings)?, header.strings_size as usize);
    table.claim(file, "the BFRES string table", strings)?;
    for (field, offset) in (GROUPS_AT..).step_by(4).zip(header.groups) {
        table.claim(file, "a BFRES group", span(follow(field, offset)?, GROUP_HEADER_SIZE))?;
    }

    let [.., embedded] = header.groups;
    if embedded == 0 {
        return Ok(table);
    }
    let first = follow(EMBEDDED_GROUP_AT, embedded)? + GROUP_HEADER_SIZE;
    let entries = span(first, usize::from(header.embedded_count) * Entry::SIZE);
    table.claim(file, "the BFRES table of embedded files", entries.clone())?;
    for at in entries.step_by(Entry::SIZE) {
        let entry = Entry::at(file, at, Big)?;
        let path = table.path(file, "", follow(at + ENTRY_NAME_AT, entry.name)?, UTF_8)?;
        let record = follow(at + ENTRY_FILE_AT, entry.file)?;
        let stored = EmbeddedFile::at(file, record, Big)?;
        table.claim(file, EmbeddedFile::NAME, span(record, EmbeddedFile::SIZE))?;
        let range = span(follow(record, stored.data)?, stored.size as usize);
        table.add(file, Member { path, compressed: false }, Extent { range, record })?;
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
