//! Reads some members of an archive, and as little else of its file as can be.

use std::{borrow::Cow, ops::Range};

use super::{
    Error, Format, check_size,
    compression::{Compression, Ranges},
    is_archive,
    table::Table,
};
use crate::diagnostic::Cause;

/// An archive that is only read. Damage outside its tables and the members that are read goes
/// unnoticed, so a write opens an [`Archive`](super::Archive).
pub struct Reader<'a> {
    table: Table,
    len: usize,
    read: Ranges<'a>,
}

impl<'a> Reader<'a> {
    /// Opens a file of `len` bytes that starts with `head`.
    pub(crate) fn open(head: &[u8], mut len: usize, mut read: Ranges<'a>) -> Result<Self, Cause> {
        /// Holds the tables of most archives.
        const HEAD: usize = 2 << 10;
        if !is_archive(head) {
            return Err(Error::NotAnArchive.into());
        }
        let mut head = Cow::Borrowed(head);
        if let Some(compression) = Compression::of(&head) {
            (len, read) = compression.ranges(read(0..len)?)?;
            head = read(0..len.min(HEAD))?.into();
        }
        check_size(len)?;
        let format = Format::of(&head).ok_or(Error::NotAnArchive)?;
        loop {
            match format.read_table_of(&head, len) {
                Ok(table) => return Ok(Self { table, len, read }),
                Err(error) if head.len() >= len => return Err(error.into()),
                Err(_) => {
                    let wanted = len.min((8 * head.len()).max(HEAD));
                    head = Some(read(0..wanted)?)
                        .filter(|it| it.len() == wanted)
                        .ok_or(Cause::Stale)?
                        .into();
                }
            }
        }
    }

    /// A member as an archive of its own, if it is one.
    pub(crate) fn nested(&self, index: usize) -> Result<Option<Reader<'_>>, Cause> {
        const SIGNATURE: usize = 64;
        let range = self.table.extent(index)?.range.clone();
        let head = (self.read)(range.start..range.end.min(range.start + SIGNATURE))?;
        let read =
            move |own: Range<usize>| (self.read)(range.start + own.start..range.start + own.end);
        let len = self.table.extent(index)?.range.len();
        is_archive(&head).then(|| Reader::open(&head, len, Box::new(read))).transpose()
    }

    pub(crate) fn format(&self) -> Format {
        self.table.format
    }

    /// The archive's size in bytes without compression, which is what it takes in memory.
    pub fn decoded_len(&self) -> usize {
        self.len
    }

    /// As [`Archive::members`](super::Archive::members).
    pub fn members(&self) -> &[String] {
        &self.table.members
    }

    /// The contents of a member, expanded if the archive marks it as compressed.
    ///
    /// # Errors
    /// If there is no such member, or it is damaged or cannot be read.
    pub fn read(&self, index: usize) -> Result<Cow<'_, [u8]>, Cause> {
        let stored = (self.read)(self.table.extent(index)?.range.clone())?;
        Ok(self.table.decode(index, &stored)?.map_or(stored, |decoded| decoded.data).into())
    }
}
