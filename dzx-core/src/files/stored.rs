//! Files that lie somewhere else, and are read only when they are needed.

use std::{ops::Range, path::Path, sync::Arc};

use super::{Files, Limit, memory::Memory};
use crate::diagnostic::Cause;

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
