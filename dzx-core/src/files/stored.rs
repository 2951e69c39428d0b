//! Files that lie somewhere else, and are read only when they are needed.

use std::{io::Write, ops::Range, path::Path, sync::Arc};

use xxhash_rust::xxh3::Xxh3;

use super::{Files, Limit, memory::Memory};
use crate::diagnostic::{Cause, Error};

/// Files are gone through in pieces of this size, since a disc has films of hundreds of megabytes.
const BLOCK: u64 = 4 << 20;

/// The contents of a file that is to be written.
pub(crate) enum FileData {
    Bytes(Vec<u8>),
    /// Made when it is written, from a file of about this size.
    Deferred(u64, Arc<dyn Fn() -> Result<Vec<u8>, Error> + Send + Sync>),
    /// Copied in pieces.
    Stored(Stored),
}

impl FileData {
    pub(super) fn write(&self, to: &mut impl Write) -> Result<(), Cause> {
        match self {
            Self::Bytes(bytes) => Ok(to.write_all(bytes)?),
            Self::Deferred(_, make) => Ok(to.write_all(&make().map_err(Cause::from_error)?)?),
            Self::Stored(file) => file.blocks()?.try_for_each(|block| Ok(to.write_all(&block?)?)),
        }
    }
}

/// One of some [`Files`].
#[derive(Clone)]
pub(crate) struct Stored {
    pub files: Arc<dyn Files>,
    pub index: usize,
}

impl Stored {
    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { files: Arc::new(Memory::new([(String::new(), bytes)])), index: 0 }
    }

    pub fn read(&self) -> Result<Vec<u8>, Cause> {
        self.files.read(self.index)
    }

    pub fn size(&self) -> Result<u64, Cause> {
        self.files.size(self.index)
    }

    pub fn disk_path(&self) -> Option<&Path> {
        self.files.disk_path(self.index)
    }

    fn blocks(&self) -> Result<impl Iterator<Item = Result<Vec<u8>, Cause>>, Cause> {
        let size = self.size()?;
        let read = move |start| self.files.read_range(self.index, start..size.min(start + BLOCK));
        Ok((0..size).step_by(BLOCK as usize).map(read))
    }

    pub fn digest(&self) -> Result<u64, Cause> {
        let mut hasher = Xxh3::new();
        self.blocks()?.try_for_each(|block| block.map(|block| hasher.update(&block)))?;
        Ok(hasher.digest())
    }

    pub fn has_same_bytes(&self, other: &Self) -> Result<bool, Cause> {
        if self.size()? != other.size()? {
            return Ok(false);
        }
        for (own, other) in self.blocks()?.zip(other.blocks()?) {
            if own? != other? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Files from several places, under new names.
#[derive(Default)]
pub(crate) struct Gathered {
    names: Vec<String>,
    /// Each with whether it may be written to.
    files: Vec<(Stored, bool)>,
}

impl Gathered {
    /// Adds a file that stays the same file on disk.
    pub fn link(&mut self, name: String, file: Stored) {
        self.names.push(name);
        self.files.push((file, true));
    }

    /// Adds the contents of a file. Nothing tells where they lie, so no edit can reach the original.
    pub fn copy(&mut self, name: String, file: Stored) {
        self.names.push(name);
        self.files.push((file, false));
    }
}

impl Files for Gathered {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn size(&self, file: usize) -> Result<u64, Cause> {
        let Stored { files, index } = &self.files[file].0;
        files.size(*index)
    }

    fn read_range(&self, file: usize, range: Range<u64>) -> Result<Vec<u8>, Cause> {
        let Stored { files, index } = &self.files[file].0;
        files.read_range(*index, range)
    }

    fn read_if(&self, file: usize, limit: Limit) -> Result<Option<Vec<u8>>, Cause> {
        let Stored { files, index } = &self.files[file].0;
        files.read_if(*index, limit)
    }

    fn built_from(&self, file: usize) -> Option<&str> {
        let Stored { files, index } = &self.files[file].0;
        files.built_from(*index)
    }

    fn disk_path(&self, file: usize) -> Option<&Path> {
        let (Stored { files, index }, is_linked) = &self.files[file];
        files.disk_path(*index).filter(|_| *is_linked)
    }
}
