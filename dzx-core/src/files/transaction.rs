//! Writes any number of files so that either all change or none does.

use std::{
    collections::HashSet,
    fmt, fs, io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rayon::prelude::*;
use tempfile::{Builder, TempPath};
use xxhash_rust::xxh3::xxh3_64;

use super::{Step, Ticker, error_at, folder::children, paths};
use crate::diagnostic::{Cause, Error, Remedy};

/// So many files wait for the disk together, which is far quicker than one after another.
const SYNCED_AT_ONCE: usize = 32;

/// A file's size and times, which change whenever it is written or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// Where the system has them: the inode, and the time of its last change, which no tool can set.
    inode: [i64; 3],
}

impl Stamp {
    /// `None` unless a regular file is there.
    pub fn of(path: &Path) -> Option<Self> {
        let about = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        #[cfg(unix)]
        let inode = {
            use std::os::unix::fs::MetadataExt;
            [about.ino() as i64, about.ctime(), about.ctime_nsec()]
        };
        #[cfg(not(unix))]
        let inode = [0; 3];
        Some(Self { size: about.len(), modified: about.modified().ok(), inode })
    }

    pub fn size(self) -> u64 {
        self.size
    }

    /// Whether a later write is sure to change it. The coarsest clock, that of FAT, counts in twos.
    pub fn is_settled(self) -> bool {
        self.modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age.as_secs() >= 2)
    }

    /// Dates a file a moment back, so that a write within the same tick of the clock still shows.
    pub fn backdate(file: &fs::File) -> io::Result<()> {
        file.set_modified(SystemTime::now() - Duration::from_millis(50))
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let modified =
            self.modified.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        write!(f, "{} {} {:?}", self.size, modified.unwrap_or_default().as_nanos(), self.inode)
    }
}

/// Files written under temporary names. Dropping it removes them, and the folders made for them.
pub(super) struct Transaction<'a> {
    ticker: Ticker<'a>,
    /// How the temporary names start.
    prefix: String,
    staged: Vec<Staged>,
    /// Staged files that have yet to reach the disk, with the paths that the user knows.
    unsynced: Vec<(fs::File, PathBuf)>,
    targets: HashSet<PathBuf>,
    made_folders: Vec<PathBuf>,
    /// The folders that go if a removal leaves them empty, innermost first.
    emptied: Vec<PathBuf>,
}

struct Staged {
    /// `None` removes the file.
    temporary: Option<TempPath>,
    /// The path as the user knows it.
    shown: PathBuf,
    /// With links resolved, so that a link is written through and not replaced.
    target: PathBuf,
    /// What must still be there when it is renamed.
    expected: Option<Stamp>,
}

impl<'a> Transaction<'a> {
    /// `root` is the output that the files are part of.
    pub fn new(root: &Path, ticker: Ticker<'a>) -> Self {
        let name = root.file_name().unwrap_or_default().as_encoded_bytes();
        Self {
            ticker,
            prefix: format!(".dzx-{:08x}-", xxh3_64(name) as u32),
            staged: Vec::new(),
            unsynced: Vec::new(),
            targets: HashSet::new(),
            made_folders: Vec::new(),
            emptied: Vec::new(),
        }
    }

    /// Removes the temporary files that a killed write to the same root left beside these paths.
    /// The caller has to hold the root's lock.
    pub fn remove_leftovers<'p>(&self, beside: impl Iterator<Item = &'p Path>) {
        let folders: HashSet<_> = beside.map(|it| folder_of(&paths::resolved(it)).into()).collect();
        for path in folders.iter().flat_map(|folder: &PathBuf| children(folder)) {
            if path.file_name().is_some_and(|it| it.to_string_lossy().starts_with(&self.prefix)) {
                let _ = fs::remove_file(path);
            }
        }
    }

    /// Writes a file beside `path`. With `durable`, one that replaces another reaches the disk
    /// first, so that a power cut leaves one of the two.
    pub fn stage(
        &mut self,
        path: &Path,
        expected: Option<Stamp>,
        durable: bool,
        fill: impl FnOnce(&mut fs::File) -> Result<(), Cause>,
    ) -> Result<(), Error> {
        self.try_stage(path, expected, durable, fill).map_err(|cause| match cause {
            Cause::Io(error) => error_at(path, Cause::Write(error)),
            cause => error_at(path, cause),
        })?;
        if self.unsynced.len() == SYNCED_AT_ONCE { self.sync() } else { Ok(()) }
    }

    /// Removes a file, and the folders below `root` that this leaves empty.
    pub fn stage_removal(&mut self, path: &Path, expected: Option<Stamp>, root: &Path) {
        let folders = path.ancestors().skip(1).take_while(|it| it.starts_with(root) && *it != root);
        self.emptied.extend(folders.map(Path::to_owned));
        self.staged.push(Staged {
            temporary: None,
            shown: path.into(),
            target: path.into(),
            expected,
        });
    }

    /// Waits until the staged files have reached the disk.
    pub fn sync(&mut self) -> Result<(), Error> {
        let sync = |(file, path): (fs::File, PathBuf)| {
            file.sync_data().map_err(|error| error_at(&path, Cause::Write(error)))
        };
        let files = std::mem::take(&mut self.unsynced);
        match files.len() {
            ..=2 => files.into_iter().try_for_each(sync),
            _ => files.into_par_iter().try_for_each(sync),
        }
    }

    fn try_stage(
        &mut self,
        path: &Path,
        expected: Option<Stamp>,
        durable: bool,
        fill: impl FnOnce(&mut fs::File) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let (target, existing) = resolve(path)?;
        if existing.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(Cause::refused("it is not a regular file"));
        } else if existing.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(Cause::needs("it is read-only", Remedy::WriteCopy));
        } else if !self.targets.insert(target.clone()) {
            return Err(Cause::refused(
                "it would be written twice, through links or under names that clash",
            ));
        }
        let folder = folder_of(&target);
        self.make_folder(folder)?;
        let (mut file, temporary) =
            beside(folder, &self.prefix, |path| fs::File::create_new(path))?.into_parts();
        if let Some(old) = &existing {
            // Only some users may give a file away; for the others it becomes their own.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
            }
            file.set_permissions(old.permissions())?;
        }
        fill(&mut file)?;
        if durable && existing.is_some() {
            self.unsynced.push((file, path.to_owned()));
        }
        self.staged.push(Staged {
            temporary: Some(temporary),
            shown: path.to_owned(),
            target,
            expected,
        });
        Ok(())
    }

    fn make_folder(&mut self, folder: &Path) -> io::Result<()> {
        let mut made = fs::create_dir(folder);
        if made.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
            && folder != folder_of(folder)
        {
            self.make_folder(folder_of(folder))?;
            made = fs::create_dir(folder);
        }
        match made {
            Ok(()) => self.made_folders.push(folder.to_owned()),
            Err(_) if folder.is_dir() => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Gives every file its real name. If one cannot have it, the earlier ones are put back.
    pub fn commit(mut self) -> Result<(), Error> {
        if let Some(stale) = self.staged.iter().find(|it| Stamp::of(&it.target) != it.expected) {
            return Err(error_at(&stale.shown, Cause::Stale));
        }
        let total = self.staged.len() as u64;
        let mut renamed: Vec<(PathBuf, Option<TempPath>)> = Vec::new();
        for (done, staged) in (0..).zip(std::mem::take(&mut self.staged)) {
            let Staged { temporary, shown, target, expected } = staged;
            let result = self.ticker.tick(Step::Renaming, done, total).and_then(|()| {
                // Nothing can fail after the last rename, so it needs no way back.
                let needs_backup = expected.is_some() && done + 1 < total;
                let backup = needs_backup
                    .then(|| back_up(&target, &self.prefix))
                    .transpose()
                    .map_err(Cause::Write)?;
                let done = match temporary {
                    Some(temporary) => temporary.persist(&target).map_err(|failed| failed.error),
                    None => fs::remove_file(&target),
                };
                done.map_err(Cause::Write)?;
                Ok(backup)
            });
            match result {
                Ok(backup) => renamed.push((target, backup)),
                Err(cause) => return Err(error_at(&shown, roll_back(renamed, cause))),
            }
        }
        // The backups lie in those folders.
        drop(renamed);
        self.made_folders.clear();
        self.emptied.iter().for_each(|folder| drop(fs::remove_dir(folder)));
        Ok(())
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        // Windows removes no file that is open.
        self.unsynced.clear();
        self.staged.clear();
        for folder in self.made_folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The file that a path means, and what is there now.
fn resolve(path: &Path) -> io::Result<(PathBuf, Option<fs::Metadata>)> {
    match fs::metadata(path) {
        Ok(existing) if existing.is_file() => Ok((fs::canonicalize(path)?, Some(existing))),
        Ok(other) => Ok((path.to_owned(), Some(other))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => match fs::read_link(path) {
            Ok(dangling) => resolve(&folder_of(path).join(dangling)),
            Err(_) => Ok((path.to_owned(), None)),
        },
        Err(error) => Err(error),
    }
}

/// Makes a file with an unused name, which a scan passes over.
fn beside<T>(
    folder: &Path,
    prefix: &str,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<tempfile::NamedTempFile<T>> {
    Builder::new().prefix(prefix).suffix(".tmp").make_in(folder, make)
}

fn back_up(target: &Path, prefix: &str) -> io::Result<TempPath> {
    let folder = folder_of(target);
    if let Ok(link) = beside(folder, prefix, |backup| fs::hard_link(target, backup)) {
        return Ok(link.into_temp_path());
    }
    // The FAT of an SD card has no links.
    let copy = beside(folder, prefix, |backup| fs::File::create_new(backup))?.into_temp_path();
    fs::copy(target, &copy)?;
    Ok(copy)
}

fn roll_back(renamed: Vec<(PathBuf, Option<TempPath>)>, cause: Cause) -> Cause {
    let mut left = Vec::new();
    for (target, backup) in renamed.into_iter().rev() {
        match backup.map(|backup| backup.persist(&target)) {
            Some(Ok(())) => {}
            Some(Err(mut failed)) => {
                failed.path.disable_cleanup(true);
                left.push(format!(
                    "{} (the original is {})",
                    target.display(),
                    failed.path.display()
                ));
            }
            None if fs::remove_file(&target).is_ok() => {}
            None => left.push(format!("{} (it is new)", target.display())),
        }
    }
    if left.is_empty() {
        return cause;
    }
    let cause =
        if let Cause::Write(error) = cause { error.to_string() } else { "interrupted".into() };
    Cause::refused(format!("{cause}; these files could not be put back: {}", left.join(", ")))
}
