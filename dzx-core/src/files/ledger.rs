//! Remembers which job wrote each output, so that running it again needs no permission.
//!
//! The record of an output `NAME` is `.dzx/NAME.json` beside it. Without one, the output is treated
//! as any file that dzx did not write.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Component, Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{Stamp, is_stdin, paths, read_path, slashed};

const FOLDER: &str = ".dzx";

/// What makes two runs the same job. A job may replace its own earlier output, if nobody has
/// touched that, because running it again makes all of it again.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// What is done, with every argument that picks or makes an edit.
    pub action: String,
    /// What it is done to. No output may replace these.
    pub sources: Vec<PathBuf>,
    /// The files and folders that hold the edits: text and patches. No output may replace these,
    /// and a later run may have more of them.
    pub edits: Vec<PathBuf>,
    /// The edits are the text of whole layouts, and so undo whatever they lack. A write is then
    /// refused if an edited layout's text has gone, or is older than the layout that it replaces.
    pub is_pack: bool,
}

impl Job {
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().chain(&self.edits).map(|path| &**path)
    }
}

/// A [`Job`] as it is stored. Each path is kept both absolute and relative to the record, and either
/// may match, so that a mod's workspace can move with or without its game.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct JobId {
    pub action: String,
    sources: Vec<[String; 2]>,
    edits: Vec<[String; 2]>,
}

impl JobId {
    /// A job that reads a pipe has none, as it is never the same twice.
    fn of(job: &Job, home: &Path) -> Option<Self> {
        let spell = |path: &PathBuf| {
            let real = paths::resolved(path);
            [slashed(&real), slashed(paths::relative(&real, home).as_ref().unwrap_or(&real))]
        };
        job.inputs().all(|path| !is_stdin(path) && (path.is_file() || path.is_dir())).then(|| {
            Self {
                action: job.action.clone(),
                sources: job.sources.iter().map(spell).collect(),
                edits: job.edits.iter().map(spell).collect(),
            }
        })
    }

    /// Whether this job does all that the `earlier` one did.
    fn repeats(&self, earlier: &Self) -> bool {
        let is_same =
            |(own, old): (&[String; 2], &[String; 2])| own[0] == old[0] || own[1] == old[1];
        let has = |old: &[String; 2]| {
            self.edits
                .iter()
                .any(|own| Path::new(&old[0]).starts_with(&own[0]) || is_same((own, old)))
        };
        (&self.action, self.sources.len()) == (&earlier.action, earlier.sources.len())
            && self.sources.iter().zip(&earlier.sources).all(is_same)
            && earlier.edits.iter().all(has)
    }
}

/// What is known of one written file.
#[derive(Serialize, Deserialize)]
pub(super) struct FileRecord {
    pub fingerprint: String,
    pub job: JobId,
    /// The layouts in it that the job changed.
    pub changed: Vec<String>,
    /// See [`WriteOptions::exclusive`](super::WriteOptions::exclusive).
    exclusive: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// By their paths below the output.
    files: BTreeMap<String, FileRecord>,
    /// Those that a write was about to put in place. Any are left only if it did not finish.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pending: BTreeMap<String, FileRecord>,
    /// For text: the hashes of the layouts that it was dumped from or has been packed to.
    layouts: BTreeSet<u64>,
}

/// The record of one output: a file, an image or a folder.
pub(crate) struct Ledger {
    path: PathBuf,
    output: PathBuf,
    record: Record,
    job: Option<JobId>,
    is_dirty: bool,
}

impl Ledger {
    pub fn load(output: &Path, job: Option<&Job>) -> Self {
        // The record of `.` stays within it.
        let (real, name) = (paths::resolved(output), output.file_name());
        let (home, name) =
            name.and(real.parent().zip(real.file_name())).unwrap_or((&real, "".as_ref()));
        let folder = if home.ends_with(FOLDER) { home.to_owned() } else { home.join(FOLDER) };
        let path = folder.join(format!("{}.json", name.display()));
        let stored = read_path(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut record: Record = stored.unwrap_or_default();
        let is_dirty = !record.pending.is_empty();
        for (key, file) in std::mem::take(&mut record.pending) {
            let path = output.join(&key);
            let bytes = path.is_file().then(|| read_path(&path).ok()).flatten();
            if fingerprint(&path, bytes.as_deref()) == file.fingerprint {
                record.files.insert(key, file);
            }
        }
        Self {
            record,
            job: job.and_then(|job| JobId::of(job, home)),
            output: output.to_owned(),
            is_dirty,
            path,
        }
    }

    /// The record of the dump that made this text, or the tree that it is part of.
    pub(super) fn of_text(text: &Path) -> Option<Self> {
        let real = paths::resolved(text);
        real.ancestors().find_map(|output| {
            let (ledger, within) = (Self::load(output, None), real.strip_prefix(output).ok()?);
            let has_it = ledger.record.files.keys().any(|key| Path::new(key).starts_with(within));
            (has_it && !ledger.record.layouts.is_empty()).then_some(ledger)
        })
    }

    fn key(&self, file: &Path) -> String {
        slashed(file.strip_prefix(&self.output).unwrap_or(file))
    }

    pub(super) fn get(&self, file: &Path) -> Option<&FileRecord> {
        self.record.files.get(&self.key(file))
    }

    /// Whether the running job wrote the file.
    pub(super) fn is_own(&self, file: &FileRecord) -> bool {
        self.job.as_ref().is_some_and(|job| job.repeats(&file.job))
    }

    pub fn has_written(&self, file: &Path) -> bool {
        self.get(file).is_some_and(|file| self.is_own(file))
    }

    /// Every file that the running job has written.
    pub fn own_files(&self) -> impl Iterator<Item = PathBuf> {
        let is_inner =
            |key: &str| Path::new(key).components().all(|it| matches!(it, Component::Normal(_)));
        let own =
            self.record.files.iter().filter(move |(key, file)| is_inner(key) && self.is_own(file));
        own.map(|(key, _)| self.output.join(key))
    }

    pub(super) fn remove_file(&mut self, file: &Path) {
        self.is_dirty |= self.record.files.remove(&self.key(file)).is_some();
    }

    /// A file beside this one whose edits, by another job, count on being alone; and that job.
    pub(super) fn exclusive_neighbour(&self, file: &Path) -> Option<(&str, &str)> {
        let (key, record) = self.record.files.iter().find(|(key, record)| {
            let other = || self.output.join(key);
            record.exclusive
                && !record.changed.is_empty()
                && !self.is_own(record)
                && other().parent() == file.parent()
                && other() != file
                && other().is_file()
        })?;
        Some((key, &record.job.action))
    }

    pub fn exists(&self) -> bool {
        !self.record.files.is_empty()
    }

    pub(super) fn knows_layout(&self, hash: u64) -> bool {
        self.record.layouts.contains(&hash)
    }

    pub(super) fn add_layouts(&mut self, hashes: impl Iterator<Item = u64>) {
        hashes.for_each(|hash| self.is_dirty |= self.record.layouts.insert(hash));
    }

    /// Notes that the running job wrote a file.
    pub(super) fn add_file(
        &mut self,
        file: &Path,
        fingerprint: String,
        changed: Vec<String>,
        exclusive: bool,
    ) {
        if let Some(job) = self.job.clone() {
            self.record
                .files
                .insert(self.key(file), FileRecord { fingerprint, job, changed, exclusive });
            self.is_dirty = true;
        }
    }

    /// Notes the files that the running job is about to rename, so that they are known as its own
    /// even if it is killed among them.
    pub(super) fn announce<'a>(
        mut self,
        files: impl Iterator<Item = (&'a Path, String)>,
    ) -> io::Result<()> {
        let Some(job) = &self.job else { return Ok(()) };
        let record = |fingerprint| FileRecord {
            fingerprint,
            job: job.clone(),
            changed: Vec::new(),
            exclusive: false,
        };
        self.record.pending = files.map(|it| (self.key(it.0), record(it.1))).collect();
        store_record(&self.path, &self.record)
    }

    pub(super) fn store(&self) -> io::Result<()> {
        let is_worth_keeping = self.exists() || self.path.exists();
        if self.is_dirty && is_worth_keeping {
            store_record(&self.path, &self.record)
        } else {
            Ok(())
        }
    }
}

/// Writes JSON into a folder of dzx's own, which git is to ignore.
pub(crate) fn store_record(path: &Path, record: &impl Serialize) -> io::Result<()> {
    let folder = path.with_file_name("");
    if fs::create_dir(&folder).is_ok() {
        fs::write(folder.join(".gitignore"), "*\n")?;
    }
    let new = path.with_extension("new");
    fs::write(&new, serde_json::to_vec(record)?)?;
    fs::rename(new, path)
}

/// Tells whether a file has changed: by its bytes, or for an image, which would take as long to
/// read as to write, by its size and times.
pub(super) fn fingerprint(path: &Path, bytes: Option<&[u8]>) -> String {
    match bytes {
        Some(bytes) => format!("{:032x}", xxh3_128(bytes)),
        None => Stamp::of(path).map(|stamp| stamp.to_string()).unwrap_or_default(),
    }
}
