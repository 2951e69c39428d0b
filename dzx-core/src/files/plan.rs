//! What is to be written where, and the one rule by which an output may replace a file.

use std::{
    fs,
    io::Write,
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
};

use xxhash_rust::xxh3::xxh3_128;

use super::{
    Files, Job, Lock, Progress, Stamp, Step, Ticker, disc, error_at,
    ledger::{Author, Ledger},
    paths, read_path,
    transaction::Transaction,
};
use crate::{
    container,
    diagnostic::{Cause, Error, Remedy, words::some_of},
    formats::{layout::text, names},
};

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
    /// The root is the source itself.
    pub(crate) is_in_place: bool,
    /// It is an edited game, to which later edits can be added.
    pub(crate) is_mod: bool,
    /// The layouts that change.
    pub(crate) changed: Vec<String>,
    pub(crate) notes: Vec<String>,
}

pub(crate) struct Output {
    pub path: PathBuf,
    pub contents: Contents,
    pub policy: OverwritePolicy,
}

pub(crate) enum Contents {
    Binary(Vec<u8>),
    /// A file that differs only in its line ends or its encoding counts as the same.
    Text(String),
    /// A GameCube image of these files, some of them replaced.
    Image(Arc<dyn Files>, Vec<(usize, Vec<u8>)>),
}

/// Which file an output may replace.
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
        let (ledger, ticker) = (Ledger::load(&self.root, options.job), Ticker(options.progress));
        let (mut transaction, mut written, mut claimed) =
            (Transaction::new(ticker), vec![], vec![]);
        let actions = self.outputs.iter().map(|output| {
            self.decide(output, &ledger, options).map_err(|cause| error_at(&output.path, cause))
        });
        let actions = actions.collect::<Result<Vec<_>, _>>()?;
        for (done, (output, action)) in (0..).zip(self.outputs.iter().zip(actions)) {
            let Output { path, contents, .. } = output;
            let expected = match action {
                Action::Write(expected) => expected,
                // Equal bytes do not make it this job's: it may be the user's only copy.
                Action::Skip(fingerprint) => {
                    claimed.extend(options.force.then_some((&**path, fingerprint)));
                    continue;
                }
            };
            let total = self.outputs.len() as u64;
            ticker.tick(Step::Files, done, total).map_err(|cause| error_at(path, cause))?;
            // An image can be made again from its source, so it is not worth waiting for the disk.
            let is_durable = contents.bytes().is_some();
            transaction.stage(path, expected, is_durable, |file| contents.write(file, ticker))?;
            written.push(output);
        }
        transaction.sync()?;
        let _lock = Lock::for_renaming()?;
        transaction.commit()?;

        let mut notes = self.notes.clone();
        let own = written.iter().filter(|it| matches!(it.policy, OverwritePolicy::OwnOutput));
        claimed.extend(own.map(|it| (&*it.path, fingerprint(&it.path, it.contents.bytes()))));
        // Read again, since another process may have added to it.
        if !claimed.is_empty()
            && let Err(error) = Ledger::load(&self.root, options.job).store(claimed, &self.changed)
        {
            let root = paths::slashed(&self.root);
            notes.push(format!("{root}: no record could be kept beside it ({error}), so the next run will not know it"));
        }
        Ok(Written { files: written.iter().map(|output| output.path.clone()).collect(), notes })
    }

    /// Refuses to write over an input, by any link.
    fn protect_inputs(&self, options: &WriteOptions) -> Result<(), Error> {
        let inputs = options.job.into_iter().flat_map(Job::inputs);
        let inputs: Vec<_> = inputs.chain(self.inputs.iter().map(|it| &**it)).collect();
        let is_input = |path| {
            Err(error_at(path, Cause::needs("the output is also an input", Remedy::EditInPlace)))
        };
        if !self.is_in_place && inputs.iter().any(|input| paths::is_same_file(&self.root, input)) {
            return is_input(&self.root);
        }
        let root = paths::resolved(&self.root);
        let inputs: Vec<_> =
            inputs.into_iter().map(paths::resolved).filter(|it| *it != root).collect();
        for Output { path, contents, .. } in self.outputs.iter().filter(|_| !inputs.is_empty()) {
            let real = paths::resolved(path);
            let Some(input) = inputs.iter().find(|input| real.starts_with(input)) else { continue };
            if !real.starts_with(&root) {
                let why = "it is a link into what is also an input; replace the link with a copy";
                return Err(error_at(path, Cause::refused(why)));
            }
            // An input folder may hold outputs too, but its binaries never become text.
            let is_binary = || {
                read_path(path).is_ok_and(|old| {
                    container::is_archive(&old) || names::is_layout(&path.to_string_lossy())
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
        let stamp = Stamp::of(path);
        if stamp.is_none_or(|stamp| stamp.size() == 0) {
            return Ok(Action::Write(stamp));
        }
        let old = match contents.bytes().map(|_| read_path(path)) {
            None | Some(Err(Cause::TooLarge(_))) => None,
            Some(read) => Some(read?),
        };
        let fingerprint = fingerprint(path, old.as_deref());
        let author = ledger.author(path, &fingerprint);
        let may_replace = options.force || matches!(author, Author::ThisJob);
        let is_same = match (contents, &old) {
            (Contents::Binary(new), Some(old)) => new == old,
            (Contents::Text(new), Some(old)) => text::decode(old).lines().eq(new.lines()),
            (Contents::Image(files, changed), _) => {
                !may_replace && disc::is_written_at(path, &**files, changed)?
            }
            _ => false,
        };
        if is_same {
            return Ok(Action::Skip(fingerprint));
        } else if may_replace {
            return Ok(Action::Write(stamp));
        }
        let members = old.as_deref().zip(contents.bytes());
        Err(self
            .refusal(&author, members.map(|(old, new)| lost_members(old, new)).unwrap_or_default()))
    }

    /// `members` are those of the existing archive that the new one would not have.
    fn refusal(&self, author: &Author, members: Vec<String>) -> Cause {
        let (why, changed) = match *author {
            Author::OtherJob(action, changed) => (format!("holds the work of another job ({action})"), changed),
            Author::Touched => ("was changed after dzx wrote it, so it may hold someone's edits".into(), &[][..]),
            _ => ("dzx has no record of writing it, so it may hold someone's edits or be their only copy".into(), &[][..]),
        };
        let lost = match (&members[..], changed) {
            ([], []) => "what it holds".to_owned(),
            ([], changed) => format!("the edits to {}", some_of(changed)),
            (members, _) => format!("its {}", some_of(members)),
        };
        let remedy = if self.is_mod { Remedy::AddToOutput } else { Remedy::Overwrite };
        Cause::WouldLose(format!("{why}; {lost} would be lost"), remedy)
    }
}

impl Contents {
    fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Binary(bytes) => Some(bytes),
            Self::Text(text) => Some(text.as_bytes()),
            Self::Image(..) => None,
        }
    }

    fn write(&self, to: &mut fs::File, ticker: Ticker) -> Result<(), Cause> {
        let Self::Image(files, changed) = self else {
            return Ok(to.write_all(self.bytes().unwrap_or_default())?);
        };
        disc::write(&**files, changed, to, ticker)?;
        Ok(Stamp::backdate(to)?)
    }
}

/// Tells whether a file has changed: by its bytes, or for an image, which would take as long to
/// read as to write, by its size and times.
fn fingerprint(path: &Path, bytes: Option<&[u8]>) -> String {
    match bytes {
        Some(bytes) => format!("{:032x}", xxh3_128(bytes)),
        None => Stamp::of(path).map(|stamp| stamp.to_string()).unwrap_or_default(),
    }
}

fn lost_members(old: &[u8], new: &[u8]) -> Vec<String> {
    let differences = container::compare(old, new).into_iter().flatten();
    differences.filter(|it| it.in_old).map(|it| it.path).collect()
}
