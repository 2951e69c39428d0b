//! Makes dzx processes that write to one place take turns.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use same_file::Handle;
use xxhash_rust::xxh3::xxh3_64;

use super::{error_at, paths};
use crate::diagnostic::{Cause, Error};

/// The sole right, among dzx processes, to write to one place. It lasts until it is dropped.
///
/// A write is refused if its files changed after they were read. Hold this from before the first
/// read, and other writers wait instead.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    /// Waits for the lock on a file or folder, which need not exist.
    ///
    /// # Errors
    /// The system's folder for temporary files cannot be written.
    pub fn acquire(place: &Path) -> Result<Self, Error> {
        Self::named(xxh3_64(paths::resolved(place).as_os_str().as_encoded_bytes()))
    }

    /// The lock that every writer holds for the moment in which it checks and renames its files.
    /// Without a folder for temporary files there is none, and the check alone has to do.
    pub(super) fn for_renaming() -> Option<Self> {
        Self::named(0).ok()
    }

    // The lock's file is kept out of the user's folders, which may be a game that must not change.
    fn named(number: u64) -> Result<Self, Error> {
        let path = std::env::temp_dir().join(format!(".dzx-{number:016x}.lock"));
        loop {
            match try_lock(&path) {
                Ok(Some(held)) => return Ok(Self { path, _held: held }),
                Ok(None) => {}
                Err(error) => return Err(error_at(&path, Cause::Write(error))),
            }
        }
    }
}

/// Gives nothing if the last holder removed the file meanwhile.
fn try_lock(path: &Path) -> io::Result<Option<Handle>> {
    let file = match File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                return Ok(None);
            }
            opened => opened?,
        },
        created => created?,
    };
    file.lock()?;
    let held = Handle::from_file(file)?;
    Ok(Handle::from_path(path).is_ok_and(|current| current == held).then_some(held))
}

impl Drop for Lock {
    fn drop(&mut self) {
        // While it is still held, so that no waiter takes a file that is about to go.
        let _ = fs::remove_file(&self.path);
    }
}
