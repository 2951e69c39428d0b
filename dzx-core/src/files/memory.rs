//! Files in memory, alone or laid over others.

use std::{ops::Range, path::Path, sync::Arc};

use super::{Files, Limit};
use crate::diagnostic::Cause;

/// Files that a program or a pipe gave. Each hides the file of its name that lies `under` it.
pub(crate) struct Memory {
    /// Those of `under` first, at the indexes that they have there.
    names: Vec<String>,
    contents: Vec<Option<Vec<u8>>>,
    under: Option<Arc<dyn Files>>,
}

impl Memory {
    pub fn new(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let (names, contents) = files.into_iter().map(|(name, bytes)| (name, Some(bytes))).unzip();
        Self { names, contents, under: None }
    }

    pub fn over(under: Arc<dyn Files>, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let (mut names, mut contents) = (under.names().to_vec(), vec![None; under.names().len()]);
        for (name, bytes) in files {
            match under.find(&name) {
                Some(file) => contents[file] = Some(bytes),
                None => {
                    names.push(name);
                    contents.push(Some(bytes));
                }
            }
        }
        Self { names, contents, under: Some(under) }
    }

    fn bytes(&self, file: usize) -> &[u8] {
        self.contents[file].as_deref().unwrap_or_default()
    }

    /// What lies under, if it is to supply the file.
    fn supplier(&self, file: usize) -> Option<&dyn Files> {
        self.under.as_deref().filter(|_| self.contents[file].is_none())
    }
}

impl Files for Memory {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn size(&self, file: usize) -> Result<u64, Cause> {
        self.supplier(file).map_or(Ok(self.bytes(file).len() as u64), |under| under.size(file))
    }

    fn read_range(&self, file: usize, range: Range<u64>) -> Result<Vec<u8>, Cause> {
        match self.supplier(file) {
            Some(under) => under.read_range(file, range),
            None => Ok(self.bytes(file)[range.start as usize..range.end as usize].to_vec()),
        }
    }

    fn read_if(&self, file: usize, limit: Limit) -> Result<Option<Vec<u8>>, Cause> {
        match self.supplier(file) {
            Some(under) => under.read_if(file, limit),
            None => Ok(limit(self.bytes(file)).map(|_| self.bytes(file).to_vec())),
        }
    }

    fn built_from(&self, file: usize) -> Option<&str> {
        self.supplier(file)?.built_from(file)
    }

    fn disk_path(&self, file: usize) -> Option<&Path> {
        self.supplier(file)?.disk_path(file)
    }
}
