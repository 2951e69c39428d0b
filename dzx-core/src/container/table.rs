//! An archive's table of members, in a form common to all formats, and bounds-checked reads.

use std::{io::Cursor, ops::Range};

use binrw::{BinRead, Endian};
use encoding_rs::Encoding;

use super::{Error, MAX_ENTRIES, MAX_PATH};

/// A file in an archive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// Its folders and name, joined by `/`, without the root's name: `dzr/room.dzr`.
    ///
    /// A name that is not valid text has its bytes beyond ASCII written as `%XX`. Paths come from
    /// the file: two may be equal, and one may hold `..` or control characters.
    pub path: String,
    /// Whether the archive marks it as compressed on its own.
    pub compressed: bool,
}

/// Where a file's bytes are stored.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Extent {
    pub range: Range<usize>,
    /// The offset of the record that points to them.
    pub record: usize,
}

#[derive(Debug)]
pub(super) struct Table {
    pub members: Vec<Member>,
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
    pub fn new(endian: Endian, data: Range<usize>, alignment: usize) -> Self {
        Self { members: Vec::new(), extents: Vec::new(), endian, tables_end: 0, data, alignment }
    }

    /// Lists a member, once its bytes are known to lie inside `file`.
    pub fn add(&mut self, file: &[u8], member: Member, extent: Extent) -> Result<(), Error> {
        if extent.range.end > file.len() {
            let part = format!("member {}", member.path);
            return Err(Error::cut(part, extent.range.start, extent.range.len(), file));
        }
        self.members.push(member);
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

/// A header or table row of fixed size.
pub(super) trait Record: for<'a> BinRead<Args<'a> = ()> {
    const NAME: &str;
    const SIZE: usize;

    fn at(file: &[u8], offset: usize, endian: Endian) -> Result<Self, Error> {
        file.get(span(offset, Self::SIZE))
            .and_then(|bytes| Self::read_options(&mut Cursor::new(bytes), endian, ()).ok())
            .ok_or_else(|| Error::cut(Self::NAME, offset, Self::SIZE, file))
    }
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
pub(super) fn check_declared_size(file: &[u8], declared: u32) -> Result<(), Error> {
    if declared as usize >= file.len() + 32 {
        return Err(Error::cut("the archive", 0, declared as usize, file));
    }
    Ok(())
}
