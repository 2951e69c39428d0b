//! One archive, opened through its compression.

use std::{borrow::Cow, fmt};

use super::{
    Error, Format, check_size,
    compression::{Compression, Decoded},
    conventions::Convention,
    pack::{Restructuring, pack},
    rewrite::rewrite,
    table::Table,
};
use crate::diagnostic::Cause;

/// Whether a file that starts with `head` is an archive, plain or compressed. 64 bytes suffice.
///
/// A Yaz0 or Yay0 stream whose first bytes cannot be decoded from `head` counts as one, so that
/// [`Archive::open`] can name the cause. An LZ11 stream does not, as its signature is one byte.
pub fn is_archive(head: &[u8]) -> bool {
    let Some(compression) = Compression::of(head) else { return Format::of(head).is_some() };
    match compression.decode_start(head) {
        Ok(start) => Format::of(&start).is_some(),
        Err(_) => compression != Compression::Lz11,
    }
}

/// An open archive, whose members can be read and replaced.
///
/// ```no_run
/// use dzx_core::container::Archive;
///
/// let archive = Archive::open(std::fs::read("Room44.arc")?)?;
/// if let Some(index) = archive.members().iter().position(|path| path == "dzr/room.dzr") {
///     let room = std::fs::read("room.dzr")?;
///     std::fs::write("Room44.new.arc", archive.replace(&[(index, &room)])?)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Archive<'a> {
    file: Cow<'a, [u8]>,
    decoded: Option<Decoded>,
    table: Table,
}

impl<'a> Archive<'a> {
    /// Decodes the compression, if there is any, and reads the tables.
    ///
    /// # Errors
    /// If the bytes are no archive, are damaged, or pass a limit: 256 MiB decoded, 65,536 entries,
    /// folders 32 deep, or a path of 1,024 bytes.
    pub fn open(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self, Cause> {
        let file = bytes.into();
        if !is_archive(&file) {
            return Err(Error::NotAnArchive.into());
        }
        let decoded = Compression::of(&file).map(|kind| kind.decode(&file)).transpose()?;
        let plain = decoded.as_ref().map_or(&*file, |decoded| &decoded.data);
        check_size(plain.len())?;
        let table = Format::of(plain).ok_or(Error::NotAnArchive)?.read_table(plain)?;
        Ok(Self { file, decoded, table })
    }

    /// The kind of archive.
    pub(crate) fn format(&self) -> Format {
        self.table.format
    }

    /// The archive's size in bytes without compression, which is what it takes in memory.
    pub fn decoded_len(&self) -> usize {
        self.plain().len()
    }

    /// The path of each file, such as `dzr/room.dzr`, in the order of the archive's tables.
    ///
    /// A name that is not valid text has its bytes beyond ASCII written as `%XX`. Paths come from
    /// the file: two may be equal, and one may hold `..` or control characters.
    pub fn members(&self) -> &[String] {
        &self.table.members
    }

    /// The contents of a member, expanded if the archive marks it as compressed.
    ///
    /// # Errors
    /// If there is no such member, or its own compressed stream is damaged.
    pub fn read(&self, index: usize) -> Result<Cow<'_, [u8]>, Cause> {
        let (stored, decoded) = self.load(index)?;
        Ok(decoded.map_or(stored.into(), |decoded| decoded.data.into()))
    }

    /// The whole file with new contents for some members, compressed as it was.
    ///
    /// Only those members change, with the offsets, sizes and padding that follow from them. If
    /// the new contents equal the old, the result is the file that was opened.
    ///
    /// # Errors
    /// If an index is wrong or repeated, a changed member shares its bytes with something else,
    /// or the result would pass the size limit.
    pub fn replace(&self, changes: &[(usize, &[u8])]) -> Result<Vec<u8>, Cause> {
        self.change(changes, &Restructuring::default(), None)
    }

    /// The whole file with some members replaced, and others added or deleted.
    pub(super) fn change(
        &self,
        changes: &[(usize, &[u8])],
        restructuring: &Restructuring,
        convention: Option<&Convention>,
    ) -> Result<Vec<u8>, Cause> {
        let mut stored_changes = vec![None; self.table.extents.len()];
        let mut named = vec![false; self.members().len()];
        for &(index, data) in changes {
            check_size(data.len())?;
            stored_changes[index] = self.new_stored(index, data)?;
            if std::mem::replace(&mut named[index], true) {
                return Err(Error::ReplacedTwice { path: self.members()[index].clone() }.into());
            }
        }
        let mut plain = Cow::Borrowed(self.plain());
        if stored_changes.iter().any(Option::is_some) {
            plain = rewrite(&plain, &self.table, &stored_changes)?.into();
        }
        if !restructuring.is_empty() {
            let table = self.format().read_table(&plain)?;
            plain =
                pack(self.format(), Some((&plain, &table)), "", restructuring, convention)?.into();
        }
        let Cow::Owned(plain) = plain else { return Ok(self.file.to_vec()) };
        match &self.decoded {
            Some(decoded) => Ok(decoded.encode_changed(&self.file, &plain)?),
            None => Ok(plain),
        }
    }

    fn plain(&self) -> &[u8] {
        self.decoded.as_ref().map_or(&self.file, |decoded| &decoded.data)
    }

    /// What to store for a member to hold `data`, or `None` if it already does.
    fn new_stored<'d>(&self, index: usize, data: &'d [u8]) -> Result<Option<Cow<'d, [u8]>>, Error> {
        Ok(match self.load(index)? {
            (_, None) if self.table.own_compression(index, data).is_some() => {
                return Err(Error::ReadBack);
            }
            (stored, None) => (stored != data).then_some(data.into()),
            (_, Some(decoded)) if decoded.data == data => None,
            (stored, Some(decoded)) => Some(decoded.encode_changed(stored, data)?.into()),
        })
    }

    /// A member's stored bytes, and their decoding if it is compressed on its own.
    fn load(&self, index: usize) -> Result<(&[u8], Option<Decoded>), Error> {
        let stored = &self.plain()[self.table.extent(index)?.range.clone()];
        Ok((stored, self.table.decode(index, stored)?))
    }
}

impl fmt::Debug for Archive<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive")
            .field("format", &self.table.format)
            .field("compression", &self.decoded.as_ref().map(|decoded| decoded.compression))
            .field("members", &self.members())
            .finish_non_exhaustive()
    }
}
