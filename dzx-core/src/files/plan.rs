//! What is to be written where, and the one rule by which an output may replace a file.

use std::{
    io,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Contents, FileData, Job, Ledger, Lock, Progress, Stamp, Step, Ticker, disc, error_at, is_stdin,
    ledger::fingerprint, paths, read_path, transaction::Transaction,
};
use crate::{
    container,
    diagnostic::{Cause, Error, Remedy, words::some_of},
    formats::{names, text},
};

/// Deferred files are made together, on all cores, from so many bytes at a time. Expanding and
/// compressing an archive takes about ten times its size.
const MADE_AT_ONCE: u64 = 4 << 20;

/// How to write.
#[derive(Clone, Copy, Default)]
pub struct WriteOptions<'a> {
    /// Replace whatever file is at an output's path, unless it is read-only or an input.
    pub force: bool,
    /// The job, which may replace what it wrote before. Without one, nothing that differs is replaced.
    pub job: Option<&'a Job>,
    /// The edits hold flags or indexes that were worked out from the source alone, so a mod's
    /// folder that holds other edits is refused.
    pub exclusive: bool,
    /// Is told of progress. `Break` stops the write and puts everything back.
    pub progress: Option<&'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)>,
}

/// What a write did.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The files made or replaced. One that already had the right contents is left alone.
    pub files: Vec<PathBuf>,
    /// The files that are gone.
    pub removed: Vec<PathBuf>,
    /// What the user should know, such as an edit that the game will not see.
    pub notes: Vec<String>,
}

/// Paths and their new contents. Nothing is written until it is [committed](Self::commit).
#[derive(Default)]
pub struct Plan {
    /// The file or folder that the user named.
    pub(crate) root: PathBuf,
    pub(crate) outputs: Vec<Output>,
    /// What was read, besides the inputs of the job.
    pub(crate) inputs: Vec<PathBuf>,
    /// A project's game. Unlike other inputs, it takes no output even if it lies within the root.
    pub(crate) games: Vec<PathBuf>,
    /// It is run again and again under the lock of its root, so it clears up after a killed run.
    pub(crate) is_build: bool,
    /// The root is the source itself.
    pub(crate) is_in_place: bool,
    /// It is an edited game, to which later edits can be added.
    pub(crate) is_mod: bool,
    /// Every layout that the job speaks for, changed or not.
    pub(crate) layouts: Vec<LayoutChange>,
    pub(crate) notes: Vec<String>,
}

/// A layout before and after, as hashes of its bytes.
#[derive(Clone, Debug, Default)]
pub(crate) struct LayoutChange {
    /// The output that holds it.
    pub file: PathBuf,
    /// Its path in a dumped tree.
    pub name: String,
    old: u64,
    new: u64,
    /// Other tools rewrite it as a matter of course, so that does not make its text stale.
    pub is_generated: bool,
}

impl LayoutChange {
    pub fn new(old: &[u8], new: &[u8]) -> Self {
        Self { old: xxh3_64(old), new: xxh3_64(new), ..Self::default() }
    }

    pub fn unchanged(bytes: &[u8]) -> Self {
        let hash = xxh3_64(bytes);
        Self { old: hash, new: hash, ..Self::default() }
    }
}

pub(crate) struct Output {
    pub path: PathBuf,
    pub contents: Contents,
    pub policy: OverwritePolicy,
}

/// Which file an output may replace.
#[derive(Clone, Copy)]
pub(crate) enum OverwritePolicy {
    /// An empty one, or the untouched output of the same job.
    OwnOutput,
    /// The one that was read to make it, or none if there was none.
    Unchanged(Option<Stamp>),
}

/// What is to be done with an output.
enum Action {
    /// Write it, if this is still what is there.
    Write(Option<Stamp>),
    /// It is there already, with this fingerprint.
    Skip(String),
}

impl Plan {
    /// One text file.
    pub fn text(path: &Path, text: String) -> Self {
        Self::of(path, [(path.to_owned(), Contents::Text(text))])
    }

    /// One binary file.
    pub fn binary(path: &Path, bytes: Vec<u8>) -> Self {
        Self::of(path, [(path.to_owned(), Contents::Binary(bytes))])
    }

    /// Text files in a folder, by name.
    pub fn texts(folder: &Path, files: impl IntoIterator<Item = (String, String)>) -> Self {
        Self::of(folder, files.into_iter().map(|it| (folder.join(it.0), Contents::Text(it.1))))
    }

    pub(crate) fn of(root: &Path, files: impl IntoIterator<Item = (PathBuf, Contents)>) -> Self {
        let output =
            |(path, contents)| Output { path, contents, policy: OverwritePolicy::OwnOutput };
        Self {
            root: root.to_owned(),
            outputs: files.into_iter().map(output).collect(),
            ..Self::default()
        }
    }

    /// Adds inputs that are no part of the job's identity. No output may replace them.
    #[must_use]
    pub fn with_inputs<'a>(mut self, inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        self.inputs.extend(inputs.into_iter().map(Path::to_owned));
        self
    }

    /// Each path and its new bytes. An image has none until it is written.
    pub fn files(&self) -> impl Iterator<Item = (&Path, Option<&[u8]>)> {
        self.outputs.iter().map(|output| (&*output.path, output.contents.bytes()))
    }

    /// Writes every file or none, making folders as needed. Links are followed and modes kept.
    ///
    /// # Errors
    /// An output is an input, is read-only, would lose what is there, or has changed since it was
    /// read; or a write failed or was stopped. Every file is then as it was.
    pub fn commit(&self, options: &WriteOptions) -> Result<Written, Error> {
        self.protect_inputs(options)?;
        self.protect_newer_edits(options)?;
        let (ledger, ticker) = (Ledger::load(&self.root, options.job), Ticker(options.progress));
        let decide = |output: &Output| {
            self.decide(output, &ledger, options).map_err(|cause| error_at(&output.path, cause))
        };
        // Most refusals then come before anything is written.
        let known = self
            .outputs
            .iter()
            .map(|it| it.contents.deferred_size().is_none().then(|| decide(it)).transpose());
        let mut known = known.collect::<Result<Vec<_>, _>>()?.into_iter();
        let mut transaction = Transaction::new(&self.root, ticker);
        if self.is_build {
            transaction.remove_leftovers(self.outputs.iter().map(|it| &*it.path));
        }
        let (mut staged, mut claimed) = (vec![], vec![]);
        let made = batches(&self.outputs).flat_map(make);
        for (done, (planned, made)) in (0..).zip(self.outputs.iter().zip(made)) {
            let (path, made) = (&*planned.path, made?);
            let output = made.as_ref().unwrap_or(planned);
            let expected = match known.next().flatten().map_or_else(|| decide(output), Ok)? {
                Action::Write(expected) => expected,
                // Equal bytes do not make it this job's: it may be the user's only copy.
                Action::Skip(fingerprint) => {
                    claimed.extend(options.force.then_some((path, fingerprint)));
                    continue;
                }
            };
            let total = self.outputs.len() as u64;
            ticker.tick(Step::Files, done, total).map_err(|cause| error_at(path, cause))?;
            // What is built can be made again from its source, so it is not worth waiting for the disk.
            let is_durable = self.is_in_place || planned.contents.bytes().is_some();
            match &output.contents {
                Contents::Removed => transaction.stage_removal(path, expected, &self.root),
                contents => transaction
                    .stage(path, expected, is_durable, |file| contents.write(file, ticker))?,
            }
            staged.push((planned, output.contents.bytes().map(|it| fingerprint(path, Some(it)))));
        }
        transaction.sync()?;
        let _lock = Lock::for_renaming();
        if self.is_build && staged.len() > 1 {
            // If no record can be kept, that is said below.
            let _ =
                ledger.announce(staged.iter().filter_map(|it| Some((&*it.0.path, it.1.clone()?))));
        }
        transaction.commit()?;

        let mut written = Written { notes: self.notes.clone(), ..Written::default() };
        for (Output { path, contents, policy }, known) in staged {
            if let Contents::Removed = contents {
                written.removed.push(path.clone());
                continue;
            } else if let OverwritePolicy::OwnOutput = policy {
                claimed.push((path, known.unwrap_or_else(|| fingerprint(path, None))));
            }
            written.files.push(path.clone());
        }
        if let Err(error) = self.record(claimed, options) {
            let root = paths::slashed(&self.root);
            written.notes.push(format!("{root}: no record of this write could be kept ({error}), so the next one may be refused"));
        }
        Ok(written)
    }

    /// The records are read afresh, since another process may have added to them.
    fn record(&self, files: Vec<(&Path, String)>, options: &WriteOptions) -> io::Result<()> {
        let mut ledger = Ledger::load(&self.root, options.job);
        for (file, fingerprint) in files {
            let changed = self.changed().filter(|it| it.file == file).map(|it| it.name.clone());
            ledger.add_file(file, fingerprint, changed.collect(), options.exclusive);
        }
        for removed in self.outputs.iter().filter(|it| matches!(it.contents, Contents::Removed)) {
            ledger.remove_file(&removed.path);
        }
        let hashes = || self.layouts.iter().map(|layout| layout.new);
        if !self.is_mod {
            ledger.add_layouts(hashes());
        }
        ledger.store()?;
        text_ledger(options).map_or(Ok(()), |mut ledger| {
            ledger.add_layouts(hashes());
            ledger.store()
        })
    }

    fn changed(&self) -> impl Iterator<Item = &LayoutChange> {
        self.layouts.iter().filter(|layout| layout.old != layout.new)
    }

    /// Refuses to pack a text over a layout that was edited after the text was dumped.
    fn protect_newer_edits(&self, options: &WriteOptions) -> Result<(), Error> {
        let ledger = (self.is_in_place && !options.force).then(|| text_ledger(options));
        let Some(ledger) = ledger.flatten() else { return Ok(()) };
        let at_risk = self.changed().filter(|it| !it.is_generated && it.file.is_file());
        let newer: Vec<_> = at_risk.filter(|it| !ledger.knows_layout(it.old)).collect();
        let Some(first) = newer.first() else { return Ok(()) };
        let why = format!(
            "is not what the text was dumped from, so any newer edits to {} would be lost; \
             dump that again, or pack only the other texts",
            some_of(newer.iter().map(|layout| &layout.name))
        );
        Err(error_at(&first.file, Cause::WouldLose(why, Remedy::Overwrite)))
    }

    /// Refuses to write over an input, by any link.
    fn protect_inputs(&self, options: &WriteOptions) -> Result<(), Error> {
        let inputs = options.job.into_iter().flat_map(Job::inputs);
        let inputs: Vec<_> =
            inputs.chain(self.inputs.iter().map(|it| &**it)).filter(|it| !is_stdin(it)).collect();
        let is_input = |path| {
            Err(error_at(path, Cause::needs("the output is also an input", Remedy::EditInPlace)))
        };
        if !self.is_in_place && inputs.iter().any(|input| paths::is_same_file(&self.root, input)) {
            return is_input(&self.root);
        }
        let games = Vec::from_iter(self.games.iter().map(|it| paths::resolved(it)));
        let root = paths::resolved(&self.root);
        let inputs: Vec<_> =
            inputs.into_iter().map(paths::resolved).filter(|it| *it != root).collect();
        let has_any = !(inputs.is_empty() && games.is_empty());
        for Output { path, contents, .. } in self.outputs.iter().filter(|_| has_any) {
            let real = paths::resolved(path);
            if games.iter().any(|game| real.starts_with(game)) {
                let why = "it is a file of the game, or a link into it, and a project never changes its game";
                return Err(error_at(path, Cause::refused(why)));
            }
            let Some(input) = inputs.iter().find(|input| real.starts_with(input)) else { continue };
            if !real.starts_with(&root) {
                let why = "it is a link into what is also an input; replace the link with a copy";
                return Err(error_at(path, Cause::refused(why)));
            }
            // An input folder may hold outputs too, but its binaries never become text.
            let is_binary = || {
                read_path(path).is_ok_and(|old| {
                    container::is_archive(&old) || names::is_member(&path.to_string_lossy())
                })
            };
            if real == *input || matches!(contents, Contents::Text(_)) && is_binary() {
                return is_input(path);
            }
        }
        Ok(())
    }

    fn decide(
        &self,
        output: &Output,
        ledger: &Ledger,
        options: &WriteOptions,
    ) -> Result<Action, Cause> {
        let Output { path, contents, policy } = output;
        if let OverwritePolicy::Unchanged(stamp) = policy {
            return Ok(Action::Write(*stamp));
        }
        if *path == self.root
            && let Some(bytes) = contents.bytes()
        {
            require_fitting_name(&path.to_string_lossy(), bytes)?;
        }
        if let Some((file, job)) = ledger.exclusive_neighbour(path).filter(|_| !options.force) {
            let why = format!(
                "another job ({job}) chose flags or shifted indexes in {file}, which this edit was worked out without"
            );
            return Err(Cause::needs(why, Remedy::AddToOutput));
        }
        let stamp = Stamp::of(path);
        if stamp.is_none() && matches!(contents, Contents::Removed) {
            return Ok(Action::Skip(String::new()));
        } else if stamp.is_none_or(|stamp| stamp.size() == 0) {
            return Ok(Action::Write(stamp));
        }
        // It is told in the way in which it was recorded, whatever is to take its place.
        let is_hashed = ledger.get(path).map(|record| !record.fingerprint.contains(' '));
        let is_needed = contents.bytes().is_some() || is_hashed == Some(true);
        let old = match is_needed.then(|| read_path(path)) {
            None | Some(Err(Cause::TooLarge(_))) => None,
            Some(read) => Some(read?),
        };
        let fingerprint = fingerprint(path, old.as_deref().filter(|_| is_hashed != Some(false)));
        let objection =
            self.objection(path, &fingerprint, ledger, options.job).filter(|_| !options.force);
        let is_same = match (contents, &old) {
            (Contents::Text(new), Some(old)) => text::decode(old).lines().eq(new.lines()),
            (Contents::Image(files, changed), _) => {
                objection.is_some() && disc::is_written_at(path, &**files, changed)?
            }
            (_, Some(old)) => contents.bytes() == Some(old),
            _ => false,
        };
        if is_same {
            return Ok(Action::Skip(fingerprint));
        }
        let Some((why, changed)) = objection else { return Ok(Action::Write(stamp)) };
        let members = old.as_deref().zip(contents.bytes()).map(|(old, new)| lost_members(old, new));
        let lost = match members.unwrap_or_default() {
            members if changed.is_empty() && members.is_empty() => "what it holds".to_owned(),
            members if changed.is_empty() => format!("its {}", some_of(members)),
            _ => format!("the edits to {}", some_of(changed)),
        };
        let remedy = if self.is_mod { Remedy::AddToOutput } else { Remedy::Overwrite };
        Err(Cause::WouldLose(format!("{why}; {lost} would be lost"), remedy))
    }

    /// Why the job may not replace a file, and the edited layouts that are known to be in it.
    fn objection(
        &self,
        path: &Path,
        fingerprint: &str,
        ledger: &Ledger,
        job: Option<&Job>,
    ) -> Option<(String, Vec<String>)> {
        let Some(record) = ledger.get(path) else {
            let why = "dzx has no record of writing it, so it may hold someone's edits or be their only copy";
            return Some((why.into(), Vec::new()));
        };
        let mut changed = record.changed.clone();
        if record.fingerprint != fingerprint {
            let why = "was changed after dzx wrote it, so it may hold someone's edits";
            Some((why.into(), Vec::new()))
        } else if !ledger.is_own(record) {
            Some((format!("holds the work of another job ({})", record.job.action), changed))
        } else {
            changed.retain(|name| self.layouts.iter().all(|layout| layout.name != *name));
            let is_orphan = !changed.is_empty() && job.is_some_and(|job| job.is_pack);
            is_orphan.then(|| ("was packed from text that is gone".into(), changed))
        }
    }
}

fn batches(outputs: &[Output]) -> impl Iterator<Item = &[Output]> {
    let size = |it: &Output| it.contents.deferred_size().unwrap_or(0);
    let mut total = outputs.first().map_or(0, size);
    outputs.chunk_by(move |_, next| {
        let fits = total + size(next) <= MADE_AT_ONCE;
        total = if fits { total + size(next) } else { size(next) };
        fits
    })
}

/// For each output whose contents are deferred, the same with those made.
fn make(outputs: &[Output]) -> Vec<Result<Option<Output>, Error>> {
    let make = |Output { path, contents, policy }: &Output| match contents {
        Contents::Data(FileData::Deferred(_, make)) => Ok(Some(Output {
            path: path.clone(),
            contents: Contents::Binary(make()?),
            policy: *policy,
        })),
        _ => Ok(None),
    };
    // One file is not worth starting threads for.
    match outputs.iter().filter_map(|it| it.contents.deferred_size()).count() {
        ..=1 => outputs.iter().map(make).collect(),
        _ => outputs.par_iter().map(make).collect(),
    }
}

/// The record of the text that the job packs, if dzx dumped that.
fn text_ledger(options: &WriteOptions) -> Option<Ledger> {
    Ledger::of_text(options.job.filter(|job| job.is_pack)?.edits.first()?)
}

/// Refuses text under an archive's name and the like, which the game could not load.
fn require_fitting_name(name: &str, bytes: &[u8]) -> Result<(), Cause> {
    let first = |tests: [bool; 3]| {
        let form = tests.iter().position(|&is| is)?;
        Some(["an archive", "text", "a binary layout"][form])
    };
    let is_ron = names::strip_text(name).is_some();
    let named = first([names::is_archive(name), is_ron, names::is_member(name)]);
    let is_text = text::is_text(bytes) || !bytes.contains(&0);
    let real = first([container::is_archive(bytes), is_text, true]);
    let Some((named, real)) = named.zip(real).filter(|it| it.0 != it.1) else { return Ok(()) };
    Err(Cause::refused(format!("it is named like {named}, but would be {real}")))
}

fn lost_members(old: &[u8], new: &[u8]) -> Vec<String> {
    let differences = container::compare(old, new).into_iter().flatten();
    differences.filter(|it| it.in_old).map(|it| it.path).collect()
}
