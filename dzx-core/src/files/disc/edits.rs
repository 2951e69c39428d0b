//! The files that a new image has in place of its source's, or besides them.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    fs,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use rayon::prelude::*;

use super::LONGEST_PATH;
use crate::{
    container::tree::{Node, split_path},
    diagnostic::{Cause, suggest},
    files::FileData,
};

/// What is to become of one file of a disc.
pub(crate) struct DiscEdit {
    /// On the disc, in any letter case: `res/Stage/sea/Room44.arc`.
    pub path: String,
    /// Its new contents. `None` deletes it.
    pub data: Option<FileData>,
}

impl DiscEdit {
    /// The path of the program, which is no file of the table.
    pub const PROGRAM: &str = "../sys/main.dol";
}

/// An edit whose contents have been made.
pub(crate) struct Staged<'a> {
    path: &'a str,
    data: Option<Data<'a>>,
}

#[derive(Clone)]
pub(super) enum Data<'a> {
    Memory(Cow<'a, [u8]>),
    /// A range of a temporary file.
    Spooled(Arc<fs::File>, Range<u64>),
}

impl Data<'_> {
    pub fn size(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::Spooled(_, range) => range.end - range.start,
        }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(&mut bytes).map(|()| bytes)
    }

    pub fn write(&self, to: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Memory(bytes) => to.write_all(bytes),
            Self::Spooled(spool, range) => {
                (&**spool).seek(SeekFrom::Start(range.start))?;
                io::copy(&mut (&**spool).take(self.size()), to).map(drop)
            }
        }
    }
}

/// Makes the deferred contents. Every size must be known before any file can be placed.
pub(super) fn stage(edits: &[DiscEdit]) -> Result<Vec<Staged<'_>>, Cause> {
    let spool = Mutex::new(None);
    let store = |data: &FileData| -> Result<Data<'static>, Cause> {
        let mut spool = spool.lock().unwrap_or_else(PoisonError::into_inner);
        let mut file = match &*spool {
            Some(file) => Arc::clone(file),
            None => Arc::clone(spool.insert(Arc::new(tempfile::tempfile()?))),
        };
        let start = file.stream_position()?;
        data.write(&mut file)?;
        let end = file.stream_position()?;
        Ok(Data::Spooled(file, start..end))
    };
    let staged = edits.par_iter().map(|DiscEdit { path, data }| {
        let data = match data {
            None => None,
            Some(FileData::Bytes(bytes)) => Some(Data::Memory(bytes.into())),
            Some(FileData::Deferred(_, make)) => {
                Some(store(&FileData::Bytes(make().map_err(Cause::from_error)?))?)
            }
            Some(stored) => Some(store(stored)?),
        };
        Ok(Staged { path, data })
    });
    // Collected in order first, so that the error does not depend on the threads.
    staged.collect::<Vec<_>>().into_iter().collect()
}

/// Edits, paired with the source's files by their positions.
#[derive(Default)]
pub(super) struct Resolved<'a> {
    pub replaced: Vec<(usize, &'a Data<'a>)>,
    pub added: Vec<(&'a str, &'a Data<'a>)>,
    pub deleted: HashSet<usize>,
    pub program: Option<&'a Data<'a>>,
}

pub(super) fn resolve<'a, 'p>(
    paths: impl Iterator<Item = &'p str> + Clone,
    edits: &'a [Staged<'a>],
) -> Result<Resolved<'a>, Cause> {
    let mut files = HashMap::<_, Vec<_>>::new();
    for (index, path) in paths.clone().enumerate() {
        files.entry(path.to_ascii_lowercase()).or_default().push((index, path));
    }
    let (mut resolved, mut seen) = (Resolved::default(), HashSet::new());
    for Staged { path, data } in edits {
        let lower = path.to_ascii_lowercase();
        let alike = files.get(&lower).map_or(&[][..], Vec::as_slice);
        let index = alike.iter().find(|it| it.1 == *path).or(alike.first()).map(|it| it.0);
        if !seen.insert(index.ok_or(lower)) {
            return Err(Cause::refused(format!("{path} would be written twice")));
        }
        match (index, data) {
            (Some(index), Some(data)) => resolved.replaced.push((index, data)),
            (Some(index), None) => drop(resolved.deleted.insert(index)),
            (None, Some(data)) if *path == DiscEdit::PROGRAM => resolved.program = Some(data),
            (None, Some(data)) => resolved.added.push((path, data)),
            (None, None) => {
                let help = suggest::tail(&suggest::hint(path, paths));
                return Err(Cause::refused(format!("the disc has no {path} to delete{help}")));
            }
        }
    }
    // The image must not depend on the order of the edits.
    resolved.replaced.sort_by_key(|it| it.0);
    resolved.added.sort_by_key(|it| it.0);
    Ok(resolved)
}

/// Adds a file to the tree of a disc's table.
pub(super) fn insert<T>(root: &mut Node<T>, path: &str, file: T) -> Result<(), Cause> {
    let refuse = |why: &dyn std::fmt::Display| {
        Cause::refused(format!("a disc cannot hold the file {path:?}: {why}"))
    };
    if path.len() >= LONGEST_PATH {
        return Err(refuse(&format!("its path has {LONGEST_PATH} bytes or more")));
    }
    split_path(path).and_then(|names| root.insert(&names, file)).map_err(|cause| refuse(&cause))
}
