//! An editor's unsaved work, kept outside the user's folders so that it outlives the process.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::{
    Files, Stamp, error_at,
    folder::{Folder, children},
    paths, read_path,
};
use crate::diagnostic::{Cause, Error};

const EXTENSION: &str = "unsaved";
/// The file of a journal that holds the path of its source.
const SOURCE: &str = "source.txt";

/// The records of one source. Only one process has them at a time.
pub(crate) struct Journal {
    folder: PathBuf,
    _lock: File,
}

impl Journal {
    /// Opens the journal of `source`, among those in the folder `home`.
    pub fn open(home: &Path, source: &Path) -> Result<Self, Error> {
        let name = xxh3_64(paths::resolved(source).as_os_str().as_encoded_bytes());
        let folder = home.join(format!("{name:016x}"));
        let created = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
        let lock = created.map_err(|error| error_at(&folder, Cause::Write(error)))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { folder, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(error_at(
                source,
                Cause::refused("another editor has it open; use or stop that one"),
            )),
            Err(TryLockError::Error(error)) => Err(error_at(&folder, error)),
        }
    }

    /// Puts the source first among the [`recent`] ones.
    pub fn remember(&self, source: &Path) {
        // That list is only a convenience.
        let path = paths::absolute(source).unwrap_or_default();
        _ = fs::write(self.folder.join(SOURCE), path.to_str().unwrap_or_default());
    }

    /// Every record that can be read.
    pub fn records(&self) -> Vec<Vec<u8>> {
        let paths = children(&self.folder).into_iter();
        let records = paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
        records.filter_map(|path| read_path(&path).ok()).collect()
    }

    /// Writes the record with this name whole, or not at all.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(bytes)?;
            file.persist(self.path(name)).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| error_at(&self.folder, error))
    }

    pub fn remove(&self, name: &str) -> Result<(), Error> {
        match fs::remove_file(self.path(name)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(error_at(&self.folder, error))
            }
            _ => Ok(()),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{:032x}.{EXTENSION}", xxh3_128(name.as_bytes())))
    }
}

/// The sources that have journals in the folder `home` and are still there, the latest first.
pub(crate) fn recent(home: &Path) -> Vec<PathBuf> {
    let read = |folder: PathBuf| {
        let path = folder.join(SOURCE);
        let source = PathBuf::from(fs::read_to_string(&path).ok()?);
        source.exists().then_some((fs::metadata(&path).ok()?.modified().ok()?, source))
    };
    let mut sources = Vec::from_iter(children(home).into_iter().filter_map(read));
    sources.sort();
    sources.into_iter().rev().map(|it| it.1).collect()
}

/// A number that changes whenever a file at or below one of these paths is written, comes or goes.
pub(crate) fn fingerprint(paths: &[PathBuf]) -> u64 {
    let stamp = |path: &Path| {
        let stamp = Stamp::of(path).map(|stamp| stamp.to_string()).unwrap_or_default();
        xxh3_64(&[path.as_os_str().as_encoded_bytes(), stamp.as_bytes()].concat())
    };
    let of = |path: &PathBuf| match Folder::open(path, None) {
        Ok(folder) => {
            let files = (0..folder.names().len()).filter_map(|file| folder.disk_path(file));
            files.map(stamp).fold(0, u64::wrapping_add)
        }
        Err(_) => stamp(path),
    };
    paths.iter().map(of).fold(0, u64::wrapping_add)
}
