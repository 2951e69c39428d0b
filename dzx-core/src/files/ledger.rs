//! Remembers which job wrote each output, so that running it again needs no permission.
//!
//! The record of an output `NAME` is `.dzx/NAME.json` beside it. Losing one loses nothing: the next
//! run is refused, as for any file that dzx did not write.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{is_stdin, paths, read_path, slashed};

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
}

impl Job {
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().chain(&self.edits).map(|path| &**path).filter(|path| !is_stdin(path))
    }
}

/// The files that one job wrote.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Record {
    action: String,
    sources: Vec<String>,
    edits: Vec<String>,
    /// The layouts that it changed.
    changed: Vec<String>,
    /// The fingerprint of each file, by its path below the output.
    files: BTreeMap<String, String>,
}

impl Record {
    /// Whether this job does all that the `earlier` one did.
    fn repeats(&self, earlier: &Self) -> bool {
        let has = |old: &String| self.edits.iter().any(|own| Path::new(old).starts_with(own));
        (&self.action, &self.sources) == (&earlier.action, &earlier.sources)
            && earlier.edits.iter().all(has)
    }
}

/// Who last wrote a file.
pub(super) enum Author<'a> {
    ThisJob,
    /// Another job: its action, and the layouts that it changed.
    OtherJob(&'a str, &'a [String]),
    /// Something changed it after dzx wrote it.
    Touched,
    Unknown,
}

/// The records of one output: a file, an image or a folder.
pub(super) struct Ledger {
    path: PathBuf,
    output: PathBuf,
    records: Vec<Record>,
    /// The job that is running. One that reads a pipe is never the same twice.
    current: Option<Record>,
}

impl Ledger {
    pub fn load(output: &Path, job: Option<&Job>) -> Self {
        let (folder, name) = match output.parent().zip(output.file_name()) {
            Some((parent, name)) => (parent, name.to_string_lossy()),
            None => (output, "".into()),
        };
        // Relative where they can be, so that a mod's workspace can be moved.
        let home = paths::resolved(folder);
        let relative = |paths: &[PathBuf]| {
            let real = paths.iter().map(|path| paths::resolved(path));
            real.map(|path| slashed(path.strip_prefix(&home).unwrap_or(&path))).collect()
        };
        let job = job.filter(|job| job.inputs().count() == job.sources.len() + job.edits.len());
        let path = folder.join(FOLDER).join(format!("{name}.json"));
        let stored = read_path(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self {
            records: stored.unwrap_or_default(),
            current: job.map(|job| Record {
                action: job.action.clone(),
                sources: relative(&job.sources),
                edits: relative(&job.edits),
                ..Record::default()
            }),
            output: output.to_owned(),
            path,
        }
    }

    fn key(&self, file: &Path) -> String {
        slashed(file.strip_prefix(&self.output).unwrap_or(file))
    }

    fn is_repeated(&self, earlier: &Record) -> bool {
        self.current.as_ref().is_some_and(|current| current.repeats(earlier))
    }

    /// Who wrote the file, which now has this fingerprint.
    pub fn author(&self, file: &Path, fingerprint: &str) -> Author<'_> {
        let key = self.key(file);
        match self.records.iter().find_map(|record| Some((record, record.files.get(&key)?))) {
            None => Author::Unknown,
            Some((_, known)) if known != fingerprint => Author::Touched,
            Some((record, _)) if self.is_repeated(record) => Author::ThisJob,
            Some((record, _)) => Author::OtherJob(&record.action, &record.changed),
        }
    }

    /// Records that the current job wrote these files, with these fingerprints.
    pub fn store(mut self, files: Vec<(&Path, String)>, changed: &[String]) -> io::Result<()> {
        let Some(mut current) = self.current.clone() else { return Ok(()) };
        let files: BTreeMap<_, _> = files.into_iter().map(|it| (self.key(it.0), it.1)).collect();
        for earlier in &mut self.records {
            earlier.files.retain(|key, _| !files.contains_key(key));
            if current.repeats(earlier) {
                current.files.append(&mut earlier.files);
            }
        }
        current.files.extend(files);
        current.changed = changed.to_vec();
        self.records.retain(|record| !record.files.is_empty());
        self.records.push(current);

        let folder = self.path.with_file_name("");
        if fs::create_dir(&folder).is_ok() {
            fs::write(folder.join(".gitignore"), "*\n")?;
        }
        fs::write(&self.path, serde_json::to_vec(&self.records)?)
    }
}

/// The paths, below the folder `output`, of the files that earlier runs of `job` wrote.
pub(crate) fn earlier_outputs(output: &Path, job: Option<&Job>) -> Vec<String> {
    let ledger = Ledger::load(output, job);
    let repeated = ledger.records.iter().filter(|record| ledger.is_repeated(record));
    repeated.flat_map(|record| record.files.keys().cloned()).collect()
}
