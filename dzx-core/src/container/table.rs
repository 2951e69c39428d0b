//! An archive's table of members, in a form common to all formats, and the reads and writes of its fields.

use std::{io::Cursor, ops::Range};

use binrw::{BinRead, Endian};
use encoding_rs::Encoding;

use super::{
    Error, Format, MAX_ENTRIES, MAX_PATH,
    compression::{Compression, Decoded},
};

/// Where a file's bytes are stored.
pub(super) struct Extent {
    pub range: Range<usize>,
    /// The offset of the record that points to them.
    pub record: usize,
    /// The archive marks them as compressed on their own.
    pub is_compressed: bool,
}

pub(super) struct Table {
    pub format: Format,
    pub file_len: usize,
    /// The path of each member.
    pub members: Vec<String>,
    /// One for each member, then any that no folder lists, which must still move with the rest.
    pub extents: Vec<Extent>,
    pub endian: Endian,
    /// Where the last table ends. Nothing before this may move.
    pub tables_end: usize,
    /// The part of the file that is set aside for members.
    pub data: Range<usize>,
    /// Members move by multiples of this.
    pub alignment: usize,
}

impl Table {
    pub fn new(
        format: Format,
        file_len: usize,
        endian: Endian,
        data: Range<usize>,
        alignment: usize,
    ) -> Self {
        let (members, extents) = Default::default();
        Self { format, file_len, members, extents, endian, tables_end: 0, data, alignment }
    }

    /// Where a member is stored.
    pub fn extent(&self, index: usize) -> Result<&Extent, Error> {
        let count = self.members.len();
        self.extents[..count].get(index).ok_or(Error::NoSuchMember { index, count })
    }

    /// The decoding of a member's `stored` bytes, if it is compressed on its own.
    pub fn decode(&self, index: usize, stored: &[u8]) -> Result<Option<Decoded>, Error> {
        let decoded = self.own_compression(index, stored).map(|kind| kind.decode(stored));
        let path = || self.members[index].clone();
        decoded.transpose().map_err(|cause| Error::InMember { path: path(), cause: cause.into() })
    }

    /// Some packers set the compressed flag on plain data, so the signature of `stored` decides.
    pub fn own_compression(&self, index: usize, stored: &[u8]) -> Option<Compression> {
        let is_marked = self.extents[index].is_compressed;
        Compression::of(stored).filter(|&kind| is_marked && kind != Compression::Lz11)
    }

    /// Lists a member, once its bytes are known to lie inside `file`.
    pub fn add(&mut self, file: &[u8], path: String, extent: Extent) -> Result<(), Error> {
        if extent.range.end > self.file_len {
            let part = format!("member {path}");
            return Err(Error::cut(part, extent.range.start, extent.range.len(), file));
        }
        self.members.push(path);
        self.extents.push(extent);
        Ok(())
    }

    /// Checks that a table lies inside `file`, and notes where it ends.
    pub fn claim(&mut self, file: &[u8], part: &str, range: Range<usize>) -> Result<(), Error> {
        if range.end > file.len() {
            return Err(Error::cut(part, range.start, range.len(), file));
        }
        self.tables_end = self.tables_end.max(range.end);
        Ok(())
    }

    /// Reads a name, and returns it joined to `folder`, which is empty or ends with `/`.
    pub fn path(
        &mut self,
        file: &[u8],
        folder: &str,
        offset: usize,
        encoding: &'static Encoding,
    ) -> Result<String, Error> {
        let rest = file.get(offset..).unwrap_or_default();
        let room = MAX_PATH.saturating_sub(folder.len());
        let Some(len) = rest.iter().take(room + 1).position(|&byte| byte == 0) else {
            return Err(if rest.len() > room {
                Error::PathTooLong { offset }
            } else {
                Error::Damaged { offset, cause: "a name runs past the end of the file" }
            });
        };
        self.tables_end = self.tables_end.max(offset + len + 1);
        let name = &rest[..len];
        // Shift-JIS has two codes for some characters, and different names must stay different.
        let text = encoding.decode_without_bom_handling_and_without_replacement(name);
        Ok(match text.filter(|text| encoding.encode(text).0 == name) {
            Some(text) => [folder, &text].concat(),
            None => folder.to_owned() + &name.iter().map(escaped).collect::<String>(),
        })
    }
}

fn escaped(&byte: &u8) -> String {
    if byte.is_ascii() { char::from(byte).into() } else { format!("%{byte:02X}") }
}

/// Parses the header or table row that lies in `range`. `part` names it in an error.
pub(super) fn read<T>(
    file: &[u8],
    part: &str,
    range: Range<usize>,
    endian: Endian,
) -> Result<T, Error>
where
    T: for<'a> BinRead<Args<'a> = ()>,
{
    file.get(range.clone())
        .and_then(|bytes| T::read_options(&mut Cursor::new(bytes), endian, ()).ok())
        .ok_or_else(|| Error::cut(part, range.start, range.len(), file))
}

/// `len` bytes from `start`. A sum too large for the machine lies outside every file.
pub(super) fn span(start: usize, len: usize) -> Range<usize> {
    start..start.saturating_add(len)
}

/// The position that an offset field names, when it counts from `base`.
pub(super) fn past(base: usize, offset: u32) -> usize {
    base.saturating_add(offset as usize)
}

pub(super) fn checked_count(count: u32) -> Result<usize, Error> {
    let count = count as usize;
    if count > MAX_ENTRIES { Err(Error::TooManyEntries { count }) } else { Ok(count) }
}

/// Refuses a file that lacks more than its final padding, which some packers count but omit.
pub(super) fn check_declared_size(file: &[u8], len: usize, declared: u32) -> Result<(), Error> {
    if declared as usize >= len + 32 {
        return Err(Error::cut("the archive", 0, declared as usize, file));
    }
    Ok(())
}

/// An archive whose members have moved, and whose tables are still out of date.
pub(super) struct Rewritten {
    pub bytes: Vec<u8>,
    /// By extent, how much more room it takes, padding included.
    pub growth: Vec<isize>,
    /// By extent, its new byte range.
    pub places: Vec<Range<usize>>,
    pub endian: Endian,
}

impl Rewritten {
    /// Each extent whose start or size has changed, with its new place.
    pub fn moved<'t>(&self, table: &'t Table) -> Vec<(&'t Extent, Range<usize>)> {
        let all = table.extents.iter().zip(self.places.iter().cloned());
        all.filter(|(extent, place)| extent.range != *place).collect()
    }

    pub fn total_growth(&self) -> isize {
        self.growth.iter().sum()
    }

    /// The 32-bit field at `offset`.
    pub fn get(&self, offset: usize) -> usize {
        let field = std::array::from_fn(|index| self.bytes[offset + index]);
        match self.endian {
            Endian::Big => u32::from_be_bytes(field) as usize,
            Endian::Little => u32::from_le_bytes(field) as usize,
        }
    }

    pub fn set(&mut self, offset: usize, value: usize) {
        let field = match self.endian {
            Endian::Big => (value as u32).to_be_bytes(),
            Endian::Little => (value as u32).to_le_bytes(),
        };
        self.bytes[offset..offset + field.len()].copy_from_slice(&field);
    }

    pub fn grow(&mut self, offset: usize, growth: isize) {
        self.set(offset, self.get(offset).saturating_add_signed(growth));
    }
}
