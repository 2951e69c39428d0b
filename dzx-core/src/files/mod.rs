//! The only code that touches the disk. One interface reads a folder, a disc, a ROM or memory, and a
//! [`Plan`] writes any number of files, all or none.

mod contents;
pub(crate) mod disc;
pub(crate) mod folder;
pub(crate) mod journal;
mod ledger;
mod lock;
pub(crate) mod memory;
pub(crate) mod paths;
mod plan;
mod progress;
pub(crate) mod rom;
mod schemas;
mod stored;
mod transaction;

use std::{
    fs,
    io::{self, Read},
    ops::Range,
    path::Path,
    sync::Arc,
};

pub(crate) use contents::Contents;
pub(crate) use disc::edits::DiscEdit;
use folder::Folder;
pub use ledger::Job;
pub(crate) use ledger::{Ledger, store_record};
pub use lock::Lock;
use memory::Memory;
pub use paths::slashed;
pub(crate) use plan::{LayoutChange, Output, OverwritePolicy};
pub use plan::{Plan, WriteOptions, Written};
use progress::Ticker;
pub use progress::{Progress, Step};
pub(crate) use stored::{FileData, Gathered, Stored};
pub(crate) use transaction::Stamp;

use crate::{
    Schemas,
    diagnostic::{Cause, Error},
    formats::text,
};

/// The most bytes of a text or an archive.
pub(crate) const FILE_LIMIT: u64 = text::MAX_SIZE as u64;
/// Most layouts fit in this, and so take one read and no question about their size.
const HEAD: usize = 8 << 10;

/// From the first bytes of a file: the most that it may hold, or `None` if it is not to be read.
pub(crate) type Limit<'a> = &'a dyn Fn(&[u8]) -> Option<u64>;

/// A list of files that can be read. Each is known by its index in [`names`](Self::names).
pub(crate) trait Files: Send + Sync {
    /// Their paths, with `/` between names.
    fn names(&self) -> &[String];

    fn size(&self, file: usize) -> Result<u64, Cause>;

    /// Some of a file's bytes. The range is within its size.
    fn read_range(&self, file: usize, range: Range<u64>) -> Result<Vec<u8>, Cause>;

    /// All of a file, if `limit` wants it.
    fn read_if(&self, file: usize, limit: Limit) -> Result<Option<Vec<u8>>, Cause> {
        let size = self.size(file)?;
        let head = self.read_range(file, 0..size.min(HEAD as u64))?;
        match limit(&head) {
            None => Ok(None),
            Some(limit) if size > limit => Err(Cause::TooLarge(limit)),
            Some(_) if size == head.len() as u64 => Ok(Some(head)),
            Some(_) => self.read_range(file, 0..size).map(Some),
        }
    }

    fn read(&self, file: usize) -> Result<Vec<u8>, Cause> {
        Ok(self.read_if(file, &|_| Some(FILE_LIMIT))?.unwrap_or_default())
    }

    /// The file with this path, in any letter case.
    fn find(&self, name: &str) -> Option<usize> {
        self.names().iter().position(|own| own.eq_ignore_ascii_case(name))
    }

    /// Where the file is, if it is one of the system's own.
    fn disk_path(&self, _file: usize) -> Option<&Path> {
        None
    }

    /// The name of the glTF file that it is built from, if it is.
    fn built_from(&self, _file: usize) -> Option<&str> {
        None
    }

    /// The disc's header and program, if these are the files of a disc image.
    fn disc(&self) -> Option<&dyn disc::Image> {
        None
    }

    fn rom(&self) -> Option<&rom::Rom> {
        None
    }
}

/// What a path turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PathKind {
    /// A layout or an archive, on disk or from a pipe.
    File,
    Folder,
    /// A disc image or a ROM.
    Image,
}

/// The name that messages give to `-`.
pub(crate) const STDIN: &str = "<stdin>";

/// Lists what is at a path. `-` is standard input.
pub(crate) fn open(path: &Path, schemas: Schemas) -> Result<(Arc<dyn Files>, PathKind), Cause> {
    let name = slashed(path.file_name().unwrap_or_default().as_ref());
    if is_stdin(path) {
        return read_pipe(STDIN.into(), io::stdin().lock());
    }
    let kind = fs::metadata(path)?.file_type();
    if kind.is_dir() {
        return Ok((Arc::new(Folder::open(path, None)?), PathKind::Folder));
    } else if !kind.is_file() {
        return read_pipe(name, fs::File::open(path)?);
    }
    let file = fs::File::open(path)?;
    let head = disc::head(&file)?;
    if rom::is_rom(&head) {
        Ok((Arc::new(rom::Rom::new(read_path(path)?, schemas)?), PathKind::Image))
    } else if disc::is_image(&head)? {
        Ok((disc::open(path, file, &head)?, PathKind::Image))
    } else {
        Ok((Arc::new(Folder::of_file(name, path)), PathKind::File))
    }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn read_pipe(name: String, mut from: impl Read) -> Result<(Arc<dyn Files>, PathKind), Cause> {
    let mut bytes = disc::head(&mut from)?;
    if disc::is_image(&bytes)? || rom::is_rom(&bytes) {
        return Err(Cause::refused(
            "a disc image or a ROM cannot be read from a pipe; give its path",
        ));
    }
    read_rest(from, &mut bytes, FILE_LIMIT)?;
    Ok((Arc::new(Memory::new([(name, bytes)])), PathKind::File))
}

/// All of one file on disk.
pub(crate) fn read_path(path: &Path) -> Result<Vec<u8>, Cause> {
    Ok(read_path_if(path, &|_| Some(FILE_LIMIT))?.unwrap_or_default())
}

/// A file that another names. No link may lead it out of the folder.
pub(crate) fn read_within(folder: &Path, name: &str) -> Result<Vec<u8>, Cause> {
    let folder = fs::canonicalize(Path::new(".").join(folder))?;
    let path = fs::canonicalize(folder.join(name))?;
    if !path.starts_with(&folder) || !path.is_file() {
        return Err(Cause::refused("that is not a file within its folder"));
    }
    read_path(&path)
}

pub(crate) fn read_path_if(path: &Path, limit: Limit) -> Result<Option<Vec<u8>>, Cause> {
    let file = fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(HEAD);
    (&file).take(HEAD as u64).read_to_end(&mut bytes)?;
    let Some(limit) = limit(&bytes) else { return Ok(None) };
    if bytes.len() == HEAD {
        let size = file.metadata()?.len();
        if size > limit {
            return Err(Cause::TooLarge(limit));
        }
        bytes.reserve_exact((size as usize + 1).saturating_sub(HEAD));
        read_rest(file, &mut bytes, limit)?;
    }
    Ok(Some(bytes))
}

/// The name to show for a text file, and its characters. `-` is standard input.
pub(crate) fn read_text(path: &Path) -> Result<(String, String), Error> {
    let (name, read) = if is_stdin(path) {
        let mut bytes = Vec::new();
        (STDIN.to_owned(), read_rest(io::stdin(), &mut bytes, FILE_LIMIT).map(|()| bytes))
    } else {
        (slashed(path), read_path(path))
    };
    let bytes = read.map_err(|cause| Error::new(&name, cause))?;
    Ok((name, text::decode(&bytes).into_owned()))
}

fn read_rest(from: impl Read, bytes: &mut Vec<u8>, limit: u64) -> Result<(), Cause> {
    from.take(limit + 1 - bytes.len() as u64).read_to_end(bytes)?;
    if bytes.len() as u64 > limit { Err(Cause::TooLarge(limit)) } else { Ok(()) }
}

/// Writes a file that is only for the user to look at, and that dzx makes again whenever it is wanted.
pub(crate) fn write_read_only(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    path.parent().map(fs::create_dir_all).transpose()?;
    // There may be none yet. If there is one that stays, the write fails.
    _ = fs::remove_file(path);
    fs::write(path, bytes)?;
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions)
}

/// An error about the file at a path.
pub(crate) fn error_at(path: &Path, cause: impl Into<Cause>) -> Error {
    Error::new(slashed(path), cause)
}
