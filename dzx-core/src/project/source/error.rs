//! Why a source could not be read or written.

use std::{fmt, io, path::Path};

use crate::{
    Game, Kind, container,
    diagnostic::{Diagnostics, words::some_of},
    formats::layout::binary,
};

/// A failure, with the file that it concerns.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct Error {
    /// The file's path, with archives and discs as folders.
    pub file: String,
    /// What went wrong.
    pub cause: Box<Cause>,
}

impl Error {
    pub(super) fn new(file: impl fmt::Display, cause: impl Into<Cause>) -> Self {
        Self { file: file.to_string(), cause: Box::new(cause.into()) }
    }

    pub(super) fn at(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::new(super::slashed(path), cause)
    }
}

/// What went wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system could not read it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is a damaged archive, or one that cannot take the edit.
    #[error(transparent)]
    Container(#[from] container::Error),
    /// It is not a layout.
    #[error(transparent)]
    Unreadable(#[from] binary::ReadError),
    /// The layout cannot become bytes.
    #[error(transparent)]
    Unwritable(#[from] binary::WriteError),
    /// Its text has mistakes.
    #[error(transparent)]
    Text(#[from] Diagnostics),
    /// It is past a limit of size.
    #[error("it is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
    /// The archives within it unpack to too much.
    #[error("what it holds unpacks to more than the limit of {} MiB", .0 >> 20)]
    UnpacksTooLarge(usize),
    /// It is past the limit of nesting.
    #[error("it is nested more than {0} deep")]
    TooDeep(usize),
    /// It is a kind of image or bundle that dzx does not read.
    #[error("{what}; {cure}")]
    Unsupported {
        /// What it is.
        what: String,
        /// What to do instead.
        cure: &'static str,
    },
    /// A disc image is damaged.
    #[error("the disc image is damaged: {0}; dump the disc again")]
    DamagedDisc(String),
    /// A ROM is damaged.
    #[error("the ROM is damaged: {0}")]
    DamagedRom(String),
    /// The source holds no layout, or none that was asked for.
    #[error("it holds no layout{0}")]
    NoLayout(String),
    /// One layout was needed and there are more.
    #[error("it holds {} layouts ({}); pick one with --stage, --room or --member", .0.len(), some_of(.0))]
    Several(Vec<String>),
    /// Text was needed and the source has none.
    #[error("it is not layout text; `dzx dump` makes that")]
    NoText,
    /// No layout of another source goes with this one.
    #[error(
        "no layout in {0} has the same path, or the same stage and room; pick one with --stage, --room or --member"
    )]
    Unpaired(String),
    /// Two changes, or two outputs, concern this one file.
    #[error("it would be written twice{0}")]
    Twice(String),
    /// The layout is of another game than was said, or than the one it would replace.
    #[error("it is a {found} layout, but {other} is {expected}")]
    WrongGame {
        /// Its own game.
        found: Game,
        /// What disagrees with it.
        other: String,
        /// The game of that.
        expected: Game,
    },
    /// The layout is another kind of file than the one it would replace.
    #[error("it is a {found} file, but {other} is a {expected} file")]
    WrongKind {
        /// Its own kind.
        found: Kind,
        /// The layout that it would replace.
        other: String,
        /// The kind of that.
        expected: Kind,
    },
    /// A change was made from another source, or from bytes that are no longer there.
    #[error("it has changed since it was read; read it again")]
    Stale,
    /// The destination does not suit the source.
    #[error("{0}")]
    Destination(&'static str),
    /// The output is one of the inputs.
    #[error("the output is also an input; name another, or use --in-place to change a source")]
    OutputIsInput,
    /// The output exists and may hold someone's work.
    #[error("it exists and {0}; name another output, or replace it with --force")]
    Exists(&'static str),
    /// A mod's folder has another version of the file.
    #[error(
        "it holds other edits; run the command on {0} with --in-place to add to them, or use --force to replace them"
    )]
    HoldsEdits(String),
    /// The file is marked as not to be changed.
    #[error("it is read-only; make it writable, or write somewhere else with -o")]
    ReadOnly,
    /// The disc has no gap for a file that grew.
    #[error(
        "the disc has no gap for the {size} bytes of {file}; write the changed files with -o DIR, or extract the disc with Dolphin and give dzx that folder, whose files it lays out afresh"
    )]
    DiscFull {
        /// The file's path on the disc.
        file: String,
        /// Its new size.
        size: u64,
    },
    /// The files of an extracted disc are too many for an image.
    #[error("a disc is full before {0}; remove some files, or write the changed ones with -o DIR")]
    TooMuchForDisc(String),
    /// A write failed, and everything was put back.
    #[error("{0}; nothing was changed")]
    Write(io::Error),
    /// A write failed, and so did putting back the files listed.
    #[error("{cause}; these files could not be put back: {left}")]
    Rollback {
        /// The first failure.
        cause: String,
        /// Each file, and where its original now is.
        left: String,
    },
    /// The progress callback asked to stop, and everything was put back.
    #[error("interrupted; nothing was changed")]
    Interrupted,
}
