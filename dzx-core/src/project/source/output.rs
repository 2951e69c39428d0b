//! The rules by which an output may replace a file.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    Cause, Error, OnProgress, disc, names,
    store::read_whole,
    transaction::{Ticker, Transaction},
};
use crate::{
    container::{
        Archive, {self},
    },
    formats::layout::binary,
};

/// How to write.
#[derive(Clone, Copy, Default)]
pub struct Writing<'a> {
    /// Replace whatever file is at an output's path, unless it is read-only or an input.
    pub force: bool,
    /// What becomes of files that a mod's folder already has.
    pub update: Update,
    /// Other files that were read, which no output may replace.
    pub inputs: &'a [&'a Path],
    /// Hears of progress, and can stop the write.
    pub progress: Option<OnProgress<'a>>,
}

/// What becomes of files that a mod's folder already has, when a folder or disc is written to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Update {
    /// One that differs from its new contents holds other edits, and is refused.
    #[default]
    Refuse,
    /// As `Refuse`, and so is any other that differs from the source: the changes hold flags or
    /// indexes that were worked out without it.
    Alone,
    /// Those for which a change is given are brought up to date, even by a change that is none.
    Given,
    /// All of the stages for which a change is given are brought up to date, so that an edit since
    /// undone does not linger.
    All,
}

/// What a write did.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The files made or replaced. One that already had the right contents is left alone.
    pub files: Vec<PathBuf>,
    /// What the user should know, such as an edit that the game will not see.
    pub notes: Vec<String>,
}

/// A file to write.
#[derive(Clone, Debug)]
pub struct Output {
    /// Where.
    pub path: PathBuf,
    /// What.
    pub bytes: Vec<u8>,
    /// Which existing file it may replace without `force`.
    pub replaces: Replaces,
}

/// Which existing file an output may replace. An empty one always may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replaces {
    /// None: text and patches may hold someone's edits.
    Nothing,
    /// A binary layout, or an archive of the same format, as the output is.
    SameFormat,
    /// One that starts with these bytes.
    StartingWith(&'static [u8]),
}

/// Writes every file or none, making folders as needed. Links are followed and modes kept.
///
/// # Errors
/// An output is an input, is read-only, or exists and may not be replaced; or a write failed or was
/// stopped. Every file is then as it was.
pub fn write_files(outputs: &[Output], writing: &Writing) -> Result<Written, Error> {
    let mut needed = Vec::new();
    for output in outputs {
        if output.is_needed(writing).map_err(|cause| Error::at(&output.path, cause))? {
            needed.push((&*output.path, &*output.bytes));
        }
    }
    Transaction::write_all(Ticker(writing.progress), &needed)?;
    Ok(Written { files: needed.iter().map(|file| file.0.to_owned()).collect(), notes: Vec::new() })
}

impl Output {
    fn is_needed(&self, writing: &Writing) -> Result<bool, Cause> {
        if !self.path.is_file() {
            return Ok(true);
        }
        refuse_input(&self.path, writing.inputs.iter().copied())?;
        let old = match read_whole(&self.path) {
            Ok(old) if old == self.bytes => return Ok(false),
            Ok(old) if self.would_spoil_a_source(&old, writing) => {
                return Err(Cause::OutputIsInput);
            }
            _ if writing.force => return Ok(true),
            Err(Cause::TooLarge(_)) => return Err(OTHER_FORMAT),
            old => old?,
        };
        match self.replaces {
            _ if old.is_empty() => Ok(true),
            Replaces::Nothing => Err(Cause::Exists("differs, so it may hold someone's edits")),
            Replaces::StartingWith(start) if old.starts_with(start) => Ok(true),
            Replaces::SameFormat if same_format(&self.path, &old, &self.bytes) => Ok(true),
            _ => Err(OTHER_FORMAT),
        }
    }

    /// An input folder may hold outputs too, but its own binaries never become something else.
    fn would_spoil_a_source(&self, old: &[u8], writing: &Writing) -> bool {
        let is_within = |input: &&Path| match (self.path.canonicalize(), input.canonicalize()) {
            (Ok(own), Ok(input)) => own.starts_with(input),
            _ => false,
        };
        self.replaces != Replaces::SameFormat
            && (container::is_archive(old) || names::is_layout(&self.path.to_string_lossy()))
            && writing.inputs.iter().any(is_within)
    }
}

const OTHER_FORMAT: Cause = Cause::Exists("is another kind of file");

fn same_format(path: &Path, old: &[u8], new: &[u8]) -> bool {
    if container::is_archive(new) {
        let format = |bytes| Archive::open(bytes).map(|archive| archive.format()).ok();
        return format(old) == format(new);
    }
    // Any file that starts with four zeros reads as a layout with no chunks.
    let could_be_anything = old.starts_with(&[0; 4]) && !names::is_layout(&path.to_string_lossy());
    !could_be_anything && binary::read(old, &binary::Options::default()).is_ok()
}

/// Refuses an output that is one of the inputs, by any link.
pub(super) fn refuse_input<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Cause> {
    // Comparing opens both, which would wait for ever on a pipe.
    let opens =
        |path: &Path| fs::metadata(path).is_ok_and(|about| about.is_file() || about.is_dir());
    let is_output = |input| opens(input) && same_file::is_same_file(output, input).unwrap_or(false);
    if opens(output) && inputs.into_iter().any(is_output) {
        Err(Cause::OutputIsInput)
    } else {
        Ok(())
    }
}

/// An image may replace only a plain GameCube image of the same disc, and so no other game's dump.
pub(super) fn refuse_other_than_image(
    path: &Path,
    id: Option<&str>,
    force: bool,
) -> Result<(), Cause> {
    if force || !path.is_file() {
        return Ok(());
    }
    let head = disc::head(&fs::File::open(path)?)?;
    if head.is_empty() {
        Ok(())
    } else if !disc::is_plain_gamecube(&head) {
        Err(OTHER_FORMAT)
    } else if disc::id(&head).as_deref() != id {
        Err(Cause::Exists("is an image of another game or region"))
    } else {
        Ok(())
    }
}
